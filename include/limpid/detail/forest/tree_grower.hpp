#pragma once
#include <bit>
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/detail/forest/training_set.hpp>
#include <limpid/models/tree.hpp>
#include <numeric>

// This engine fits a random forest. Each column is sorted once for all trees. Each tree is then grown depth first on
// one thread, from random numbers of its own. To split a node, it draws some features, puts the node's rows in the
// order of each, and scans that order for the cut that lowers the targets' variance most.
//
//   training_set.hpp        turns the labels into targets, and sorts the columns
//   tree_grower.hpp         grows one tree
//   random_forest_impl.hpp  checks the options, and runs the two
//
// Its words:
//   place    a row's position in the sorted order of a whole column
//   target   the vector that the forest should predict for a row; `Targets` stores it as a channel and an amount
//   weight   how often the bootstrap drew a row
//   members  the distinct rows that reach the node at hand
//   key      what the members are ordered by: a feature's value or, for a category, its mean target in the node
//   cut      a point between two different keys of that order; what lies before it goes left
namespace limpid::detail::forest {

/// The options that shape a tree, with no defaults left to resolve.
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
      : columns_(set.columns),
        targets_(set.targets),
        limits_(limits),
        random_(random),
        weights_(set.rows(), limits.bootstrap ? 0.0 : 1.0),
        features_(first_indices(set.columns.size())),
        marks_(ceil_div(set.rows(), marks_per_word), 0),
        totals_(set.targets.outputs),
        left_sums_(set.targets.outputs) {
    if (limits.bootstrap) {
      for (Index draw = 0; draw < set.rows(); ++draw) weights_[random_.below(set.rows())] += 1;
    }
    for (std::int32_t row = 0; row < set.rows(); ++row) {
      if (weights_[row] > 0) rows_.push_back(row);
    }
    ordered_.resize(rows_.size());
    tree_.width = targets_.outputs;
  }

  [[nodiscard]] Tree grow() && {
    List<Pending> pending{{.node = add_node(), .first = 0, .last = rows_.size(), .depth = 0}};
    while (!pending.empty()) {
      const Pending at = pending.back();
      pending.pop_back();
      members_ = {rows_.begin() + at.first, rows_.begin() + at.last};
      const bool is_pure = sum_members(at.node);
      const bool is_too_small = member_count() < 2 * limits_.min_leaf_rows;
      if (is_pure || is_too_small || at.depth >= limits_.max_depth) continue;
      const Cut cut = best_cut();
      if (cut.feature < 0) continue;
      const Index middle = at.first + split(at.node, cut);
      const Node& node = tree_.nodes[at.node];
      pending.push_back({.node = node.right, .first = middle, .last = at.last, .depth = at.depth + 1});
      pending.push_back({.node = node.left, .first = at.first, .last = middle, .depth = at.depth + 1});
    }
    return std::move(tree_);
  }

 private:
  static constexpr std::uint32_t marks_per_word = 64;

  /// Marking costs a pass over the words of the whole column, and sorting several steps for each member. Up to this
  /// many words for each member, marking is the faster.
  static constexpr Index most_words_per_member = 16;

  /// A node that is still to be looked at. Its members are `rows_[first]` to `rows_[last - 1]`.
  struct Pending {
    std::int32_t node;
    Index first;
    Index last;
    Index depth;
  };

  /// A member and its key, which is NaN for a missing value.
  struct Entry {
    double key;
    std::int32_t row;
  };

  struct Cut {
    double score = -infinity;
    Index feature = -1;      ///< This is -1 while no cut has been found.
    double last_left = 0;    ///< The key before the cut.
    double first_right = 0;  ///< The key after it, which is NaN if only missing values go right.
    bool missing_left = false;
  };

  [[nodiscard]] Index member_count() const { return std::ssize(members_); }

  std::int32_t add_node() {
    tree_.nodes.emplace_back();
    tree_.covers.push_back(0);
    tree_.values.resize(tree_.nodes.size() * tree_.width, 0.0);
    return static_cast<std::int32_t>(tree_.nodes.size() - 1);
  }

  /// Sets the node's value and cover, and the totals for the search. Returns whether all its targets are equal.
  bool sum_members(Index node) {
    assert(!members_.empty());
    const List<std::int32_t>& channels = targets_.channels;
    const List<double>& amounts = targets_.amounts;
    const Index first = members_[0];
    origin_ = targets_.outputs == 1 ? amounts[first] : 0;
    totals_.assign(targets_.outputs, 0.0);
    total_weight_ = 0;
    bool is_pure = true;
    for (const Index row : members_) {
      totals_[channels[row]] += weights_[row] * (amounts[row] - origin_);
      total_weight_ += weights_[row];
      is_pure &= amounts[row] == amounts[first] && channels[row] == channels[first];
    }
    tree_.covers[node] = total_weight_;
    for (Index k = 0; k < targets_.outputs; ++k) {
      tree_.values[node * tree_.width + k] = origin_ + totals_[k] / total_weight_;
    }
    return is_pure;
  }

  /// Draws features without replacement. Those that are constant in the node do not count among the ones tried.
  Cut best_cut() {
    Cut best;
    const Index count = member_count();
    Index tried = 0;
    for (Index drawn = 0; drawn < features_.size() && tried < limits_.features_per_split; ++drawn) {
      std::swap(features_[drawn], features_[drawn + random_.below(features_.size() - drawn)]);
      const Index feature = features_[drawn];
      const Index present = order_by(feature);
      const bool is_constant = present == 0 || ordered_[0].key == ordered_[count - 1].key;
      if (is_constant) continue;
      ++tried;
      scan(feature, /*missing_left=*/false, best);
      if (present < count) {
        std::rotate(ordered_.begin(), ordered_.begin() + present, ordered_.begin() + count);
        scan(feature, /*missing_left=*/true, best);
      }
    }
    return best;
  }

  /// Fills `ordered_` with the members by rising key, missing values last, and returns how many are not missing.
  Index order_by(Index feature) {
    const SortedColumn& column = columns_[feature];
    if (marks_.size() <= most_words_per_member * member_count()) {
      order_by_marking(column);
    } else {
      order_by_sorting(column);
    }
    Index present = member_count();
    while (present > 0 && std::isnan(ordered_[present - 1].key)) --present;
    if (column.is_categorical) order_categories(present);
    return present;
  }

  [[nodiscard]] static Entry entry_at(const SortedColumn& column, Index place) {
    return {.key = column.values[place], .row = column.rows[place]};
  }

  /// Sets a bit at each member's place and reads the bits off in order, which leaves them clear for the next call.
  void order_by_marking(const SortedColumn& column) {
    for (const Index row : members_) {
      const auto place = static_cast<std::uint32_t>(column.places[row]);
      marks_[place / marks_per_word] |= std::uint64_t{1} << (place % marks_per_word);
    }
    Index count = 0;
    for (Index word = 0; word < marks_.size(); ++word) {
      for (auto bits = std::exchange(marks_[word], 0); bits != 0; bits &= bits - 1) {
        ordered_[count++] = entry_at(column, word * marks_per_word + std::countr_zero(bits));
      }
    }
    assert(count == member_count());
  }

  void order_by_sorting(const SortedColumn& column) {
    places_.clear();
    for (const Index row : members_) places_.push_back(column.places[row]);
    std::sort(places_.begin(), places_.end());
    for (Index i = 0; i < places_.size(); ++i) ordered_[i] = entry_at(column, places_[i]);
  }

  /// Keys each category by its mean target (for classes, the share of the node's commonest). With one output, the best
  /// of all subsets is a cut in that order (Fisher, 1958). The first `present` entries must be in the order of their
  /// codes.
  void order_categories(Index present) {
    const Index channel = std::max_element(totals_.begin(), totals_.end()) - totals_.begin();
    for (Index first = 0, last = 0; first < present; first = last) {
      double sum = 0;
      double weight = 0;
      for (; last < present && ordered_[last].key == ordered_[first].key; ++last) {
        const Index row = ordered_[last].row;
        sum += targets_.channels[row] == channel ? weights_[row] * targets_.amounts[row] : 0;
        weight += weights_[row];
      }
      for (Index i = first; i < last; ++i) ordered_[i].key = sum / weight;
    }
    std::sort(ordered_.begin(), ordered_.begin() + present,
              [](const Entry& a, const Entry& b) { return a.key != b.key ? a.key < b.key : a.row < b.row; });
  }

  /// Moves the entries of `ordered_` from right to left one by one, and replaces `best` by any better cut on the way.
  /// The variance falls most where |left sums|^2 / left weight + |right sums|^2 / right weight is largest. An entry
  /// changes one channel of the sums, so both squared lengths are updated in constant time.
  void scan(Index feature, bool missing_left, Cut& best) {
    std::fill(left_sums_.begin(), left_sums_.end(), 0.0);
    double left_square = 0;
    double right_square = std::inner_product(totals_.begin(), totals_.end(), totals_.begin(), 0.0);
    double left_weight = 0;
    const Index most_left = member_count() - limits_.min_leaf_rows;
    for (Index i = 0; i < most_left; ++i) {
      const Index row = ordered_[i].row;
      const Index channel = targets_.channels[row];
      const double moved = weights_[row] * (targets_.amounts[row] - origin_);
      double& left_sum = left_sums_[channel];
      left_square += moved * (2 * left_sum + moved);
      right_square -= moved * (2 * (totals_[channel] - left_sum) - moved);
      left_sum += moved;
      left_weight += weights_[row];
      const double right_weight = total_weight_ - left_weight;
      const double score = (left_square * right_weight + right_square * left_weight) / (left_weight * right_weight);
      if (score <= best.score) continue;

      const double key = ordered_[i].key;
      const double next_key = ordered_[i + 1].key;
      const bool can_cut_here = i + 1 >= limits_.min_leaf_rows && !std::isnan(key) && key != next_key;
      if (can_cut_here) {
        best = {.score = score,
                .feature = feature,
                .last_left = key,
                .first_right = next_key,
                .missing_left = missing_left};
      }
    }
  }

  /// Turns the node into a split, moves the members that go left to the front, and returns their number.
  Index split(Index at, const Cut& cut) {
    const Index count = member_count();
    const bool has_missing = order_by(cut.feature) < count;
    const auto goes_left = [&](const Entry& entry) {
      return std::isnan(entry.key) ? cut.missing_left : entry.key <= cut.last_left;
    };
    const Index left_rows = std::partition(ordered_.begin(), ordered_.begin() + count, goes_left) - ordered_.begin();
    assert(left_rows > 0 && left_rows < count);
    std::transform(ordered_.begin(), ordered_.begin() + count, members_.begin(),
                   [](const Entry& entry) { return entry.row; });

    Node node{.feature = static_cast<std::int32_t>(cut.feature), .left = add_node(), .right = add_node()};
    // If training saw no missing value here, later ones join the majority.
    node.missing_left = has_missing ? cut.missing_left : 2 * left_rows > count;
    if (const SortedColumn& column = columns_[cut.feature]; column.is_categorical) {
      node.category_set = static_cast<std::int32_t>(tree_.category_sets.size());
      tree_.category_sets.push_back(leading_categories(column, left_rows));
    } else {
      node.threshold = threshold_of(cut);
    }
    tree_.nodes[at] = node;
    return left_rows;
  }

  [[nodiscard]] static double threshold_of(const Cut& cut) {
    if (std::isnan(cut.first_right)) return infinity;
    const double middle = std::midpoint(cut.last_left, cut.first_right);
    return middle < cut.first_right ? middle : cut.last_left;  // Between neighbouring doubles, it may have rounded up.
  }

  /// Returns the categories of the first `count` entries of `ordered_`.
  [[nodiscard]] CategorySet leading_categories(const SortedColumn& column, Index count) const {
    List<std::int32_t> codes;
    for (Index i = 0; i < count; ++i) {
      const double value = column.values[column.places[ordered_[i].row]];
      if (std::isnan(value)) continue;
      const auto code = static_cast<std::int32_t>(value);
      if (codes.empty() || codes.back() != code) codes.push_back(code);
    }
    return CategorySet(std::move(codes));
  }

  const List<SortedColumn>& columns_;
  const Targets& targets_;
  GrowthLimits limits_;
  Random random_;
  Tree tree_;
  List<double> weights_;       // One for each row of the data.
  List<std::int32_t> rows_;    // The rows that were drawn. The members of every node stand together.
  List<Index> features_;       // All features, in the order that the draws so far have left.
  List<std::uint64_t> marks_;  // A bit for each place.
  List<std::int32_t> places_;  // Room for sorting.

  // The rest describes the node at hand.
  std::span<std::int32_t> members_;
  List<Entry> ordered_;     // The members in the order of one feature.
  List<double> totals_;     // For each output, the weighted sum of the targets less `origin_`.
  List<double> left_sums_;  // The same for the left side of a cut.
  double total_weight_ = 0;
  double origin_ = 0;  // Sums are taken about the first target, so that a large offset does not drown the differences.
};

}  // namespace limpid::detail::forest
