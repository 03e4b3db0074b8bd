#pragma once
#include <bit>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/formats/lightgbm_text.hpp>
#include <limpid/detail/formats/loading.hpp>

namespace limpid::detail::formats {

/// Reads one of LightGBM's trees. The file numbers splits and leaves apart. In the result the splits come first, and
/// the leaves after them.
LIMPID_DEFERRED
class LightgbmTree {
 public:
  [[nodiscard]] static Tree read(const LightgbmSection<>& saved, Index output) {
    const LightgbmTree reader(saved);
    Tree tree{.output = output};
    reader.read_nodes(tree);
    tree.covers = reader.covers();
    if (saved.has("is_linear") && saved.integer("is_linear") != 0) tree.linear_leaves = reader.linear_leaves();
    return tree;
  }

 private:
  /// A split's `decision_type` has these two flags, and above them two bits that say what counts as missing.
  static constexpr std::uint32_t is_categorical_flag = 1;
  static constexpr std::uint32_t missing_left_flag = 2;
  enum class Missing { nothing, zero_and_nan, nan };
  [[nodiscard]] static Missing missing_of(std::uint32_t decision) {
    return static_cast<Missing>((decision >> 2U) & 3U);
  }

  /// A set of categories is saved as words with a bit for each code.
  static constexpr std::int32_t bits_per_word = 32;

  explicit LightgbmTree(const LightgbmSection<>& saved)
      : saved_(saved), leaves_(saved.integer("num_leaves")), splits_(leaves_ - 1) {
    if (leaves_ < 1) files::malformed("num_leaves is ", leaves_);
  }

  /// Fills in the nodes, their values and the sets of categories.
  void read_nodes(Tree& tree) const {
    const List<std::int32_t> features = saved_.numbers<std::int32_t>("split_feature", splits_);
    const List<double> thresholds = saved_.numbers<double>("threshold", splits_);
    const List<std::uint32_t> decisions = saved_.numbers<std::uint32_t>("decision_type", splits_);
    const List<std::int32_t> left = saved_.numbers<std::int32_t>("left_child", splits_);
    const List<std::int32_t> right = saved_.numbers<std::int32_t>("right_child", splits_);
    tree.nodes = List<Node>(splits_ + leaves_);
    tree.values = splits_then_leaves(List<double>(splits_), saved_.numbers<double>("leaf_value", leaves_));
    if (saved_.has("cat_boundaries") || saved_.has("cat_threshold")) tree.category_sets = category_sets();

    for (Index n = 0; n < splits_; ++n) {
      if (features[n] < 0) files::malformed("split ", n, " is on feature ", features[n]);
      Node& node = tree.nodes[n];
      node = {.feature = features[n], .left = node_of(left[n]), .right = node_of(right[n])};
      if ((decisions[n] & is_categorical_flag) != 0) {
        node.category_set = set_of(thresholds[n], tree.category_sets.size());
      } else {
        set_threshold(node, thresholds[n], decisions[n]);
      }
    }
  }

  /// A child from 0 up is that split, and -1, -2, ... are leaves 0, 1, ...
  [[nodiscard]] std::int32_t node_of(Index child) const {
    if (child >= splits_ || child < -leaves_) {
      files::malformed("child ", child, " is not among its ", splits_, " splits and ", leaves_, " leaves");
    }
    return static_cast<std::int32_t>(child < 0 ? splits_ - 1 - child : child);
  }

  /// A split by categories has the number of its set in place of a threshold.
  [[nodiscard]] static std::int32_t set_of(double threshold, Index sets) {
    if (!(threshold >= 0 && threshold < static_cast<double>(sets))) {
      files::malformed("category set ", threshold, " is out of range");
    }
    return static_cast<std::int32_t>(threshold);
  }

  static void set_threshold(Node& node, double threshold, std::uint32_t decision) {
    node.threshold = fold_zero(threshold);
    node.zero_is_missing = missing_of(decision) == Missing::zero_and_nan;
    const bool nan_counts_as_zero = missing_of(decision) == Missing::nothing;
    node.missing_left = nan_counts_as_zero ? 0 <= threshold : (decision & missing_left_flag) != 0;
  }

  /// LightGBM turns every input within `Routing::zero` of 0 into 0 before it compares, so a threshold in that band
  /// moves to the edge that keeps the whole band on the side of 0.
  [[nodiscard]] static double fold_zero(double threshold) {
    if (!(std::abs(threshold) <= Routing::zero)) return threshold;
    return threshold < 0 ? std::nextafter(-Routing::zero, -infinity) : Routing::zero;
  }

  /// Set i has the words of `cat_threshold` from `cat_boundaries[i]` up to the next boundary.
  [[nodiscard]] List<CategorySet> category_sets() const {
    constexpr Index most_words = max_codes / bits_per_word;
    const List<std::int32_t> bounds = saved_.numbers<std::int32_t>("cat_boundaries");
    const List<std::uint32_t> words = saved_.numbers<std::uint32_t>("cat_threshold");
    List<CategorySet> sets(std::max<Index>(0, bounds.size() - 1));
    for (Index i = 0; i < sets.size(); ++i) {
      const std::int32_t first = bounds[i];
      const std::int32_t last = bounds[i + 1];
      if (first < 0 || last < first || last > words.size() || last - first > most_words) {
        files::malformed("cat_boundaries is out of range");
      }
      List<std::int32_t> codes;
      for (std::int32_t word = first; word < last; ++word) {
        for (std::uint32_t bits = words[word]; bits != 0; bits &= bits - 1) {  // Each round clears the lowest bit.
          const std::int32_t code = (word - first) * bits_per_word + std::countr_zero(bits);
          codes.push_back(code);
        }
      }
      sets[i] = CategorySet(std::move(codes));
    }
    return sets;
  }

  /// Returns the number of training rows at each node, or nothing if the file does not have them.
  [[nodiscard]] List<double> covers() const {
    if (splits_ == 0) return {1.0};  // A lone leaf has all the weight, whatever the file says.
    if (!saved_.has("internal_count") || !saved_.has("leaf_count")) return {};
    const List<double> of_splits = saved_.numbers<double>("internal_count", splits_);
    return splits_then_leaves(of_splits, saved_.numbers<double>("leaf_count", leaves_));
  }

  /// The features and slopes of all leaves stand in one list each, and `num_features` says how many belong to each
  /// leaf.
  LIMPID_COLD [[nodiscard]] List<LinearLeaf> linear_leaves() const {
    const List<double> intercepts = saved_.numbers<double>("leaf_const", leaves_);
    const List<std::uint32_t> counts = saved_.numbers<std::uint32_t>("num_features", leaves_);
    Index total = 0;
    for (const Index count : counts) total += count;
    const List<std::int32_t> features = saved_.numbers<std::int32_t>("leaf_features", total);
    const List<double> slopes = saved_.numbers<double>("leaf_coeff", total);

    List<LinearLeaf> linear(splits_ + leaves_);
    Index first = 0;
    for (Index leaf = 0; leaf < leaves_; ++leaf) {
      const Index last = first + counts[leaf];
      linear[splits_ + leaf] = {.intercept = intercepts[leaf],
                                .features = {features.begin() + first, features.begin() + last},
                                .slopes = {slopes.begin() + first, slopes.begin() + last}};
      first = last;
    }
    return linear;
  }

  const LightgbmSection<>& saved_;
  Index leaves_;
  Index splits_;
};

}  // namespace limpid::detail::formats
