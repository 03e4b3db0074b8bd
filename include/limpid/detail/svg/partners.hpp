#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/svg/colouring.hpp>
#include <limpid/shap/summaries.hpp>

// Finds the *partner* of a feature: the one whose colours best explain the spread in its dependence plot.
//
// A row's *leftover* is its contribution less the mean contribution of the rows with nearly the same value of the
// feature. An interaction may raise the leftovers at one end of the feature and lower them at the other, so the rows
// are put in *cells* by their classes in both `Colouring`s. A candidate explains as much as the means of its cells do.
namespace limpid::detail::svg {

/// The search reads at most this many rows, and a plot draws no more. That keeps a document near 20 KB.
inline constexpr Index most_scatter_rows = 2000;

LIMPID_DEFERRED
class PartnerSearch {
 public:
  /// The results must outlive it. It costs a sort of each candidate's values.
  PartnerSearch(const ShapValues& shap, const DataView& data, const Players& players, Index output)
      : shap_(shap),
        players_(players),
        schema_(players.schema()),
        output_(output),
        rows_(math::spread_rows(data.rows(), most_scatter_rows)),
        data_(data.gather(rows_)) {
    // An interaction adds to the contributions of both its features, so the smallest contributors need not be tried.
    constexpr Index most_candidates = 500;
    const List<double> sizes = mean_absolute(shap, output);
    List<List<Index>> classes;
    for (const Index position : largest(sizes, most_candidates)) {
      if (!(sizes[position] > 0) || !is_variable(players[position])) continue;
      Colouring<> colouring(players[position], schema_, data_);
      candidates_.push_back(position);
      first_cells_.push_back(first_cells_.back() + colouring.labels.size());
      classes.push_back(std::move(colouring.class_of_row));
    }
    cells_of_rows_.reserve(rows_.size() * candidates_.size());
    for (Index row = 0; row < rows_.size(); ++row) {
      for (Index i = 0; i < candidates_.size(); ++i) {
        cells_of_rows_.push_back(static_cast<std::uint32_t>(first_cells_[i] + classes[i][row]));
      }
    }
  }

  /// Returns the position of a player's partner, or nothing if no candidate does better than chance. It costs one
  /// addition for each row and candidate.
  [[nodiscard]] std::optional<Index> partner_of(Index position) const {
    constexpr double least_share_of_leftovers = 0.05;
    constexpr double least_share_of_contributions = 1e-3;  // Less would not show in the plot.
    if (!is_variable(players_[position]) || candidates_.empty()) return {};
    List<double> contributions;
    for (const Index row : rows_) contributions.push_back(shap_.of_player(row, position, output_));
    const double spread = math::standard_deviation(contributions);
    if (!(spread > 0 && spread < infinity)) return {};
    for (double& contribution : contributions) contribution /= spread;

    const Colouring<> own(players_[position], schema_, data_);
    const List<double> leftovers = leftovers_of(players_[position], own, contributions);
    const double leftover_squares = std::inner_product(leftovers.begin(), leftovers.end(), leftovers.begin(), 0.0);
    const double least_visible = least_share_of_contributions * static_cast<double>(rows_.size());
    if (leftover_squares < least_visible) return {};

    List<Evidence> evidence(candidates_.size());
    for (Index own_class = 0; own_class < own.labels.size(); ++own_class) weigh(own, own_class, leftovers, evidence);
    std::optional<Index> partner;
    double most_explained = std::max(least_visible, least_share_of_leftovers * leftover_squares);
    for (Index i = 0; i < candidates_.size(); ++i) {
      if (candidates_[i] == position || evidence[i].explained <= most_explained || !beats_chance(evidence[i])) continue;
      partner = candidates_[i];
      most_explained = evidence[i].explained;
    }
    return partner;
  }

 private:
  /// What one candidate's cells tell.
  struct Evidence {
    double explained = 0;   // The sum of squares of the cells' means, beyond what chance gives.
    double chi_square = 0;  // By chance it is distributed as that, with `freedom` degrees, or has a lighter tail.
    double freedom = 0;
  };

  /// The count of a cell's rows, the sum of their leftovers, and that of the squares. One instruction adds all three.
  using Sums = Eigen::Array4f;

  /// Laurent and Massart's bound on the tail, shared out among the candidates.
  [[nodiscard]] bool beats_chance(const Evidence& evidence) const {
    constexpr double most_false_share = 0.05;
    const double surprise = std::log(static_cast<double>(candidates_.size()) / most_false_share);
    return evidence.chi_square > evidence.freedom + 2 * std::sqrt(evidence.freedom * surprise) + 2 * surprise;
  }

  /// Rows count as having nearly the same value if they are of one level, or among a few neighbours in one class.
  [[nodiscard]] List<double> leftovers_of(const Group& player, const Colouring<>& own,
                                          const List<double>& contributions) const {
    constexpr Index fewest_neighbours = 8;
    const Index fewest = has_levels(player, schema_) ? 1 : fewest_neighbours;
    List<double> values = values_of_player(player, schema_, data_).values;
    for (double& value : values) value = std::isnan(value) ? infinity : value;
    const List<math::Keyed> order = math::in_order(values);
    const auto class_at = [&](Index i) { return own.class_of_row[order[i].position]; };
    const auto ties_from = [&](Index i, Index count) {
      return i + count <= order.size() && order[i].value == order[i + count - 1].value;
    };

    List<double> leftovers(order.size(), 0.0);
    for (Index first = 0, end = 1; first < order.size(); first = end++) {
      const auto joins = [&] {
        return end - first < fewest && class_at(end) == class_at(first) && !ties_from(end, fewest);
      };
      while (end < order.size() && (ties_from(end - 1, 2) || joins())) ++end;
      const Index count = end - first;
      if (count == 1) continue;
      double mean = 0;
      for (Index i = first; i < end; ++i) mean += contributions[order[i].position] / static_cast<double>(count);
      const double correction = std::sqrt(math::ratio(count, count - 1));  // The mean took some of the spread.
      for (Index i = first; i < end; ++i) {
        leftovers[order[i].position] = correction * (contributions[order[i].position] - mean);
      }
    }
    return leftovers;
  }

  /// Adds the evidence of the cells in one of the feature's own classes, where the leftovers sum to 0.
  void weigh(const Colouring<>& own, Index own_class, const List<double>& leftovers, List<Evidence>& evidence) const {
    const Index count = candidates_.size();
    List<Sums> cells(first_cells_.back(), Sums::Zero());
    Sums* const sums = cells.data();
    Sums total = Sums::Zero();
    for (Index row = 0; row < rows_.size(); ++row) {
      if (own.class_of_row[row] != own_class) continue;
      const auto leftover = static_cast<float>(leftovers[row]);
      const Sums term(1, leftover, leftover * leftover, 0);
      const std::uint32_t* const cells_of_row = cells_of_rows_.data() + row * count;
      for (Index i = 0; i < count; ++i) sums[cells_of_row[i]] += term;
      total += term;
    }

    const auto variance = static_cast<double>(total[2] / total[0]);
    if (!(variance > 0)) return;
    for (Index i = 0; i < count; ++i) {
      double freedom = -1;
      for (Index cell = first_cells_[i]; cell < first_cells_[i + 1]; ++cell) {
        const Eigen::Array4d sum = sums[cell].template cast<double>();
        if (sum[0] == 0) continue;
        ++freedom;
        evidence[i].explained += math::square(sum[1]) / sum[0];
        // Dividing by the cell's own squares, where those are larger, keeps a few wild rows from counting as evidence.
        evidence[i].chi_square += math::square(sum[1]) / std::max(sum[0] * variance, sum[2]);
      }
      evidence[i].explained -= freedom * variance;
      evidence[i].freedom += freedom;
    }
  }

  const ShapValues& shap_;
  const Players& players_;
  Schema schema_;
  Index output_;
  List<Index> rows_;
  Matrix data_;                        // Only those rows.
  List<Index> candidates_;             // Their positions among the players.
  List<Index> first_cells_{0};         // A candidate has a cell for each of its classes, from this number on.
  List<std::uint32_t> cells_of_rows_;  // For each row, its cell of each candidate.
};

}  // namespace limpid::detail::svg
