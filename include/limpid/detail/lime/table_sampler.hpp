#pragma once
#include <limpid/detail/cases/case.hpp>
#include <limpid/detail/lime/surrogate.hpp>

namespace limpid::detail::lime {

/// Draws LIME's rows around a case. A number becomes one regressor, its offset in SDs. So does a state (a category, a
/// one-hot group, a missing value or a quartile), as being left or not. What cannot vary stays as it is, and has none.
LIMPID_DEFERRED
class TableSampler {
 public:
  TableSampler(const cases::Case<>& subject, const LimeOptions& options)
      : subject_(subject),
        options_(options),
        is_even_(options.sampling == LimeSampling::low_variance),
        is_local_(is_even_ || options.sampling == LimeSampling::around_case),
        width_(options.kernel_width > 0 ? options.kernel_width : 0.75 * std::sqrt(subject.units.size())),
        // Normal draws times a normal kernel are a narrower normal, which needs no weights.
        scale_(is_even_ ? 1 / std::sqrt(1 + 1 / math::square(width_)) : 1) {
    for (const cases::Unit& unit : subject.units) {
      Regressor regressor = describe(unit);
      if (regressor.is_state ? !regressor.others.empty() : subject.background[unit.feature()].sd > 0) {
        regressors_.push_back(std::move(regressor));
      }
    }
  }

  [[nodiscard]] Index regressors() const { return regressors_.size(); }
  [[nodiscard]] double kernel_width() const { return width_; }

  [[nodiscard]] Neighbourhood draw(Random random) {
    const Index count = options_.samples;
    Neighbourhood samples(count, regressors_.size());
    samples.scale = scale_;
    const std::optional<math::Lattice<>> lattice =
        is_even_ ? std::optional(math::Lattice<>(count, regressors_.size(), random)) : std::nullopt;
    const List<double> scores = is_even_ ? math::normal_scores(count) : List<double>();
    draws_.resize(count * regressors_.size());
    for (Index n = 0; n < count; ++n) {
      for (Index j = 0; j < regressors_.size(); ++j) {
        const Regressor& regressor = regressors_[j];
        const Index stratum = is_even_ ? lattice->stratum(n, j) : 0;
        const Draw drawn =
            regressor.is_state
                ? draw_state(regressor, is_even_ ? math::ratio(2 * stratum + 1, 2 * count) : random.uniform(), random)
                : draw_number(regressor, is_even_ ? scores[stratum] : random.normal(), random);
        draws_[n * regressors_.size() + j] = drawn.value;
        samples.offsets.row(n)[j] = drawn.offset;
        if (!is_even_) samples.log_weights[n] -= math::square(drawn.offset / width_) / 2;
      }
    }
    for (Index j = 0; j < regressors_.size(); ++j) {
      if (is_even_ && !regressors_[j].is_state && !regressors_[j].is_restricted) samples.normal.push_back(j);
    }
    return samples;
  }

  /// Fills a batch with the samples from `first` on.
  void make_rows(Index first, Matrix& batch) const {
    const Index d = subject_.features();
    const double* draw = draws_.data() + first * regressors_.size();
    for (double* row = batch.data(); row != batch.data() + batch.size(); row += d) {
      std::copy_n(subject_.row.data(), d, row);
      for (const Regressor& regressor : regressors_) {
        const double value = *draw++;
        if (regressor.is_number) {
          row[regressor.feature] = value;
        } else if (value >= 0) {
          for (const Index j : regressor.unit->features) {
            row[j] = subject_.background.rows()(static_cast<Index>(value), j);
          }
        }
      }
    }
  }

  [[nodiscard]] LimeResult result(const Surrogate& surrogate, double prediction) const {
    List<Index> positions;
    for (const Regressor& regressor : regressors_) positions.push_back(regressor.unit->column_in(subject_.row));
    LimeResult result =
        lime_result(surrogate, positions, subject_.model.schema().names(subject_.features()), prediction);
    for (Index r = 0; r < regressors_.size(); ++r) {
      const Regressor& regressor = regressors_[r];
      const Index j = positions[r];
      const cases::ColumnProfile& column = subject_.background[j];
      result.states[j] = regressor.state;
      result.slopes_per_unit[j] = regressor.is_state ? missing : result.slopes[j] / column.sd;
      result.contributions[j] = regressor.is_state ? result.slopes[j] * (1 - regressor.share)
                                                   : result.slopes_per_unit[j] * (subject_.row[j] - column.median);
    }
    return result;
  }

 private:
  struct Quartile {
    double lowest;
    double highest;
    double mean;
    double sd;
  };

  struct Regressor {
    const cases::Unit* unit;
    Index feature;
    bool is_number = false;
    bool is_state = false;       // Both, for a quartile.
    bool is_restricted = false;  // By bounds or a step.
    double step = 0;
    std::string state{};
    List<Index> sames{};  // Background rows in the case's quartile.
    List<Index> others{};
    List<Quartile> quartiles{};
    double share = 0;  // Of the background that is in the case's state.
    double stays = 0;  // The chance that a sample is.
  };

  struct Draw {
    double value;  // A number; for another state, a background row, or -1 for the case's own value.
    double offset;
  };

  [[nodiscard]] Regressor describe(const cases::Unit& unit) const {
    const Index j = unit.feature();
    const Feature& feature = subject_.model.schema()[j];
    const bool is_number = !unit.is_categorical && std::isfinite(subject_.row[j]);
    Regressor regressor{&unit, j, is_number, !is_number || options_.sampling == LimeSampling::quartiles};
    regressor.step = feature.step > 0 ? feature.step : static_cast<double>(feature.kind == Kind::integer);
    regressor.is_restricted = regressor.step > 0 || feature.lower > -infinity || feature.upper < infinity;
    if (!regressor.is_state) return regressor;

    const Range bin = is_number ? subject_.quartile(j) : Range{};
    regressor.state = is_number ? cases::interval_text(unit.name, bin.lower, bin.upper, subject_.row[j])
                                : concat(unit.name, " is ", subject_.text(unit, subject_.row));
    if (is_number && !regressor.is_restricted && !subject_.background[j].is_whole) {
      regressor.quartiles = quartiles_of(subject_.background[j].values);
    }
    const List<Index> rows = subject_.background.representatives();
    for (const Index row : rows) {
      const double x = subject_.background.rows()(row, j);
      const bool is_same = is_number ? x > bin.lower && x <= bin.upper : subject_.shares_value(unit, row);
      if (!is_same || is_number) (is_same ? regressor.sames : regressor.others).push_back(row);
    }
    regressor.share = 1 - math::ratio(regressor.others.size(), rows.size());
    // Around the case, half the samples keep its state. From the background, a rare one still needs some.
    regressor.stays = is_local_ ? (1 + regressor.share) / 2 : std::max(regressor.share, 0.05);
    if (is_even_) regressor.stays /= regressor.stays + (1 - regressor.stays) * std::exp(-0.5 / math::square(width_));
    return regressor;
  }

  [[nodiscard]] static List<Quartile> quartiles_of(const List<double>& values) {
    List<Quartile> quartiles;
    auto first = values.begin();
    for (int i = 1; i <= 4 && first != values.end(); ++i) {
      const List<double> part(first, std::upper_bound(first, values.end(), math::quantile(values, i / 4.0)));
      if (!part.empty())
        quartiles.push_back({part.front(), part.back(), math::mean(part), math::standard_deviation(part)});
      first += part.size();
    }
    return quartiles;
  }

  /// As the lime package does, a value is drawn from a normal distribution that is fitted and cut to its quartile.
  [[nodiscard]] static double within_quartile(const List<Quartile>& quartiles, double value, Random& random) {
    for (const Quartile& part : quartiles) {
      if (!(value >= part.lowest && value <= part.highest) || part.sd == 0) continue;
      do {
        value = part.mean + part.sd * random.normal();
      } while (value < part.lowest || value > part.highest);
    }
    return value;
  }

  [[nodiscard]] Draw draw_state(const Regressor& regressor, double uniform, Random& random) const {
    const bool stays = uniform < regressor.stays;
    const double offset = stays ? 0 : -1;
    const List<Index>& rows = stays ? regressor.sames : regressor.others;
    const Index row = rows.empty() ? -1 : rows[random.below(rows.size())];
    if (!regressor.is_number) return {static_cast<double>(row), offset};
    if (row < 0) return {subject_.row[regressor.feature], offset};
    return {within_quartile(regressor.quartiles, subject_.background.rows()(row, regressor.feature), random), offset};
  }

  [[nodiscard]] Draw draw_number(const Regressor& regressor, double normal, Random& random) const {
    const Index j = regressor.feature;
    const cases::ColumnProfile& column = subject_.background[j];
    double value = options_.sampling == LimeSampling::from_columns
                       ? column.values[random.below(column.values.size())]
                       : (is_local_ ? subject_.row[j] : column.mean) + scale_ * column.sd * normal;
    if (regressor.is_restricted) {
      if (regressor.step > 0) value = std::round(value / regressor.step) * regressor.step;
      value = std::clamp(value, subject_.model.schema()[j].lower, subject_.model.schema()[j].upper);
    }
    return {value, (value - subject_.row[j]) / column.sd};
  }

  const cases::Case<>& subject_;
  const LimeOptions& options_;
  bool is_even_;
  bool is_local_;
  double width_;
  double scale_;
  List<Regressor> regressors_;
  List<double> draws_;  // Sample after sample.
};

}  // namespace limpid::detail::lime
