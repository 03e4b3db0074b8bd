#pragma once
#include <limpid/detail/libsvm/row.hpp>

// lines.hpp says how this folder works.
namespace limpid::detail::libsvm {

inline constexpr std::string_view doubtful_pair =
    "its first word could be a label and a weight, or the entry of a row without a label; give `label_weights`";

/// What the model and the options say before the file is read.
struct Expectations {
  Index columns = 0;
  std::optional<Index> first_index{};
  std::string first_index_origin{};  ///< A clause that says why it is that, if the caller did not.
  std::optional<bool> label_weights{};
  bool is_xgboost = false;  ///< Of the libraries, only XGBoost reads a weight after a label.
  Index classes = 0;        ///< This is 0 unless the model is a classifier.
};

/// How a file is written.
struct Dialect {
  Index first_index = 0;
  std::string first_index_origin{};
  bool has_labels = false;
  bool has_weights = false;
  bool pairs_are_entries = false;  ///< Without this or `has_weights`, only an indented pair is known to be an entry.
};

/// Reads as far into a file as it takes to settle its dialect. It never guesses.
LIMPID_DEFERRED
class Survey {
 public:
  /// Returns the dialect, and leaves `lines` at their start.
  [[nodiscard]] static Dialect of(Lines<>& lines, const Expectations& expected) {
    Survey survey(lines, expected);
    while (survey.rows_ < rows_that_show_weights && survey.read_row()) survey.note_lead();
    if (survey.rows_ == 0) files::malformed("it has no rows");
    Dialect dialect;
    survey.settle_weights(dialect);
    dialect.has_labels = dialect.has_weights || survey.has_plain_labels_;
    survey.settle_first_index(dialect);
    lines.start_again();
    return dialect;
  }

 private:
  static constexpr Index rows_that_show_weights = 1000;

  /// The lowest and the highest of some indices.
  struct Extremes {
    Index lowest = std::numeric_limits<Index>::max();
    Index highest = -1;

    void add(Index index) {
      lowest = std::min(lowest, index);
      highest = std::max(highest, index);
    }
  };

  Survey(Lines<>& lines, const Expectations& expected) : lines_(lines), expected_(expected) {}

  bool read_row() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      // scikit-learn's dump_svmlight_file writes one of these with any comment.
      if (line->starts_with("# Column indices are zero-based")) stated_first_index_ = 0;
      if (line->starts_with("# Column indices are one-based")) stated_first_index_ = 1;
      if (!on_line(lines_, [&] { return parse_row(*line, row_); })) continue;
      for (const SparseEntry& entry : row_.entries) entries_.add(entry.position);
      if (row_.lead == Lead::pair) pairs_.add(static_cast<Index>(row_.label));
      ++rows_;
      return true;
    }
    return false;
  }

  void note_lead() {
    if (row_.lead == Lead::label || row_.lead == Lead::none) has_plain_rows_ = true;
    if (row_.lead == Lead::label && !std::isnan(row_.label)) has_plain_labels_ = true;
    if (row_.lead == Lead::weighted) has_proven_weights_ = true;
    if (row_.lead != Lead::pair) return;
    if (first_pair_line_ == 0) first_pair_line_ = lines_.number();
    const auto index = static_cast<Index>(row_.label);
    if (!std::is_sorted(row_.entries.begin(), row_.entries.end(), is_before)) has_unsorted_entries_ = true;
    if (!row_.entries.empty() && row_.entries.front().position <= index) has_pair_out_of_order_ = true;
    if (!(row_.weight >= 0)) has_negative_pair_ = true;
  }

  void settle_weights(Dialect& dialect) const {
    if (expected_.label_weights) {
      dialect.has_weights = *expected_.label_weights;
      dialect.pairs_are_entries = !dialect.has_weights;
      return;
    }
    dialect.has_weights = has_proven_weights_;
    if (has_proven_weights_ || has_plain_rows_) return;

    // Every row begins with a pair. Classes may be counted from 1, so only a higher number is no label.
    const bool cannot_be_labels = has_negative_pair_ || (expected_.classes > 0 && pairs_.highest > expected_.classes);
    const bool stands_apart = has_pair_out_of_order_ && !has_unsorted_entries_;
    if (cannot_be_labels || (!expected_.is_xgboost && !has_pair_out_of_order_)) {
      dialect.pairs_are_entries = true;
    } else if (expected_.is_xgboost && stands_apart) {
      dialect.has_weights = true;
    } else {
      files::malformed("line ", first_pair_line_, ": ", doubtful_pair);
    }
  }

  /// Returns the first index that the rows so far prove.
  [[nodiscard]] std::optional<Index> proven_first_index(const Dialect& dialect) const {
    Extremes seen = entries_;
    if (!dialect.has_weights && pairs_.highest >= 0) {
      seen.add(pairs_.lowest);
      seen.add(pairs_.highest);
    }
    if (seen.lowest == 0) return 0;
    return seen.highest >= expected_.columns ? std::optional<Index>(1) : std::nullopt;
  }

  void settle_first_index(Dialect& dialect) {
    std::optional<Index> first = expected_.first_index;
    dialect.first_index_origin = expected_.first_index_origin;
    if (!first) {
      first = stated_first_index_ ? stated_first_index_ : proven_first_index(dialect);
      while (!first && read_row()) first = proven_first_index(dialect);
      dialect.first_index_origin = "as the file shows elsewhere";
    }
    const bool has_indices = entries_.highest >= 0 || (!dialect.has_weights && pairs_.highest >= 0);
    if (!first && has_indices) {
      files::malformed("its indices could count from 0 or from 1, since it has neither the index 0 nor ",
                       expected_.columns, "; give `first_index`");
    }
    dialect.first_index = first.value_or(0);
  }

  Lines<>& lines_;
  const Expectations& expected_;
  WrittenRow row_;
  Index rows_ = 0;
  Extremes entries_;
  Extremes pairs_;
  std::optional<Index> stated_first_index_;
  Index first_pair_line_ = 0;
  bool has_plain_rows_ = false;
  bool has_plain_labels_ = false;
  bool has_proven_weights_ = false;
  bool has_negative_pair_ = false;
  bool has_pair_out_of_order_ = false;  // Some leading pair's index is not below that of the entry after it.
  bool has_unsorted_entries_ = false;
};

}  // namespace limpid::detail::libsvm
