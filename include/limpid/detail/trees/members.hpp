#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/models/ensemble.hpp>

// Lets a method work on the models that one is the mean of.
namespace limpid::detail::trees {

/// Returns the models that `model` claims to be the mean of, or none.
LIMPID_DEFERRED
[[nodiscard]] List<ModelRef> members_of(const ModelDescription& model) {
  List<ModelRef> members = model.members ? model.members() : List<ModelRef>();
  // What has been said of the mean's columns since it was made holds for its members too.
  for (ModelRef& member : members) member = described(member, call::inherited_facts(model));
  return members;
}

/// Compares a model with the mean of the members that it claims to have.
LIMPID_DEFERRED
void require_members_agree(const char* function, const call::ErasedModel& model, const List<ModelRef>& members,
                           const DataView& data) {
  const call::ComparedRows compared = call::compared_rows(data);
  Matrix mean = members[0].predict(compared.rows);
  Matrix sizes = mean.cwiseAbs();
  for (Index m = 1; m < members.size(); ++m) {
    const Matrix own = members[m].predict(compared.rows);
    call::require_same_outputs(function, mean.cols(), own.cols());
    mean += own;
    sizes = sizes.cwiseMax(own.cwiseAbs());
  }
  mean /= static_cast<double>(members.size());
  call::require_claim_holds(function, model, compared,
                            {.member = "members", .parts = "members", .answers = mean, .sizes = sizes});
}

}  // namespace limpid::detail::trees
