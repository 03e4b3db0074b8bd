#include "job.hpp"
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/detail/text/name_index.hpp>
#include <limpid/detail/text/strings.hpp>

#include <limpid/io/model_file.hpp>
#include <limpid/io/schema_file.hpp>

namespace explain {
namespace {

using limpid::detail::concat;

limpid::LoadOptions load_options(const Arguments& arguments) {
  limpid::LoadOptions options{.missing_value = arguments.missing_value};
  if (arguments.rounds.empty()) return options;
  const std::string word = limpid::detail::text::lower_case(arguments.rounds);
  const auto count = limpid::detail::text::parse_number<Index>(word);
  if (!count && word != "all" && word != "best") {
    throw std::invalid_argument("--rounds must be all, best or a number, not " + word);
  }
  options.rounds = count           ? limpid::Rounds::first(*count)
                   : word == "all" ? limpid::Rounds::all()
                                   : limpid::Rounds::best();
  return options;
}

limpid::Schema model_columns(const Arguments& arguments, const limpid::TreeEnsemble& model) {
  return arguments.schema.empty() ? limpid::columns_of(model)
                                  : limpid::load_schema(arguments.schema, limpid::columns_of(model));
}

void check_out_is_no_input(const Arguments& arguments) {
  for (const std::string& input : {arguments.model, arguments.data, arguments.background, arguments.schema}) {
    std::error_code absent;
    if (std::filesystem::is_regular_file(input, absent) && std::filesystem::equivalent(input, arguments.out, absent)) {
      throw std::invalid_argument("--out would replace the input file " + input);
    }
  }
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
      model_(limpid::load_model(arguments.model, load_options(arguments))),
      columns_(model_columns(arguments, model_)),
      reader_(arguments.data, columns_, csv_options(arguments.label)) {
  check_out_is_no_input(arguments);
  if (!arguments.out.empty()) file_.emplace(arguments.out);
}

limpid::CsvOptions Job::csv_options(const std::string& label) const {
  return {label, arguments_.decimal_mark.empty() ? '\0' : arguments_.decimal_mark[0], {.threads = arguments_.threads}};
}

limpid::Execution Job::execution() {
  return {.threads = arguments_.threads, .progress = [this](double done) { bar_.show(done); }};
}

/// Visits the parts of the ranges in the order of the file, and reads no further than the last of them.
void Job::scan(Index block_rows, const std::function<void(const Rows&, Index)>& visit) {
  const List<RowRange> ranges = ranges_.empty() ? List<RowRange>{{0, Index{1} << 62}} : ranges_;
  Index end = 0;
  for (const RowRange& range : ranges) end = std::max(end, range.first + range.count);
  std::error_code no_size;
  const auto file_size = static_cast<double>(std::filesystem::file_size(arguments_.data, no_size));
  const limpid::Execution whole = execution();
  limpid::Table block;
  Index first = 0;
  for (double done = 0; first < end && reader_.read(block, std::min(block_rows, end - first));
       first += block.data.rows()) {
    const Index last = first + block.data.rows();
    const double read = std::max(static_cast<double>(last) / static_cast<double>(end),
                                 no_size ? 0 : static_cast<double>(reader_.bytes_read()) / file_size);
    const double before = std::exchange(done, std::min(read, 1.0));
    for (Index r = 0; r < ranges.size(); ++r) {
      const Index from = std::max(first, ranges[r].first);
      const Index count = std::min(last, ranges[r].first + ranges[r].count) - from;
      if (count <= 0) continue;
      Rows rows{DataView(block.data).slice(from - first, count), {}, limpid::detail::stage(whole, before, done)};
      if (block.labels.size() > 0) rows.labels = {&block.labels[from - first], static_cast<std::size_t>(count)};
      rows.execution.first_row = from;
      visit(rows, r);
    }
  }
  if (!ranges_.empty() && first < end) {
    throw std::invalid_argument(
        concat("--rows asks for row ", end - 1, " but ", arguments_.data, " has rows 0 to ", first - 1));
  }
}

void Job::for_each_block(Index values_per_row, const std::function<void(const Rows&)>& visit) {
  const Index features = model_.features();
  const Index block_rows = std::clamp<Index>((Index{1} << 22) / (features + values_per_row), 16, Index{1} << 15);
  Index chosen = 0;
  bool is_rising = true;
  for (Index r = 0; r < ranges_.size(); ++r) {
    chosen += ranges_[r].count;
    is_rising = is_rising && (r == 0 || ranges_[r].first >= ranges_[r - 1].first + ranges_[r - 1].count);
  }
  if (ranges_.empty() || (is_rising && chosen > block_rows)) {
    return scan(block_rows, [&](const Rows& rows, Index /*range*/) { visit(rows); });
  }

  // Few rows, or rows out of order, are gathered first.
  List<Gathered> gathered(ranges_.size());
  scan(block_rows, [&](const Rows& rows, Index range) { gathered[range].add(rows); });
  const limpid::Execution whole = execution();
  for (Index r = 0; r < ranges_.size(); ++r) {
    Rows rows{{gathered[r].values, ranges_[r].count, features}, gathered[r].labels, {}};
    rows.execution = limpid::detail::nth_stage(whole, r, ranges_.size());
    rows.execution.first_row = ranges_[r].first;
    visit(rows);
  }
}

limpid::Table Job::table() {
  Gathered all;
  for_each_block(0, [&](const Rows& rows) { all.add(rows); });
  return {limpid::Matrix::Map(all.values.data(), all.values.size() / model_.features(), model_.features()),
          limpid::Vector::Map(all.labels.data(), all.labels.size()), schema()};
}

limpid::Matrix Job::background() const {
  if (arguments_.background.empty()) {
    return limpid::read_csv(arguments_.data, columns_, csv_options(arguments_.label)).data;
  }
  // For a model without names, the data's names pick the columns, so that both files agree on their order.
  try {
    return limpid::read_csv(arguments_.background, schema(), csv_options("")).data;
  } catch (const limpid::FileError&) {
    if (columns_.has_names()) throw;
    return limpid::read_csv(arguments_.background, columns_, csv_options("")).data;
  }
}

Index Job::feature(const std::string& name) const {
  const Index found = limpid::detail::text::NameIndex(schema()).find(name);
  if (found >= 0) return found;
  throw std::invalid_argument(concat("the model has no single feature named ", limpid::detail::json::in_quotes(name),
                                     "; its features begin with ", limpid::detail::json::in_quotes(schema().name(0))));
}

void Job::write(std::string_view text) {
  if (!file_) bar_.clear();
  std::ostream& out = file_ ? file_->stream() : std::cout;
  if (!(out << text << std::flush)) {
    throw limpid::FileError("cannot write the output: " + limpid::detail::files::last_system_error());
  }
}

void Job::open_json(JsonWriter& json, std::string_view type) const {
  limpid::detail::results::open_result(json, type);
  const limpid::RoundsUsed& rounds = model_.parts().rounds;
  if (rounds.saved > 0) {
    json.key("rounds")
        .open('{')
        .member("first", rounds.first)
        .member("last", rounds.last - 1)
        .member("saved", rounds.saved)
        .close('}');
  }
  if (!ranges_.empty()) {
    json.key("row_ranges").list(ranges_, [&](const RowRange& range) {
      json.value(std::array{range.first, range.first + range.count - 1});
    });
  }
}

void Job::format_rows(Index rows, const std::function<void(std::string&, Index)>& format,
                      const std::function<void(std::string_view)>& take) {
  constexpr Index per_piece = 64;
  const Index pieces = limpid::detail::ceil_div(rows, per_piece);
  const limpid::Execution threads{.threads = arguments_.threads};
  // A few pieces at a time stay in the cache until they are written.
  pieces_.resize(32 * limpid::detail::worker_count(threads, pieces));
  for (Index first = 0; first < pieces; first += pieces_.size()) {
    const Index count = std::min(pieces_.size(), pieces - first);
    limpid::detail::parallel_for(
        count, threads,
        [&](Index i, Index /*worker*/) {
          std::string piece = std::move(pieces_[i]);  // Neighbours in the list would share a cache line.
          piece.clear();
          for (Index row = (first + i) * per_piece; row < std::min(rows, (first + i + 1) * per_piece); ++row) {
            format(piece, row);
          }
          pieces_[i] = std::move(piece);
        },
        1e-4 * static_cast<double>(count));
    for (Index i = 0; i < count; ++i) take(pieces_[i]);
  }
}

void Job::finish() {
  bar_.clear();
  if (file_) file_->commit();
  if (reader_.first_all_missing_line() > 0) {
    std::cerr << "explain: note: line " << reader_.first_all_missing_line() << " of " << arguments_.data
              << " has only separators, and counts as a row in which every value is missing\n";
  }
}

JsonRows::JsonRows(Job& job, std::string_view key, bool is_first)
    : job_(job), opening_(concat(",\"", key, "\":[")), spool_(is_first ? nullptr : std::tmpfile()) {
  if (!is_first && !spool_) {
    throw limpid::FileError("cannot create a temporary file: " + limpid::detail::files::last_system_error());
  }
}

void JsonRows::add(Index rows, const std::function<void(JsonWriter&, Index)>& write_row) {
  if (!has_rows_) emit(opening_);
  const auto format = [&](std::string& out, Index row) {
    out += has_rows_ || row > 0 ? ",\n" : "\n";
    JsonWriter json(out);
    write_row(json, row);
  };
  job_.format_rows(rows, format, [this](std::string_view text) { emit(text); });
  has_rows_ = true;
}

void JsonRows::emit(std::string_view text) {
  if (!spool_) return job_.write(text);
  if (std::fwrite(text.data(), 1, text.size(), spool_.get()) != text.size()) {
    throw limpid::FileError("cannot write a temporary file: " + limpid::detail::files::last_system_error());
  }
}

void JsonRows::close() {
  if (!has_rows_) return;
  emit("]");
  if (!spool_) return;
  std::string buffer(std::size_t{1} << 16U, '\0');
  const bool is_rewound = std::fseek(spool_.get(), 0, SEEK_SET) == 0;
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), spool_.get())) {
    job_.write({buffer.data(), count});
  }
  if (!is_rewound || std::ferror(spool_.get()) != 0) throw limpid::FileError("cannot read a temporary file back");
}

}  // namespace explain
