#pragma once
#include <limpid/detail/libsvm/survey.hpp>
#include <limpid/io/libsvm.hpp>
#include <map>

// lines.hpp says how this folder works.
namespace limpid::detail::libsvm {

LIMPID_DEFERRED
class Reader {
 public:
  /// `name` is the input's, for messages. `owner` keeps `in` alive, and is null if the caller does.
  Reader(std::string name, std::istream& in, std::shared_ptr<void> owner, const Expectations& expected)
      : name_(std::move(name)),
        owner_(std::move(owner)),
        lines_(in),
        columns_(expected.columns),
        dialect_(Survey<>::of(lines_, expected)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Index first_index() const { return dialect_.first_index; }
  [[nodiscard]] bool has_labels() const { return dialect_.has_labels; }
  [[nodiscard]] std::size_t bytes_read() const { return lines_.bytes_read(); }

  void read(SparseTable& block, Index rows) {
    SparseRows& data = block.data;
    data.columns = columns_;
    data.starts.assign(1, 0);
    data.indices.clear();
    data.values.clear();
    Sides sides;
    while (data.rows() < rows) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) break;
      on_line(lines_, [&] {
        if (!parse_row(*line, row_)) return;
        settle_lead();
        add_sides(sides);
        add_entries(data);
      });
    }
    block.labels = Vector::Map(sides.labels.data(), sides.labels.size());
    block.weights = Vector::Map(sides.weights.data(), sides.weights.size());
    block.queries = Vector::Map(sides.queries.data(), sides.queries.size());
  }

 private:
  struct Sides {
    List<double> labels;
    List<double> weights;
    List<double> queries;
  };

  /// Checks the row's first word against the dialect, and moves it among the entries if it is one.
  void settle_lead() {
    const bool has_colon = row_.lead == Lead::pair || row_.lead == Lead::weighted;
    if (dialect_.has_weights) {
      if (!has_colon) files::malformed("it has no weight after its label, as every row must if any has");
      if (!(row_.weight >= 0 && row_.weight < infinity)) files::malformed("the weight is ", row_.weight);
      return;
    }
    if (row_.lead == Lead::weighted) files::malformed("it has a weight after its label, which not every row has");
    if (row_.lead != Lead::pair) return;
    if (!dialect_.pairs_are_entries && !row_.is_indented) files::malformed(doubtful_pair);
    row_.entries.insert(row_.entries.begin(), {.position = static_cast<Index>(row_.label), .value = row_.weight});
    row_.label = missing;
  }

  void add_sides(Sides& sides) {
    if (!has_queries_) has_queries_ = row_.query.has_value();
    if (*has_queries_ != row_.query.has_value()) {
      files::malformed(row_.query ? "it has a qid, but the first row has none"
                                  : "it has no qid, but the first row has");
    }
    sides.labels.push_back(row_.label);
    if (dialect_.has_weights) sides.weights.push_back(row_.weight);
    if (row_.query) {
      sides.queries.push_back(
          query_numbers_.try_emplace(*row_.query, static_cast<double>(query_numbers_.size())).first->second);
    }
  }

  void add_entries(SparseRows& data) {
    List<SparseEntry>& entries = row_.entries;
    if (!std::is_sorted(entries.begin(), entries.end(), is_before)) {
      std::sort(entries.begin(), entries.end(), is_before);
    }
    Index previous = -1;
    for (const SparseEntry& entry : entries) {
      const Index column = entry.position - dialect_.first_index;
      if (column < 0 || column >= columns_) refuse_index(entry.position);
      if (column == std::exchange(previous, column)) files::malformed("the index ", entry.position, " repeats");
      data.indices.push_back(static_cast<std::int32_t>(column));
      data.values.push_back(entry.value);
    }
    data.starts.push_back(data.values.size());
  }

  LIMPID_COLD [[noreturn]] void refuse_index(Index index) const {
    const Index first = dialect_.first_index;
    const std::string& origin = dialect_.first_index_origin;
    const bool fits_other_count = index == 0 || index == columns_;
    files::malformed("the index ", index, " is not among the model's ", columns_, " columns, which are ", first, " to ",
                     columns_ - 1 + first, origin.empty() ? "" : " ", origin,
                     fits_other_count
                         ? concat("; if this file counts from ", 1 - first, ", give `first_index` ", 1 - first)
                         : std::string());
  }

  std::string name_;
  std::shared_ptr<void> owner_;
  Lines<> lines_;
  Index columns_;
  Dialect dialect_;
  WrittenRow row_;
  std::optional<bool> has_queries_;  // The first row decides.
  std::map<std::int64_t, double> query_numbers_;
};

}  // namespace limpid::detail::libsvm
