#include "job.hpp"

#include <cctype>
#include <cerrno>
#include <filesystem>
#include <limpid/io/model_file.hpp>
#include <limpid/io/schema_file.hpp>
#include <system_error>

namespace explain {
namespace {

limpid::Rounds parse_rounds(std::string word) {
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (word == "all") return limpid::Rounds::all();
  if (word == "best") return limpid::Rounds::best();
  if (const auto count = parse_whole_number<Index>(word)) return limpid::Rounds::first(*count);
  throw std::invalid_argument("--rounds must be all, best or a number, not " + word);
}

limpid::TreeEnsemble open_model(const Arguments& arguments) {
  limpid::LoadOptions options{.missing_value = arguments.missing_value};
  if (!arguments.rounds.empty()) options.rounds = parse_rounds(arguments.rounds);
  return limpid::load_model(arguments.model, options);
}

limpid::Schema model_columns(const Arguments& arguments, const limpid::TreeEnsemble& model) {
  const limpid::Schema own = limpid::columns_of(model);
  return arguments.schema.empty() ? own : limpid::load_schema(arguments.schema, own);
}

void check_out_is_no_input(const Arguments& arguments) {
  for (const std::string& input : {arguments.model, arguments.data, arguments.background, arguments.schema}) {
    std::error_code absent;
    if (std::filesystem::is_regular_file(input, absent) && std::filesystem::equivalent(input, arguments.out, absent)) {
      throw std::invalid_argument("--out would replace the input file " + input);
    }
  }
}

/// Returns how many rows make a block, if each takes `values_per_row` numbers of memory.
Index rows_per_block(Index values_per_row) {
  constexpr Index values_per_block = Index{1} << 22;  // These are 32 MiB of doubles.
  constexpr Index fewest_rows = 16;                   // Even the widest rows should give several threads work.
  constexpr Index most_rows = Index{1} << 15;         // Narrow rows should not wait long for their first output.
  return std::clamp(values_per_block / values_per_row, fewest_rows, most_rows);
}

/// Returns whether each range begins after the one before it ends.
bool are_in_file_order(const List<RowRange>& ranges) {
  const auto steps_back = [](const RowRange& earlier, const RowRange& later) { return later.first < earlier.end(); };
  return std::adjacent_find(ranges.begin(), ranges.end(), steps_back) == ranges.end();
}

/// Returns the share of a file that `bytes` are, or 0 for a pipe, which has no size.
double share_of_file(const std::string& path, double bytes) {
  std::error_code no_size;
  const auto size = static_cast<double>(std::filesystem::file_size(path, no_size));
  return no_size ? 0 : bytes / size;
}

/// Rows gathered from several blocks.
struct Gathered {
  void add(const Rows& rows) {
    const Index known = values.size();
    values.resize(known + rows.data.rows() * rows.data.cols());
    rows.data.copy_to(&values[known]);
    labels.insert(labels.end(), rows.labels.begin(), rows.labels.end());
  }

  List<double> values;
  List<double> labels;
};

}  // namespace

Job::Job(const Arguments& arguments)
    : arguments_(arguments),
      ranges_(parse_rows(arguments.rows)),
      model_(open_model(arguments)),
      columns_(model_columns(arguments, model_)),
      reader_(arguments.data, columns_, csv_options(arguments.label)) {
  check_out_is_no_input(arguments);
  if (!arguments.out.empty()) file_.emplace(arguments.out);
}

limpid::CsvOptions Job::csv_options(const std::string& label) const {
  return {.label = label,
          .decimal_mark = arguments_.decimal_mark.empty() ? '\0' : arguments_.decimal_mark[0],
          .execution = {.threads = arguments_.threads}};
}

limpid::Execution Job::execution() {
  return {.threads = arguments_.threads, .progress = [this](double done) { bar_.show(done); }};
}

/// Visits the parts of the ranges in the order of the file, and reads no further than the last of them.
void Job::scan(Index block_rows, const RangeVisitor& visit) {
  constexpr RowRange all_rows{.first = 0, .count = std::numeric_limits<Index>::max()};
  const List<RowRange> ranges = ranges_.empty() ? List<RowRange>{all_rows} : ranges_;
  Index end = 0;
  for (const RowRange& range : ranges) end = std::max(end, range.end());

  limpid::Table block;
  Index block_first = 0;
  double done = 0;
  while (block_first < end && reader_.read(block, std::min(block_rows, end - block_first))) {
    const Index block_end = block_first + block.data.rows();
    // The job is over at the last chosen row or at the end of the file, whichever comes first.
    const double share_of_rows = static_cast<double>(block_end) / static_cast<double>(end);
    const double share_of_bytes = share_of_file(arguments_.data, static_cast<double>(reader_.bytes_read()));
    const double done_before = std::exchange(done, std::min(1.0, std::max(share_of_rows, share_of_bytes)));

    for (Index r = 0; r < ranges.size(); ++r) {
      const Index first = std::max(block_first, ranges[r].first);
      const Index count = std::min(block_end, ranges[r].end()) - first;
      if (count <= 0) continue;
      Rows rows{.data = DataView(block.data).slice(first - block_first, count),
                .execution = execution().stage(done_before, done)};
      rows.execution.first_row = first;
      if (block.labels.size() > 0) rows.labels = {&block.labels[first - block_first], static_cast<std::size_t>(count)};
      visit(rows, r);
    }
    block_first = block_end;
  }
  if (!ranges_.empty() && block_first < end) throw row_beyond_data(arguments_, end - 1, block_first);
}

/// Reads all the ranges into memory, and then visits each as one block.
void Job::gather_then_visit(Index block_rows, const std::function<void(const Rows&)>& visit) {
  List<Gathered> gathered(ranges_.size());
  scan(block_rows, [&](const Rows& rows, Index range) { gathered[range].add(rows); });
  const auto share = [&](Index ranges) { return static_cast<double>(ranges) / static_cast<double>(ranges_.size()); };
  for (Index r = 0; r < ranges_.size(); ++r) {
    Rows rows{.data = DataView(gathered[r].values, ranges_[r].count, model_.features()),
              .labels = gathered[r].labels,
              .execution = execution().stage(share(r), share(r + 1))};
    rows.execution.first_row = ranges_[r].first;
    visit(rows);
  }
}

void Job::for_each_block(Index values_per_row, const std::function<void(const Rows&)>& visit) {
  const Index block_rows = rows_per_block(model_.features() + values_per_row);
  Index chosen = 0;
  for (const RowRange& range : ranges_) chosen += range.count;
  // Rows out of order cannot be streamed. Few rows need not be, and then a wrong --rows fails before any output.
  if (ranges_.empty() || (chosen > block_rows && are_in_file_order(ranges_))) {
    scan(block_rows, [&](const Rows& rows, Index /*range*/) { visit(rows); });
  } else {
    gather_then_visit(block_rows, visit);
  }
}

limpid::Table Job::table() {
  Gathered all;
  for_each_block(0, [&](const Rows& rows) { all.add(rows); });
  return {.data = limpid::Matrix::Map(all.values.data(), all.values.size() / model_.features(), model_.features()),
          .labels = limpid::Vector::Map(all.labels.data(), all.labels.size()),
          .schema = schema()};
}

limpid::Matrix Job::background() const {
  if (arguments_.background.empty()) {
    limpid::Matrix rows = limpid::read_csv(arguments_.data, columns_, csv_options(arguments_.label)).data;
    if (rows.rows() <= 2) {  // The library would take this copy for a baseline that was given on purpose.
      throw std::invalid_argument("a row or two cannot be compared with themselves; give --background FILE");
    }
    return rows;
  }
  // For a model without names, the data's names pick the columns, so that both files agree on their order.
  limpid::CsvOptions options = csv_options("");
  options.names_optional = !columns_.has_names();
  return limpid::read_csv(arguments_.background, schema(), options).data;
}

List<limpid::Constraint> Job::constraints() const {
  if (arguments_.schema.empty()) return {};
  return limpid::load_constraints(arguments_.schema, columns_);
}

limpid::ResultFormat Job::format() const {
  if (arguments_.format == "json") return limpid::ResultFormat::json;
  return arguments_.format == "csv" ? limpid::ResultFormat::csv : limpid::ResultFormat::text;
}

void Job::write(std::string_view text) {
  if (!file_) bar_.clear();
  std::ostream& out = file_ ? file_->stream() : std::cout;
  if (!(out << text << std::flush)) {
    throw limpid::FileError("cannot write the output: " + std::generic_category().message(errno));
  }
}

void Job::write_selection(limpid::JsonWriter& json) const {
  const limpid::RoundsUsed& rounds = model_.parts().rounds;
  if (rounds.saved > 0) {
    json.key("rounds").open('{');
    json.member("first", rounds.first).member("last", rounds.last - 1).member("saved", rounds.saved).close('}');
  }
  if (!ranges_.empty()) {
    json.key("row_ranges").list(ranges_, [&](const RowRange& range) {
      json.value(std::array{range.first, range.end() - 1});
    });
  }
}

limpid::ResultWriter Job::writer(limpid::ResultWriterOptions options) {
  options.format = format();
  options.threads = arguments_.threads;
  if (options.format == limpid::ResultFormat::json) {
    options.line_per_row = true;
    options.more_keys = [this](limpid::JsonWriter& json) { write_selection(json); };
  }
  return limpid::ResultWriter([this](std::string_view text) { write(text); }, options);
}

void Job::finish() {
  bar_.clear();
  if (file_) file_->commit();
  if (reader_.first_all_missing_line() > 0) {
    std::cerr << "explain: note: line " << reader_.first_all_missing_line() << " of " << arguments_.data
              << " has only separators, and counts as a row in which every value is missing\n";
  }
}

}  // namespace explain
