#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/models/random_forest.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

limpid::TreeShap make_explainer(const limpid::TreeEnsemble& model, const Matrix& background) {
  return background.size() > 0 ? limpid::TreeShap(model, background) : limpid::TreeShap(model);
}

Matrix background_of(const Request& request) {
  return request.has("background") ? request.matrix("background") : Matrix();
}

/// With "table_bias" or "simd", the engine is forced off its own choice.
Timing tree_shap(const Request& request) {
  const auto model = request.model();
  const Matrix data = request.matrix("data");
  const Matrix background = background_of(request);
  if (!request.has("table_bias") && !request.has("simd")) {
    return best_time(request,
                     [&] { return make_explainer(model, background).explain(data, {request.execution()}).values; });
  }
  const auto simd = static_cast<limpid::detail::simd::Simd>(
      request.integer("simd", static_cast<Index>(limpid::detail::simd::widest_simd())));
  return best_time(request, [&] {
    Matrix values(data.rows(), model.outputs() * model.features());
    limpid::detail::Access::inside(make_explainer(model, background))
        .explain(data, {}, {values.data()}, request.execution(),
                 {.rows = data.rows(), .simd = simd, .table_bias = request.number("table_bias", 1)});
    return values;
  });
}

Timing tree_shap_by_row(const Request& request) {
  const auto model = request.model();
  const Matrix data = request.matrix("data");
  const limpid::TreeShap explainer = make_explainer(model, background_of(request));
  Timing timing{Matrix(data.rows(), model.outputs() * model.features())};
  const auto explain = [&](Index row) {
    return seconds_of([&] {
      explainer.explain_row(data.row(row), {&timing.answer(row, 0), static_cast<std::size_t>(timing.answer.cols())});
    });
  };
  timing.notes["first call"] = explain(0);
  limpid::List<double> times;
  for (Index row = 0; row < data.rows(); ++row) times.push_back(explain(row));
  std::sort(times.begin(), times.end());
  timing.notes["99th percentile"] = times[times.size() * 99 / 100];
  timing.seconds = times[times.size() / 2];
  return timing;
}

/// The answer is the matrices of the first 20 rows.
Timing interactions(const Request& request) {
  const auto model = request.model();
  const Matrix data = request.matrix("data");
  return best_time(request, [&] {
    const auto result = limpid::TreeShap(model).interactions(data, {.execution = request.execution()});
    Matrix first(20 * data.cols(), data.cols());
    for (Index row = 0; row < 20; ++row) first.middleRows(row * data.cols(), data.cols()) = result.matrix(row);
    return first;
  });
}

Timing predict(const Request& request) {
  const auto model = request.model();
  const Matrix data = request.matrix("data");
  Timing timing = best_time(request, [&] { return model.predict(data, request.execution()); });
  if (request.has("margin")) timing.answer = model.margin().predict(data);
  return timing;
}

/// The answer is the forest's predictions for the "test" rows.
Timing fit(const Request& request) {
  const Matrix data = request.matrix("data");
  const Matrix labels = request.matrix("labels");
  const limpid::ForestOptions options{.trees = 300, .min_leaf_rows = 2, .execution = request.execution()};
  Timing timing =
      best_time(request, [&] { return Matrix(limpid::fit_random_forest(data, labels, options).outputs(), 0); });
  timing.answer = limpid::fit_random_forest(data, labels, options).predict(request.matrix("test"));
  return timing;
}

/// Fits a forest of unpruned trees, and notes how far explaining it raises the process's peak memory.
Timing forest_memory(const Request& request) {
  const Matrix data = request.matrix("data");
  const auto model = limpid::fit_random_forest(
      data, request.matrix("labels"),
      {.trees = request.integer("trees"), .features_per_split = 3, .execution = {.threads = 0}});
  const auto megabytes = [](const std::string& key) {
    const std::string status = limpid::detail::files::read_file("/proc/self/status");
    return std::stod(status.substr(status.find(key) + key.size())) / 1024;
  };
  Timing timing;
  for (const limpid::Tree& tree : model.trees()) timing.notes["nodes"] += static_cast<double>(tree.nodes.size());
  for (const Index rows : {1, 64}) {
    std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
    const double held = megabytes("VmRSS:");
    timing.seconds = seconds_of([&] { timing.answer = limpid::TreeShap(model).explain(data.topRows(rows)).values; });
    timing.notes[rows == 1 ? "one row" : "batch"] = megabytes("VmHWM:") - held;
  }
  return timing;
}

Timing load(const Request& request) {
  Timing timing = best_time(request, [&] { return Matrix(limpid::load_model(request.text("model")).outputs(), 0); });
  timing.answer = request.model().margin().predict(request.matrix("data"));
  return timing;
}

}  // namespace

void add_tree_jobs(Jobs& jobs) {
  jobs.insert({{"tree_shap", tree_shap},
               {"tree_shap_by_row", tree_shap_by_row},
               {"interactions", interactions},
               {"predict", predict},
               {"fit", fit},
               {"load", load},
               {"forest_memory", forest_memory}});
}

}  // namespace bench
