#pragma once
#include <cassert>
#include <limpid/detail/effects/ale_axis.hpp>
#include <limpid/detail/effects/blank_results.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/global/pair_ale.hpp>

// ALE of a pair. The two features' bins cut the plane into *cells*, and each row is predicted at the four corners of
// its own. The *second difference* of those answers is what the two features do together there. Its means in the cells
// are added up along both axes, and what either feature would explain alone is then taken out.
namespace limpid::detail::effects {

/// Returns the axis of one of the two variables. Being missing is a point on it where the column writes that as a
/// marker, as a sparse table does with most of its cells, or where it is all that varies.
LIMPID_DEFERRED
[[nodiscard]] AleAxis<> axis_in_pair(const call::ModelCalls<>& model, Index column, Index bins) {
  AleAxis<> axis(model, column, bins);
  const List<columns::Special>& specials = axis.contents().specials;
  const bool has_marker = std::any_of(specials.begin(), specials.end(), [](const columns::Special& special) {
    return special.role == columns::Role::missing;
  });
  if (!axis.missing_rows().empty() && (has_marker || axis.edges().size() == 1)) axis.add_missing_edge();
  return axis;
}

/// Bin i of the first feature and bin j of the second make cell i * (the second's bins) + j. A surface has one row for
/// each edge of the first and one column for each edge of the second.
LIMPID_DEFERRED
class PairAle {
 public:
  /// `model` and `rows` must outlive it.
  PairAle(const call::ModelCalls<>& model, const CountedRows<>& rows, FeaturePair pair, Index bins)
      : model_(model),
        rows_(rows),
        first_(axis_in_pair(model, pair.first, bins)),
        second_(axis_in_pair(model, pair.second, bins)),
        cell_rows_(first_.bins() * second_.bins(), 0.0) {
    if (cell_rows_.empty()) return;
    for (Index row = 0; row < model.data().rows(); ++row) {
      if (has(row)) cell_rows_[cell_of(row)] += rows.weight(row);
    }
  }

  /// Returns the surface, without its `about`.
  [[nodiscard]] Surface measure(const Execution& execution) const {
    Surface surface = blank_surface(model_.schema(), first_.variable(), second_.variable());
    surface.first_grid = first_.edges();
    surface.second_grid = second_.edges();
    surface.values.assign(model_.outputs(), zero_matrix(first_.edges().size(), second_.edges().size()));
    if (math::sum(cell_rows_) == 0) return surface;

    const Matrix differences = second_differences(execution);
    const List<Index> sources = nearest_filled_cells();
    for (Index k = 0; k < differences.cols(); ++k) {
      Matrix& heights = surface.values[k];
      for (Index i = 0; i < first_.bins(); ++i) {
        for (Index j = 0; j < second_.bins(); ++j) {
          const Index source = sources[i * second_.bins() + j];
          const double mean_difference = differences(source, k) / cell_rows_[source];
          heights(i + 1, j + 1) = heights(i, j + 1) + heights(i + 1, j) - heights(i, j) + mean_difference;
        }
      }
      remove_main_effects(heights);
      remove_mean(heights);
    }
    return surface;
  }

 private:
  [[nodiscard]] bool has(Index row) const { return first_.has(row) && second_.has(row); }
  [[nodiscard]] Index cell_of(Index row) const { return first_.bin(row) * second_.bins() + second_.bin(row); }

  /// Returns the sums of the rows' second differences, with one row for each cell and one column for each output.
  [[nodiscard]] Matrix second_differences(const Execution& execution) const {
    const Variations<> variations(model_, model_.data());
    StripeSums<> sums(variations, cell_rows_.size(), model_.outputs());

    const List<Index> changed = joined(first_.variable().all_columns(), second_.variable().all_columns());
    List<char> is_of_first(model_.features(), 0);
    for (const Index column : first_.variable().all_columns()) is_of_first[column] = 1;

    // A side is 0 for a bin's lower edge and 1 for its upper one.
    const auto add_corner = [&](VariedBlock<>& block, Index stripe, Index first_side, Index second_side) {
      const Matrix& answers = block.with(changed, [&](Index row, Index column) {
        if (is_of_first[column] != 0) return first_.cell(first_.bin(row) + first_side, column);
        return second_.cell(second_.bin(row) + second_side, column);
      });
      const double sign = first_side == second_side ? 1 : -1;
      for (Index r = 0; r < block.rows(); ++r) {
        if (!has(block.first() + r)) continue;
        double* const cell = sums.row(stripe, cell_of(block.first() + r));
        const double factor = sign * rows_.weight(block.first() + r);
        for (Index k = 0; k < answers.cols(); ++k) cell[k] += factor * answers(r, k);
      }
    };
    const auto visit = [&](VariedBlock<>& block, Index stripe, Index /*first*/, Index /*last*/) {
      for (const Index first_side : {0, 1}) {
        for (const Index second_side : {0, 1}) add_corner(block, stripe, first_side, second_side);
      }
    };
    // The four corners count as one variation, because they add to the same sums.
    variations.run(/*variations=*/1, visit, execution);
    return sums.total();
  }

  /// Returns, for each cell, the nearest one that has rows, found breadth first. An empty cell borrows its mean.
  [[nodiscard]] List<Index> nearest_filled_cells() const {
    constexpr Index not_reached = -1;
    List<Index> sources(cell_rows_.size(), not_reached);
    List<Index> queue;
    const auto reach = [&](Index cell, Index source) {
      if (sources[cell] != not_reached) return;
      sources[cell] = source;
      queue.push_back(cell);
    };
    for (Index cell = 0; cell < cell_rows_.size(); ++cell) {
      if (cell_rows_[cell] > 0) reach(cell, cell);
    }
    const Index width = second_.bins();
    for (Index next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): the queue grows.
      const Index cell = queue[next];
      if (cell >= width) reach(cell - width, sources[cell]);
      if (cell + width < cell_rows_.size()) reach(cell + width, sources[cell]);
      if (cell % width > 0) reach(cell - 1, sources[cell]);
      if (cell % width + 1 < width) reach(cell + 1, sources[cell]);
    }
    assert(queue.size() == cell_rows_.size());
    return sources;
  }

  /// A first-order ALE curve of the surface itself, along one axis.
  class MainEffect {
   public:
    explicit MainEffect(Index bins) : changes_(bins, 0.0), rows_(bins, 0.0) {}

    void add_row(Index bin, double weight, double change) {
      changes_[bin] += weight * change;
      rows_[bin] += weight;
    }

    [[nodiscard]] List<double> at_edges() const {
      List<double> effects(changes_.size() + 1, 0.0);
      for (Index bin = 0; bin < changes_.size(); ++bin) {
        effects[bin + 1] = effects[bin] + (rows_[bin] > 0 ? changes_[bin] / rows_[bin] : 0);
      }
      return effects;
    }

   private:
    List<double> changes_;
    List<double> rows_;
  };

  /// Each row crosses its cell along one axis, at its own place on the other.
  void remove_main_effects(Matrix& heights) const {
    MainEffect of_first(first_.bins());
    MainEffect of_second(second_.bins());
    for (Index row = 0; row < model_.data().rows(); ++row) {
      if (!has(row)) continue;
      const Index i = first_.bin(row);
      const Index j = second_.bin(row);
      const auto step_down = [&](Index column) { return heights(i + 1, column) - heights(i, column); };
      const auto step_across = [&](Index line) { return heights(line, j + 1) - heights(line, j); };
      of_first.add_row(i, rows_.weight(row), std::lerp(step_down(j), step_down(j + 1), second_.part(row)));
      of_second.add_row(j, rows_.weight(row), std::lerp(step_across(i), step_across(i + 1), first_.part(row)));
    }
    const List<double> first_effects = of_first.at_edges();
    const List<double> second_effects = of_second.at_edges();
    for (Index i = 0; i < heights.rows(); ++i) {
      for (Index j = 0; j < heights.cols(); ++j) heights(i, j) -= first_effects[i] + second_effects[j];
    }
  }

  /// Subtracts the mean, over the rows, of the surface interpolated at each row's place.
  void remove_mean(Matrix& heights) const {
    double total = 0;
    for (Index row = 0; row < model_.data().rows(); ++row) {
      if (!has(row)) continue;
      const Index i = first_.bin(row);
      const Index j = second_.bin(row);
      const auto on_line = [&](Index line) {
        return std::lerp(heights(line, j), heights(line, j + 1), second_.part(row));
      };
      total += rows_.weight(row) * std::lerp(on_line(i), on_line(i + 1), first_.part(row));
    }
    const double mean = total / math::sum(cell_rows_);
    for (Index i = 0; i < heights.size(); ++i) heights.data()[i] -= mean;
  }

  const call::ModelCalls<>& model_;
  const CountedRows<>& rows_;
  AleAxis<> first_;
  AleAxis<> second_;
  List<double> cell_rows_;  // The weight of the rows that lie in each cell.
};

LIMPID_ENTRY
Surface pair_ale(const ModelRef& model, const DataView& data, const PairKey& features, const AleOptions& options) {
  const char* const function = "pair_ale";
  const CountedRows<> rows(function, data, options.weights);
  const call::ModelCalls<> calls(function, model, rows.data(), options.schema);
  const FeaturePair pair = columns_of_pair(calls, features);
  require_at_least(function, "bins", options.bins, 1);

  Surface surface = PairAle<>(calls, rows, pair, options.bins).measure(options.execution);
  surface.about =
      calls.about("Second-order accumulated local effects", {{"rows", rows.data().rows()}, {"bins", options.bins}});
  return surface;
}

}  // namespace limpid::detail::effects
