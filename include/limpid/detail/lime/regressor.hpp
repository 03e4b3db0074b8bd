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

  void add(const columns::Level& level) {
    if (level.share <= 0) return;
    running_shares.push_back(share() + level.share);
    values.push_back(level.value);
  }

  /// Returns the mean of the values less `origin`.
  [[nodiscard]] double mean_from(double origin) const {
    double mean = 0;
    for (Index i = 0; i < values.size(); ++i) mean += share_of(i) / share() * (values[i] - origin);
    return mean;
  }

  [[nodiscard]] double sd() const {
    // Distances are taken from the first value, so that equal values give exactly 0.
    const double mean = mean_from(values[0]);
    double variance = 0;
    for (Index i = 0; i < values.size(); ++i) variance += share_of(i) * math::square(values[i] - values[0] - mean);
    return std::sqrt(variance / share());
  }

  /// `uniform` lies between 0 and 1.
  [[nodiscard]] double pick(double uniform) const {
    return values[std::min(values.size() - 1, math::count_below(running_shares, uniform * share()))];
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
