#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/lime/dense_columns.hpp>
#include <limpid/detail/lime/neighbourhood.hpp>
#include <limpid/detail/lime/regressor.hpp>
#include <limpid/detail/lime/strata.hpp>

namespace limpid::detail::lime {

/// What a `LimeSampling` asks of the sampler. Without any of these, numbers are normal around the background's mean.
struct SamplingStyle {
  bool is_local = false;            ///< Numbers are drawn around the case, and samples tend to keep its states.
  bool is_even = false;             ///< The kernel is folded into the draws, which come from a lattice.
  bool draws_from_columns = false;  ///< Numbers are values of the background.
  bool uses_quartiles = false;      ///< Numbers count as states.
};

/// What the samples hold in one variable, where that is not the case's value.
struct Draws {
  DenseValues offsets{};    ///< A spread's distances from the case, in SDs.
  SparseValues replaced{};  ///< The values that were taken from the background. They win over the offsets.
  Index first_term = 0;     ///< The regressor's terms follow each other, and this one has a number's slope.
  Index terms = 0;
};

/// Draws the samples around a table's row, and turns them into rows for the model.
LIMPID_DEFERRED
class TableSampler {
 public:
  /// `regressors` and `players` must outlive it.
  TableSampler(const cases::ExplainedCase<>& subject, const List<Regressor>& regressors, const Players& players,
               SamplingStyle style, double kernel_width, Index count, Random random)
      : subject_(subject),
        regressors_(regressors),
        style_(style),
        width_(kernel_width),
        random_(random),
        samples_(count),
        strata_(count, coordinates(), style.is_even, random_) {
    // Normal draws times a normal kernel are a narrower normal distribution, which needs no weights.
    if (style.is_even) samples_.normal_sd = 1 / std::sqrt(1 + 1 / math::square(width_));
    for (const Regressor& regressor : regressors) {
      const Index first_term = samples_.terms.size();
      Draws& draws = draws_.emplace_back(draw(regressor));
      if (!draws.offsets.empty()) {
        const Index j = regressor.column;
        spreads_.push_back(
            {.values = draws.offsets.data(), .column = j, .base = subject.row[j], .scale = regressor.sd});
      }
      draws.first_term = first_term;
      draws.terms = samples_.terms.size() - first_term;
      for (Index t = first_term; t < samples_.terms.size(); ++t) {
        samples_.terms[t].player = players.holding(regressor.column);
      }
    }
  }

  [[nodiscard]] Neighbourhood& samples() { return samples_; }
  [[nodiscard]] const Draws& draws(Index regressor) const { return draws_[regressor]; }

  /// Fills a batch with the rows of the samples from `first` on.
  void make_rows(Index first, Matrix& batch) const {
    const Index features = subject_.features();
    if (spreads_.size() < features) {
      for (Index i = 0; i < batch.rows(); ++i) std::copy_n(subject_.row.data(), features, batch.data() + i * features);
    }
    simd::dispatch(simd::widest_simd(), WriteColumns{spreads_, first, batch.rows(), batch.data(), features});
    for (Index r = 0; r < regressors_.size(); ++r) {
      const Regressor& regressor = regressors_[r];
      if (!draws_[r].offsets.empty() && !regressor.grid.is_free()) move_onto_grid(regressor, batch);
      draws_[r].replaced.visit(first, batch.rows(), [&](Index i, double value) {
        write_value(regressor, value, batch.data() + i * features);
      });
    }
  }

 private:
  static void move_onto_grid(const Regressor& regressor, Matrix& batch) {
    const Grid grid = regressor.grid;
    double* const cells = batch.data() + regressor.column;
    for (Index i = 0; i < batch.rows(); ++i) cells[i * batch.cols()] = grid.nearest(cells[i * batch.cols()]);
  }

  void write_value(const Regressor& regressor, double value, double* row) const {
    if (!regressor.variable->is_one_hot) {
      row[regressor.column] = value;
    } else if (const auto level = static_cast<Index>(value); level >= 0) {
      regressor.coding.write(level, row);
    } else {
      for (const Index j : regressor.variable->columns) row[j] = subject_.background.rows()(-1 - level, j);
    }
  }

  [[nodiscard]] Index count() const { return samples_.samples(); }

  [[nodiscard]] Index coordinates() const {
    Index total = 0;
    for (const Regressor& regressor : regressors_) {
      if (regressor.treatment == Treatment::spread && style_.is_even) ++total;
      if (!regressor.exits.empty()) ++total;
    }
    return total;
  }

  /// Leaving a state is a distance of 1. However narrow the kernel, it leaves such samples enough weight to be felt.
  [[nodiscard]] double log_weight_of_leaving() const {
    constexpr double least_weight = 0.1;
    return std::max(log_kernel(left_state, width_), std::log(least_weight));
  }

  /// Returns the chance that a sample takes an exit, for each share of the background that the exit has.
  [[nodiscard]] double chance_per_share(const Regressor& regressor) const {
    // From the background, a state is as frequent as it is there. A rare one still needs samples to show its effect.
    constexpr double most_leaving = 0.95;
    if (!style_.is_local) return std::min(1.0, most_leaving / regressor.leaving_share());
    // Around the case, half of the samples keep its state, and the others draw from the background.
    constexpr double redrawn = 0.5;
    if (!style_.is_even) return redrawn;
    // Even samples have no weights, so leaving the state becomes rarer by the weight that it would have had.
    const double weight = std::exp(log_weight_of_leaving());
    return redrawn * weight / (1 - redrawn * regressor.leaving_share() * (1 - weight));
  }

  /// Returns the first stratum of each exit, and then that of the samples that stay.
  [[nodiscard]] List<Index> exit_starts(const Regressor& regressor) const {
    // However rare a value is, this many samples take it, so that no effect goes unmeasured.
    constexpr Index telling_samples = 50;
    const Index exits = regressor.exits.size();
    const Index fewest = std::clamp<Index>(count() / (2 * (exits + 1)), 1, telling_samples);
    const double samples_per_share = chance_per_share(regressor) * static_cast<double>(count());
    List<Index> starts{0};
    for (Index e = 0; e < exits; ++e) {
      const Index room = count() - starts.back() - fewest * (exits - e);
      const Index wanted = std::llround(samples_per_share * regressor.exits[e].share());
      starts.push_back(starts.back() + std::clamp(wanted, fewest, room));
    }
    return starts;
  }

  /// Returns the samples whose strata lie below `end`. The strata are in random order, so no branch depends on them.
  [[nodiscard]] List<std::int32_t> samples_below(const std::int32_t* strata, Index end) const {
    List<std::int32_t> samples(count());
    Index found = 0;
    for (std::int32_t n = 0; n < samples.size(); ++n) {
      samples[found] = n;
      found += static_cast<Index>(strata[n] < end);
    }
    return {samples.begin(), samples.begin() + found};
  }

  /// Sends samples through the exits. It notes their values in `draws`, and returns them again for each exit.
  [[nodiscard]] List<SparseValues> draw_exits(const Regressor& regressor, Draws& draws) {
    List<SparseValues> taken(regressor.exits.size());
    if (taken.empty()) return taken;
    const List<Index> starts = exit_starts(regressor);
    const std::int32_t* const strata = strata_.next();
    const double log_weight = style_.is_even ? 0 : log_weight_of_leaving();
    List<List<double>> picked;
    for (Index e = 0; e < taken.size(); ++e) {
      picked.push_back(regressor.exits[e].pick_evenly(starts[e + 1] - starts[e]));
      taken[e].resize(picked[e].size());
    }
    // Within a quartile, the samples that stay are drawn anew too.
    SparseValues& replaced = draws.replaced;
    replaced.samples = samples_below(strata, regressor.inside.empty() ? starts.back() : count());
    replaced.resize(replaced.size());
    List<Index> filled(taken.size(), 0);
    for (Index i = 0; i < replaced.size(); ++i) {
      const std::int32_t n = replaced.samples[i];
      double& value = replaced.values[i];
      if (strata[n] < starts.back()) {
        Index e = 0;
        while (strata[n] >= starts[e + 1]) ++e;
        value = picked[e][strata[n] - starts[e]];
        taken[e].samples[filled[e]] = n;
        taken[e].values[filled[e]++] = value;
        samples_.log_weights[n] += log_weight;
      } else {
        value = regressor.inside.pick(random_.uniform());
      }
      if (!regressor.shapes.empty()) value = redraw_within_quartile(regressor, value);
    }
    return taken;
  }

  /// Returns a value from the shape of the quartile that holds `value`, as the lime package does.
  [[nodiscard]] double redraw_within_quartile(const Regressor& regressor, double value) {
    for (const QuartileShape& shape : regressor.shapes) {
      const bool holds_value = value >= shape.lowest && value <= shape.highest;
      if (!holds_value || shape.sd == 0 || regressor.contents.special(value) != nullptr) continue;
      do {
        value = shape.mean + shape.sd * random_.normal();
      } while (value < shape.lowest || value > shape.highest);
    }
    return value;
  }

  /// Draws a variable, and adds its terms to the samples.
  [[nodiscard]] Draws draw(const Regressor& regressor) {
    Draws draws;
    List<SparseValues> taken = draw_exits(regressor, draws);
    Index first_plain_exit = 0;
    if (regressor.treatment == Treatment::spread) {
      add_spread_term(regressor, draws);
    } else if (regressor.treatment == Treatment::levels) {
      add_level_terms(regressor, taken);
      first_plain_exit = 1;
    } else if (regressor.leaves_along_scale) {
      add_term_among_others(regressor, taken[0]);
    }
    for (Index e = first_plain_exit; e < taken.size(); ++e) {
      Term& term = samples_.terms.emplace_back();
      term.sparse = std::move(taken[e]);
      term.sparse.values.assign(term.sparse.size(), left_state);
      term.reference = left_state * regressor.exits[e].share();
      term.is_slope = regressor.is_state();
    }
    return draws;
  }

  /// Returns a spread's offsets before they are put on its grid.
  [[nodiscard]] DenseValues draw_raw_offsets(const Regressor& regressor) {
    if (style_.is_even) return strata_.next_normal(samples_.normal_sd);
    const columns::Spread& spread = regressor.contents.spread();
    const double own = subject_.row[regressor.column];
    const double centre = style_.is_local ? 0 : (spread.mean - own) / regressor.sd;
    List<double> offsets(count());
    for (double& offset : offsets) {
      offset = style_.draws_from_columns ? (spread.values[random_.below(spread.values.size())] - own) / regressor.sd
                                         : centre + random_.normal();
    }
    return dense(std::move(offsets));
  }

  /// Returns the offsets of the values that the column can hold.
  [[nodiscard]] DenseValues on_grid(const Regressor& regressor, const DenseValues& raw) const {
    // Draws that are much narrower than a step would all be rounded back to the case. At half a step, a third move.
    constexpr double least_sd_in_steps = 0.5;
    const double least_unit = least_sd_in_steps * regressor.grid.step / samples_.normal_sd;
    const double unit = style_.is_local ? std::max(regressor.sd, least_unit) : regressor.sd;
    const double own = subject_.row[regressor.column];
    const double sd = regressor.sd;
    const Grid grid = regressor.grid;
    List<double> offsets(raw.data(), raw.data() + count());
    for (double& value : offsets) value = grid.nearest(own + unit * value);
    const columns::Contents& contents = regressor.contents;
    for (double& value : offsets) {
      const bool is_special = contents.special(value) != nullptr || contents.is_missing(value);
      value = is_special ? 0 : (value - own) / sd;
    }
    return dense(std::move(offsets));
  }

  /// The term is 0 in the samples that took an exit, so that the slope is that within the spread.
  void add_spread_term(const Regressor& regressor, Draws& draws) {
    draws.offsets = draw_raw_offsets(regressor);
    if (!regressor.grid.is_free()) draws.offsets = on_grid(regressor, draws.offsets);
    const double* const offsets = draws.offsets.data();
    const double to_median = (regressor.contents.spread().median - subject_.row[regressor.column]) / regressor.sd;

    Term& term = samples_.terms.emplace_back();
    term.dense = draws.offsets;
    term.sparse = draws.replaced;
    for (Index i = 0; i < term.sparse.size(); ++i) term.sparse.values[i] = -offsets[term.sparse.samples[i]];
    term.reference = (1 - regressor.leaving_share()) * to_median;
    term.is_even_spread = style_.is_even;
    if (style_.is_even) return;

    List<double> distances(count());
    term.write(0, count(), distances.data(), 1);
    const double step_in_sds = regressor.grid.step / regressor.sd;
    const double width = std::max(width_, step_in_sds / 2);  // The neighbouring steps must keep some weight.
    for (Index n = 0; n < count(); ++n) samples_.log_weights[n] += log_kernel(distances[n], width);
  }

  /// Adds a term for which of the other values a sample has that left a state. Its mean is 0, so it is no part of the
  /// state's effect, and only takes noise out of the fit.
  void add_term_among_others(const Regressor& regressor, const SparseValues& taken) {
    const double mean = regressor.exits[0].mean_from(0);
    Term& term = samples_.terms.emplace_back();
    term.sparse = taken;
    term.is_slope = false;
    for (double& value : term.sparse.values) value = (value - mean) / regressor.sd;
  }

  /// Adds the slope over the levels, and a jump for what the case's own value does beyond it. The jump's term is
  /// "has left the case's value" less its regression on the offset, so that it does not alter the slope.
  void add_level_terms(const Regressor& regressor, List<SparseValues>& taken) {
    const Choices& others = regressor.exits[0];
    const double own = subject_.row[regressor.column];
    Term slope{.sparse = std::move(taken[0])};
    List<double>& offsets = slope.sparse.values;
    for (double& value : offsets) value = (value - own) / regressor.sd;
    slope.reference = others.share() * others.mean_from(own) / regressor.sd;

    const bool are_alike = std::adjacent_find(offsets.begin(), offsets.end(), std::not_equal_to()) == offsets.end();
    if (are_alike) {
      samples_.terms.push_back(std::move(slope));
      return;
    }
    Index on_scale = count();
    for (Index e = 1; e < taken.size(); ++e) on_scale -= taken[e].size();
    const double staying = 1 - math::ratio(offsets.size(), on_scale);
    const double mean = math::mean(offsets);
    const double variance = math::square(math::standard_deviation(offsets));
    const double along_slope = left_state * mean * staying / (variance + staying * mean * mean);

    Term jump;
    jump.sparse = slope.sparse;
    jump.is_slope = false;
    for (double& value : jump.sparse.values) value = left_state - along_slope * value;
    jump.reference = left_state * others.share() - along_slope * slope.reference;
    samples_.terms.push_back(std::move(slope));
    samples_.terms.push_back(std::move(jump));
  }

  const cases::ExplainedCase<>& subject_;
  const List<Regressor>& regressors_;
  SamplingStyle style_;
  double width_;
  Random random_;
  Neighbourhood samples_;
  Strata<> strata_;
  List<Draws> draws_;          // There is one for each regressor.
  List<DenseColumn> spreads_;  // The values of the regressors that have offsets.
};

}  // namespace limpid::detail::lime
