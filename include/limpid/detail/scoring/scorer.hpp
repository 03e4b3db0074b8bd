#pragma once
#include <limpid/detail/math/link_functions.hpp>
#include <limpid/detail/scoring/concordance.hpp>
#include <limpid/detail/scoring/formulas.hpp>
#include <limpid/detail/scoring/ndcg.hpp>
#include <limpid/detail/scoring/subject.hpp>

// One built-in metric, ready for many sets of predictions. subject.hpp says how the engine works.
namespace limpid::detail::scoring {

/// Refuses the options that none of the metrics reads.
LIMPID_DEFERRED
void refuse_idle_options(const Request& request, const CountedRows<>& rows, const List<BuiltinMetric>& chosen) {
  bool has_accuracy = false;
  bool has_ndcg = false;
  for (const BuiltinMetric& metric : chosen) {
    has_accuracy = has_accuracy || metric.formula == Formula::accuracy;
    has_ndcg = has_ndcg || family_of(metric) == Family::relevance;
  }
  refuse_option(request.function, request.cutoff && !has_accuracy, "cutoff", "to any metric but accuracy");
  refuse_option(request.function, !rows.queries.empty() && !has_ndcg, "queries", "to any metric but NDCG");
  refuse_option(request.function, request.top != 0 && !has_ndcg, "top", "to any metric but NDCG");
}

/// The subject must outlive it. Any number of threads may score at once.
LIMPID_DEFERRED
class Scorer {
 public:
  Scorer(const Subject<>& subject, const BuiltinMetric& metric)
      : subject_(subject), metric_(metric), meaning_(subject.request().meaning), labels_(subject.rows().labels) {
    if (const std::string obstacle = subject.obstacle_to(metric); !obstacle.empty()) refuse(obstacle);
    switch (family_of(metric)) {
      case Family::classes: prepare_classes(); break;
      case Family::amounts:
        if (subject.rules().classifies() && !subject.has_soft_labels()) prepare_classes();
        break;
      case Family::times: lifetimes_.emplace(labels_, rows().weights); break;
      case Family::relevance: prepare_queries(); break;
    }
  }

  /// Returns the model's meaning, with the classes that the labels were matched to.
  [[nodiscard]] const OutputMeaning& meaning() const { return meaning_; }

  [[nodiscard]] const BuiltinMetric& metric() const { return metric_; }
  [[nodiscard]] std::optional<double> cutoff() const { return cutoff_; }

  /// Returns each counted row's label as the formula takes it. A class is its position among those that are scored.
  [[nodiscard]] const List<double>& labels() const { return labels_; }

  /// Returns whether the outputs are margins, log-odds or logarithms, which `on_scale_of_labels` changes.
  [[nodiscard]] bool has_link() const {
    const OutputUnit unit = subject_.unit();
    return subject_.has_usable_link() || unit == OutputUnit::log_odds || unit == OutputUnit::log_target;
  }

  /// Returns the probabilities or the amounts that the scored outputs stand for.
  [[nodiscard]] Matrix on_scale_of_labels(Matrix predictions) const {
    if (const std::optional<Link>& link = request().link; link && subject_.has_usable_link()) {
      link->apply_to_rows(predictions.data(), predictions.rows(), predictions.cols());
    } else if (has_link()) {
      const bool is_log_odds = subject_.unit() == OutputUnit::log_odds;
      for (double& value : std::span(predictions.data(), predictions.data() + predictions.size())) {
        value = is_log_odds ? math::sigmoid(value) : std::exp(value);
      }
    }
    return predictions;
  }

  /// Scores the chosen output, or else all of them, for the counted rows.
  [[nodiscard]] double operator()(const Matrix& predictions) const {
    if (queries_) return queries_->ndcg(predictions);
    if (lifetimes_) {
      const double value = lifetimes_->concordance(predictions, are_risks());
      if (std::isnan(value)) refuse("no row is known to have had its event before another");
      return value;
    }
    return formula_of({.labels = labels_, .predictions = predictions, .weights = rows().weights});
  }

  /// Scores `some` of the counted rows, whose `predictions` these are. Their labels are read as those of all rows were.
  /// It returns NaN if they cannot give the metric.
  [[nodiscard]] double of_some(const List<Index>& some, const Matrix& predictions) const {
    if (some.empty()) return missing;
    const auto only = [&](const List<double>& all) {
      return only_values(subject_.function(), "values", all, some, all.size());
    };
    const List<double> labels = only(labels_);
    const List<double> weights = weight_shares(subject_.function(), only(rows().weights), some.size());
    if (queries_) {
      const Queries<> queries(only(rows().queries), gains_of(labels), weights, request().top);
      return queries.have_rivals() ? queries.ndcg(predictions) : missing;
    }
    if (lifetimes_) return Lifetimes<>(labels, weights).concordance(predictions, are_risks());
    if (metric_.needs_varied_labels && std::equal(labels.begin() + 1, labels.end(), labels.begin())) return missing;
    return formula_of({.labels = labels, .predictions = predictions, .weights = weights});
  }

 private:
  [[nodiscard]] bool are_risks() const { return subject_.unit() == OutputUnit::score; }
  [[nodiscard]] const CountedRows<>& rows() const { return subject_.rows(); }
  [[nodiscard]] const Request& request() const { return subject_.request(); }

  [[noreturn]] void refuse(const std::string& reason) const {
    if (request().is_bare) fail(metric_.name, reason);
    fail(subject_.function(), metric_.name, " does not suit: ", reason);
  }

  [[nodiscard]] double formula_of(const ScoredRows& scored) const {
    const bool needs_only_order =
        metric_.formula == Formula::accuracy || (metric_.formula == Formula::auc && scored.outputs() == 1);
    if (needs_only_order || !has_link()) return plain_formula_of(scored);
    const Matrix linked = on_scale_of_labels(scored.predictions);
    return plain_formula_of({.labels = scored.labels, .predictions = linked, .weights = scored.weights});
  }

  [[nodiscard]] double plain_formula_of(const ScoredRows& scored) const {
    switch (metric_.formula) {
      case Formula::accuracy: return accuracy(scored, cutoff_);
      case Formula::auc: return auc(scored);
      case Formula::log_loss: return log_loss(scored);
      case Formula::brier: return brier(scored);
      case Formula::mse: return mse(scored);
      case Formula::mae: return mae(scored);
      case Formula::r2: return r2(scored);
      default: refuse("it has no formula");
    }
  }

  [[nodiscard]] List<double> gains_of(List<double> grades) const {
    if (metric_.formula == Formula::ndcg) {
      for (double& grade : grades) grade = std::exp2(grade) - 1;
    }
    return grades;
  }

  void prepare_queries() {
    if (subject_.ranks_by_class()) labels_ = by_row(rows(), class_positions());
    queries_.emplace(rows().queries, gains_of(labels_), rows().weights, request().top);
    if (!queries_->have_rivals()) refuse("no query has more than one row");
  }

  void prepare_classes() {
    if (subject_.predicts_labels()) return;
    meaning_ = subject_.rules().meaning();
    const List<Index> positions = class_positions();
    const bool is_one_class = std::equal(positions.begin() + 1, positions.end(), positions.begin());
    if (metric_.needs_varied_labels && is_one_class) {
      refuse("it needs rows of the class that is scored and rows of another");
    }
    labels_ = by_row(rows(), positions);
    if (metric_.formula == Formula::accuracy) settle_cutoff();
  }

  /// Returns, for each distinct label, its class among those that the scored outputs tell apart.
  [[nodiscard]] List<Index> class_positions() {
    const char* const function = subject_.function();
    const bool is_question = request().outputs > 1 && !subject_.rules().are_rivals();
    if (is_question || meaning_.task == Task::multilabel) return match_yes_or_no(function, rows());
    if (meaning_.task == Task::anomaly && label_numbers(rows()) != List<double>{-1, 1}) {
      refuse(
          "the labels do not say which rows should score high; write 1 for those and -1 for the others, as an "
          "isolation forest does for normal rows and anomalies");
    }
    if (request().output && request().outputs > 2) require_no_indicator(*request().output);

    if (meaning_.classes.empty()) require_whole_labels(function, rows());
    MatchedClasses matched =
        meaning_.classes.empty()
            ? match_nameless(function, rows(), std::max<Index>(2, request().outputs), request().is_bare)
            : match_named(function, rows(), meaning_.classes);
    if (subject_.rules().classifies()) meaning_.classes = matched.classes;
    if (request().output && request().outputs > 1) {
      for (Index& position : matched.positions) position = position == *request().output ? 1 : 0;
    }
    return matched.positions;
  }

  /// Among three classes or more, labels that are only 0 and 1 may be two of them, or may mark the class of `output`.
  void require_no_indicator(Index output) const {
    if (rows().has_words() || rows().distinct_labels != List<double>{0, 1}) return;
    if (meaning::find_label(meaning_.classes, "1") == output) return;
    refuse(
        "the labels are only 0 and 1, which may be two of the classes or may mark the class of `output`; give each "
        "row's own class, as a string if only those two occur");
  }

  void settle_cutoff() {
    const OutputRules& rules = subject_.rules();
    if (subject_.scores_rivals()) {
      const bool is_binary = request().outputs == 2;
      refuse_option(subject_.function(), request().cutoff && !is_binary, "cutoff",
                    "where the class is the largest of several outputs; say with `output` which one it is about");
      if (!is_binary || !(request().cutoff || meaning_.cutoff)) return;
    }
    cutoff_ = rules.cutoff(request().cutoff);
  }

  const Subject<>& subject_;
  BuiltinMetric metric_;
  OutputMeaning meaning_;
  List<double> labels_;  // As the formula takes them.
  std::optional<double> cutoff_;
  std::optional<Lifetimes<>> lifetimes_;
  std::optional<Queries<>> queries_;
};

}  // namespace limpid::detail::scoring
