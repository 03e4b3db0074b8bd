#pragma once
#include <array>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/linear/terms.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>
#include <limpid/detail/trees/output_checks.hpp>
#include <limpid/models/linear_model.hpp>

namespace limpid {
namespace detail::linear {

inline constexpr const char* class_name = "LinearModel";

/// Checks the parts, and fills in their defaults.
LIMPID_DEFERRED
void normalise(LinearParts& parts) {
  const Matrix& coefficients = parts.coefficients;
  const Index outputs = coefficients.rows();
  if (coefficients.size() == 0) fail(class_name, "there are no coefficients");
  if (parts.intercepts.empty()) parts.intercepts.assign(outputs, 0.0);
  if (parts.intercepts.size() != outputs) {
    fail(class_name, "there are ", parts.intercepts.size(), " intercepts for ", outputs,
         " outputs; the coefficients have a row for each output, and a column for each feature");
  }
  require_schema_fits(class_name, parts.schema, coefficients.cols());
  for (Index k = 0; k < outputs; ++k) {
    if (!std::isfinite(parts.intercepts[k])) fail(class_name, "an intercept is ", parts.intercepts[k]);
    for (Index j = 0; j < coefficients.cols(); ++j) {
      if (std::isfinite(coefficients(k, j))) continue;
      fail(class_name, "the coefficient of '", parts.schema.name(j), "' is ", coefficients(k, j));
    }
  }
  trees::check_link(class_name, parts.link, outputs);
  trees::check_meaning(class_name, parts.meaning, outputs);
  if (parts.meaning.unit == OutputUnit::unknown && parts.link.steps.empty() &&
      outputs::gives_probabilities(parts.link)) {
    parts.meaning.unit = OutputUnit::probability;
  }
}

/// Refuses a value that the model reads but that is no finite number.
LIMPID_DEFERRED
void require_number(const Schema& schema, Index column, double value) {
  if (std::isnan(value)) {
    fail(class_name, "'", schema.name(column),
         "' is missing in a row, and a linear model has no answer for that; fill it in, as a Pipeline does with "
         "ValueMap::impute");
  }
  if (std::isinf(value)) fail(class_name, "'", schema.name(column), "' is ", value, " in a row");
}

/// Returns the sum of `weights[j] * value(j)` over the listed columns, always in the same order.
template <class Value>
[[nodiscard]] double weighted_sum(const double* weights, const List<Index>& columns, const Value& value) {
  constexpr Index lanes = 4;  // Separate sums do not wait for each other's additions.
  std::array<double, lanes> sums{};
  Index i = 0;
  for (; i + lanes <= columns.size(); i += lanes) {
    for (Index lane = 0; lane < lanes; ++lane) {
      sums[static_cast<std::size_t>(lane)] += weights[columns[i + lane]] * value(columns[i + lane]);
    }
  }
  for (; i < columns.size(); ++i) sums[0] += weights[columns[i]] * value(columns[i]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// Writes the margins of all of `rows`, row after row.
LIMPID_DEFERRED
void write_margins(const LinearParts& parts, const List<Index>& read_columns, const DataView& rows, double* out) {
  const Matrix& coefficients = parts.coefficients;
  rows.visit([&](const auto& value) {
    for (Index row = 0; row < rows.rows(); ++row) {
      const auto in_row = [&](Index column) { return value(row, column); };
      for (Index k = 0; k < coefficients.rows(); ++k, ++out) {
        *out = parts.intercepts[k] + weighted_sum(coefficients.data() + k * coefficients.cols(), read_columns, in_row);
        if (std::isfinite(*out)) continue;
        for (const Index column : read_columns) require_number(parts.schema, column, in_row(column));
      }
    }
  });
}

/// Returns the terms of the model's margin.
LIMPID_DEFERRED
[[nodiscard]] std::shared_ptr<const AdditiveTerms> terms_of(const LinearModel& model) {
  const auto terms = std::make_shared<AdditiveTerms>();
  terms->intercepts = model.parts().intercepts;
  terms->slopes = model.parts().coefficients;
  terms->fill = [model](const Matrix& rows, Matrix& out) {
    const LinearParts& parts = model.parts();
    const Index features = model.features();
    out.setZero(rows.rows(), model.outputs() * features);
    for (Index row = 0; row < rows.rows(); ++row) {
      for (const Index j : Access::inside(model).read_columns) {
        const double value = rows(row, j);
        if (!std::isfinite(value)) require_number(parts.schema, j, value);
        for (Index k = 0; k < model.outputs(); ++k) out(row, k * features + j) = parts.coefficients(k, j) * value;
      }
    }
  };
  return terms;
}

LIMPID_ENTRY
ModelDescription description_of(const LinearModel& model) {
  const OutputMeaning meaning = model.meaning();
  const Link link = model.link();
  ModelDescription description{.schema = model.schema(),
                               .task = meaning.task,
                               .classes = meaning.classes,
                               .unit = meaning.unit,
                               .cutoff = meaning.cutoff,
                               .reads = Access::inside(model).read_columns,
                               .features = model.features(),
                               .outputs = model.outputs(),
                               .scale = link == model.parts().link ? Scale::prediction : Scale::margin};
  description.link = std::make_shared<const Link>(model.parts().link);
  if (!link.is_identity()) description.margin = std::make_shared<const ModelRef>(described(model.margin()));
  if (outputs::is_affine(link)) description.additive = linked_terms(terms_of(model), link);
  return description;
}

}  // namespace detail::linear

LIMPID_ENTRY
LinearModel::LinearModel(LinearParts parts) : link_(parts.link) {
  detail::linear::normalise(parts);
  const auto made = std::make_shared<Inside>();
  for (Index j = 0; j < parts.coefficients.cols(); ++j) {
    if ((parts.coefficients.col(j).array() != 0).any()) made->read_columns.push_back(j);
  }
  made->parts = std::move(parts);
  inside_ = made;
}

LIMPID_ENTRY
OutputMeaning LinearModel::meaning() const {
  return link_ == parts().link ? parts().meaning : detail::trees::margin_meaning(parts().link, parts().meaning);
}

LIMPID_ENTRY
Matrix LinearModel::predict(DataView data, const Execution& execution) const {
  constexpr Index task_products = Index{1} << 16;  // A task of some 50 microseconds repays handing it out.
  constexpr double seconds_per_product = 1e-9;
  detail::require_columns("LinearModel::predict", "data", data, features());
  Matrix out(data.rows(), outputs());
  const Index row_products = outputs() * (inside_->read_columns.size() + 1);
  const Index step = detail::ceil_div(task_products, row_products);
  const auto predict_block = [&](Index task, Index /*worker*/) {
    const DataView rows = data.slice(task * step, std::min(step, data.rows() - task * step));
    double* const values = out.data() + task * step * outputs();
    detail::linear::write_margins(parts(), inside_->read_columns, rows, values);
    link_.apply_to_rows(values, rows.rows(), outputs());
  };
  detail::parallel_for(detail::ceil_div(data.rows(), step), execution, predict_block,
                       seconds_per_product * static_cast<double>(data.rows() * row_products));
  return out;
}

}  // namespace limpid
