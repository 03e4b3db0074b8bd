// The commands that give one result for each row.
#include <iostream>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/local/reasons.hpp>

#include "commands.hpp"
#include "shap_method.hpp"

namespace explain {
namespace {

/// Writes `method(row, background, options)` for every row, with the row's own execution in the options.
template <class Options, class Method>
void write_cases_against_background(Job& job, const Options& options, const Method& method) {
  const limpid::BackgroundView background(job.typical_rows());
  write_cases(job, [&](const Rows& rows) {
    return explain_each(rows, [&](Index i, const limpid::Execution& execution) {
      Options own = options;
      own.execution = execution;
      return method(rows.data.row(i), background, own);
    });
  });
}

/// A counterfactual has no other option for a position, so --class is one where the model has no labels. The result's
/// heading then names the class by its place.
limpid::ClassKey target_class(const std::string& typed, const limpid::ModelRef& model) {
  const std::optional<Index> number = parse_whole_number<Index>(typed);
  if (number && model.description().classes.empty()) return *number;
  return typed;
}

/// Reads one --at-most.
limpid::Relation parse_relation(const std::string& typed, const Job& job) {
  const auto wrong = [&](const std::string& fault) {
    return UsageError("--at-most " + typed + " " + fault + "; write loan,price,0.8 for a loan of at most 0.8 * price");
  };
  List<std::string> items;
  for (std::size_t start = 0; start <= typed.size(); start += items.back().size() + 1) {
    items.push_back(typed.substr(start, typed.find(',', start) - start));
  }
  if (items.size() < 2 || items.size() > 4) throw wrong("needs two features and up to two numbers");
  const auto column = [&](const std::string& name) {
    const List<Index> columns = job.columns_named(name);
    if (columns.size() != 1) throw wrong("names '" + name + "', which is not one column that the model reads");
    return columns.front();
  };
  const auto number = [&](Index position, double absent) {
    if (position >= items.size()) return absent;
    const std::optional<double> value = parse_real(items[position]);
    if (!value) throw wrong("has '" + items[position] + "' where a number belongs");
    return *value;
  };
  return {.feature = column(items[0]), .at_most = column(items[1]), .factor = number(2, 1), .offset = number(3, 0)};
}

/// Returns the direction that --adverse gives, or nothing if it names a class. A class may well be called "higher".
std::optional<limpid::Direction> adverse_direction(const std::string& word, const List<std::string>& classes) {
  if (word.empty()) return limpid::Direction::any;
  if (std::find(classes.begin(), classes.end(), word) != classes.end()) return std::nullopt;
  if (lower_case(word) == "higher") return limpid::Direction::rising;
  if (lower_case(word) == "lower") return limpid::Direction::falling;
  return std::nullopt;
}

limpid::Adverse chosen_adverse(const Arguments& arguments, const limpid::OutputRules& rules) {
  const std::optional<limpid::Direction> direction = adverse_direction(arguments.adverse, rules.meaning().classes);
  refuse_option(!direction && arguments.class_name, "--class", "beside an --adverse that names a class");
  if (!direction) return rules.adverse(arguments.adverse, arguments.output);
  if (!arguments.class_name) return rules.adverse(std::nullopt, arguments.output, *direction);

  // The direction is then about that class, and not about the output, which may be the other class's.
  limpid::Adverse adverse = rules.adverse(*arguments.class_name);
  if (direction == limpid::Direction::falling) {
    const bool rises = adverse.direction == limpid::Direction::rising;
    adverse.direction = rises ? limpid::Direction::falling : limpid::Direction::rising;
  }
  return adverse;
}

}  // namespace

void lime(const Arguments& arguments) {
  Job job(arguments, Work::explains_cases);
  const limpid::LimeOptions options{.samples = arguments.samples,
                                    .top = arguments.top.value_or(0),
                                    .output = chosen_output(arguments, rules_of(job.model())),
                                    .seed = arguments.seed_or_default(),
                                    .schema = job.schema()};
  write_cases_against_background(job, options, [&](const DataView& row, const auto& background, const auto& own) {
    return limpid::lime(job.model(), row, background, own);
  });
}

void counterfactual(const Arguments& arguments) {
  Job job(arguments, Work::explains_cases);
  limpid::CounterfactualOptions options{.cutoff = arguments.cutoff,
                                        .range = chosen_range(arguments),
                                        .output = arguments.output,
                                        .max_changes = arguments.max_changes,
                                        .seed = arguments.seed_or_default(),
                                        .schema = job.schema()};
  if (arguments.class_name) options.target_class = target_class(*arguments.class_name, job.model());
  for (const std::string& name : arguments.fixed) {
    for (const Index column : job.columns_named(name)) options.fixed.emplace_back(column);
  }
  options.constraints = job.constraints();
  for (const std::string& typed : arguments.at_most) options.relations.push_back(parse_relation(typed, job));
  if (arguments.change_cost) options.change_cost = *arguments.change_cost;
  if (arguments.effort) options.effort = *arguments.effort;
  write_cases_against_background(job, options, [&](const DataView& row, const auto& background, const auto& own) {
    return limpid::counterfactual(job.model(), row, background, own);
  });
}

void anchor(const Arguments& arguments) {
  Job job(arguments, Work::explains_cases);
  const limpid::AnchorOptions options{.cutoff = arguments.cutoff,
                                      .range = chosen_range(arguments),
                                      .precision = arguments.precision,
                                      .output = chosen_output(arguments, rules_of(job.model())),
                                      .seed = arguments.seed_or_default(),
                                      .schema = job.schema()};
  write_cases_against_background(job, options, [&](const DataView& row, const auto& background, const auto& own) {
    return limpid::anchor(job.model(), row, background, own);
  });
}

void reasons(const Arguments& arguments) {
  Job job(arguments, Work::explains_cases);
  refuse_idle_shap_options(arguments, job.model());
  const limpid::Adverse adverse = chosen_adverse(arguments, rules_of(job.model()));
  if (adverse.is_assumed && job.outputs() == 1) job.require_no_other_labels();
  const ShapMethod method(job, arguments);
  method.refuse_idle_seed();
  limpid::ReasonOptions options{.output = arguments.output};
  if (!adverse.is_assumed) options = {.adverse = adverse.direction, .output = adverse.output};
  if (arguments.top) options.top = *arguments.top;
  write_cases(job, [&](const Rows& rows) {
    const limpid::ShapValues shap = method.values(rows);
    return explain_each(rows, [&](Index i, const limpid::Execution& /*execution*/) {
      return limpid::reasons(shap, i, rows.data, options);
    });
  });
  method.note_choice();
  // Unlike text and JSON, CSV has no heading in which to say so.
  if (adverse.is_assumed && job.format() == limpid::ResultFormat::csv) {
    const bool rises = adverse.direction == limpid::Direction::rising;
    std::cerr << "explain: note: a " << (rises ? "higher" : "lower")
              << " output is only assumed to be adverse; if it is not, give --adverse\n";
  }
}

}  // namespace explain
