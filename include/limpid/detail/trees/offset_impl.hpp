#pragma once
#include <algorithm>
#include <limpid/detail/checks.hpp>
#include <limpid/models/offset.hpp>

namespace limpid {

LIMPID_ENTRY
TreeEnsemble with_offset(const TreeEnsemble& trees, const std::string& name) {
  const char* const function = "with_offset";
  if (trees.parts().offset == Offset::last_column) detail::fail(function, "the model has an offset already");
  if (trees.parts().link.kind == LinkKind::softmax) {
    detail::fail(function, "an offset that all classes share has no effect on their probabilities");
  }
  if (trees.schema().find(name, trees.features()) >= 0) {
    detail::fail(function, "the model has a feature named '", name, "'; give the offset a column and name of its own");
  }

  EnsembleParts parts = trees.parts();
  if (parts.offset == Offset::replaces_base) std::fill(parts.base.begin(), parts.base.end(), 0.0);
  parts.offset = Offset::last_column;
  List<Feature> features = parts.schema.empty() ? List<Feature>(parts.features) : parts.schema.features();
  features.push_back({.name = name});
  parts.schema = Schema(std::move(features), trees.schema().groups());
  ++parts.features;

  const TreeEnsemble model(std::move(parts));
  return trees.is_margin() ? model.margin() : model;
}

}  // namespace limpid
