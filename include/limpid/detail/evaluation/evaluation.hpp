#pragma once
#include <limpid/global/quality.hpp>
// The public header comes first, since its definitions need the whole of the two below.
#include <limpid/detail/scoring/model_request.hpp>
#include <limpid/detail/scoring/scoreboard.hpp>

// What the methods of validation/ share. Each starts from an *evaluation*: a table, the model's answers for it, and
// what those mean. The report makes one and hands it to all of them, so that the table is predicted once.
//
//   evaluation.hpp       Predicts the table, settles the task and the cutoff, and scores any of its rows.
//   contributions.hpp    SHAP values within a budget of predictions.
//   representatives.hpp  A few rows that stand for the table, as their background.
//   binning.hpp          Cuts a feature into named bins.
//   intervals.hpp        Confidence intervals for weighted rows.
//   chief_metric.hpp     The chief metric of any rows, with its standard error.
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
  /// With classes, 1 for the rows that have the output's class and 0 for the others. Otherwise the labels, as also for
  /// a model that `predicts_labels`.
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
      : function(caller),
        model(given),
        asked_output(question.output),
        cutoff_option(question.cutoff),
        rules({}, 1, caller) {
    require_rows(function, "data", table);
    const List<double> shares = weight_shares(function, question.weights, table.rows());
    table_rows = table.rows();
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
    settle(question.cutoff);
  }

  const char* function;
  ModelRef model;  ///< It states `schema`, and the meaning that `rules` has.
  Schema schema;
  DataView data;
  Index table_rows = 0;  ///< The caller's table has this many, those of weight 0 included.
  List<Index> numbers;   ///< The rows' numbers in the caller's table.
  Values weights;        ///< This is empty if none were given.
  Values queries;        ///< The same.
  Matrix predictions;
  std::optional<Index> asked_output;
  std::optional<double> cutoff_option;  ///< The cutoff that the caller gave, if any.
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
    return has_labels() &&
           (k == output || labels_.size() > 1 || (rules.are_rivals() && family() == scoring::Family::classes));
  }

  [[nodiscard]] const Labels& labels_for(Index k) const { return labels_[labels_.size() > 1 ? k : 0]; }

  /// Returns what the labels are taken for. There must be some.
  [[nodiscard]] scoring::Family family() const { return scoring::family_of(chief_metric_); }

  /// Returns the metric that best sums the task up, as `permutation_importance` chooses it. There must be labels.
  [[nodiscard]] const BuiltinMetric& chief_metric() const { return chief_metric_; }

  /// Returns whether a row's class is its largest output.
  [[nodiscard]] bool is_decided_by_largest() const { return rules.are_rivals() && !cutoff; }

  /// Returns whether the single output is the predicted class itself, which only `accuracy` can score.
  [[nodiscard]] bool predicts_labels() const { return has_labels() && board_->subject.predicts_labels(); }

  /// Returns the output that `quality` scores, or nothing if there is only one, or it scores all rivals together.
  [[nodiscard]] std::optional<Index> scored_output() const { return scored_output_; }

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

  /// Returns the position of a row's true class among rivals, or its label as `OutputRows::outcomes` has it for the
  /// output that is shown. There must be labels.
  [[nodiscard]] double truth(Index row) const { return truth_->chief().labels()[row]; }

  /// Returns the position of a row's largest output.
  [[nodiscard]] Index largest_output(Index row) const {
    const double* const first = predictions.data() + row * outputs();
    return std::max_element(first, first + outputs()) - first;
  }

  /// Returns one output beside the truth. Its cost does not grow with the number of outputs.
  [[nodiscard]] OutputRows of_output(Index k) const {
    OutputRows own{.scores = DataView(predictions).column(k), .decisions = decisions_for(k)};
    if (!has_labels_for(k)) return own;
    own.outcomes = outcomes_for(k);
    if (is_on_scale_) own.expected = linked_.size() > 0 ? DataView(linked_).column(k) : own.scores;
    return own;
  }

  /// Returns the labels as the chief metric's formula takes them. There must be some.
  [[nodiscard]] const List<double>& scored_labels() const { return board_->chief().labels(); }

  /// Returns the labels and the scored outputs as the chief metric's formula takes them. There must be labels.
  [[nodiscard]] std::pair<List<double>, Matrix> as_scored() const {
    const scoring::Scorer<>& scorer = board_->chief();
    Matrix scores = scored_output_ ? Matrix(predictions.col(*scored_output_)) : predictions;
    const bool needs_only_order = family() == scoring::Family::classes && scores.cols() == 1;
    return {scorer.labels(), needs_only_order ? std::move(scores) : scorer.on_scale_of_labels(std::move(scores))};
  }

  /// Returns the metrics of some rows, without those that they cannot give, such as the AUC of a single class. That may
  /// leave none. There must be labels.
  [[nodiscard]] Quality quality_of(const List<Index>& some) const {
    return board_->scorers.of_some(some, predictions, about("Quality", {}));
  }

  /// Returns the metrics that other `answers` for all rows would get. There must be labels.
  [[nodiscard]] Quality quality_with(const Matrix& answers) const {
    return board_->scorers.of_all(answers, about("Quality", {}));
  }

 private:
  /// A scoreboard with all that it refers to.
  struct Board {
    Board(const scoring::Request& request, std::shared_ptr<const scoring::CountedRows<>> counted)
        : rows(std::move(counted)), subject(request, *rows, std::nullopt), scorers(subject) {}

    [[nodiscard]] const scoring::Scorer<>& chief() const { return scorers.chief(); }

    std::shared_ptr<const scoring::CountedRows<>> rows;
    scoring::Subject<> subject;
    scoring::Scoreboard<> scorers;
  };

  /// A subject reads the predictions only while it is made.
  [[nodiscard]] scoring::Request request(std::optional<Index> scored, std::optional<double> asked_cutoff) const {
    return {.function = function,
            .meaning = model.description().meaning(),
            .link = scoring::link_set_aside(model.description()),
            .outputs = outputs(),
            .output = scored,
            .cutoff = asked_cutoff,
            .label_columns = labels_.size(),
            .predictions = [this]() -> const Matrix& { return predictions; }};
  }

  /// Among rivals a cutoff is about the output that is shown. The other of two then gets the remaining rows.
  [[nodiscard]] List<char> decisions_for(Index k) const {
    const bool is_other_rival = rules.are_rivals() && k != output;
    const bool is_by_largest = is_decided_by_largest() || (is_other_rival && outputs() > 2);
    List<char> decisions(is_by_largest || cutoff ? rows() : 0);
    for (Index row = 0; row < decisions.size(); ++row) {
      const bool is_given = is_by_largest ? largest_[row] == k
                                          : (predictions(row, is_other_rival ? output : k) > *cutoff) != is_other_rival;
      decisions[row] = static_cast<char>(is_given);
    }
    return decisions;
  }

  [[nodiscard]] List<double> outcomes_for(Index k) const {
    const bool has_classes = family() == scoring::Family::classes;
    if (k != output && labels_.size() > 1) {
      if (!has_classes) return labels_[k].numbers();
      const scoring::CountedRows<> counted(function, rows(), labels_[k], {}, {});
      return scoring::by_row(counted, scoring::match_yes_or_no(function, counted));
    }
    List<double> outcomes = truth_->chief().labels();
    if (has_classes && rules.are_rivals()) {
      for (double& outcome : outcomes) outcome = outcome == static_cast<double>(k) ? 1 : 0;
    }
    return outcomes;
  }

  /// Fills in what the model leaves open, from the labels or else from the predictions, and scores all rows.
  void settle(std::optional<double> asked_cutoff) {
    const OutputMeaning stated = model.description().meaning();
    adopt(OutputRules(stated, predictions, function));
    if (has_labels()) {
      const auto counted =
          std::make_shared<const scoring::CountedRows<>>(function, rows(), labels_for(output), weights, queries);
      // One column of labels does not say which of several questions it answers.
      const bool has_output = outputs() > 1 && (asked_output || labels_.size() > 1 || rules.default_output());
      const scoring::Subject<> first(request(has_output ? std::optional(output) : std::nullopt, asked_cutoff), *counted,
                                     std::nullopt);
      const bool has_classes = first.family() == scoring::Family::classes;
      adopt(has_classes ? first.rules() : OutputRules(stated, outputs(), function));
      choose_scored_output(has_classes, asked_cutoff);
      score(counted, asked_cutoff);
    } else {
      choose_scored_output(/*has_classes=*/true, asked_cutoff);
    }
    settle_decisions(asked_cutoff);

    const OutputMeaning meaning = rules.meaning();
    model = described(model, {.schema = schema,
                              .task = meaning.task,
                              .classes = meaning.classes,
                              .unit = meaning.unit,
                              .cutoff = meaning.cutoff});
  }

  void adopt(const OutputRules& settled) {
    rules = settled;
    output = asked_output ? rules.output(asked_output) : rules.default_output().value_or(0);
  }

  /// Rival classes are scored together, unless a cutoff sets the one that was asked for against the rest.
  void choose_scored_output(bool has_classes, std::optional<double> asked_cutoff) {
    refuse_option(function, asked_cutoff && rules.are_rivals() && outputs() > 2 && !asked_output, "cutoff",
                  "where the class is the largest of several outputs; say with `output` which one it is about");
    const bool is_against_rest = asked_output && (asked_cutoff || (outputs() == 2 && rules.meaning().cutoff));
    if (outputs() > 1 && (!has_classes || !rules.are_rivals() || is_against_rest)) scored_output_ = output;
  }

  void score(const std::shared_ptr<const scoring::CountedRows<>>& counted, std::optional<double> asked_cutoff) {
    board_ = std::make_shared<const Board>(request(scored_output_, asked_cutoff), counted);
    chief_metric_ = board_->subject.default_metric();
    quality = quality_with(predictions);
    const bool has_classes = family() == scoring::Family::classes;
    const bool hides_rivals = has_classes && rules.are_rivals() && scored_output_;
    truth_ = hides_rivals ? std::make_shared<const Board>(request(std::nullopt, std::nullopt), counted) : board_;
    if (has_classes && !predicts_labels()) rules = OutputRules(quality->about.meaning, predictions, function);

    const bool gives_probabilities = has_classes && truth_->subject.obstacle_to(metrics::log_loss).empty();
    is_on_scale_ = gives_probabilities || family() == scoring::Family::amounts;
    if (is_on_scale_ && truth_->chief().has_link()) linked_ = truth_->chief().on_scale_of_labels(predictions);
  }

  /// Of two rivals the larger decides, which a cutoff can say only for probabilities.
  void settle_decisions(std::optional<double> asked_cutoff) {
    const OutputMeaning meaning = rules.meaning();
    const bool is_like_one = outputs() == 2 && (meaning.cutoff || meaning.unit == OutputUnit::probability);
    if (asked_cutoff) {
      cutoff = rules.cutoff(asked_cutoff);
    } else if (!predicts_labels() && (!rules.are_rivals() || is_like_one)) {
      cutoff = rules.default_cutoff();
    }
    for (Index row = 0; rules.are_rivals() && row < rows(); ++row) largest_.push_back(largest_output(row));
  }

  List<Labels> labels_;  // There is none, one, or one for each output.
  std::optional<Index> scored_output_;
  BuiltinMetric chief_metric_ = metrics::mse;
  std::shared_ptr<const Board> board_;  // It gives `quality`.
  std::shared_ptr<const Board> truth_;  // This is the same, but for rivals, all of which it tells apart.
  bool is_on_scale_ = false;            // Whether the outputs stand for probabilities or amounts,
  Matrix linked_;                       // which are these if they are not the predictions themselves.
  List<Index> largest_;                 // Among rivals, each row's largest output.
};

}  // namespace limpid::detail::evaluation
