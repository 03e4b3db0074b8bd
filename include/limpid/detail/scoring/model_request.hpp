#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/scoring/scorer.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>

// What `quality` and `permutation_importance` share: both score a model, by options of the same names.
namespace limpid::detail::scoring {

/// Predicts a model's data when that is first needed. The calls must outlive it.
LIMPID_DEFERRED
class Predictions {
 public:
  Predictions(const call::ModelCalls<>& calls, Execution execution) : calls_(calls), execution_(std::move(execution)) {}

  [[nodiscard]] const Matrix& all() {
    if (values_.size() == 0) values_ = calls_.predict_all(calls_.data(), execution_);
    return values_;
  }

 private:
  const call::ModelCalls<>& calls_;
  Execution execution_;
  Matrix values_;
};

/// Returns what turns a model's margins into the probabilities of the classes that they are about, if anything does.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Link> link_set_aside(const ModelDescription& model) {
  const Link* const own = trees::link_of(model);
  if (model.scale != Scale::margin || own == nullptr || !outputs::gives_probabilities(*own)) return std::nullopt;
  Link link = *own;
  if (trees::swaps_classes(link, model.meaning())) {
    const ValueMap complement = ValueMap::linear(-1, 1);
    link.steps.emplace_back().maps.emplace_back().push_back(complement);
  }
  return link;
}

/// Returns the labels that are scored: the only column, or that of `output`.
LIMPID_DEFERRED
[[nodiscard]] Labels scored_labels(const char* function, const Labels& labels, std::optional<Index> output) {
  if (labels.columns() == 1) return labels;
  if (!output) fail(function, "the labels have ", labels.columns(), " columns; choose one with the option `output`");
  return labels.of_output(checked_index(function, "output", *output, labels.columns()));
}

/// Returns what the model and the options state. The predictions must outlive it.
template <class Options>
[[nodiscard]] Request request_for(const call::ModelCalls<>& calls, const Labels& labels, const Options& options,
                                  Predictions<>& predictions) {
  const Index outputs = calls.outputs();
  return {.function = calls.function(),
          .meaning = calls.description().meaning(),
          .link = link_set_aside(calls.description()),
          .outputs = outputs,
          .output = options.output,
          .cutoff = options.cutoff,
          .top = options.top,
          .label_columns = labels.columns(),
          .predictions = [&predictions]() -> const Matrix& { return predictions.all(); }};
}

/// Adds the settings that shaped a score, where they are not the usual ones.
template <class Options>
void add_settings(List<Setting>& settings, const Options& options, const CountedRows<>& rows) {
  if (!options.weights.empty()) settings.emplace_back("weighted", "yes");
  if (!rows.queries.empty()) settings.emplace_back("queries", distinct_values(rows.queries).size());
  if (options.top > 0) settings.emplace_back("top", options.top);
  if (options.output) settings.emplace_back("output", *options.output);
}

}  // namespace limpid::detail::scoring
