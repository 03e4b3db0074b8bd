#pragma once
#include <limpid/local/case.hpp>
#include <limpid/local/lime/surrogate.hpp>

namespace limpid::detail {

/// Draws LIME's rows around a case. A number becomes one regressor, its offset in SDs. So does a state (a category, a
/// one-hot group, a missing value or a quartile), as being left or not. What cannot vary stays as it is, and has none.
class TableSampler {
 public:
  TableSampler(const Case& subject, const LimeOptions& options)
      : subject_(subject),
        options_(options),
        is_even_(options.sampling == LimeSampling::low_variance),
        is_local_(is_even_ || options.sampling == LimeSampling::around_case),
        width_(options.kernel_width > 0 ? options.kernel_width : 0.75 * std::sqrt(subject.units.size())),
        // Normal draws times a normal kernel are a narrower normal, which needs no weights.
        scale_(is_even_ ? 1 / std::sqrt(1 + 1 / square(width_)) : 1) {
    for (const Unit& unit : subject.units) {
      Regressor regressor = describe(unit);
      if (regressor.is_state ? !regressor.others.empty() : subject.background[unit.feature()].sd > 0)
        regressors_.push_back(std::move(regressor));
    }
  }

  [[nodiscard]] Index regressors() const { return regressors_.size(); }
  [[nodiscard]] double kernel_width() const { return width_; }

  [[nodiscard]] Neighbourhood draw(Random random) {
    const Index count = options_.samples;
    Neighbourhood samples(count, regressors_.size());
    samples.scale = scale_;
    const std::optional<Lattice> lattice =
        is_even_ ? std::optional(Lattice(count, regressors_.size(), random)) : std::nullopt;
    const List<double> scores = is_even_ ? normal_scores(count) : List<double>();
    for (Index j = 0; j < regressors_.size(); ++j) {
      Regressor& regressor = regressors_[j];
      regressor.draws.resize(count);
      for (Index n = 0; n < count; ++n) {
        const Index stratum = is_even_ ? lattice->stratum(n, j) : 0;
        const double offset =
            regressor.is_state
                ? draw_state(regressor, n, is_even_ ? ratio(2 * stratum + 1, 2 * count) : random.uniform(), random)
                : draw_number(regressor, n, is_even_ ? scores[stratum] : random.normal(), random);
        samples.offsets.row(n)[j] = offset;
        if (!is_even_) samples.log_weights[n] -= square(offset / width_) / 2;
      }
      if (is_even_ && !regressor.is_state && !regressor.is_restricted) samples.normal.push_back(j);
    }
    return samples;
  }

  /// Fills a batch with the samples from `first` on.
  void make_rows(Index first, Matrix& batch) const {
    const Index d = subject_.features();
    for (Index i = 0; i < batch.rows(); ++i) std::copy_n(subject_.row.data(), d, batch.data() + i * d);
    for (const Regressor& regressor : regressors_) {
      for (Index i = 0; i < batch.rows(); ++i) {
        const double draw = regressor.draws[first + i];
        if (regressor.is_number) batch.data()[i * d + regressor.unit->feature()] = draw;
        if (regressor.is_number || draw < 0) continue;
        for (const Index j : regressor.unit->features)
          batch.data()[i * d + j] = subject_.background.rows()(static_cast<Index>(draw), j);
      }
    }
  }

  [[nodiscard]] LimeResult result(const Surrogate& surrogate, double prediction) const {
    List<Index> positions;
    for (const Regressor& regressor : regressors_) positions.push_back(regressor.unit->column_in(subject_.row));
    List<std::string> names;
    for (Index j = 0; j < subject_.features(); ++j) names.push_back(subject_.model.schema().name(j));
    LimeResult result = lime_result(surrogate, positions, std::move(names), prediction);
    for (Index r = 0; r < regressors_.size(); ++r) {
      const Regressor& regressor = regressors_[r];
      const Index j = positions[r];
      const ColumnProfile& column = subject_.background[j];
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
    const Unit* unit;
    bool is_number = false;
    bool is_state = false;       // Both, for a quartile.
    bool is_restricted = false;  // By bounds or a step.
    double step = 0;
    std::string state{};
    List<Index> sames{};  // Background rows in the case's quartile.
    List<Index> others{};
    List<Quartile> quartiles{};
    double share = 0;      // Of the background that is in the case's state.
    double stays = 0;      // The chance that a sample is.
    List<double> draws{};  // A number's values; for a state, background rows, or -1 for the case's own value.
  };

  [[nodiscard]] Regressor describe(const Unit& unit) const {
    const Index j = unit.feature();
    const Feature& feature = subject_.model.schema()[j];
    const bool is_number = !unit.is_categorical && std::isfinite(subject_.row[j]);
    Regressor regressor{&unit, is_number, !is_number || options_.sampling == LimeSampling::quartiles};
    regressor.step = feature.step > 0 ? feature.step : static_cast<double>(feature.kind == Kind::integer);
    regressor.is_restricted = regressor.step > 0 || feature.lower > -infinity || feature.upper < infinity;
    if (!regressor.is_state) return regressor;

    const std::pair<double, double> bin = is_number ? subject_.quartile(j) : std::pair(0.0, 0.0);
    regressor.state = is_number ? interval_text(unit.name, bin.first, bin.second, subject_.row[j])
                                : concat(unit.name, " is ", subject_.text(unit, subject_.row));
    if (is_number && !regressor.is_restricted && !subject_.background[j].is_whole)
      regressor.quartiles = quartiles_of(subject_.background[j].values);
    const List<Index> rows = subject_.background.representatives();
    for (const Index row : rows) {
      const double x = subject_.background.rows()(row, j);
      const bool is_same = is_number ? x > bin.first && x <= bin.second : subject_.shares_value(unit, row);
      if (!is_same || is_number) (is_same ? regressor.sames : regressor.others).push_back(row);
    }
    regressor.share = 1 - ratio(regressor.others.size(), rows.size());
    // Around the case, half the samples keep its state. From the background, a rare one still needs some.
    regressor.stays = is_local_ ? (1 + regressor.share) / 2 : std::max(regressor.share, 0.05);
    if (is_even_) regressor.stays /= regressor.stays + (1 - regressor.stays) * std::exp(-0.5 / square(width_));
    return regressor;
  }

  [[nodiscard]] static List<Quartile> quartiles_of(const List<double>& values) {
    List<Quartile> quartiles;
    auto first = values.begin();
    for (int i = 1; i <= 4 && first != values.end(); ++i) {
      const List<double> part(first, std::upper_bound(first, values.end(), quantile(values, i / 4.0)));
      if (!part.empty()) quartiles.push_back({part.front(), part.back(), mean(part), standard_deviation(part)});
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

  double draw_state(Regressor& regressor, Index sample, double uniform, Random& random) const {
    const bool stays = uniform < regressor.stays;
    const List<Index>& rows = stays ? regressor.sames : regressor.others;
    const Index row = rows.empty() ? -1 : rows[random.below(rows.size())];
    const Index j = regressor.unit->feature();
    regressor.draws[sample] = !regressor.is_number ? static_cast<double>(row)
                              : row < 0
                                  ? subject_.row[j]
                                  : within_quartile(regressor.quartiles, subject_.background.rows()(row, j), random);
    return stays ? 0 : -1;
  }

  double draw_number(Regressor& regressor, Index sample, double normal, Random& random) const {
    const Index j = regressor.unit->feature();
    const ColumnProfile& column = subject_.background[j];
    double value = options_.sampling == LimeSampling::from_columns
                       ? column.values[random.below(column.values.size())]
                       : (is_local_ ? subject_.row[j] : column.mean) + scale_ * column.sd * normal;
    if (regressor.is_restricted) {
      if (regressor.step > 0) value = std::round(value / regressor.step) * regressor.step;
      value = std::clamp(value, subject_.model.schema()[j].lower, subject_.model.schema()[j].upper);
    }
    regressor.draws[sample] = value;
    return (value - subject_.row[j]) / column.sd;
  }

  const Case& subject_;
  const LimeOptions& options_;
  bool is_even_;
  bool is_local_;
  double width_;
  double scale_;
  List<Regressor> regressors_;
};

}  // namespace limpid::detail
