#pragma once
#include <limpid/detail/profiles/distribution.hpp>

// How well one variable predicts the outcome. subject.hpp says how the engine works.
//
// The rows are put into *cells*: one for each level, special value and the gaps, and some for the spread. A cell's rows
// in four folds predict its rows in the fifth, so a level that only names its row gets no credit. Coarse cells suit a
// weak relation and fine ones a sharp one, so a few sizes are tried and the best counts. For amounts a straight line
// within each cell is tried too, which follows a copy of the outcome out into its tails.
namespace limpid::detail::profiles {

inline constexpr Index folds = 5;

/// The weighted sums that fit a line, and that score one.
struct Moments {
  double weight = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;

  Moments& operator+=(const Moments& other) {
    weight += other.weight;
    x += other.x;
    y += other.y;
    xx += other.xx;
    xy += other.xy;
    yy += other.yy;
    return *this;
  }

  /// Returns the squared error of predicting `level + slope * x`.
  [[nodiscard]] double error_of(double level, double slope) const {
    return yy + level * level * weight + slope * slope * xx + 2 * (level * slope * x - level * y - slope * xy);
  }
};

/// Returns the sum over a cell's folds but one, in a table that has `folds` entries for each cell.
template <class T>
[[nodiscard]] T training_part(const List<T>& table, Index cell, Index fold) {
  T sum{};
  for (Index other = 0; other < folds; ++other) {
    if (other != fold) sum += table[cell * folds + other];
  }
  return sum;
}

/// Scores variables on one sample of the rows. A row's fold is its place in the sample, modulo `folds`.
LIMPID_DEFERRED
class AloneScorer {
 public:
  explicit AloneScorer(const Outcomes<>& outcomes) {
    if (outcomes.actual.empty()) return;
    if (outcomes.are_classes()) {
      sample_classes(outcomes);
    } else {
      sample_amounts(outcomes);
    }
    if (!rows_.empty()) mean_weight_ = math::mean(weights_);
  }

  /// Fills in `alone`, `alone_metric` and `alone_rows`, unless the outcomes give no such figure.
  void score(const Column<>& column, FeatureProfile& profile) const {
    constexpr Index most_spread_cells = 256;
    constexpr Index refinement = 4;
    if (telling_rows_ == 0) return;
    const Layout layout = lay_out(column);
    const Index finest = std::clamp<Index>(layout.spread.size() / folds, 1, most_spread_cells);
    double best = amounts_.empty() ? 0.5 : 0;
    for (Index count = 1; count < finest * refinement; count *= refinement) {
      const Cells cells = cut(layout, std::min(count, finest));
      best = std::fmax(best, amounts_.empty() ? mean_auc(cells) : explained_share(cells));
    }
    profile.alone = std::min(best, 1.0);
    profile.alone_metric = amounts_.empty() ? "AUC" : "R²";
    profile.alone_rows = telling_rows_;
  }

 private:
  struct Cells {
    Index count = 0;
    List<Index> of_row{};    // The cell of each row of the sample.
    List<double> offsets{};  // How far the row's value lies above the least of its cell.
  };

  struct Layout {
    Cells fixed{};               // It is complete but for the rows of the spread.
    List<math::Keyed> spread{};  // Those rows, in rising order.
  };

  /// Each class may fill an equal part of the sample, so that a rare one keeps its rows, and every fold gets its share.
  void sample_classes(const Outcomes<>& outcomes) {
    List<List<Index>> members(outcomes.class_labels.size());
    for (Index row = 0; row < outcomes.classes.size(); ++row) members[outcomes.classes[row]].push_back(row);
    const bool takes_all = outcomes.classes.size() <= sample_size;
    const Index quota = takes_all ? sample_size : std::max(folds, sample_size / members.size());
    List<double> sizes;
    for (const List<Index>& rows : members) {
      const Index first = rows_.size();
      const List<Index> chosen = shuffled_sample(rows.size(), quota);
      for (const Index i : chosen) {
        rows_.push_back(rows[i]);
        weights_.push_back(outcomes.weight(rows[i]) * math::ratio(rows.size(), chosen.size()));
      }
      if (chosen.size() < folds) continue;
      classes_.emplace_back(first, rows_.size());
      sizes.push_back(static_cast<double>(chosen.size()));
    }
    if (sizes.size() < 2) return;
    telling_rows_ = static_cast<Index>(math::sorted(sizes)[(sizes.size() - 1) / 2]);
    if (members.size() == 2) classes_.pop_back();  // Both have the same AUC.
  }

  void sample_amounts(const Outcomes<>& outcomes) {
    rows_ = shuffled_sample(outcomes.actual.size(), sample_size);
    evaluation::Mean mean;
    for (const Index row : rows_) {
      weights_.push_back(outcomes.weight(row));
      mean.add(outcomes.actual[row], outcomes.weight(row));
    }
    for (const Index row : rows_) amounts_.push_back(outcomes.actual[row] - mean.value());
    if (rows_.size() >= 2 * folds && math::standard_deviation(amounts_) > 0) telling_rows_ = rows_.size();
  }

  [[nodiscard]] static List<Index> shuffled_sample(Index rows, Index count) {
    List<Index> chosen = evaluation::sampled_rows(rows, count);
    Random(0, "folds", rows).shuffle(chosen);
    return chosen;
  }

  [[nodiscard]] Layout lay_out(const Column<>& column) const {
    constexpr Index cell_of_gaps = 0;
    constexpr Index cell_of_loners = 1;  // A level with one row can teach nothing, and many of them would cost time.
    Layout layout{.fixed = {.count = cell_of_loners + 1,
                            .of_row = List<Index>(rows_.size(), cell_of_gaps),
                            .offsets = List<double>(rows_.size(), 0.0)}};
    List<math::Keyed> levels;
    for (Index i = 0; i < rows_.size(); ++i) {
      const Holds holds = column.holds_at(rows_[i]);
      const double value = column.values[rows_[i]];
      if (holds == Holds::gaps) continue;
      (holds == Holds::range && std::isfinite(value) ? layout.spread : levels).push_back({value, i});
    }
    math::sort_keyed(layout.spread);
    math::sort_keyed(levels);
    for (Index first = 0, end = 0; first < levels.size(); first = end) {
      while (end < levels.size() && levels[end].value == levels[first].value) ++end;
      const Index cell = end - first == 1 ? cell_of_loners : layout.fixed.count++;
      for (Index i = first; i < end; ++i) layout.fixed.of_row[levels[i].position] = cell;
    }
    return layout;
  }

  /// Cuts the spread into at most `count` cells of about as many rows. Equal values stay together.
  [[nodiscard]] static Cells cut(const Layout& layout, Index count) {
    Cells cells = layout.fixed;
    const List<math::Keyed>& spread = layout.spread;
    const Index size = (spread.size() + count - 1) / count;
    for (Index i = 0, first = 0; i < spread.size(); ++i) {
      if (i == 0 || (i - first >= size && spread[i].value != spread[i - 1].value)) {
        first = i;
        ++cells.count;
      }
      cells.of_row[spread[i].position] = cells.count - 1;
      cells.offsets[spread[i].position] = spread[i].value - spread[first].value;
    }
    return cells;
  }

  /// Returns the weight of some rows of the sample in each cell and fold.
  [[nodiscard]] List<double> weights_by_cell(const Cells& cells, Index first, Index end) const {
    List<double> table(cells.count * folds, 0.0);
    for (Index i = first; i < end; ++i) table[cells.of_row[i] * folds + i % folds] += weights_[i];
    return table;
  }

  /// Returns the mean over the classes of their AUC against the rest. Only rows of one fold are compared, since each
  /// fold has predictions of its own.
  [[nodiscard]] double mean_auc(const Cells& cells) const {
    const List<double> all = weights_by_cell(cells, 0, rows_.size());
    const double total = math::sum(all);
    List<math::Keyed> order;
    double sum = 0;
    for (const auto& [first, end] : classes_) {
      const List<double> hits = weights_by_cell(cells, first, end);
      const double prior = math::sum(hits) / total;
      double right_pairs = 0;
      double pairs = 0;
      for (Index fold = 0; fold < folds; ++fold) {
        order.clear();
        for (Index cell = 0; cell < cells.count; ++cell) {
          if (all[cell * folds + fold] == 0) continue;
          // One more row at the base rate ranks a large pure cell above a small one, and gives an empty one a place.
          const double rate = (training_part(hits, cell, fold) + mean_weight_ * prior) /
                              (training_part(all, cell, fold) + mean_weight_);
          order.push_back({.value = rate, .position = cell * folds + fold});
        }
        count_pairs(order, hits, all, right_pairs, pairs);
      }
      sum += right_pairs / pairs;
    }
    return sum / static_cast<double>(classes_.size());
  }

  /// Adds the weight of the pairs of a hit and a miss, and of those among them in which the hit ranks higher.
  static void count_pairs(List<math::Keyed>& order, const List<double>& hits, const List<double>& all,
                          double& right_pairs, double& pairs) {
    math::sort_keyed(order);
    double hits_below = 0;
    double misses_below = 0;
    for (Index first = 0, end = 0; first < order.size(); first = end) {
      double tied_hits = 0;
      double tied_misses = 0;
      for (; end < order.size() && order[end].value == order[first].value; ++end) {
        tied_hits += hits[order[end].position];
        tied_misses += all[order[end].position] - hits[order[end].position];
      }
      right_pairs += tied_hits * (misses_below + tied_misses / 2);
      hits_below += tied_hits;
      misses_below += tied_misses;
    }
    pairs += hits_below * misses_below;
  }

  /// Returns the R² of a level in each cell or of a line in each, whichever is higher.
  [[nodiscard]] double explained_share(const Cells& cells) const {
    constexpr double rounding = 1e-9;  // Values that scatter less than this share of their size are all equal.
    List<Moments> table(cells.count * folds);
    for (Index i = 0; i < rows_.size(); ++i) {
      const double weight = weights_[i];
      const double x = cells.offsets[i];
      const double y = amounts_[i];
      table[cells.of_row[i] * folds + i % folds] +=
          {weight, weight * x, weight * y, weight * x * x, weight * x * y, weight * y * y};
    }
    double total = 0;
    double error_of_levels = 0;
    double error_of_lines = 0;
    for (Index at = 0; at < table.size(); ++at) {
      const Moments known = training_part(table, at / folds, at % folds);
      total += table[at].yy;
      // One more row at the mean keeps a small cell from fitting its noise.
      error_of_levels += table[at].error_of(known.y / (known.weight + mean_weight_), 0);
      const double per_weight = known.weight > 0 ? 1 / known.weight : 0;
      const double scatter = known.xx - known.x * known.x * per_weight;
      const double slope = scatter > rounding * known.xx ? (known.xy - known.x * known.y * per_weight) / scatter : 0;
      error_of_lines += table[at].error_of((known.y - slope * known.x) * per_weight, slope);
    }
    return 1 - std::fmin(error_of_levels, error_of_lines) / total;
  }

  List<Index> rows_;  // Those of a class are adjacent.
  List<double> weights_;
  double mean_weight_ = 0;
  List<double> amounts_;                   // They are counted from their mean. Classes have none.
  List<std::pair<Index, Index>> classes_;  // Where the rows of each class that is scored begin and end.
  Index telling_rows_ = 0;                 // It is 0 if nothing can be scored.
};

}  // namespace limpid::detail::profiles
