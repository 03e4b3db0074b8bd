#pragma once
#include <limpid/detail/pipeline/assembly.hpp>
#include <limpid/detail/pipeline/sources.hpp>
#include <limpid/detail/pipeline/wiring.hpp>
#include <limpid/detail/sparse/narrow_subject.hpp>
#include <limpid/models/pipeline.hpp>

// encoder.hpp is the guide to this engine.
namespace limpid {

LIMPID_ENTRY
void Pipeline::assemble(const ModelRef& model, PipelineSteps steps) {
  using namespace detail::pipeline;
  const ModelDescription& inner = model.description();
  const TreeEnsemble* const trees = detail::trees::any_trees_of(inner);
  ModelDescription as_mean;  // Input steps before a mean are the mean of those steps before each member.
  if (inner.members && steps.outputs.empty()) {
    as_mean.members = [model, steps] {
      List<ModelRef> members = model.description().members();
      for (ModelRef& member : members) member = described(Pipeline(member, steps));
      return members;
    };
  }
  const Back back = back_of(inner, std::move(steps.outputs), steps.meaning);
  const Direction of_outputs = detail::outputs::direction_of(Link{.steps = back.steps});
  const auto front = std::make_shared<Front>();
  std::optional<StretchFinder<>> finder;
  if (steps.inputs.empty()) {
    front->schema = sources_without_steps(steps.schema, inner.schema, of_outputs);
    front->excluded = inner.excluded;
    if (inner.features > 0) detail::require_schema_fits(class_name, front->schema, inner.features);
  } else {
    front->encoder = Wiring<>(steps.schema, std::move(steps.inputs)).encoder_for(inner);
    const Encoder<>& encoder = *front->encoder;
    front->schema = sources_of(steps.schema, encoder, inner, of_outputs);
    front->excluded = ExclusionFinder<>(encoder, finder.emplace(encoder))
                          .find(inner, slots_read(inner, encoder), /*takes_infinity=*/trees != nullptr);
  }
  if (steps.source.empty() && trees != nullptr) steps.source = trees->parts().source;
  ModelRef whole = Assembly<>(front, finder ? &*finder : nullptr, model, back).whole();
  if (as_mean.members) whole = described(whole, as_mean);
  inside_ = std::make_shared<const Inside>(Inside{whole, front, std::move(steps.source)});
}

LIMPID_ENTRY
Matrix Pipeline::predict(DataView data, const Execution& execution) const {
  // Opening the line refuses excluded values, which the folded trees would answer.
  const detail::call::ModelCalls<> calls("Pipeline::predict", inside_->whole, data, Schema());
  const TreeEnsemble* const folded = description().trees.get();
  return folded != nullptr ? folded->predict(data, execution) : calls.predict_all(data, execution);
}

LIMPID_ENTRY
Matrix Pipeline::predict(const SparseView& data, const Execution& execution) const {
  detail::sparse::NarrowSubject<>("Pipeline::predict", inside_->whole, Scale::prediction, Schema()).check_data(data);
  return description().trees.get()->predict(data, execution);
}

LIMPID_ENTRY
Matrix Pipeline::transform(DataView data) const {
  const char* const function = "Pipeline::transform";
  Matrix columns;
  if (inside_->front->encoder) {
    detail::pipeline::encode(function, *inside_->front, data, columns);
  } else {
    detail::require_columns(function, "data", data, features() > 0 ? features() : data.cols());
    columns.resize(data.rows(), data.cols());
    data.copy_to(columns.data());
  }
  return columns;
}

LIMPID_ENTRY
Pipeline Pipeline::margin() const {
  const char* const function = "Pipeline::margin";
  if (!has_margin(description())) {
    detail::fail(function, "the model describes no margin, and there are no output steps to set aside");
  }
  Inside inside = *inside_;
  inside.whole = detail::trees::margin_model(function, inside.whole);
  Pipeline raw = *this;
  raw.inside_ = std::make_shared<const Inside>(std::move(inside));
  return raw;
}

}  // namespace limpid
