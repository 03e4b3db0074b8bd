#pragma once
#include <limpid/detail/tree_shap/carrier.hpp>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/detail/tree_shap/leaf_sets.hpp>

namespace limpid::detail::tree_shap {

/// Serves a game with strata. It has an engine for the margin against each, and carries their results through the link.
LIMPID_DEFERRED
class StrataEngine final : public Delegate {
 public:
  /// The game must outlive it.
  StrataEngine(const TreeGame& game, const Kernels& kernels)
      : game_(game),
        carrier_(game.strata, prediction_shape(game.model.link(), game.model.outputs(), game.players.size())) {
    for (const Stratum& stratum : *game.strata) {
      by_stratum_.push_back(std::make_unique<const Engine<>>(game.against(stratum), kernels));
    }
  }

  [[nodiscard]] static std::unique_ptr<const Delegate> make(const TreeGame& game, const Kernels& kernels) {
    return std::make_unique<const StrataEngine>(game, kernels);
  }

  [[nodiscard]] Workload workload_for(Index rows, bool is_only_call) const override {
    return by_stratum_[0]->workload_for(rows, is_only_call);
  }

  void explain(const DataView& data, double* values, const Execution& execution,
               const Workload& workload) const override {
    if (workload.single_rows && leaf_sets().is_ready()) {
      const Index width = game_.model.outputs() * game_.players.size();
      return parallel_for(data.rows(), execution,
                          [&](Index row, Index /*worker*/) { explain_row(data.row(row), values + row * width); });
    }
    const auto of_margin = [&](Index s, double* out, const Execution& part) {
      by_stratum_[s]->explain(data, out, part, workload);
    };
    carrier_.carry(data.rows(), values, execution, of_margin, [&](Index /*row*/) { return outcome(); });
  }

  void explain_row(const DataView& row, double* values) const override {
    const LeafSets<>& sets = leaf_sets();
    const typename Pool<typename LeafSets<>::Scratch>::Loan scratch(scratch_);
    if (sets.is_ready()) sets.explain(row, scratch.item());
    const auto of_margin = [&](Index s, double* out) {
      if (sets.is_ready()) return sets.copy_values(scratch.item(), s, out);
      by_stratum_[s]->explain_row(row, out);
    };
    carrier_.carry_row(values, of_margin, outcome());
  }

 private:
  [[nodiscard]] Prediction outcome() const { return {game_.model.link()}; }

  /// They are ready if they fit, and are estimated to be faster than the strata's own plans for single rows.
  [[nodiscard]] const LeafSets<>& leaf_sets() const {
    return leaf_sets_.get([this] {
      double cycles = 0;
      for (const auto& engine : by_stratum_) cycles += estimate_later_call(engine->game(), row_by_row()).per_row;
      return std::make_unique<LeafSets<>>(game_, cycles);
    });
  }

  const TreeGame& game_;
  Carrier<> carrier_;
  List<std::unique_ptr<const Engine<>>> by_stratum_;
  mutable MadeOnDemand<LeafSets<>> leaf_sets_;
  mutable Pool<typename LeafSets<>::Scratch> scratch_;
};

}  // namespace limpid::detail::tree_shap
