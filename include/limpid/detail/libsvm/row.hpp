#pragma once
#include <cmath>
#include <limpid/core/sparse_view.hpp>
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/libsvm/lines.hpp>

// lines.hpp says how this folder works.
namespace limpid::detail::libsvm {

/// What the first word of a line is.
enum class Lead {
  none,      ///< The line has no label: it begins with its `qid`.
  label,     ///< A label, or a list of them.
  weighted,  ///< A label and a weight, which could be no entry.
  pair,      ///< Digits, a colon and a number. That is an entry, or a label and a weight.
};

/// A line as it is written. The indices are the file's own, in its order.
struct WrittenRow {
  Lead lead = Lead::none;
  bool is_indented = false;  ///< scikit-learn writes a row without labels so.
  double label = missing;    ///< For `Lead::pair` these two hold its index and its value,
  double weight = 1;         ///< and `entries` does not.
  std::optional<std::int64_t> query{};
  List<SparseEntry> entries{};
};

[[nodiscard]] inline bool is_before(const SparseEntry& one, const SparseEntry& other) {
  return one.position < other.position;
}

/// Returns the word at the front of `rest`, which is empty at the end, and takes it off.
inline std::string_view take_word(std::string_view& rest) {
  std::size_t first = 0;
  while (first < rest.size() && text::is_space(rest[first])) ++first;
  std::size_t last = first;
  while (last < rest.size() && !text::is_space(rest[last])) ++last;
  const std::string_view word = rest.substr(first, last - first);
  rest.remove_prefix(last);
  return word;
}

/// Returns the number that a word spells, which may have a plus sign.
[[nodiscard]] inline std::optional<double> signed_number(std::string_view word) {
  const bool has_plus = text::take_prefix(word, "+");
  return has_plus && word.starts_with('-') ? std::nullopt : text::parse_number(word);
}

/// Returns the index that a word spells in plain digits.
[[nodiscard]] inline std::optional<Index> index_in(std::string_view word) {
  const std::optional<std::uint32_t> index = text::parse_number<std::uint32_t>(word);
  return index ? std::optional<Index>(*index) : std::nullopt;
}

LIMPID_DEFERRED
[[nodiscard]] SparseEntry parse_entry(std::string_view word) {
  std::string_view value_text = word;
  const std::optional<Index> index = index_in(text::take_until(value_text, ':'));
  const std::optional<double> value = signed_number(value_text);
  if (!index || !value) {
    const bool has_comma = index && text::contains(value_text, ',');
    files::malformed(files::in_quotes(word), " is not an entry, which is an index, a colon and a number",
                     has_comma ? " with a point as its decimal mark" : "");
  }
  return {.position = *index, .value = *value};
}

/// Takes entries off the front of `rest` while each is one space, digits, a colon and a plain number. Most are like
/// this, and they need no splitting, since a number finds its own end. All faults are left for `parse_entry` to name.
inline void take_plain_entries(std::string_view& rest, List<SparseEntry>& entries) {
  const char* const end = rest.data() + rest.size();
  while (rest.starts_with(' ')) {
    std::uint32_t index = 0;
    const auto [colon, index_error] = read_number(rest.data() + 1, end, index);
    if (index_error != std::errc() || colon == end || *colon != ':') return;
    double value = 0;
    const auto [next, value_error] = read_number(colon + 1, end, value);
    if (value_error != std::errc() || (next != end && !text::is_space(*next))) return;
    entries.push_back({.position = index, .value = value});
    rest = {next, end};
  }
}

/// Returns the label, or `missing` for a list of several.
LIMPID_DEFERRED
[[nodiscard]] double parse_label(std::string_view word) {
  if (const std::optional<double> label = signed_number(word)) return *label;
  for (std::string_view list = word; index_in(text::take_until(list, ','));) {
    if (list.empty()) return missing;
  }
  files::malformed("the label ", files::in_quotes(word), " is not a number");
}

LIMPID_DEFERRED
void parse_lead(std::string_view word, WrittenRow& row) {
  if (!text::contains(word, ':')) {
    row.lead = Lead::label;
    row.label = parse_label(word);
    return;
  }
  std::string_view weight_text = word;
  const std::string_view label_text = text::take_until(weight_text, ':');
  const std::optional<double> label = signed_number(label_text);
  const std::optional<double> weight = signed_number(weight_text);
  if (!label || !weight) files::malformed(files::in_quotes(word), " is neither an entry nor a label and a weight");
  row.lead = index_in(label_text) && !row.query ? Lead::pair : Lead::weighted;
  row.label = *label;
  row.weight = *weight;
}

/// Reads a line into `row`, whose memory it reuses. Returns false if it is blank or only a comment.
LIMPID_DEFERRED
bool parse_row(std::string_view line, WrittenRow& row) {
  constexpr std::string_view query_mark = "qid:";
  std::string_view rest = line.substr(0, line.find('#'));
  std::string_view word = take_word(rest);
  if (word.empty()) return false;
  row.lead = Lead::none;
  row.is_indented = text::is_space(line.front());
  row.label = missing;
  row.weight = 1;
  row.query.reset();
  row.entries.clear();

  const std::string_view lead = word.starts_with(query_mark) ? "" : std::exchange(word, take_word(rest));
  if (text::take_prefix(word, query_mark)) {
    row.query = text::parse_number<std::int64_t>(word);
    if (!row.query) files::malformed("the qid ", files::in_quotes(word), " is not a whole number");
    word = take_word(rest);
  }
  if (!lead.empty()) parse_lead(lead, row);
  for (; !word.empty(); word = take_word(rest)) {
    row.entries.push_back(parse_entry(word));
    take_plain_entries(rest, row.entries);
  }
  return true;
}

/// Returns what `read` returns, and puts the number of the current line in front of its complaint.
template <class Read>
auto on_line(const Lines<>& lines, const Read& read) {
  try {
    return read();
  } catch (const files::Malformed& complaint) {
    files::malformed("line ", lines.number(), ": ", complaint.what());
  }
}

}  // namespace limpid::detail::libsvm
