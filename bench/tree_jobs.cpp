#include <fstream>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/models/random_forest.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

namespace engine = limpid::detail::tree_shap;
using limpid::detail::Access;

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
  using limpid::detail::simd::Simd;
  engine::Workload workload{.rows = data.rows(), .table_bias = request.number("table_bias", 1)};
  if (request.has("simd")) workload.simd = static_cast<Simd>(request.integer("simd"));
  return best_time(request, [&] {
    const limpid::TreeShap explainer = make_explainer(model, background);
    Matrix values(data.rows(), explainer.outputs() * explainer.players());
    Access::inside(explainer).explain(data, values.data(), request.execution(), workload);
    return values;
  });
}

/// Unlike the temporary explainer of `tree_shap`, this one prepares for later calls.
Timing tree_shap_first_call(const Request& request) {
  const auto model = request.model();
  const Matrix data = request.matrix("data");
  return best_time(request, [&] {
    const limpid::TreeShap explainer(model);
    return explainer.explain(data).values;
  });
}

/// The time is the median over the rows.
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

/// The time is the median of calls with "rows" rows each, on an explainer that is kept between them.
Timing tree_shap_kept(const Request& request) {
  const auto model = request.model();
  const Matrix data = request.matrix("data");
  const Index rows = request.integer("rows");
  const limpid::TreeShap explainer = make_explainer(model, background_of(request));
  Timing timing{Matrix(data.rows() / rows * rows, model.outputs() * model.features())};
  limpid::List<double> times;
  for (Index first = 0; first + rows <= data.rows(); first += rows) {
    limpid::ShapValues shap;
    times.push_back(seconds_of([&] { shap = explainer.explain(data.middleRows(first, rows)); }));
    timing.answer.middleRows(first, rows) = shap.values;
  }
  std::sort(times.begin(), times.end());
  timing.seconds = times[times.size() / 2];
  return timing;
}

struct NamedCost {
  const char* name;
  double engine::Costs::* member;
  bool is_of_tables;  ///< `Workload::table_bias` multiplies it.
};

/// The members of `Costs` that are in cycles. The estimate is a sum of these, each times an amount of work.
constexpr std::array named_costs{NamedCost{"edge_setup", &engine::Costs::edge_setup, false},
                                 NamedCost{"direct_edge", &engine::Costs::direct_edge, false},
                                 NamedCost{"direct_point", &engine::Costs::direct_point, false},
                                 NamedCost{"direct_single_edge", &engine::Costs::direct_single_edge, false},
                                 NamedCost{"direct_single_register", &engine::Costs::direct_single_register, false},
                                 NamedCost{"walk_visit", &engine::Costs::walk_visit, false},
                                 NamedCost{"walk_row", &engine::Costs::walk_row, false},
                                 NamedCost{"walk_background_row", &engine::Costs::walk_background_row, false},
                                 NamedCost{"walk_couple", &engine::Costs::walk_couple, false},
                                 NamedCost{"walk_couple_pair", &engine::Costs::walk_couple_pair, false},
                                 NamedCost{"step_setup", &engine::Costs::step_setup, true},
                                 NamedCost{"fill_leaf", &engine::Costs::fill_leaf, true},
                                 NamedCost{"count_background_row", &engine::Costs::count_background_row, true},
                                 NamedCost{"fill_coalition", &engine::Costs::fill_coalition, true},
                                 NamedCost{"fill_coalition_slot", &engine::Costs::fill_coalition_slot, true},
                                 NamedCost{"fill_leaf_line", &engine::Costs::fill_leaf_line, true},
                                 NamedCost{"clear_32_bytes", &engine::Costs::clear_32_bytes, true},
                                 NamedCost{"product_line", &engine::Costs::product_line, true},
                                 NamedCost{"product_key", &engine::Costs::product_key, true},
                                 NamedCost{"look_up_line", &engine::Costs::look_up_line, true},
                                 NamedCost{"look_up_32_bytes", &engine::Costs::look_up_32_bytes, true},
                                 NamedCost{"traffic_32_bytes", &engine::Costs::traffic_32_bytes, true},
                                 NamedCost{"most_traffic", &engine::Costs::most_traffic, true},
                                 NamedCost{"wide_feature", &engine::Costs::wide_feature, true},
                                 NamedCost{"pattern_step", &engine::Costs::pattern_step, true},
                                 NamedCost{"single_line", &engine::Costs::single_line, true},
                                 NamedCost{"single_step", &engine::Costs::single_step, true}};

constexpr std::size_t cost_ratios = 2;
static_assert(sizeof(engine::Costs) == (named_costs.size() + cost_ratios) * sizeof(double), "list every cost above");

/// Returns the cutter's estimate for all the trees, which have one output each.
double estimated_cycles(const engine::TreeGame& game, const engine::Workload& workload, bool has_pairs,
                        const engine::Costs& costs) {
  engine::Paths<> paths(game.players);
  engine::Cutter<> cutter(game, workload, has_pairs, costs);
  limpid::List<double> values;
  limpid::List<char> is_piece;
  double cycles = 0;
  for (const limpid::Tree& tree : game.model.trees()) {
    paths.trace(tree);
    game.copy_leaf_values(tree, 0, values);
    cycles += cutter.cut(paths, values, is_piece);
  }
  return cycles;
}

/// Notes each cost's value, and how many of the estimated cycles are due to it. A nudge to a cost is too small to move
/// the cut, so the change of the estimate tells the amount of work that the cost multiplies.
void note_costs(const engine::TreeGame& game, const engine::Workload& workload, bool has_pairs, Timing& timing) {
  constexpr double nudge = 1e-7;
  const engine::Costs in_use;
  const double estimate = estimated_cycles(game, workload, has_pairs, in_use);
  for (const NamedCost& cost : named_costs) {
    engine::Costs nudged;
    nudged.*cost.member *= 1 + nudge;
    const double cycles = (estimated_cycles(game, workload, has_pairs, nudged) - estimate) / nudge;
    timing.notes[std::string("value ") + cost.name] = in_use.*cost.member;
    timing.notes[std::string("cycles ") + cost.name] = cost.is_of_tables ? cycles / workload.table_bias : cycles;
  }
}

/// Makes one observation for bench/costs.py: the time that a forest of the given "depth" takes to plan and explain the
/// "data", beside the cutter's account of that work. The "mode" is "batch", "pairs" or "single rows".
Timing tree_shap_costs(const Request& request) {
  const auto model = limpid::fit_random_forest(
      request.matrix("training"), request.matrix("labels"),
      {.trees = request.integer("trees"), .task = limpid::Task::regression, .max_depth = request.integer("depth")});
  const Matrix data = request.matrix("data");
  const Matrix background = background_of(request);
  const bool has_pairs = request.text("mode") == "pairs";
  const bool is_row_by_row = request.text("mode") == "single rows";
  const auto pairs = has_pairs ? limpid::PairIndex("bench", data.cols(), {}) : limpid::PairIndex();
  engine::Workload workload{.rows = data.rows(), .table_bias = request.number("table_bias", 1)};
  if (is_row_by_row) workload = engine::row_by_row();

  Matrix values(data.rows(), data.cols());
  Matrix pair_values(data.rows(), pairs.size());
  Timing timing = best_time(request, [&] {
    const limpid::TreeShap explainer = make_explainer(model, background);
    if (is_row_by_row) {
      for (Index i = 0; i < workload.rows; ++i)
        Access::inside(explainer).explain_row(data.row(i % data.rows()), values.data());
    } else {
      const engine::ResultRows results{.values = values.data(), .pair_values = pair_values.data()};
      Access::inside(explainer).explain_with_pairs(data, pairs, results, {}, workload);
    }
    return Matrix(values.row(0));
  });
  const limpid::TreeShap explainer = make_explainer(model, background);
  const engine::TreeGame& game = Access::inside(explainer).game();
  note_costs(game, workload, has_pairs, timing);
  timing.notes["nodes"] = static_cast<double>(game.node_values());
  timing.notes["results"] = static_cast<double>(workload.rows * (values.cols() + pair_values.cols()));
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
    const limpid::TreeShap explainer(model);
    timing.seconds = seconds_of([&] { timing.answer = explainer.explain(data.topRows(rows)).values; });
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
               {"tree_shap_first_call", tree_shap_first_call},
               {"tree_shap_by_row", tree_shap_by_row},
               {"tree_shap_kept", tree_shap_kept},
               {"tree_shap_costs", tree_shap_costs},
               {"interactions", interactions},
               {"predict", predict},
               {"fit", fit},
               {"load", load},
               {"forest_memory", forest_memory}});
}

}  // namespace bench
