#include <limpid/detail/kernel_shap/correction.hpp>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/kernel_shap/regression.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/image_masker.hpp>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/summaries.hpp>
#include <limpid/shap/text_masker.hpp>

#include "support/enumeration.hpp"
#include "support/files.hpp"

using limpid::exact_shap;

namespace {

limpid::Game game_of(const Worths& worths) {
  return {players_of(worths), [worths](Row in) {
            Index bits = 0;
            for (std::size_t p = 0; p < in.size(); ++p) bits |= static_cast<Index>(in[p]) << p;
            return worths[bits];
          }};
}

Worths random_worths(Index players, std::uint64_t seed) {
  return limpid::Values(normal_rows(Index{1} << players, 1, seed));
}

}  // namespace

TEST_CASE("Exact values obey the axioms and equal the definition on random games", "[shap]") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Index n = 3 + static_cast<Index>(seed % 5);
    const Worths a = random_worths(n, seed);
    // Players 0 and 1 are interchangeable, and player 2 does nothing.
    const Worths b =
        all_worths(n, [&](unsigned s) { return a[(s & ~7U) | static_cast<unsigned>(std::popcount(s & 3U))]; });
    const limpid::ShapInteractions of_a = limpid::exact_interactions(game_of(a));
    const Matrix of_b = exact_shap(game_of(b)).values;
    REQUIRE(gap(of_a.shap.values, as_row(enumerate_shapley(a))) < 1e-13);
    REQUIRE_THAT(of_a(0, 2, 0), WithinAbs(enumerate_pair(a, 0, 2), 1e-13));
    REQUIRE_THAT(of_a.shap.total(0), WithinAbs(a.back(), 1e-13));
    REQUIRE_THAT(of_b(0, 0), WithinAbs(of_b(0, 1), 1e-13));
    REQUIRE(of_b(0, 2) == 0);
    REQUIRE(gap(exact_shap(game_of(all_worths(n, [&](unsigned s) { return a[s] + 3 * b[s]; }))).values,
                of_a.shap.values + 3 * of_b) < 1e-13);
    REQUIRE(gap(limpid::kernel_shap(game_of(a), {.coalitions = a.size()}).values, of_a.shap.values) < 1e-10);
  }
}

TEST_CASE("The regression over every coalition is exact", "[shap]") {
  const Index n = GENERATE(5, 8);
  const Worths worths = random_worths(n, 1);
  const auto estimator = GENERATE(limpid::KernelEstimator::regression, limpid::KernelEstimator::corrected);
  limpid::detail::kernel_shap::CoalitionPairs<> pairs(n, limpid::Random(1, "test"));
  pairs.extend_to(worths.size() / 2 - 1);
  List<double> odd_parts;
  for (Index pair = 0; pair < pairs.size(); ++pair) {
    Index bits = 0;
    for (Index p = 0; p < n; ++p) bits |= static_cast<Index>(pairs.signs(pair)[p] > 0) << p;
    odd_parts.push_back((worths[bits] - worths[worths.size() - 1 - bits]) / 2);
  }
  const limpid::detail::kernel_shap::KernelRegression<> regression(pairs, /*outputs=*/1);
  const double whole = (worths.back() - worths[0]) / 2;
  const bool is_plain = estimator == limpid::KernelEstimator::regression;
  const auto linear = regression.fit(odd_parts, whole);
  const auto plain = regression.estimate(linear);
  const auto estimate =
      is_plain ? plain
               : limpid::detail::kernel_shap::Correction<>(pairs, regression).estimate(odd_parts, linear, plain);
  CHECK(gap(estimate.values, enumerate_shapley(worths)) <
        (is_plain ? 1e-10 : 0.05));  // Pure noise is the process's worst case.
}

TEST_CASE("The two small games give their published figures", "[shap]") {
  const limpid::Game game(
      3, [](Row in) { return 0.30 + 0.25 * in[0] + 0.05 * in[1] + 0.18 * in[2] + 0.20 * in[0] * in[2]; });
  CHECK(gap(exact_shap(game).values, Matrix{{0.35, 0.05, 0.28}}) < 1e-15);

  const Tumours& t = tumours();
  Vector medians(30);
  for (Index j = 0; j < 30; ++j) {
    medians[j] =
        limpid::detail::math::quantile(limpid::detail::math::sorted(limpid::DataView(t.train.data).column(j)), 0.5);
  }
  const nlohmann::json& expected = t.expected["four_player_game"];
  List<Index> players;
  for (const auto& name : expected["players"]) players.push_back(t.feature(name.get<std::string>()));
  const limpid::ShapValues shap =
      exact_shap(t.forest, t.test.data.row(59), medians, {.masking = {.features = players}});
  REQUIRE(shap.features() == 4);
  for (Index p = 0; p < 4; ++p) {
    CHECK_THAT(shap(0, players[p]), WithinAbs(expected["values"][static_cast<std::size_t>(p)].get<double>(), 1e-12));
  }
}

TEST_CASE("A background is used whole and by its weights, in capped batches", "[shap]") {
  const Matrix background = Vector::LinSpaced(100'000, 0, 99'999);
  Index largest_batch = 0;
  const auto identity = [&](const Matrix& rows) {
    largest_batch = std::max(largest_batch, rows.rows());
    return rows;
  };
  CHECK_THAT(exact_shap(identity, Vector{{5}}, limpid::DataView(background.data(), 1000, 1)).base_value(),
             WithinAbs(499.5, 1e-10));
  CHECK_THAT(exact_shap(identity, Vector{{5}}, background).base_value(), WithinAbs(49'999.5, 1e-6));
  CHECK(largest_batch <= 4096);
  CHECK(exact_shap(identity, Vector{{5}}, Matrix{{1}, {2}, {100}}, {.masking = {.weights = {3, 1, 0}}}).base_value() ==
        1.25);
  const limpid::ShapValues sampled = exact_shap(identity, Vector{{5}}, background, {.masking = {.sample = 400}});
  CHECK(sampled.about.model_rows == 800);
  CHECK_THAT(sampled.base_value(), WithinAbs(50'000, 5000));
}

TEST_CASE("Only features that are exactly equal to the baseline are skipped", "[shap]") {
  const auto step = [](Row x) { return x[0] > 20'240'101.5; };
  const limpid::ShapValues shap =
      limpid::kernel_shap(step, Vector{{20'240'102, 1, missing}}, Vector{{20'240'101, 0, missing}});
  CHECK(same(shap.values, Matrix{{1, 0, 0}}));
  CHECK(shap.about.model_rows == 4);
}

TEST_CASE("A group is worth 1/2 as a player and 2/3 as a sum", "[shap]") {
  const auto product = [](Row x) { return x[0] * x[1] * x[2]; };
  const List<limpid::Group> groups{{"ab", {0, 1}}};
  const Vector ones = Vector::Ones(3);
  const Vector zeros = Vector::Zero(3);
  CHECK(gap(exact_shap(product, ones, zeros, {.schema = limpid::Schema(List<limpid::Feature>(3), groups)}).values,
            Matrix{{0.5, 0.5}}) < 1e-15);
  const limpid::ShapValues summed = limpid::sum_groups(exact_shap(product, ones, zeros), groups);
  CHECK(gap(summed.values, Matrix{{2, 1}} / 3) < 1e-15);
  CHECK(summed.players == List<limpid::Group>{{"ab", {0, 1}}, {"f2", {2}}});
}

TEST_CASE("On the logit scale certainty is clipped and flagged, and other rows survive", "[shap]") {
  const auto model = [](Row x) { return x[0] > 50 ? 1 : 1 / (1 + std::exp(-x[0] - 2 * x[1])); };
  const limpid::ShapValues shap =
      limpid::kernel_shap(model, Matrix{{1, 1}, {99, 1}}, Vector{{0, 0}}, {.scale = limpid::Scale::logit});
  CHECK(gap(shap.values.row(0), Matrix{{1, 2}}) < 1e-13);
  CHECK_THAT(shap.total(1), WithinAbs(std::log(1e9), 1e-6));
  CHECK(shap.clipped == 2);
  CHECK_THROWS_WITH(exact_shap([](Row) { return 2; }, Vector{{1}}, Vector{{0}}, {.scale = limpid::Scale::logit}),
                    says("needs probabilities"));
}

TEST_CASE("Too many players and too few coalitions are refused before any prediction", "[shap]") {
  const auto untouchable = [](Row) -> double { throw std::logic_error("predicted"); };
  const Matrix data = normal_rows(2, 30);
  CHECK_THROWS_WITH(exact_shap(untouchable, data, data),
                    says("30 players need 2^30 coalitions, above max_players = 20"));
  CHECK_THROWS_WITH(limpid::kernel_shap(untouchable, data.leftCols(15), data.leftCols(15), {.coalitions = 8}),
                    says("8 coalitions are too few for 15"));
  CHECK_THROWS_WITH(limpid::permutation_shap(untouchable, data, data, {.coalitions = 8}), says("too few"));
  CHECK_THROWS_WITH(limpid::kernel_shap(untouchable, data, data.leftCols(3)), says("30 columns"));
}

TEST_CASE("A text's tokens are players", "[shap]") {
  const auto score = [](const std::string& text) {
    return text.find("not good") != std::string::npos ? -1 : text.find("good") != std::string::npos ? 1 : 0;
  };
  const limpid::ShapValues shap = exact_shap(limpid::text_game(score, "Café's not good!"));
  CHECK(gap(shap.values, Matrix{{0, -1, 0}}) < 1e-15);
  CHECK(shap.name(0) == "Café's");

  std::vector<std::string> seen;
  const auto batch = [&](const std::vector<std::string>& texts) { return std::vector<double>((seen = texts).size()); };
  static_cast<void>(exact_shap(limpid::text_game(batch, "ab-cd", {.tokens = {{0, 1}, {3, 2}}, .mask = "_"})));
  CHECK(seen == std::vector<std::string>{"_b-_", "ab-_", "_b-cd", "ab-cd"});
  CHECK_THROWS_WITH(limpid::text_game(score, "ab", {.tokens = {{1, 2}}}), says("ends beyond the text"));
}

TEST_CASE("An image's segments are players", "[shap]") {
  const auto second_value = [](Row x) { return x[1] + 10 * x[7]; };
  const limpid::Values image{1, 2, 3, 4, 5, 6, 7, 8};  // 2 x 2 pixels of 2 channels.
  const auto halves = limpid::Segments::grid(2, 2, 1, 2);
  CHECK(same(exact_shap(limpid::image_game(second_value, image, halves, {.channels_first = false, .fill = {0}})).values,
             Matrix{{2, 80}}));
  CHECK(same(exact_shap(limpid::image_game(second_value, image, halves, {.channels_first = false})).values,
             Matrix{{2 - 5, 80 - 50}}));
  CHECK(same(
      exact_shap(limpid::image_game(second_value, image, {2, 2, {9, 4, 9, 9}}, {.channels_first = true, .fill = {0}}))
          .values,
      Matrix{{2, 80}}));
  CHECK_THROWS_WITH(limpid::image_game(second_value, {1, 2, 3}, halves), says("not whole channels"));
}

TEST_CASE("Summaries rank by absolute value", "[shap]") {
  const limpid::ShapValues shap =
      exact_shap([](Row x) { return x[0] - 3 * x[1]; }, Matrix{{1, 1}, {-3, 0}}, Vector{{0, 0}});
  CHECK(limpid::mean_absolute(shap) == List<double>{2, 1.5});
  CHECK(limpid::top_contributions(shap, 0, 1)[0].name == "f1");
}

TEST_CASE("Weights hold across batches, and steer a sample", "[shap]") {
  const Matrix background = Vector::LinSpaced(10'000, 1, 10'000);
  const auto identity = [](Row x) { return x[0]; };
  const auto base = [&](Index sample) {
    return exact_shap(identity, Vector{{5}}, background, {.masking = {.weights = background, .sample = sample}})
        .base_value();
  };
  CHECK_THAT(base(0), WithinAbs(20'001.0 / 3, 1e-8));
  CHECK_THAT(base(500), WithinAbs(20'001.0 / 3, 400));
}

TEST_CASE("A grid divides an image into rectangles", "[shap]") {
  CHECK(limpid::Segments::grid(3, 4, 2, 2).labels == List<Index>{0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3});
}
