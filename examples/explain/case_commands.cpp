// The commands that give one result for each row.
#include <limpid/detail/concat.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/io/schema_file.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/report/results.hpp>

#include "defaults.hpp"
#include "shap_method.hpp"

namespace explain {
namespace {

/// In CSV, each line of a result's table with the row's number and the result's summary around it.
std::string case_csv(Index row, limpid::detail::results::Description description, bool with_header) {
  std::string text;
  List<limpid::detail::results::Cell> header{"row"};
  header.insert(header.end(), description.sheet.header.begin(), description.sheet.header.end());
  header.emplace_back("summary");
  if (with_header) limpid::detail::results::append_csv_row(text, header);
  if (description.sheet.rows.empty()) description.sheet.rows.emplace_back(description.sheet.header.size(), "");
  for (List<limpid::detail::results::Cell>& cells : description.sheet.rows) {
    cells.emplace(cells.begin(), row);
    cells.emplace_back(description.summary);
    limpid::detail::results::append_csv_row(text, cells);
  }
  return text;
}

template <limpid::Result R>
std::string format_case(const Job& job, Index row, const R& result, bool is_first) {
  if (job.wants("csv")) return case_csv(row, limpid::detail::results::describe(result), is_first);
  if (job.wants("text")) {
    return limpid::detail::concat(is_first ? "" : "\n", "row ", row, ": ",
                                  limpid::detail::results::text_of(limpid::detail::results::describe(result)));
  }
  std::string text = is_first ? "\n" : ",\n";
  JsonWriter json(text);
  limpid::detail::results::write_members(json.open('{').member("row", row), result);
  json.close('}');
  return text;
}

/// `prepare(block)` returns the function from a row of the block, and its Execution, to the row's result.
template <class Prepare>
void write_cases(Job& job, std::string_view type, const Prepare& prepare) {
  std::string head;
  if (job.wants("json")) {
    JsonWriter json(head);
    job.open_json(json, type);
    json.key("results").open('[');
  }
  bool is_first = true;
  job.for_each_block(100 * job.model().features(), [&](const Rows& rows) {
    const auto explain_row = prepare(rows);
    List<std::string> texts(rows.data.rows());
    limpid::detail::parallel_for(texts.size(), rows.execution, [&](Index i, Index /*worker*/) {
      const Index row = rows.execution.first_row + i;
      texts[i] = format_case(
          job, row, explain_row(i, {.threads = texts.size() > 1 ? 1 : rows.execution.threads, .first_row = row}),
          is_first && i == 0);
    });
    job.write(std::accumulate(texts.begin(), texts.end(), std::exchange(head, "")));
    is_first = false;
  });
  job.write(job.wants("json") ? "]}\n" : "");
  job.finish();
}

/// For the methods that take one row and a `Background`.
template <class Method>
void write_cases_against_background(Job& job, std::string_view type, const Method& method) {
  const limpid::Matrix typical = job.background();
  const limpid::Background background(typical);
  write_cases(job, type, [&](const Rows& rows) {
    return [&](Index i, const limpid::Execution& execution) { return method(rows.data.row(i), background, execution); };
  });
}

}  // namespace

void lime(const Arguments& a) {
  Job job(a);
  write_cases_against_background(
      job, "lime", [&](DataView row, const limpid::Background& background, const limpid::Execution& execution) {
        return limpid::lime(job.model(), row, background,
                            {.samples = a.samples,
                             .top = a.top.value_or(0),
                             .output = a.output.value_or(leading_output(job.model(), row)),
                             .seed = a.seed,
                             .schema = job.schema(),
                             .execution = execution});
      });
}

void counterfactual(const Arguments& a) {
  Job job(a);
  limpid::CounterfactualOptions options{.cutoff = a.cutoff,
                                        .target_class = a.target_class,
                                        .output = a.output,
                                        .max_changes = a.max_changes,
                                        .seed = a.seed,
                                        .schema = job.schema()};
  if (!a.range.empty()) options.range = {a.range[0], a.range[1]};
  for (const std::string& name : a.fixed) options.fixed.push_back(job.feature(name));
  if (!a.schema.empty()) options.constraints = limpid::load_constraints(a.schema, job.columns());
  write_cases_against_background(
      job, "counterfactual",
      [&](DataView row, const limpid::Background& background, const limpid::Execution& execution) {
        limpid::CounterfactualOptions own = options;
        own.execution = execution;
        return limpid::counterfactual(job.model(), row, background, own);
      });
}

void anchor(const Arguments& a) {
  Job job(a);
  write_cases_against_background(
      job, "anchor", [&](DataView row, const limpid::Background& background, const limpid::Execution& execution) {
        return limpid::anchor(job.model(), row, background,
                              {.cutoff = a.cutoff,
                               .precision = a.precision,
                               .output = a.output,
                               .seed = a.seed,
                               .schema = job.schema(),
                               .execution = execution});
      });
}

void reasons(const Arguments& a) {
  Job job(a);
  if (job.model().outputs() > 1 && !a.output) {
    throw std::invalid_argument("the model has several outputs; say with --output which one is adverse");
  }
  const ShapMethod method = choose_shap_method(job, a, false);
  const limpid::ReasonOptions options{
      .top = a.top.value_or(4),
      .adverse = a.adverse == "higher" ? limpid::Direction::rising : limpid::Direction::falling,
      .output = a.output.value_or(0)};
  write_cases(job, "reasons", [&](const Rows& rows) {
    return [&, shap = method(rows).shap](Index i, const limpid::Execution& /*execution*/) {
      return limpid::reasons(shap, i, rows.data, options);
    };
  });
}

}  // namespace explain
