// Crosses every method with every task and every kind of column, on models whose true answer is known by construction.
//
// Each table has a column that matters a little, one that the model ignores, and then the *decider*: a column, or a
// one-hot group, of the kind under test. A rule on the decider is *on* in some rows, and that raises the model's
// margin.
#include <limpid/limpid.hpp>

#include "support/numbers.hpp"

namespace crossed {
namespace {

using limpid::Feature;
using limpid::Kind;
using limpid::OutputUnit;
using limpid::Random;
using limpid::Task;

constexpr Index weak = 0;
constexpr Index ignored = 1;
constexpr Index decider = 2;
constexpr Index table_rows = 300;

struct ColumnKind {
  std::string name;
  List<Feature> features{{.name = "decider"}};
  std::function<List<double>(Random&)> draw;
  std::function<bool(Row)> is_on;
  std::function<bool(Row)> can_hold;  ///< Whether such a column could ever hold these values.
};

bool is_whole_within(double x, double lower, double upper) { return x == std::round(x) && x >= lower && x <= upper; }

List<double> one_hot(Index level, Index columns) {
  List<double> values(columns, 0.0);
  if (level < columns) values[level] = 1;
  return values;
}

bool is_one_hot(Row x, double fewest_set) {
  const auto is_flag = [](double value) { return is_whole_within(value, 0, 1); };
  return std::all_of(x.begin(), x.end(), is_flag) && is_whole_within(x[0] + x[1] + x[2], fewest_set, 1);
}

List<ColumnKind> column_kinds() {
  const auto one_of = [](Index count) {
    return [count](Random& random) { return List<double>{static_cast<double>(random.below(count))}; };
  };
  const auto beside_spread = [](double special, double share, double scale) {
    return [=](Random& random) { return List<double>{random.uniform() < share ? special : scale * random.uniform()}; };
  };
  const auto anything = [](Row /*x*/) { return true; };
  const auto marker_or_spread = [](Row x) { return x[0] == -999 || x[0] > -10; };
  const List<std::string> grades{"poor", "fair", "good", "great", "top"};
  const List<Feature> colours{{.name = "red"}, {.name = "green"}, {.name = "blue"}};
  return {
      {.name = "continuous",
       .draw = [](Random& random) { return List<double>{random.normal()}; },
       .is_on = [](Row x) { return x[0] > 0.5; },
       .can_hold = anything},
      {.name = "whole numbers",
       .draw = one_of(60),
       .is_on = [](Row x) { return x[0] >= 42; },
       .can_hold = [](Row x) { return x[0] == std::round(x[0]); }},
      {.name = "a rare flag",
       .draw = [](Random& random) { return List<double>{random.uniform() < 0.1 ? 1.0 : 0.0}; },
       .is_on = [](Row x) { return x[0] > 1e-35; },
       .can_hold = [](Row x) { return is_whole_within(x[0], 0, 1); }},
      {.name = "few values",
       .draw = [](Random& random) { return List<double>{0.25 * static_cast<double>(1 + random.below(3))}; },
       .is_on = [](Row x) { return x[0] > 0.7; },
       .can_hold = [](Row x) { return is_whole_within(4 * x[0], 1, 3); }},
      {.name = "mostly zero, decided by the amount",
       .draw = beside_spread(0, 0.85, 9000),
       .is_on = [](Row x) { return x[0] > 4000; },
       .can_hold = anything},
      {.name = "mostly zero, decided by having any",
       .draw = beside_spread(0, 0.85, 9000),
       .is_on = [](Row x) { return x[0] > 0; },
       .can_hold = anything},
      {.name = "an amount that is 0 in a tenth of the rows, decided by having none",
       .draw = beside_spread(0, 0.1, 9000),
       .is_on = [](Row x) { return x[0] <= 0; },
       .can_hold = anything},
      {.name = "a marker that only the data shows",
       .draw = beside_spread(-999, 0.1, 1),
       .is_on = [](Row x) { return x[0] > 0.7; },
       .can_hold = marker_or_spread},
      {.name = "a declared marker",
       .features = {{.name = "decider", .missing_value = -999}},
       .draw = beside_spread(-999, 0.1, 1),
       .is_on = [](Row x) { return x[0] > 0.7; },
       .can_hold = marker_or_spread},
      {.name = "missing values",
       .draw = beside_spread(missing, 0.2, 1),
       .is_on = [](Row x) { return x[0] > 0.7; },
       .can_hold = anything},
      {.name = "categories",
       .features = {{.name = "decider", .kind = Kind::categorical, .labels = grades}},
       .draw = one_of(5),
       .is_on = [](Row x) { return x[0] == 2; },
       .can_hold = [](Row x) { return is_whole_within(x[0], 0, 4); }},
      {.name = "ordered categories",
       .features = {{.name = "decider", .kind = Kind::categorical, .labels = grades, .ordered = true}},
       .draw = one_of(5),
       .is_on = [](Row x) { return x[0] >= 3; },
       .can_hold = [](Row x) { return is_whole_within(x[0], 0, 4); }},
      {.name = "a one-hot group",
       .features = colours,
       .draw = [](Random& random) { return one_hot(random.below(3), 3); },
       .is_on = [](Row x) { return x[1] == 1; },
       .can_hold = [](Row x) { return is_one_hot(x, 1); }},
      {.name = "a one-hot group, decided by its dropped level",
       .features = colours,
       .draw = [](Random& random) { return one_hot(random.below(4), 3); },
       .is_on = [](Row x) { return x[0] + x[1] + x[2] == 0; },
       .can_hold = [](Row x) { return is_one_hot(x, 0); }},
  };
}

double sigmoid(double margin) { return 1 / (1 + std::exp(-margin)); }

struct TaskKind {
  std::string name;
  limpid::ModelDescription facts;
  std::function<List<double>(double margin)> outputs;
  Index output = 0;                ///< The output that rises with the margin.
  double off_label = 0;            ///< The label of a row whose rule is off,
  double on_label = 1;             ///< and of one whose rule is on.
  std::string metric = "auc";      ///< The default one.
  std::optional<double> cutoff{};  ///< What the caller must give, for a task without a default.
  std::string on_class{};          ///< The label that results must name for a row whose rule is on.
};

List<TaskKind> task_kinds() {
  const auto probability = [](double margin) { return List<double>{sigmoid(margin)}; };
  const auto shifted = [](double margin) { return List<double>{100 + margin}; };
  return {
      {.name = "a probability, undescribed", .facts = {}, .outputs = probability},
      {.name = "two classes with words",
       .facts = {.classes = {"good", "bad"}, .unit = OutputUnit::probability},
       .outputs = probability,
       .on_class = "bad"},
      {.name = "log-odds of classes 1 and 2",
       .facts = {.classes = {"1", "2"}, .unit = OutputUnit::log_odds},
       .outputs = [](double margin) { return List<double>{margin}; },
       .off_label = 1,
       .on_label = 2,
       .on_class = "2"},
      {.name = "classes 1, 2 and 3",
       .facts = {.classes = {"1", "2", "3"}, .unit = OutputUnit::probability},
       .outputs = [](double margin) { return List<double>{0.9 * sigmoid(-margin), 0.1, 0.9 * sigmoid(margin)}; },
       .output = 2,
       .off_label = 1,
       .on_label = 3,
       .on_class = "3"},
      {.name = "two labels",
       .facts = {.task = Task::multilabel, .classes = {"long", "spam"}, .unit = OutputUnit::probability},
       .outputs = [](double margin) { return List<double>{0.99, sigmoid(margin)}; },
       .output = 1,
       .on_class = "spam"},
      {.name = "regression",
       .facts = {.task = Task::regression, .unit = OutputUnit::target},
       .outputs = shifted,
       .off_label = 97,
       .on_label = 103,
       .metric = "mse",
       .cutoff = 100},
      {.name = "regression of a rate",
       .facts = {.task = Task::regression, .unit = OutputUnit::target},
       .outputs = probability,
       .metric = "mse",
       .cutoff = 0.5},
      {.name = "ranking",
       .facts = {.task = Task::ranking, .unit = OutputUnit::score},
       .outputs = shifted,
       .metric = "ndcg",
       .cutoff = 100},
      {.name = "anomalies",
       .facts = {.task = Task::anomaly, .unit = OutputUnit::score},
       .outputs = shifted,
       .off_label = -1,
       .cutoff = 100},
      {.name = "survival times",
       .facts = {.task = Task::survival, .unit = OutputUnit::target},
       .outputs = shifted,
       .off_label = 97,
       .on_label = 103,
       .metric = "concordance",
       .cutoff = 100},
  };
}

/// One kind of column under one task. The margin is about 3 where the rule is on, and about -3 elsewhere.
class Crossing {
 public:
  Crossing(ColumnKind column_kind, TaskKind task_kind) : column(std::move(column_kind)), task(std::move(task_kind)) {
    Random random(1, "crossing");
    data.resize(table_rows, decider + column.features.size());
    for (Index i = 0; i < table_rows; ++i) {
      data(i, weak) = random.uniform() - 0.5;
      data(i, ignored) = random.normal();
      const List<double> values = column.draw(random);
      std::copy(values.begin(), values.end(), &data(i, decider));
      labels.push_back(is_on(i) ? task.on_label : task.off_label);
      if (task.facts.task == Task::ranking) queries.push_back(static_cast<double>(i % 10));
      (is_on(i) ? on_rows : off_rows).push_back(i);
    }
  }

  [[nodiscard]] bool is_on(Index row) const { return is_on(Row(&data(row, 0), static_cast<std::size_t>(data.cols()))); }
  [[nodiscard]] bool is_on(Row x) const { return column.is_on(x.subspan(decider)); }

  /// The model throws at a row that could not exist, which fails the test.
  [[nodiscard]] limpid::ModelRef model() const {
    List<Feature> features{{.name = "weak"}, {.name = "ignored"}};
    features.insert(features.end(), column.features.begin(), column.features.end());
    List<limpid::Group> groups;
    if (column.features.size() > 1) groups.push_back({.name = "decider", .features = {2, 3, 4}, .one_hot = true});
    limpid::ModelDescription facts = task.facts;
    facts.schema = limpid::Schema(features, groups);
    const auto predict = [this](Row x) {
      if (!column.can_hold(x.subspan(decider))) throw std::domain_error("asked about " + std::to_string(x[decider]));
      return task.outputs((is_on(x) ? 3 : -3) + 0.2 * std::tanh(x[weak]));
    };
    return limpid::described(predict, facts);
  }

  /// What turning the rule on does to the output. The weak column changes that by under 1%.
  [[nodiscard]] double step() const { return task.outputs(3)[task.output] - task.outputs(-3)[task.output]; }

  /// A decision is about one output only if the outputs are no rivals.
  [[nodiscard]] std::optional<Index> named_output() const {
    return task.facts.task == Task::multilabel ? std::optional(task.output) : std::nullopt;
  }

  ColumnKind column;
  TaskKind task;
  Matrix data;
  limpid::Values labels;
  limpid::Values queries;
  List<Index> on_rows;
  List<Index> off_rows;
};

template <class Check>
void for_each_crossing(const Check& check) {
  for (const ColumnKind& column : column_kinds()) {
    for (const TaskKind& task : task_kinds()) {
      CAPTURE(column.name, task.name);
      const Crossing crossing(column, task);
      CHECK_NOTHROW(check(crossing, crossing.model()));
    }
  }
}

double height(const Vector& curve) { return curve.maxCoeff() - curve.minCoeff(); }

}  // namespace

TEST_CASE("For every task and column, the default metric finds the model right and the decider first", "[edges]") {
  for_each_crossing([](const Crossing& c, const limpid::ModelRef& model) {
    const limpid::Quality quality =
        limpid::quality(model, c.data, c.labels, {.output = c.named_output(), .queries = c.queries});
    CHECK_THAT(quality[c.task.metric],
               WithinAbs(c.task.metric == "mse" ? 0 : 1, c.task.metric == "mse" ? 0.01 : 1e-12));
    const limpid::Importance importance = limpid::permutation_importance(
        model, c.data, c.labels, {.repeats = 3, .output = c.named_output(), .queries = c.queries});
    CHECK(importance["decider"].mean > 0.05);
    CHECK(importance["decider"].mean > 10 * std::abs(importance["weak"].mean));
    CHECK(importance["ignored"].mean == 0);
  });
}

TEST_CASE("For every task and column, effects show the whole step of the decider", "[edges][slow]") {
  for_each_crossing([](const Crossing& c, const limpid::ModelRef& model) {
    const auto is_the_step = WithinAbs(c.step(), 0.01 * c.step());
    CHECK_THAT(height(limpid::partial_dependence(model, c.data, "decider").average.col(c.task.output)), is_the_step);
    CHECK_THAT(height(limpid::ale(model, c.data, "decider").effects.col(c.task.output)), is_the_step);
    const limpid::Surface surface =
        limpid::pair_dependence(model, c.data.topRows(150), {"decider", "ignored"}, {.second_grid = {.points = 2}});
    CHECK_THAT(height(surface.values[c.task.output].col(0)), is_the_step);
    const limpid::Surface joint = limpid::pair_ale(model, c.data, {"decider", "ignored"});
    CHECK(joint.values[c.task.output].cwiseAbs().maxCoeff() < 0.01 * c.step());
    CHECK(limpid::interaction_strength(model, c.data, {.sample = 30}).of_feature("ignored", c.task.output) < 1e-9);
  });
}

TEST_CASE("For every task and column, SHAP, reasons and LIME credit the decider", "[edges][slow]") {
  for_each_crossing([](const Crossing& c, const limpid::ModelRef& model) {
    const Matrix row = c.data.row(c.on_rows[0]);
    const double share_off = static_cast<double>(c.off_rows.size()) / table_rows;
    for (const limpid::ShapValues& shap :
         {limpid::exact_shap(model, row, c.data), limpid::kernel_shap(model, row, c.data),
          limpid::permutation_shap(model, row, c.data), limpid::shap_values(model, row, c.data)}) {
      CHECK_THAT(shap(0, "decider", c.task.output), WithinAbs(share_off * c.step(), 0.01 * c.step()));
      CHECK_THAT(shap(0, "ignored", c.task.output), WithinAbs(0, 1e-12));
      CHECK(shap.about.meaning.class_of(c.task.output, shap.outputs()) == c.task.on_class);
    }
    const limpid::Reasons reasons = limpid::reasons(limpid::shap_values(model, row, c.data), 0, row,
                                                    {.adverse = limpid::Direction::rising, .output = c.task.output});
    REQUIRE_FALSE(reasons.reasons.empty());
    CHECK(reasons.reasons[0].features[0] == decider);
    CHECK_FALSE(reasons.reason("ignored"));

    const limpid::LimeResult lime = limpid::lime(model, row, c.data, {.samples = 1000, .output = c.named_output()});
    CHECK(lime.output == c.task.output);
    // A line through a step gives a case just past it only a part of the step, but the decider must lead.
    CHECK(lime.contribution("decider") > 3 * std::abs(lime.contribution("weak")));
    CHECK(lime.contribution("decider") > 3 * std::abs(lime.contribution("ignored")));
    CHECK(lime.contribution("decider") < 1.5 * c.step());
    CHECK(std::abs(lime.contribution("ignored")) < 0.05 * c.step());
  });
}

TEST_CASE("For every task and column, a counterfactual turns the rule and an anchor holds it", "[edges]") {
  for_each_crossing([](const Crossing& c, const limpid::ModelRef& model) {
    const auto has_a_value = [&](Index row) { return c.data(row, decider) > -999; };
    for (const Index row : {c.on_rows[0], *std::find_if(c.off_rows.begin(), c.off_rows.end(), has_a_value)}) {
      CAPTURE(row);
      const limpid::Counterfactual answer =
          limpid::counterfactual(model, c.data.row(row), c.data, {.cutoff = c.task.cutoff, .output = c.named_output()});
      REQUIRE(answer.status == limpid::CounterfactualStatus::found);
      CHECK(c.is_on(Row(answer.point.data(), static_cast<std::size_t>(answer.point.size()))) != c.is_on(row));
      CHECK(answer.sparsity == 1);
      if (!c.is_on(row)) CHECK(answer.class_label == c.task.on_class);
    }

    const limpid::Anchor anchor =
        limpid::anchor(model, c.data.row(c.on_rows[0]), c.data, {.cutoff = c.task.cutoff, .output = c.named_output()});
    REQUIRE(anchor.status == limpid::AnchorStatus::found);
    CHECK(anchor.class_label == c.task.on_class);
    const auto is_covered = [&](Index row) {
      const auto holds = [&](const limpid::Condition& condition) {
        return condition.holds(c.data(row, condition.feature));
      };
      return std::all_of(anchor.conditions.begin(), anchor.conditions.end(), holds);
    };
    const auto right = static_cast<double>(std::count_if(c.on_rows.begin(), c.on_rows.end(), is_covered));
    const auto wrong = static_cast<double>(std::count_if(c.off_rows.begin(), c.off_rows.end(), is_covered));
    CHECK(right >= 0.95 * (right + wrong));
    CHECK(right >= 0.5 * static_cast<double>(c.on_rows.size()));
  });
}

TEST_CASE("For every task and column, a missing fact stops the call and is named", "[edges]") {
  for_each_crossing([](const Crossing& c, const limpid::ModelRef& model) {
    const Matrix row = c.data.row(c.on_rows[0]);
    if (c.task.cutoff || c.named_output()) {
      CHECK_THROWS_WITH(limpid::counterfactual(model, row, c.data), says(c.task.cutoff ? "cutoff" : "output"));
      CHECK_THROWS_WITH(limpid::anchor(model, row, c.data), says(c.task.cutoff ? "cutoff" : "output"));
    }
    if (!c.queries.empty()) CHECK_THROWS_WITH(limpid::permutation_importance(model, c.data, c.labels), says("quer"));
    CHECK_THROWS_WITH(limpid::lime(model, row, row, {.output = c.task.output}), says("background"));
    CHECK_THROWS_WITH(limpid::shap_values(model, row, row), says("background"));
  });
}

}  // namespace crossed
