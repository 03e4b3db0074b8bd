#include <array>
#include <atomic>
#include <limpid/core/random.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/models/random_forest.hpp>
#include <limpid/validation/challenger.hpp>

#include "support/catch.hpp"

namespace {

limpid::Matrix disputed_rows(limpid::Index rows, limpid::Index cols, std::uint64_t seed = 0) {
  limpid::Random random(seed, "disputed rows");
  return limpid::Matrix::NullaryExpr(rows, cols, [&] { return random.normal(); });
}

double chance_of_bad(limpid::Row x) { return 1 / (1 + std::exp(-x[0] - x[1])); }

/// Requires that a challenger which is the model in other terms turns out to be the model.
void check_same_model(const limpid::ModelComparison& result) {
  CHECK_THAT(result.typical_gap.value, WithinAbs(0, 1e-9));
  REQUIRE(result.decisions);
  CHECK(result.decisions->differing.value == 0);
  REQUIRE(!result.quality.empty());
  for (const auto& metric : result.quality) CHECK_THAT(metric.difference.value, WithinAbs(0, 1e-9));
  REQUIRE(result.explained_rows > 0);
  for (const auto& feature : result.features) CHECK_THAT(feature.typical_gap.value, WithinAbs(0, 1e-9));
  CHECK(result.features[0].importance.second > 0);
  CHECK(result.regions.empty());
}

}  // namespace

TEST_CASE("Two models' decisions and quality match a hand calculation", "[validation]") {
  const limpid::Matrix table{{0.9, 0.8}, {0.7, 0.2}, {0.6, 0.4}, {0.3, 0.9}, {0.1, 0.2}, {0.5, 0.0}};
  const auto result = limpid::compare_models([](limpid::Row x) { return x[0]; }, [](limpid::Row x) { return x[1]; },
                                             table, {1, 0, 1, 1, 0, 0}, {.weights = {1, 2, 3, 4, 10, 0}, .cases = 2});
  REQUIRE(result.decisions);
  CHECK_THAT(result.decisions->differing.value, WithinAbs(9.0 / 20, 1e-12));
  CHECK_THAT(result.decisions->only_first, WithinAbs(5.0 / 20, 1e-12));
  CHECK_THAT(result.decisions->only_second, WithinAbs(4.0 / 20, 1e-12));
  CHECK_THAT(result.decisions->first_right, WithinAbs(3.0 / 20, 1e-12));
  CHECK_THAT(result.decisions->second_right, WithinAbs(6.0 / 20, 1e-12));
  CHECK_THAT(result.typical_gap.value, WithinAbs((0.1 + 1 + 0.6 + 2.4 + 1) / 20, 1e-12));
  CHECK(result.quality[0].name == "auc");
  CHECK_THAT(result.quality[0].difference.value, WithinAbs(14.0 / 96, 1e-12));
  REQUIRE(result.cases.size() == 2);
  CHECK(result.cases[0].row == 3);
  CHECK(result.cases[1].row == 1);
}

TEST_CASE("The gaps of two linear models are those of their terms, and the interval is paired", "[validation]") {
  const limpid::Matrix table = disputed_rows(60, 2);
  const limpid::Vector y = 10 * disputed_rows(60, 1, 1).col(0);
  const limpid::Vector ours = table.col(0) + table.col(1);
  const limpid::Vector theirs = table.col(0) + 3 * table.col(1);
  const auto result =
      limpid::compare_models([](limpid::Row x) { return x[0] + x[1]; }, [](limpid::Row x) { return x[0] + 3 * x[1]; },
                             table, y, {.budget = 9'000'000});
  const Eigen::ArrayXd centred = table.col(1).array() - table.col(1).mean();
  CHECK_THAT(result[0].typical_gap.value, WithinAbs(0, 1e-9));
  CHECK_THAT(result[1].typical_gap.value, WithinAbs(2 * centred.abs().mean(), 1e-9));
  CHECK_THAT(result.cases[0].gaps[1], WithinAbs(2 * centred[result.cases[0].row], 1e-9));
  const auto unit = [](const limpid::Vector& v) { return (v.array() - v.mean()).matrix().normalized().eval(); };
  CHECK_THAT(result.correlation, WithinAbs(unit(ours).dot(unit(theirs)), 1e-12));

  const Eigen::ArrayXd losses = (theirs - y).array().square() - (ours - y).array().square();
  const double error = std::sqrt((losses - losses.mean()).square().sum() / 59 / 60);
  const limpid::Interval difference = result.quality[0].difference;
  CHECK_THAT(difference.value, WithinAbs(losses.mean(), 1e-9));
  CHECK_THAT((difference.upper - difference.value) / error, WithinAbs(2.1, 0.11));  // Student's t, from 12 degrees on.
}

TEST_CASE("A planted region is found with its cause, and noise has none", "[validation]") {
  limpid::Matrix table = disputed_rows(3000, 4);
  table.leftCols(2) = (table.leftCols(2).array() > 0.3).cast<double>();
  const auto model = [](limpid::Row x) { return x[2]; };
  const auto result =
      limpid::compare_models(model, [](limpid::Row x) { return x[2] + 4 * x[0] * x[1]; }, table,
                             {.budget = 100'000, .schema = limpid::Schema::named({"a", "b", "c", "d"})});
  REQUIRE(result.regions.size() == 1);
  const limpid::DisagreementRegion& region = result.regions[0];
  CHECK_THAT(region.name, says("a: 1"));
  CHECK_THAT(region.name, says("b: 1"));
  CHECK_THAT(region.disagreement.second, WithinAbs(4, 1e-9));
  CHECK(region.disagreement.first == 0);
  CHECK(region.gaps[0] > 1);
  CHECK_THAT(region.gaps[2], WithinAbs(0, 1e-9));

  limpid::Index false_regions = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto noisy = [](limpid::Row x) { return x[2] + std::sin(1e6 * x[3]); };
    false_regions +=
        limpid::compare_models(model, noisy, disputed_rows(400, 4, seed), {.explained_rows = 0}).regions.size();
  }
  CHECK(false_regions <= 2);
}

TEST_CASE("A challenger's classes, outputs and unit are aligned or refused", "[validation]") {
  using limpid::described;
  const limpid::Matrix table = disputed_rows(40, 2);
  const limpid::Vector y = (table.col(0).array() > 0).cast<double>();
  const auto model = described(chance_of_bad, {.classes = {"good", "bad"}});
  const auto of_good = [](limpid::Row x) { return 1 - chance_of_bad(x); };
  const auto both =
      described([&](limpid::Row x) { return std::array{chance_of_bad(x), of_good(x)}; }, {.classes = {"Bad", "Good"}});
  const auto odds = described([](limpid::Row x) { return -x[0] - x[1]; },
                              {.classes = {"bad", "good"}, .unit = limpid::OutputUnit::log_odds});
  for (const limpid::ModelRef& challenger :
       {described(of_good, {.classes = {"bad", "good"}}), both, described(chance_of_bad, {.classes = {"0", "1"}}),
        described(chance_of_bad), odds}) {
    const auto result = limpid::compare_models(model, challenger, table, y, {.cutoff = 0.3, .explained_rows = 8});
    check_same_model(result);
    CHECK_THAT(result.decisions->second_cutoff.value_or(0), WithinAbs(0.3, 1e-12));
  }
  check_same_model(limpid::compare_models(both, model, table, y, {.output = 0, .cutoff = 0.3, .explained_rows = 8}));
  CHECK_THAT(limpid::compare_models(model, odds, table).matching, says("log-odds"));

  const auto refusal = [&](const limpid::ModelRef& challenger, const char* words) {
    CHECK_THROWS_WITH(limpid::compare_models(model, challenger, table, y), says(words));
  };
  refusal(described(of_good), "order of its classes");
  refusal(described(chance_of_bad, {.classes = {"kept", "lost"}}), "'kept' and 'lost'");
  refusal(described(chance_of_bad, {.task = limpid::Task::regression}), "its task is regression");
  refusal(described([](limpid::Row x) { return x[0]; }), "its unit is unknown");
  refusal(described(chance_of_bad, {.features = 3}), "takes 3 columns");
}

TEST_CASE("Many classes and labels are matched in any order, and scores on any scale", "[validation]") {
  const limpid::Matrix table = disputed_rows(40, 3);
  const auto softmax = [](const limpid::Vector& x) { return limpid::Vector(x.array().exp() / x.array().exp().sum()); };
  const auto rotated = [&](const limpid::Vector& x) { return softmax(limpid::Vector{{x[1], x[2], x[0]}}); };
  const auto compare = [&](limpid::Task task, const limpid::Labels& labels) {
    return limpid::compare_models(limpid::described(softmax, {.task = task, .classes = {"a", "b", "c"}}),
                                  limpid::described(rotated, {.task = task, .classes = {"b", "c", "a"}}), table, labels,
                                  {.explained_rows = 8});
  };
  const limpid::Matrix flags = (table.array() > 0).cast<double>();
  check_same_model(compare(limpid::Task::multiclass, limpid::Vector(flags.col(1) + flags.col(2))));
  check_same_model(compare(limpid::Task::multilabel, flags));

  const auto scorer = [](double slope) {
    return limpid::described([=](limpid::Row x) { return slope * (x[0] + 1); },
                             {.task = limpid::Task::binary, .unit = limpid::OutputUnit::score, .cutoff = slope});
  };
  check_same_model(limpid::compare_models(scorer(1), scorer(8), table, flags.col(1), {.explained_rows = 8}));
}

TEST_CASE("A challenger's columns are matched by name and its categories by label, and trees stay free",
          "[validation]") {
  const auto job = [](limpid::List<std::string> labels) {
    return limpid::Feature{.name = "job", .kind = limpid::Kind::categorical, .labels = std::move(labels)};
  };
  limpid::Matrix table = disputed_rows(90, 3);
  limpid::Matrix own(90, 2);
  limpid::Vector y(90);
  for (limpid::Index i = 0; i < 90; ++i) {
    table(i, 0) = static_cast<double>(i % 3);
    own.row(i) << table(i, 2), static_cast<double>((i + 1) % 3);
    y[i] = table(i, 2) + table(i, 0) > 1 ? 1 : 0;
  }
  const limpid::Schema schema({job({"a", "b", "c"}), {.name = "unused"}, {.name = "age"}});
  const limpid::Schema its_schema({{.name = "age"}, job({"c", "a", "b"})});
  const limpid::TreeEnsemble forest = limpid::fit_random_forest(own, y, {.trees = 5, .schema = its_schema});
  const auto by_hand = [&](limpid::Row x) {
    return forest.predict(limpid::Matrix{{x[2], std::fmod(x[0] + 1, 3)}})(0, forest.outputs() - 1);
  };
  const auto result = limpid::compare_models(by_hand, forest, table, y, {.explained_rows = 0, .schema = schema});
  CHECK(result.typical_gap.value == 0);
  CHECK_THAT(result.matching, says("'job'"));

  const limpid::TreeEnsemble model = limpid::fit_random_forest(table, y, {.trees = 5, .schema = schema});
  const auto trees = limpid::compare_models(model, forest, table, y, {.budget = 0});
  CHECK(trees.explained_rows == 90);
  CHECK(trees["unused"].importance.second == 0);
  CHECK_THAT(trees.quality[0].second, WithinAbs(limpid::quality(forest, own, y)["auc"], 1e-12));
  CHECK_THAT(trees.cases[0].gaps[0] + trees.cases[0].gaps[1] + trees.cases[0].gaps[2],
             WithinAbs(trees.cases[0].second - trees.cases[0].first - trees.mean_prediction.difference.value, 1e-9));

  const auto refusal = [&](const limpid::Feature& feature, const char* words) {
    const auto challenger = limpid::described([](limpid::Row) { return 0.5; }, {.schema = limpid::Schema({feature})});
    CHECK_THROWS_WITH(limpid::compare_models(model, challenger, table, y), says(words));
  };
  refusal({.name = "income"}, "it reads 'income'");
  refusal(job({"b", "a"}), "the label 'c' of 'job'");
  refusal(job({}), "only one of the models has labels");
  refusal({.name = "job"}, "the label 'a' of 'job'");
}

TEST_CASE("Rankers, survival models and models that answer with a class are compared", "[validation]") {
  const limpid::Matrix table = disputed_rows(60, 2);
  const auto grade = [](double x) { return x > 0.5 ? 3.0 : x > -0.5 ? 2.0 : 1.0; };
  const limpid::Vector grades = table.col(0).unaryExpr(grade);
  const limpid::Vector queries = limpid::Vector::LinSpaced(60, 0, 11.9).array().floor();
  const auto compare = [&](limpid::Task task, const limpid::Values& of_rows) {
    const limpid::ModelDescription facts{.task = task, .unit = limpid::OutputUnit::score};
    return limpid::compare_models(limpid::described([](limpid::Row x) { return x[1]; }, facts),
                                  limpid::described([](limpid::Row x) { return x[0]; }, facts), table, grades,
                                  {.queries = of_rows})
        .quality[0];
  };
  CHECK_THAT(compare(limpid::Task::ranking, queries).second, WithinAbs(1, 1e-12));
  CHECK(compare(limpid::Task::ranking, queries).difference.lower > 0);
  CHECK(compare(limpid::Task::survival, {}).difference.upper < 0);  // A high risk goes with a late event here.

  const auto right =
      limpid::described([&](limpid::Row x) { return grade(x[0]); }, {.task = limpid::Task::classification});
  const auto timid = [&](limpid::Row x) { return std::min(2.0, grade(x[0])); };
  const auto result = limpid::compare_models(right, timid, table, grades);
  REQUIRE(result.decisions);
  CHECK_THAT(result.decisions->first_right, WithinAbs((grades.array() == 3).cast<double>().mean(), 1e-12));
}

TEST_CASE("Two models share one budget, whatever the threads", "[validation][threads]") {
  const limpid::Matrix table = disputed_rows(200, 9);
  std::atomic<limpid::Index> asked = 0;
  const auto counting = [&](double slope) {
    return [&asked, slope](limpid::Row x) {
      ++asked;
      return slope * x[0] * x[1] + x[2];
    };
  };
  const auto compare = [&](limpid::Index budget, int threads) {
    return limpid::compare_models(counting(1), counting(2), table,
                                  {.budget = budget, .execution = {.threads = threads}});
  };
  for (const limpid::Index budget : {0, 40'000}) {
    asked = 0;
    const auto result = compare(budget, 1);
    CHECK(asked <= 400 + budget);
    CHECK(result.about.model_rows == asked);
    CHECK((result.explained_rows > 0) == (budget > 0));
  }
  CHECK(compare(40'000, 1)[0].mean_gap.value == compare(40'000, 3)[0].mean_gap.value);
}
