#pragma once
#include <limpid/detail/cases/explained_case.hpp>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>

// How one variable of a table is varied. planning.hpp decides it, and table_sampler.hpp carries it out.
namespace limpid::detail::lime {

enum class Treatment {
  spread,    ///< A number that is drawn around the case. Each special value of its column is an exit.
  levels,    ///< A number that only takes values of the background: the case has one of few, or a dominant one.
  state,     ///< The case's category, its level of a one-hot group, or a value that is not on the column's scale.
  quartile,  ///< A number that counts only as a state: it is in the case's quartile or not.
};

/// Values of the background that a sample can take, each as often as the background does.
struct Choices {
  List<double> values{};
  List<double> running_shares{};  ///< The share of the background that holds each value or one before it.

  [[nodiscard]] bool empty() const { return values.empty(); }
  [[nodiscard]] double share() const { return empty() ? 0 : running_shares.back(); }
  [[nodiscard]] double share_of(Index i) const { return running_shares[i] - (i > 0 ? running_shares[i - 1] : 0); }

  void reserve(Index count) {
    values.reserve(count);
    running_shares.reserve(count);
  }

  void add(const columns::Level& level) {
    if (level.share <= 0) return;
    running_shares.push_back(share() + level.share);
    values.push_back(level.value);
  }

  /// Returns the mean of the values less `origin`.
  [[nodiscard]] double mean_from(double origin) const {
    double sum = 0;
    for (Index i = 0; i < values.size(); ++i) sum += share_of(i) * (values[i] - origin);
    return sum / share();
  }

  /// Returns the SD of the values together with one more level.
  [[nodiscard]] double sd_with(const columns::Level& level) const {
    // Distances are taken from the first value, so that equal values give exactly 0.
    const double origin = values[0];
    const double total = share() + level.share;
    const double mean = (share() * mean_from(origin) + level.share * (level.value - origin)) / total;
    double squares = level.share * math::square(level.value - origin - mean);
    for (Index i = 0; i < values.size(); ++i) squares += share_of(i) * math::square(values[i] - origin - mean);
    return std::sqrt(squares / total);
  }

  [[nodiscard]] double sd() const { return sd_with({.value = values[0], .share = 0}); }

  /// `uniform` lies between 0 and 1.
  [[nodiscard]] double pick(double uniform) const {
    return values[std::min(values.size() - 1, math::count_below(running_shares, uniform * share()))];
  }

  /// Returns what `pick` gives at the middle of each of `count` equal strata, in one pass and without its searches.
  [[nodiscard]] List<double> pick_evenly(Index count) const {
    List<double> picked(count);
    Index at = 0;
    for (Index i = 0; i < count; ++i) {
      const double reached = math::ratio(2 * i + 1, 2 * count) * share();
      while (at + 1 < values.size() && running_shares[at] < reached) ++at;
      picked[i] = values[at];
    }
    return picked;
  }
};

/// A normal distribution that was fitted to the values of one quartile, and is cut off at their extremes.
struct QuartileShape {
  double lowest = 0;
  double highest = 0;
  double mean = 0;
  double sd = 0;
};

/// The values that may be invented for a number.
struct Grid {
  double step = 0;  ///< They are multiples of this, unless it is 0.
  Range range{};

  [[nodiscard]] bool is_free() const { return step == 0 && range.lower == -infinity && range.upper == infinity; }

  [[nodiscard]] double nearest(double value) const {
    if (step > 0) value = math::nearest_whole(value / step) * step;
    return std::clamp(value, range.lower, range.upper);
  }
};

struct Regressor {
  const cases::Variable* variable = nullptr;
  Index column = 0;  ///< The column that stands for the variable in the case.
  Treatment treatment = Treatment::state;
  columns::Contents contents{};  ///< A one-hot group has none.
  Grid grid{};
  double sd = 0;  ///< The unit of a number's offsets.
  std::string state{};

  /// The ways in which a sample can leave the case's value, spread or state. A value that is not on the column's scale
  /// is an exit of its own, unless the regressor is a quartile.
  List<Choices> exits{};
  bool leaves_along_scale = false;  ///< The first exit has several values on the scale, whose order may matter.

  Choices inside{};              ///< The values in the case's quartile.
  List<QuartileShape> shapes{};  ///< It is empty where a quartile's values must be real ones of the background.

  /// The values of a one-hot group's exit are its levels. Below 0, -1 - value is a background row without a level.
  columns::OneHot coding{};

  [[nodiscard]] bool is_state() const { return treatment == Treatment::state || treatment == Treatment::quartile; }

  [[nodiscard]] double leaving_share() const {
    double share = 0;
    for (const Choices& exit : exits) share += exit.share();
    return share;
  }

  /// Returns how many terms it can have in the regression.
  [[nodiscard]] Index most_terms() const {
    return exits.size() + (treatment == Treatment::spread || leaves_along_scale ? 1 : 0);
  }
};

}  // namespace limpid::detail::lime
