#pragma once
#include <cmath>
#include <limpid/detail/cases/decision.hpp>

namespace limpid::detail::counterfactual {

/// Leads are kept within this where they would be infinite, so that they can be subtracted, added up and squared.
inline constexpr double largest_lead = 1e100;

/// How a candidate fared. One that was not predicted, or that breaks a constraint, keeps the defaults.
struct Verdict {
  /// How far it is past the target's near edge, in the output's units or a `MarginGuide`'s. It is negative before it.
  double lead = -infinity;
  bool meets_target = false;
  double output = missing;  ///< The value of the output that the target is about.

  [[nodiscard]] bool is_known() const { return lead > -infinity; }

  /// Returns whether it went right through a range and out at the far side.
  [[nodiscard]] bool overshoots() const { return !meets_target && lead > 0; }
};

/// How far inside its target an answer must lie, in the units of the outputs.
struct Clearance {
  double margin = 0;             ///< What the caller asks for.
  double rounding = 0;           ///< How far the deployed model's own arithmetic may move each output.
  double relative_rounding = 0;  ///< It may also move each by this share of its size.
  Range possible{};              ///< No rounding takes an output beyond this, as none takes a probability below 0.

  [[nodiscard]] double rounding_near(double output) const { return rounding + relative_rounding * std::abs(output); }
};

/// What an answer's outputs must reach: a range if there is one, or else the wanted class, or else any but the case's.
class Target {
 public:
  /// `before` holds the case's outputs.
  Target(const cases::Decision& decision, const double* before, std::optional<Index> wanted_class,
         const Clearance& clearance)
      : decision_(decision), own_class_(decision.class_of(before)), wanted_class_(wanted_class), clearance_(clearance) {
    if (!decision.range) return;
    assert(!wanted_class);
    set_margins(*decision.range);
    starts_above_range_ = before[decision.output] > decision.range->upper - margin_at_upper_;
  }

  /// Returns the same target for a row whose outputs the deployed model's arithmetic moves by at most `rounding`.
  [[nodiscard]] Target with_rounding(double rounding) const {
    Target changed = *this;
    changed.clearance_.rounding = rounding;
    changed.clearance_.relative_rounding = 0;
    if (decision_.range) changed.set_margins(*decision_.range);
    return changed;
  }

  /// Returns whether the deployed model's rounding could give these outputs another class.
  [[nodiscard]] bool is_borderline(const double* outputs) const {
    const Index own = decision_.class_of(outputs);
    return !decision_.range && decision_.lead(outputs, own) < rounding_of_lead(outputs, own);
  }

  [[nodiscard]] Index own_class() const { return own_class_; }

  [[nodiscard]] const cases::Decision& decision() const { return decision_; }
  [[nodiscard]] std::optional<Index> wanted_class() const { return wanted_class_; }
  [[nodiscard]] double margin() const { return clearance_.margin; }

  /// Returns the width of the range, which is infinite for a class.
  [[nodiscard]] double width() const {
    return decision_.range ? decision_.range->upper - decision_.range->lower : infinity;
  }

  /// Returns the class to aim at from these outputs: the wanted one, or the largest that is not the case's.
  [[nodiscard]] Index class_for(const double* outputs) const {
    if (wanted_class_) return *wanted_class_;
    Index best = own_class_ == 0 ? 1 : 0;
    if (!decision_.is_by_largest()) return best;
    for (Index k = 0; k < decision_.classes(); ++k) {
      if (k != own_class_ && outputs[k] > outputs[best]) best = k;
    }
    return best;
  }

  /// Returns which of these outputs the target is about.
  [[nodiscard]] Index output_for(const double* outputs) const { return decision_.output_for(class_for(outputs)); }

  [[nodiscard]] Verdict judge(const double* outputs) const {
    const Index aimed_class = class_for(outputs);
    const double value = outputs[decision_.output_for(aimed_class)];
    if (decision_.range) return judge_range(value, *decision_.range);
    // A class must be reached strictly, so that the answer holds whichever side a tie is given to.
    const double lead =
        decision_.lead(outputs, aimed_class) - clearance_.margin - rounding_of_lead(outputs, aimed_class);
    return {.lead = lead, .meets_target = lead > 0, .output = value};
  }

 private:
  void set_margins(const Range& range) {
    const auto [lower, upper] = range;
    margin_at_lower_ = clearance_.margin + (lower > clearance_.possible.lower ? clearance_.rounding_near(lower) : 0);
    margin_at_upper_ = clearance_.margin + (upper < clearance_.possible.upper ? clearance_.rounding_near(upper) : 0);
  }

  /// Returns how much of a class's lead rounding can take away. Two rival outputs can be rounded toward each other.
  [[nodiscard]] double rounding_of_lead(const double* outputs, Index of_class) const {
    const double rounding = clearance_.rounding_near(outputs[decision_.output_for(of_class)]);
    if (!decision_.is_by_largest()) return rounding;
    return rounding + clearance_.rounding_near(outputs[of_class] - decision_.lead(outputs, of_class));
  }

  [[nodiscard]] Verdict judge_range(double value, const Range& range) const {
    const double above_lower = value - range.lower - margin_at_lower_;
    const double below_upper = range.upper - value - margin_at_upper_;
    const bool is_upper_edge_near = starts_above_range_ || above_lower == infinity;
    return {.lead = std::min(is_upper_edge_near ? below_upper : above_lower, largest_lead),
            .meets_target = above_lower >= 0 && below_upper >= 0,
            .output = value};
  }

  cases::Decision decision_;
  Index own_class_;
  std::optional<Index> wanted_class_;
  Clearance clearance_;
  double margin_at_lower_ = 0;  // The margins at the edges of a range include the rounding.
  double margin_at_upper_ = 0;
  bool starts_above_range_ = false;
};

}  // namespace limpid::detail::counterfactual
