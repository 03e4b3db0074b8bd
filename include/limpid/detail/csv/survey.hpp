#pragma once
#include <limpid/detail/csv/layout.hpp>
#include <limpid/detail/csv/side_readers.hpp>
#include <limpid/detail/parallel.hpp>
#include <map>
#include <set>

// Looks ahead in a table for what its head cannot settle. It does so before any row is read, so that no answer depends
// on the size of a block.
namespace limpid::detail::csv {

/// Returns whether the cell is a number with a currency or a per cent sign, which is a fault and no category.
LIMPID_DEFERRED
[[nodiscard]] bool is_amount_with_sign(std::string_view cell) {
  text::take_prefix(cell, "-");
  for (const std::string_view sign : {"%", "$", "\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5"}) {  // With euro, pound and yen.
    std::string_view rest = cell;
    if (rest.ends_with(sign)) {
      rest.remove_suffix(sign.size());
    } else if (!text::take_prefix(rest, sign)) {
      continue;
    }
    if (!is_missing_cell(rest) && !is_word(rest)) return true;
  }
  return false;
}

/// The distinct texts of one column.
LIMPID_DEFERRED
class Vocabulary {
 public:
  void add(std::string_view cell) {
    cell = text::trimmed(cell);
    auto entry = counts_.find(cell);
    if (entry == counts_.end()) {
      entry = counts_.emplace(cell, 0).first;
      if (is_word(cell)) has_word_ = true;
      if (!is_missing_cell(cell)) has_value_ = true;
    }
    ++entry->second;
  }

  [[nodiscard]] bool has_only_numbers() const { return has_value_ && !has_word_; }

  /// Returns whether words outnumber numbers, both as cells and as distinct texts. Otherwise they are faults.
  [[nodiscard]] bool is_mostly_words() const {
    Index lead_in_cells = 0;
    Index lead_in_texts = 0;
    for (const auto& [cell, count] : counts_) {
      if (is_missing_cell(cell)) continue;
      const Index side = is_word(cell) && !is_amount_with_sign(cell) ? 1 : -1;
      lead_in_cells += side * count;
      lead_in_texts += side;
    }
    return lead_in_cells > 0 && lead_in_texts > 0;
  }

  /// Returns whether the texts are this many classes although some are numbers, as in 1, 2 and 3+. A word that stands
  /// only once is more likely a fault.
  [[nodiscard]] bool has_mixed_classes(Index count) const {
    const auto is_lone_word = [](const auto& entry) { return entry.second == 1 && is_word(entry.first); };
    return has_word_ && labels().size() == count && std::none_of(counts_.begin(), counts_.end(), is_lone_word);
  }

  /// Returns the texts in the order of their characters, as Python sorts them. Among words, "none" is a level. Of texts
  /// to which `key_of` gives the same key, only the most frequent is listed.
  template <class KeyOf>
  [[nodiscard]] List<std::string> labels(const KeyOf& key_of) const {
    std::map<std::string, std::pair<Index, std::string_view>> commonest;
    for (const auto& [cell, count] : counts_) {
      if (is_missing_cell(cell) && text::lower_case(cell) != "none") continue;
      auto& best = commonest[key_of(cell)];
      if (count > best.first) best = {count, cell};
    }
    List<std::string> sorted;
    for (const auto& [key, best] : commonest) sorted.emplace_back(best.second);
    std::sort(sorted.begin(), sorted.end());
    return sorted;
  }

  /// Letter case tells labels apart here, as in the genotypes Aa and AA. The form of an accent does not.
  [[nodiscard]] List<std::string> labels() const {
    return labels([](std::string_view cell) { return text::decomposed(cell); });
  }

 private:
  std::map<std::string, Index, std::less<>> counts_;
  bool has_word_ = false;
  bool has_value_ = false;
};

/// Asks questions about the rows that are still to come. Its arguments must outlive it.
LIMPID_DEFERRED
class Survey {
 public:
  Survey(RecordReader<>& records, const Layout& layout, const Execution& execution)
      : records_(records), layout_(layout), execution_(execution) {}

  /// Returns the vocabulary of each of `columns` that may hold words, and of each of `demanded`. A column that begins
  /// with numbers alone is left out, so a table of numbers is not read twice.
  LIMPID_COLD [[nodiscard]] std::map<Index, Vocabulary<>> vocabularies(const List<Index>& columns,
                                                                       const std::set<Index>& demanded) {
    std::map<Index, Vocabulary<>> found;
    for (const Index column : without_numeric(columns)) found[column];
    for (const Index column : demanded) found[column];
    if (found.empty()) return found;
    Index rows = 0;
    visit_rows(std::numeric_limits<std::size_t>::max(), [&](const List<std::string_view>& cells) {
      for (auto& [column, vocabulary] : found) {
        if (column < cells.size()) vocabulary.add(cells[column]);
      }
      // A column that was empty at first may turn out to hold numbers.
      if (++rows % telling_rows == 0) {
        std::erase_if(found, [&](const auto& entry) {
          return entry.second.has_only_numbers() && !demanded.contains(entry.first);
        });
      }
      return !found.empty();
    });
    return found;
  }

  /// Returns those of `columns` that have a word in any row, however late.
  LIMPID_COLD [[nodiscard]] std::set<Index> columns_with_words(const List<Index>& columns) {
    std::set<Index> found;
    if (columns.empty()) return found;
    visit_rows(std::numeric_limits<std::size_t>::max(), [&](const List<std::string_view>& cells) {
      for (const Index column : columns) {
        if (column < cells.size() && !found.contains(column) && is_word(cells[column])) found.insert(column);
      }
      return std::ssize(found) < columns.size();
    });
    return found;
  }

  /// Returns the name and the first cells of each column that is not read. A missing value is "".
  LIMPID_COLD [[nodiscard]] List<std::pair<std::string, List<std::string>>> unused_columns(Index rows) {
    List<Index> columns = first_indices(layout_.header.size());
    std::set<Index> used(layout_.columns.begin(), layout_.columns.end());
    used.insert(layout_.sides.begin(), layout_.sides.end());
    used.insert(layout_.labels.begin(), layout_.labels.end());
    used.insert(layout_.extra.begin(), layout_.extra.end());
    std::erase_if(columns, [&](Index column) { return used.contains(column); });

    List<std::pair<std::string, List<std::string>>> found;
    for (const Index column : columns) found.emplace_back(text::trimmed(layout_.header[column]), List<std::string>());
    if (found.empty()) return found;
    visit_rows(most_held_for_checks, [&](const List<std::string_view>& cells) {
      const bool is_blank_line = cells.size() < 2 && (cells.empty() || text::trimmed(cells[0]).empty());
      if (is_blank_line) return true;
      for (Index i = 0; i < columns.size(); ++i) {
        const std::string_view cell = columns[i] < cells.size() ? text::trimmed(cells[columns[i]]) : "";
        found[i].second.emplace_back(is_missing_cell(cell) ? "" : cell);
      }
      return found[0].second.size() < rows;
    });
    return found;
  }

  /// Returns the distinct cells of each of `columns` as they are written, in sorted order. It looks at no more of a
  /// pipe than it may hold, and at no more than `most` cells in a column.
  LIMPID_COLD [[nodiscard]] List<List<std::string>> distinct_cells(const List<Index>& columns,
                                                                   const List<Index>& most) {
    List<std::set<std::string, std::less<>>> found(columns.size());
    visit_rows(most_held_for_checks, [&](const List<std::string_view>& cells) {
      for (Index i = 0; i < columns.size(); ++i) {
        if (columns[i] >= cells.size() || std::ssize(found[i]) >= most[i]) continue;
        if (!found[i].contains(cells[columns[i]])) found[i].emplace(cells[columns[i]]);
      }
      return true;
    });
    List<List<std::string>> lists;
    for (const auto& cells : found) lists.emplace_back(cells.begin(), cells.end());
    return lists;
  }

  /// Returns whether any cell of the column is "".
  LIMPID_COLD [[nodiscard]] bool quotes_empty_text(Index column) {
    bool does = false;
    visit_rows(most_held_for_checks, [&](const List<std::string_view>& cells) {
      does = column < cells.size() && is_quoted_empty(cells[column]);
      return !does;
    });
    return does;
  }

  /// Complains about a column of which no value is known to its feature, since all of it would read as unseen.
  LIMPID_COLD void require_a_known_label(const Schema& schema, const List<CellReader<>>& readers) {
    List<Doubt> doubts;
    for (Index j = 0; j < schema.size(); ++j) {
      const bool is_unread = schema[j].hashed && schema[j].unseen == UnseenLabel::as_missing;  // Any word suits it.
      if (schema[j].unseen != UnseenLabel::error && !is_unread) doubts.push_back({.feature = j});
    }
    if (doubts.empty()) return;
    visit_rows(most_held_for_checks, [&](const List<std::string_view>& cells) {
      for (Doubt& doubt : doubts) {
        const Index column = layout_.columns[doubt.feature];
        if (column < cells.size()) doubt.weigh(cells[column], readers[doubt.feature]);
      }
      std::erase_if(doubts, [](const Doubt& doubt) { return doubt.is_lifted; });
      return !doubts.empty();
    });
    for (const Doubt& doubt : doubts) {
      if (doubt.is_grave(schema[doubt.feature])) refuse(doubt, schema);
    }
  }

 private:
  /// A column whose first so many rows have numbers and no word holds numbers.
  static constexpr Index telling_rows = 200;
  /// A check that may find nothing in an endless pipe holds no more of it than this.
  static constexpr std::size_t most_held_for_checks = std::size_t{1} << 26U;

  /// What speaks against a feature's column until a known label turns up.
  struct Doubt {
    Index feature = 0;
    Index cells = 0;      // The cells with an unseen label.
    std::string first{};  // The first of them.
    bool has_several = false;
    bool is_lifted = false;

    void weigh(std::string_view cell, const CellReader<>& reader) {
      std::optional<double> value;
      try {
        value = reader.recognise(cell);
      } catch (const files::Malformed&) {
        is_lifted = true;  // The parser will complain about this cell, and give its place.
        return;
      }
      if (value) {
        is_lifted = !std::isnan(*value) && !reader.is_unfilled_gap(cell);
        return;
      }
      if (cells++ == 0) first = cell;
      if (cell != first) has_several = true;
    }

    /// A request of a few rows may well have one new label. A number among words is a code, however short the table.
    [[nodiscard]] bool is_grave(const Feature& known) const {
      constexpr Index most_rows_of_a_request = 9;
      if (cells == 0) return false;
      // A model may hold the hash of just one of a column's two words, so a column of the other is no surprise.
      if (known.hashed && !has_several) return false;
      const auto is_number = [](const std::string& label) { return text::parse_number(label).has_value(); };
      const bool looks_like_code = !is_word(first) && std::none_of(known.labels.begin(), known.labels.end(), is_number);
      return has_several || cells > most_rows_of_a_request || looks_like_code;
    }
  };

  LIMPID_COLD [[noreturn]] void refuse(const Doubt& doubt, const Schema& schema) const {
    const List<std::string>& labels = schema[doubt.feature].labels;
    const std::string listed =
        schema[doubt.feature].hashed ? ", in which letter case counts" : " " + files::some_of(labels);
    files::malformed("no value in the column ", files::in_quotes(schema.name(doubt.feature)), ", such as ",
                     files::in_quotes(doubt.first), ", is one of the model's ",
                     labels.empty() ? "codes, and it has no labels" : "labels" + listed,
                     ", so all would read as unseen; write them as in training, or set `allow_all_unseen` if all "
                     "are new");
  }

  [[nodiscard]] List<Index> without_numeric(List<Index> columns) {
    if (columns.empty()) return columns;
    List<char> has_number(layout_.header.size(), 0);
    List<char> has_word(layout_.header.size(), 0);
    CellSplitter<> splitter(layout_.separator);
    for (const Record& record : records_.peek(layout_.separator, telling_rows)) {
      const List<std::string_view>& cells = splitter.split(record.text);
      for (const Index column : columns) {
        if (column >= cells.size()) continue;
        if (is_word(cells[column])) {
          has_word[column] = 1;
        } else if (has_number[column] == 0 && !is_missing_cell(cells[column])) {
          has_number[column] = 1;
        }
      }
    }
    std::erase_if(columns, [&](Index column) { return has_number[column] != 0 && has_word[column] == 0; });
    return columns;
  }

  /// Gives `visit` the cells of each row until it returns false.
  void visit_rows(std::size_t most_held, const std::function<bool(const List<std::string_view>&)>& visit) {
    CellSplitter<> splitter(layout_.separator);
    records_.preview(layout_.separator, most_held, [&](const Record& record) {
      check_cancel(execution_);
      require_utf8(record);
      return visit(splitter.split(record.text));
    });
  }

  RecordReader<>& records_;
  const Layout& layout_;
  const Execution& execution_;
};

}  // namespace limpid::detail::csv
