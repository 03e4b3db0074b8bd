#pragma once
#include <limpid/core/feature_key.hpp>
#include <limpid/core/values.hpp>

namespace limpid {

/// How absent features get their values. A coalition is worth the weighted mean prediction over the rows of the
/// background, each with the coalition's features replaced by those of the row that is explained.
struct Masking {
  /// One weight for each background row, none negative; equal by default. Rows of weight 0 are as if absent.
  Values weights{};

  /// Above 0, only this many background rows are used, drawn once for the whole call by their weights and the `seed`.
  Index sample = 0;

  /// The features that play, by column number or name; all by default. A group plays if one of its features is listed.
  /// The rest always take the background's values and are not in the result, so that the values add up to the worth of
  /// the listed features and not to the row's prediction.
  FeatureList features{};
};

}  // namespace limpid
