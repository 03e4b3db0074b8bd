#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/counterfactual/target.hpp>
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/outputs/row_errors.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/rounding.hpp>
#include <limpid/models/margin.hpp>

namespace limpid::detail::counterfactual {

/// Judges rows by their margins, for a model whose link has output steps. Its predictions hide two things:
///
/// - On a flat part of a calibration no single move gains anything, while the margin still moves. The default search
///   therefore *steers* by it, if there is one output and the link goes one way.
/// - The model's `rounding` is that of the steepest part. From the margin follows each row's own, which is far less.
LIMPID_DEFERRED
class MarginGuide {
 public:
  /// Returns a guide if it helps in either way. The arguments must outlive it.
  [[nodiscard]] static std::optional<MarginGuide> of(const ModelRef& model, const call::ModelCalls<>& calls,
                                                     const Target& target, bool may_steer) {
    const ModelDescription& facts = model.description();
    const Link* const link = trees::link_of(facts);
    if (link == nullptr || link->steps.empty() || facts.scale != Scale::prediction || !has_margin(facts)) {
      return std::nullopt;
    }
    MarginGuide guide(trees::margin_model(calls.function(), model), *link, calls, target);
    guide.find_drift(facts);
    if (may_steer && guide.outputs_ == 1 && outputs::direction_of(*link) != Direction::any) guide.find_edge();
    return guide.drift_ || guide.edge_ ? std::optional(guide) : std::nullopt;
  }

  /// Returns the margins of the rows that `write` makes, and counts them as predictions of the model.
  [[nodiscard]] Matrix predict_each(Index rows, const std::function<void(Index, double*)>& write,
                                    const Execution& execution) const {
    calls_->count(rows);
    return call::ModelCalls<>(calls_->function(), margin_, calls_->data(), calls_->schema())
        .predict_each(rows, write, execution);
  }

  [[nodiscard]] Verdict judge(const double* margins) const {
    List<double> answers(margins, margins + outputs_);
    const Target target = finish(answers);
    Verdict verdict = target.judge(answers.data());
    if (edge_) verdict.lead = must_rise_ ? *margins - *edge_ : *edge_ - *margins;
    return verdict;
  }

  /// Returns the target with the rounding that holds for one row.
  [[nodiscard]] Target target_at(const List<double>& row) const {
    const Matrix margins = margin_.predict(DataView(row.data(), 1, row.size()));
    List<double> answers(margins.data(), margins.data() + outputs_);
    return finish(answers);
  }

 private:
  MarginGuide(ModelRef margin, const Link& link, const call::ModelCalls<>& calls, const Target& target)
      : margin_(std::move(margin)), link_(&link), calls_(&calls), target_(&target), outputs_(calls.outputs()) {}

  /// A rounding that does not follow from the margin's is the user's own statement, and holds for every row.
  void find_drift(const ModelDescription& facts) {
    const outputs::Rounding raw{margin_.description().rounding, margin_.description().relative_rounding};
    const outputs::Rounding bound = trees::rounding_after(*link_, outputs_, raw);
    if (raw.at(1) > 0 && facts.rounding == bound.absolute && facts.relative_rounding == bound.relative) {
      drift_ = trees::drift_before_steps(*link_, outputs_, raw);
    }
  }

  void find_edge() {
    const auto is_past_edge = [&](double margin) {
      const Verdict verdict = judge(&margin);
      return verdict.meets_target || verdict.overshoots();
    };
    // No model has such a margin, and a straight line through it does not overflow yet.
    constexpr double largest = 1e30;
    must_rise_ = is_past_edge(largest);
    if (is_past_edge(-largest) == must_rise_) return;
    const double last = math::last_where(-largest, largest, [&](double m) { return is_past_edge(m) != must_rise_; });
    edge_ = must_rise_ ? last : std::nextafter(last, infinity);
  }

  /// Turns a row's margins into its predictions, and returns the target with the rounding that holds for them.
  [[nodiscard]] Target finish(List<double>& values) const {
    if (!drift_) {
      link_->apply(values.data(), outputs_);
      return *target_;
    }
    Link{link_->kind, link_->scale}.apply(values.data(), outputs_);
    List<double> errors(outputs_);
    for (Index k = 0; k < outputs_; ++k) errors[k] = drift_->at(values[k]);
    outputs::follow_steps(link_->steps, outputs::function_roundoff, values.data(), errors.data(), outputs_);
    return target_->with_rounding(*std::max_element(errors.begin(), errors.end()));
  }

  ModelRef margin_;
  const Link* link_;
  const call::ModelCalls<>* calls_;
  const Target* target_;
  Index outputs_;
  std::optional<outputs::Drift> drift_;  // The error before the steps, if each row gets its own rounding.
  std::optional<double> edge_;           // If it steers, the last margin that is not past the target's near edge.
  bool must_rise_ = false;
};

}  // namespace limpid::detail::counterfactual
