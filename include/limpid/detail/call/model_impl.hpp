#pragma once
#include <limpid/core/model.hpp>
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/call/model_calls.hpp>

namespace limpid {
namespace detail::call {

/// Makes the model take larger batches than its description allows in parts. Every call of a model passes through its
/// `predict`, so no method or wrapper has to know.
LIMPID_DEFERRED
void cap_batches(ErasedModel& model) {
  const Index most = model.description.batch_rows;
  if (most == 0) return;
  model.predict = [predict = std::move(model.predict), most](const Matrix& rows, Matrix& out) {
    if (rows.rows() <= most) return predict(rows, out);
    List<Matrix> answers(ceil_div(rows.rows(), most));
    Matrix part;
    for (Index i = 0; i < answers.size(); ++i) {
      part.resize(std::min(most, rows.rows() - i * most), rows.cols());
      std::copy_n(rows.data() + i * most * rows.cols(), part.size(), part.data());
      predict(part, answers[i]);
      check_answers("Model", answers[i], part.rows());
    }
    out = stack_answers("Model", answers, 0);
  };
}

LIMPID_ENTRY
std::shared_ptr<const ErasedModel> complete(std::function<void(const Matrix&, Matrix&)> predict,
                                            ModelDescription description, bool trees_agree) {
  const auto erased = std::make_shared<ErasedModel>();
  erased->predict = std::move(predict);
  erased->description = completed(std::move(description));
  erased->trees_agree = trees_agree;
  cap_batches(*erased);
  return erased;
}

LIMPID_ENTRY
std::shared_ptr<const ErasedModel> redescribe(const ErasedModel& model, const ModelDescription& facts,
                                              std::shared_ptr<const void> owner, const ErasedModel* origin) {
  const auto erased = std::make_shared<ErasedModel>();
  erased->predict = model.predict;
  erased->description = completed(overlaid(model.description, facts));
  if (erased->description.batch_rows != model.description.batch_rows) cap_batches(*erased);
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
