#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/counterfactual/target.hpp>
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/models/margin.hpp>

namespace limpid::detail::counterfactual {

/// On a flat part of a calibration no single move gains anything. The margin behind it still moves, so the default
/// search measures its leads there. Whether a row meets the target is still decided by its prediction.
LIMPID_DEFERRED
class MarginGuide {
 public:
  /// Returns a guide if the model has one output, which steps make from its margin in one direction. The model, its
  /// line and the target must outlive it.
  [[nodiscard]] static std::optional<MarginGuide> of(const ModelRef& model, const call::ModelCalls<>& calls,
                                                     const Target& target) {
    const ModelDescription& facts = model.description();
    const Link* const link = trees::link_of(facts);
    if (link == nullptr || link->steps.empty() || facts.scale != Scale::prediction || facts.outputs != 1)
      return std::nullopt;
    if (!has_margin(facts) || outputs::direction_of(*link) == Direction::any) return std::nullopt;

    MarginGuide guide(trees::margin_model(calls.function(), model), *link, calls, target);
    const auto is_past_edge = [&](double margin) {
      const Verdict verdict = guide.plain_verdict(margin);
      return verdict.meets_target || verdict.overshoots();
    };
    const double largest = std::numeric_limits<double>::max();
    guide.must_rise_ = is_past_edge(largest);
    if (is_past_edge(-largest) == guide.must_rise_) return std::nullopt;
    guide.edge_ = math::last_where(-largest, largest, [&](double m) { return is_past_edge(m) != guide.must_rise_; });
    if (!guide.must_rise_) guide.edge_ = std::nextafter(guide.edge_, infinity);
    return guide;
  }

  /// Returns the margins of the rows that `write` makes, and counts them as predictions of the model.
  [[nodiscard]] Matrix predict_each(Index rows, const std::function<void(Index, double*)>& write,
                                    const Execution& execution) const {
    calls_->count(rows);
    return call::ModelCalls<>(calls_->function(), margin_, calls_->data(), calls_->schema())
        .predict_each(rows, write, execution);
  }

  [[nodiscard]] Verdict judge(double margin) const {
    Verdict verdict = plain_verdict(margin);
    verdict.lead = must_rise_ ? margin - edge_ : edge_ - margin;
    return verdict;
  }

 private:
  MarginGuide(ModelRef margin, const Link& link, const call::ModelCalls<>& calls, const Target& target)
      : margin_(std::move(margin)), link_(&link), calls_(&calls), target_(&target) {}

  [[nodiscard]] Verdict plain_verdict(double margin) const {
    link_->apply(&margin, 1);
    return target_->judge(&margin);
  }

  ModelRef margin_;
  const Link* link_;
  const call::ModelCalls<>* calls_;
  const Target* target_;
  bool must_rise_ = false;
  double edge_ = 0;  // The last margin that is not past the target's near edge.
};

}  // namespace limpid::detail::counterfactual
