#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/lime/neighbourhood.hpp>
#include <limpid/detail/lime/regressors.hpp>
#include <limpid/detail/math/lattice.hpp>

namespace limpid::detail::lime {

/// What a `LimeSampling` asks of the sampler. Without any of these, numbers are normal around the background's mean.
struct SamplingStyle {
  bool is_local = false;            ///< Numbers are drawn around the case, and samples tend to keep its states.
  bool is_even = false;             ///< The kernel is folded into the draws, which come from a lattice.
  bool draws_from_columns = false;  ///< Numbers are values of the background.
  bool uses_quartiles = false;      ///< Numbers count as states.
};

/// Draws the samples around a table's row, and turns them into rows for the model.
LIMPID_DEFERRED
class TableSampler {
 public:
  TableSampler(const cases::ExplainedCase<>& subject, SamplingStyle style, double kernel_width)
      : subject_(subject),
        style_(style),
        width_(kernel_width),
        regressors_(list_regressors(subject, style.uses_quartiles)) {
    // Normal draws times a normal kernel are a narrower normal distribution, which needs no weights.
    if (style.is_even) normal_sd_ = 1 / std::sqrt(1 + 1 / math::square(width_));
    for (const Regressor& regressor : regressors_) chances_to_stay_.push_back(chance_to_stay(regressor));
  }

  [[nodiscard]] const List<Regressor>& regressors() const { return regressors_; }

  /// Draws `count` samples, and remembers them for `make_rows`.
  [[nodiscard]] Neighbourhood draw(Index count, Random random) {
    Neighbourhood samples(count, regressors_.size());
    values_.resize(count * regressors_.size());
    if (style_.is_even) {
      draw_evenly(samples, random);
    } else {
      draw_independently(samples, random);
    }
    return samples;
  }

  /// Fills a batch with the rows of the samples from `first` on.
  void make_rows(Index first, Matrix& batch) const {
    assert((first + batch.rows()) * regressors_.size() <= values_.size());
    const Index features = subject_.features();
    const DataView& background = subject_.background.rows();
    const double* next_value = values_.data() + first * regressors_.size();
    for (Index i = 0; i < batch.rows(); ++i) {
      double* const row = batch.data() + i * features;
      std::copy_n(subject_.row.data(), features, row);
      for (const Regressor& regressor : regressors_) {
        const double value = *next_value++;
        if (regressor.kind != RegressorKind::level) {
          row[regressor.column] = value;
        } else if (value != own_level) {
          for (const Index j : regressor.variable->columns) row[j] = background(static_cast<Index>(value), j);
        }
      }
    }
  }

 private:
  struct Draw {
    double value;  // The number itself. For a level, it is the background row to copy from, or `own_level`.
    double offset;
  };

  static constexpr double own_level = -1;

  /// Returns the chance that a sample is in the case's state.
  [[nodiscard]] double chance_to_stay(const Regressor& regressor) const {
    // From the background, a state is as frequent as it is there. A rare one still needs samples to show its effect.
    constexpr double least_chance = 0.05;
    if (!style_.is_local) return std::max(regressor.share, least_chance);
    // Around the case, half of the samples keep its state, and the others draw from the background.
    const double chance = (1 + regressor.share) / 2;
    if (!style_.is_even) return chance;
    // Even samples have no weights, so leaving the state becomes rarer by the weight that it would have had.
    const double weight_outside = std::exp(-0.5 / math::square(width_));
    return chance / (chance + (1 - chance) * weight_outside);
  }

  /// Gives each regressor every one of `count` equally likely strata once, in the order that a lattice sets.
  void draw_evenly(Neighbourhood& samples, Random& random) {
    const Index count = samples.samples();
    const math::Lattice<> lattice(count, regressors_.size(), random);
    const List<double> normal_scores = math::normal_scores(count);
    for (Index n = 0; n < count; ++n) {
      for (Index r = 0; r < regressors_.size(); ++r) {
        const Index stratum = lattice.stratum(n, r);
        const Draw drawn = regressors_[r].is_state() ? draw_state(r, math::ratio(2 * stratum + 1, 2 * count), random)
                                                     : draw_number(r, normal_scores[stratum], random);
        record(drawn, n, r, samples);
      }
    }
    samples.normal_sd = normal_sd_;
    for (Index r = 0; r < regressors_.size(); ++r) {
      if (!regressors_[r].is_state() && !regressors_[r].is_restricted) samples.normal_regressors.push_back(r);
    }
  }

  /// Draws as the textbook does: every value on its own, and then a weight for each sample.
  void draw_independently(Neighbourhood& samples, Random& random) {
    for (Index n = 0; n < samples.samples(); ++n) {
      for (Index r = 0; r < regressors_.size(); ++r) {
        const Draw drawn = regressors_[r].is_state() ? draw_state(r, random.uniform(), random)
                                                     : draw_number(r, random.normal(), random);
        record(drawn, n, r, samples);
        samples.log_weights[n] += log_kernel(drawn.offset, width_);
      }
    }
  }

  void record(const Draw& drawn, Index sample, Index r, Neighbourhood& samples) {
    values_[sample * regressors_.size() + r] = drawn.value;
    samples.offsets.row(sample)[r] = drawn.offset;
  }

  /// `uniform` lies between 0 and 1, and decides whether the sample stays in the case's state.
  [[nodiscard]] Draw draw_state(Index r, double uniform, Random& random) const {
    const Regressor& regressor = regressors_[r];
    const bool is_level = regressor.kind == RegressorKind::level;
    const bool stays = uniform < chances_to_stay_[r];
    const double offset = stays ? 0 : left_state;
    const List<Index>& rows = stays ? regressor.rows_inside : regressor.rows_outside;
    if (rows.empty()) return {.value = is_level ? own_level : subject_.row[regressor.column], .offset = offset};
    const Index row = rows[random.below(rows.size())];
    if (is_level) return {.value = static_cast<double>(row), .offset = offset};
    const double real_value = subject_.background.rows()(row, regressor.column);
    return {.value = redraw_within_quartile(regressor.shapes, real_value, random), .offset = offset};
  }

  /// Returns a value from the shape of the quartile that holds `value`, as the lime package does.
  [[nodiscard]] static double redraw_within_quartile(const List<QuartileShape>& shapes, double value, Random& random) {
    for (const QuartileShape& shape : shapes) {
      const bool holds_value = value >= shape.lowest && value <= shape.highest;
      if (!holds_value || shape.sd == 0) continue;
      do {
        value = shape.mean + shape.sd * random.normal();
      } while (value < shape.lowest || value > shape.highest);
    }
    return value;
  }

  /// `normal` is a draw from the standard normal distribution.
  [[nodiscard]] Draw draw_number(Index r, double normal, Random& random) const {
    const Regressor& regressor = regressors_[r];
    const cases::ColumnProfile& profile = subject_.background[regressor.column];
    const double own = subject_.row[regressor.column];
    const double centre = style_.is_local ? own : profile.mean;
    double value = style_.draws_from_columns ? profile.values[random.below(profile.values.size())]
                                             : centre + normal_sd_ * profile.sd * normal;
    if (regressor.is_restricted) {
      const Feature& feature = subject_.model.schema()[regressor.column];
      if (regressor.step > 0) value = std::round(value / regressor.step) * regressor.step;
      value = std::clamp(value, feature.lower, feature.upper);
    }
    return {.value = value, .offset = (value - own) / profile.sd};
  }

  const cases::ExplainedCase<>& subject_;
  SamplingStyle style_;
  double width_;
  double normal_sd_ = 1;  // The SD of a number's draws, in SDs of the background.
  List<Regressor> regressors_;
  List<double> chances_to_stay_;  // One for each regressor. Only those of states are used.
  List<double> values_;           // Each `Draw::value`, sample after sample.
};

}  // namespace limpid::detail::lime
