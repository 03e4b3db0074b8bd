#pragma once
#include <limpid/detail/boxes/goal.hpp>
#include <limpid/detail/boxes/sum_sizes.hpp>
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/models/ensemble.hpp>

// Carries what is asked of a model's predictions back through its link, to inequalities on the sums of its trees.
namespace limpid::detail::boxes {

/// Inequalities that must all hold.
using Conjunction = List<Inequality>;

/// What a point must meet at least one of. If there are none, no point will do.
using Alternatives = List<Conjunction>;

/// Returns the interval of the values in `within` for which `is_above` and `is_below` both hold, if there are any. The
/// first may only turn true as the value rises, and the second only false.
template <class Above, class Below>
[[nodiscard]] std::optional<Range> interval_where(Range within, const Above& is_above, const Below& is_below) {
  if (!is_above(within.upper) || !is_below(within.lower)) return std::nullopt;
  Range found = within;
  if (!is_above(within.lower)) {
    const double last = math::last_where(within.lower, within.upper, [&](double x) { return !is_above(x); });
    found.lower = std::nextafter(last, infinity);
  }
  if (!is_below(within.upper)) found.upper = math::last_where(within.lower, within.upper, is_below);
  return found.lower <= found.upper ? std::optional(found) : std::nullopt;
}

/// What the form of a model's link says about its sums. Each answer is *necessary*: every row with such predictions
/// meets it. Where the link allows no useful answer, there is none.
LIMPID_DEFERRED
class LinkShape {
 public:
  /// The model has no offset and no linear leaves.
  explicit LinkShape(const TreeEnsemble& model) : model_(model), sizes_(list_of(model.trees()), model.outputs()) {}

  [[nodiscard]] const SumSizes<>& sizes() const { return sizes_; }

  /// Returns the way in which a prediction goes as its own sum rises, if it depends on no other. Otherwise it is `any`.
  [[nodiscard]] Direction direction_of(Index output) const {
    const Link& link = model_.link();
    const bool mixes = link.kind == LinkKind::softmax || link.kind == LinkKind::sorted ||
                       link.kind == LinkKind::expectiles || outputs::balances(link.steps);
    if (mixes) return Direction::any;
    const bool is_defined = !std::isnan(prediction_at(output, sizes_.range(output).lower)) &&
                            !std::isnan(prediction_at(output, sizes_.range(output).upper));
    return is_defined ? outputs::direction_of(link) : Direction::any;
  }

  /// Returns the prediction that a sum gives, for an output that has a direction.
  [[nodiscard]] double prediction_at(Index output, double sum) const {
    List<double> values = model_.parts().base;
    values[output] = model_.parts().margin(sum, output);
    model_.link().apply(values.data(), values.size());
    return values[output];
  }

  [[nodiscard]] bool is_plain_softmax() const {
    const Link& link = model_.link();
    return link.kind == LinkKind::softmax && link.steps.empty() && link.scale > 0 && model_.outputs() > 1;
  }

  /// Returns whether each prediction is the sigmoid of its only contrast, scaled and shifted.
  [[nodiscard]] bool is_logistic() const {
    const Link& link = model_.link();
    if (link.kind == LinkKind::sigmoid) return link.steps.empty() && link.scale > 0;
    return is_plain_softmax() && model_.outputs() == 2;
  }

  /// Returns how much a sum must rise for its scaled margin to rise by 1.
  [[nodiscard]] double sum_per_logit() const { return model_.parts().divisor / model_.link().scale; }

  /// Returns the inequality on the sums for a weighted sum of margins that is at least `least`.
  [[nodiscard]] Inequality on_sums(List<double> weights, double least) const {
    const EnsembleParts& parts = model_.parts();
    double size = std::abs(least);
    for (Index k = 0; k < weights.size(); ++k) {
      least -= weights[k] * parts.base[k];
      const double largest_sum = std::max(std::abs(sizes_.range(k).lower), std::abs(sizes_.range(k).upper));
      size += std::abs(weights[k]) * (std::abs(parts.base[k]) + largest_sum / parts.divisor);
    }
    const double rounding = 4 * static_cast<double>(weights.size()) * std::numeric_limits<double>::epsilon() * size;
    return {.weights = std::move(weights), .least = (least - rounding) * parts.divisor};
  }

  /// Says what it takes for a prediction to lie in a range.
  [[nodiscard]] std::optional<Alternatives> within(Index output, const Range& wanted) const {
    if (is_plain_softmax()) return softmax_within(output, wanted);
    const Direction direction = direction_of(output);
    if (direction == Direction::any) return std::nullopt;
    const auto is_high = [&](double sum) { return prediction_at(output, sum) >= wanted.lower; };
    const auto is_low = [&](double sum) { return prediction_at(output, sum) <= wanted.upper; };
    const Range all = sizes_.range(output);
    const std::optional<Range> sums =
        direction == Direction::rising ? interval_where(all, is_high, is_low) : interval_where(all, is_low, is_high);
    if (!sums) return Alternatives{};
    Conjunction both;
    if (sums->upper < all.upper) both.push_back({weights_of({{output, -1}}), -sums->upper});
    if (sums->lower > all.lower || both.empty()) both.push_back({weights_of({{output, 1}}), sums->lower});
    return Alternatives{both};
  }

  /// Says what it takes for one prediction to exceed another by more than `gap`, which is not negative.
  [[nodiscard]] std::optional<Inequality> ahead_of(Index output, Index rival, double gap) const {
    const Link& link = model_.link();
    const auto is_shared = [](const OutputStep& step) {
      return std::adjacent_find(step.maps.begin(), step.maps.end(), std::not_equal_to()) == step.maps.end();
    };
    const bool treats_all_alike = link.kind != LinkKind::sorted && link.kind != LinkKind::expectiles &&
                                  link.kind != LinkKind::mean_and_variance &&
                                  std::all_of(link.steps.begin(), link.steps.end(), is_shared);
    if (!treats_all_alike || outputs::direction_of(link) != Direction::rising || may_divide_by_negative()) {
      return std::nullopt;
    }
    if (link.is_identity()) return margin_lead(output, rival, gap);
    // Two probabilities differ most, for a given lead in the margin, if there is no third class.
    const double sure_gap = std::clamp(gap - probability_rounding(), 0.0, 1 - probability_rounding());
    return margin_lead(output, rival, is_plain_softmax() ? 2 * std::atanh(sure_gap) / link.scale : 0);
  }

  /// Says what it takes for one prediction to be at least another. A link that can be flat gives no answer.
  [[nodiscard]] std::optional<Inequality> level_with(Index output, Index rival) const {
    const Link& link = model_.link();
    if (!link.steps.empty() || !(link.scale > 0)) return std::nullopt;
    double blur = probability_rounding();  // Margins that are this far apart, after scaling, may still tie.
    if (link.kind == LinkKind::sigmoid) {
      constexpr double largest_exponent = 600;
      const double highest = model_.parts().margin(sizes_.range(output).upper, output) * link.scale;
      blur *= 1 + std::exp(std::min(highest, largest_exponent));
    } else if (link.kind != LinkKind::identity && link.kind != LinkKind::softmax) {
      return std::nullopt;
    }
    return on_sums(weights_of({{output, 1}, {rival, -1}}), -blur / link.scale);
  }

  /// Returns the output's *contrasts*: weights of the sums, such that its prediction only rises from one row to another
  /// if one of the weighted sums does. Each weight is 1, -1 or 0. There are none if the link does not tell.
  [[nodiscard]] List<List<double>> contrasts(Index output) const {
    List<List<double>> found;
    if (const Direction direction = direction_of(output); direction != Direction::any) {
      found.push_back(weights_of({{output, direction == Direction::rising ? 1 : -1}}));
    }
    for (Index rival = 0; is_plain_softmax() && rival < model_.outputs(); ++rival) {
      if (rival != output) found.push_back(weights_of({{output, 1}, {rival, -1}}));
    }
    return found;
  }

 private:
  /// Dividing by a negative total would turn the order of the outputs round.
  [[nodiscard]] bool may_divide_by_negative() const {
    Link so_far{.kind = model_.link().kind, .scale = model_.link().scale};
    for (const OutputStep& step : model_.link().steps) {
      so_far.steps.push_back({.maps = step.maps});
      if (step.balance == Balance::normalise && !outputs::gives_probabilities(so_far)) return true;
      so_far.steps.back().balance = step.balance;
    }
    return false;
  }

  /// Returns a generous bound on the share by which softmax, in double, can be off.
  [[nodiscard]] double probability_rounding() const {
    constexpr double largest_exponent = 1000;
    return (largest_exponent + static_cast<double>(model_.outputs())) * std::numeric_limits<double>::epsilon();
  }

  [[nodiscard]] List<double> weights_of(std::initializer_list<std::pair<Index, double>> terms) const {
    List<double> weights(model_.outputs(), 0.0);
    for (const auto& [output, weight] : terms) weights[output] = weight;
    return weights;
  }

  /// Equal sums on equal bases are a tie, which votes often give and which must not count as a lead.
  [[nodiscard]] Inequality margin_lead(Index output, Index rival, double gap) const {
    Inequality lead = on_sums(weights_of({{output, 1}, {rival, -1}}), gap);
    if (model_.parts().base[output] == model_.parts().base[rival]) {
      lead.least = std::max(lead.least, std::numeric_limits<double>::min());
    }
    return lead;
  }

  /// The odds of a class are 1 over the sum of exp(rival's margin - its own). Soft inequalities put an upper limit on
  /// that sum. For a lower one, it is at most the number of its terms times the largest.
  [[nodiscard]] Alternatives softmax_within(Index output, const Range& wanted) const {
    const double rounding = probability_rounding();
    const double lower = wanted.lower * (1 - rounding) - std::numeric_limits<double>::min();
    const double upper = wanted.upper * (1 + rounding) + std::numeric_limits<double>::min();
    if (lower >= 1 || upper <= 0) return {};
    const auto rivals = static_cast<double>(model_.outputs() - 1);
    const auto lead_for = [&](double p, double terms) { return std::log(terms * p / (1 - p)) / model_.link().scale; };

    Conjunction high;
    for (Index k = 0; k < model_.outputs() && lower > 0; ++k) {
      if (k == output) continue;
      high.push_back(on_sums(weights_of({{output, 1}, {k, -1}}), lead_for(lower, 1)));
      high.back().softness = rivals > 1 ? sum_per_logit() : 0;
    }
    if (upper >= 1) return {high.empty() ? Conjunction{{weights_of({}), 0}} : high};
    Alternatives alternatives;
    for (Index k = 0; k < model_.outputs(); ++k) {
      if (k == output) continue;
      alternatives.push_back(high);
      alternatives.back().push_back(on_sums(weights_of({{output, -1}, {k, 1}}), -lead_for(upper, rivals)));
    }
    return alternatives;
  }

  TreeEnsemble model_;
  SumSizes<> sizes_;
};

}  // namespace limpid::detail::boxes
