#pragma once
#include <limpid/detail/counters/counter_model.hpp>
#include <limpid/detail/formats/catboost_info.hpp>
#include <limpid/detail/formats/catboost_labels.hpp>
#include <limpid/detail/formats/monotone_signs.hpp>

namespace limpid::detail::formats {

/// Translates a CatBoost model of either format. Each round is one tree, which adds to every output.
///
/// A counter of one column sends each label one way, so its splits *fold* into category sets on the user's own column.
/// Where every split does, the model is plain trees. Otherwise the trees are *encoded*: each counter is a column of its
/// own, which `counters::Encoder` fills.
LIMPID_DEFERRED
class CatboostTranslator {
 public:
  LIMPID_COLD CatboostTranslator(SavedCatboost<> saved, const LoadOptions& options)
      : saved_(std::move(saved)), options_(options), rounds_(choose_rounds(options.rounds, saved_.trees.size())) {
    saved_.trees.resize(rounds_.to);
    saved_.trees.erase(saved_.trees.begin(), saved_.trees.begin() + rounds_.from);
    set_missing_value(routing_, options.missing_value.value_or(missing), Inputs::as_float32);
    drop_invented_names(saved_.features, "");
    hashes_ = give_labels(saved_);
    for (const Feature& feature : saved_.features) {
      gap_codes_.push_back(text::HashedLabels<>(feature.labels).filler().code);
    }
    require_marker_is_no_code();
    gather_counters();
    folds_ = make_rules();
  }

  /// Returns whether the model can be had as trees over the user's columns.
  [[nodiscard]] bool folds() const { return folds_; }

  // One of the following may be called, once. The first needs a model that folds.

  [[nodiscard]] EnsembleParts folded() {
    EnsembleParts parts = assemble(saved_.features.size());
    parts.schema = Schema(std::move(saved_.features));
    parts.routing = routing_;
    return parts;
  }

  [[nodiscard]] ModelRef encoded() {
    List<std::int32_t> own_columns;
    std::map<std::int32_t, std::int32_t> passed;
    for (auto& [split, rule] : rules_) {
      if (std::holds_alternative<CounterTest>(saved_.splits[split])) continue;
      const auto [entry, is_new] = passed.try_emplace(rule.node.feature, static_cast<std::int32_t>(passed.size()));
      if (is_new) own_columns.push_back(rule.node.feature);
      rule.node.feature = entry->second;
    }
    List<Index> first_columns{own_columns.size()};
    for (const auto& values : projections_) first_columns.push_back(first_columns.back() + values.counters());
    for (auto& [split, rule] : rules_) {
      const auto* const test = std::get_if<CounterTest>(&saved_.splits[split]);
      if (test == nullptr) continue;
      const Place place = places_[test->counter];
      rule = {};
      rule.node = {.feature = static_cast<std::int32_t>(first_columns[place.projection] + place.position),
                   .threshold = test->border,
                   .missing_left = true};
    }
    const TreeEnsemble trees(assemble(first_columns.back()));
    const auto encoder = std::make_shared<const counters::Encoder<>>(
        std::move(own_columns), std::move(projections_), std::move(hashes_), std::move(gap_codes_), routing_);
    ModelDescription source;
    source.schema = Schema(std::move(saved_.features));
    if (routing_.has_sentinel()) source.missing_value = options_.missing_value;
    return counters::CounterModel<>(encoder, trees).with_description(source);
  }

 private:
  /// Each tree has its own copy of its sets, and together they may hold this many codes, which take 64 MB.
  static constexpr Index max_folded_codes = Index{1} << 24;
  /// Each counter of a projection has a value for each of its keys. CatBoost makes a few for each class.
  static constexpr Index max_shared_counters = 4096;
  /// Those values may be this many for each count in the file, where CatBoost makes one for each prior, and 16 MB more.
  static constexpr Index values_per_count = 64;
  static constexpr Index free_values = Index{1} << 22;

  /// A split as the trees will have it, without its children.
  struct Rule {
    Node node;
    CategorySet set;              ///< This counts only if the node has a `category_set`, whose number is not final.
    bool swaps_children = false;  ///< A set holds what goes left, and no set can hold the unseen labels.
  };

  /// Where a counter that the trees use stands among `projections_`.
  struct Place {
    Index projection = 0;
    Index position = 0;
  };

  /// The marker holds in every column, where it would turn one label into an unseen one.
  void require_marker_is_no_code() const {
    const double code = std::ceil(routing_.missing_from);
    for (Index column = 0; column < hashes_.size(); ++column) {
      if (!routing_.is_missing(code) || !is_code(code, hashes_[column].size())) continue;
      files::malformed("the missing value ", std::abs(code), " is also the code of a label of column ", column,
                       "; put NaN in its place in the data");
    }
  }

  /// Finds the splits that the trees use, and works out the values of their counters.
  LIMPID_COLD void gather_counters() {
    std::map<counters::Projection, std::map<std::pair<Index, Index>, counters::Counter>> used;  // By table and number.
    for (const Tree& tree : saved_.trees) {
      std::int32_t previous = -1;
      for (const Node& node : tree.nodes) {
        if (node.is_leaf() || std::exchange(previous, node.feature) == node.feature) continue;
        ++uses_[node.feature];
        const auto* const test = std::get_if<CounterTest>(&saved_.splits[node.feature]);
        if (test == nullptr) continue;
        const counters::Counter& counter = saved_.counters[test->counter];
        used[saved_.tables[counter.table].projection][{counter.table, test->counter}] = counter;
      }
    }
    places_.resize(saved_.counters.size());
    Index values_left = free_values;
    for (const counters::Table& table : saved_.tables) values_left += values_per_count * table.counts.size();
    for (const auto& [projection, own] : used) {
      List<counters::Counter> listed;
      Index keys = 0;
      for (const auto& [numbers, counter] : own) {
        if (listed.empty() || listed.back().table != counter.table) keys += saved_.tables[counter.table].keys.size();
        places_[numbers.second] = {.projection = projections_.size(), .position = listed.size()};
        listed.push_back(counter);
      }
      if (listed.size() > max_shared_counters) {
        files::malformed("it has ", listed.size(), " counters of ", saved_.names_of(projection),
                         ", above the limit of ", max_shared_counters);
      }
      values_left -= keys * listed.size();
      if (values_left < 0) {
        files::malformed("its counters have more values than the limit of ", values_per_count,
                         " for each count in its tables");
      }
      projections_.emplace_back(saved_.tables, listed);
    }
  }

  /// Makes a rule for each split in use, but not for those on counters if the model does not fold. Returns whether it
  /// does.
  LIMPID_COLD [[nodiscard]] bool make_rules() {
    bool can_fold =
        std::none_of(projections_.begin(), projections_.end(), std::mem_fn(&counters::CounterValues<>::is_combination));
    Index codes = 0;
    for (const auto& [split, uses] : uses_) {
      const CatboostSplit& test = saved_.splits[split];
      Rule& rule = rules_[split];
      if (const auto* const number = std::get_if<counters::FloatTest>(&test)) {
        rule.node = {
            .feature = number->column, .threshold = number->threshold, .missing_left = !number->holds_for_missing};
      } else if (const auto* const label = std::get_if<counters::LabelTest>(&test)) {
        rule = label_rule(*label);
      } else if (can_fold) {
        rule = counter_rule(std::get<CounterTest>(test));
        codes += uses * rule.set.codes().size();
        can_fold = codes <= max_folded_codes;
      }
    }
    return can_fold;
  }

  [[nodiscard]] Rule label_rule(const counters::LabelTest& test) const {
    const List<counters::Hash>& hashes = hashes_[test.column];
    const auto code = std::lower_bound(hashes.begin(), hashes.end(), test.hash, has_lower_code) - hashes.begin();
    Rule rule;
    rule.node = {.feature = test.column, .category_set = 0};
    rule.node.missing_left = code == gap_codes_[test.column];
    rule.set = CategorySet{static_cast<std::int32_t>(code)};
    rule.swaps_children = true;
    return rule;
  }

  /// The set holds the labels that go the other way than unseen ones.
  [[nodiscard]] Rule counter_rule(const CounterTest& test) const {
    const Place place = places_[test.counter];
    const counters::CounterValues<>& values = projections_[place.projection];
    Rule rule;
    rule.node = {.feature = values.projection().columns.front(), .category_set = 0};
    const bool holds_for_unseen = values.unseen()[place.position] > test.border;
    const List<counters::Hash>& hashes = hashes_[rule.node.feature];
    List<std::int32_t> codes;
    for (std::int32_t code = 0; code < hashes.size(); ++code) {
      const counters::Key key = counters::weight_of(0, 1) * counters::widened(hashes[code]);
      if ((values.find(key)[place.position] > test.border) != holds_for_unseen) codes.push_back(code);
    }
    rule.node.missing_left = std::binary_search(codes.begin(), codes.end(), gap_codes_[rule.node.feature]);
    rule.set = CategorySet(std::move(codes));
    rule.swaps_children = !holds_for_unseen;
    return rule;
  }

  /// Puts the rules in the place of the splits' numbers. Nodes with the same split share one set.
  void apply_rules(Tree& tree) const {
    std::map<std::int32_t, std::int32_t> sets;
    const Rule* rule = nullptr;
    std::int32_t split = -1;
    for (Node& node : tree.nodes) {
      if (node.is_leaf()) continue;
      if (std::exchange(split, node.feature) != node.feature) rule = &rules_.at(split);
      Node made = rule->node;
      made.left = rule->swaps_children ? node.right : node.left;
      made.right = rule->swaps_children ? node.left : node.right;
      if (made.category_set >= 0) {
        const auto [entry, is_new] = sets.try_emplace(split, static_cast<std::int32_t>(sets.size()));
        if (is_new) tree.category_sets.push_back(rule->set);
        made.category_set = entry->second;
      }
      node = made;
    }
    for (double& value : tree.values) value *= saved_.scale;
  }

  /// Returns the constraint of each column. The file numbers them among the float features. Those of a sum of models do
  /// not count, since its weights are not saved, and may be negative.
  LIMPID_COLD [[nodiscard]] List<double> monotone_signs() const {
    if (!saved_.info.has("params")) return {};
    const List<json::Document> params = CatboostInfo<>::all_params(saved_.info);
    const json::Document* const learner = params.size() == 1 ? params[0].find("tree_learner_options") : nullptr;
    const json::Document* const constraints = learner != nullptr ? learner->find("monotone_constraints") : nullptr;
    if (constraints == nullptr || constraints->type() != json::Document::Type::object) return {};
    List<double> signs(saved_.features.size());
    for (const json::Document& sign : constraints->items()) {
      const Index column = saved_.float_column(text::parse_number<std::int32_t>(sign.key()).value_or(-1));
      if (column >= 0) signs[column] = sign.number() * saved_.scale;
    }
    return signs;
  }

  [[nodiscard]] EnsembleParts assemble(Index features) {
    EnsembleParts parts;
    parts.source = "CatBoost";
    parts.features = features;
    parts.rounds = rounds_;
    // The bias belongs to the first round.
    parts.base = rounds_.from == 0 ? saved_.biases : List<double>(saved_.biases.size());
    parts.trees = std::move(saved_.trees);
    for (Tree& tree : parts.trees) apply_rules(tree);
    if (saved_.info.type() != json::Document::Type::null) CatboostInfo<>::read(saved_.info, parts, options_);
    mark_monotone(saved_.features, monotone_signs(), parts);
    return parts;
  }

  SavedCatboost<> saved_;
  LoadOptions options_;
  RoundsUsed rounds_;
  Routing routing_;
  List<List<counters::Hash>> hashes_;  // For each column, the hash of each code.
  List<Index> gap_codes_;  // For each column, the code as which a missing value counts, or -1 for an unseen label.
  std::map<std::int32_t, Index> uses_;  // For each split in use, at least the number of trees that have it.
  List<counters::CounterValues<>> projections_;
  List<Place> places_;  // This is by counter.
  std::map<std::int32_t, Rule> rules_;
  bool folds_ = false;
};

}  // namespace limpid::detail::formats
