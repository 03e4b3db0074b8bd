#pragma once
#include <limpid/core/result.hpp>
#include <limpid/detail/checks.hpp>

namespace limpid {

/// Each player's contribution to each row's outputs. For a row, the base value plus the contributions is the model's
/// output on the scale that `about.scale` names. A player is a feature, unless the schema has groups.
///
///     shap(3, "age")  shap(3, 2)       // by name, or by the data's column number
///     shap.of_player(3, position)      // by position in `players`, for going through all of them
///
/// Every look-up throws `InvalidArgument` for a row, feature or output that the result does not have. For sparse
/// rows the players are only the columns that the model reads, and looking up any other column gives 0.
struct ShapValues {
  /// One row per row of the data, in the unit of the output. A player's column is `output * features() + position`.
  Matrix values{};
  /// The errors of sampling coalitions, laid out like `values` and in their unit. An exact method leaves it empty.
  Matrix standard_errors{};
  List<double> base_values{};  ///< For each output, the value from which the contributions start.
  Players players{};           ///< What each value belongs to: a feature, a group, a token or a segment.
  About about{};               ///< The method, its settings and cost, and the scale and meaning of the outputs.
  /// On the logit scale, how many coalitions' probabilities were within 1e-9 of 0 or 1, and counted as that far.
  Index clipped = 0;
  /// Each row's own base value for each output, where it depends on the row, as a loss's does on the label.
  /// `base_values` is then their mean. It is otherwise empty.
  Matrix row_base_values{};

  /// Returns how many rows were explained.
  [[nodiscard]] Index rows() const { return values.rows(); }

  /// Returns how many outputs the model has. Every one is explained.
  [[nodiscard]] Index outputs() const { return base_values.size(); }

  /// Returns the number of players, which counts each group once and so may be below the data's number of columns.
  [[nodiscard]] Index features() const { return players.size(); }

  /// Returns the name under which the result lists a feature.
  [[nodiscard]] std::string name(const FeatureKey& feature) const {
    const Index unread = players.unread_column(feature);
    if (unread < 0) return players[players.position(feature)].name;
    return feature.is_name() ? feature.name() : players.schema().name(unread);
  }

  /// Returns a feature's contribution. A group answers to its name and to its first column.
  [[nodiscard]] double operator()(Index row, const FeatureKey& feature, Index output = 0) const {
    if (is_unread(row, feature, output)) return 0;
    return of_player(row, players.position(feature), output);
  }

  /// Returns the standard error of that contribution, which is 0 where it is exact.
  [[nodiscard]] double standard_error(Index row, const FeatureKey& feature, Index output = 0) const {
    if (is_unread(row, feature, output)) return 0;
    return error_of_player(row, players.position(feature), output);
  }

  /// Returns the contribution of `players[position]`.
  [[nodiscard]] double of_player(Index row, Index position, Index output = 0) const {
    return values.data()[offset(row, position, output)];
  }

  /// Returns the standard error of `players[position]`.
  [[nodiscard]] double error_of_player(Index row, Index position, Index output = 0) const {
    const Index at = offset(row, position, output);
    return standard_errors.size() == 0 ? 0 : standard_errors.data()[at];
  }

  /// Returns the output when no feature is known, which against a background is the background's mean prediction.
  [[nodiscard]] double base_value(Index output = 0) const {
    return base_values[detail::checked_index("ShapValues", "output", output, outputs())];
  }

  /// Returns the value from which a row's contributions start: its own base value, or else the common one.
  [[nodiscard]] double start(Index row, Index output = 0) const {
    const double common = base_value(output);
    detail::checked_index("ShapValues", "row", row, rows());
    return row_base_values.size() == 0 ? common : row_base_values(row, output);
  }

  /// Returns that start plus all of the row's contributions.
  [[nodiscard]] double total(Index row, Index output = 0) const {
    double sum = 0;
    for (Index position = 0; position < features(); ++position) sum += of_player(row, position, output);
    return start(row, output) + sum;
  }

 private:
  /// The row and the output of an unread column are checked as those of any other.
  [[nodiscard]] bool is_unread(Index row, const FeatureKey& feature, Index output) const {
    if (players.unread_column(feature) < 0) return false;
    static_cast<void>(offset(row, /*position=*/0, output));
    return true;
  }

  [[nodiscard]] Index offset(Index row, Index position, Index output) const {
    return detail::checked_index("ShapValues", "row", row, rows()) * values.cols() +
           detail::checked_index("ShapValues", "output", output, outputs()) * features() +
           detail::checked_index("ShapValues", "player", position, features());
  }
};

}  // namespace limpid
