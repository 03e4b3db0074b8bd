#pragma once
#include <limpid/core/about.hpp>
#include <limpid/core/schema.hpp>

namespace limpid {

/// Each feature's contribution to each row's outputs. For a row, the base value plus the contributions is the model's
/// output on the scale that `about.scale` names.
struct ShapValues {
  Matrix values{};           ///< One row per row; the column of a feature is `output * features() + feature`.
  Matrix standard_errors{};  ///< Laid out like `values`. Empty where the values are exact.
  List<double> base_values{};
  List<Group> players{};  ///< What each value belongs to: a name, and the columns of the data behind it.
  About about{};
  Index clipped = 0;  ///< On the logit scale: how many coalitions had a probability so near 0 or 1 that it was clipped.

  [[nodiscard]] Index rows() const { return values.rows(); }
  [[nodiscard]] Index features() const { return players.size(); }
  [[nodiscard]] Index outputs() const { return base_values.size(); }
  [[nodiscard]] const std::string& name(Index feature) const { return players[column(feature, 0)].name; }

  [[nodiscard]] double operator()(Index row, Index feature, Index output = 0) const {
    return values.data()[position(row, feature, output)];
  }

  [[nodiscard]] double standard_error(Index row, Index feature, Index output = 0) const {
    const Index at = position(row, feature, output);
    return standard_errors.size() == 0 ? 0 : standard_errors.data()[at];
  }

  [[nodiscard]] double base_value(Index output = 0) const {
    return base_values[detail::checked_index("ShapValues", "output", output, outputs())];
  }

  /// The base value plus all of the row's contributions.
  [[nodiscard]] double total(Index row, Index output = 0) const {
    double sum = 0;
    for (Index feature = 0; feature < features(); ++feature) sum += (*this)(row, feature, output);
    return base_value(output) + sum;
  }

 private:
  [[nodiscard]] Index column(Index feature, Index output) const {
    return detail::checked_index("ShapValues", "output", output, outputs()) * features() +
           detail::checked_index("ShapValues", "feature", feature, features());
  }

  [[nodiscard]] Index position(Index row, Index feature, Index output) const {
    return detail::checked_index("ShapValues", "row", row, rows()) * values.cols() + column(feature, output);
  }
};

}  // namespace limpid
