#pragma once
#include <limpid/detail/evaluation/binning.hpp>
#include <limpid/detail/svg/canvas.hpp>

// What a player holds in each row, as a position and as a colour.
namespace limpid::detail::svg {

/// Returns whether a player has one value in each row: whether it is a feature or a one-hot group.
[[nodiscard]] inline bool is_variable(const Group& player) { return player.features.size() == 1 || player.one_hot; }

[[nodiscard]] inline bool has_levels(const Group& player, const Schema& schema) {
  return player.one_hot || (is_variable(player) && schema[player.features[0]].kind == Kind::categorical);
}

/// What a player's contributions are drawn against.
struct PlayerValues {
  Feature feature;
  List<double> values;  ///< One for each row, with NaN for a marker too.
  List<double> apart;
};

/// A one-hot group becomes a category of its levels.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] PlayerValues values_of_player(const Group& player, const Schema& schema,
                                                        const DataView& rows) {
  PlayerValues found;
  if (player.one_hot) {
    const columns::OneHot coding = columns::one_hot_levels(player, schema, rows);
    found.feature.kind = Kind::categorical;
    for (const columns::OneHotLevel& level : coding.levels) found.feature.labels.push_back(level.name);
    for (Index row = 0; row < rows.rows(); ++row) {
      const Index level = coding.level_in(rows, row);
      found.values.push_back(level < 0 ? missing : static_cast<double>(level));
    }
  } else {
    found.feature = schema[player.features[0]];
    found.values = rows.column(player.features[0]);
    const columns::Contents contents = columns::contents_of(found.values, found.feature);
    std::replace_if(
        found.values.begin(), found.values.end(), [&](double x) { return contents.is_missing(x); }, missing);
    for (const columns::Special& special : contents.specials) {
      if (special.role == columns::Role::apart) found.apart.push_back(special.value);
    }
  }
  found.feature.name = player.name;
  return found;
}

/// Returns the colour of a value at this share of the way from the lowest to the highest.
LIMPID_DEFERRED
[[nodiscard]] std::string rank_colour(double share) {
  constexpr Rgb light_grey = grey_of(187);  // A white middle would hide the dots.
  return diverging(2 * share - 1, light_grey);
}

/// A variable's rows in a few named classes: a number's thirds, or a category's main levels. Each class has a colour.
LIMPID_DEFERRED
struct Colouring {
  List<std::string> labels;
  List<std::string> colours;
  List<Index> class_of_row;

  /// Paints all rows alike.
  explicit Colouring(Index rows) : labels{""}, colours{blue}, class_of_row(rows, 0) {}

  /// The main levels are those of the most rows, or of the largest sum of any positive `weights`.
  LIMPID_COLD Colouring(const Group& variable, const Schema& schema, const DataView& rows,
                        const List<double>& weights = {}) {
    using evaluation::Holds;
    constexpr Index ranges = 3;
    constexpr Index coloured_levels = std::ssize(level_colours) - 1;  // The last colour is for missing values.
    const bool is_category = has_levels(variable, schema);
    const evaluation::Binning<> binning(
        rows, weights, schema, variable, std::nullopt,
        {.bins = ranges, .levels = is_category ? coloured_levels : columns::most_few_values});
    List<char> is_used(binning.size(), 0);
    for (Index row = 0; row < rows.rows(); ++row) {
      class_of_row.push_back(binning.of_value(binning.value_in(rows, row)));
      is_used[class_of_row.back()] = 1;
    }

    Index ordered = 0;  // These come first.
    List<Index> class_of_bin;
    for (Index bin = 0; bin < binning.size(); ++bin) {
      class_of_bin.push_back(labels.size());
      if (is_used[bin] == 0) continue;
      const Holds holds = binning[bin].holds;
      const bool is_other = holds == Holds::other && binning.levels() > coloured_levels + 1;
      labels.push_back(is_other ? concat(binning.levels() - coloured_levels, " others") : binning[bin].label);
      if (!is_category && (holds == Holds::range || holds == Holds::value)) ++ordered;
      // Values off a number's scale take the colours after blue and orange.
      const Index level = is_category ? colours.size() : 2 + colours.size() - ordered;
      colours.emplace_back(holds == Holds::gaps    ? level_colours.back()
                           : holds == Holds::other ? mid_grey
                                                   : colour_of_level(std::max<Index>(level, 0)));
    }
    for (Index i = 0; i < ordered; ++i) colours[i] = rank_colour(math::ratio(i, std::max<Index>(1, ordered - 1)));
    for (Index& entry : class_of_row) entry = class_of_bin[entry];
  }

  /// Returns a key for each class that has a label. The keys point into this.
  LIMPID_COLD [[nodiscard]] List<Key> keys() const {
    List<Key> keys;
    for (Index i = 0; i < labels.size(); ++i) {
      if (!labels[i].empty()) keys.push_back({.colour = colours[i].c_str(), .meaning = labels[i]});
    }
    return keys;
  }
};

/// Returns the rows with a finite contribution, by rising contribution and then class. Dots are placed in this order,
/// so that nothing about them depends on the order of the rows.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Index> rising_order(const List<double>& contributions, const List<Index>& classes) {
  List<math::Keyed> order;
  for (Index row = 0; row < contributions.size(); ++row) {
    if (std::isfinite(contributions[row]))
      order.push_back({.value = static_cast<double>(classes[row]), .position = row});
  }
  math::sort_keyed(order);
  for (math::Keyed& item : order) item.value = contributions[item.position];
  math::sort_keyed(order);
  List<Index> rows;
  for (const math::Keyed& item : order) rows.push_back(item.position);
  return rows;
}

}  // namespace limpid::detail::svg
