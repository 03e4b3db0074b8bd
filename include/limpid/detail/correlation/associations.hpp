#pragma once
#include <limpid/detail/correlation/categories.hpp>
#include <limpid/detail/correlation/markers.hpp>
#include <limpid/detail/correlation/panels.hpp>
#include <limpid/detail/correlation/spearman.hpp>
#include <limpid/global/correlation.hpp>

// Gives each pair of columns the measure that suits what they hold. pearson.hpp says how the engine works.
namespace limpid::detail::correlation {

/// The column that another is most strongly correlated with.
struct Partner {
  Index column = -1;    ///< It is -1 if there is no correlation with any.
  double strength = 0;  ///< The absolute correlation.

  /// Keeps the stronger. Of equals it keeps the lower column, so the order of the offers does not matter.
  void offer(const Partner& other) {
    if (other.strength > strength || (other.strength == strength && other.column < column)) *this = other;
  }
};

/// Returns the weights, or nothing if they are all equal, which is faster and the same as having none.
[[nodiscard]] inline List<double> unless_equal(List<double> weights) {
  if (std::adjacent_find(weights.begin(), weights.end(), std::not_equal_to()) == weights.end()) weights.clear();
  return weights;
}

/// A table that is ready to be correlated.
LIMPID_DEFERRED
class Associations {
 public:
  /// `table` has NaN for its markers, and the `weights` are positive or empty.
  Associations(DataView table, List<double> weights, const Schema& schema, Correlation kind, const Execution& execution)
      : table_(std::move(table)), weights_(unless_equal(std::move(weights))), categories_(table_.cols()) {
    for (Index j = 0; j < table_.cols(); ++j) {
      if (schema[j].kind != Kind::categorical || schema[j].ordered) continue;
      categories_[j].emplace(table_.column(j));
      if (categories_[j]->rows_of.size() <= 2) categories_[j].reset();  // Two codes are in order either way.
    }
    if (kind == Correlation::spearman) {
      ranks_.emplace(table_, weights_, execution);
      table_ = ranks_->table();
    }
  }

  // Its ranks point at its weights, and its table at its ranks.
  Associations(const Associations&) = delete;
  Associations(Associations&&) = delete;
  Associations& operator=(const Associations&) = delete;
  Associations& operator=(Associations&&) = delete;
  ~Associations() = default;

  /// Returns the number of a column's unordered categories, or 0 if it is correlated as numbers.
  [[nodiscard]] Index unordered_levels(Index j) const { return categories_[j] ? categories_[j]->rows_of.size() : 0; }

  [[nodiscard]] Matrix matrix(const Execution& execution) const {
    Matrix values = pearson_matrix(table_, weights_, stage(execution, 0, 0.6));
    parallel_for(table_.cols(), stage(execution, 0.6, 1), [&](Index i, Index /*worker*/) {
      for (Index j = 0; j < i; ++j) {
        if (!needs_own_pass(i) && !needs_own_pass(j)) continue;
        values(i, j) = of_pair(j, i);
        values(j, i) = values(i, j);
      }
    });
    return values;
  }

  /// Returns each column's partner among those for which `is_allowed(column, other)`. Beside the table, its memory
  /// grows only with the number of columns.
  [[nodiscard]] List<Partner> partners(const std::function<bool(Index, Index)>& is_allowed,
                                       const Execution& execution) const {
    constexpr Index width = Panels<>::width;
    List<std::pair<Index, Index>> corners;
    for (Index a = 0; a < table_.cols(); a += width) {
      for (Index b = a; b < table_.cols(); b += width) corners.emplace_back(a, b);
    }
    const Panels<> panels(table_, weights_);
    List<List<Partner>> found(worker_count(execution, corners.size()), List<Partner>(table_.cols()));
    parallel_for(corners.size(), execution, [&](Index task, Index worker) {
      const auto [a, b] = corners[task];
      const Matrix panel = panels.between(a, b);
      for (Index i = a; i < a + panel.rows(); ++i) {
        for (Index j = std::max(b, i + 1); j < b + panel.cols(); ++j) {
          const bool is_special = needs_own_pass(i) || needs_own_pass(j);
          const double strength = std::abs(is_special ? of_pair(i, j) : panel.data()[(i - a) * panel.cols() + j - b]);
          if (strength >= found[worker][i].strength && is_allowed(i, j)) found[worker][i].offer({j, strength});
          if (strength >= found[worker][j].strength && is_allowed(j, i)) found[worker][j].offer({i, strength});
        }
      }
    });
    for (Index worker = 1; worker < found.size(); ++worker) {
      for (Index j = 0; j < table_.cols(); ++j) found[0][j].offer(found[worker][j]);
    }
    return found[0];
  }

 private:
  /// Returns whether the products of the whole table give a wrong answer for this column's pairs.
  [[nodiscard]] bool needs_own_pass(Index j) const { return categories_[j] || (ranks_ && ranks_->has_gaps(j)); }

  [[nodiscard]] double of_pair(Index i, Index j) const {
    const std::optional<Categories<>>& first = categories_[i];
    const std::optional<Categories<>>& second = categories_[j];
    if (first && second) return cramers_v(*first, *second, weights_);
    if (first) return correlation_ratio(*first, table_.column(j), weights_);
    if (second) return correlation_ratio(*second, table_.column(i), weights_);
    return ranks_ ? ranks_->correlation_of(i, j) : 0;
  }

  DataView table_;  // The values, or for Spearman's correlation their ranks.
  List<double> weights_;
  List<std::optional<Categories<>>> categories_;
  std::optional<Ranks<>> ranks_;
};

}  // namespace limpid::detail::correlation
