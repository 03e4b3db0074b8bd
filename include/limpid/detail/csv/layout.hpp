#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/csv/first_row.hpp>
#include <limpid/detail/csv/settings.hpp>

// Finds a table's separator, its header, and the column of each feature.
namespace limpid::detail::csv {

struct Layout {
  char separator = ',';
  Index records_before_data = 0;  ///< The titles and the header.
  Cells header{};                 ///< One name for each cell of a row. All are empty if the table has no header.
  Index least_cells = 0;          ///< A row needs only this many, since it may leave out unused columns at the right.
  List<Index> columns{};          ///< The column of each feature.
  /// The features that the table lacks and may lack. They are read as missing, whatever `columns` has for them.
  List<Index> left_out{};
  Sides<Index> sides{-1, -1, -1, -1};  ///< The side columns. Each is negative if there is none.
  List<Index> labels{};                ///< The label columns if there are several, which then are not among `sides`.
  List<Index> extra{};                 ///< The columns of the option `extra`.

  /// How well the separator explains the head. The best one wins even if it has a problem, since that problem is the
  /// one worth reporting.
  Index score = -1;
  std::string problem{};  ///< Why the table cannot be read in this way, as a complaint; empty if it can.
};

/// Works out the layout on the assumption of one separator.
LIMPID_DEFERRED
class LayoutFinder {
 public:
  /// With an empty schema, every column but an index and the side columns is a feature.
  LIMPID_COLD [[nodiscard]] static Layout find(const List<Record>& records, char separator, const Schema& schema,
                                               const Settings& settings) {
    LayoutFinder finder(records, separator, settings);
    if (schema.has_names()) {
      finder.find_by_names(schema);
    } else {
      finder.find_by_position(schema.size());
    }
    return std::move(finder.layout_);
  }

 private:
  LayoutFinder(const List<Record>& records, char separator, const Settings& settings)
      : head_(records, separator), settings_(settings), layout_{.separator = separator} {}

  /// A nameless feature that takes any text is the gap left by a column that the model dropped, with its name.
  LIMPID_COLD void find_by_names(const Schema& schema) {
    List<std::string> names;
    for (Index j = 0; j < schema.size(); ++j) {
      if (schema[j] == Feature{.unseen = UnseenLabel::as_missing}) {
        layout_.left_out.push_back(j);
      } else {
        names.push_back(schema.name(j));
      }
    }
    find_by_names(names);
    const Index any_column = layout_.columns.front();
    for (const Index j : layout_.left_out) layout_.columns.insert(layout_.columns.begin() + j, any_column);
  }

  /// The header is the first record that names the most features.
  LIMPID_COLD void find_by_names(const List<std::string>& names) {
    Index header = 0;
    Index most_found = -1;
    for (Index record = 0; record < head_.size() && most_found < names.size(); ++record) {
      if (count_filled(head_.cells(record)) <= most_found) continue;
      const Index found = head_.count_names(record, names);
      if (found > most_found) {
        header = record;
        most_found = found;
      }
    }
    start_table(header, true);
    // Each name that is found outweighs rows of the right width.
    layout_.score = 2 * most_found + (rows_fit_below(header) ? 1 : 0);
    if (std::string problem = match_names(names, header); !problem.empty()) layout_.problem = std::move(problem);
  }

  /// `features` is 0 if any number will do.
  LIMPID_COLD void find_by_position(Index features) {
    const Index first = head_.count_titles();
    const FirstRecord verdict = judge_first(first);
    start_table(first, verdict == FirstRecord::header);
    // Rows of the right width count most. Since a wrong separator gives such rows too, of one cell each, having several
    // columns comes next.
    layout_.score = (rows_fit_below(first) ? 2 : 0) + (head_.width() > 1 ? 1 : 0);
    if (layout_.problem.empty() && !match_invented_names(features, first)) take_columns_in_order(features);
    // Below a lone word, words with spaces between them are one column, such as of cities.
    const bool is_phrase = first > 0 && count_words(head_.body()) == head_.width();
    if (layout_.separator == ' ' && is_phrase) layout_.score = 0;
    if (layout_.problem.empty() && verdict == FirstRecord::unclear) {
      layout_.problem = concat("line ", head_.line(first),
                               " could be a header of numbers or the first row; put a header of words such as f0, "
                               "f1, ... above the rows, or set the option `has_header`");
    }
  }

  LIMPID_COLD [[nodiscard]] FirstRecord judge_first(Index first) const {
    if (settings_.has_header) return *settings_.has_header ? FirstRecord::header : FirstRecord::row;
    if (head_.looks_like_header(first)) return FirstRecord::header;
    for (const std::string& name : settings_.side_names) {
      if (!name.empty() && head_.count_names(first, {name}) > 0) return FirstRecord::header;
    }
    if (!settings_.extra.empty() && head_.count_names(first, settings_.extra) > 0) return FirstRecord::header;
    return NumbersOnTop<>(head_, first).verdict();
  }

  /// Lets the table start at record `first`, and sets all that follows from its header.
  LIMPID_COLD void start_table(Index first, bool is_header) {
    layout_.records_before_data = is_header ? first + 1 : first;
    layout_.header = is_header ? column_names(first) : Cells(head_.cells(first).size());
    has_names_ = count_filled(layout_.header) > 0;
    layout_.least_cells = layout_.header.size();
    while (layout_.least_cells > 1 && is_unused(layout_.least_cells - 1)) --layout_.least_cells;
    for (std::size_t side = 0; side < side_count; ++side) find_side_column(side);
    find_extra_columns();
  }

  /// Returns the header's cells, shifted to stand above the cells of the rows.
  LIMPID_COLD [[nodiscard]] Cells column_names(Index header) const {
    const Cells& cells = head_.cells(header);
    const Index marks = layout_.separator == ' ' && cells[0] == "#" ? 1 : 0;  // NumPy's mark has become a cell.
    const Index row_names = head_.has_row_names(header) ? 1 : 0;
    Cells names(cells.size() - marks + row_names);
    for (Index i = marks; i < cells.size(); ++i) names[i - marks + row_names] = cells[i];
    return names;
  }

  LIMPID_COLD void find_side_column(std::size_t side) {
    const std::string& name = settings_.side_names[side];
    if (name.empty()) return;
    const text::NameIndex index(layout_.header);
    if (side == label_side && index.find(name) == text::absent && text::contains(name, ',')) {
      find_label_columns(index, name);
    } else {
      layout_.sides[side] = column_named(index, name, concat(side_words[side], " column "),
                                         settings_.allow_absent && side != offset_side);
    }
  }

  /// Returns the column of that name. Where there is not just one, it is negative, and the layout may have a problem.
  LIMPID_COLD Index column_named(const text::NameIndex& index, const std::string& name, const std::string& what,
                                 bool may_be_absent) {
    const Index column = index.find(name);
    if (column >= 0 || (column == text::absent && may_be_absent)) return column;
    layout_.problem =
        concat("it has ", column == text::absent ? "no " : "more than one ", what, files::in_quotes(name));
    return column;
  }

  /// Takes the first name off a list with commas between. That is its longest beginning that names a column.
  LIMPID_COLD [[nodiscard]] static std::string take_name(const text::NameIndex& index, std::string_view& list) {
    constexpr Index most_commas = 8;  // Without a limit, the time would grow with the cube of the list's length.
    std::size_t length = std::min(list.find(','), list.size());
    std::size_t end = length;
    for (Index commas = 0; commas < most_commas && end < list.size(); ++commas) {
      end = std::min(list.find(',', end + 1), list.size());
      if (index.find(std::string(list.substr(0, end))) != text::absent) length = end;
    }
    std::string name(list.substr(0, length));
    list.remove_prefix(std::min(length + 1, list.size()));
    return name;
  }

  /// A table that may lack them must lack all or none.
  LIMPID_COLD void find_label_columns(const text::NameIndex& index, const std::string& list) {
    List<std::string> names;
    for (std::string_view rest = list; !rest.empty();) names.push_back(take_name(index, rest));
    const auto is_absent = [&](const std::string& name) { return index.find(name) == text::absent; };
    if (std::all_of(names.begin(), names.end(), is_absent)) {
      column_named(index, list, "label column ", settings_.allow_absent);
      return;
    }
    const Index questions = settings_.outcomes.questions;
    if (questions > 0 && names.size() != questions) {
      layout_.problem =
          concat("`label` names ", names.size(), " columns, ", files::some_of(names), ", but the model takes ",
                 questions == 1 ? "one" : concat("one, or one for each of its ", questions, " outputs"));
    }
    for (const std::string& name : names) {
      const Index column = column_named(index, name, "label column ", /*may_be_absent=*/false);
      if (holds(layout_.labels, column)) layout_.problem = concat("`label` names ", files::in_quotes(name), " twice");
      if (column >= 0) layout_.labels.push_back(column);
    }
  }

  LIMPID_COLD void find_extra_columns() {
    if (settings_.extra.empty()) return;
    const text::NameIndex index(layout_.header);
    for (const std::string& name : settings_.extra) {
      const Index column = column_named(index, name, "column ", settings_.allow_absent);
      if (holds(layout_.extra, column)) layout_.problem = concat("`extra` names ", files::in_quotes(name), " twice");
      if (column >= 0) layout_.extra.push_back(column);
    }
  }

  [[nodiscard]] static bool holds(const List<Index>& columns, Index column) {
    return std::find(columns.begin(), columns.end(), column) != columns.end();
  }

  [[nodiscard]] bool rows_fit_below(Index record) const {
    return head_.mostly_has_width(record + 1, layout_.header.size());
  }

  /// A column is unused if it has no name where others have one, or else if it holds nothing.
  [[nodiscard]] bool is_unused(Index column) const {
    if (has_names_) return !is_filled(layout_.header[column]);
    return head_.is_empty_column(layout_.records_before_data, column);
  }

  /// Takes the columns with these names. Returns the problem, which is empty if each name has a column of its own.
  LIMPID_COLD [[nodiscard]] std::string match_names(const List<std::string>& names, Index header) {
    const text::NameIndex index(layout_.header);
    layout_.columns = List<Index>(names.size());
    List<Index> claims(layout_.header.size());
    List<std::string> absent;
    Index unclear = -1;
    for (Index j = 0; j < names.size(); ++j) {
      const Index column = index.find(names[j]);
      layout_.columns[j] = column;
      if (column == text::absent) {
        absent.push_back(names[j]);
      } else if (column == text::ambiguous || ++claims[column] > 1) {
        unclear = j;
      }
    }
    if (!absent.empty()) {
      const bool lacks_all = absent.size() == names.size();
      return concat(lacks_all ? "it has no header with the model's features: " : "it has no column for ",
                    files::some_of(absent));
    }
    if (unclear < 0) return "";
    return concat("line ", head_.line(header), " does not have exactly one column for the feature ",
                  files::in_quotes(names[unclear]), "; rename the others");
  }

  /// Tries the names that XGBoost, LightGBM and pandas make up for nameless columns, and returns whether any fit.
  LIMPID_COLD [[nodiscard]] bool match_invented_names(Index features, Index header) {
    if (features == 0) return false;
    List<std::string> names(features);
    for (const char* const prefix : {"f", "Column_", ""}) {
      for (Index j = 0; j < features; ++j) names[j] = concat(prefix, j);
      if (!match_names(names, header).empty()) continue;
      const bool takes_label =
          std::count(layout_.columns.begin(), layout_.columns.end(), layout_.sides[label_side]) > 0;
      return !takes_label && (*prefix != '\0' || !has_spare_column(concat(features)));
    }
    return false;
  }

  /// Returns whether a column has this name and is no side column. pandas numbers all the columns of a table, so where
  /// the numbers run on past the last feature's, any of them may be the one that the model was not given.
  LIMPID_COLD [[nodiscard]] bool has_spare_column(const std::string& name) const {
    const Index column = text::NameIndex(layout_.header).find(name);
    return column >= 0 && !is_side(column) && !holds(layout_.extra, column);
  }

  [[nodiscard]] bool is_side(Index column) const {
    return std::count(layout_.sides.begin(), layout_.sides.end(), column) > 0 || holds(layout_.labels, column);
  }

  LIMPID_COLD void take_columns_in_order(Index features) {
    // A bare table of just the right width has no unused column: an empty one is a feature that is always missing.
    const bool needs_all = !has_names_ && layout_.header.size() == features;
    List<Index>& columns = layout_.columns;
    columns.clear();
    for (Index column = 0; column < layout_.header.size(); ++column) {
      const bool is_index = layout_.header[column].starts_with("Unnamed: ");  // pandas has saved its index twice.
      if (is_side(column) || is_index) continue;
      if (needs_all || !is_unused(column)) columns.push_back(column);
    }
    if (columns.size() != features) std::erase_if(columns, [&](Index column) { return holds(layout_.extra, column); });
    if (columns.empty()) {
      layout_.problem = "it has no column that could be a feature";
      return;
    }
    layout_.least_cells = std::max(layout_.least_cells, columns.back() + 1);
    if (features > 0 && columns.size() != features) {
      const bool may_hold_label =
          columns.size() == features + 1 && layout_.sides[label_side] < 0 && layout_.labels.empty();
      layout_.problem = concat("it has ", columns.size(), " columns but the model has ", features,
                               " features, and no names to choose them by; ",
                               may_hold_label ? "name the label's column in the option `label`, " : "",
                               "keep just the features in their order, or call them f0, f1, ...");
    }
  }

  Head<> head_;
  const Settings& settings_;
  Layout layout_;
  bool has_names_ = false;  // Whether the header names any column.
};

/// Returns whether a separator is worth trying. A table of one column has none at all, and counts as separated by tabs
/// or commas.
LIMPID_DEFERRED
[[nodiscard]] bool could_separate(const List<Record>& records, char separator) {
  for (const Record& record : records) {
    if (separator == '\t' || separator == ',' || text::contains(record.text, separator)) return true;
  }
  return false;
}

/// Tries each separator, and returns the layout with the best score, which may have a problem. Nothing is consumed.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Layout find_layout(RecordReader<>& reader, const Schema& schema, const Settings& settings) {
  constexpr Index head_records = 200;  // This bounds the titles above a header, and the cost of each try.
  Layout best{.problem = "it is empty"};
  // The first wins a tie, so that the commas of "1,5;2,5" are decimal marks.
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    const List<Record> records = reader.peek(separator, head_records);
    if (!could_separate(records, separator)) continue;
    for (const Record& record : records) require_utf8(record);
    Layout layout = LayoutFinder<>::find(records, separator, schema, settings);
    if (layout.score > best.score) best = std::move(layout);
  }
  return best;
}

}  // namespace limpid::detail::csv
