#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <optional>

// Correlations between features, which show the ones that can stand in for each other. No model is involved.
//
//     const limpid::Correlations found = limpid::correlations(X, {.schema = names});
//     const limpid::Schema grouped = found.grouped(0.9);
namespace limpid {

/// Which coefficient to compute. The result is a `Correlations`.
enum class Correlation {
  pearson,   ///< It correlates the values, over the rows where both are finite.
  spearman,  ///< It correlates their ranks, over the rows where neither is missing. Ties share their mean rank.
};

/// The options of `correlations`.
struct CorrelationOptions {
  /// Spearman's also finds a relation that bends, but sorts each column.
  Correlation kind = Correlation::pearson;
  Schema schema{};   ///< Names the features, and says which are categories and which value marks a missing one.
  Values weights{};  ///< A row counts as if it were repeated in proportion to its weight.
  std::optional<double> missing_value{};  ///< A value that is missing in every column, as a model's may be.

  /// Above 0, the result holds at most this many features: those of the strongest pairs. All pairs are still compared,
  /// but in memory that does not grow with their number. It must not be 1.
  Index max_features = 0;
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// Two features' column numbers, the lower one first, and their correlation.
struct CorrelatedPair {
  Index first = 0;         ///< The lower of their column numbers.
  Index second = 0;        ///< The higher one.
  double correlation = 0;  ///< From -1 to 1, as in `Correlations::values`.
};

/// How closely each two features go together.
struct Correlations {
  /// One row and one column for each player. It is symmetric, from -1 to 1, with 1 on the diagonal. A feature that is
  /// constant on the rows that it shares with another has 0 with it. Three or more unordered categories have no sign:
  /// they get the correlation ratio with a number and Cramér's V with each other, both less what chance would give.
  Matrix values{};
  Correlation kind = Correlation::pearson;  ///< The coefficient of two numbers in `values`.
  Schema schema{};                          ///< The one that was given.
  About about{};                            ///< The method, its settings and its cost.
  Players players{};                        ///< One for each column that is held, whatever groups the schema has.
  Index features = 0;  ///< How many columns the data had, which with `max_features` is more than are held.

  /// Returns the correlation of two features, each given by its column number or name.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] double operator()(const FeatureKey& first, const FeatureKey& second) const;

  /// Returns the pairs whose absolute correlation exceeds `threshold`, strongest first.
  LIMPID_ENTRY
  [[nodiscard]] List<CorrelatedPair> pairs_above(double threshold) const;

  /// Returns the schema with a group for each set of features that a chain of such pairs, or of its own groups,
  /// connects. Hand it to a method as its `schema`, and each group is shuffled or switched as one.
  LIMPID_ENTRY
  [[nodiscard]] Schema grouped(double threshold) const;
};

/// Returns the correlation of every pair of the columns of `data`, which has one row for each case.
///
/// A marker counts as missing, and so does a value other than 0 that lies far apart from the rest of its column, as
/// -999 does. The result's `about` lists them.
///
/// It costs rows * features^2 operations. Spearman's keeps a table of ranks as large as the data.
/// @throws InvalidArgument if the data is empty, or the schema or the weights do not fit it.
LIMPID_ENTRY
[[nodiscard]] Correlations correlations(const DataView& data, const CorrelationOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/correlation/correlation_impl.hpp>
#endif
