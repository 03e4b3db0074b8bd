// The commands that prove something about every row of a box.
#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/proofs/output_range.hpp>
#include <limpid/proofs/sufficient_reason.hpp>

#include "commands.hpp"

namespace explain {
namespace {

/// Reads a number of --limit. An empty text is an open end.
std::optional<double> limit_number(std::string_view text, const std::string& name) {
  if (text.empty()) return std::nullopt;
  const std::optional<double> number = parse_real(std::string(text));
  if (!number || !std::isfinite(*number)) {
    throw UsageError("--limit " + name + " has '" + std::string(text) +
                     "' where a number belongs; write 18..65, 18.. or 1,2,3, and add ,missing to allow that");
  }
  return number;
}

/// Reads the values of one --limit: labels, or numbers, or one range, and perhaps the word "missing".
limpid::Limit parse_limit(const limpid::Schema& schema, Index column, const std::string& values) {
  const std::string name = schema.name(column);
  const List<std::string>& labels = schema[column].labels;
  const auto is_label = [&](const std::string& word) {
    return std::find(labels.begin(), labels.end(), word) != labels.end();
  };
  if (is_label(values)) return {.feature = column, .labels = {values}};  // It may hold a comma.

  limpid::Limit limit{.feature = column};
  int ranges = 0;
  for (std::size_t start = 0; start <= values.size();) {
    const std::string item = values.substr(start, values.find(',', start) - start);
    start += item.size() + 1;
    if (item.empty()) throw UsageError("--limit " + name + " has an empty value");
    if (item == "missing" && !is_label(item)) {
      limit.may_be_missing = true;
    } else if (!labels.empty()) {
      limit.labels.push_back(item);
    } else if (const std::size_t dots = item.find(".."); dots != std::string::npos) {
      limit.lower = limit_number(item.substr(0, dots), name);
      limit.upper = limit_number(item.substr(dots + 2), name);
      ++ranges;
    } else {
      limit.values.push_back(*limit_number(item, name));
    }
  }
  if (ranges > 1 || (ranges == 1 && !limit.values.empty())) {
    throw UsageError("--limit " + name + " takes one range or a list of values, but not more");
  }
  if (ranges == 0 && limit.values.empty() && limit.labels.empty()) limit.values = {limpid::missing};
  return limit;
}

/// Returns the column of a feature, or nothing if the job has dropped it as unread.
std::optional<Index> single_column(const Job& job, const std::string& name, const std::string& option) {
  const List<Index> columns = job.columns_named(name);
  refuse_option(columns.size() > 1, option + ' ' + name, "to a group; name one of its columns");
  return columns.empty() ? std::nullopt : std::optional(columns[0]);
}

/// Returns the box with each --limit in place of what held for its feature.
limpid::Box with_limits(limpid::Box box, const Job& job) {
  List<Index> limited;
  for (const auto& [name, values] : job.arguments().limits) {
    const std::optional<Index> column = single_column(job, name, "--limit");
    if (!column) continue;
    if (std::find(limited.begin(), limited.end(), *column) != limited.end()) {
      throw UsageError("--limit is given twice for " + name + "; list its values in one, such as A,B");
    }
    limited.push_back(*column);
    box = box.with(parse_limit(job.schema(), *column, values));
  }
  return box;
}

/// Returns the box of a proof about the whole model. The rows of the data count only with --within-data.
limpid::Box box_of_model(Job& job) {
  const Arguments& arguments = job.arguments();
  refuse_option(!arguments.rows.empty() && !arguments.within_data, "--rows",
                "to a proof about all possible rows; give --within-data to keep to their ranges");
  return with_limits(arguments.within_data ? limpid::Box::of(job.table().data) : limpid::Box(), job);
}

/// Returns the options that all proofs share, which do not include the box.
template <class Options>
Options proof_options(const Job& job) {
  const Arguments& arguments = job.arguments();
  return {.output = chosen_output(arguments, rules_of(job.model())),
          .effort = arguments.effort.value_or(limpid::default_proof_effort),
          .schema = job.schema()};
}

limpid::ProofOptions options_for_model(Job& job) {
  auto options = proof_options<limpid::ProofOptions>(job);
  options.box = box_of_model(job);
  options.execution = job.execution();
  return options;
}

/// A witness alone does not tell "holds" from "unknown". CSV is therefore that of a list, which has the summary too.
template <limpid::Result R>
void write_proof(Job& job, const R& result) {
  if (job.format() != limpid::ResultFormat::csv) {
    write_result(job, result);
    return;
  }
  limpid::ResultList<R> list;
  list.push_back(result);
  write_result(job, list);
}

std::invalid_argument never_read(const std::string& name) {
  return std::invalid_argument("no tree reads " + name + ", so it never moves the prediction");
}

}  // namespace

void verify(const Arguments& arguments) {
  Job job(arguments, Work::sums_up_rows);
  const std::optional<Index> column = single_column(job, arguments.feature, "--feature");
  if (!column) throw never_read(arguments.feature);
  const auto direction = arguments.direction == "rising" ? limpid::Direction::rising : limpid::Direction::falling;
  const limpid::Monotonicity proof =
      limpid::verify_monotone(on_scale(job.model(), arguments.scale), *column, direction, options_for_model(job));
  write_proof(job, proof);
  if (arguments.strict && proof.status != limpid::ProofStatus::holds) {
    const bool fails = proof.status == limpid::ProofStatus::fails;
    throw NotProved(fails ? "the claim fails" : "the claim is not settled; give more --effort");
  }
}

void output_range(const Arguments& arguments) {
  Job job(arguments, arguments.around ? Work::explains_cases : Work::sums_up_rows);
  const limpid::ModelRef model = on_scale(job.model(), arguments.scale);
  const auto options = proof_options<limpid::OutputRangeOptions>(job);
  const auto range_in = [&](const limpid::Box& box, const limpid::Execution& execution) {
    limpid::OutputRangeOptions own = options;
    own.execution = execution;
    return limpid::output_range(model, box, own);
  };
  if (!arguments.around) {
    write_proof(job, range_in(box_of_model(job), job.execution()));
    return;
  }
  write_cases(job, [&](const Rows& rows) {
    return explain_each(rows, [&](Index i, const limpid::Execution& execution) {
      return range_in(with_limits(limpid::Box::around(rows.data.row(i), *arguments.around), job), execution);
    });
  });
}

void largest_effect(const Arguments& arguments) {
  Job job(arguments, Work::sums_up_rows);
  limpid::FeatureList features;
  for (const std::string& name : arguments.features) {
    for (const Index column : job.columns_named(name)) features.emplace_back(column);
  }
  if (features.empty()) throw never_read(arguments.features.front());
  write_proof(job, limpid::largest_effect(on_scale(job.model(), arguments.scale), features, options_for_model(job)));
}

void sufficient_reason(const Arguments& arguments) {
  refuse_option(!arguments.background.empty() && !arguments.within_data, "--background",
                "to a proof about all possible rows; give --within-data to keep to its ranges");
  Job job(arguments, Work::explains_cases);
  auto options = proof_options<limpid::SufficientReasonOptions>(job);
  options.cutoff = arguments.cutoff;
  options.range = chosen_range(arguments);
  options.box = with_limits(arguments.within_data ? limpid::Box::of(job.background().data) : limpid::Box(), job);
  write_cases(job, [&](const Rows& rows) {
    return explain_each(rows, [&](Index i, const limpid::Execution& execution) {
      limpid::SufficientReasonOptions own = options;
      own.execution = execution;
      return limpid::sufficient_reason(job.model(), rows.data.row(i), own);
    });
  });
}

}  // namespace explain
