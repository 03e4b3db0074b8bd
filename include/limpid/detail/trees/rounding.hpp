#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <limpid/detail/outputs/rounding.hpp>
#include <limpid/models/parts.hpp>

// Bounds how far a library that adds its trees in float32 can be from limpid, which adds them in double.
namespace limpid::detail::trees {

using outputs::float32_roundoff;
using outputs::Rounding;

/// Returns the most by which rounding to float32 changes a number of at most this size: half the gap between floats.
[[nodiscard]] inline double float32_error(double size) {
  return size > 0 ? std::ldexp(float32_roundoff, std::ilogb(size)) : 0;
}

/// Follows a sum in float32 whose terms are known only by their ranges.
class Float32Sum {
 public:
  /// The start may be the logarithm of a float, which is itself good to one gap between floats.
  explicit Float32Sum(double start) : start_(start), error_(2 * float32_error(std::abs(start))) {}

  void add(double least, double most) {
    least_ += least;
    most_ += most;
    const double term = std::max(std::abs(least), std::abs(most));
    reach_ += term;
    // An addition never errs by more than its term. The term itself is rounded if its tree has a weight.
    error_ += std::min(term, float32_error(size())) + float32_error(term);
  }

  /// Some predictors add the start first and others last, so one more rounding is counted.
  [[nodiscard]] double error() const { return error_ + float32_error(size()); }

  /// Returns the sum of the terms' largest sizes.
  [[nodiscard]] double reach() const { return reach_; }

 private:
  /// Returns how large the sum can be so far, with or without its start.
  [[nodiscard]] double size() const {
    return std::max({std::abs(least_), std::abs(most_), std::abs(start_ + least_), std::abs(start_ + most_)}) + error_;
  }

  double start_;
  double error_;
  double least_ = 0;
  double most_ = 0;
  double reach_ = 0;
};

/// Finds the bound for every margin of a model, from its normalised trees in their order.
LIMPID_DEFERRED
class MarginRounding {
 public:
  /// The parts must outlive it.
  explicit MarginRounding(const EnsembleParts& parts) : parts_(parts) {
    if (!parts.sums_in_float32) return;
    for (const double base : parts.base) sums_.emplace_back(base);
  }

  void add(const Tree& tree) {
    if (!parts_.sums_in_float32) return;
    // Adding this takes a split's value out of the running, where a branch would often be mispredicted.
    static constexpr std::array<double, 2> handicaps{infinity, 0};
    for (Index k = 0; k < tree.width; ++k) {
      double least = infinity;
      double most = -infinity;
      for (Index n = 0; n < tree.nodes.size(); ++n) {
        const double handicap = handicaps[static_cast<std::size_t>(tree.nodes[n].is_leaf())];
        least = std::min(least, tree.values[n * tree.width + k] + handicap);
        most = std::max(most, tree.values[n * tree.width + k] - handicap);
      }
      sums_[tree.output + k].add(least / parts_.divisor, most / parts_.divisor);
    }
  }

  [[nodiscard]] Rounding bound() const {
    if (!parts_.sums_in_float32) return {};
    Rounding found;
    // An offset has no known size, but no partial sum is further from the margin than the trees can reach. Each tree,
    // the base and the offset itself bring one rounding.
    if (parts_.offset == Offset::last_column) {
      found.relative = static_cast<double>(parts_.trees.size() + 2) * float32_roundoff;
    }
    for (const Float32Sum& sum : sums_) {
      found.absolute = std::max(found.absolute, sum.error() + found.relative * sum.reach());
    }
    return found;
  }

 private:
  const EnsembleParts& parts_;
  List<Float32Sum> sums_;  // There is one for each margin.
};

/// Returns the error of a margin that the link has scaled.
[[nodiscard]] inline double scaled_error(const Link& link, const Rounding& margin) {
  return margin.absolute * std::abs(link.scale) + margin.relative * outputs::largest_exponent;
}

/// Carries an error of the margins through the link's function, which is evaluated in float32 too.
[[nodiscard]] inline Rounding rounding_before_steps(const Link& link, Index outputs, const Rounding& margin) {
  constexpr double own = outputs::function_roundoff;
  const double error = scaled_error(link, margin);
  const auto count = static_cast<double>(outputs);
  switch (link.kind) {
    case LinkKind::identity:
    case LinkKind::sorted: return {.absolute = margin.absolute * std::abs(link.scale), .relative = margin.relative};
    case LinkKind::sigmoid: return {.absolute = error / 4, .relative = own};  // Its slope is at most 1/4.
    case LinkKind::softmax: return {.absolute = error / 2 + own, .relative = own + count * float32_roundoff};
    case LinkKind::exp:
    case LinkKind::negative_exp: return {.relative = std::expm1(error) + own};
    case LinkKind::softplus: return {.absolute = error + own, .relative = own};
    case LinkKind::expectiles: return {.absolute = count * (error + own), .relative = count * own};
    case LinkKind::signed_square: return {.absolute = error * (1 + error), .relative = error + own};
    case LinkKind::mean_and_variance: return {.absolute = error, .relative = std::expm1(2 * error) + own};
    case LinkKind::step: break;  // It gives exactly 0 or 1, so only its margin can be cleared.
  }
  return {};
}

/// Returns all that is known of the error of what enters the link's steps.
[[nodiscard]] inline outputs::Drift drift_before_steps(const Link& link, Index outputs, const Rounding& margin) {
  outputs::Drift drift{.rounding = rounding_before_steps(link, outputs, margin)};
  if (link.kind == LinkKind::sigmoid) drift.log_odds = scaled_error(link, margin);
  if (link.kind == LinkKind::softmax) drift.log_odds = 2 * scaled_error(link, margin);
  return drift;
}

/// Carries an error of the margins through the whole link.
LIMPID_DEFERRED
[[nodiscard]] Rounding rounding_after(const Link& link, Index outputs, const Rounding& margin) {
  if (margin.absolute == 0 && margin.relative == 0) return {};
  return outputs::rounding_after(link.steps, outputs, drift_before_steps(link, outputs, margin));
}

}  // namespace limpid::detail::trees
