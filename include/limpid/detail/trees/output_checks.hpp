#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/outputs/steps.hpp>
#include <limpid/models/link.hpp>

// Checks what the parts of a model, of trees or of any other kind, say about its outputs.
namespace limpid::detail::trees {

LIMPID_DEFERRED
void check_link(const char* function, const Link& link, Index outputs) {
  if (!std::isfinite(link.scale)) fail(function, "the link's scale is ", link.scale);
  if (link.kind == LinkKind::mean_and_variance && outputs != 2) {
    fail(function, "a mean and a variance are 2 outputs, not ", outputs);
  }
  outputs::check_steps(function, link.steps, outputs);
}

LIMPID_DEFERRED
void check_meaning(const char* function, const OutputMeaning& meaning, Index outputs) {
  const Task task = call::task_with_classes(meaning.task, meaning.classes.size());
  call::require_classes_fit(function, {.task = task, .classes = meaning.classes}, outputs);
  List<std::string> classes = meaning.classes;
  std::sort(classes.begin(), classes.end());
  const auto repeated = std::adjacent_find(classes.begin(), classes.end());
  if (repeated != classes.end()) fail(function, "the class '", *repeated, "' repeats");
  if (meaning.cutoff && !std::isfinite(*meaning.cutoff)) fail(function, "the cutoff is ", *meaning.cutoff);
}

}  // namespace limpid::detail::trees
