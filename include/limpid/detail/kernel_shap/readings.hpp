#pragma once
#include <limpid/detail/kernel_shap/sign_table.hpp>
#include <utility>

// The equations that a small budget gives. A *draw* is a coalition whose size is uniform, alone or with its complement.
// Its *tilt* t is the mean of its signs, and its *spread* is sqrt(1 - t^2). With x = (s - t) / spread, the Shapley
// kernel's regression is plain least squares on x, whose entries have mean 0 and variance 1 and are all but unrelated.
//
// A *reading* is a worth, less the straight line between the ends, over the spread. A draw that is alone gives one. A
// pair gives one of its odd part, and one of its even part, which has no x but helps to fit the controls.
//
// A *control* is a further column of the regression that is uncorrelated with every x, and so has no Shapley values. It
// only takes noise away.
namespace limpid::detail::kernel_shap {

/// Which part of the worths a reading holds. Each kind has its own noise.
enum class Part : char { odd, even, whole };

LIMPID_DEFERRED
class Readings {
 public:
  explicit Readings(Index players) : players_(players), table_(players) {}

  /// `part` is that of the draw's own reading, which is not the even one. With `has_even_part`, a second one follows.
  void add_draw(const Sign* signs, Part part, bool has_even_part) {
    if (has_even_part) paired_.push_back(draws());
    table_.add_row(signs);
    parts_.push_back(part);
    tilts_.push_back(math::ratio(2 * std::count(signs, signs + players_, 1) - players_, players_));
    spreads_.push_back(std::sqrt(1 - math::square(tilts_.back())));
  }

  [[nodiscard]] Index players() const { return players_; }
  [[nodiscard]] Index draws() const { return tilts_.size(); }

  /// Returns the number of readings. Those with an x come first, one for each draw, and then the even parts.
  [[nodiscard]] Index size() const { return draws() + paired_.size(); }

  [[nodiscard]] Part part(Index reading) const { return reading < draws() ? parts_[reading] : Part::even; }
  [[nodiscard]] double tilt(Index reading) const { return tilts_[draw_of(reading)]; }
  [[nodiscard]] double spread(Index reading) const { return spreads_[draw_of(reading)]; }

  /// Returns a draw's reading, from its odd part or from its worth less the middle of the ends.
  [[nodiscard]] double target(Index draw, double worth, double of_everybody) const {
    return (worth - tilts_[draw] * of_everybody) / spreads_[draw];
  }

  /// Returns, for each draw, the sum over the players of a weight times x to the given power.
  [[nodiscard]] List<double> times(const List<double>& weights, Index power) const {
    List<double> sums = table_.times(weights);
    const double total = math::sum(weights);
    for (Index i = 0; i < draws(); ++i) {
      const Line line = power_of_x(i, power);
      sums[i] = line.level * total + line.slope * sums[i];
    }
    return sums;
  }

  /// Returns, for each player, the sum over the draws of a weight times x to the given power.
  [[nodiscard]] List<double> transposed_times(const List<double>& weights, Index power) const {
    List<double> scaled(draws());
    double level = 0;
    for (Index i = 0; i < draws(); ++i) {
      const Line line = power_of_x(i, power);
      level += line.level * weights[i];
      scaled[i] = line.slope * weights[i];
    }
    List<double> sums = table_.transposed_times(scaled);
    for (double& sum : sums) sum += level;
    return sums;
  }

  /// Returns orthogonal controls with a mean square of 1. Each is a polynomial in the tilt, times the sum over all sets
  /// of k players of their products of c x. Together they follow how the worth and its slope change with the size, and
  /// a link on top of a sum. `own_pull` is how far each draw has moved its own c.x, which must not be fitted back.
  [[nodiscard]] List<List<double>> controls(const List<double>& coefficients, const List<double>& own_pull) const {
    constexpr Index readings_per_control = 6;  // More controls would leave too little to measure the noise by.
    const List<List<double>> sums = sums_over_sets(coefficients, own_pull);
    List<List<double>> columns;
    for (const Control& control : all_controls) {
      if (readings_per_control * columns.size() >= size()) break;
      const bool is_odd = (control.set_size + control.degree) % 2 == 1;
      List<double> column(size(), 0.0);
      for (Index i = 0; i < size(); ++i) {
        if (part(i) == (is_odd ? Part::even : Part::odd)) continue;
        const double fading = control.set_size > 0 ? 1 : control.is_jump ? 1 / spread(i) : spread(i);
        column[i] = fading * legendre(control.degree, tilt(i)) * sums[control.set_size][draw_of(i)];
      }
      append_orthogonal(std::move(column), columns);
    }
    return columns;
  }

 private:
  /// A function of one sign.
  struct Line {
    double level;
    double slope;
  };

  struct Control {
    Index set_size;
    Index degree;
    bool is_jump = false;  ///< It does not fade toward the ends, for a game whose ends lie apart from all the rest.
  };

  static constexpr Index largest_set = 4;

  /// The most useful come first. A set of one with degree 0 would be the linear game itself.
  static constexpr std::array<Control, 27> all_controls{
      {{0, 0, false}, {0, 1, false}, {2, 0, false}, {3, 0, false}, {0, 0, true},  {0, 1, true},  {1, 1, false},
       {1, 2, false}, {2, 1, false}, {0, 2, false}, {0, 3, false}, {1, 3, false}, {1, 4, false}, {0, 4, false},
       {0, 5, false}, {2, 2, false}, {2, 3, false}, {4, 0, false}, {3, 1, false}, {3, 2, false}, {4, 1, false},
       {0, 6, false}, {0, 7, false}, {1, 5, false}, {1, 6, false}, {2, 4, false}, {2, 5, false}}};

  [[nodiscard]] Index draw_of(Index reading) const { return reading < draws() ? reading : paired_[reading - draws()]; }

  [[nodiscard]] Line power_of_x(Index draw, Index power) const {
    const double scale = 1 / spreads_[draw];
    double inside = 1;
    double outside = 1;
    for (Index k = 0; k < power; ++k) {
      inside *= (1 - tilts_[draw]) * scale;
      outside *= (-1 - tilts_[draw]) * scale;
    }
    return {.level = (inside + outside) / 2, .slope = (inside - outside) / 2};
  }

  /// The tilts leave out -1 and 1. They are stretched to the variance of a uniform draw, so that the polynomials have a
  /// mean of about 0.
  [[nodiscard]] double legendre(Index degree, double of_tilt) const {
    const double at = of_tilt * std::sqrt(math::ratio(players_, players_ - 2));
    double before = 0;
    double value = 1;
    for (Index k = 0; k < degree; ++k) {
      before = std::exchange(value, math::ratio(2 * k + 1, k + 1) * at * value - math::ratio(k, k + 1) * before);
    }
    return value;
  }

  /// Returns the sums for each size of a set and each draw, by Newton's identities. Those of k players are multiplied
  /// by spread^(k - 1), as in the reading of a game that is a polynomial.
  [[nodiscard]] List<List<double>> sums_over_sets(const List<double>& coefficients,
                                                  const List<double>& own_pull) const {
    List<List<double>> of_powers(1);
    List<List<double>> sums(1, List<double>(draws(), 1.0));
    List<double> powers = coefficients;
    for (Index k = 1; k <= largest_set; ++k, powers = times_weights(coefficients, std::move(powers))) {
      of_powers.push_back(times(powers, k));
      if (k == 1) math::add_multiple(of_powers[1].data(), -1, own_pull.data(), draws());
      List<double> sum(draws(), 0.0);
      for (Index i = 1; i <= k; ++i) {
        add_multiple(sum, math::ratio(i % 2 == 1 ? 1 : -1, k), times_weights(sums[k - i], of_powers[i]));
      }
      sums.push_back(std::move(sum));
    }
    for (Index k = 2; k <= largest_set; ++k) {
      for (Index i = 1; i < k; ++i) sums[k] = times_weights(spreads_, std::move(sums[k]));
    }
    return sums;
  }

  /// Leaves out a column that the others span.
  static void append_orthogonal(List<double> column, List<List<double>>& columns) {
    constexpr double least_new_share = 1e-6;
    const double before = root_mean_square(column);
    for (const List<double>& other : columns) {
      const double product = math::dot(column.data(), other.data(), column.size());
      add_multiple(column, -product / static_cast<double>(column.size()), other);
    }
    const double length = root_mean_square(column);
    if (!(length > least_new_share * before)) return;
    for (double& entry : column) entry /= length;
    columns.push_back(std::move(column));
  }

  Index players_;
  SignTable<> table_;
  List<Part> parts_;
  List<double> tilts_;
  List<double> spreads_;
  List<Index> paired_;  // The draws that have a reading of their even part.
};

}  // namespace limpid::detail::kernel_shap
