#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/global/ale.hpp>
#include <limpid/global/surface.hpp>

namespace limpid {

namespace detail::effects {

/// Second-order ALE, from each cell's mean second difference.
LIMPID_DEFERRED
class PairAle {
 public:
  PairAle(const call::ModelCalls<>& model, FeaturePair pair, Index bins)
      : model_(model),
        features_{pair.first, pair.second},
        a_(model.data(), pair.first, model.schema()[pair.first], bins),
        b_(model.data(), pair.second, model.schema()[pair.second], bins),
        counts_(Matrix::Zero(a_.bins(), b_.bins())) {
    for (Index row = 0; counts_.size() > 0 && row < model.data().rows(); ++row) {
      counts_(a_.bin(row), b_.bin(row)) += static_cast<double>(has(row));
    }
  }

  void fill(Surface& surface, const Execution& execution) const {
    surface.first_grid = a_.edges;
    surface.second_grid = b_.edges;
    surface.values.assign(model_.outputs(), Matrix::Zero(a_.edges.size(), b_.edges.size()));
    if (counts_.sum() == 0) return;
    const Matrix sums = second_differences(execution);
    const List<Index> sources = nearest_filled_cells();
    for (Index k = 0; k < sums.cols(); ++k) {
      Matrix& h = surface.values[k];
      for (Index cell = 0; cell < counts_.size(); ++cell) {
        const Index i = cell / b_.bins();
        const Index j = cell % b_.bins();
        h(i + 1, j + 1) = h(i, j + 1) + h(i + 1, j) - h(i, j) + sums(sources[cell], k) / counts_.data()[sources[cell]];
      }
      remove_main_effects(h);
    }
  }

 private:
  [[nodiscard]] bool has(Index row) const { return a_.has(row) && b_.has(row); }

  [[nodiscard]] Matrix second_differences(const Execution& execution) const {
    const Variations<> variations(model_, model_.data());
    StripeSums sums(variations, counts_.size(), model_.outputs());
    const auto visit = [&](VariedBlock<>& block, Index stripe, Index /*first*/, Index /*last*/) {
      for (Index corner = 0; corner < 4; ++corner) {
        const Matrix& answers = block.with(features_, [&](Index row, Index feature) {
          return feature == features_[0] ? a_.edges[a_.bin(row) + corner / 2] : b_.edges[b_.bin(row) + corner % 2];
        });
        for (Index r = 0, row = block.first(); r < block.rows(); ++r, ++row) {
          double* const cell = sums.row(stripe, a_.bin(row) * b_.bins() + b_.bin(row));
          for (Index k = 0; has(row) && k < answers.cols(); ++k) {
            cell[k] += corner % 3 == 0 ? answers(r, k) : -answers(r, k);
          }
        }
      }
    };
    variations.run(1, visit, execution);
    return sums.total();
  }

  /// A cell without rows borrows from the nearest one that has some, found breadth first.
  [[nodiscard]] List<Index> nearest_filled_cells() const {
    List<Index> sources(counts_.size(), -1);
    List<Index> queue;
    for (Index cell = 0; cell < counts_.size(); ++cell) {
      if (counts_.data()[cell] > 0) sources[cell] = queue.emplace_back(cell);
    }
    const Index width = b_.bins();
    for (Index next = 0; next < queue.size(); ++next) {
      const Index cell = queue[next];
      for (const Index near :
           {cell - width, cell + width, cell % width > 0 ? cell - 1 : -1, cell % width + 1 < width ? cell + 1 : -1}) {
        if (near >= 0 && near < counts_.size() && sources[near] < 0) sources[queue.emplace_back(near)] = sources[cell];
      }
    }
    return sources;
  }

  /// Takes out the surface's own first-order ALE along each feature, and then its mean over the rows.
  void remove_main_effects(Matrix& h) const {
    List<double> along_a(h.rows(), 0.0);
    List<double> along_b(h.cols(), 0.0);
    for (Index row = 0; row < model_.data().rows(); ++row) {
      if (!has(row)) continue;
      const Index i = a_.bin(row);
      const Index j = b_.bin(row);
      along_a[i + 1] += std::lerp(h(i + 1, j) - h(i, j), h(i + 1, j + 1) - h(i, j + 1), b_.part(row));
      along_b[j + 1] += std::lerp(h(i, j + 1) - h(i, j), h(i + 1, j + 1) - h(i + 1, j), a_.part(row));
    }
    for (Index i = 0; i < a_.bins(); ++i) {
      along_a[i + 1] = along_a[i] + along_a[i + 1] / std::max(1.0, counts_.row(i).sum());
    }
    for (Index j = 0; j < b_.bins(); ++j) {
      along_b[j + 1] = along_b[j] + along_b[j + 1] / std::max(1.0, counts_.col(j).sum());
    }
    for (Index cell = 0; cell < h.size(); ++cell) h.data()[cell] -= along_a[cell / h.cols()] + along_b[cell % h.cols()];
    double total = 0;
    for (Index row = 0; row < model_.data().rows(); ++row) {
      const auto across = [&](Index i) { return std::lerp(h(i, b_.bin(row)), h(i, b_.bin(row) + 1), b_.part(row)); };
      if (has(row)) total += std::lerp(across(a_.bin(row)), across(a_.bin(row) + 1), a_.part(row));
    }
    h.array() -= total / counts_.sum();
  }

  const call::ModelCalls<>& model_;
  std::array<Index, 2> features_;
  AleAxis<> a_;
  AleAxis<> b_;
  Matrix counts_;
};

LIMPID_DEFERRED
Surface pair_ale(const ModelRef& erased, DataView data, const PairKey& key, const AleOptions& options) {
  const call::ModelCalls<> model("pair_ale", erased, data, options.schema);
  const FeaturePair pair = model.pair(key);
  require_at_least("pair_ale", "bins", options.bins, 1);
  Surface surface{pair, named_feature(model.schema(), pair.first), named_feature(model.schema(), pair.second)};
  PairAle(model, pair, options.bins).fill(surface, options.execution);
  surface.about =
      model.about("Second-order accumulated local effects", {{"rows", data.rows()}, {"bins", options.bins}});
  surface.players = Players::single(model.schema(), {pair.first, pair.second});
  return surface;
}

}  // namespace detail::effects

/// What two features do together beyond their own effects: 0 everywhere if they only add. Predicts 4 * rows rows.
template <Model M>
[[nodiscard]] Surface pair_ale(M&& model, DataView data, const PairKey& features, const AleOptions& options = {}) {
  return detail::effects::pair_ale(ModelRef(model), data, features, options);
}

}  // namespace limpid
