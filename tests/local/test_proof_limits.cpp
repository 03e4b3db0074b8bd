// Where the proof of a counterfactual applies, and what it covers.
#include <limpid/detail/cases/profiled_rows.hpp>
#include <limpid/local/counterfactual.hpp>
#include <thread>

#include "support/black_box.hpp"
#include "support/files.hpp"
#include "support/random_pipelines.hpp"

namespace {

/// The prediction is the number of features that lie above their thresholds.
limpid::TreeEnsemble count_above(const List<double>& thresholds) {
  limpid::EnsembleParts parts{.features = thresholds.size(), .base = {0}};
  for (std::int32_t j = 0; j < thresholds.size(); ++j) {
    parts.trees.push_back(
        {.nodes = {{.feature = j, .threshold = thresholds[j], .left = 1, .right = 2}, {}, {}}, .values = {0, 0, 1}});
  }
  return limpid::TreeEnsemble(parts);
}

void check_claims_nothing(const limpid::Counterfactual& answer) {
  CHECK(answer.status != limpid::CounterfactualStatus::impossible);
  CHECK(answer.lower_bound == 0);
  CHECK_FALSE(answer.is_optimal);
}

void check_is_same_answer(const limpid::Counterfactual& a, const limpid::Counterfactual& b) {
  CHECK(a.status == b.status);
  CHECK(a.point == b.point);
  CHECK(a.cost == b.cost);
  CHECK(a.lower_bound == b.lower_bound);
  CHECK(a.about.model_rows == b.about.model_rows);
}

/// Returns every row of `loan_columns` whose income is a multiple of 1/2 from `least_income` to 4, and whose age is one
/// from 0 to 3, unless the model has no answer for it.
Matrix loan_grid(const limpid::ModelRef& model, int least_income) {
  List<double> cells;
  for (int income = 2 * least_income; income <= 8; ++income) {
    for (int rest = 0; rest < 7 * 3 * 4; ++rest) {
      const List<int> codes{rest % 7, rest / 7 % 3, rest / 21};
      const List<double> row{income / 2.0, codes[0] / 2.0, static_cast<double>(codes[1]),
                             static_cast<double>(codes[2])};
      const auto holds = [&](const limpid::ExcludedValues& entry) { return entry.holds(row[entry.feature]); };
      if (std::ranges::any_of(model.description().excluded, holds)) continue;
      const auto is_marker = [&](Index j) { return model.description().schema[j].missing_value == row[j]; };
      if (!is_marker(0) && !is_marker(1)) cells.insert(cells.end(), row.begin(), row.end());
    }
  }
  return Eigen::Map<const Matrix>(cells.data(), cells.size() / 4, 4);
}

}  // namespace

TEST_CASE("By default at least 19 of 20 tumour rows are proved", "[local]") {
  const Tumours& t = tumours();
  const limpid::Background background(t.train.data);
  Index proved = 0;
  for (Index row = 0; row < 20; ++row) {
    CAPTURE(row);
    const auto answer = limpid::counterfactual(t.forest, t.test.data.row(row), background);
    CHECK((t.forest.predict(answer.point)(0, 0) > 0.5) != (answer.before[0] > 0.5));
    CHECK(answer.cost <= limpid::counterfactual(t.forest, t.test.data.row(row), background, {.effort = 0}).cost);
    if (answer.is_optimal) ++proved;
  }
  CHECK(proved >= 19);
}

TEST_CASE("A folded pipeline's counterfactual is the cheapest of all rows on its steps", "[local]") {
  Index optimal = 0;
  Index impossible = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    const limpid::Pipeline pipeline(random_ensemble(seed, {.features = 6, .depth = 3, .trees = 5}),
                                    {.schema = loan_columns(), .inputs = random_steps(seed, seed % 2 == 0 ? 0 : 0.3)});
    if (!pipeline.trees()) continue;
    const int least_income = seed % 3 == 0 ? 0 : -2;
    const Matrix grid = loan_grid(limpid::described(pipeline), least_income);
    if (grid.rows() == 0) continue;
    const Matrix outputs = pipeline.predict(grid);
    limpid::Random random(seed, "loan case");
    const Index own = random.below(grid.rows());
    const double cutoff = outputs(random.below(grid.rows()), 0) + 0.3 * random.normal();
    // With no cost for distance, the cheapest answer is the one with the fewest changes.
    const auto answer = limpid::counterfactual(pipeline, grid.row(own), grid,
                                               {.cutoff = cutoff,
                                                .constraints = {{.feature = "income", .step = 0.5, .cost = 0},
                                                                {.feature = "age", .step = 0.5, .cost = 0},
                                                                {.feature = "home", .cost = 0},
                                                                {.feature = "job", .cost = 0}},
                                                .budget = 2000});
    double least = limpid::infinity;
    for (Index r = 0; r < grid.rows(); ++r) {
      if ((outputs(r, 0) > cutoff) == (outputs(own, 0) > cutoff)) continue;
      least = std::min(least, static_cast<double>((grid.row(r).array() != grid.row(own).array()).count()));
    }
    CAPTURE(least, answer.sentence(), grid.row(own));
    CHECK(answer.lower_bound <= least);
    if (answer.is_valid) CHECK((pipeline.predict(answer.point)(0, 0) > cutoff) != (outputs(own, 0) > cutoff));
    if (answer.is_optimal) CHECK(answer.cost == least);
    if (answer.is_optimal) ++optimal;
    if (answer.status == limpid::CounterfactualStatus::impossible) ++impossible;
  }
  CHECK(optimal >= 100);
  CHECK(impossible >= 10);
}

TEST_CASE("A bound holds for the values beyond a gap that the model excludes", "[local]") {
  const auto model = limpid::described(count_above({-2}), {.excluded = {{.values = {-1, 1}}}});
  const Matrix background{{-3}, {-2.5}, {1.5}, {2}, {3}};
  const auto answer = limpid::counterfactual(model, Vector{{2}}, background, {.cutoff = 0.5});
  CHECK(answer.status != limpid::CounterfactualStatus::impossible);
  CHECK(answer.lower_bound <= 1 + 4 / 1.5);  // That is the cost of -2, since the median absolute deviation is 1.5.
  CHECK(limpid::counterfactual(model, Vector{{2}}, background.bottomRows(3), {.cutoff = 0.5}).status ==
        limpid::CounterfactualStatus::impossible);
}

TEST_CASE("No answer is a number that only rounding to float takes for the model's marker", "[local]") {
  limpid::EnsembleParts parts = count_above({10}).parts();
  parts.routing = {.missing_from = -1 - 5e-8, .missing_to = -1 + 2e-8};
  const limpid::TreeEnsemble model(parts);
  REQUIRE(model.predict(Vector{{-0.99999999}})(0, 0) == 1);
  const auto answer = limpid::counterfactual(model, Vector{{0}}, normal_rows(50, 1), {.cutoff = 0.5});
  CHECK(answer.status == limpid::CounterfactualStatus::impossible);
}

TEST_CASE("A step that lies a hair before the case does not count as a rise", "[local]") {
  const limpid::Constraint rule{.feature = 0, .direction = limpid::Direction::rising, .step = 0.25};
  const auto answer = limpid::counterfactual(count_above({0.5}), Vector{{std::nextafter(0.5, 1)}}, normal_rows(50, 1),
                                             {.cutoff = 0.5, .constraints = {rule}});
  CHECK(answer.status == limpid::CounterfactualStatus::impossible);
}

TEST_CASE("An impossible target says what that rests on, and wider bounds can open it", "[local]") {
  const limpid::TreeEnsemble model = count_above({10, 0});
  const Matrix background = normal_rows(50, 2);
  const Vector row{{0, -1}};
  const auto answer = limpid::counterfactual(model, row, background, {.cutoff = 1.5});
  CHECK(answer.status == limpid::CounterfactualStatus::impossible);
  CHECK(answer.point == row);
  CHECK_THAT(answer.sentence(), says("within the constraints"));
  CHECK_THAT(answer.sentence(), says("the background's range"));
  CHECK(limpid::counterfactual(model, row, background, {.cutoff = 1.5, .constraints = {{.feature = 0, .upper = 11}}})
            .is_optimal);
}

TEST_CASE("A bound holds for the values that the sample of a long table lacks", "[local]") {
  using limpid::detail::cases::sampled_rows;
  constexpr Index rows = 8 * sampled_rows;
  const Index unsampled = limpid::detail::cases::standing_for(rows, sampled_rows)[0] == 0 ? 1 : 0;
  struct Rarity {
    Index values;  // The first column holds the whole numbers below this, or 0 for any number below 1.
    double own;
    double threshold;
    double rare;
    limpid::Kind kind = limpid::Kind::continuous;
  };
  const Rarity rarity = GENERATE(Rarity{0, 0.9, 1, 1.01}, Rarity{20, 18, 19.5, 20}, Rarity{20, 18, 18.1, 3.5},
                                 Rarity{4, 2, 2.1, 2.5}, Rarity{4, 2, 3.5, 4, limpid::Kind::categorical});
  CAPTURE(rarity.rare);
  limpid::Random random(1, "long table");
  Matrix table = Matrix::NullaryExpr(rows, 2, [&] { return random.uniform(); });
  if (rarity.values > 0) table.col(0) = (table.col(0) * static_cast<double>(rarity.values)).array().floor();
  const limpid::TreeEnsemble model = count_above({rarity.threshold, 0.9});
  const Vector row{{rarity.own, 0.1}};
  const limpid::CounterfactualOptions options{.cutoff = 0.5,
                                              .schema = limpid::Schema({{.name = "a", .kind = rarity.kind}, {"b"}})};
  const auto common = limpid::counterfactual(model, row, table, options);
  CHECK(common.is_optimal);

  table(unsampled, 0) = rarity.rare;
  const auto whole = limpid::counterfactual(model, row, limpid::Background(table), options);
  REQUIRE(whole.is_optimal);
  REQUIRE(whole.cost < common.cost - 0.1);
  const auto sampled = limpid::counterfactual(model, row, table, options);
  CHECK_FALSE(sampled.is_optimal);
  CHECK(sampled.lower_bound <= whole.cost + 0.01);  // The sample's spreads are only within a few percent.
}

TEST_CASE("What cannot be proved keeps the search's own answer, and claims no bound", "[local]") {
  const limpid::TreeEnsemble trees = count_above({0.5, 0.5, 0.5});
  const Matrix background = normal_rows(50, 3);
  const Vector row{{0, 0, 0}};
  const double cutoff = GENERATE(1.5, 100.0);
  const auto check = [&](const auto& model, limpid::CounterfactualOptions options, const char* reason) {
    CAPTURE(cutoff, reason);
    options.cutoff = cutoff;
    options.budget = 2000;
    const auto answer = limpid::counterfactual(model, row, background, options);
    check_claims_nothing(answer);
    CHECK(answer.is_valid == (cutoff < 2));
    options.effort = 1000;
    CHECK_THROWS_WITH(limpid::counterfactual(model, row, background, options), says(reason));
    if (options.search != limpid::CounterfactualSearch::automatic) return;
    options.effort = 0;
    check_is_same_answer(answer, limpid::counterfactual(model, row, background, options));
  };
  check(black_box(trees), {}, "does not describe any trees");
  check(trees, {.derived = {2}, .derive = [](std::span<double> x) { x[2] = x[0] / 10; }}, "`derive`");
  check(trees, {.near_data = 1}, "`near_data`");
  check(trees, {.search = limpid::CounterfactualSearch::nearest_unlike}, "CounterfactualSearch::automatic");

  limpid::EnsembleParts linear = trees.parts();
  linear.trees[0].linear_leaves = {{}, {0, {1}, {0.01}}, {1, {1}, {0.01}}};
  check(limpid::TreeEnsemble(linear), {}, "linear leaves");

  limpid::EnsembleParts with_offset = count_above({0.5, 0.5}).parts();
  with_offset.features = 3;
  with_offset.offset = limpid::Offset::last_column;
  check(limpid::TreeEnsemble(with_offset), {}, "an offset");

  const limpid::InputStep mixing{{{.sources = {0}}, {.sources = {1}}, {.sources = {1, 2}, .weights = {1, 1}}}};
  check(limpid::Pipeline(trees, {.inputs = {mixing}}), {}, "nothing can be proved");

  check_claims_nothing(limpid::counterfactual(trees, row, background, {.cutoff = cutoff, .budget = 2000, .effort = 0}));
}

TEST_CASE("A proof that is cut short repeats on any number of threads", "[local][threads]") {
  const Tumours& t = tumours();
  limpid::CounterfactualOptions options{.change_cost = 0, .effort = 1'000'000};
  const auto answer = limpid::counterfactual(t.forest, t.test.data.row(1), t.train.data, options);
  CHECK_FALSE(answer.is_optimal);
  CHECK(answer.lower_bound > 0);
  options.execution.threads = 3;
  check_is_same_answer(answer, limpid::counterfactual(t.forest, t.test.data.row(1), t.train.data, options));
}

TEST_CASE("A proof that would never end can be cancelled", "[local]") {
  const auto model = random_ensemble(2, {.features = 60, .depth = 6, .trees = 300, .is_plain = true, .thresholds = 64});
  const Matrix background = normal_rows(100, 60);
  std::atomic<bool> cancel = false;
  const limpid::CounterfactualOptions options{.cutoff = model.predict(background.row(0))(0, 0) + 250,
                                              .budget = 200,
                                              .effort = std::numeric_limits<Index>::max(),
                                              .execution = {.cancel = &cancel}};
  std::thread user([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    cancel = true;
  });
  CHECK_THROWS_AS(limpid::counterfactual(model, background.row(0), background, options), limpid::Cancelled);
  user.join();
}
