#include <limpid/detail/findings/features.hpp>
#include <limpid/detail/html/profile_summary.hpp>
#include <limpid/report/plot/distribution.hpp>
#include <limpid/report/profile_results.hpp>
#include <limpid/report/results.hpp>

#include "support/numbers.hpp"

namespace {

double profiled_chance(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }
double profiled_model(Row x) { return profiled_chance(x[0] - 2); }

/// Draws each row's class with the model's log-odds plus `shift(row)`.
Vector profiled_classes(const Matrix& data, std::uint64_t seed, const std::function<double(Index)>& shift) {
  limpid::Random random(seed, "profiled classes");
  Vector labels(data.rows());
  for (Index row = 0; row < data.rows(); ++row) {
    labels[row] = random.uniform() < profiled_chance(data(row, 0) - 2 + shift(row)) ? 1 : 0;
  }
  return labels;
}

List<limpid::Finding> profile_findings(const Matrix& data, const Vector& labels) {
  return limpid::detail::findings::of_profiles(limpid::feature_profiles(profiled_model, data, labels));
}

}  // namespace

TEST_CASE("A model that is right, or biased only overall, has no finding about features", "[report]") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Matrix data = normal_rows(seed < 16 ? 200 : 4000, 4, seed);
    CHECK(profile_findings(data, profiled_classes(data, seed, [&](Index) { return static_cast<double>(seed % 2); }))
              .empty());
    const Vector amounts = 1 + 2 * data.col(0).array() + normal_rows(data.rows(), 1, seed + 100).col(0).array();
    const auto profiles = limpid::feature_profiles([](Row x) { return x[0]; }, data, amounts);
    CHECK(limpid::detail::findings::of_profiles(profiles).empty());
  }
}

TEST_CASE("Values that the model gets wrong are found once, not again for a twin", "[report]") {
  Matrix data = normal_rows(4000, 4);
  for (Index row = 0; row < data.rows(); ++row) data(row, 1) = static_cast<double>(row % 100);
  data.col(2) = 2 * data.col(1) + 20 * data.col(2);
  const auto found =
      profile_findings(data, profiled_classes(data, 1, [](Index row) { return row % 100 < 20 ? 1.5 : 0; }));
  REQUIRE(found.size() == 1);
  CHECK(found[0].kind == limpid::FindingKind::weak_segment);
  CHECK(found[0].evidence == "feature-1");
  CHECK_THAT(found[0].text, says("Where f1 is up to 19 (20% of the rows), the model predicts too little"));
}

TEST_CASE("A leak is found by its strength or by its gaps, and an easy task is none", "[report]") {
  Matrix data = normal_rows(2000, 6);
  const Vector labels = profiled_classes(data, 1, [](Index) { return 0; });
  const auto leaks = [&](const Matrix& table) {
    List<limpid::Finding> found = profile_findings(table, labels);
    std::erase_if(found, [](const limpid::Finding& one) { return one.kind != limpid::FindingKind::leak; });
    return found;
  };
  Matrix gaps = data;
  for (Index row = 0; row < data.rows(); row += 4) gaps(row, 3) = labels[row] == 1 ? missing : 0.5;
  REQUIRE(leaks(gaps).size() == 1);
  CHECK_THAT(leaks(gaps)[0].text, says("Where f3 is missing, 100% of"));

  data.rightCols(5).colwise() += 3 * labels;
  CHECK(leaks(data).empty());
  data.col(4) += 30 * labels;
  REQUIRE(leaks(data).size() == 1);
  CHECK(leaks(data)[0].features == List<Index>{4});
  CHECK_THAT(leaks(data)[0].text, says("f4 alone predicts the outcome with an AUC of"));
}

TEST_CASE("Each set of twins is one finding, and a one-hot group is none", "[report]") {
  Matrix data = normal_rows(200, 7);
  data.col(1) = -3 * data.col(0);
  data.col(3) = data.col(2) + 0.2 * data.col(3);
  data.col(4) = data.col(2) + 0.2 * data.col(4);
  data.col(5) = (data.col(5).array() > 0).cast<double>();
  data.col(6) = 1 - data.col(5).array();
  const limpid::Schema schema(List<limpid::Feature>(7), {{.features = {5, 6}, .one_hot = true}, {.features = {0, 2}}});
  const auto found = limpid::detail::findings::of_twins(limpid::correlations(data, {.schema = schema}), 0.9, schema);
  REQUIRE(found.size() == 2);
  CHECK_THAT(found[0].text, says("f0 and f1 say exactly the same"));
  CHECK_THAT(found[1].text, says("f2, f3 and f4 say nearly the same (correlation 0.9"));
  CHECK(limpid::detail::findings::of_twins(limpid::correlations(normal_rows(200, 7)), 0.9, {}).empty());
}

TEST_CASE("A broken direction tells the witness's two values and predictions alone", "[report]") {
  const limpid::Monotonicity broken{.status = limpid::ProofStatus::fails,
                                    .feature = 1,
                                    .direction = limpid::Direction::falling,
                                    .witness = Matrix{{777, 30}, {777, 31}},
                                    .predictions = {0.25, 0.2504},
                                    .about = {.meaning = {.unit = limpid::OutputUnit::probability}},
                                    .players = limpid::Players::grouped(limpid::Schema::named({"id", "income"}), 2)};
  const auto found = limpid::detail::findings::of_directions({{.status = limpid::ProofStatus::holds}, broken, {}});
  REQUIRE(found.size() == 1);
  CHECK(
      found[0].text ==
      "The probability should never rise as income rises, but it can: from 25% to 25.04% as income goes from 30 to 31 "
      "and nothing else changes.");
}

TEST_CASE("A profile is told, saved and drawn, with every level named and in few bytes", "[report]") {
  Matrix data = normal_rows(1000, 5);
  limpid::Feature state{.name = "<state>", .kind = limpid::Kind::categorical};
  for (int level = 0; level < 50; ++level) state.labels.push_back("<s" + std::to_string(level));
  for (Index row = 0; row < data.rows(); ++row) {
    data.row(row).tail(4) << static_cast<double>(row % 50), row < 200 ? missing : static_cast<double>(row), 4, missing;
  }
  const auto profiles =
      limpid::feature_profiles(profiled_model, data, profiled_classes(data, 1, [](Index) { return 0; }),
                               {.schema = limpid::Schema({{}, state, {}, {}, {}})});
  using limpid::detail::html::profile_summary;
  CHECK(profile_summary(profiles[2]) ==
        "Whole numbers from 200 to 999, with the middle half from 399 to 799; it is missing in 20% of the rows.");
  CHECK(profile_summary(profiles[3]) == "Its only value is 4; it is never missing.");
  CHECK(profile_summary(profiles[4]) == "It is missing in every row.");
  CHECK_THAT(limpid::to_csv(profiles), says("f2,missing,200,0.2,"));
  CHECK_THAT(limpid::to_json(profiles[1]), says(R"("holds":"50 categories")"));

  List<std::string> plots;
  for (const auto& profile : profiles)
    plots.push_back(limpid::plot::distribution(profile, {.width = 372, .notes = false}));
  for (const std::string& plot : plots) CHECK_THAT(plot, !says("nan"));
  for (int level = 0; level < 50; ++level) CHECK_THAT(plots[1], says(">&lt;s" + std::to_string(level) + "<"));
  CHECK_THAT(plots[2], says(">missing<"));
  CHECK(plots[0].size() < 2500);
  CHECK_THROWS_WITH(limpid::plot::distribution(profiles[0], {.top = 3}), says("`top`"));
}
