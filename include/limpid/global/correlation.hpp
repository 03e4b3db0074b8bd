#pragma once
#include <limpid/core/result.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/column_scales.hpp>
#include <limpid/detail/math/cross_products.hpp>

namespace limpid {

enum class Correlation { pearson, spearman };

struct CorrelationOptions {
  Correlation kind = Correlation::pearson;
  Schema schema{};
  Execution execution{};
};

struct CorrelatedPair {
  Index first = 0;
  Index second = 0;
  double correlation = 0;
};

struct Correlations {
  Matrix values{};  ///< Symmetric. A feature that is constant on the rows that it shares with another has 0 with it.
  Correlation kind = Correlation::pearson;
  Schema schema{};
  About about{};
  Players players{};

  /// Returns the correlation of two features, each given by its column number or name.
  /// @throws InvalidArgument if there is no such feature.
  [[nodiscard]] double operator()(const FeatureKey& first, const FeatureKey& second) const {
    return values.data()[players.position(first) * values.cols() + players.position(second)];
  }

  /// Those whose absolute correlation exceeds `threshold`, strongest first.
  LIMPID_DEFERRED
  [[nodiscard]] List<CorrelatedPair> pairs_above(double threshold) const {
    List<CorrelatedPair> found;
    List<double> strengths;
    for (Index i = 0; i < values.rows(); ++i) {
      for (Index j = i + 1; j < values.rows(); ++j) {
        const double value = values.data()[i * values.rows() + j];
        if (!(std::abs(value) > threshold)) continue;
        found.push_back({i, j, value});
        strengths.push_back(value);
      }
    }
    List<CorrelatedPair> ordered;
    for (const Index at : largest_by_size(strengths, found.size())) ordered.push_back(found[at]);
    return ordered;
  }

  /// The schema with a group for each set of features that a chain of such pairs, or a group that it had, connects.
  /// Hand it to a method as its `schema`, and each group is shuffled or switched as one.
  LIMPID_DEFERRED
  [[nodiscard]] Schema grouped(double threshold) const {
    List<Index> leader = detail::first_indices(values.rows());
    const auto join = [&](Index a, Index b) {
      std::replace(leader.begin(), leader.end(), Index{std::max(leader[a], leader[b])},
                   Index{std::min(leader[a], leader[b])});
    };
    for (const Group& group : schema.groups()) {
      for (const Index member : group.features) join(group.features[0], member);
    }
    for (const CorrelatedPair& pair : pairs_above(threshold)) {
      if (leader[pair.first] != leader[pair.second]) join(pair.first, pair.second);
    }
    List<Group> groups(leader.size());
    for (Index j = 0; j < leader.size(); ++j) groups[leader[j]].features.push_back(j);
    for (const Group& group : schema.groups()) {
      if (Group& joined = groups[leader[group.features[0]]]; joined.features.size() == group.features.size()) {
        joined = group;
      }
    }
    std::erase_if(groups, [](const Group& group) { return group.features.size() < 2; });
    return Schema(schema.empty() ? List<Feature>(leader.size()) : schema.features(), groups);
  }
};

namespace detail::correlation {

/// Each pair over the rows where both are finite. Streams the table in blocks.
LIMPID_DEFERRED
Matrix pearson_matrix(DataView data, const Execution& execution) {
  const Index d = data.cols();
  constexpr Index block = 512;
  const math::ColumnScales<> scales(data);
  math::PaddedTable z(block, d);
  math::PaddedTable z_squared(block, d);
  math::PaddedTable present(block, d);
  const Index gap_cols = scales.has_gaps ? d : 0;
  math::CrossProducts products(d, d, math::Cells::upper_triangle);
  math::CrossProducts counts(gap_cols, gap_cols, math::Cells::upper_triangle);
  math::CrossProducts sums(gap_cols, gap_cols);
  math::CrossProducts squares(gap_cols, gap_cols);
  parallel_for(ceil_div(data.rows(), block), {.progress = execution.progress, .cancel = execution.cancel},
               [&](Index b, Index /*worker*/) {
                 const DataView rows = data.slice(b * block, std::min(block, data.rows() - b * block));
                 for (Index r = 0; r < rows.rows(); ++r) {
                   for (Index j = 0; j < d; ++j) z.row(r)[j] = scales.standardised(j, rows(r, j));
                   for (Index j = 0; j < gap_cols; ++j) {
                     z_squared.row(r)[j] = math::square(z(r, j));
                     present.row(r)[j] = static_cast<double>(std::isfinite(rows(r, j)));
                   }
                 }
                 products.add(z, z, rows.rows());
                 if (!scales.has_gaps) return;
                 counts.add(present, present, rows.rows());
                 sums.add(z, present, rows.rows());
                 squares.add(z_squared, present, rows.rows());
               });

  Matrix values(d, d);
  for (Index i = 0; i < d; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const auto centred = [&](double total, Index a, Index b) {
        return scales.has_gaps ? total - sums(a, i + j - a) * sums(b, i + j - b) / counts(i, j) : total;
      };
      const auto variation = [&](Index a) {
        const double total = scales.has_gaps ? squares(a, i + j - a) : products(a, a);
        return centred(total, a, a) > 1e-12 * total ? centred(total, a, a) : 0;
      };
      const double spread = std::sqrt(variation(i) * variation(j));
      values(i, j) = values(j, i) = i == j       ? 1
                                    : spread > 0 ? std::clamp(centred(products(i, j), i, j) / spread, -1.0, 1.0)
                                                 : 0;
    }
  }
  return values;
}

/// The ranks of `own` among the rows where `other` is present too. Ranks are halves, so counting replaces a sort.
LIMPID_DEFERRED
[[nodiscard]] List<double> shared_ranks(Row own, Row other) {
  const auto slot = [](double rank) { return static_cast<Index>(2 * rank); };
  List<double> below(2 * std::ssize(own) + 1, 0.0);
  List<double> kept;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (!std::isnan(own[i] + other[i])) ++below[slot(kept.emplace_back(own[i])) + 1];
  }
  std::partial_sum(below.begin(), below.end(), below.begin());
  for (double& rank : kept) rank = below[slot(rank)] + below[slot(rank) + 1];
  return kept;
}

LIMPID_DEFERRED
Matrix spearman_matrix(DataView data, const Execution& execution) {
  List<char> has_gaps(data.cols(), 0);
  Eigen::MatrixXd ranked(data.rows(), data.cols());
  parallel_for(data.cols(), stage(execution, 0, 0.5), [&](Index j, Index /*worker*/) {
    const List<double> column = math::ranks(data.column(j));
    has_gaps[j] =
        static_cast<char>(std::any_of(column.begin(), column.end(), [](double rank) { return std::isnan(rank); }));
    std::copy(column.begin(), column.end(), &ranked(0, j));
  });
  Matrix values = pearson_matrix(ranked, stage(execution, 0.5, 0.7));
  const auto column = [&](Index j) { return Row(&ranked(0, j), static_cast<std::size_t>(data.rows())); };
  parallel_for(data.cols(), stage(execution, 0.7, 1), [&](Index i, Index /*worker*/) {
    for (Index j = 0; j < i; ++j) {
      if (has_gaps[i] != 0 || has_gaps[j] != 0) {
        values(i, j) = values(j, i) =
            math::correlation(shared_ranks(column(i), column(j)), shared_ranks(column(j), column(i)));
      }
    }
  });
  return values;
}

}  // namespace detail::correlation

/// The correlation of every pair of features, over the rows where both are present (and finite, for Pearson's).
/// Costs rows * features^2. Spearman's keeps a table of ranks as large as the data.
LIMPID_DEFERRED
[[nodiscard]] Correlations correlations(DataView data, const CorrelationOptions& options = {}) {
  detail::require_rows("correlations", "data", data);
  detail::require_schema_fits("correlations", options.schema, data.cols());
  const bool is_pearson = options.kind == Correlation::pearson;
  return {
      is_pearson ? detail::correlation::pearson_matrix(data, options.execution)
                 : detail::correlation::spearman_matrix(data, options.execution),
      options.kind, options.schema,
      About{.method = is_pearson ? "Pearson correlation" : "Spearman correlation", .settings = {{"rows", data.rows()}}},
      Players::single(options.schema, detail::first_indices(data.cols()))};
}

}  // namespace limpid
