#pragma once
#include <limpid/detail/sparse/narrow_subject.hpp>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/shap/tree_shap.hpp>

// An explainer hands sparse rows to a second one, which has the narrow model of detail/sparse but the wide players.
namespace limpid {
namespace detail::tree_shap {

template <class...>
struct Narrowed {
  std::shared_ptr<const sparse::Narrowing<>> narrowing;
  TreeShap explainer;
};

/// Returns the same game on the narrow columns.
LIMPID_DEFERRED
[[nodiscard]] TreeGame narrow_game(const TreeGame& wide, const sparse::Narrowing<>& narrowing) {
  const Players players =
      Players::grouped(sparse::narrow_schema(narrowing, wide.players.schema()), narrowing.columns().size());
  TreeGame game{.model = sparse::narrow_trees_of(wide.model),
                .players = players,
                .attribution = wide.attribution,
                .is_rescaled = wide.is_rescaled,
                .base_margins = wide.base_margins,
                .background_weights = wide.background_weights,
                .mean_offset = wide.mean_offset,
                .strata = wide.strata};
  for (const Index column : narrowing.columns()) {
    const auto first = wide.background_columns.begin() + column * wide.background_rows();
    game.background_columns.insert(game.background_columns.end(), first, first + wide.background_rows());
  }
  return game;
}

}  // namespace detail::tree_shap

LIMPID_ENTRY
void TreeShap::use_sparse_background(const ModelRef& model, const SparseView& background,
                                     const TreeShapOptions& options) {
  const detail::sparse::NarrowSubject<> subject("TreeShap", model, options.scale, options.schema);
  TreeShapOptions narrow_options = options;
  narrow_options.schema = {};
  use_background(subject.model(), subject.rows("background", background), narrow_options);
  subject.widen(empty_);

  const auto narrowed = std::make_shared<const detail::tree_shap::Narrowed<>>(
      detail::tree_shap::Narrowed<>{.narrowing = subject.narrowing(), .explainer = *this});
  narrowed_ = std::make_shared<NarrowedSlot>();  // The copy above keeps the old slot, so that neither owns itself.
  static_cast<void>(narrowed_->get([&] { return std::make_unique<SharedNarrowed>(narrowed); }));
  features_ = subject.narrowing()->wide_features();
  narrow_rows_ = [narrowing = subject.narrowing()](const DataView& rows) {
    return narrowing->dense("TreeShap", "data", rows);
  };
}

LIMPID_ENTRY
const detail::tree_shap::Narrowed<>& TreeShap::narrowed(const SparseView& data) const {
  using namespace detail::tree_shap;
  const char* const function = "TreeShap";
  return *narrowed_->get([&] {
    if (encoding_) detail::sparse::refuse_model(function);
    const auto& narrowing = detail::sparse::narrowing_of(inside_->game().model);
    if (require_agreement_) require_agreement_(function, detail::sparse::wide_sample(function, *narrowing, data));
    TreeShap narrow = *this;
    narrow.inside_ = std::make_shared<Engine<>>(narrow_game(inside_->game(), *narrowing), inside_->kernels());
    narrow.features_ = narrowing->columns().size();
    narrow.empty_.players =
        detail::sparse::wide_players(*narrowing, narrow.inside_->game().players, empty_.players.schema());
    narrow.empty_.about.settings.push_back(detail::sparse::columns_setting(*narrowing));
    narrow.excluded_ = detail::sparse::narrow_excluded(function, *narrowing, excluded_);
    narrow.require_agreement_ = nullptr;
    narrow.narrowed_ = nullptr;
    return std::make_unique<SharedNarrowed>(
        std::make_shared<const Narrowed<>>(Narrowed<>{.narrowing = narrowing, .explainer = std::move(narrow)}));
  });
}

LIMPID_ENTRY
ShapValues TreeShap::explain(const SparseView& data, const ExplainOptions& options) const& {
  const auto& [narrowing, explainer] = narrowed(data);
  return explainer.explain(DataView(narrowing->dense("TreeShap", "data", data)), options);
}

LIMPID_ENTRY
void TreeShap::explain_blocks(const SparseView& data, const std::function<void(Index, const ShapValues&)>& receive,
                              const ExplainOptions& options) const& {
  const auto& [narrowing, explainer] = narrowed(data);
  const SparseRows picked = narrowing->pick("TreeShap", "data", data);
  const Index block_rows = explainer.rows_per_block();
  const Index blocks = detail::ceil_div(data.rows(), block_rows);
  for (Index block = 0; block < blocks; ++block) {
    const Index first = block * block_rows;
    const DataView rows = narrowing->dense(picked, first, std::min(block_rows, data.rows() - first));
    receive(first, explainer.explain(rows, detail::tree_shap::for_block(options, block, blocks)));
  }
}

LIMPID_ENTRY
ShapInteractions TreeShap::interactions(const SparseView& data, const InteractionOptions& options) const {
  const auto& [narrowing, explainer] = narrowed(data);
  return explainer.interactions(DataView(narrowing->dense("TreeShap::interactions", "data", data)), options);
}

}  // namespace limpid
