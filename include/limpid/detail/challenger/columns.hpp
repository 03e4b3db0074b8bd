#pragma once
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/pipeline/assembly.hpp>
#include <limpid/detail/text/hashed_labels.hpp>
#include <limpid/detail/text/name_index.hpp>
#include <limpid/models/pipeline.hpp>

// Lets a challenger read the first model's table. challenger_impl.hpp is the guide.
namespace limpid::detail::challenger {

/// This stands for the function's name in every complaint about the challenger.
inline constexpr const char* complainer = "compare_models: the challenger";

/// Adds a sentence to the account of how the challenger was matched.
inline void add_sentence(std::string& account, const std::string& sentence) {
  account += (account.empty() ? "" : " ") + sentence;
}

/// Finds the table's column and codes for each of the challenger's columns. The arguments must outlive it.
LIMPID_DEFERRED
class ColumnMatcher {
 public:
  ColumnMatcher(const evaluation::Evaluation<>& first, const ModelRef& challenger, std::string& account)
      : first_(first),
        ours_(first.schema),
        challenger_(challenger),
        theirs_(challenger.description().schema),
        account_(account) {}

  /// Returns the challenger as a model of the table's columns. The matching is an input step, which a pipeline folds
  /// into trees and linear terms, so they keep their fast paths.
  [[nodiscard]] ModelRef matched() {
    const Index columns = first_.data.cols();
    const bool is_by_name = ours_.has_names() && theirs_.has_names();
    const Index taken = theirs_.empty() ? challenger_.description().features : theirs_.size();
    if (!is_by_name && taken > 0 && taken != columns) {
      fail(complainer, "it takes ", taken, " columns but the table has ", columns,
           "; to match them by name, give both models a schema with names");
    }
    if (!is_by_name && !(ours_ == theirs_)) {
      add_sentence(account_, "Columns are matched by position, since not both models name them.");
    }
    if (theirs_.empty() || ours_ == theirs_) return challenger_;

    const List<Index> sources = is_by_name ? sources_by_name() : first_indices(columns);
    InputStep step;
    List<std::string> recoded;
    for (Index column = 0; column < theirs_.size(); ++column) {
      DerivedColumn& made = step.columns.emplace_back();
      made.name = theirs_[column].name;
      if (sources[column] < 0) continue;
      made.sources = {sources[column]};
      if (const std::optional<ValueMap> map = recoding(sources[column], column)) {
        made.maps = {*map};
        recoded.push_back(ours_.name(sources[column]));
      }
    }
    if (sources != first_indices(columns)) add_sentence(account_, "Columns are matched by name.");
    if (!recoded.empty()) {
      add_sentence(account_, concat("The categories of ", meaning::listed(recoded), " are matched by label."));
    }
    return described(Pipeline(challenger_, {.schema = table_schema(first_), .inputs = {step}}));
  }

  /// Returns a schema that is never empty, so that it replaces the challenger's.
  [[nodiscard]] static Schema table_schema(const evaluation::Evaluation<>& first) {
    return first.schema.empty() ? Schema(List<Feature>(first.data.cols())) : first.schema;
  }

 private:
  /// A column that the challenger never reads may be absent, and then has a negative source.
  [[nodiscard]] List<Index> sources_by_name() const {
    const text::NameIndex names(ours_);
    List<Index> sources;
    for (Index column = 0; column < theirs_.size(); ++column) sources.push_back(names.find(theirs_.name(column)));
    List<std::string> absent;
    for (const Index column : pipeline::columns_read(challenger_.description(), theirs_.size())) {
      if (sources[column] < 0) absent.push_back(theirs_.name(column));
    }
    if (!absent.empty()) {
      fail(complainer, "it reads ", meaning::listed(absent), ", which the first model does not take; ",
           "make the model with more columns the first");
    }
    return sources;
  }

  /// Returns the distinct values of one of the table's columns, and whether it has gaps.
  [[nodiscard]] std::pair<List<double>, bool> values_of(Index source) const {
    const std::optional<double> marker = marker_of(source);
    List<double> values = first_.data.column(source);
    const auto gaps = std::erase_if(values, [&](double x) { return std::isnan(x) || x == marker; });
    return {scoring::distinct_values(values), gaps > 0};
  }

  [[nodiscard]] std::optional<double> marker_of(Index source) const {
    const std::optional<double> of_model = first_.model.description().missing_value;
    const bool is_a_label = of_model && is_code(*of_model, ours_[source].labels.size());
    return ours_[source].missing_value || is_a_label ? ours_[source].missing_value : of_model;
  }

  /// Returns what the challenger takes for a label, or nothing if it refuses that label.
  [[nodiscard]] std::optional<double> code_for(Index column, const std::string& label) const {
    if (theirs_[column].labels.empty()) return meaning::label_number(label);
    try {
      return theirs_.code(column, label);
    } catch (const InvalidArgument&) {
      return std::nullopt;  // That is an error only if the table has the label.
    }
  }

  /// Returns the map from the table's values to the challenger's, or nothing if they are the same.
  [[nodiscard]] std::optional<ValueMap> recoding(Index source, Index column) {
    const Feature& ours = ours_[source];
    const Feature& theirs = theirs_[column];
    if (ours_.empty() || (ours.labels == theirs.labels && (ours.labels.empty() || ours.unseen == theirs.unseen)))
      return {};
    const Feature& unlabelled = ours.labels.empty() ? ours : theirs;
    if (unlabelled.labels.empty() && (unlabelled.kind == Kind::categorical || unlabelled.labels_unknown)) {
      if (unlabelled.hashed) return {};  // A model knows no hash of a column that it never reads.
      fail(complainer, "only one of the models has labels for the codes of '", ours_.name(source),
           "'; give the other its labels in training order, in its schema");
    }

    const double gap = theirs.hashed ? code_for(column, "").value_or(missing) : missing;
    const double unseen = theirs.unseen == UnseenLabel::as_other ? static_cast<double>(theirs.labels.size()) : missing;
    ValueMap map{.kind = MapKind::lookup, .numbers = {unseen}, .from = {missing}, .to = {gap}};
    const auto add = [&](double from, double to) {
      map.from.push_back(from);
      map.to.push_back(to);
    };
    if (const std::optional<double> marker = marker_of(source)) add(*marker, gap);

    // Explanations only mix the table's own values, so no others need an entry.
    const auto [values, has_gaps] = values_of(source);
    const bool knows_more = knows_more_labels(source, column);
    for (const double value : values) {
      if (ours.labels.empty() || is_code(value, ours.labels.size())) {
        add(value, is_word_for_gaps(source, value, column) ? gap : counterpart(source, value, column));
      } else if (knows_more || theirs.unseen == UnseenLabel::error) {
        fail(complainer, "some rows have a label of '", ours_.name(source), "' that the first model does not know, ",
             "and their code does not tell which; give a `schema` that lists all of the table's labels");
      }
    }
    if (has_gaps && knows_more && ours.unseen == UnseenLabel::as_missing) {
      add_sentence(account_, concat("The challenger knows more labels of '", ours_.name(source),
                                    "'; any of those that were read as missing are missing to it too."));
    }
    return map;
  }

  [[nodiscard]] bool knows_more_labels(Index source, Index column) const {
    List<char> is_matched(theirs_[column].labels.size(), 0);
    for (const std::string& label : ours_[source].labels) {
      const double code = code_for(column, label).value_or(missing);
      if (is_code(code, is_matched.size())) is_matched[static_cast<Index>(code)] = 1;
    }
    return std::find(is_matched.begin(), is_matched.end(), 0) != is_matched.end();
  }

  /// Returns whether a code is the word with which a CatBoost model's gaps were filled, and no label of the challenger.
  [[nodiscard]] bool is_word_for_gaps(Index source, double code, Index column) const {
    if (!ours_[source].hashed || ours_[source].labels.empty()) return false;
    const std::string& label = ours_[source].labels[static_cast<Index>(code)];
    const auto [word, filler] = text::HashedLabels<>(List<std::string>{label}).filler();
    return word != nullptr && filler == 0 && theirs_.find_label(column, label) < 0;
  }

  /// Returns the challenger's value for one that the table holds.
  [[nodiscard]] double counterpart(Index source, double value, Index column) const {
    const List<std::string>& labels = ours_[source].labels;
    const Feature& theirs = theirs_[column];
    const std::string label = labels.empty() ? Schema::number_label(value) : labels[static_cast<Index>(value)];
    const auto is_number = [](const std::string& word) { return meaning::label_number(word).has_value(); };
    if (labels.empty() && !theirs.hashed && std::none_of(theirs.labels.begin(), theirs.labels.end(), is_number)) {
      fail(complainer, "it takes '", ours_.name(source), "' as words, but the table has numbers there; ",
           "give a `schema` with the labels of the table's codes");
    }
    if (text::hash_in_stand_in(label) && !theirs.hashed) {
      fail(complainer, "the first model knows a label of '", ours_.name(source), "' only as ", label,
           "; give the table's own `schema`, which has the words");
    }
    const std::optional<double> code = code_for(column, label);
    if (!code) {
      fail(complainer, "it cannot take the label '", label, "' of '", ours_.name(source), "'; ",
           theirs.labels.empty() ? "give it its labels in training order, in its schema" : "leave those rows out");
    }
    return *code;
  }

  const evaluation::Evaluation<>& first_;
  const Schema& ours_;
  const ModelRef& challenger_;
  const Schema& theirs_;
  std::string& account_;
};

}  // namespace limpid::detail::challenger
