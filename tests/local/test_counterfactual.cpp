#include <limpid/local/counterfactual.hpp>

#include "support/black_box.hpp"
#include "support/files.hpp"
#include "support/random_trees.hpp"

using limpid::counterfactual;
using limpid::CounterfactualSearch;
using limpid::CounterfactualStatus;
using limpid::Direction;

namespace {

/// Uniform on [0, 10).
Matrix uniform_rows(Index rows, Index cols) {
  limpid::Random random(1, "uniform rows");
  return Matrix::NullaryExpr(rows, cols, [&] { return 10 * random.uniform(); });
}

auto every_search() {
  return Catch::Generators::values({CounterfactualSearch::automatic, CounterfactualSearch::wachter,
                                    CounterfactualSearch::greedy, CounterfactualSearch::nearest_unlike});
}

}  // namespace

TEST_CASE("The greedy walk gives its published trace", "[local]") {
  const Tumours& t = tumours();
  const nlohmann::json& expected = t.expected["greedy_counterfactual"];
  List<Index> candidates;
  for (const auto& name : expected["candidates"]) candidates.push_back(t.feature(name.get<std::string>()));
  const auto answer =
      counterfactual(t.forest, t.test.data.row(3), t.train.data,
                     {.search = CounterfactualSearch::greedy, .candidates = candidates, .labels = t.train.labels});
  CHECK(gap(answer.trace, expected["prediction_after_each_round"].get<std::vector<double>>()) < 1e-12);
  REQUIRE(answer.changes.size() == 2);
  for (const limpid::Change& change : answer.changes) {
    CHECK_THAT(change.to, WithinAbs(expected["changed"][change.name].get<double>(), 1e-9));
  }
}

TEST_CASE("Default counterfactuals of a black box are near, sparse and cheap", "[local]") {
  const Tumours& t = tumours();
  double distance = 0;
  Index changes = 0;
  for (Index row = 0; row < 20; ++row) {
    const auto answer = counterfactual(black_box(t.forest), t.test.data.row(row), t.train.data, {.cutoff = 0.5});
    REQUIRE((t.forest.predict(answer.point)(0, 0) > 0.5) != (answer.before[0] > 0.5));
    CHECK(answer.about.model_rows <= 2500);
    distance += answer.distance / 20;
    changes += answer.sparsity;
  }
  CHECK(distance <= 6.6);
  CHECK(changes <= 64);
}

TEST_CASE("On trees the default reaches and proves an integer program's optimum", "[local]") {
  const Tumours& t = tumours();
  struct Optimum {
    Index row;
    double distance;
  };
  // optimal_distances.py, in this folder, proves these with SciPy's solver and prints them to three decimals.
  const List<Optimum> optima{
      {.row = 10, .distance = 0.189}, {.row = 2, .distance = 0.287},  {.row = 4, .distance = 0.612},
      {.row = 3, .distance = 2.034},  {.row = 17, .distance = 2.500}, {.row = 18, .distance = 3.126},
      {.row = 6, .distance = 3.311},  {.row = 0, .distance = 3.349},
  };
  for (const Optimum& optimum : optima) {
    CAPTURE(optimum.row);
    const auto answer = counterfactual(t.forest, t.test.data.row(optimum.row), t.train.data, {.change_cost = 0});
    CHECK(answer.is_optimal);
    CHECK_THAT(answer.lower_bound, WithinAbs(optimum.distance, 0.0005));
    // Rounding a new value adds at most a thousandth of its spread.
    CHECK(answer.distance <= answer.lower_bound + 0.001 * static_cast<double>(answer.sparsity));
  }
}

TEST_CASE("Every search uses the cutoff as given, for either class, and one change where one is enough", "[local]") {
  const CounterfactualSearch search = GENERATE(every_search());
  const Matrix background = uniform_rows(200, 3);
  for (const double start : {1.0, 4.0}) {
    const auto answer = counterfactual([](Row x) { return x[1] / 10; }, Vector{{5, start, 5}}, background,
                                       {.cutoff = 0.3, .margin = 0.01, .search = search});
    CAPTURE(static_cast<int>(search), start);
    REQUIRE(answer.status == CounterfactualStatus::found);
    if (start < 3) CHECK(answer.point[1] > 3.1);
    if (start > 3) CHECK(answer.point[1] < 2.9);
    CHECK(answer.sparsity == 1);
    if (search == CounterfactualSearch::automatic) CHECK_THAT(answer.point[1], WithinAbs(3, 0.11));
  }
}

TEST_CASE("Every search obeys bounds, steps, directions, missing values and derived features", "[local]") {
  const CounterfactualSearch search = GENERATE(every_search());
  CAPTURE(static_cast<int>(search));
  Matrix background = uniform_rows(300, 5);
  background.col(4) = background.col(2).cwiseQuotient(background.col(0));
  // Income, b, debt, something unknown, and debt over income.
  const auto model = [](Row x) {
    return std::abs(x[4] - x[2] / x[0]) < 1e-12 ? x[0] - x[4] + (std::isnan(x[3]) ? 0 : 100) : -100;
  };
  limpid::CounterfactualOptions options{.cutoff = 5,
                                        .constraints = {{.feature = 0, .step = 0.5},
                                                        {.feature = 1, .lower = 8, .upper = 9},
                                                        {.feature = 2, .direction = Direction::falling}},
                                        .derived = {4},
                                        .derive = [](std::span<double> x) { x[4] = x[2] / x[0]; },
                                        .search = search};
  if (search == CounterfactualSearch::greedy) options.labels = background.col(0).array() > 5;
  const Vector row{{2, 1, 4, missing, 2}};
  const auto answer = counterfactual(model, row, background, options);
  REQUIRE(answer.is_valid);
  CHECK(model(std::span(answer.point.data(), 5)) > 5);
  CHECK(std::fmod(answer.point[0], 0.5) == 0);
  CHECK(answer.point[1] >= 8);
  CHECK(answer.point[1] <= 9);
  CHECK(answer.point[2] <= 4);
  CHECK(std::isnan(answer.point[3]));
  CHECK(answer.changes.back().is_derived);

  options.constraints.push_back({.feature = 3, .may_fill_missing = true});
  options.fixed = {0, 2};
  CHECK(std::isfinite(counterfactual(model, row, background, options).point[3]));
}

TEST_CASE("An answer on the boundary is rounded to its step and scored again", "[local]") {
  const auto answer = counterfactual([](Row x) { return x[0]; }, Vector{{1}}, uniform_rows(50, 1),
                                     {.cutoff = 3, .constraints = {{.feature = 0, .step = 0.1}}});
  CHECK(answer.point[0] == 3.1);
  CHECK(answer.sentence() == "The prediction goes from 1 to 3.1 if f0 rises from 1 to 3.1.");
}

TEST_CASE("If only an unused feature may change, the search ends and says that it found nothing", "[local]") {
  const auto answer = counterfactual([](Row x) { return x[0] / 10; }, Vector{{1, 1}}, uniform_rows(200, 2),
                                     {.fixed = {0}, .budget = 500, .search = GENERATE(every_search())});
  CHECK(answer.status == CounterfactualStatus::not_found);
  CHECK(answer.about.model_rows <= 500);
  CHECK_THAT(answer.sentence(), says("may still exist"));
}

TEST_CASE("Targets can be a class or a range, and costs steer the choice", "[local]") {
  const Matrix background = uniform_rows(200, 2);
  const auto classes =
      limpid::described([](Row x) { return std::array{3.0, x[0], x[1]}; }, {.task = limpid::Task::multiclass});
  CHECK(counterfactual(classes, Vector{{2.5, 1}}, background).output == 1);
  CHECK_THAT(counterfactual(classes, Vector{{2.5, 1}}, background, {.target_class = 2}).point[1], WithinAbs(3, 0.02));
  CHECK(counterfactual(classes, Vector{{2.5, 1}}, background, {.target_class = 0}).status ==
        CounterfactualStatus::already_met);

  const auto sum = [](Row x) { return x[0] + x[1]; };
  const auto answer = counterfactual(sum, Vector{{1, 1}}, background,
                                     {.range = limpid::Range{7, 7.2}, .constraints = {{.feature = 0, .cost = 5}}});
  CHECK(answer.point[0] == 1);
  CHECK(answer.after[0] >= 7);
  CHECK(answer.after[0] <= 7.2);
}

TEST_CASE("Categories and one-hot groups change as a whole, to allowed levels", "[local]") {
  const limpid::Schema schema(
      {{"city", limpid::Kind::categorical, {"Oslo", "Lyon", "Bern"}}, {"red"}, {"green"}, {"blue"}},
      {{"colour", {1, 2, 3}, true}});
  const auto model = [](Row x) {
    return x[1] + x[2] + x[3] == 1 ? static_cast<double>(x[0] > 0) * (1 - x[1]) : missing;
  };
  const Matrix background{{0, 1, 0, 0}, {1, 0, 1, 0}, {2, 0, 0, 1}};
  const auto answer =
      counterfactual(model, background.row(0), background,
                     {.constraints = {{.feature = 0, .allowed = {2}}, {.feature = 2, .upper = 0}}, .schema = schema});
  CHECK(answer.sentence() ==
        "The prediction goes from 0 to 1 if city changes from Oslo to Bern and colour changes from red to blue.");
}

TEST_CASE("Several answers differ, and one can be kept near the data", "[local]") {
  const Tumours& t = tumours();
  const auto answers = limpid::counterfactuals(t.forest, t.test.data.row(3), t.train.data, 3);
  REQUIRE(answers.size() == 3);
  for (Index i = 1; i < 3; ++i) {
    CHECK(answers[i].is_valid);
    for (Index earlier = 0; earlier < i; ++earlier) {
      CHECK(answers[i].point[answers[earlier].changes[0].feature] ==
            t.test.data(3, answers[earlier].changes[0].feature));
    }
  }
  CHECK(counterfactual(t.forest, t.test.data.row(3), t.train.data, {.near_data = 3}).plausibility <
        0.6 * answers[0].plausibility);
}

TEST_CASE("No answer of any search is invalid, breaks a constraint or exceeds its budget", "[local]") {
  Index found = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    limpid::Random random(seed, "constraints");
    const auto model = random_ensemble(seed, {.features = 6, .trees = 8, .is_plain = seed % 3 == 0});
    const Matrix background = normal_rows(60, 6, seed);
    const Vector row = awkward_rows(1, 6, seed).transpose();
    const double before = model.predict(row)(0, 0);
    limpid::CounterfactualOptions options{.cutoff = before + 0.5 * random.normal(),
                                          .max_changes = random.below(4),
                                          .budget = 3 + random.below(1500),
                                          .search = static_cast<CounterfactualSearch>(seed % 4),
                                          .seed = seed};
    for (Index j = 0; j < 6; ++j) {
      limpid::Constraint& rule =
          options.constraints.emplace_back(limpid::Constraint{.feature = j, .may_fill_missing = random.below(2) == 0});
      switch (random.below(7)) {
        case 0: rule.fixed = true; break;
        case 1: rule.direction = random.below(2) == 0 ? Direction::rising : Direction::falling; break;
        case 2: std::tie(rule.lower, rule.upper) = std::pair(-1.2, 0.7); break;
        case 3: rule.step = 0.25; break;
        case 4: rule.allowed = {-1, 0.5, 3}; break;
        default: break;
      }
    }
    Index rows_asked = 0;
    const auto counted = [&](const Matrix& rows) {
      rows_asked += rows.rows();
      return model.predict(rows);
    };
    const auto answer = seed % 8 == 0 ? counterfactual(model, row, background, options)
                                      : counterfactual(counted, row, background, options);
    CAPTURE(seed);
    REQUIRE(std::max(rows_asked, answer.about.model_rows) <= options.budget);
    if (answer.status != CounterfactualStatus::found) continue;
    ++found;
    REQUIRE((model.predict(answer.point)(0, 0) - *options.cutoff) * (before - *options.cutoff) < 0);
    Index changes = 0;
    for (Index j = 0; j < 6; ++j) {
      const limpid::Constraint& rule = options.constraints[j];
      const bool is_marker = seed % 8 == 0 && row[j] == model.parts().routing.missing_from;  // Only trees declare it.
      if (is_marker && answer.point[j] == row[j]) continue;
      const double x = is_marker ? missing : row[j];
      const double z = answer.point[j];
      REQUIRE_FALSE(z < rule.lower.value_or(z));
      REQUIRE_FALSE(z > rule.upper.value_or(z));
      if (z == x || (std::isnan(z) && std::isnan(x))) continue;
      ++changes;
      REQUIRE_FALSE(rule.fixed);
      REQUIRE(std::isfinite(z));
      if (std::isnan(x)) REQUIRE(rule.may_fill_missing);
      if (rule.direction == Direction::rising) REQUIRE_FALSE(z < x);
      if (rule.direction == Direction::falling) REQUIRE_FALSE(z > x);
      if (rule.step) REQUIRE(std::fmod(z, *rule.step) == 0);
      if (!rule.allowed.empty()) {
        REQUIRE(std::count(rule.allowed.begin(), rule.allowed.end(), z) == 1);
      } else if (!rule.lower) {
        REQUIRE(z >= background.col(j).minCoeff());
        REQUIRE(z <= background.col(j).maxCoeff());
      }
    }
    REQUIRE(changes == answer.sparsity);
    if (options.max_changes > 0) REQUIRE(changes <= options.max_changes);
  }
  CHECK(found > 150);
}

TEST_CASE("Contradictory constraints are refused", "[local]") {
  const auto model = [](Row x) { return x[0]; };
  const Matrix background = uniform_rows(9, 1);
  CHECK_THROWS_WITH(
      counterfactual(model, Vector{{1}}, background, {.fixed = {0}, .constraints = {{.feature = 0, .lower = 2}}}),
      says("'f0' lies outside its bounds"));
  CHECK_THROWS_WITH(counterfactual(model, Vector{{1}}, background, {.fixed = {1}}), says("feature 1 is out of range"));
  CHECK_THROWS_WITH(counterfactual(model, background, background), says("one row at a time"));
}

TEST_CASE("A bound on a derived feature steers the search", "[local]") {
  const auto model = [](Row x) { return 2 * x[0] + x[1]; };
  Matrix background = uniform_rows(200, 3);
  background.col(2) = 2 * background.col(0);
  const auto answer = counterfactual(
      model, Vector{{1, 1, 2}}, background,
      {.cutoff = 8, .constraints = {{.feature = 2, .upper = 3}}, .derived = {2}, .derive = [](std::span<double> x) {
         x[2] = 2 * x[0];
       }});
  CHECK(answer.status == CounterfactualStatus::found);
  CHECK(answer.point[2] <= 3);
}

TEST_CASE("A column of whole numbers changes to a whole number", "[local]") {
  const Matrix background = uniform_rows(200, 1).array().floor();
  CHECK(counterfactual([](Row x) { return x[0]; }, Vector{{1}}, background, {.cutoff = 4.2}).point[0] == 5);
}

TEST_CASE("A type that describes its trees gets the search that reads their splits", "[local]") {
  const Tumours& t = tumours();
  const auto wrapped = limpid::described(black_box(t.forest), {.trees = t.forest});
  const auto direct = counterfactual(t.forest, t.test.data.row(10), t.train.data);
  const auto described = counterfactual(wrapped, t.test.data.row(10), t.train.data);
  CHECK(described.sentence() == direct.sentence());
  CHECK(described.about.model_rows == direct.about.model_rows);
}

TEST_CASE("A constraint must say which feature it is for", "[local]") {
  const auto first_feature = [](Row x) { return x[0]; };
  const Matrix rows = normal_rows(20, 2);
  CHECK_THROWS_WITH(limpid::counterfactual(first_feature, rows.row(0), rows, {.constraints = {{.fixed = true}}}),
                    says("does not say which `feature`"));
}
