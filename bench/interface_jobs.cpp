// Every method through every kind of model, beside the time that the model alone needs for as many rows.
#include <limpid/limpid.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

using limpid::DataView;
using limpid::ModelRef;

struct Inputs {
  ModelRef model;
  DataView data;
  limpid::Values labels;
  DataView cases;                    // For the methods of one row.
  DataView background;               // For SHAP. The others use all the data.
  const limpid::Pipeline* pipeline;  // The model, if it is one.
};

/// Returns the model rows used.
Index run_method(const std::string& method, const Inputs& in) {
  using namespace limpid;
  if (method == "importance") {
    return permutation_importance(in.model, in.data, in.labels, metrics::auc, {.repeats = 2}).about.model_rows;
  }
  if (method == "pd") return partial_dependence(in.model, in.data, 2).about.model_rows;
  if (method == "ale") return ale(in.model, in.data, 2).about.model_rows;
  if (method == "strength") {
    return interaction_strength(in.model, in.data, {.sample = in.data.cols() > 100 ? 20 : 300}).about.model_rows;
  }
  if (method == "exact") return exact_shap(in.model, in.cases, in.background).about.model_rows;
  if (method == "kernel") return kernel_shap(in.model, in.cases, in.background).about.model_rows;
  if (method == "permutation") return permutation_shap(in.model, in.cases, in.background).about.model_rows;
  if (method == "tree" && in.pipeline != nullptr) return TreeShap(*in.pipeline).explain(in.data).about.model_rows;
  if (method == "tree") return TreeShap(*in.model.description().trees.get()).explain(in.data).about.model_rows;
  const BackgroundView typical(in.data);
  Index rows = 0;
  for (Index i = 0; i < in.cases.rows(); ++i) {
    const DataView row = in.cases.row(i);
    rows += method == "lime"     ? lime(in.model, row, typical).about.model_rows
            : method == "anchor" ? anchor(in.model, row, typical).about.model_rows
                                 : counterfactual(in.model, row, typical).about.model_rows;
  }
  return rows;
}

/// Notes the time of the model alone, for as many rows in batches that are already in the cache. The answer is the
/// model's own for the first rows, which shows whether the peer has the same model.
Timing time_method(const Request& request, const ModelRef& model, const limpid::Pipeline* pipeline = nullptr) {
  const Matrix doubles = request.matrix("data");
  const Eigen::MatrixXf floats = request.has("float_columns") ? doubles.cast<float>() : Eigen::MatrixXf();
  const DataView data = floats.size() > 0 ? DataView(floats) : DataView(doubles);
  const Inputs inputs{model,
                      data,
                      request.matrix("labels"),
                      data.slice(0, request.integer("cases")),
                      data.slice(data.rows() - request.integer("background"), request.integer("background")),
                      pipeline};
  Timing timing =
      best_time(request, [&] { return Matrix{{static_cast<double>(run_method(request.text("method"), inputs))}}; });

  const Matrix batch = doubles.topRows(std::min<Index>(256, doubles.rows()));
  Matrix answers;
  double seconds = limpid::infinity;
  for (int run = 0; run < 5; ++run) {
    seconds = std::min(seconds, seconds_of([&] { answers = model.predict(batch); }));
  }
  timing.notes["model"] = timing.answer(0, 0) * seconds / static_cast<double>(batch.rows());
  timing.answer = answers;
  return timing;
}

/// The callables are about the cheapest that read every feature, so that any overhead shows.
Timing through_interface(const Request& request) {
  if (request.has("pipeline")) {
    const limpid::Pipeline pipeline = limpid::load_pipeline(request.text("pipeline"));
    return time_method(request, ModelRef(pipeline), &pipeline);
  }
  if (request.has("model")) {
    const auto trees = request.model();
    return time_method(request, ModelRef(trees));
  }
  const Matrix weights = request.matrix("weights");  // One row per output, with the intercept last.
  const Index d = weights.cols() - 1;
  const auto squash = [](double score) { return 0.5 + 0.5 * score / (1 + std::abs(score)); };
  const auto output = [&](limpid::Row x, Index k) {
    return squash(weights.row(k).head(d).dot(limpid::Vector::Map(x.data(), d)) + weights(k, d));
  };
  const auto one_output = [&](limpid::Row x) { return output(x, 0); };
  const auto all_outputs = [&](limpid::Row x) {
    limpid::List<double> outputs(weights.rows());
    for (Index k = 0; k < outputs.size(); ++k) outputs[k] = output(x, k);
    return outputs;
  };
  const auto by_batch = [&](const Eigen::MatrixXd& rows) -> Eigen::MatrixXd {
    return ((rows * weights.leftCols(d).transpose()).rowwise() + weights.col(d).transpose()).unaryExpr(squash);
  };
  const auto timed = [&](const auto& model) {
    return time_method(request, limpid::described(std::ref(model), {.task = limpid::Task::classification,
                                                                    .unit = limpid::OutputUnit::probability}));
  };
  if (request.has("batch")) return timed(by_batch);
  return weights.rows() > 1 ? timed(all_outputs) : timed(one_output);
}

/// Times one call of a kept explainer, as the mean over calls that each take the next `rows` of the data. The file may
/// hold bare trees too. The answer is that of the first call.
Timing kept_pipeline_shap(const Request& request) {
  const limpid::Pipeline model = limpid::load_pipeline(request.text("model"));
  const limpid::TreeShap explainer(model);
  const Matrix data = request.matrix("data");
  const Index rows = request.integer("rows");
  const Index calls = data.rows() / rows;
  Timing timing = best_time(request, [&] {
    Matrix values;
    for (Index call = calls - 1; call >= 0; --call)
      values = explainer.explain(DataView(data).slice(call * rows, rows)).values;
    return values;
  });
  timing.seconds /= static_cast<double>(calls);
  return timing;
}

}  // namespace

void add_interface_jobs(Jobs& jobs) {
  jobs.emplace("interface", through_interface);
  jobs.emplace("kept_pipeline_shap", kept_pipeline_shap);
}

}  // namespace bench
