#pragma once
#include <limpid/detail/sparse/narrowing.hpp>
#include <limpid/detail/trees/predictor.hpp>
#include <limpid/models/ensemble.hpp>

// narrowing.hpp says how this folder works, and detail/trees/predictor.hpp defines blocks, codes and sums.
namespace limpid {
namespace detail::sparse {

LIMPID_ENTRY
const std::shared_ptr<const Narrowing<>>& narrowing_of(const TreeEnsemble& model) {
  const auto& inside = Access::inside(model);
  return inside.narrowing.get([&inside] {
    return std::make_unique<std::shared_ptr<const Narrowing<>>>(
        std::make_shared<const Narrowing<>>(inside.parts, inside.columns_read));
  });
}

LIMPID_ENTRY
TreeEnsemble narrow_trees_of(const TreeEnsemble& model) {
  const TreeEnsemble& narrow = Access::inside(model).narrow_trees.get(
      [&model] { return std::make_unique<TreeEnsemble>(narrowing_of(model)->narrow_parts(model.parts())); });
  return model.link() == model.parts().link ? narrow : narrow.margin();
}

/// One worker's block of narrow rows, with its codes. Between blocks it holds only absent values, so that a block costs
/// no more than its stored values and a byte for each of the others.
LIMPID_DEFERRED
class BlockPredictor {
 public:
  /// `trees` is the narrow model. All must outlive this.
  BlockPredictor(const Narrowing<>& narrowing, const TreeEnsemble& trees, const SparseRows& picked, Index block_rows)
      : absent_row_(narrowing.absent_row()),
        parts_(trees.parts()),
        predictor_(*Access::inside(trees).predictor),
        picked_(picked),
        values_(block_rows * absent_row_.size()),
        absent_codes_(predictor_.coder().columns()) {
    for (Index r = 0; r < block_rows; ++r) std::copy(absent_row_.begin(), absent_row_.end(), row_of(r));
    codes_.zeros(absent_codes_.size() * stride);
    // A stride of 1 puts the one row's codes side by side.
    predictor_.coder().encode(absent_row_, absent_codes_.data(), /*stride=*/1);
  }

  /// Writes the margins of `count` rows from `first` on.
  void predict(Index first, Index count, double* out) {
    const DataView rows(values_.data(), count, absent_row_.size());
    for_each_entry(first, count, [&](Index r, Index column, double value) { row_of(r)[column] = value; });
    encode(first, rows);
    double* const sums = sums_.zeros(parts_.base.size() * stride);
    for (Index t = 0; t < parts_.trees.size(); ++t) {
      predictor_.add_tree(t, rows, codes_.data(), sums + parts_.trees[t].output * stride);
    }
    predictor_.write_margins(sums, count, out);
    predictor_.add_offsets(rows, out);
    for_each_entry(first, count, [&](Index r, Index column, double) { row_of(r)[column] = absent_row_[column]; });
  }

 private:
  static constexpr Index stride = trees::Predictor<>::block_rows;

  /// Coding one value on its own costs about as much as coding this many in a column.
  static constexpr Index cost_of_lone_value = 16;

  [[nodiscard]] double* row_of(Index r) { return values_.data() + r * absent_row_.size(); }

  template <class Use>
  void for_each_entry(Index first, Index count, const Use& use) const {
    for (Index r = 0; r < count; ++r) {
      for (Index at = picked_.starts[first + r]; at < picked_.starts[first + r + 1]; ++at) {
        use(r, picked_.indices[at], picked_.values[at]);
      }
    }
  }

  void encode(Index first, const DataView& rows) {
    const trees::RowCoder<>& coder = predictor_.coder();
    const Index stored = picked_.starts[first + rows.rows()] - picked_.starts[first];
    if (stored * cost_of_lone_value > rows.rows() * rows.cols()) return coder.encode(rows, codes_.data(), stride);
    for (Index c = 0; c < absent_codes_.size(); ++c) {
      std::fill_n(codes_.data() + c * stride, rows.rows(), absent_codes_[c]);
    }
    for_each_entry(first, rows.rows(), [&](Index r, Index column, double) {
      coder.encode_feature(column, DataView(row_of(r), 1, rows.cols()), codes_.data() + r, stride);
    });
  }

  const List<double>& absent_row_;
  const EnsembleParts& parts_;
  const trees::Predictor<>& predictor_;
  const SparseRows& picked_;
  List<double> values_;
  List<std::uint8_t> absent_codes_;
  simd::Scratch<std::uint8_t> codes_;
  simd::Scratch<double> sums_;
};

/// Writes the margins of the picked rows.
LIMPID_DEFERRED
void predict_margins(const Narrowing<>& narrowing, const TreeEnsemble& trees, const SparseRows& picked, double* out,
                     const Execution& execution) {
  constexpr Index fewest_block_rows = 32;             // Fewer would leave registers empty, and are not worth a block.
  constexpr Index values_per_block = Index{1} << 20;  // These are 8 MiB for each worker.
  const trees::Predictor<>& predictor = *Access::inside(trees).predictor;
  const Index rows = picked.rows();
  if (rows < fewest_block_rows) return predictor.margins(narrowing.dense(picked, 0, rows), out, execution);

  const Index block_rows =
      std::min(rows, std::clamp(values_per_block / picked.cols(), fewest_block_rows, trees::Predictor<>::block_rows));
  const Index blocks = ceil_div(rows, block_rows);
  static_cast<void>(predictor.coder());  // Asking here keeps the workers from each building it.
  List<std::unique_ptr<BlockPredictor<>>> workers(worker_count(execution, blocks));
  parallel_for(blocks, execution, [&](Index block, Index worker) {
    if (!workers[worker]) workers[worker] = std::make_unique<BlockPredictor<>>(narrowing, trees, picked, block_rows);
    const Index first = block * block_rows;
    workers[worker]->predict(first, std::min(block_rows, rows - first), out + first * trees.outputs());
  });
}

}  // namespace detail::sparse

LIMPID_ENTRY
Matrix TreeEnsemble::predict(const SparseView& data, const Execution& execution) const {
  const detail::sparse::Narrowing<>& narrowing = *detail::sparse::narrowing_of(*this);
  const SparseRows picked = narrowing.pick("TreeEnsemble::predict", "data", data);
  Matrix out(data.rows(), outputs());
  detail::sparse::predict_margins(narrowing, detail::sparse::narrow_trees_of(*this), picked, out.data(), execution);
  link().apply_to_rows(out.data(), data.rows(), outputs());
  return out;
}

}  // namespace limpid
