#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/outputs/merged_trees.hpp>
#include <limpid/detail/outputs/recoding.hpp>
#include <limpid/models/average.hpp>

namespace limpid {
namespace detail::outputs {

/// Takes over a fact that one member states, and requires it to agree with what the earlier ones have stated.
template <class Fact>
void agree_on(const char* what, Fact& shared, const Fact& own, Index member) {
  if (own == Fact{}) return;
  if (shared != Fact{} && shared != own) fail("average", "model ", member, " differs from an earlier one in ", what);
  shared = own;
}

/// Returns the feature that holds for both. A model that never split on a column may know less about it than another.
LIMPID_DEFERRED
[[nodiscard]] Feature shared_feature(const Schema& shared, const Schema& own, Index j, Index member) {
  const bool knows_more = shared[j].labels.empty() && own[j].kind != Kind::continuous;
  Feature feature = knows_more ? own[j] : shared[j];
  feature.name = shared[j].name;
  feature.sensitive = shared[j].sensitive || own[j].sensitive;
  if (shared[j].monotone != own[j].monotone) feature.monotone = Direction::any;
  agree_on(concat("the name of column ", j).c_str(), feature.name, own[j].name, member);
  if (shared[j].labels.empty() || own[j].labels.empty()) return feature;

  if (own[j].hashed != feature.hashed || (feature.ordered && own[j].labels != feature.labels)) {
    fail("average", "model ", member, " differs from an earlier one in the labels of '", shared.name(j), "'");
  }
  const List<Index> codes = codes_in(shared, j, own[j].labels);
  for (Index i = 0; i < codes.size(); ++i) {
    if (codes[i] < 0) feature.labels.push_back(own[j].labels[i]);
  }
  // An unseen label has an answer only if every model that knows the labels has the same way with it.
  if (own[j].unseen != feature.unseen) feature.unseen = UnseenLabel::error;
  return feature;
}

LIMPID_DEFERRED
[[nodiscard]] Schema shared_schema(const Schema& shared, const Schema& own, Index member) {
  if (own.empty() || shared.empty()) return own.empty() ? shared : own;
  if (shared == own) return shared;
  List<Feature> features;
  for (Index j = 0; j < shared.size(); ++j) features.push_back(shared_feature(shared, own, j, member));
  List<Group> groups = shared.groups();
  agree_on("its groups of columns", groups, own.groups(), member);
  return Schema(std::move(features), std::move(groups));
}

/// Returns the columns that some model reads, or nothing if one may read any.
LIMPID_DEFERRED
[[nodiscard]] FeatureList read_by_any(const List<ModelRef>& models, const ModelDescription& shared) {
  if (shared.features == 0) return {};
  List<char> is_read(shared.features);
  for (const ModelRef& model : models) {
    const ModelDescription& own = model.description();
    if (own.reads.empty() && own.trees.get() == nullptr) return {};
    for (const Index j : find_columns("average", own.reads, shared.schema, shared.features)) is_read[j] = 1;
  }
  FeatureList reads;
  for (Index j = 0; j < shared.features; ++j) {
    if (is_read[j] != 0) reads.emplace_back(j);
  }
  return reads;
}

/// Returns what holds for the mean of the models.
LIMPID_DEFERRED
[[nodiscard]] ModelDescription shared_description(const List<ModelRef>& models) {
  const ModelDescription& first = models[0].description();
  ModelDescription shared{.scale = first.scale, .settings = first.settings, .missing_value = first.missing_value};
  for (Index m = 0; m < models.size(); ++m) {
    const ModelDescription& own = models[m].description();
    agree_on("its number of columns", shared.features, own.features > 0 ? own.features : own.schema.size(), m);
    agree_on("its number of outputs", shared.outputs, own.outputs, m);
    agree_on("its task", shared.task, own.task, m);
    agree_on("its classes", shared.classes, own.classes, m);
    agree_on("its unit", shared.unit, own.unit, m);
    agree_on("its cutoff", shared.cutoff, own.cutoff, m);
    shared.schema = shared_schema(shared.schema, own.schema, m);
    if (own.scale != shared.scale) fail("average", "some of the models give margins, and others predictions");
    if (own.missing_value != shared.missing_value) shared.missing_value.reset();
    std::erase_if(shared.settings, [&](const Setting& setting) {
      return std::none_of(own.settings.begin(), own.settings.end(), [&](const Setting& other) {
        return other.name == setting.name && other.number == setting.number && other.text == setting.text;
      });
    });
    shared.excluded.insert(shared.excluded.end(), own.excluded.begin(), own.excluded.end());
    shared.rounding += own.rounding / static_cast<double>(models.size());
    shared.relative_rounding = std::max(shared.relative_rounding, own.relative_rounding);
  }
  shared.reads = read_by_any(models, shared);
  return shared;
}

LIMPID_DEFERRED
[[nodiscard]] Matrix mean_prediction(const List<ModelRef>& models, const List<List<Recoding>>& codes,
                                     const Matrix& rows) {
  Matrix sum;
  Matrix own;
  Matrix recoded;
  for (Index m = 0; m < models.size(); ++m) {
    if (!codes[m].empty()) recoded = rows;
    for (const Recoding& recoding : codes[m]) recoding.apply(recoded);
    const Matrix& given = codes[m].empty() ? rows : recoded;
    call::ModelCalls<>("average", models[m], given, Schema()).predict(given, m == 0 ? sum : own);
    if (m == 0) continue;
    call::require_same_outputs("average", sum.cols(), own.cols());
    sum += own;
  }
  sum /= static_cast<double>(models.size());
  return sum;
}

}  // namespace detail::outputs

LIMPID_ENTRY
ModelRef average(const List<ModelRef>& models) {
  using namespace detail::outputs;
  if (models.empty()) detail::fail("average", "there are no models");
  if (models.size() == 1) return models[0];
  ModelDescription facts = shared_description(models);
  List<List<Recoding>> codes;
  bool share_codes = true;
  for (Index m = 0; m < models.size(); ++m) {
    codes.push_back(recodings(facts.schema, models[m].description().schema, m));
    if (!codes.back().empty()) share_codes = false;
  }
  if (!share_codes || !can_merge(models)) {
    if (share_codes) facts.members = [models] { return models; };
    return described([models, codes](const Matrix& rows) { return mean_prediction(models, codes, rows); }, facts);
  }

  const TreeEnsemble merged = merged_trees(models, facts);
  facts.trees = merged;
  const auto predict = [models, merged](const Matrix& rows) {
    // The merged trees stand for a model only if its own do, and opening a line to it compares the two.
    for (const ModelRef& model : models) {
      static_cast<void>(detail::call::ModelCalls<>("average", model, rows, Schema()));
    }
    return merged.predict(rows);
  };
  return described(predict, facts);
}

}  // namespace limpid
