// The commands that give one result for each row.
#include <limpid/io/names.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/local/reasons.hpp>

#include "defaults.hpp"
#include "shap_method.hpp"
#include "threads.hpp"

namespace explain {
namespace {

/// Returns `explain_row(position, execution)` for each row of a block. The threads share out the rows, unless there is
/// only one, which then gets them all.
template <class ExplainRow>
auto explain_each(const Rows& rows, const ExplainRow& explain_row) {
  limpid::ResultList<std::invoke_result_t<ExplainRow, Index, limpid::Execution>> results;
  results.resize(rows.data.rows());
  const int threads_per_row = results.size() > 1 ? 1 : rows.execution.threads;
  run_on_threads(results.size(), rows.execution, [&](Index i) {
    results[i] = explain_row(i, {.threads = threads_per_row, .first_row = rows.execution.first_row + i});
  });
  return results;
}

/// Writes the lists that `explain_block(rows)` returns as one list.
template <class ExplainBlock>
void write_cases(Job& job, const ExplainBlock& explain_block) {
  constexpr Index values_per_feature = 100;  // This is a generous bound on a result, with its names and sentences.
  limpid::ResultWriter writer = job.writer({.entry_name = "row"});
  job.for_each_block(values_per_feature * job.model().features(), [&](const Rows& rows) {
    writer.number_from(rows.execution.first_row);
    writer.add(explain_block(rows));
  });
  writer.finish();
  job.finish();
}

/// Writes `method(row, background, options)` for every row, with the row's own execution in the options.
template <class Options, class Method>
void write_cases_against_background(Job& job, const Options& options, const Method& method) {
  const limpid::Background background(job.background());
  write_cases(job, [&](const Rows& rows) {
    return explain_each(rows, [&](Index i, const limpid::Execution& execution) {
      Options own = options;
      own.execution = execution;
      return method(rows.data.row(i), background, own);
    });
  });
}

}  // namespace

void lime(const Arguments& arguments) {
  Job job(arguments);
  const limpid::LimeOptions options{.samples = arguments.samples,
                                    .top = arguments.top.value_or(0),
                                    .seed = arguments.seed_or_default(),
                                    .schema = job.schema()};
  const auto method = [&](const DataView& row, const limpid::Background& background, limpid::LimeOptions& own) {
    own.output = arguments.output ? *arguments.output : leading_output(job.model(), row);
    return limpid::lime(job.model(), row, background, own);
  };
  write_cases_against_background(job, options, method);
}

void counterfactual(const Arguments& arguments) {
  refuse_option(arguments.cutoff && !arguments.range.empty(), "--cutoff", "beside --range, which is the target then");
  Job job(arguments);
  refuse_idle_cutoff(arguments, job.model());
  limpid::CounterfactualOptions options{.cutoff = arguments.cutoff,
                                        .target_class = arguments.target_class,
                                        .output = arguments.output,
                                        .max_changes = arguments.max_changes,
                                        .seed = arguments.seed_or_default(),
                                        .schema = job.schema()};
  if (!arguments.range.empty()) options.range = {.lower = arguments.range[0], .upper = arguments.range[1]};
  for (const std::string& name : arguments.fixed) options.fixed.emplace_back(limpid::match_feature(job.schema(), name));
  options.constraints = job.constraints();
  write_cases_against_background(job, options, [&](const DataView& row, const auto& background, const auto& own) {
    return limpid::counterfactual(job.model(), row, background, own);
  });
}

void anchor(const Arguments& arguments) {
  Job job(arguments);
  refuse_idle_cutoff(arguments, job.model());
  const limpid::AnchorOptions options{.cutoff = arguments.cutoff,
                                      .precision = arguments.precision,
                                      .output = arguments.output,
                                      .seed = arguments.seed_or_default(),
                                      .schema = job.schema()};
  write_cases_against_background(job, options, [&](const DataView& row, const auto& background, const auto& own) {
    return limpid::anchor(job.model(), row, background, own);
  });
}

void reasons(const Arguments& arguments) {
  refuse_idle_shap_options(arguments);
  Job job(arguments);
  if (job.model().outputs() > 1 && !arguments.output) {
    throw std::invalid_argument("the model has several outputs; say with --output which one is adverse");
  }
  const ShapMethod method(job, arguments);
  limpid::ReasonOptions options{
      .adverse = arguments.adverse == "higher" ? limpid::Direction::rising : limpid::Direction::falling,
      .output = arguments.output.value_or(0)};
  if (arguments.top) options.top = *arguments.top;
  write_cases(job, [&](const Rows& rows) {
    const limpid::ShapValues shap = method.values(rows);
    return explain_each(rows, [&](Index i, const limpid::Execution& /*execution*/) {
      return limpid::reasons(shap, i, rows.data, options);
    });
  });
}

}  // namespace explain
