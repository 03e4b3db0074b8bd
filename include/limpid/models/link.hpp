#pragma once
#include <limpid/core/types.hpp>
#include <limpid/models/output_step.hpp>

namespace limpid {

/// The function that a `Link` applies. It acts on each margin m alone, unless it speaks of several outputs.
enum class LinkKind {
  identity,           ///< m.
  sigmoid,            ///< 1 / (1 + exp(-m)).
  softmax,            ///< exp(m), divided by its sum over the outputs.
  exp,                ///< exp(m).
  negative_exp,       ///< -exp(m), which is an isolation forest's score.
  softplus,           ///< log(1 + exp(m)).
  signed_square,      ///< m * |m|.
  step,               ///< 1 where m > 0, else 0.
  sorted,             ///< The outputs in rising order: quantiles that cannot cross.
  expectiles,         ///< The first output as it is; each later one adds softplus(m) + 1e-6 to the one before.
  mean_and_variance,  ///< The first of exactly two outputs as it is; the second becomes exp(2 m).
};

/// Turns a tree ensemble's *margins*, the raw scores that its trees add up, into its predictions.
struct Link {
  LinkKind kind = LinkKind::identity;  ///< It comes after `scale`, and before `steps`.
  double scale = 1;                    ///< This multiplies every margin before the function does its work.
  List<OutputStep> steps{};            ///< They follow the function in turn, as a calibration does.

  bool operator==(const Link&) const = default;

  /// Returns whether the predictions are the margins themselves.
  [[nodiscard]] bool is_identity() const { return kind == LinkKind::identity && scale == 1 && steps.empty(); }

  /// Replaces the `outputs` margins of one row, which start at `values`, by its predictions. The steps must be ones
  /// that a model with that many outputs accepts.
  LIMPID_ENTRY
  void apply(double* values, Index outputs) const;

  /// Does the same for `rows` rows that are stored one after another, as in a `Matrix`.
  LIMPID_ENTRY
  void apply_to_rows(double* values, Index rows, Index outputs) const;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/trees/link_impl.hpp>
#endif
