// What a `Performance` prints, draws and finds. The table holds the answers themselves.
#include <limpid/detail/findings/performance.hpp>
#include <limpid/detail/html/quality_part.hpp>
#include <limpid/report.hpp>
#include <nlohmann/json.hpp>

#include "support/numbers.hpp"

namespace quality_shown {
namespace {

using limpid::FindingKind;
using limpid::Performance;
using limpid::Task;
using Kinds = List<FindingKind>;

Matrix echo(const Matrix& rows) { return rows; }

Performance measure(const limpid::ModelDescription& facts, const Matrix& answers, const limpid::Labels& labels,
                    const limpid::PerformanceOptions& options = {}) {
  return limpid::performance(limpid::described(&echo, facts), answers, labels, options);
}

/// Returns the kinds of the findings, each of which must link to something on the page.
Kinds kinds_found(const Performance& result) {
  Kinds kinds;
  for (const limpid::Finding& finding : limpid::detail::findings::of_performance(result)) {
    CHECK_THAT(limpid::detail::html::quality_part(result, result.output), says("id=\"" + finding.evidence + '"'));
    kinds.push_back(finding.kind);
  }
  return kinds;
}

/// Each label's true log-odds are `shift` plus its slope times a normal draw. The model's are `boldness` times those.
Performance of_labels(Index rows, std::uint64_t seed, const List<double>& slopes, double shift = 0,
                      double boldness = 1) {
  limpid::Random random(seed, "labels");
  Matrix logits = normal_rows(rows, slopes.size(), seed);
  Matrix labels = logits;
  for (Index i = 0; i < logits.size(); ++i) {
    const double truth = shift + slopes[i % slopes.size()] * logits.data()[i];
    labels.data()[i] = random.uniform() < 1 / (1 + std::exp(-truth)) ? 1 : 0;
    logits.data()[i] = boldness * truth;
  }
  return measure({.task = slopes.size() > 1 ? Task::multilabel : Task::binary, .unit = limpid::OutputUnit::log_odds},
                 logits, labels);
}

Performance of_amounts(Index rows, std::uint64_t seed, double shift) {
  const Matrix x = normal_rows(rows, 2, seed);
  const Matrix skewed = x.col(1).array().square() - 1;
  return measure({}, 2 * x.col(0).array() + shift, 2 * x.col(0) + skewed);
}

TEST_CASE("a sound model has no findings on its quality", "[report]") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CHECK(kinds_found(of_labels(200, seed, {2})).empty());
    CHECK(kinds_found(of_labels(200, seed, {2.5}, -3)).empty());
    CHECK(kinds_found(of_labels(200, seed, {2, 2, 2})).empty());
    CHECK(kinds_found(of_amounts(200, seed, 0)).empty());
  }
  CHECK(kinds_found(of_labels(100'000, 1, {2}, 0, 1.1)).empty());  // These two are significant, but small.
  CHECK(kinds_found(of_amounts(100'000, 1, 0.1)).empty());
}

TEST_CASE("each fault of quality is found where it is planted", "[report]") {
  CHECK(kinds_found(of_labels(2000, 1, {0.01})) == Kinds{FindingKind::no_skill});
  CHECK(kinds_found(of_labels(2000, 1, {1}, -5)) == Kinds{FindingKind::no_skill});     // No row passes the cutoff,
  CHECK(kinds_found(of_labels(20'000, 1, {1}, 3.3)) == Kinds{FindingKind::no_skill});  // and here hardly any fails it.
  CHECK(kinds_found(of_labels(2000, 1, {1}, 0, 3)) == Kinds{FindingKind::miscalibration});
  CHECK(kinds_found(of_amounts(2000, 1, 0.6)) == Kinds{FindingKind::miscalibration});
  const Performance weak = of_labels(2000, 1, {3, 0.7, 3});
  REQUIRE(kinds_found(weak) == Kinds{FindingKind::weak_segment});
  CHECK_THAT(limpid::detail::findings::of_performance(weak)[0].text, says("weak on label 1"));
}

TEST_CASE("a performance is told, saved and drawn, with names that stay text", "[report]") {
  namespace html = limpid::detail::html;
  const Matrix scores{{0.1}, {0.6}, {0.4}, {0.9}, {0.8}};
  const Performance result = measure({.classes = {"<b>ad", "good"}}, scores, {0, 0, 1, 1, 1});
  CHECK_THAT(html::quality_sentence(result), says("“good” above one of “<b>ad” in 83.3% of the pairs"));
  CHECK_THAT(html::quality_sentence(result), says("60% of the rows right at the cutoff 0.5, against 60%"));
  CHECK(html::headline_figures(result)[1].text == "0.667");
  const std::string part = html::quality_part(result, 0);
  CHECK_THAT(part, says("lowest predictions hold 50% of “&lt;b&gt;ad”, which is 2.5 times"));
  CHECK_THAT(part, !says("<b>ad"));
  CHECK_THAT(limpid::to_csv(result), says("output,figure,value,lower,upper,constant\n,accuracy,0.6"));
  const nlohmann::json saved = nlohmann::json::parse(limpid::to_json(result));
  CHECK(saved["confusion"] == nlohmann::json::parse("[[1, 1], [1, 2]]"));
  CHECK(saved["outputs"][0]["separation"]["roc"]["threshold"][1] == 0.9);
  CHECK_THROWS_WITH(limpid::plot::residuals(result), says("labels that are amounts"));
  CHECK_THROWS_WITH(limpid::plot::roc(result, {.output = 1}), says("output"));
}

TEST_CASE("the quality of every task has a page without gaps, even for a constant model", "[report]") {
  const bool is_constant = GENERATE(false, true);
  const Matrix p = is_constant ? Matrix::Constant(4, 1, 0.5) : Matrix{{0.1}, {0.6}, {0.4}, {0.9}};
  const auto score = limpid::OutputUnit::score;
  for (const Performance& result : {
           measure({}, p, {0, 0, 1, 1}),
           measure({.task = Task::binary}, p, {0, 0, 0, 0}),
           measure({}, p, {0.5, 1.5, 2, 0}),
           measure({.task = Task::regression}, p, {0.5, 0.5, 0.5, 0.5}),
           measure({.task = Task::anomaly, .unit = score}, p, {-1, 1, -1, 1}),
           measure({.task = Task::survival, .unit = score}, p, {3, -2, 1, 4}),
           measure({.task = Task::ranking}, p, {0, 1, 2, 0}, {.queries = {1, 1, 2, 2}}),
           measure({.task = Task::multiclass}, p.replicate(1, 3), {0, 1, 2, 0}, {.cutoff = 0.3, .output = 1}),
           measure({.task = Task::classification}, Matrix{{1}, {2}, {2}, {3}}, {1, 2, 3, 3}),
       }) {
    const std::string part = limpid::detail::html::quality_part(result, result.output);
    for (const char* const gap_word : {"missing", "nan ", "nan\"", "inf"}) CHECK_THAT(part, !says(gap_word));
    CHECK(limpid::detail::html::headline_figures(result).size() >= 3);
    CHECK(nlohmann::json::parse(limpid::to_json(result))["metric"] == result.metric);
  }
}

}  // namespace
}  // namespace quality_shown
