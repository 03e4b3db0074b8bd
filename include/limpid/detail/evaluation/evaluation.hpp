#pragma once
#include <limpid/detail/scoring/model_request.hpp>
#include <limpid/global/quality.hpp>

// What the methods of validation/ share. Each starts from an *evaluation*: a table, the model's answers for it, and
// what those mean. The report makes one and hands it to all of them, so that the table is predicted once.
//
//   evaluation.hpp     Predicts the table, settles the task and the cutoff, and scores any of its rows.
//   contributions.hpp  SHAP values within a budget of predictions.
//   binning.hpp        Cuts a feature into named bins.
//   intervals.hpp      Confidence intervals for weighted rows.
//   chief_metric.hpp   The chief metric of any rows, with its standard error.
namespace limpid::detail::evaluation {

/// The options that all these methods have.
struct Question {
  std::optional<Index> output{};
  std::optional<double> cutoff{};
  Values weights{};
  Values queries{};
  Schema schema{};
  Execution execution{};
};

/// One output beside the truth. A list has an entry for each row, or is empty where it does not apply.
struct OutputRows {
  List<double> scores{};  ///< The output itself.
  /// With classes, 1 for the rows that have the output's class and 0 for the others. Otherwise the labels.
  List<double> outcomes{};
  /// The probability or the amount that the output stands for, which compares with `outcomes`. Scores have none.
  List<double> expected{};
  List<char> decisions{};  ///< 1 for the rows that the model gives the output's class, or that lie above the cutoff.
};

/// The table must outlive it. Rows of weight 0 are left out, and all lists are about the others.
LIMPID_DEFERRED
class Evaluation {
 public:
  /// `all_labels` may be empty.
  Evaluation(const char* caller, const ModelRef& given, const DataView& table, const Labels& all_labels,
             const Question& question)
      : function(caller), model(given), asked_output(question.output), rules({}, 1, caller) {
    require_rows(function, "data", table);
    const List<double> shares = weight_shares(function, question.weights, table.rows());
    numbers = scoring::rows_that_count(shares);
    data = scoring::only_rows(table, numbers);
    const auto counted = [&](const char* name, const Values& values) {
      return values.empty() ? values : Values(scoring::only_values(function, name, values, numbers, table.rows()));
    };
    weights = counted("weights", question.weights);
    queries = counted("queries", question.queries);
    for (Index k = 0; all_labels.size() > 0 && k < all_labels.columns(); ++k) {
      labels_.emplace_back(counted("labels", all_labels.of_output(k).numbers()), all_labels.words());
    }

    const call::ModelCalls<> calls(function, given, data, question.schema);
    schema = calls.schema();
    predictions = calls.predict_all(data, question.execution);
    if (labels_.size() > 1 && labels_.size() != outputs()) {
      fail(function, "the labels have ", labels_.size(), " columns, but the model has ", outputs(), " outputs");
    }
    settle(question.cutoff);
  }

  const char* function;
  ModelRef model;  ///< It states `schema`, and the meaning that `rules` has.
  Schema schema;
  DataView data;
  List<Index> numbers;  ///< The rows' numbers in the caller's table.
  Values weights;       ///< This is empty if none were given.
  Values queries;       ///< The same.
  Matrix predictions;
  std::optional<Index> asked_output;
  Index output = 0;  ///< The one that is shown: the one asked for, or else the default, or else the first.
  OutputRules rules;
  std::optional<double> cutoff;    ///< It is empty if there is no decision, or the largest output decides.
  std::optional<Quality> quality;  ///< Of all rows. It is empty without labels.

  [[nodiscard]] Index rows() const { return data.rows(); }
  [[nodiscard]] Index outputs() const { return predictions.cols(); }
  [[nodiscard]] double weight(Index row) const { return weights.empty() ? 1 : weights[row]; }
  [[nodiscard]] bool has_labels() const { return !labels_.empty(); }

  /// Returns whether the output has labels. Of several questions, a single column answers only the one that is shown.
  [[nodiscard]] bool has_labels_for(Index k) const {
    return has_labels() && (k == output || labels_.size() > 1 || rules.are_rivals());
  }

  [[nodiscard]] const Labels& labels_for(Index k) const { return labels_[labels_.size() > 1 ? k : 0]; }

  /// Returns what the labels are taken for. There must be some.
  [[nodiscard]] scoring::Family family() const { return scoring::family_of(chief_metric_); }

  /// Returns the metric that best sums the task up, as `permutation_importance` chooses it. There must be labels.
  [[nodiscard]] const BuiltinMetric& chief_metric() const { return chief_metric_; }

  /// Returns whether a row's class is its largest output.
  [[nodiscard]] bool is_decided_by_largest() const { return rules.are_rivals() && !cutoff; }

  /// Returns the output that `quality` scores, or nothing if it scores all rivals together.
  [[nodiscard]] std::optional<Index> scored_output() const {
    const bool is_against_rest = asked_cutoff_ && (asked_output || outputs() > 2);
    if (outputs() == 1 || (rules.are_rivals() && !is_against_rest)) return std::nullopt;
    return output;
  }

  /// Returns how a result about these rows was made. `further_rows` were predicted besides the table's own.
  [[nodiscard]] About about(std::string method, List<Setting> settings, std::optional<std::uint64_t> seed = {},
                            Index further_rows = 0) const {
    settings.insert(settings.begin(), {"rows", rows()});
    if (!weights.empty()) settings.emplace_back("weighted", "yes");
    About own = call::about_model(model.description());
    own.outputs = outputs();
    return call::extended(own, std::move(method), std::move(settings), seed, rows() + further_rows);
  }

  /// Returns a row's label as the user wrote it.
  [[nodiscard]] std::string label_text(Index row, Index k) const {
    const Labels& labels = labels_for(k);
    const double label = labels.numbers()[row];
    return labels.words().empty() ? Schema::number_label(label) : labels.words()[static_cast<Index>(label)];
  }

  /// Returns the position of a row's largest output.
  [[nodiscard]] Index largest_output(Index row) const {
    const double* const first = predictions.data() + row * outputs();
    return std::max_element(first, first + outputs()) - first;
  }

  /// Returns one output beside the truth.
  [[nodiscard]] OutputRows of_output(Index k) const {
    OutputRows own{.scores = DataView(predictions).column(k)};
    if (is_decided_by_largest() || cutoff) own.decisions.resize(rows());
    for (Index row = 0; row < own.decisions.size(); ++row) {
      own.decisions[row] = static_cast<char>(cutoff ? own.scores[row] > *cutoff : largest_output(row) == k);
    }
    if (!has_labels_for(k)) return own;

    const bool is_of_all = rules.are_rivals() || outputs() == 1;
    const scoring::CountedRows<> counted(function, rows(), labels_for(k), weights, queries);
    const scoring::Subject<> subject(request(predictions, is_of_all ? std::nullopt : std::optional(k)), counted, {});
    const scoring::Scorer<> scorer(subject, subject.default_metric());
    own.outcomes = scorer.labels();
    if (rules.are_rivals()) {
      for (double& outcome : own.outcomes) outcome = outcome == static_cast<double>(k) ? 1 : 0;
    }
    const bool gives_probabilities =
        family() == scoring::Family::classes && subject.obstacle_to(metrics::log_loss).empty();
    if (gives_probabilities || family() == scoring::Family::amounts) {
      const Matrix expected = scorer.on_scale_of_labels(is_of_all ? predictions : Matrix(predictions.col(k)));
      own.expected = DataView(expected).column(is_of_all ? k : 0);
    }
    return own;
  }

  /// Returns the labels and the scored outputs as the chief metric's formula takes them. There must be labels.
  [[nodiscard]] std::pair<List<double>, Matrix> as_scored() const {
    const std::optional<Index> scored = scored_output();
    const scoring::CountedRows<> counted(function, rows(), labels_for(output), weights, queries);
    const scoring::Subject<> subject(request(predictions, scored), counted, chief_metric_);
    const scoring::Scorer<> scorer(subject, chief_metric_);
    Matrix scores = scored ? Matrix(predictions.col(*scored)) : predictions;
    const bool needs_only_order = family() == scoring::Family::classes && scores.cols() == 1;
    return {scorer.labels(), needs_only_order ? std::move(scores) : scorer.on_scale_of_labels(std::move(scores))};
  }

  /// Returns the metrics of some rows, without those that they cannot give, such as the AUC of a single class.
  [[nodiscard]] Quality quality_of(const List<Index>& some) const {
    const auto only = [&](const Values& values) {
      return values.empty() ? values : Values(scoring::only_values(function, "values", values, some, rows()));
    };
    const Labels& labels = labels_for(output);
    const scoring::CountedRows<> counted(function, some.size(), {only(labels.numbers()), labels.words()}, only(weights),
                                         only(queries));
    const Matrix answers = DataView(predictions).gather(some);
    return score({request(answers, scored_output()), counted, chief_metric_}, answers);
  }

 private:
  /// `answers` must outlive the request.
  [[nodiscard]] scoring::Request request(const Matrix& answers, std::optional<Index> scored) const {
    return {.function = function,
            .meaning = model.description().meaning(),
            .link = scoring::link_set_aside(model.description()),
            .outputs = outputs(),
            .output = scored,
            .cutoff = scored == scored_output() ? asked_cutoff_ : std::nullopt,
            .predictions = [&answers]() -> const Matrix& { return answers; }};
  }

  [[nodiscard]] Quality score(const scoring::Subject<>& subject, const Matrix& answers) const {
    const std::optional<Index> scored = subject.request().output;
    const Matrix chosen = scored ? Matrix(answers.col(*scored)) : Matrix();
    Quality result{.about = about("Quality", {})};
    for (const BuiltinMetric& metric : subject.suitable_metrics()) {
      const scoring::Scorer<> scorer(subject, metric);
      result.metrics.emplace_back(metric.name, scorer(scored ? chosen : answers));
      if (scorer.cutoff()) result.cutoff = scorer.cutoff();
      result.about.meaning = scorer.meaning();
    }
    return result;
  }

  /// Fills in what the model leaves open, from the labels or else from the predictions, and scores all rows.
  void settle(std::optional<double> asked_cutoff) {
    asked_cutoff_ = asked_cutoff;
    rules = OutputRules(model.description().meaning(), predictions, function);
    output = asked_output ? rules.output(asked_output) : rules.default_output().value_or(0);
    if (has_labels()) {
      const scoring::CountedRows<> counted(function, rows(), labels_for(output), weights, queries);
      const bool must_choose = outputs() > 1 && !rules.are_rivals() && labels_.size() == 1;
      const scoring::Subject<> subject(request(predictions, must_choose ? asked_output : scored_output()), counted, {});
      chief_metric_ = subject.default_metric();
      quality = score(subject, predictions);
      rules = family() == scoring::Family::classes ? OutputRules(quality->about.meaning, predictions, function)
                                                   : OutputRules(model.description().meaning(), outputs(), function);
    }
    const bool has_many_rivals = rules.are_rivals() && outputs() > 2;
    refuse_option(function, asked_cutoff && has_many_rivals && !asked_output, "cutoff",
                  "where the class is the largest of several outputs; say with `output` which one it is about");
    if (asked_cutoff || !has_many_rivals) cutoff = asked_cutoff ? rules.cutoff(asked_cutoff) : rules.default_cutoff();

    const OutputMeaning meaning = rules.meaning();
    model = described(model, {.schema = schema,
                              .task = meaning.task,
                              .classes = meaning.classes,
                              .unit = meaning.unit,
                              .cutoff = meaning.cutoff});
  }

  List<Labels> labels_;  // There is none, one, or one for each output.
  std::optional<double> asked_cutoff_;
  BuiltinMetric chief_metric_ = metrics::mse;
};

}  // namespace limpid::detail::evaluation
