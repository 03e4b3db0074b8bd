#include <limpid/detail/arithmetic.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/limpid.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// Calls `use` with the request's model: a ReLU network with a logistic output, or a tree model, maybe as a black box.
/// They all go through ModelRef here, so that each method compiles once.
template <class Use>
Timing with_model(const Request& request, const Use& use) {
  if (request.has("layer0")) {
    const limpid::List<Matrix> layers{request.matrix("layer0"), request.matrix("layer1"),
                                      request.matrix("layer2")};  // The last row is the bias.
    const auto network = [&](Matrix x) -> Matrix {
      for (const Matrix& layer : layers) {
        x = ((&layer == layers.data() ? x : x.cwiseMax(0)).lazyProduct(layer.topRows(x.cols())).rowwise() +
             layer.row(x.cols()))
                .eval();
      }
      return 1 / (1 + (-x.array()).exp());
    };
    return use(limpid::ModelRef(network));
  }
  const auto model = request.has("margin") ? request.model().margin() : request.model();
  const auto hidden = [&](const Matrix& rows) { return model.predict(rows); };
  return use(request.has("black_box") ? limpid::ModelRef(hidden) : limpid::ModelRef(model));
}

/// One line of the answer for each row of the data. The time is per row.
template <class Explain>
Timing for_each_case(const Request& request, const Explain& explain) {
  const Matrix data = request.matrix("data");
  const Matrix background = request.matrix("background");
  limpid::List<limpid::Feature> features(data.cols());
  for (Index j = data.cols() - request.integer("categories"); j < data.cols(); ++j) {
    features[j].kind = limpid::Kind::categorical;
  }
  const limpid::Schema schema(features);
  Timing timing = with_model(request, [&](const limpid::ModelRef& model) {
    return best_time(request, [&] {
      Matrix lines;
      for (Index row = 0; row < data.rows(); ++row) {
        const limpid::List<double> line =
            explain(model, data.row(row), background, schema, limpid::Execution{.first_row = row});
        lines.resize(data.rows(), line.size());
        std::copy(line.begin(), line.end(), &lines(row, 0));
      }
      return lines;
    });
  });
  timing.seconds /= static_cast<double>(data.rows());
  return timing;
}

Timing importance(const Request& request) {
  const Matrix data = request.matrix("data");
  const limpid::Values labels = request.matrix("labels");
  return with_model(request, [&](const limpid::ModelRef& model) {
    return best_time(request, [&] {
      return limpid::permutation_importance(model, data, labels, limpid::metrics::auc, {})
          .repeats.rowwise()
          .mean()
          .eval();
    });
  });
}

/// Each feature's line holds its averages, and then its grid.
Timing dependence(const Request& request) {
  const Matrix data = request.matrix("data");
  const limpid::DependenceOptions options{.curves = request.integer("curves", 500)};
  return with_model(request, [&](const limpid::ModelRef& model) {
    return best_time(request, [&] {
      limpid::List<limpid::PartialDependence> results;
      if (request.has("feature")) {
        results.push_back(limpid::partial_dependence(model, data, request.integer("feature"), options));
      } else {
        results = limpid::partial_dependence_of_all(model, data, options);
      }
      return Matrix(Matrix::NullaryExpr(results.size(), 200, [&](Index j, Index i) {
        return i < 100 ? results[j].average(i, 0) : results[j].grid[i - 100];
      }));
    });
  });
}

/// The answer has, per method, its time for each row predicted over the time to copy a row. The model reads one column.
Timing overhead(const Request& request) {
  const Matrix data = request.matrix("data");
  const limpid::Values labels = data.col(0);
  const auto cheap = [](const Matrix& rows) { return rows.col(0).eval(); };
  Matrix copy = data;
  const double copying =
      best_time(request, [&] { return Matrix((copy = data).topRows(1)); }).seconds / static_cast<double>(data.rows());
  const auto measure = [&](const auto& method) {
    Index rows = 0;
    const double seconds = seconds_of([&] { rows = method().about.model_rows; });
    return seconds / static_cast<double>(rows) / copying;
  };
  return {Matrix{{measure([&] {
                    return limpid::permutation_importance(cheap, data, labels, limpid::metrics::mse, {.repeats = 2});
                  }),
                  measure([&] { return limpid::partial_dependence(cheap, data, 1); }),
                  measure([&] { return limpid::ale(cheap, data, 1); })}},
          copying};
}

/// The values, and then their standard errors.
Timing kernel_shap(const Request& request) {
  return for_each_case(request, [&](const auto& model, auto row, const Matrix& background, const auto& /*schema*/,
                                    const auto& execution) {
    const limpid::ShapValues shap = limpid::kernel_shap(
        model, row, background,
        {.coalitions = request.integer("coalitions"), .seed = request.seed(), .execution = execution});
    return limpid::Values((Matrix(1, 2 * shap.features()) << shap.values, shap.standard_errors).finished());
  });
}

Timing lime(const Request& request) {
  return for_each_case(request, [&](const auto& model, auto row, const Matrix& background, const auto& /*schema*/,
                                    const auto& execution) {
    return limpid::lime(model, row, background,
                        {.samples = request.integer("samples"),
                         .top = request.integer("top"),
                         .seed = request.seed(),
                         .execution = execution})
        .slopes;
  });
}

/// The point, and then the model rows used.
Timing counterfactual(const Request& request) {
  return for_each_case(
      request, [&](const auto& model, auto row, const Matrix& background, const auto& schema, const auto& execution) {
        const auto answer = limpid::counterfactual(model, row, background, {.schema = schema, .execution = execution});
        limpid::Values line = answer.point;
        line.push_back(static_cast<double>(answer.about.model_rows));
        return line;
      });
}

/// Each feature's lower and upper bound, and then the stated precision and the model rows used.
Timing anchor(const Request& request) {
  return for_each_case(
      request, [&](const auto& model, auto row, const Matrix& background, const auto& schema, const auto& execution) {
        const limpid::Anchor rule = limpid::anchor(model, row, background, {.schema = schema, .execution = execution});
        limpid::List<double> line;
        for (Index j = 0; j < background.cols(); ++j) line.insert(line.end(), {-limpid::infinity, limpid::infinity});
        for (const limpid::Condition& c : rule.conditions) {
          std::tie(line[2 * c.feature], line[2 * c.feature + 1]) = std::pair(c.lower, c.upper);
        }
        line.insert(line.end(), {rule.precision, static_cast<double>(rule.about.model_rows)});
        return line;
      });
}

}  // namespace

void add_method_jobs(Jobs& jobs) {
  jobs.insert({{"importance", importance},
               {"dependence", dependence},
               {"overhead", overhead},
               {"kernel_shap", kernel_shap},
               {"lime", lime},
               {"counterfactual", counterfactual},
               {"anchor", anchor}});
}

}  // namespace bench
