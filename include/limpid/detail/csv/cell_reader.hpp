#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/csv/numbers.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/name_index.hpp>

namespace limpid::detail::csv {

/// Turns the cells of one feature into its values: numbers, or the codes of its labels.
LIMPID_DEFERRED
class CellReader {
 public:
  /// The feature must outlive the reader.
  CellReader(const Feature& feature, const Decimals& decimals) : feature_(&feature), decimals_(decimals) {
    for (Index code = 0; code < feature.labels.size(); ++code) {
      const std::string& label = feature.labels[code];
      exact_.add(label, code);
      loose_.add(loose_label(label, {.mark = '.'}), code);
      if (has_split_accent(label)) labels_split_accents_ = true;
    }
  }

  [[nodiscard]] double read(std::string_view cell) const {
    if (!feature_->labels.empty()) return read_label(cell);
    if (const std::optional<double> number = parse_cell(cell, decimals_)) return *number;
    if (feature_->unseen != UnseenLabel::as_missing) refuse_number(cell);
    return missing;
  }

 private:
  /// Returns whether an accent is a character of its own, after its letter. The common ones, U+0300 to U+033F, all
  /// begin with this byte.
  static bool has_split_accent(std::string_view label) { return text::contains(label, '\xCC'); }

  /// Returns what survives a spreadsheet or a typist: a number's value, or else the text without case and outer spaces.
  static std::string loose_label(std::string_view label, const Decimals& decimals) {
    const std::optional<double> number = parse_cell(label, decimals);
    if (number && !std::isnan(*number)) return Schema::number_label(*number);
    return text::lower_case(text::trimmed(label));
  }

  /// A label wins over a word for missing, since NA may be Namibia.
  [[nodiscard]] double read_label(std::string_view cell) const {
    const std::string_view bare = text::trimmed(cell);
    if (bare.empty()) return missing;
    for (const std::string_view spelling : {cell, bare}) {
      if (const Index code = exact_.find(std::string(spelling)); code >= 0) return static_cast<double>(code);
    }

    const std::string loose = loose_label(cell, decimals_);
    const Index code = loose_.find(loose);
    if (code >= 0) return static_cast<double>(code);
    if (code == text::ambiguous) {
      files::malformed(files::in_quotes(cell), " could be any of several labels; spell it as in training");
    }
    // A label with its accents written the other way looks the same, so it must not pass for an unseen one.
    if (has_split_accent(cell) != labels_split_accents_ && !json::is_ascii(cell)) refuse_accents(cell);
    if (!is_missing_word(loose) && feature_->unseen != UnseenLabel::as_missing) refuse_label(cell);
    return missing;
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
    files::malformed(shown, " is not a number");
  }

  LIMPID_COLD [[noreturn]] void refuse_accents(std::string_view cell) const {
    files::malformed(files::in_quotes(cell),
                     " is not a label of the model, but only one of them writes accents as separate characters; "
                     "normalise the file to ",
                     labels_split_accents_ ? "NFD" : "NFC");
  }

  LIMPID_COLD [[noreturn]] void refuse_label(std::string_view cell) const {
    files::malformed(files::in_quotes(cell), " is not one of the model's ", feature_->labels.size(),
                     " labels for this feature, such as ", files::in_quotes(feature_->labels[0]));
  }

  const Feature* feature_;
  Decimals decimals_;
  bool labels_split_accents_ = false;
  text::Positions exact_;  // The codes by their labels,
  text::Positions loose_;  // and by their loose labels.
};

}  // namespace limpid::detail::csv
