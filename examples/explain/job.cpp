#include "job.hpp"

#include <cerrno>
#include <filesystem>
#include <limpid/io/names.hpp>
#include <set>
#include <system_error>

#include "held_pipes.hpp"
#include "outcome_column.hpp"
#include "paths.hpp"
#include "weights.hpp"

namespace explain {
namespace {

constexpr Index no_limit = std::numeric_limits<Index>::max();

/// The columns that a table holds beside its features, and that the commands use.
constexpr std::array side_columns{&limpid::Table::labels, &limpid::Table::weights, &limpid::Table::queries};

void check_out_is_no_input(const Arguments& arguments) {
  for (const std::string& input : {arguments.model, arguments.data, arguments.background, arguments.schema,
                                   arguments.compare, arguments.compare_model}) {
    std::error_code absent;
    if (std::filesystem::is_regular_file(path_of(input), absent) &&
        std::filesystem::equivalent(path_of(input), path_of(arguments.out), absent)) {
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
  const auto size = static_cast<double>(std::filesystem::file_size(path_of(path), no_size));
  return no_size ? 0 : bytes / size;
}

/// Appends `count` rows of `from`, starting at `first`.
void append_rows(limpid::Table& to, const limpid::Table& from, Index first, Index count) {
  to.data.conservativeResize(to.data.rows() + count, from.data.cols());
  to.data.bottomRows(count) = from.data.middleRows(first, count);
  to.classes = from.classes;
  if (from.label_matrix.size() > 0) {
    to.label_matrix.conservativeResize(to.data.rows(), from.label_matrix.cols());
    to.label_matrix.bottomRows(count) = from.label_matrix.middleRows(first, count);
  }
  for (const auto column : side_columns) {
    if ((from.*column).size() == 0) continue;
    (to.*column).conservativeResize(to.data.rows());
    (to.*column).tail(count) = (from.*column).segment(first, count);
  }
}

/// Returns the distinct labels in rising order, or nothing if they are not all whole numbers.
List<std::string> numbered_classes(const limpid::Values& labels) {
  List<std::string> classes;
  for (const double label : std::set(labels.begin(), labels.end())) {
    if (label != std::floor(label)) return {};
    classes.push_back(limpid::Schema::number_label(label));
  }
  return classes;
}

/// The code after the last label means "unseen", and has moved on where another table's words became labels.
void move_unseen_codes(limpid::Table& table, const limpid::Schema& final_schema) {
  for (Index j = 0; j < table.schema.size(); ++j) {
    const auto unseen_as_read = static_cast<double>(table.schema[j].labels.size());
    const auto unseen = static_cast<double>(final_schema[j].labels.size());
    if (unseen == unseen_as_read) continue;
    for (double& code : table.data.col(j)) code = code == unseen_as_read ? unseen : code;
  }
}

/// Returns the group of that name, or null. A feature of the same name wins.
const limpid::Group* group_named(const limpid::Schema& schema, const std::string& name) {
  if (schema.find(name, schema.size()) >= 0) return nullptr;
  const auto has_name = [&](const limpid::Group& group) { return group.name == name; };
  const auto found = std::find_if(schema.groups().begin(), schema.groups().end(), has_name);
  return found != schema.groups().end() ? &*found : nullptr;
}

}  // namespace

/// The rows that a range of --rows has within one block.
struct Job::Part {
  const limpid::Table* block;
  Index first;  ///< The position of its first row in the block.
  Index range;  ///< The position of the range in `ranges_`.
  Rows rows;
};

Job::Job(const Arguments& arguments, Work work)
    : arguments_(arguments),
      ranges_(parse_rows(arguments.rows)),
      kept_(arguments, open_model(arguments)),
      model_(kept_.model()),
      columns_(kept_.schema()),
      reader_(open_data(work)),
      schema_(reader_.schema()) {
  check_out_is_no_input(arguments);
  if (!arguments.out.empty()) file_.emplace(path_of(arguments.out));
  name_hashed_labels();
  if (!arguments.offset.empty()) add_offset();
  if (!arguments.sensitive.empty()) mark_sensitive();
  if (!label_name().empty()) name_classes(work);
  if (arguments.class_name || parse_whole_number<Index>(arguments.adverse)) require_no_other_labels();
}

/// Returns the options that the data and the background share.
limpid::CsvOptions Job::csv_options() const {
  return {.decimal_mark = arguments_.decimal_mark.empty() ? '\0' : arguments_.decimal_mark[0],
          .execution = {.threads = arguments_.threads},
          .weight = arguments_.weight,
          .offset = arguments_.offset,
          .allow_all_unseen = arguments_.allow_all_unseen};
}

/// Returns the options that the data and a later period share.
limpid::CsvOptions Job::data_options() const {
  limpid::CsvOptions options = csv_options();
  options.label = arguments_.label;
  options.query = arguments_.query;
  options.has_header = arguments_.has_header;
  for (const std::string& name : arguments_.by) {
    if (group_named(columns_, name) == nullptr && !limpid::matching_feature(columns_, name))
      options.extra.push_back(name);
  }
  return options;
}

TableFile Job::open_data(Work work) const {
  limpid::CsvOptions options = data_options();
  // Cases need no weights of their own. Only where columns match by position must theirs be known, to be left out.
  if (work != Work::sums_up_rows && has_other_background() && columns_.has_names()) options.weight.clear();
  return {arguments_.data, kept_, columns_, options};
}

bool Job::has_other_background() const {
  return !arguments_.background.empty() && !are_one_file(arguments_.background, arguments_.data);
}

/// The other tables are read now, since results take their schema before they ask for those rows.
void Job::name_hashed_labels() {
  const auto is_hashed = [](const limpid::Feature& feature) { return feature.hashed; };
  if (std::none_of(schema_.features().begin(), schema_.features().end(), is_hashed)) return;
  if (has_other_background()) schema_ = background().schema;
  if (!arguments_.compare.empty()) schema_ = later().schema;
  if (background_) move_unseen_codes(*background_, schema_);
  model_ = limpid::described(model_, {.schema = schema_});
}

void Job::mark_sensitive() {
  List<limpid::Feature> columns = schema_.features();
  for (const std::string& name : arguments_.sensitive) {
    if (!feature_or_group(name) && !kept_.has_dropped(name)) {
      throw std::invalid_argument(
          "--sensitive " + name +
          " is no feature of the model; to compare the groups of another column, give it as --by");
    }
    for (const Index j : columns_named(name)) columns[j].sensitive = true;
  }
  schema_ = limpid::Schema(std::move(columns), schema_.groups());
}

bool Job::read_data(limpid::Table& block, Index rows) {
  if (!reader_.read(block, rows)) return false;
  move_unseen_codes(block, schema_);
  return true;
}

void Job::add_offset() {
  const bool is_a_feature_too = schema_.find(arguments_.offset, features()) >= 0;
  const std::string name = is_a_feature_too ? arguments_.offset + " as offset" : arguments_.offset;
  model_ = with_offset_column(model_, name);
  List<limpid::Feature> columns = schema_.features();
  columns.push_back({.name = name});
  schema_ = limpid::Schema(std::move(columns), schema_.groups());
}

/// Where a classifier's file has no labels and the column of --label has one for each class, the results use those.
/// They follow the outputs in sorted order, as `limpid::Labels` says.
void Job::name_classes(Work work) {
  const limpid::OutputRules rules = rules_of(model_);
  limpid::OutputMeaning meaning = rules.meaning();
  if (!rules.classifies() || meaning.task == limpid::Task::multilabel) return;
  if (!meaning.classes.empty()) return;
  meaning.classes = reader_.classes();
  if (meaning.classes.empty() && work != Work::streams_rows) meaning.classes = numbered_classes(all_rows().labels);
  if (meaning.classes.size() == std::max<Index>(2, outputs())) model_ = with_meaning(model_, meaning);
}

void Job::require_no_other_labels() {
  const limpid::OutputRules rules = rules_of(model_);
  const limpid::OutputMeaning meaning = rules.meaning();
  if (!rules.classifies() || meaning.task == limpid::Task::multilabel) return;
  if (!label_name().empty()) {
    if (!meaning.classes.empty()) check_numbered_classes(rules);
    return;
  }
  const Index classes = std::max<Index>(2, outputs());
  const auto is_plain = [&](const std::string& label) { return is_position(label, classes); };
  if (!arguments_.classes.empty() || !std::all_of(meaning.classes.begin(), meaning.classes.end(), is_plain)) return;

  List<limpid::UnusedColumn> columns = reader_.peek_unused(rows_that_show_outcomes);
  std::erase_if(columns, [&](const limpid::UnusedColumn& column) { return !has_other_labels(column, classes); });
  if (columns.empty()) return;
  const DataView rows = all_rows().data;
  const limpid::Matrix predictions =
      predictions_of(model_, rows.slice(0, std::min(rows.rows(), rows_that_show_outcomes)), {});
  for (const limpid::UnusedColumn& column : columns) {
    if (!goes_with(column, predictions)) continue;
    std::string labels;
    for (const std::string& label : distinct_values(column)) labels += (labels.empty() ? "" : ",") + label;
    throw std::invalid_argument(
        "the model's file does not hold the labels of its classes, and the column '" + column.name +
        "' seems to: " + labels + "; give them in the model's order as --classes, and name the class meant" +
        (arguments_.class_name ? " with --class" : " with --adverse, or else give --adverse higher or lower"));
  }
}

/// Of a table's classes 1, 2, 3 and a model's 0, 1, 2, a typed 2 could mean either.
void Job::check_numbered_classes(const limpid::OutputRules& rules) {
  if (!reader_.classes().empty()) return;  // The reader itself checks words.
  try {
    for (const std::string& label : numbered_classes(all_rows().labels)) static_cast<void>(rules.find_class(label));
  } catch (const limpid::InvalidArgument& error) {
    throw limpid::InvalidArgument(error.what() + (", but " + label_name() + " holds it; if the labels were encoded " +
                                                  "for training, give them as --classes"));
  }
}

List<Index> Job::columns_named(const std::string& name) const {
  if (const limpid::Group* const group = group_named(schema_, name)) return group->features;
  if (kept_.has_dropped(name)) return {};
  // A model without names still answers to f0, f1 and so on, once the data has given it others.
  const std::optional<Index> own = limpid::matching_feature(columns_, name);
  return {own && !limpid::matching_feature(schema_, name) ? *own : limpid::match_feature(schema_, name)};
}

std::optional<limpid::FeatureKey> Job::feature_or_group(const std::string& name) const {
  if (group_named(schema_, name) != nullptr) return name;
  if (!limpid::matching_feature(schema_, name) && !limpid::matching_feature(columns_, name)) return std::nullopt;
  return limpid::FeatureKey(columns_named(name).front());
}

limpid::Execution Job::execution() {
  return {.threads = arguments_.threads, .progress = [this](double done) { bar_.show(done); }};
}

const limpid::Table& Job::all_rows() {
  if (!all_rows_) read_data(all_rows_.emplace(), no_limit);
  return *all_rows_;
}

/// Visits the parts of the ranges in the order of the file, and reads no further than the last of them.
void Job::scan(Index block_rows, const PartVisitor& visit) {
  const List<RowRange> ranges = ranges_.empty() ? List<RowRange>{{.first = 0, .count = no_limit}} : ranges_;
  Index end = 0;
  for (const RowRange& range : ranges) end = std::max(end, range.end());

  limpid::Table block;
  Index block_first = 0;
  const auto next_block = [&](Index rows) {
    if (!all_rows_) return read_data(block, rows);
    block = {};
    append_rows(block, *all_rows_, block_first, std::min(rows, all_rows_->data.rows() - block_first));
    return block.data.rows() > 0;
  };
  double done = 0;
  while (block_first < end && next_block(std::min(block_rows, end - block_first))) {
    const Index block_end = block_first + block.data.rows();
    // The job is over at the last chosen row or at the end of the file, whichever comes first.
    const double share_of_rows = static_cast<double>(block_end) / static_cast<double>(end);
    const double share_of_data = all_rows_
                                     ? static_cast<double>(block_end) / static_cast<double>(all_rows_->data.rows())
                                     : share_of_file(arguments_.data, static_cast<double>(reader_.bytes_read()));
    const double done_before = std::exchange(done, std::min(1.0, std::max(share_of_rows, share_of_data)));

    for (Index r = 0; r < ranges.size(); ++r) {
      const Index first = std::max(block_first, ranges[r].first);
      const Index count = std::min(block_end, ranges[r].end()) - first;
      if (count <= 0) continue;
      Rows rows{.data = DataView(block.data).slice(first - block_first, count),
                .execution = execution().stage(done_before, done),
                .table = &block,
                .first = first - block_first};
      rows.execution.first_row = first;
      visit({.block = &block, .first = first - block_first, .range = r, .rows = std::move(rows)});
    }
    block_first = block_end;
  }
  if (!ranges_.empty() && block_first < end) throw row_beyond_data(arguments_, end - 1, block_first);
}

/// Returns the rows of each range.
List<limpid::Table> Job::gather_ranges(Index block_rows) {
  List<limpid::Table> tables(ranges_.size());
  scan(block_rows,
       [&](const Part& part) { append_rows(tables[part.range], *part.block, part.first, part.rows.data.rows()); });
  return tables;
}

void Job::for_each_block(Index values_per_row, const std::function<void(const Rows&)>& visit) {
  const Index block_rows = rows_per_block(features() + values_per_row);
  Index chosen = 0;
  for (const RowRange& range : ranges_) chosen += range.count;
  // Rows out of order cannot be streamed. Few rows need not be, and then a wrong --rows fails before any output.
  if (ranges_.empty() || (chosen > block_rows && are_in_file_order(ranges_))) {
    scan(block_rows, [&](const Part& part) { visit(part.rows); });
    return;
  }
  const List<limpid::Table> tables = gather_ranges(block_rows);
  const auto share = [&](Index ranges) { return static_cast<double>(ranges) / static_cast<double>(ranges_.size()); };
  for (Index r = 0; r < ranges_.size(); ++r) {
    limpid::Execution stage = execution().stage(share(r), share(r + 1));
    stage.first_row = ranges_[r].first;
    visit({.data = tables[r].data, .execution = stage, .table = &tables[r]});
  }
}

const limpid::Table& Job::table() {
  if (ranges_.empty()) return all_rows();
  if (!chosen_rows_) {
    limpid::Table& joined = chosen_rows_.emplace();
    for (const limpid::Table& range : gather_ranges(rows_per_block(features()))) {
      append_rows(joined, range, 0, range.data.rows());
    }
  }
  return *chosen_rows_;
}

const limpid::Table& Job::background() {
  if (!has_other_background()) {
    // The library sees copies of the cases, and would take this for a baseline that was given on purpose.
    constexpr Index too_few_rows = 2;
    if (all_rows().data.rows() <= too_few_rows) {
      throw std::invalid_argument("a row or two cannot be compared with themselves; give typical rows as --background");
    }
    return all_rows();
  }
  if (!background_) {
    // For a model without names, the data's names pick the columns, so that both files agree on their order.
    limpid::CsvOptions options = csv_options();
    options.names_optional = !columns_.has_names();
    TableFile file(arguments_.background, kept_, reader_.schema(), options);
    file.read(background_.emplace(), no_limit);
  }
  return *background_;
}

const limpid::Table& Job::later() {
  if (later_) return *later_;
  limpid::CsvOptions options = data_options();
  options.names_optional = !columns_.has_names();
  options.allow_absent = true;
  if (!options.label.empty()) options.classes = reader_.classes();  // A period may lack some of them.
  TableFile file(arguments_.compare, kept_, background_ ? background_->schema : reader_.schema(), options);
  file.read(later_.emplace(), no_limit);
  return *later_;
}

DataView Job::typical_rows() {
  const limpid::Table& rows = background();
  return repeated_by_weight(rows.data, rows.weights);
}

bool Job::has_offset() const {
  const limpid::TreeEnsemble* const trees = trees_within(model_);
  return trees != nullptr && trees->parts().offset == limpid::Offset::last_column;
}

List<limpid::Constraint> Job::constraints() const {
  List<limpid::Constraint> constraints = kept_.constraints();
  if (has_offset()) {
    constraints.push_back({.feature = features() - 1, .fixed = true});
  }
  return constraints;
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
  const limpid::TreeEnsemble* const trees = trees_within(model_);
  const limpid::RoundsUsed rounds = trees != nullptr ? trees->parts().rounds : limpid::RoundsUsed{};
  if (rounds.saved > 0) {
    json.key("rounds").open('{');
    json.member("first", rounds.from).member("last", rounds.to - 1).member("saved", rounds.saved).close('}');
  }
  if (const auto& narrow = kept_.narrow()) json.member("columns", narrow->columns());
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
