#pragma once
#include <functional>
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/scoring/class_labels.hpp>
#include <limpid/global/metrics.hpp>
#include <limpid/models/link.hpp>

// How predictions are scored.
//
//   counted_rows.hpp  Drops the rows of weight 0, and checks the labels, weights and queries of the others.
//   class_labels.hpp  Matches labels to a model's classes.
//   subject.hpp       Settles the task, and with it which metrics suit and which is the default.
//   scorer.hpp        Prepares the labels for one metric, and then scores any number of sets of predictions.
//   scoreboard.hpp    Does so for every metric that suits, which makes a `Quality`.
//   formulas.hpp, concordance.hpp, ndcg.hpp  The arithmetic.
//
// The *subject* is what is scored: a model's outputs, with their meaning, against labels. A metric's *family* says what
// it takes the labels for.
namespace limpid::detail::scoring {

enum class Family { classes, amounts, times, relevance };

[[nodiscard]] inline Family family_of(const BuiltinMetric& metric) {
  if (metric.needs_classes) return Family::classes;
  if (metric.formula == Formula::concordance) return Family::times;
  const bool is_ndcg = metric.formula == Formula::ndcg || metric.formula == Formula::ndcg_linear;
  return is_ndcg ? Family::relevance : Family::amounts;
}

/// LightGBM and XGBoost take no higher label as the exponent of a gain.
inline constexpr double highest_exponent = 31;

/// Returns why the labels alone rule the metric out, or "".
LIMPID_DEFERRED
[[nodiscard]] std::string obstacle_in_labels(const BuiltinMetric& metric, const CountedRows<>& rows) {
  if (!metric.needs_varied_labels || rows.labels_vary()) return "";
  return concat("every label is ", rows.text_of(rows.labels[0]), ", and it needs at least two different ones");
}

/// What the caller and the model state.
struct Request {
  const char* function = "";
  OutputMeaning meaning{};
  std::optional<Link> link{};  ///< For margins, the link that was set aside, if it gives probabilities.
  Index outputs = 1;
  std::optional<Index> output{};
  std::optional<double> cutoff{};
  Index top = 0;
  Index label_columns = 1;  ///< If there are several, the counted rows hold that of `output`.
  /// Whether the predictions came without a model. Their columns are then rivals, and labels may be their positions.
  bool is_bare = false;
  /// Returns every output for the counted rows. It is called only if the meaning leaves something open.
  std::function<const Matrix&()> predictions{};
};

/// Requires a single column of labels, or one for each of several outputs that are questions of their own.
LIMPID_DEFERRED
void require_label_columns_fit(const Request& request, const OutputRules& rules) {
  if (request.label_columns == 1) return;
  if (request.label_columns != request.outputs) {
    fail(request.function, "the labels have ", request.label_columns, " columns, but the model has ", request.outputs,
         request.outputs == 1 ? " output" : " outputs", "; give one column, or one for each output");
  }
  if (rules.are_rivals()) {
    fail(request.function, "the labels have ", request.label_columns, " columns, but the model's outputs are rival ",
         "classes; give each row's class in one column, or describe the model with Task::multilabel");
  }
}

/// Settles the task, and which metrics suit it. The rows must outlive it.
LIMPID_DEFERRED
class Subject {
 public:
  /// Settles the task as far as `metric` needs it, or without one, completely.
  Subject(Request request, const CountedRows<>& rows, const std::optional<BuiltinMetric>& metric)
      : request_(std::move(request)), rows_(rows), rules_(request_.meaning, request_.outputs, request_.function) {
    if (request_.output) checked_index(function(), "output", *request_.output, request_.outputs);
    require_at_least(function(), "top", request_.top, 0);
    family_ = metric ? family_of(*metric) : usual_family();
    if (family_ == Family::classes) settle_classes(!metric || metric->formula == Formula::accuracy);
    require_label_columns_fit(request_, rules_);
    if (!(family_ == Family::classes && rules_.are_rivals()) && request_.outputs > 1 && !request_.output) {
      fail(function(), "the model has ", request_.outputs, " outputs",
           rules_.are_rivals() ? ", one for each class; use a metric of classes, such as auc"
                               : ", and the labels are about one of them; choose it with the option `output`");
    }
  }

  [[nodiscard]] const char* function() const { return request_.function; }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const CountedRows<>& rows() const { return rows_; }
  [[nodiscard]] const OutputRules& rules() const { return rules_; }
  [[nodiscard]] Family family() const { return family_; }
  [[nodiscard]] Task task() const { return rules_.meaning().task; }
  [[nodiscard]] OutputUnit unit() const { return rules_.meaning().unit; }

  /// Returns whether the single output is the predicted label itself.
  [[nodiscard]] bool predicts_labels() const { return predicts_labels_; }

  /// Returns whether several outputs are scored together.
  [[nodiscard]] bool scores_rivals() const { return request_.outputs > 1 && !request_.output; }

  /// Returns whether the scored margins can be turned into probabilities, which a softmax or steps cannot do for one of
  /// several.
  [[nodiscard]] bool has_usable_link() const {
    if (!request_.link) return false;
    const bool treats_all_alike = request_.link->kind == LinkKind::sigmoid && request_.link->steps.empty();
    return treats_all_alike || request_.outputs == 1 || scores_rivals();
  }

  /// Returns whether the labels are shares, as a classifier that was trained on rates has them. Where the output has no
  /// stated unit, any fractions are taken to be on its scale.
  [[nodiscard]] bool has_soft_labels() const {
    const List<double>& labels = rows_.distinct_labels;
    const bool are_on_scale = unit() == OutputUnit::unknown || (labels.front() >= 0 && labels.back() <= 1);
    return are_on_scale && !math::are_whole(labels) && !are_named_classes();
  }

  /// Returns whether a classifier's labels are no grades that rise with its output: words, -1 and 1, or two numbers of
  /// which the lower is scored. In a ranking, a row is then relevant if it has the class that is scored.
  [[nodiscard]] bool ranks_by_class() const {
    if (!rules_.classifies()) return false;
    if (rows_.has_words() || rows_.distinct_labels.front() < 0) return true;
    const List<std::string>& classes = request_.meaning.classes;
    return request_.outputs == 1 && classes.size() == 2 &&
           meaning::label_number(classes[0]) > meaning::label_number(classes[1]);
  }

  /// Returns why the metric has no meaning here, or "" if it has one.
  [[nodiscard]] std::string obstacle_to(const BuiltinMetric& metric) const {
    const Family family = family_of(metric);
    if (rows_.has_words() && family != Family::classes && !rules_.classifies()) {
      return "the labels are words, and it needs numbers";
    }
    if (std::string obstacle = obstacle_in_labels(metric, rows_); !obstacle.empty()) return obstacle;
    switch (family) {
      case Family::classes: return obstacle_to_classes(metric.formula);
      case Family::amounts: return obstacle_to_amounts();
      case Family::times: return obstacle_to_times();
      case Family::relevance: return obstacle_to_relevance(metric.formula);
    }
    return "";
  }

  /// Returns the metrics that suit the task, in the order of `metrics::all`. There is at least one.
  [[nodiscard]] List<BuiltinMetric> suitable_metrics() const {
    List<BuiltinMetric> suitable;
    std::string chief_obstacle;
    for (const BuiltinMetric& metric : metrics::all) {
      if (family_of(metric) != family_) continue;
      std::string obstacle = obstacle_to(metric);
      if (obstacle.empty()) suitable.push_back(metric);
      if (chief_obstacle.empty() || metric.formula == Formula::auc) chief_obstacle = std::move(obstacle);
    }
    if (suitable.empty()) fail(function(), chief_obstacle);
    return suitable;
  }

  /// Returns the first metric that suits. `accuracy` is the last resort, since it sees nothing where a class is rare.
  [[nodiscard]] BuiltinMetric default_metric() const {
    const List<BuiltinMetric> suitable = suitable_metrics();
    return suitable[suitable[0].formula == Formula::accuracy && suitable.size() > 1 ? 1 : 0];
  }

 private:
  [[nodiscard]] bool are_named_classes() const {
    const List<std::string>& classes = request_.meaning.classes;
    const auto is_class = [&](double label) { return meaning::find_label(classes, rows_.text_of(label)).has_value(); };
    return !classes.empty() && std::all_of(rows_.distinct_labels.begin(), rows_.distinct_labels.end(), is_class);
  }

  void restate(Task task) {
    OutputMeaning meaning = rules_.meaning();
    meaning.task = task;
    rules_ = OutputRules(meaning, request_.outputs, function());
  }

  void read_predictions() {
    if (!rules_.needs_predictions()) return;
    rules_ = OutputRules(rules_.meaning(), request_.predictions(), function());
    has_read_predictions_ = true;
  }

  /// Returns whether a single output of no stated meaning holds labels: whole numbers that are not just yes and no.
  [[nodiscard]] bool answers_look_like_labels() const {
    const OutputMeaning& stated = request_.meaning;
    const bool may_be_labels = stated.unit == OutputUnit::unknown || stated.unit == OutputUnit::target;
    if (request_.outputs > 1 || !may_be_labels || !stated.classes.empty() || rows_.has_words()) return false;
    const List<double>& labels = rows_.distinct_labels;
    if (request_.cutoff || stated.cutoff || (labels.front() >= 0 && labels.back() <= 1)) return false;

    const Matrix& predictions = request_.predictions();
    const List<double> answers(predictions.data(), predictions.data() + predictions.size());
    const auto is_label = [&](double x) { return std::binary_search(labels.begin(), labels.end(), x); };
    if (labels.size() == 2) return std::all_of(answers.begin(), answers.end(), is_label);
    return math::are_whole(answers) && std::any_of(answers.begin(), answers.end(), is_label);
  }

  /// Returns the family for a call that names no metric.
  [[nodiscard]] Family usual_family() const {
    if (!rows_.queries.empty() || task() == Task::ranking) return Family::relevance;
    if (task() == Task::survival) return Family::times;
    if (task() == Task::regression) return Family::amounts;
    if (task() != Task::unknown) return has_soft_labels() ? Family::amounts : Family::classes;

    // The model says nothing, so the labels must settle it.
    if (rows_.has_words()) return Family::classes;
    if (!math::are_whole(rows_.distinct_labels)) return Family::amounts;
    if (rows_.distinct_labels.size() == 2) return Family::classes;
    const OutputRules seen(request_.meaning, request_.predictions(), function());
    if (seen.are_rivals()) return Family::classes;
    if (!rows_.labels_vary() || answers_look_like_labels() || request_.outputs > 1) {
      fail(function(), "the model does not state its task, and its labels may be classes or amounts; describe it with ",
           "its `task`, or name a metric");
    }
    return Family::amounts;
  }

  /// Settles what a metric of classes must know. Only some need to know where the classes part.
  void settle_classes(bool needs_decisions) {
    predicts_labels_ = needs_decisions && math::are_whole(rows_.distinct_labels) && answers_look_like_labels();
    if (predicts_labels_) return;
    if (task() == Task::unknown && request_.outputs > 1) settle_rivalry();
    if (task() == Task::unknown) restate(Task::classification);
    if (needs_decisions) read_predictions();
  }

  /// Decides whether several outputs that the model does not explain are rivals, or questions of their own.
  void settle_rivalry() {
    if (request_.is_bare) return;
    read_predictions();
    if (rules_.are_rivals()) return;
    const List<double>& labels = rows_.distinct_labels;
    if (request_.output && labels.size() <= 2 && request_.meaning.classes.empty()) {
      restate(Task::multilabel);
    } else if (unit() == OutputUnit::probability && labels.size() <= 2) {
      fail(function(), "the model's ", request_.outputs, " probabilities do not add up to 1, so they may not be ",
           "rivals; choose one with the option `output`, or describe the model with Task::multiclass");
    }
  }

  [[nodiscard]] std::string obstacle_to_classes(Formula formula) const {
    if (task() == Task::survival) return "a survival model predicts no classes; use concordance";
    if (predicts_labels_) {
      const bool suits = formula == Formula::accuracy;
      return suits ? "" : "the model answers with a class, and not with a score; use accuracy";
    }
    if (formula == Formula::accuracy) {
      const bool can_decide = scores_rivals() || request_.cutoff || rules_.default_cutoff();
      return can_decide ? "" : "the model has no cutoff of its own; give one as `cutoff`, or use auc";
    }
    if (formula == Formula::auc || has_usable_link()) return "";
    const bool is_unsettled = unit() == OutputUnit::unknown && has_read_predictions_;
    const bool may_be_logits = unit() == OutputUnit::log_odds && scores_rivals();
    if (unit() == OutputUnit::score || is_unsettled || may_be_logits) {
      return "the model's outputs are scores, from which no probabilities follow; use auc";
    }
    return "";
  }

  [[nodiscard]] std::string obstacle_to_amounts() const {
    if (task() == Task::ranking) return "a ranker's scores are not its labels; use ndcg, with the rows' `queries`";
    if (task() == Task::anomaly) return "an anomaly score is not a label; use auc";
    if (task() == Task::survival) {
      const bool predicts_times = unit() == OutputUnit::target || unit() == OutputUnit::log_target;
      if (!predicts_times) return "the survival model's output is not a time; use concordance";
      if (rows_.distinct_labels.front() <= 0) return "some times are censored; use concordance";
    }
    if (unit() == OutputUnit::score) return "the model's outputs are scores, which are not on the scale of the labels";
    if (rules_.classifies() && !has_soft_labels()) {
      const bool has_two_classes = !rules_.are_rivals() || request_.outputs == 2;
      if (!has_two_classes) return "the model predicts classes, whose labels are no amounts; use auc or brier";
      if (!math::are_whole(rows_.distinct_labels) && !are_named_classes()) {
        return "the model predicts probabilities, but the labels are neither its classes nor shares from 0 to 1";
      }
    }
    return "";
  }

  [[nodiscard]] std::string obstacle_to_times() const {
    if (task() != Task::survival && task() != Task::regression && task() != Task::unknown) {
      return "the model predicts neither risks nor times";
    }
    if (unit() == OutputUnit::score || unit() == OutputUnit::target || unit() == OutputUnit::log_target) return "";
    return "it is not known whether the output is a risk or a time; describe its `unit` as OutputUnit::score for a "
           "risk, or as OutputUnit::target for a time";
  }

  [[nodiscard]] std::string obstacle_to_relevance(Formula formula) const {
    if (task() == Task::survival || task() == Task::anomaly) return "the model's outputs are no measure of relevance";
    if (rows_.queries.empty()) {
      return "a ranker is scored within each query, so the query of each row is needed; give them as `queries`";
    }
    if (ranks_by_class()) return "";
    if (rows_.has_words() || rows_.distinct_labels.front() < 0) return "a relevance must be a number from 0";
    if (formula == Formula::ndcg && rows_.distinct_labels.back() > highest_exponent) {
      return concat("a label above ", highest_exponent, " is no exponent for a gain; use ndcg_linear");
    }
    return "";
  }

  Request request_;
  const CountedRows<>& rows_;
  OutputRules rules_;
  Family family_ = Family::amounts;
  bool predicts_labels_ = false;
  bool has_read_predictions_ = false;
};

}  // namespace limpid::detail::scoring
