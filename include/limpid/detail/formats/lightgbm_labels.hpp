#pragma once
#include <algorithm>
#include <cstdint>
#include <limpid/core/types.hpp>
#include <limpid/detail/config.hpp>

// Finds the columns to which the lists of labels in a LightGBM file belong.
//
// pandas saves a *list* for each of its categorical columns, in their order, but not which columns those were. By
// default LightGBM treats just the unordered ones as categorical, and the codes of ordered ones as numbers. A caller
// who names the categorical columns can leave out any of them, and add columns of plain whole numbers. A *pairing*
// gives each list a column, its *owner*, and keeps their order. An owner is *full* if it reached its list's last
// label in training.
namespace limpid::detail::formats {

/// What the file tells of a column's values in training.
struct ColumnCodes {
  bool is_categorical = false;  ///< Whether LightGBM treated it so.
  bool could_be_codes = true;   ///< Whether every value can have been a position in some list.
  Index count = 0;              ///< One more than its largest value, or 0 for a constant, whose value is not saved.
};

struct ListShape {
  Index size = 0;
  bool has_numbers = false;
  /// Whether a label is also a code, as in 1, 2, 3. Given to the wrong column, any other list stops the reader of a
  /// table, which finds no known label there. This one would not, so it is paired with more caution.
  bool overlaps_codes = false;
};

LIMPID_DEFERRED
class LabelPairing {
 public:
  /// Returns, for each list, the columns that can be its owner. If no pairing fits, it returns nothing at all.
  LIMPID_COLD [[nodiscard]] static List<List<Index>> owners(const List<ListShape>& lists,
                                                            const List<ColumnCodes>& columns) {
    const LabelPairing pairing(lists, columns);
    List<List<Index>> found = pairing.owners_by(Reading::by_default);
    if (found.empty()) found = pairing.owners_by(Reading::any);
    pairing.add_rivals(found);
    return found;
  }

 private:
  /// By default every categorical column owns a list.
  enum class Reading { by_default, any };

  /// Of the pairings that fit, only those with the least doubt count. Any sum of doubts stays below `impossible`.
  using Doubt = std::int32_t;
  static constexpr Doubt impossible = 1 << 28;

  /// The search keeps two doubts for each pair of a list and a column. No real model comes near this many pairs.
  static constexpr Index most_pairs = Index{1} << 26;

  LabelPairing(const List<ListShape>& lists, const List<ColumnCodes>& columns) : lists_(lists), columns_(columns) {}

  [[nodiscard]] bool is_full(Index list, Index column) const { return columns_[column].count == lists_[list].size; }

  /// A categorical column often is not full, since LightGBM leaves rare categories out of its range. Another seldom is
  /// not. For labels that overlap the codes, that is too little to go by.
  [[nodiscard]] Doubt doubt_of(Index list, Index column) const {
    if (!columns_[column].could_be_codes || columns_[column].count > lists_[list].size) return impossible;
    if (lists_[list].overlaps_codes || is_full(list, column)) return 0;
    return columns_[column].is_categorical ? 1 : 2;
  }

  /// The entry at `place(i, j)` is the least doubt with which the first i lists pair within the first j columns.
  /// Backwards, both count from the end.
  [[nodiscard]] List<Doubt> least_doubts(Reading reading, bool is_backwards) const {
    List<Doubt> table(place(lists_.size() + 1, 0), impossible);
    table[0] = 0;
    for (Index i = 0; i <= lists_.size(); ++i) {
      const Index list = is_backwards ? lists_.size() - i : i - 1;
      for (Index j = 1; j <= columns_.size(); ++j) {
        const Index column = is_backwards ? columns_.size() - j : j - 1;
        const bool needs_list = reading == Reading::by_default && columns_[column].is_categorical;
        Doubt& least = table[place(i, j)];
        if (!needs_list) least = table[place(i, j - 1)];
        if (i > 0) least = std::min(least, table[place(i - 1, j - 1)] + doubt_of(list, column));
      }
    }
    return table;
  }

  [[nodiscard]] Index place(Index i, Index j) const { return i * (columns_.size() + 1) + j; }

  [[nodiscard]] List<List<Index>> owners_by(Reading reading) const {
    if (lists_.size() * columns_.size() > most_pairs) return {};
    const List<Doubt> before = least_doubts(reading, false);
    if (before.back() == impossible) return {};
    const List<Doubt> after = least_doubts(reading, true);
    List<List<Index>> found(lists_.size());
    for (Index i = 0; i < lists_.size(); ++i) {
      for (Index j = 0; j < columns_.size(); ++j) {
        const Doubt of_others = before[place(i, j)] + after[place(lists_.size() - 1 - i, columns_.size() - 1 - j)];
        if (of_others + doubt_of(i, j) == before.back()) found[i].push_back(j);
      }
    }
    return found;
  }

  /// A list of numbers whose owner is not full may as well belong to another column that would be.
  void add_rivals(List<List<Index>>& found) const {
    List<List<Index>> possible;
    for (Index i = 0; i < found.size(); ++i) {
      const Index owner = found[i].front();
      if (!lists_[i].has_numbers || found[i].size() > 1 || is_full(i, owner)) continue;
      if (possible.empty()) possible = owners_by(Reading::any);
      for (const Index column : possible[i]) {
        if (is_full(i, column) && !columns_[column].is_categorical) found[i].push_back(column);
      }
    }
  }

  const List<ListShape>& lists_;
  const List<ColumnCodes>& columns_;
};

}  // namespace limpid::detail::formats
