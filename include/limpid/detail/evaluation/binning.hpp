#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/evaluation/spread_cuts.hpp>
#include <limpid/detail/math/ranker.hpp>
#include <limpid/detail/parallel.hpp>

// Cuts a variable into named bins, a spread with the help of spread_cuts.hpp. evaluation.hpp says how the engine works.
//
//     const List<Binning<>> binnings = fit_binnings(evaluation, players, {.bins = 10}, execution);
//     const List<BinNumbers> bins = bin_rows(binnings, later_table, execution);  // It is bins[variable][row].
namespace limpid::detail::evaluation {

using BinNumber = std::uint16_t;
using BinNumbers = List<BinNumber>;

struct BinLimits {
  Index bins = 10;    ///< The most bins that a spread is cut into. Ties make fewer.
  Index levels = 20;  ///< The most levels that have a bin of their own. The lighter ones share "other".
};

/// Neither limit counts beyond this, so that a `BinNumber` can number all bins.
inline constexpr Index most_bins_of_a_kind = 30'000;

/// What a bin holds. Bins come in this order, but for ranges and values, which are mixed in rising order.
enum class Holds {
  range,   ///< A part of the spread. The outer ones are open, so that every number has a bin.
  value,   ///< A level, or a value that dominates the spread.
  apart,   ///< A value off the scale, such as -999, that nobody has declared to be a marker.
  other,   ///< The levels beyond the limit.
  gaps,    ///< NaN and the declared markers.
  unseen,  ///< Levels that no row of the fitted table had.
};

struct Bin {
  Holds holds = Holds::range;
  std::string label{};
  double lower = missing;  ///< A range lies above this. For a single value, both ends are that value.
  double upper = missing;  ///< A range includes this.
};

/// Returns `count` rows in rising order, or all if there are no more. Each is drawn from its own stretch of the table,
/// so neither its order nor a period in it can mislead.
LIMPID_DEFERRED
[[nodiscard]] List<Index> sampled_rows(Index rows, Index count) {
  List<Index> chosen = math::spread_rows(rows, count);
  Random random(0, "sampled rows");
  for (Index i = 0; i < chosen.size(); ++i) {
    chosen[i] += random.below((i + 1 < chosen.size() ? chosen[i + 1] : rows) - chosen[i]);
  }
  return chosen;
}

/// The bins of one variable, which is a column or a one-hot group. It keeps no reference to the table.
///
/// A spread is cut on a sample, while levels are counted on all rows. The last two bins are always those of the gaps
/// and of unseen levels, so a caller should pass over the bins that have no rows.
LIMPID_DEFERRED
class Binning {
 public:
  /// A decile's share is then right to 0.3% of the rows.
  static constexpr Index sample_size = 10'000;

  Binning() = default;

  /// Fits one of `columns::players_of_variables`. `weights` are positive, or empty. `model_marker` is the
  /// `missing_value` of the model's description.
  Binning(const DataView& data, const List<double>& weights, const Schema& schema, const Group& variable,
          std::optional<double> model_marker, const BinLimits& limits = {})
      : column_(variable.features[0]), feature_(schema[column_]) {
    if (variable.one_hot) {
      const Matrix sample = data.gather(sampled_rows(data.rows(), sample_size));
      one_hot_ = columns::one_hot_levels(variable, schema, sample);
      feature_ = {.kind = Kind::categorical};
      for (const columns::OneHotLevel& level : one_hot_->levels) feature_.labels.push_back(level.name);
      if (!one_hot_->has_dropped_level()) feature_.labels.emplace_back(columns::nameless_dropped_level);
      feature_.labels.emplace_back("(no valid code)");
    }
    feature_.name = variable.name;
    fit(data, weights, variable.one_hot ? std::nullopt : model_marker, limits);
  }

  /// Fits a bare list, such as predictions or a column that is no feature.
  Binning(const List<double>& values, const List<double>& weights, Feature feature, const BinLimits& limits = {})
      : feature_(std::move(feature)) {
    fit(DataView(values.data(), values.size(), 1), weights, std::nullopt, limits);
  }

  [[nodiscard]] Index size() const { return bins_.size(); }
  [[nodiscard]] const Bin& operator[](Index bin) const { return bins_[bin]; }
  [[nodiscard]] Index gaps_bin() const { return size() - 2; }
  [[nodiscard]] Index unseen_bin() const { return size() - 1; }

  /// Returns whether a bin goes on where the one before it ends, as ranges do, and levels that have an order.
  [[nodiscard]] bool adjoins_previous(Index bin) const {
    if (bin == 0 || bin >= size() || bins_[bin].holds != bins_[bin - 1].holds) return false;
    const bool has_order = contents_.has_only_levels() && contents_.shape != columns::Shape::categories;
    const bool has_all_levels = bins_[gaps_bin() - 1].holds != Holds::other;
    return bins_[bin].holds == Holds::range || (bins_[bin].holds == Holds::value && has_order && has_all_levels);
  }

  /// Returns the words for the adjoining bins from `first` to `last`.
  [[nodiscard]] std::string label_of(Index first, Index last) const {
    const Bin& start = bins_[first];
    if (start.holds != Holds::range) return first == last ? start.label : start.label + " to " + bins_[last].label;
    const double upper = bins_[last].upper;
    const bool is_left_out =
        last + 1 < size() && bins_[last + 1].holds == Holds::value && bins_[last + 1].upper == upper;
    if (is_left_out && !are_whole_ && std::isinf(start.lower)) return "under " + bins_[last + 1].label;
    return range_label(start.lower, is_left_out && are_whole_ ? upper - 1 : upper, are_whole_);
  }

  /// Returns the variable's name and labels. A one-hot group is a categorical feature.
  [[nodiscard]] const Feature& feature() const { return feature_; }

  /// Returns the verdict on the sample.
  [[nodiscard]] const columns::Contents& contents() const { return contents_; }

  /// Returns how many levels the fitted table has, with or without a bin of their own. It is 0 for a spread.
  [[nodiscard]] Index levels() const { return levels_; }

  /// Returns the variable's value in a row of a table with the fitted columns. That of a group is its level's code.
  [[nodiscard]] double value_in(const DataView& data, Index row) const {
    if (!one_hot_) return data(row, column_);
    if (const Index level = one_hot_->level_in(data, row); level >= 0) return static_cast<double>(level);
    const auto is_nan = [&](Index j) { return std::isnan(data(row, j)); };
    const bool has_gap = std::any_of(one_hot_->columns.begin(), one_hot_->columns.end(), is_nan);
    return has_gap ? missing : static_cast<double>(feature_.labels.size() - 1);
  }

  [[nodiscard]] List<double> values_in(const DataView& data) const {
    if (!one_hot_) return data.column(column_);
    List<double> codes(data.rows());
    for (Index row = 0; row < data.rows(); ++row) codes[row] = value_in(data, row);
    return codes;
  }

  [[nodiscard]] BinNumber of_value(double value) const {
    return std::isnan(value) ? static_cast<BinNumber>(gaps_bin()) : bin_of_cell_[math::count_below(cell_ends_, value)];
  }

  [[nodiscard]] BinNumbers of_values(const List<double>& values) const {
    BinNumbers bins(values.size());
    write_bins(values.data(), values.size(), bins.data());
    return bins;
  }

  /// Writes the bin of each row of a table with the fitted columns. For several variables, `bin_rows` is faster.
  void write_bins(const DataView& data, BinNumber* bins) const {
    const List<double> values = values_in(data);
    write_bins(values.data(), values.size(), bins);
  }

 private:
  /// Codes below this are counted in a table.
  static constexpr Index most_tabled_codes = Index{1} << 20;

  /// A level, and the weight of its rows.
  using Level = columns::Level;

  void write_bins(const double* values, Index count, BinNumber* bins) const {
    const auto gaps = static_cast<BinNumber>(gaps_bin());
    const BinNumber* const bin_of_cell = bin_of_cell_.data();
    ranker_.rank(values, count,
                 [=](Index i, Index cell) { bins[i] = std::isnan(values[i]) ? gaps : bin_of_cell[cell]; });
  }

  void fit(const DataView& data, const List<double>& weights, std::optional<double> model_marker, BinLimits limits) {
    limits = {.bins = std::clamp<Index>(limits.bins, 1, most_bins_of_a_kind),
              .levels = std::clamp<Index>(limits.levels, 1, most_bins_of_a_kind)};
    for (const Index count : {sample_size, data.rows()}) {
      List<double> values;
      List<double> own_weights;
      for (const Index row : sampled_rows(data.rows(), count)) {
        values.push_back(value_in(data, row));
        if (!weights.empty()) own_weights.push_back(weights[row]);
      }
      contents_ = columns::contents_of(values, feature_, model_marker);
      const bool saw_all = values.size() == data.rows();
      if (!contents_.has_only_levels() && !contents_.spread().values.empty()) {
        cut_spread(std::move(values), own_weights, limits.bins);
        break;
      }
      const List<Level> levels = count_levels(data, weights);
      // A column that is nearly constant, or nearly empty, can hide a spread from the sample.
      if (!saw_all && !contents_.is_categorical() && levels.size() > columns::most_few_values) continue;
      keep_levels(levels, limits.levels);
      break;
    }
    add_bin(Holds::gaps, "missing");
    add_bin(Holds::unseen, "new values");
    index_bins();
  }

  /// Returns the distinct values of all rows in rising order, without the gaps.
  [[nodiscard]] List<Level> count_levels(const DataView& data, const List<double>& weights) const {
    List<Level> levels;
    List<double> known;
    for (const Level& level : contents_.levels()) known.push_back(level.value);
    List<double> by_code;
    List<double> by_known(known.size(), 0.0);
    for (Index row = 0; row < data.rows(); ++row) {
      const double value = value_in(data, row);
      const double weight = weights.empty() ? 1 : weights[row];
      if (is_code(value, most_tabled_codes)) {
        const auto code = static_cast<Index>(value);
        if (code >= by_code.size()) by_code.resize(code + 1, 0.0);
        by_code[code] += weight;
      } else if (const Index at = math::count_below(known, value); at < known.size() && known[at] == value) {
        by_known[at] += weight;
      } else if (!std::isnan(value)) {
        levels.push_back({.value = value, .share = weight});
      }
    }
    for (Index i = 0; i < known.size(); ++i) levels.push_back({.value = known[i], .share = by_known[i]});
    for (Index code = 0; code < by_code.size(); ++code) {
      if (by_code[code] > 0) levels.push_back({.value = static_cast<double>(code), .share = by_code[code]});
    }
    math::sort_by(levels, [](const Level& level) { return level.value; });

    List<Level> merged;
    for (const Level& level : levels) {
      if (level.share == 0 || contents_.is_missing(level.value)) continue;
      if (merged.empty() || merged.back().value != level.value) merged.push_back({.value = level.value});
      merged.back().share += level.share;
    }
    return merged;
  }

  void keep_levels(const List<Level>& levels, Index limit) {
    levels_ = levels.size();
    List<double> lightness;
    for (const Level& level : levels) lightness.push_back(-level.share);
    List<char> is_kept(levels.size(), 0);
    const List<math::Keyed> order = math::in_order(lightness);
    for (Index i = 0; i < std::min(limit, order.size()); ++i) is_kept[order[i].position] = 1;

    for (const Holds holds : {Holds::value, Holds::apart}) {
      for (Index i = 0; i < levels.size(); ++i) {
        const bool is_apart = contents_.special(levels[i].value) != nullptr;
        if (is_kept[i] != 0 && is_apart == (holds == Holds::apart)) add_value(holds, levels[i].value);
      }
    }
    if (levels.size() <= limit) return;
    for (Index i = 0; i < levels.size(); ++i) {
      if (is_kept[i] == 0) points_.push_back({.value = levels[i].value, .position = size()});
    }
    add_bin(Holds::other, "other");
  }

  void cut_spread(List<double> values, const List<double>& weights, Index bins) {
    for (double& value : values) {
      if (contents_.is_missing(value) || contents_.special(value) != nullptr) value = missing;
    }
    const WeightedSpread<> spread(values, weights);
    // A spread that holds less than half of the rows gets fewer bins, so that they are not mostly noise.
    const auto deserved = static_cast<Index>(std::ceil(2 * contents_.spread().share * static_cast<double>(bins)));
    List<double> ends = spread.cuts(std::min(bins, std::max<Index>(2, deserved)));
    List<double> dominant;
    for (const columns::Special& special : contents_.specials) {
      if (special.role == columns::Role::dominant) dominant.push_back(special.value);
    }
    ends.insert(ends.end(), dominant.begin(), dominant.end());
    ends.push_back(infinity);

    // No range spans a dominant value. One that has no rows would only be in the way, and is left to its neighbour.
    are_whole_ = contents_.spread().is_whole && math::are_whole(dominant);
    Index passed = 0;
    double lower = -infinity;
    for (const double end : math::distinct(math::sorted(ends))) {
      const bool is_dominant = std::find(dominant.begin(), dominant.end(), end) != dominant.end();
      if (spread.count_up_to(end) > passed) {
        passed = spread.count_up_to(end);
        range_ends_.push_back({.value = spread.reach_of(end), .position = size()});
        bins_.push_back({.holds = Holds::range, .lower = lower, .upper = end});
      }
      if (is_dominant) add_value(Holds::value, end);
      if (is_dominant || !range_ends_.empty()) lower = end;
    }
    for (Index bin = 0; bin < size(); ++bin) bins_[bin].label = label_of(bin, bin);
    for (const columns::Special& special : contents_.specials) {
      if (special.role == columns::Role::apart) add_value(Holds::apart, special.value);
    }
  }

  void add_value(Holds holds, double value) {
    points_.push_back({.value = value, .position = size()});
    bins_.push_back({.holds = holds, .label = text::value_text(feature_, value), .lower = value, .upper = value});
  }

  /// The label is put in brackets if a level has it too.
  void add_bin(Holds holds, const std::string& label) {
    const bool is_taken = std::find(feature_.labels.begin(), feature_.labels.end(), label) != feature_.labels.end();
    bins_.push_back({.holds = holds, .label = is_taken ? "(" + label + ")" : label});
  }

  /// Cuts the number line into cells that each lie in one bin. A single value is a cell too, so one search finds all.
  void index_bins() {
    for (const std::optional<double>& marker : {contents_.markers.of_feature, contents_.markers.of_model}) {
      if (!marker || std::isnan(*marker)) continue;
      for (const double value : {*marker, as_float(*marker)}) {
        points_.push_back({.value = value, .position = gaps_bin()});
      }
    }
    List<double> ends;
    for (const math::Keyed& range : range_ends_) ends.push_back(range.value);
    cell_ends_ = ends;
    for (const math::Keyed& point : points_) {
      cell_ends_.push_back(std::nextafter(point.value, -infinity));
      cell_ends_.push_back(point.value);
    }
    cell_ends_.push_back(infinity);
    cell_ends_ = math::distinct(math::sorted(std::move(cell_ends_)));
    for (const double end : cell_ends_) {
      const Index range = std::min(math::count_below(ends, end), ends.size() - 1);
      bin_of_cell_.push_back(static_cast<BinNumber>(ends.empty() ? unseen_bin() : range_ends_[range].position));
    }
    for (const math::Keyed& point : points_) {
      bin_of_cell_[math::count_below(cell_ends_, point.value)] = static_cast<BinNumber>(point.position);
    }
    ranker_ = math::Ranker<>(cell_ends_);
  }

  Index column_ = 0;
  Feature feature_;
  std::optional<columns::OneHot> one_hot_;
  columns::Contents contents_;
  Index levels_ = 0;
  bool are_whole_ = false;  // The ranges hold only whole numbers.
  List<Bin> bins_;
  List<math::Keyed> points_;      // The single values, each with its bin.
  List<math::Keyed> range_ends_;  // The upper end of each range, with its bin.
  List<double> cell_ends_;
  BinNumbers bin_of_cell_;
  math::Ranker<> ranker_;  // It searches `cell_ends_` for many values at once.
};

/// Fits each of the `variables`, which come from `columns::players_of_variables`.
LIMPID_DEFERRED
[[nodiscard]] List<Binning<>> fit_binnings(const Evaluation<>& evaluation, const Players& variables,
                                           const BinLimits& limits, const Execution& execution) {
  const List<Group> groups(variables.begin(), variables.end());
  List<Binning<>> binnings(groups.size());
  parallel_for(groups.size(), execution, [&](Index i, Index /*worker*/) {
    binnings[i] = Binning<>(evaluation.data, evaluation.weights, evaluation.schema, groups[i],
                            evaluation.model.description().missing_value, limits);
  });
  return binnings;
}

/// Returns for each binning the bin of each row, in one pass over a table with the fitted columns.
LIMPID_DEFERRED
[[nodiscard]] List<BinNumbers> bin_rows(const List<Binning<>>& binnings, const DataView& data,
                                        const Execution& execution) {
  constexpr Index rows_per_block = 512;  // Their cache lines stay at hand from one column to the next.
  List<BinNumbers> bins(binnings.size());
  for (BinNumbers& own : bins) own.resize(data.rows());
  parallel_for((data.rows() + rows_per_block - 1) / rows_per_block, execution, [&](Index block, Index /*worker*/) {
    const Index first = block * rows_per_block;
    const DataView rows = data.slice(first, std::min(rows_per_block, data.rows() - first));
    for (Index i = 0; i < binnings.size(); ++i) binnings[i].write_bins(rows, &bins[i][first]);
  });
  return bins;
}

}  // namespace limpid::detail::evaluation
