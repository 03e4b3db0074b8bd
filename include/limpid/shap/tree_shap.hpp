#pragma once
#include <functional>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/values.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/shap/attribution.hpp>
#include <limpid/shap/explain_options.hpp>
#include <limpid/shap/interactions.hpp>
#include <limpid/shap/values.hpp>
#include <memory>

// TreeSHAP. Make a `TreeShap`, below, once for a model, and call its `explain` for any rows.
namespace limpid {

/// What a `TreeShap` is made with. Each call then takes `ExplainOptions`.
struct TreeShapOptions {
  /// What the values add up to. `Scale::margin` is the raw score, before the model's link. `Scale::prediction` needs
  /// Shapley values. Against a background it starts from the mean prediction, adds up exactly, and approximates the
  /// prediction's Shapley values, at the cost of 8 explanations of the margin, or up to 32 with several outputs.
  /// Without one it only stretches the margin's values in proportion. Other scales are refused. The default differs
  /// from that of `shap_values`, which is the prediction.
  Scale scale = Scale::margin;
  Attribution attribution = Attribution::shapley;  ///< Whether to compute Shapley or Banzhaf values.
  Values weights{};  ///< One for each background row, not negative and in any unit. They are equal by default.
  Schema schema{};   ///< This replaces the model's own. Each of its groups is a single player.
};

/// The options of `TreeShap::interactions`.
struct InteractionOptions {
  /// The pairs to compute, by column number or name: `{{0, 1}, {"age", "income"}}`. A group answers to its name and to
  /// its first column. The default is every pair of players.
  PairList pairs{};
  Execution execution{};  ///< Threads, progress and cancellation.
};

namespace detail::tree_shap {
LIMPID_DEFERRED
class Engine;
LIMPID_DEFERRED
class Encoding;
LIMPID_DEFERRED
struct Narrowed;
}  // namespace detail::tree_shap

/// Exact SHAP values of a tree model, in double precision and at any depth (Lundberg and others, 2020).
///
///     const limpid::TreeShap explainer(model);
///     const limpid::ShapValues shap = explainer.explain(X);
///     shap(3, "age");  // What age adds to the margin of row 3.
///
/// The model is a `TreeEnsemble`, or any model with `trees` in its description, which also gives the results their
/// names and classes. Such a model is compared with its trees once, on the first rows that the explainer sees. On the
/// margin, it is enough that the description's `margin` has trees.
///
/// Trees may also stand behind an encoding, as CatBoost's counters do (`EncodedTrees`). The rows, the background and
/// the results then still have the model's own columns. A combination of several columns plays as one, and its value is
/// divided equally among them; `about.settings` then says so under "credit". Such values add up, but are not the
/// columns' Shapley values, and Banzhaf values and interactions are refused.
///
/// An explainer owns all that it needs, and copies are cheap. Any number of threads may use it at once. It takes no
/// lock, so a process may fork while they do.
class TreeShap {
 public:
  /// Makes a path-dependent explainer: an absent feature follows both branches of a split, weighted by their training
  /// covers. It keeps the model as `described` does, so pass `std::ref(model)` for one that should not be copied.
  /// @throws InvalidArgument if the model lacks trees or `Tree::covers`, has linear leaves, or does not fit an option.
  template <Model M>
  explicit TreeShap(M&& model, const TreeShapOptions& options = {}) {
    using Type = std::remove_cvref_t<M>;
    if constexpr (detail::call::is_its_own_trees<Type>) {
      use_covers(ModelTraits<Type>::describe(model), options);  // There is nothing else to keep or to compare.
    } else {
      keep_and_use_covers(described(std::forward<M>(model)), options);
    }
  }

  /// Makes an interventional explainer: an absent feature takes its value from a row of `background`, and the values
  /// are averaged over all of those rows. It keeps the model's trees and a copy of the background.
  /// @throws InvalidArgument if the model lacks trees or has linear leaves, or the background or an option does not
  /// fit it; and ModelError if the model disagrees with its trees.
  template <Model M>
  TreeShap(M&& model, DataView background, const TreeShapOptions& options = {}) {
    use_background(ModelRef(model), background, options);
  }

  /// Does the same for a sparse background, of which it keeps only the columns that the trees read. Its results then
  /// have just those as players, as for sparse rows, even if the rows are dense.
  template <Model M>
  TreeShap(M&& model, const SparseView& background, const TreeShapOptions& options = {}) {
    use_sparse_background(ModelRef(model), background, options);
  }

  /// Returns the number of values for each row and output: the features, with each group counted once.
  /// `ShapValues::features()` is the same number.
  [[nodiscard]] Index players() const { return empty_.features(); }

  /// Returns the number of the model's outputs.
  [[nodiscard]] Index outputs() const { return empty_.outputs(); }

  /// Returns the output when no feature is known, on the scale of the values.
  /// @throws InvalidArgument if the model has no such output.
  [[nodiscard]] double base_value(Index output = 0) const { return empty_.base_value(output); }

  /// Returns the values of every row of `data`. The number of rows can change their last bits; threads and
  /// earlier calls cannot. The first call with few rows prepares the tables of `explain_row`, unless it is the only
  /// one.
  /// @throws InvalidArgument if the data is empty or has the wrong number of columns, or a path of a tree tests over
  /// 2,000 players; ModelError if the model disagrees with its trees; and Cancelled.
  LIMPID_ENTRY
  [[nodiscard]] ShapValues explain(DataView data, const ExplainOptions& options = {}) const&;

  /// Calls `receive(first_row, values)` for consecutive blocks of rows, on the calling thread, so that memory does not
  /// depend on the number of rows. Row 0 of `values` is row `first_row` of `data`, and `values` is overwritten after
  /// each call. It throws as `explain` does.
  LIMPID_ENTRY
  void explain_blocks(DataView data, const std::function<void(Index, const ShapValues&)>& receive,
                      const ExplainOptions& options = {}) const&;

  /// Writes one row's `outputs() * players()` values to `out`, output after output. This is the call for services.
  ///
  /// The first call prepares tables of at most 32 MB. Make it at start-up, since threads that arrive before it ends
  /// prepare their own. Later calls allocate nothing, unless more threads than ever before are inside at once, or the
  /// explainer has an encoding that does or a sparse background.
  /// @throws InvalidArgument unless `row` is one row and `out` has that size, and otherwise as `explain` does.
  LIMPID_ENTRY
  void explain_row(DataView row, std::span<double> out) const;

  /// Does the same for a temporary vector or array, without the allocation by which a `DataView` would keep it.
  template <class Temporary>
    requires FloatArray<Temporary> || EigenDense<Temporary>
  void explain_row(const Temporary&& row, std::span<double> out) const {
    explain_row(DataView(row), out);
  }

  /// Returns the values of every row and the interaction values of pairs of players, on the margin. They take
  /// rows * outputs * pairs numbers. Among more than 256 players, pairs that no path of a tree joins take none.
  /// @throws InvalidArgument if the explainer is on the prediction scale of a model with a link, the credit of a
  /// combination is shared, or a pair is not two different players; and otherwise as `explain` does.
  LIMPID_ENTRY
  [[nodiscard]] ShapInteractions interactions(DataView data, const InteractionOptions& options = {}) const;

  /// These three do the same for sparse rows, at a cost that does not depend on the columns that no tree reads. The
  /// result's players are the columns that are read, and looking up any other gives 0. An absent value is what
  /// `EnsembleParts::absent` says. They also throw InvalidArgument if the trees stand behind an encoding.
  LIMPID_ENTRY
  [[nodiscard]] ShapValues explain(const SparseView& data, const ExplainOptions& options = {}) const&;
  LIMPID_ENTRY
  void explain_blocks(const SparseView& data, const std::function<void(Index, const ShapValues&)>& receive,
                      const ExplainOptions& options = {}) const&;
  LIMPID_ENTRY
  [[nodiscard]] ShapInteractions interactions(const SparseView& data, const InteractionOptions& options = {}) const;

  /// A temporary explainer makes the same calls with `ExplainOptions::is_only_call`, if there are several rows.
  LIMPID_DEFERRED
  [[nodiscard]] ShapValues explain(DataView data, const ExplainOptions& options = {}) const&& {
    return explain(data, detail::for_temporary(options, data.rows()));
  }
  LIMPID_DEFERRED
  [[nodiscard]] ShapValues explain(const SparseView& data, const ExplainOptions& options = {}) const&& {
    return explain(data, detail::for_temporary(options, data.rows()));
  }
  LIMPID_DEFERRED
  void explain_blocks(DataView data, const std::function<void(Index, const ShapValues&)>& receive,
                      const ExplainOptions& options = {}) const&& {
    explain_blocks(data, receive, detail::for_temporary(options, data.rows()));
  }
  LIMPID_DEFERRED
  void explain_blocks(const SparseView& data, const std::function<void(Index, const ShapValues&)>& receive,
                      const ExplainOptions& options = {}) const&& {
    explain_blocks(data, receive, detail::for_temporary(options, data.rows()));
  }

 private:
  friend struct detail::Access;

  // These are separate so that a program compiles only what its own models and games need.
  LIMPID_ENTRY
  void use_covers(const ModelDescription& model, const TreeShapOptions& options);
  LIMPID_ENTRY
  void keep_and_use_covers(const ModelRef& model, const TreeShapOptions& options);
  LIMPID_ENTRY
  void use_background(const ModelRef& model, const DataView& background, const TreeShapOptions& options);
  LIMPID_ENTRY
  void use_sparse_background(const ModelRef& model, const SparseView& background, const TreeShapOptions& options);

  /// Returns the rows as the engine takes them. They must fit the model, which must answer them as its trees do.
  LIMPID_ENTRY
  [[nodiscard]] DataView fitted(const char* function, const DataView& data) const;

  LIMPID_ENTRY
  [[nodiscard]] Index rows_per_block() const;

  /// Returns the explainer for sparse rows, which the first call makes.
  LIMPID_ENTRY
  [[nodiscard]] const detail::tree_shap::Narrowed<>& narrowed(const SparseView& data) const;

  using SharedNarrowed = std::shared_ptr<const detail::tree_shap::Narrowed<>>;
  using NarrowedSlot = detail::MadeOnDemand<SharedNarrowed>;

  std::shared_ptr<const detail::tree_shap::Engine<>> inside_;
  // This is null if the trees read the model's columns.
  std::shared_ptr<const detail::tree_shap::Encoding<>> encoding_;
  Index features_ = 0;  // The model takes this many columns.
  ShapValues empty_;    // This is a result without rows, which every call starts from.
  // The values that rows may not have, by the column numbers of what `fitted` returns.
  List<ExcludedValues> excluded_;
  // This holds the model and compares it with its trees. It is empty if there is nothing to compare.
  std::function<void(const char* function, const DataView& rows)> require_agreement_;
  std::shared_ptr<NarrowedSlot> narrowed_ = std::make_shared<NarrowedSlot>();
  // After a sparse background the engine takes only the columns that are read, and this picks them from dense rows.
  std::function<Matrix(const DataView& rows)> narrow_rows_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/tree_shap/sparse_rows_impl.hpp>
#include <limpid/detail/tree_shap/tree_shap_impl.hpp>
#endif
