#include <limpid/detail/html/segments_part.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/report/results.hpp>
#include <limpid/report/segment_results.hpp>
#include <nlohmann/json.hpp>

#include "support/numbers.hpp"

namespace segment_part_tests {
using namespace limpid;

/// What is wrong with the last of three groups.
enum class Planted { nothing, noise, uniformity, bias, shift };

static SegmentComparison classes_with(Planted planted, Index rows, std::uint64_t seed = 1, Index budget = 0) {
  const LinearModel model({.coefficients = Matrix{{2, 0.1}},
                           .intercepts = {0},
                           .link = {LinkKind::sigmoid},
                           .meaning = {.classes = {"good", "bad"}}});
  Matrix data = normal_rows(rows, 2, seed);
  Random random(seed, "labels");
  Values labels;
  Values codes;
  for (Index row = 0; row < rows; ++row) {
    codes.push_back(static_cast<double>(row % 3));
    const auto has = [&](Planted fault) { return planted == fault && row % 3 == 2; };
    data(row, 0) = data(row, 0) * (has(Planted::uniformity) ? 0.3 : 1) + (has(Planted::shift) ? 0.5 : 0);
    const double odds =
        (has(Planted::noise) ? 0 : 2 * data(row, 0)) + 0.1 * data(row, 1) + (has(Planted::bias) ? 1.5 : 0);
    labels.push_back(random.uniform() < 1 / (1 + std::exp(-odds)) ? 1 : 0);
  }
  return compare_segments(model, data, labels, {"<area>", {codes, {"north", "south", "<west>"}}}, {.budget = budget});
}

static std::string findings_in(const SegmentComparison& result) {
  std::string all;
  for (const Finding& finding : detail::findings::of_segments({result})) {
    all += (finding.kind == FindingKind::weak_segment ? "weak: " : "gap: ") + finding.text + '\n';
    CHECK_THAT(detail::html::segments_part({result}), says("id=\"" + finding.evidence + '"'));
  }
  return all;
}

TEST_CASE("Findings about segments appear where they were planted, and not on clean tables", "[report]") {
  const std::string noisy = findings_in(classes_with(Planted::noise, 1500));
  CHECK_THAT(noisy, says(R"(weak: The model does worse where <area> is “<west>”: the AUC is 0.)"));
  CHECK_THAT(noisy, !says("more alike"));
  CHECK_THAT(noisy, !says("gap: "));
  CHECK_THAT(findings_in(classes_with(Planted::uniformity, 1500)), says("the predictions there are more alike"));
  CHECK_THAT(findings_in(classes_with(Planted::bias, 1500)),
             says(R"(weak: The model predicts too little where <area> is “<west>”)"));
  const std::string shifted = findings_in(classes_with(Planted::shift, 1500));
  CHECK_THAT(shifted, says(R"(gap: Of the rows where <area> is “<west>”, )"));
  CHECK_THAT(shifted, says("% are classed as bad, against "));
  CHECK_THAT(shifted, !says("weak: "));

  // Each of the three questions may raise a false alarm once in 200 times.
  Index alarms = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed)
    alarms += findings_in(classes_with(Planted::nothing, 200, seed)).empty() ? 0 : 1;
  CHECK(alarms <= 3);
  CHECK(findings_in(classes_with(Planted::nothing, 50'000)).empty());
}

TEST_CASE("Errors that only grow with the amounts are no finding", "[report]") {
  const LinearModel model({.coefficients = Matrix{{1, 0}}, .intercepts = {0}, .meaning = {.task = Task::regression}});
  const auto with = [&](double amount, double error) {
    Matrix data = normal_rows(600, 2);
    Values labels;
    for (Index row = 0; row < data.rows(); ++row) {
      const bool is_second = row % 2 == 1;
      data(row, 0) = (is_second ? amount : 1) * (20 + data(row, 0));
      labels.push_back(data(row, 0) + (is_second ? error : 1) * data(row, 1));
      data(row, 1) = is_second ? 1 : 0;
    }
    return compare_segments(model, data, labels, 1);
  };
  CHECK_THAT(findings_in(with(1, 2)), says(R"(where f1 is “1”: the typical error (RMSE) is )"));
  CHECK(findings_in(with(5, 5)).empty());
  CHECK_THAT(detail::html::segments_part({with(5, 5)}), says("but so are the amounts"));
  CHECK_THAT(findings_in(with(5, 15)), says("accounts for only a part"));
}

TEST_CASE("Segments print, save and draw, with names as text", "[report]") {
  const SegmentComparison result = classes_with(Planted::shift, 900, 1, 1000);
  const Segment& west = result["<west>"];
  const auto saved = nlohmann::json::parse(to_json(result));
  CHECK(saved["reference"] == "north");
  CHECK(saved["segments"][2]["decision_ratio"]["upper"] == west.decision_ratio.upper);
  CHECK(saved["segments"][2]["contributions"][0]["value"] == west.contributions[0].value);
  CHECK_FALSE(saved["segments"][0].contains("decision_gap"));
  CHECK_THAT(to_csv(result), says(detail::concat("<west>,auc,,", west.metric.value, ',', west.metric.lower)));
  CHECK_THAT(to_text(result), says("Largest clear parts of that gap, in points: f0 (+"));

  const std::string page = detail::html::segments_part({result});
  CHECK_THAT(page, says(format_number(100 * west.true_positive_rate.value, 3) + "%<br>"));
  CHECK_THAT(page, says("the whole gap"));
  CHECK_THAT(page, !says("<west>"));
  CHECK_THAT(page, !says("<area>"));
  CHECK(detail::html::segments_part({}).empty());
  CHECK_THAT(plot::segments(result, &Segment::decision_ratio),
             says(": " + format_number(west.decision_ratio.value, 3) + " ("));
  CHECK_THAT(plot::segment_gap(result, "<west>", {.top = 1}), says("1 other feature"));
  CHECK_THROWS_WITH(plot::segment_gap(result, "north"), says("is the reference"));
  CHECK_THROWS_WITH(plot::segment_gap(classes_with(Planted::shift, 90), "south"), says("larger `budget`"));
  CHECK_THROWS_WITH(plot::segments(SegmentComparison(), &Segment::metric), says("no group has this figure"));
}

}  // namespace segment_part_tests
