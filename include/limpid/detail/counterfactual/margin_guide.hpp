#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/counterfactual/target.hpp>
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/outputs/row_errors.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/members.hpp>
#include <limpid/detail/trees/rounding.hpp>
#include <limpid/models/margin.hpp>

namespace limpid::detail::counterfactual {

/// A model whose link has output steps, taken apart at its margin.
LIMPID_DEFERRED
struct SteppedModel {
  ModelRef margin;
  Link link;
  Index width = 0;                        ///< The number of outputs.
  std::optional<outputs::Drift> drift{};  ///< The error before the steps, if each row gets its own rounding.

  /// Returns nothing for any other model.
  [[nodiscard]] static std::optional<SteppedModel> of(const ModelRef& model, const call::ModelCalls<>& calls) {
    const ModelDescription& facts = model.description();
    const Link* const link = trees::link_of(facts);
    if (link == nullptr || link->steps.empty() || facts.scale != Scale::prediction || !has_margin(facts)) {
      return std::nullopt;
    }
    const ModelRef margin = trees::margin_model(calls.function(), model);
    const Index count = calls.outputs();
    // A rounding that does not follow from the margin's is the user's own statement, and holds for every row.
    const outputs::Rounding raw{margin.description().rounding, margin.description().relative_rounding};
    const outputs::Rounding bound = trees::rounding_after(*link, count, raw);
    std::optional<outputs::Drift> drift;
    if (raw.at(1) > 0 && facts.rounding == bound.absolute && facts.relative_rounding == bound.relative) {
      drift = trees::drift_before_steps(*link, count, raw);
    }
    return SteppedModel{.margin = margin, .link = *link, .width = count, .drift = drift};
  }

  /// Turns a row's margins into its predictions, and returns how far they may be off, or 0 without a `drift`.
  double finish(double* values) const {
    if (!drift) {
      link.apply(values, width);
      return 0;
    }
    Link{link.kind, link.scale}.apply(values, width);
    List<double> errors(width);
    for (Index k = 0; k < width; ++k) errors[k] = drift->at(values[k]);
    outputs::follow_steps(link.steps, outputs::function_roundoff, values, errors.data(), width);
    return *std::max_element(errors.begin(), errors.end());
  }
};

/// Judges rows by their margins, for a model whose link has output steps, or a mean of such. Its predictions hide two
/// things:
///
/// - On a flat part of a calibration no single move gains anything, while the margin still moves. The default search
///   therefore *steers* by it, if there is one margin and the link goes one way.
/// - The model's `rounding` is that of the steepest part. From the margin follows each row's own, which is far less.
LIMPID_DEFERRED
class MarginGuide {
 public:
  /// Returns a guide if it helps in either way. The calls and the target must outlive it.
  [[nodiscard]] static std::optional<MarginGuide> of(const ModelRef& model, const call::ModelCalls<>& calls,
                                                     const Target& target, bool may_steer) {
    const std::optional<SteppedModel<>> whole = SteppedModel<>::of(model, calls);
    if (!whole) return of_mean(model.description(), calls, target);
    MarginGuide guide(List<SteppedModel<>>(1, *whole), calls, target);
    if (may_steer && guide.outputs_ == 1 && outputs::direction_of(whole->link) != Direction::any) guide.find_edge();
    return whole->drift || guide.edge_ ? std::optional(guide) : std::nullopt;
  }

  /// Returns the margins of the rows that `write` makes, member beside member, and counts them as predictions of the
  /// model.
  [[nodiscard]] Matrix predict_each(Index rows, const std::function<void(Index, double*)>& write,
                                    const Execution& execution) const {
    calls_->count(rows);
    Matrix margins(rows, members_.size() * outputs_);
    for (Index m = 0; m < members_.size(); ++m) {
      const call::ModelCalls<> calls(calls_->function(), members_[m].margin, calls_->data(), calls_->schema());
      margins.middleCols(m * outputs_, outputs_) = calls.predict_each(rows, write, execution);
    }
    return margins;
  }

  [[nodiscard]] Verdict judge(const double* margins) const {
    List<double> answers(margins, margins + members_.size() * outputs_);
    const Target target = finish(answers);
    Verdict verdict = target.judge(answers.data());
    if (edge_) verdict.lead = must_rise_ ? *margins - *edge_ : *edge_ - *margins;
    return verdict;
  }

  /// Returns the target with the rounding that holds for one row.
  [[nodiscard]] Target target_at(const List<double>& row) const {
    List<double> answers;
    for (const SteppedModel<>& member : members_) {
      const Matrix margins = member.margin.predict(DataView(row.data(), 1, row.size()));
      answers.insert(answers.end(), margins.data(), margins.data() + outputs_);
    }
    return finish(answers);
  }

 private:
  MarginGuide(List<SteppedModel<>> members, const call::ModelCalls<>& calls, const Target& target)
      : members_(std::move(members)), calls_(&calls), target_(&target), outputs_(calls.outputs()) {}

  /// A mean has no margin to steer by, but its rounding for a row is the mean of its members'.
  [[nodiscard]] static std::optional<MarginGuide> of_mean(const ModelDescription& facts,
                                                          const call::ModelCalls<>& calls, const Target& target) {
    // Making the members takes time, which a bound that moves no answer visibly is not worth.
    constexpr double negligible_rounding = 1e-4;
    if (!facts.members || facts.rounding < negligible_rounding) return std::nullopt;
    const List<ModelRef> models = trees::members_of(facts);
    List<SteppedModel<>> members;
    double rounding = 0;
    for (const ModelRef& model : models) {
      std::optional<SteppedModel<>> member = SteppedModel<>::of(model, calls);
      if (!member || !member->drift) return std::nullopt;
      members.push_back(std::move(*member));
      rounding += model.description().rounding / static_cast<double>(models.size());
    }
    if (rounding != facts.rounding) return std::nullopt;  // The user has stated it.
    return MarginGuide(std::move(members), calls, target);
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

  /// Puts a row's predictions in the place of its first margins, and returns the target with the rounding that holds
  /// for them.
  [[nodiscard]] Target finish(List<double>& values) const {
    double error = members_.front().finish(values.data());
    for (Index m = 1; m < members_.size(); ++m) {
      error += members_[m].finish(&values[m * outputs_]);
      for (Index k = 0; k < outputs_; ++k) values[k] += values[m * outputs_ + k];
    }
    const auto count = static_cast<double>(members_.size());
    for (Index k = 0; k < outputs_; ++k) values[k] /= count;
    return members_.front().drift ? target_->with_rounding(error / count) : *target_;
  }

  List<SteppedModel<>> members_;  // A model that is no mean is the only one. Of several, each has a drift.
  const call::ModelCalls<>* calls_;
  const Target* target_;
  Index outputs_;
  std::optional<double> edge_;  // If it steers, the last margin that is not past the target's near edge.
  bool must_rise_ = false;
};

}  // namespace limpid::detail::counterfactual
