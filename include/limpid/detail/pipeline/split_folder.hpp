#pragma once
#include <array>
#include <limpid/core/schema.hpp>
#include <limpid/detail/pipeline/stretches.hpp>
#include <limpid/models/routing.hpp>
#include <optional>
#include <unordered_map>

// Folds one split: it finds the side to which each value of the source goes, and then a single test that sends them all
// the same way. encoder.hpp defines the words.
namespace limpid::detail::pipeline {

/// A split as a test of its source.
struct FoldedSplit {
  double threshold = infinity;
  std::int32_t category_set = -1;  ///< A position in `SplitFolder::sets`.
  bool missing_left = true;
  bool zero_is_missing = false;
  bool swaps_children = false;  ///< What the test sends left, the split sent right.

  /// Returns whether every value goes left.
  [[nodiscard]] bool is_constant() const { return category_set < 0 && threshold == infinity && missing_left; }
};

/// Returns the values at which a split may change its mind: each is the last of a range that goes one way.
LIMPID_DEFERRED
void find_bounds(const Routing& routing, const Tree& tree, const Node& node, List<double>& bounds) {
  bounds.clear();
  if (routing.has_sentinel()) bounds.insert(bounds.end(), {just_below(routing.missing_from), routing.missing_to});
  if (node.zero_is_missing) bounds.insert(bounds.end(), {just_below(-routing.zero_band), routing.zero_band});
  if (node.category_set < 0) {
    bounds.push_back(node.threshold);
  } else {
    for (const double code : tree.category_sets[node.category_set].codes()) {
      if (routing.categories == CategoryRule::truncate_float32) {
        for (const double edge : {code, code + 1}) bounds.push_back(trees::float32_below(static_cast<float>(edge)));
      } else if (routing.categories == CategoryRule::truncate) {
        bounds.insert(bounds.end(), {code == 0 ? -1 : just_below(code), just_below(code + 1)});
      } else {
        bounds.insert(bounds.end(), {just_below(code), code});
      }
    }
  }
  std::sort(bounds.begin(), bounds.end());
}

/// Folds splits that follow the routing `inner` into tests that follow `outer`. Its arguments must outlive it.
LIMPID_DEFERRED
class SplitFolder {
 public:
  SplitFolder(const Encoder<>& encoder, StretchFinder<>& finder, const Schema& sources, const Routing& inner,
              const Routing& outer)
      : encoder_(encoder),
        finder_(finder),
        sources_(sources),
        inner_(inner),
        outer_(outer),
        columns_(encoder.columns()) {}

  [[nodiscard]] const List<CategorySet>& sets() const { return sets_; }

  /// Returns the test, or nothing if the split is no single test of its source. Its column must be a chain.
  [[nodiscard]] std::optional<FoldedSplit> fold(const Tree& tree, const Node& node) {
    if (encoder_.is_unchanged(node.feature) && keeps_routing_of(node)) {
      const std::int32_t set = node.category_set < 0 ? -1 : add_set(tree.category_sets[node.category_set]);
      return FoldedSplit{node.threshold, set, node.missing_left, node.zero_is_missing};
    }
    std::optional<Column>& column = columns_[node.feature];
    if (!column) column.emplace(encoder_, sources_, node.feature);
    if (node.category_set >= 0) return work_out(*column, tree, node);
    // Trees share many thresholds.
    auto& known = column->known[(node.missing_left ? 1U : 0U) + (node.zero_is_missing ? 2U : 0U)];
    if (known.size() >= most_known && !column->may_give_sets) return work_out(*column, tree, node);
    if (const auto entry = known.find(node.threshold); entry != known.end()) return entry->second;
    const std::optional<FoldedSplit> folded = work_out(*column, tree, node);
    if (folded && (folded->category_set >= 0 || known.size() < most_known)) known.emplace(node.threshold, *folded);
    return folded;
  }

 private:
  /// A target encoding of many labels has many stretches and many thresholds. Past this many stretches and codes looked
  /// at, which take about a second, it is better left in front of the trees.
  static constexpr Index most_work = Index{1} << 26;
  static constexpr Index free_work = 256;    // This much comes with each split, so that no forest is too large.
  static constexpr Index work_per_map = 16;  // A usual bisection applies each map about this often.

  /// Boosting's histograms have fewer thresholds in a column than this. A deep forest has so many more that few come
  /// twice, and looking for them does not pay. Splits that become sets are always kept, so that they share those.
  static constexpr std::size_t most_known = 512;

  struct Column {
    Column(const Encoder<>& encoder, const Schema& sources, Index column)
        : slot(encoder.slot_of(column)),
          source(encoder.column(column).source),
          chain(encoder, slot),
          at_missing(chain(missing)),
          may_give_sets(source != no_source && sources[source].kind == Kind::categorical) {}

    Index slot;
    Index source;
    Chain<> chain;
    double at_missing;
    bool may_give_sets;
    const List<Stretch>* stretches = nullptr;
    std::array<std::unordered_map<double, FoldedSplit>, 4> known;  // One for each setting of a node's two flags.
  };

  /// The source's values from `first` to `last`, which all go to one side.
  struct Run {
    double first;
    double last;
    bool goes_left;

    [[nodiscard]] bool meets(double from, double to) const { return from <= to && first <= to && from <= last; }
    [[nodiscard]] bool is_within(double from, double to) const { return from <= first && last <= to; }
    [[nodiscard]] double first_code() const { return std::ceil(std::max(first, 0.0)); }
    [[nodiscard]] double last_code() const { return std::floor(std::min(last, static_cast<double>(max_codes - 1))); }
  };

  [[nodiscard]] bool keeps_routing_of(const Node& node) const {
    const bool keeps_sentinel = inner_.missing_from == outer_.missing_from && inner_.missing_to == outer_.missing_to;
    return keeps_sentinel && (!node.zero_is_missing || inner_.zero_band == outer_.zero_band);
  }

  [[nodiscard]] std::int32_t add_set(CategorySet set) {
    sets_.push_back(std::move(set));
    return static_cast<std::int32_t>(sets_.size() - 1);
  }

  [[nodiscard]] std::optional<FoldedSplit> work_out(Column& column, const Tree& tree, const Node& node) {
    if (column.source == no_source) {
      return FoldedSplit{.swaps_children = !inner_.goes_left(tree, node, column.chain(0))};
    }
    if (column.stretches == nullptr) column.stretches = finder_.stretches_of(column.slot);
    if (column.stretches == nullptr) return std::nullopt;
    work_left_ += free_work - column.stretches->size() - work_per_map * column.chain.maps().size();
    if (work_left_ < 0) return std::nullopt;

    find_runs(column, tree, node);
    missing_left_ = inner_.goes_left(tree, node, column.at_missing);
    if (!sends_as_missing(outer_.missing_from, outer_.missing_to)) return std::nullopt;
    std::optional<FoldedSplit> folded = as_threshold(/*zero_is_missing=*/false);
    if (!folded && column.may_give_sets) folded = as_categories();
    if (!folded && sends_as_missing(-outer_.zero_band, outer_.zero_band)) {
      folded = as_threshold(/*zero_is_missing=*/true);
    }
    return folded;
  }

  /// Values that the pipeline refuses are in no run, and so may go either way.
  void find_runs(const Column& column, const Tree& tree, const Node& node) {
    find_bounds(inner_, tree, node, bounds_);
    runs_.clear();
    bool follows_run = false;
    for (const Stretch& stretch : *column.stretches) {
      if (stretch.refused_by != nullptr) {
        follows_run = false;
        continue;
      }
      column.chain.cut(stretch, bounds_, [&](const Stretch& part) {
        const bool goes_left = inner_.goes_left(tree, node, part.at_first);
        if (follows_run && runs_.back().goes_left == goes_left) {
          runs_.back().last = part.last;
        } else {
          runs_.push_back({part.first, part.last, goes_left});
        }
        follows_run = true;
      });
    }
  }

  /// Returns whether all values in the range go the way of a missing one.
  [[nodiscard]] bool sends_as_missing(double from, double to) const {
    const auto differs = [&](const Run& run) { return run.meets(from, to) && run.goes_left != missing_left_; };
    return std::none_of(runs_.begin(), runs_.end(), differs);
  }

  [[nodiscard]] bool is_sentinel(const Run& run) const { return run.is_within(outer_.missing_from, outer_.missing_to); }

  /// A threshold will do if the side changes at most once, apart from the values that count as missing.
  [[nodiscard]] std::optional<FoldedSplit> as_threshold(bool zero_is_missing) const {
    const Run* low = nullptr;  // The last run so far on the side of the lowest values.
    bool has_changed = false;
    for (const Run& run : runs_) {
      if (is_sentinel(run) || (zero_is_missing && run.is_within(-outer_.zero_band, outer_.zero_band))) continue;
      if (low != nullptr && run.goes_left != low->goes_left) {
        has_changed = true;
      } else if (has_changed) {
        return std::nullopt;
      } else {
        low = &run;
      }
    }
    const bool low_goes_left = low != nullptr ? low->goes_left : missing_left_;
    return FoldedSplit{.threshold = has_changed ? low->last : infinity,
                       .missing_left = missing_left_ == low_goes_left,
                       .zero_is_missing = zero_is_missing,
                       .swaps_children = !low_goes_left};
  }

  /// The set holds the codes that do not go the way of the highest ones, which stand for unseen labels.
  [[nodiscard]] std::optional<FoldedSplit> as_categories() {
    const auto has_codes = [](const Run& run) { return run.first_code() <= run.last_code(); };
    const auto highest = std::find_if(runs_.rbegin(), runs_.rend(), has_codes);
    if (highest == runs_.rend()) return std::nullopt;
    const bool unseen_left = highest->goes_left;
    List<std::int32_t> codes;
    for (const Run& run : runs_) {
      if (run.goes_left == unseen_left || is_sentinel(run)) continue;
      if (run.first <= -1) return std::nullopt;  // No set can hold a marker such as -1.
      if (!has_codes(run)) continue;
      const auto first = static_cast<Index>(run.first_code());
      const auto last = static_cast<Index>(run.last_code());
      work_left_ -= last - first;
      if (work_left_ < 0) return std::nullopt;
      for (Index code = first; code <= last; ++code) codes.push_back(static_cast<std::int32_t>(code));
    }
    if (codes.empty()) return FoldedSplit{.missing_left = missing_left_ == unseen_left, .swaps_children = !unseen_left};
    const std::int32_t set = add_set(CategorySet(std::move(codes)));
    return FoldedSplit{
        .category_set = set, .missing_left = missing_left_ != unseen_left, .swaps_children = unseen_left};
  }

  const Encoder<>& encoder_;
  StretchFinder<>& finder_;
  const Schema& sources_;
  Routing inner_;
  Routing outer_;
  List<std::optional<Column>> columns_;
  List<CategorySet> sets_;
  Index work_left_ = most_work;
  // These describe the split at hand.
  List<double> bounds_;
  List<Run> runs_;
  bool missing_left_ = false;
};

}  // namespace limpid::detail::pipeline
