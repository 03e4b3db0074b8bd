// Valid models and tables of kinds that are seldom met, each with an answer that can be worked out by hand.
#include <limpid/detail/math/statistics.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <map>
#include <set>

#include "support/numbers.hpp"

namespace rare_inputs {
namespace {

using namespace limpid;

/// Gives 1 + 2 x[1] where x[2] is at most 0, and otherwise 3 - x[3].
TreeEnsemble linear_leaves() {
  const Tree tree{.nodes = {{.feature = 2, .left = 1, .right = 2}, {}, {}},
                  .values = {0, 1, 3},
                  .linear_leaves = {{}, {1, {1}, {2}}, {3, {3}, {-1}}}};
  return TreeEnsemble({.features = 5, .trees = {tree}});
}

/// A number, and a one-hot group of two columns. One row in ten has a gap in the group.
struct GappyGroup {
  Schema schema{{{.name = "x"}, {.name = "red"}, {.name = "blue"}},
                {{.name = "colour", .features = {1, 2}, .one_hot = true}}};
  Matrix data = normal_rows(200, 3);

  GappyGroup() {
    for (Index i = 0; i < data.rows(); ++i) {
      data(i, 1) = i % 10 == 9 ? missing : static_cast<double>(i % 2);
      data(i, 2) = 1 - data(i, 1);
    }
  }

  static double answer(Row x) { return std::isnan(x[1]) ? 10 : x[1]; }
};

TEST_CASE("Linear leaves survive averaging and narrowing", "[edges]") {
  const Matrix data = normal_rows(20, 5);
  const Matrix own = linear_leaves().predict(data);
  const TreeEnsemble zero({.features = 5});
  CHECK(gap(average({described(linear_leaves()), described(zero)}).predict(data), own / 2) < 1e-15);
  const NarrowModel narrow(linear_leaves());
  CHECK(narrow.columns() == List<Index>{1, 2, 3});
  CHECK(narrow.trees().predict(narrow.rows(data)) == own);
}

TEST_CASE("An average keeps the settings that all its models share", "[edges]") {
  const auto with = [](double fold) {
    return described([](Row x) { return x[0]; }, {.settings = {{"version", "3b"}, {"fold", fold}}});
  };
  const List<Setting> kept = average({with(1), with(2)}).description().settings;
  REQUIRE(kept.size() == 1);
  CHECK(kept[0].text == "3b");
}

TEST_CASE("A gap in a one-hot group is a state of its own", "[edges]") {
  const GappyGroup table;
  const ModelRef model = described(GappyGroup::answer, {.schema = table.schema});
  // Of the rows with a level, 80 are red and 100 blue. The other 20 answer 10.
  const LimeResult of_gap = lime(model, table.data.row(9), table.data);
  CHECK_THAT(of_gap.state("colour"), says("missing"));
  CHECK_THAT(of_gap.slope("colour"), WithinAbs(10 - 80.0 / 180, 0.05));
  CHECK_THAT(lime(model, table.data.row(1), table.data).slope("colour"), WithinAbs(1 - 200.0 / 120, 0.15));

  const Anchor kept = anchor(model, table.data.row(9), table.data, {.cutoff = 5});
  CHECK(kept.status == AnchorStatus::found);
  CHECK(kept.rule() == "colour is missing");
  CHECK_THAT(kept.coverage, WithinAbs(0.1, 1e-12));
  CHECK(anchor(model, table.data.row(9), table.data, {.cutoff = -1}).rule() == "always");
}

TEST_CASE("A sufficient reason calls a dropped level by its name", "[edges]") {
  const Tree tree{.nodes = {{.feature = 0, .threshold = 0.5, .left = 1, .right = 2}, {}, {}}, .values = {0, 0, 1}};
  const Schema schema({{.name = "red"}, {.name = "blue"}},
                      {{.name = "colour", .features = {0, 1}, .one_hot = true, .dropped_level = "green"}});
  const TreeEnsemble model({.features = 2, .trees = {tree}, .schema = schema});
  CHECK_THAT(sufficient_reason(model, Matrix{{0, 0}}, {.cutoff = 0.5}).sentence(), says("colour is green"));
}

TEST_CASE("A level that a long background's sample misses is still found", "[edges]") {
  const Schema schema({{.name = "a"}, {.name = "b"}, {.name = "c"}},
                      {{.name = "kind", .features = {0, 1, 2}, .one_hot = true}});
  Matrix data = Matrix::Zero(60'000, 3);
  for (Index i = 0; i < data.rows(); ++i) data(i, i % 2) = 1;
  data.row(31'337).setZero();
  const ModelRef model = described([](Row x) { return 1 - x[0] - x[1] - x[2]; }, {.schema = schema, .cutoff = 0.5});
  const Counterfactual answer = counterfactual(model, data.row(0), data);
  CHECK(answer.status == CounterfactualStatus::found);
  CHECK(answer.after == List<double>{1});
  CHECK_THAT(lime(model, data.row(31'337), data).slope("kind"), WithinAbs(1, 1e-6));
}

TEST_CASE("LIME keeps a column of few values within its declared bounds and steps", "[edges]") {
  Matrix data = normal_rows(100, 2);
  for (Index i = 0; i < data.rows(); ++i) data(i, 0) = std::array{1.0, 2.25, 9.0}[static_cast<std::size_t>(i % 3)];
  std::set<double> seen;
  const auto noting = [&](Row x) {
    seen.insert(x[0]);
    return x[0] + x[1];
  };
  static_cast<void>(lime(noting, data.row(0), data, {.schema = Schema({{.upper = 5, .step = 1}, {}})}));
  CHECK(seen == std::set<double>{1, 2, 5});
}

TEST_CASE("A metric of one's own gets words as positions among the model's classes", "[edges]") {
  const Matrix data{{0}, {1}, {1}, {0}};
  const Metric hits =
      Metric::score("hits", [](const List<double>& labels, const Matrix& answers, const List<double>& weights) {
        double share = 0;
        for (Index i = 0; i < labels.size(); ++i) share += labels[i] == answers(i, 0) ? weights[i] : 0;
        return share;
      });
  const auto echo = [](Row x) { return x[0]; };
  const Labels words{"good", "bad", "bad", "good"};
  CHECK(permutation_importance(described(echo, {.classes = {"good", "bad"}}), data, words, hits).baseline == 1);
  CHECK(permutation_importance(echo, data, words, hits).baseline == 0);  // Nameless classes are in sorted order.
  CHECK(Metric(hits).name() == "hits");
}

TEST_CASE("Two players need no hierarchy, and their Owen values are their Shapley values", "[edges]") {
  const ShapValues owen = partition_shap([](Row x) { return x[0] * x[1] + x[0]; }, Matrix{{2, 3}}, Matrix{{0, 0}});
  CHECK(gap(owen.values, Matrix{{5, 3}}) < 1e-15);
}

TEST_CASE("An image's fill may have a value for each channel", "[edges]") {
  const auto weighted = [](Row x) { return x[0] + 10 * x[1] + 100 * x[2] + 1000 * x[3]; };
  const Game game =
      image_game(weighted, {0, 0, 0, 0}, Segments::grid(1, 2, 1, 2), {.channels_first = true, .fill = {1, 2}});
  CHECK(gap(exact_shap(game).values, Matrix{{-201, -2010}}) < 1e-12);
}

TEST_CASE("A proof walks a tree of 1,000 levels but no more, and names the class that it is about", "[edges]") {
  const std::int32_t depth = GENERATE(1000, 1001);
  Tree ladder;
  for (std::int32_t rung = 0; rung < depth; ++rung) {
    ladder.nodes.insert(
        ladder.nodes.end(),
        {{.feature = 0, .threshold = static_cast<double>(rung), .left = 2 * rung + 1, .right = 2 * rung + 2}, {}});
    ladder.values.insert(ladder.values.end(), {0, static_cast<double>(rung)});
  }
  ladder.nodes.emplace_back();
  ladder.values.push_back(depth);
  ladder.output = 1;
  const TreeEnsemble model({.features = 1, .trees = {ladder}, .base = {0, 0}, .meaning = {.classes = {"low", "high"}}});
  if (depth > 1000) {
    CHECK_THROWS_WITH(output_range(model, {}, {.output = 1}), says("over 1,000 splits deep"));
    return;
  }
  const OutputRange range =
      output_range(model, Box(List<Limit>{{.feature = 0, .lower = 10, .upper = 20}}), {.output = 1});
  CHECK(range.sentence() == "Within the box, the prediction for high goes from 10 to 20.");
  CHECK(range.witness_values(0)[0] == 10);
}

TEST_CASE("Without a background, each of several outputs is stretched to its own prediction", "[edges]") {
  const Tree tree{.nodes = {{.feature = 0, .left = 1, .right = 2}, {}, {}},
                  .values = {0, 0, -1, 2, 1, -3},
                  .covers = {4, 1, 3},
                  .width = 2};
  const TreeEnsemble model({.features = 2, .trees = {tree}, .base = {0, 0}, .link = {LinkKind::exp}});
  const ShapValues shap = shap_values(model, Matrix{{-1, 0}});
  // The mean margins are 0.5 and -1.75, and the row's own are -1 and 2.
  CHECK(gap(shap.values, Matrix{{std::exp(-1) - std::exp(0.5), 0, std::exp(2) - std::exp(-1.75), 0}}) < 1e-14);
}

TEST_CASE("The standard deviation of equal values is exactly 0, although their mean is rounded", "[edges]") {
  CHECK(detail::math::standard_deviation(List<double>(3, 0.1)) == 0);
  CHECK(detail::math::standard_deviation(List<double>(1000, 1e9 / 7)) == 0);
}

TEST_CASE("Braces after the data are labels, unless they name an option", "[edges]") {
  const Matrix data{{0.25}, {0.75}, {0.5}};
  const ModelRef model =
      described([](Row x) { return x[0]; }, {.classes = {"bad", "good"}, .unit = OutputUnit::probability});
  CHECK(validation_report(model, data, {"bad", "good", "bad"}).performance.has_value());
  CHECK(validation_report(model, data, {.title = "Loans"}).title == "Loans");
  CHECK(validation_report(model, data, {.by = {"f0"}}).segments.size() == 1);
  CHECK_FALSE(compare_models(model, model, data, {0, 1, 0}).quality.empty());
  CHECK(compare_models(model, model, data, {.weights = {2, 1, 1}}).mean_prediction.first == 0.4375);
}

TEST_CASE("A report on a ranker samples whole queries", "[edges]") {
  const Matrix data = normal_rows(3000, 2);
  const Vector relevance = (data.col(0).array() > 0).cast<double>();
  const Vector queries = (Vector::LinSpaced(3000, 0.5, 2999.5).array() / 30).floor();
  const ModelRef ranker = described([](Row x) { return x[0]; }, {.task = Task::ranking, .unit = OutputUnit::score});
  const Importance importance = validation_report(ranker, data, relevance, {.queries = queries, .budget = 40'000})
                                    .importance.value_or(Importance{});
  CHECK(importance.baseline == 1);
  std::map<std::string, double> settings;
  for (const Setting& setting : importance.about.settings) settings[setting.name] = setting.number.value_or(0);
  CHECK(settings["rows"] < 3000);
  CHECK(settings["rows"] == 30 * settings["queries"]);
}

}  // namespace
}  // namespace rare_inputs
