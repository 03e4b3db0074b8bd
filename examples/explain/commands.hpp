#pragma once
#include "job.hpp"
#include "threads.hpp"

// What the files of commands share.
namespace explain {

/// Writes the one result of a job.
template <limpid::Result R>
void write_result(Job& job, const R& result) {
  switch (job.format()) {
    case limpid::ResultFormat::text: job.write(limpid::to_text(result)); break;
    case limpid::ResultFormat::json: job.write(limpid::to_json(result) + '\n'); break;
    case limpid::ResultFormat::csv: job.write(limpid::to_csv(result)); break;
  }
  job.finish();
}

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
  job.for_each_block(values_per_feature * job.features(), [&](const Rows& rows) {
    writer.number_from(rows.execution.first_row);
    writer.add(explain_block(rows));
  });
  writer.finish();
  job.finish();
}

inline std::optional<limpid::Range> chosen_range(const Arguments& arguments) {
  if (arguments.range.empty()) return std::nullopt;
  return limpid::Range{.lower = arguments.range[0], .upper = arguments.range[1]};
}

}  // namespace explain
