#pragma once
#include <limpid/core/model.hpp>
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/call/model_calls.hpp>

namespace limpid {
namespace detail::call {

LIMPID_ENTRY
std::shared_ptr<const ErasedModel> complete(std::function<void(const Matrix&, Matrix&)> predict,
                                            ModelDescription description, bool trees_agree) {
  const auto erased = std::make_shared<ErasedModel>();
  erased->predict = std::move(predict);
  erased->description = completed(std::move(description));
  erased->trees_agree = trees_agree;
  return erased;
}

LIMPID_ENTRY
std::shared_ptr<const ErasedModel> redescribe(const ErasedModel& model, const ModelDescription& facts,
                                              std::shared_ptr<const void> owner, const ErasedModel* origin) {
  const auto erased = std::make_shared<ErasedModel>();
  erased->predict = model.predict;
  erased->description = completed(overlaid(model.description, facts));
  if (auto& margin = erased->description.margin) {
    // The margin may refer to the model, and so shares in owning it.
    const auto owners = std::make_shared<std::pair<ModelRef, std::shared_ptr<const void>>>(*margin, owner);
    const ModelDescription changes = changes_to_margin(model.description, margin->description(), facts);
    margin =
        std::make_shared<const ModelRef>(Access::make<ModelRef>(redescribe(Access::inside(*margin), changes, owners)));
  }
  erased->owner = std::move(owner);
  erased->origin = origin != nullptr ? origin : model.origin;
  erased->trees_agree = model.trees_agree && facts.trees.get() == nullptr && !facts.encoded;
  return erased;
}

}  // namespace detail::call

LIMPID_ENTRY
Matrix ModelRef::predict(DataView data, const Execution& execution) const {
  return detail::call::ModelCalls<>("ModelRef::predict", *inside_, data, Schema()).predict_all(data, execution);
}

}  // namespace limpid
