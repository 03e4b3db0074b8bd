// The report command. It turns the command line into the options of `limpid::validation_report`.
#include <filesystem>
#include <limpid/io/names.hpp>
#include <limpid/report/validation_report.hpp>
#include <set>

#include "challenger_file.hpp"
#include "date_groups.hpp"
#include "job.hpp"
#include "paths.hpp"

namespace explain {
namespace {

std::string file_name(const std::string& path) { return path_of(path).filename().string(); }

/// Returns the files and the columns that the page is about.
List<limpid::Setting> file_facts(const Arguments& arguments) {
  List<limpid::Setting> facts;
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) facts.emplace_back(name, text);
  };
  add("Model file", file_name(arguments.model));
  add("Data file", file_name(arguments.data));
  add("Background file", file_name(arguments.background));
  add("Schema file", file_name(arguments.schema));
  add("Later file", file_name(arguments.compare));
  add("Challenger file", file_name(arguments.compare_model));
  add("Weights", arguments.weight);
  add("Offset", arguments.offset);
  return facts;
}

/// Returns the rows of --rows, or nothing if the library is to choose.
std::optional<List<Index>> chosen_cases(const Arguments& arguments, const List<RowRange>& ranges, Index rows) {
  if (ranges.empty() && !arguments.no_cases) return std::nullopt;
  List<Index> cases;
  for (const RowRange& range : ranges) {
    if (range.end() > rows) throw row_beyond_data(arguments, range.end() - 1, rows);
    for (Index row = range.first; row < range.end(); ++row) cases.push_back(row);
  }
  return cases;
}

limpid::Grouping grouping_named(Job& job, const std::string& name) {
  if (const std::optional<limpid::FeatureKey> feature = job.feature_or_group(name)) return *feature;
  const limpid::Table& table = job.table();
  const std::optional<Index> column = limpid::matching_feature(table.extra_schema, name);
  if (!column) {
    throw std::invalid_argument("--by " + name +
                                " is no feature that the model reads, and a libsvm file has no other columns");
  }
  const limpid::Feature& extra = table.extra_schema[*column];
  limpid::Vector codes = table.extra.col(*column);
  const List<std::string> labels = pool_dates(extra.labels, codes);
  return {extra.name, limpid::Labels(codes, labels)};
}

List<limpid::Grouping> groupings(Job& job) {
  List<limpid::Grouping> all;
  std::set<std::string> names;
  for (const std::string& name : job.arguments().by) {
    const std::optional<limpid::FeatureKey> key = all.emplace_back(grouping_named(job, name)).feature();
    const std::string own_name = key && !key->is_name() ? job.schema().name(*key) : name;
    if (!names.insert(own_name).second) throw UsageError("--by names " + own_name + " twice");
  }
  return all;
}

limpid::LaterPeriod later_period(const limpid::Table& table) {
  return {.data = table.data, .labels = labels_of(table), .weights = table.weights, .queries = table.queries};
}

}  // namespace

void report(const Arguments& arguments) {
  const List<RowRange> ranges = parse_rows(arguments.rows);
  Arguments of_all_rows = arguments;  // Here --rows chooses only the cases.
  of_all_rows.rows.clear();
  const std::optional<limpid::ModelRef> challenger = open_challenger(arguments);
  Job job(of_all_rows, Work::sums_up_rows);
  const limpid::Table& table = job.table();

  limpid::ReportOptions options{
      .title = arguments.title.empty() ? "Report on " + file_name(arguments.model) : arguments.title,
      .outcome = table.label_matrix.size() > 0 ? "" : arguments.label,
      .cutoff = arguments.cutoff,
      .output = chosen_output(arguments, rules_of(job.model())),
      .weights = table.weights,
      .queries = table.queries,
      .by = groupings(job),
      .cases = chosen_cases(arguments, ranges, table.data.rows()),
      .budget = arguments.budget.value_or(0),
      .facts = file_facts(arguments),
      .seed = arguments.seed_or_default(),
      .schema = job.schema(),
      .execution = job.execution()};
  // A schema file and an offset bring constraints with them, which is no reason to refuse a page that turns no
  // decision.
  const limpid::OutputRules rules = rules_of(job.model());
  const bool has_decision = arguments.cutoff || rules.are_rivals() || rules.default_cutoff();
  if (has_decision && !arguments.no_cases) options.constraints = job.constraints();
  if (!arguments.adverse.empty()) options.adverse_class = arguments.adverse;
  if (!arguments.compare.empty()) options.later = later_period(job.later());
  if (challenger) options.challenger.model = on_columns_of(job, *challenger);
  if (!arguments.background.empty()) {
    options.background = job.background().data;
    options.background_weights = job.background().weights;
  }

  const limpid::ValidationReport report = limpid::validation_report(job.model(), table.data, labels_of(table), options);
  job.write(report.html());
  job.finish();
  if (are_one_file(arguments.out, "/dev/stdout")) return;
  for (limpid::Finding& finding : report.findings()) {
    // A label from the data may hold a line break, or a sequence that a terminal would obey.
    std::replace_if(
        finding.text.begin(), finding.text.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    std::cerr << finding.text << '\n';
  }
}

}  // namespace explain
