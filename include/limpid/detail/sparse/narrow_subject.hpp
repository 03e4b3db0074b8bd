#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/sparse/narrow_schema.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/models/margin.hpp>

// narrowing.hpp says how this folder works, and defines its words.
namespace limpid::detail::sparse {

LIMPID_COLD [[noreturn]] inline void refuse_model(const char* function) {
  fail(function,
       "sparse rows need a model that is trees on its own columns; for any other, make them dense with to_dense");
}

/// Returns a few of the narrow rows at full width, which is how a model is compared with its trees.
LIMPID_DEFERRED
[[nodiscard]] Matrix wide_sample(const Narrowing<>& narrowing, const DataView& narrow_rows) {
  constexpr Index most_values = Index{1} << 20;  // These are 8 MiB.
  const Index most_rows = std::clamp<Index>(most_values / narrowing.wide_features(), 1, call::most_compared_rows);
  Matrix rows(std::min(narrow_rows.rows(), most_rows), narrowing.wide_features());
  std::fill_n(rows.data(), rows.size(), narrowing.absent());
  for (Index r = 0; r < rows.rows(); ++r) {
    for (Index j = 0; j < narrow_rows.cols(); ++j) rows(r, narrowing.columns()[j]) = narrow_rows(r, j);
  }
  return rows;
}

LIMPID_DEFERRED
[[nodiscard]] Matrix wide_sample(const char* function, const Narrowing<>& narrowing, const SparseView& data) {
  const SparseRows picked = narrowing.pick(function, "data", data);
  return wide_sample(narrowing, narrowing.dense(picked, 0, std::min(call::most_compared_rows, picked.rows())));
}

/// Returns what a model excludes of the columns that its trees read, under their narrow numbers.
LIMPID_DEFERRED
[[nodiscard]] List<ExcludedValues> narrow_excluded(const char* function, const Narrowing<>& narrowing,
                                                   List<ExcludedValues> excluded) {
  for (ExcludedValues& entry : excluded) {
    entry.feature =
        narrowing.find(checked_index(function, "excluded feature", entry.feature, narrowing.wide_features()));
  }
  std::erase_if(excluded, [](const ExcludedValues& entry) { return entry.feature < 0; });
  return excluded;
}

/// Returns the players of a result about narrow rows as those of the wide columns.
LIMPID_DEFERRED
[[nodiscard]] Players wide_players(const Narrowing<>& narrowing, const Players& narrow, const Schema& wide) {
  return Players::read_among(wide_groups(narrowing, narrow, wide), wide, narrowing.wide_features());
}

/// Returns the setting by which such a result says that it leaves columns out.
LIMPID_DEFERRED
[[nodiscard]] Setting columns_setting(const Narrowing<>& narrowing) {
  return {"columns read", concat(narrowing.columns().size(), " of ", narrowing.wide_features())};
}

/// Any model that describes trees, narrowed for one call of a method.
LIMPID_DEFERRED
class NarrowSubject {
 public:
  /// `schema` replaces the model's own unless it is empty. On the margin, it is enough that the margin has trees.
  NarrowSubject(const char* function, const ModelRef& model, Scale scale, const Schema& schema)
      : function_(function), wide_(with_trees(function, model, scale)) {
    const ModelDescription& facts = wide_.description();
    require_schema_fits(function, schema, facts.features);
    narrowing_ = narrowing_of(*facts.trees.get());
    schema_ = schema.empty() ? facts.schema : schema;
  }

  [[nodiscard]] const std::shared_ptr<const Narrowing<>>& narrowing() const { return narrowing_; }

  /// Returns the narrow trees with all that the wide model says about itself.
  [[nodiscard]] ModelRef model() const {
    const ModelDescription& wide = wide_.description();
    ModelDescription facts{.task = wide.task, .unit = wide.unit, .cutoff = wide.cutoff, .scale = wide.scale};
    facts.schema = narrow_schema(*narrowing_, schema_);
    facts.classes = wide.classes;
    facts.settings = wide.settings;
    facts.missing_value = wide.missing_value;
    facts.excluded = narrow_excluded(function_, *narrowing_, wide.excluded);
    return described(narrow_trees_of(*wide.trees.get()), facts);
  }

  /// Returns the narrow rows of a `SparseView` or a `DataView`, and compares the model with its trees on them.
  template <class View>
  [[nodiscard]] Matrix rows(const char* name, const View& data) const {
    Matrix narrow = narrowing_->dense(function_, name, data);
    const call::ErasedModel& erased = Access::inside(wide_);
    if (!call::are_trees_proven(erased)) call::require_trees_agree(function_, erased, wide_sample(*narrowing_, narrow));
    return narrow;
  }

  /// Refuses the values that the model excludes and compares it with its trees, without keeping any dense rows.
  void check_data(const SparseView& data) const {
    require_none_excluded(data);
    const call::ErasedModel& erased = Access::inside(wide_);
    if (!call::are_trees_proven(erased))
      call::require_trees_agree(function_, erased, wide_sample(function_, *narrowing_, data));
  }

  /// Returns the narrow columns among those that the keys name.
  [[nodiscard]] List<Index> columns(const FeatureList& keys) const {
    List<Index> narrow;
    for (const Index column : find_columns(function_, keys, schema_, narrowing_->wide_features())) {
      if (const Index position = narrowing_->find(column); position >= 0) narrow.push_back(position);
    }
    if (narrow.empty() && !keys.empty()) fail(function_, "no tree reads any of the listed features");
    return narrow;
  }

  /// Makes a result about the narrow columns one about the wide ones. If only some were to play, the result cannot
  /// tell the others from unread ones, and so answers for neither.
  template <class Result>
  void widen(Result& result, bool everyone_plays = true) const {
    result.players = everyone_plays ? wide_players(*narrowing_, result.players, schema_)
                                    : Players(wide_groups(*narrowing_, result.players, schema_), schema_);
    result.about.settings.push_back(columns_setting(*narrowing_));
  }

 private:
  void require_none_excluded(const SparseView& data) const {
    constexpr Index block_values = Index{1} << 15;  // 256 KB, half of a usual L2 cache.
    const List<ExcludedValues> excluded = narrow_excluded(function_, *narrowing_, wide_.description().excluded);
    if (excluded.empty()) return;
    const Schema names = narrow_schema(*narrowing_, schema_);
    const SparseRows picked = narrowing_->pick(function_, "data", data);
    const Index step = ceil_div(block_values, picked.cols());
    for (Index first = 0; first < picked.rows(); first += step) {
      const Matrix rows = narrowing_->dense(picked, first, std::min(step, picked.rows() - first));
      call::require_none_excluded(function_, excluded, names, rows);
    }
  }

  [[nodiscard]] static ModelRef with_trees(const char* function, const ModelRef& model, Scale scale) {
    const ModelDescription& facts = model.description();
    if (facts.trees.get() != nullptr) return model;
    if (scale != Scale::margin || !facts.margin || facts.margin->description().trees.get() == nullptr) {
      refuse_model(function);
    }
    return trees::margin_model(function, model);
  }

  const char* function_;
  ModelRef wide_;
  std::shared_ptr<const Narrowing<>> narrowing_;
  Schema schema_;
};

}  // namespace limpid::detail::sparse
