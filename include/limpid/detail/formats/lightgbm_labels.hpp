#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/config.hpp>
#include <vector>

// Finds the columns to which the lists of labels in a LightGBM file belong.
//
// pandas saves a *list* for each of its categorical columns, in their order, but not which columns those were. By
// default LightGBM treats just the unordered ones as categorical, and the codes of ordered ones as numbers. A caller
// who names the categorical columns can leave out any of them, and add columns of plain whole numbers. A *pairing*
// gives each list a column, its *owner*, and keeps their order.
namespace limpid::detail::formats {

/// What the file tells of a column's values in training.
struct ColumnCodes {
  bool is_categorical = false;  ///< Whether LightGBM treated it so.
  bool could_be_codes = true;   ///< Whether every value can have been a position in some list.
  Index count = 0;              ///< One more than its largest value, or 0 for a constant, whose value is not saved.
};

struct ListShape {
  Index size = 0;
  /// A table's number would pass for a code or for a label without complaint, where a word in the wrong column stops
  /// the reader. So lists of numbers are paired with more caution.
  bool has_numbers = false;
};

LIMPID_DEFERRED
class LabelPairing {
 public:
  /// Returns, for each list, the columns that can be its owner. If no pairing fits, it returns nothing at all.
  LIMPID_COLD [[nodiscard]] static List<List<Index>> owners(const List<ListShape>& lists,
                                                            const List<ColumnCodes>& columns) {
    const LabelPairing pairing(lists, columns);
    List<List<Index>> found;
    // The readings go from LightGBM's default to the unusual, and the first that fits is taken.
    for (const Reading reading : {Reading{.is_default = true, .wants_full_words = true}, Reading{.is_default = true},
                                  Reading{.wants_full_words = true}, Reading{}}) {
      if (found.empty()) found = pairing.owners_by(reading);
    }
    pairing.add_rivals(found);
    return found;
  }

 private:
  struct Reading {
    bool is_default = false;        ///< Every categorical column owns a list.
    bool wants_full_words = false;  ///< Any other column owns a list of words only if it reaches the last of them.
  };

  /// The search takes a bit for each pair of a list and a column. No real model comes near this many.
  static constexpr Index most_pairs = Index{1} << 28;

  LabelPairing(const List<ListShape>& lists, const List<ColumnCodes>& columns) : lists_(lists), columns_(columns) {}

  [[nodiscard]] bool is_full(Index list, Index column) const { return columns_[column].count == lists_[list].size; }

  [[nodiscard]] bool may_own(Reading reading, Index list, Index column) const {
    if (!columns_[column].could_be_codes || columns_[column].count > lists_[list].size) return false;
    const bool must_be_full = reading.wants_full_words && !lists_[list].has_numbers && !columns_[column].is_categorical;
    return !must_be_full || is_full(list, column);
  }

  /// Entry `i * (columns + 1) + j` says whether the first i lists can be paired within the first j columns. Backwards,
  /// both count from the end.
  [[nodiscard]] std::vector<bool> pairable(Reading reading, bool is_backwards) const {
    std::vector<bool> table(place(lists_.size() + 1, 0));
    table[0] = true;
    for (Index i = 0; i <= lists_.size(); ++i) {
      const Index list = is_backwards ? lists_.size() - i : i - 1;
      for (Index j = 1; j <= columns_.size(); ++j) {
        const Index column = is_backwards ? columns_.size() - j : j - 1;
        const bool needs_list = reading.is_default && columns_[column].is_categorical;
        const bool can_skip = !needs_list && table[place(i, j - 1)];
        table[place(i, j)] = can_skip || (i > 0 && table[place(i - 1, j - 1)] && may_own(reading, list, column));
      }
    }
    return table;
  }

  [[nodiscard]] std::size_t place(Index i, Index j) const {
    return static_cast<std::size_t>(i * (columns_.size() + 1) + j);
  }

  [[nodiscard]] List<List<Index>> owners_by(Reading reading) const {
    if (lists_.size() * columns_.size() > most_pairs) return {};
    const std::vector<bool> before = pairable(reading, false);
    if (!before.back()) return {};
    const std::vector<bool> after = pairable(reading, true);
    List<List<Index>> found(lists_.size());
    for (Index i = 0; i < lists_.size(); ++i) {
      for (Index j = 0; j < columns_.size(); ++j) {
        const bool others_fit = before[place(i, j)] && after[place(lists_.size() - 1 - i, columns_.size() - 1 - j)];
        if (others_fit && may_own(reading, i, j)) found[i].push_back(j);
      }
    }
    return found;
  }

  /// A list of numbers whose owner never reached its last label is in doubt if another column could own it and did.
  void add_rivals(List<List<Index>>& found) const {
    List<List<Index>> possible;
    for (Index i = 0; i < found.size(); ++i) {
      const Index owner = found[i].front();
      if (!lists_[i].has_numbers || found[i].size() > 1 || is_full(i, owner)) continue;
      if (possible.empty()) possible = owners_by({});
      for (const Index column : possible[i]) {
        if (is_full(i, column) && !columns_[column].is_categorical) found[i].push_back(column);
      }
    }
  }

  const List<ListShape>& lists_;
  const List<ColumnCodes>& columns_;
};

}  // namespace limpid::detail::formats
