#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/csv/numbers.hpp>
#include <limpid/detail/csv/splitter.hpp>
#include <limpid/detail/text/hashed_labels.hpp>
#include <limpid/detail/text/name_index.hpp>

namespace limpid::detail::csv {

/// Finds the label that a cell spells, as it is or else by its key.
LIMPID_DEFERRED
class LabelIndex {
 public:
  LabelIndex(const List<std::string>& labels, const Decimals& decimals) : decimals_(decimals) {
    for (Index code = 0; code < labels.size(); ++code) {
      exact_.add(labels[code], code);
      loose_.add(key_of(labels[code], {.mark = '.'}), code);
      if (text::is_long_integer(labels[code])) has_long_integers_ = true;
    }
  }

  /// Returns the label's position, or `text::absent`. It complains if the cell could be several.
  [[nodiscard]] Index find(std::string_view cell) const {
    const std::string_view bare = text::trimmed(cell);
    for (const std::string_view spelling : {cell, bare}) {
      if (const Index code = exact_.find(std::string(spelling)); code >= 0) return code;
    }
    if (bare.empty()) return text::absent;
    if (has_long_integers_ && is_rounded(bare)) {
      files::malformed(files::in_quotes(cell), " has lost digits that tell the labels apart; write all of them");
    }
    const Index code = loose_.find(key_of(bare, decimals_));
    if (code == text::ambiguous) {
      files::malformed(files::in_quotes(cell), " could be any of several labels; spell it as in training");
    }
    return code;
  }

 private:
  /// Returns the key, for which a number may be written in the table's own way.
  static std::string key_of(std::string_view text, const Decimals& decimals) {
    const double number = parse_cell(text, decimals).value_or(missing);
    return std::abs(number) < text::inexact_from ? number_text(number) : text::label_key(text);
  }

  /// Spreadsheets and data frames write a long integer with an exponent or a fraction once it has become a double.
  [[nodiscard]] bool is_rounded(std::string_view cell) const {
    const double number = parse_cell(cell, decimals_).value_or(missing);
    return std::isfinite(number) && std::abs(number) >= text::inexact_from &&
           cell.find_first_of(".,eE") != std::string_view::npos;
  }

  Decimals decimals_;
  bool has_long_integers_ = false;
  text::Positions exact_;  // The codes by their labels,
  text::Positions loose_;  // and by their keys.
};

/// Turns the cells of one feature into its values: numbers, or the codes of its labels.
LIMPID_DEFERRED
class CellReader {
 public:
  /// The feature must outlive the reader. `is_from_data` says that the table itself gave the feature its kind.
  CellReader(const Feature& feature, const Decimals& decimals, bool is_from_data)
      : feature_(&feature),
        decimals_(decimals),
        labels_(feature.hashed ? List<std::string>() : feature.labels, decimals),
        hashes_(feature.hashed ? feature.labels : List<std::string>()),
        is_from_data_(is_from_data) {}

  [[nodiscard]] double read(std::string_view cell) const {
    if (const std::optional<double> value = recognise(cell)) return *value;
    if (feature_->unseen == UnseenLabel::as_missing) return missing;
    if (feature_->unseen == UnseenLabel::as_other) return static_cast<double>(feature_->labels.size());
    if (feature_->labels.empty()) refuse_number(cell);
    refuse_label(cell);
  }

  /// Returns the cell's value, which may be `missing`, or nothing for a text that the feature does not know. A label
  /// wins over a word for missing, since NA may be Namibia.
  [[nodiscard]] std::optional<double> recognise(std::string_view cell) const {
    if (feature_->hashed) return recognise_hashed(cell);
    if (feature_->labels.empty()) return parse_cell(cell, decimals_);
    if (needs_quoted_empty_ && cell.empty() && !is_quoted_empty(cell)) return missing;
    if (const Index code = labels_.find(cell); code >= 0) return static_cast<double>(code);
    if (is_missing_cell(cell)) return missing;
    return std::nullopt;
  }

  /// CatBoost has no missing category, so to a hashed feature an empty cell or NA is a label like any other. But where
  /// the model knows another word for a gap, its training table was filled in, and this one has not been.
  /// So it was where a step of the model does the filling.
  [[nodiscard]] bool is_unfilled_gap(std::string_view cell) const {
    return is_missing_cell(cell) && hashes_.find(cell).code < 0 &&
           (feature_->takes_missing || hashes_.filler().word != nullptr);
  }

  /// From now on the empty label is only "", and a cell with nothing in it is missing, as databases write the two.
  void require_quoted_empty() { needs_quoted_empty_ = true; }

 private:
  [[nodiscard]] std::optional<double> recognise_hashed(std::string_view cell) const {
    if (const Index code = hashes_.find(cell).code; code >= 0) return static_cast<double>(code);
    if (!is_unfilled_gap(cell)) return std::nullopt;
    if (feature_->takes_missing) return missing;
    if (const Index code = hashes_.filler().code; code >= 0) return static_cast<double>(code);
    files::malformed(files::in_quotes(cell), " is not a label of the model, which has no missing category but knows ",
                     files::in_quotes(hashes_.filler().word),
                     "; fill the gaps in this column as they were filled for training");
  }

  LIMPID_COLD [[noreturn]] void refuse_number(std::string_view cell) const {
    const std::string shown = files::in_quotes(cell);
    if (feature_->kind == Kind::categorical) {
      files::malformed(shown,
                       " is not a category code, and the model's file has no labels for this feature; give the codes, "
                       "or the labels in a schema");
    }
    if (proven_mark(cell) != no_mark) {
      files::malformed(shown, " does not have the decimal mark '", decimals_.mark, "' of the other numbers");
    }
    files::malformed(shown, " is not a number",
                     is_from_data_ ? "; if the column holds categories, name it in the option `categorical`" : "");
  }

  LIMPID_COLD [[noreturn]] void refuse_label(std::string_view cell) const {
    files::malformed(files::in_quotes(cell), " is not one of the model's ", feature_->labels.size(),
                     " labels for this feature: ", files::some_of(feature_->labels));
  }

  const Feature* feature_;
  Decimals decimals_;
  LabelIndex<> labels_;
  text::HashedLabels<> hashes_;
  bool is_from_data_;
  bool needs_quoted_empty_ = false;
};

}  // namespace limpid::detail::csv
