#pragma once
#include <bit>
#include <limpid/core/data_view.hpp>
#include <limpid/core/random.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/models/tree.hpp>
#include <numeric>

namespace limpid::detail::forest {

/// The order of the rows by one feature, missing values last. It is found once for all trees.
struct SortedColumn {
  List<double> values;        ///< In order.
  List<std::int32_t> rows;    ///< The row at each place.
  List<std::int32_t> places;  ///< The place of each row.

  SortedColumn() = default;
  LIMPID_DEFERRED
  SortedColumn(DataView data, Index feature) : places(data.rows()) {
    const List<double> column = data.column(feature);
    for (const math::Keyed& item : math::in_order(column)) rows.push_back(static_cast<std::int32_t>(item.position));
    for (std::int32_t row = 0; row < column.size(); ++row) {
      if (std::isnan(column[row])) rows.push_back(row);
    }
    for (std::int32_t place = 0; place < rows.size(); ++place) {
      places[rows[place]] = place;
      values.push_back(column[rows[place]]);
    }
  }
};

/// Row r's target is `amounts[r]` in output `channels[r]` and 0 in the others. Classes are thus one-hot, and the Gini
/// impurity is their variance: one criterion serves regression and any number of classes.
struct TrainingSet {
  List<SortedColumn> columns;
  List<char> is_categorical;
  List<std::int32_t> channels;
  List<double> amounts;
  Index outputs = 1;
};

struct GrowthLimits {
  Index features_per_split;
  Index min_leaf_rows;
  Index max_depth;
  bool bootstrap;
};

/// Grows one CART tree.
LIMPID_DEFERRED
class TreeGrower {
 public:
  TreeGrower(const TrainingSet& set, const GrowthLimits& limits, Random random)
      : set_(set),
        limits_(limits),
        random_(random),
        weights_(set.amounts.size(), limits.bootstrap ? 0.0 : 1.0),
        features_(set.columns.size()),
        marks_(ceil_div(set.amounts.size(), 64), 0),
        totals_(set.outputs),
        left_sums_(set.outputs) {
    const Index rows = set.amounts.size();
    for (Index draw = 0; limits.bootstrap && draw < rows; ++draw) weights_[random_.below(rows)] += 1;
    for (std::int32_t row = 0; row < rows; ++row) {
      if (weights_[row] > 0) rows_.push_back(row);
    }
    std::iota(features_.begin(), features_.end(), 0);
    ordered_.resize(rows_.size());
    tree_.width = set.outputs;
  }

  [[nodiscard]] Tree grow() && {
    List<Pending> pending{{add_node(), 0, rows_.size(), 0}};
    while (!pending.empty()) {
      const Pending at = pending.back();
      pending.pop_back();
      members_ = {rows_.begin() + at.first, rows_.begin() + at.last};
      const bool is_pure = describe(at.node);
      if (is_pure || at.depth >= limits_.max_depth || at.last - at.first < 2 * limits_.min_leaf_rows) continue;
      const Split split = best_split();
      if (split.feature < 0) continue;
      const Index middle = at.first + apply(split, at.node);
      pending.push_back({tree_.nodes[at.node].right, middle, at.last, at.depth + 1});
      pending.push_back({tree_.nodes[at.node].left, at.first, middle, at.depth + 1});
    }
    return std::move(tree_);
  }

 private:
  struct Pending {
    std::int32_t node;
    Index first;
    Index last;
    Index depth;
  };

  /// A row of the node, with the value by which it is ordered.
  struct Entry {
    double key;
    std::int32_t row;
  };

  struct Split {
    double score = -infinity;
    Index feature = -1;
    double last_left = 0;  // The keys on either side of the cut.
    double first_right = 0;
    bool missing_left = false;
  };

  std::int32_t add_node() {
    tree_.nodes.emplace_back();
    tree_.covers.push_back(0);
    tree_.values.resize(tree_.nodes.size() * tree_.width, 0.0);
    return static_cast<std::int32_t>(tree_.nodes.size() - 1);
  }

  /// Sets the node's value and cover, and the totals for the search. Returns whether all its targets are equal.
  bool describe(Index node) {
    const Index first = members_[0];
    // Sums are taken about the first target, so that a large common offset does not drown the differences.
    origin_ = set_.outputs == 1 ? set_.amounts[first] : 0;
    totals_.assign(set_.outputs, 0.0);
    total_weight_ = 0;
    bool is_pure = true;
    for (const Index row : members_) {
      totals_[set_.channels[row]] += weights_[row] * (set_.amounts[row] - origin_);
      total_weight_ += weights_[row];
      is_pure &= set_.amounts[row] == set_.amounts[first] && set_.channels[row] == set_.channels[first];
    }
    tree_.covers[node] = total_weight_;
    for (Index k = 0; k < set_.outputs; ++k) {
      tree_.values[node * tree_.width + k] = origin_ + totals_[k] / total_weight_;
    }
    return is_pure;
  }

  /// Features that are constant in the node do not count among those tried.
  Split best_split() {
    Split best;
    const Index count = std::ssize(members_);
    for (Index drawn = 0, tried = 0; drawn < features_.size() && tried < limits_.features_per_split; ++drawn) {
      std::swap(features_[drawn], features_[drawn + random_.below(features_.size() - drawn)]);
      const Index feature = features_[drawn];
      const Index present = order_by(feature);
      if (present == 0 || ordered_[0].key == ordered_[count - 1].key) continue;
      ++tried;
      scan(feature, false, best);
      if (present < count) {
        std::rotate(ordered_.begin(), ordered_.begin() + present, ordered_.begin() + count);
        scan(feature, true, best);
      }
    }
    return best;
  }

  /// Fills `ordered_`, missing values last, and returns how many are not missing.
  Index order_by(Index feature) {
    const SortedColumn& column = set_.columns[feature];
    Index count = 0;
    const auto take = [&](Index place) { ordered_[count++] = {column.values[place], column.rows[place]}; };
    if (marks_.size() <= 16 * std::ssize(members_)) {  // Marking places and reading them off then beats a sort.
      for (const Index row : members_) {
        const auto place = static_cast<std::uint32_t>(column.places[row]);
        marks_[place / 64] |= std::uint64_t{1} << (place % 64);
      }
      for (Index word = 0; word < marks_.size(); ++word) {
        for (auto bits = std::exchange(marks_[word], 0); bits != 0; bits &= bits - 1) {
          take(word * 64 + std::countr_zero(bits));
        }
      }
    } else {
      places_.clear();
      for (const Index row : members_) places_.push_back(column.places[row]);
      std::sort(places_.begin(), places_.end());
      for (const Index place : places_) take(place);
    }
    while (count > 0 && std::isnan(ordered_[count - 1].key)) --count;
    if (set_.is_categorical[feature] != 0) order_categories(count);
    return count;
  }

  /// Keys each category by its mean target (for classes, the share of the node's commonest). With one output, the best
  /// of all subsets is a cut in that order (Fisher, 1958).
  void order_categories(Index present) {
    const Index channel = std::max_element(totals_.begin(), totals_.end()) - totals_.begin();
    for (Index first = 0, last = 0; first < present; first = last) {
      double sum = 0;
      double weight = 0;
      for (; last < present && ordered_[last].key == ordered_[first].key; ++last) {
        const Index row = ordered_[last].row;
        sum += set_.channels[row] == channel ? weights_[row] * set_.amounts[row] : 0;
        weight += weights_[row];
      }
      for (Index i = first; i < last; ++i) ordered_[i].key = sum / weight;
    }
    std::sort(ordered_.begin(), ordered_.begin() + present,
              [](const Entry& a, const Entry& b) { return a.key != b.key ? a.key < b.key : a.row < b.row; });
  }

  /// The variance falls most where |left sums|^2 / left weight + |right sums|^2 / right weight is largest.
  void scan(Index feature, bool missing_left, Split& best) {
    std::fill(left_sums_.begin(), left_sums_.end(), 0.0);
    double left_square = 0;
    double right_square = std::inner_product(totals_.begin(), totals_.end(), totals_.begin(), 0.0);
    double left_weight = 0;
    const Index last_cut = std::ssize(members_) - limits_.min_leaf_rows;
    for (Index i = 0; i < last_cut; ++i) {
      const Index row = ordered_[i].row;
      const double moved = weights_[row] * (set_.amounts[row] - origin_);
      double& left_sum = left_sums_[set_.channels[row]];
      left_square += moved * (2 * left_sum + moved);
      right_square -= moved * (2 * (totals_[set_.channels[row]] - left_sum) - moved);
      left_sum += moved;
      left_weight += weights_[row];
      const double right_weight = total_weight_ - left_weight;
      const double score = (left_square * right_weight + right_square * left_weight) / (left_weight * right_weight);
      if (score <= best.score) continue;
      const double key = ordered_[i].key;
      if (i + 1 >= limits_.min_leaf_rows && !std::isnan(key) && key != ordered_[i + 1].key) {
        best = {score, feature, key, ordered_[i + 1].key, missing_left};
      }
    }
  }

  /// Turns the node into a split, moves its left rows to the front and returns their number.
  Index apply(const Split& split, Index at) {
    const Index count = std::ssize(members_);
    const bool has_missing = order_by(split.feature) < count;
    const auto goes_left = [&](const Entry& entry) {
      return std::isnan(entry.key) ? split.missing_left : entry.key <= split.last_left;
    };
    const Index left_rows = std::partition(ordered_.begin(), ordered_.begin() + count, goes_left) - ordered_.begin();
    std::transform(ordered_.begin(), ordered_.begin() + count, members_.begin(),
                   [](const Entry& entry) { return entry.row; });

    Node node{.feature = static_cast<std::int32_t>(split.feature), .left = add_node(), .right = add_node()};
    node.missing_left = has_missing ? split.missing_left : 2 * left_rows > count;  // Unforeseen ones join the majority.
    if (set_.is_categorical[split.feature] != 0) {
      node.category_set = static_cast<std::int32_t>(tree_.category_sets.size());
      tree_.category_sets.push_back(categories_of(set_.columns[split.feature], left_rows));
    } else if (std::isnan(split.first_right)) {
      node.threshold = infinity;
    } else {
      const double middle = std::midpoint(split.last_left, split.first_right);
      node.threshold = middle < split.first_right ? middle : split.last_left;
    }
    tree_.nodes[at] = node;
    return left_rows;
  }

  [[nodiscard]] CategorySet categories_of(const SortedColumn& column, Index leading_rows) const {
    List<std::int32_t> codes;
    for (Index i = 0; i < leading_rows; ++i) {
      const double value = column.values[column.places[ordered_[i].row]];
      if (!std::isnan(value)) codes.push_back(static_cast<std::int32_t>(value));
    }
    return CategorySet(std::move(codes));
  }

  const TrainingSet& set_;
  GrowthLimits limits_;
  Random random_;
  Tree tree_;
  List<double> weights_;  // How often the bootstrap drew each row.
  List<std::int32_t> rows_;
  List<Index> features_;
  List<std::uint64_t> marks_;
  List<std::int32_t> places_;
  List<Entry> ordered_;

  // Of the node at hand.
  std::span<std::int32_t> members_;
  List<double> totals_;
  List<double> left_sums_;
  double total_weight_ = 0;
  double origin_ = 0;
};

}  // namespace limpid::detail::forest
