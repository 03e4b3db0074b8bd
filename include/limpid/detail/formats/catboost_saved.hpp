#pragma once
#include <limpid/detail/counters/counts.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/document.hpp>
#include <limpid/detail/trees/normalise.hpp>
#include <map>
#include <variant>

namespace limpid::detail::formats {

/// It holds where a counter's value is above the border.
struct CounterTest {
  Index counter = 0;
  float border = 0;
};

/// A row goes right where the test holds.
using CatboostSplit = std::variant<counters::FloatTest, counters::LabelTest, CounterTest>;

/// A CatBoost model as either of its formats has it, with the checks that both need.
LIMPID_DEFERRED
class SavedCatboost {
 public:
  List<Feature> features;  ///< They have no labels yet.
  List<counters::Table> tables;
  List<counters::Counter> counters;
  List<counters::LabelTest> one_hot_values;
  List<std::string> words;  ///< The labels of all columns together, if the file has them.
  List<CatboostSplit> splits;
  List<Tree> trees;  ///< The `feature` of a node is a position in `splits`.
  /// The margin is the scale times the sum of the trees, plus a bias for each output.
  double scale = 1;
  List<double> biases;
  json::Document info;  ///< What CatBoost calls the model's metadata.

  // A file lists the features by kind, and numbers them within their kind. Each has a column too.

  void add_float(Index index, Index column, std::string_view name, bool missing_is_above) {
    add_feature(index, column, name).unseen = UnseenLabel::error;
    floats_[index] = {.column = static_cast<std::int32_t>(column), .holds_for_missing = missing_is_above};
  }

  void add_category(Index index, Index column, std::string_view name) {
    Feature& feature = add_feature(index, column, name);
    feature.kind = Kind::categorical;
    feature.hashed = true;
    categories_[index] = static_cast<std::int32_t>(column);
  }

  /// No tree that can be read uses such a column, so anything may stand there.
  void add_text_or_embedding(Index column, std::string_view name) {
    add_feature(0, column, name).kind = Kind::categorical;
    unreadable_.push_back(name.empty() ? concat(column) : std::string(name));
  }

  LIMPID_COLD [[noreturn]] void refuse_text_and_embeddings() const {
    files::malformed("it has text or embedding features", unreadable_.empty() ? "" : ": ", files::some_of(unreadable_),
                     ", which only CatBoost itself can evaluate; turn those columns into numbers or categories before "
                     "training, or wrap CatBoost's own predict in a lambda and use the methods for any model");
  }

  [[nodiscard]] bool has_text_or_embeddings() const { return !unreadable_.empty(); }

  /// CatBoost rounds an input to float before it compares it with the border.
  [[nodiscard]] counters::FloatTest float_test(Index index, float border) const {
    const auto found = floats_.find(index);
    if (found == floats_.end()) files::malformed("float_feature_index ", index, " is not one of its float features");
    if (std::isnan(border)) files::malformed("a border is NaN");
    counters::FloatTest test = found->second;
    test.threshold = trees::float32_at_most(border);
    return test;
  }

  /// Returns the column of a float feature, or -1 for one that the file has dropped.
  [[nodiscard]] Index float_column(Index index) const {
    const auto found = floats_.find(index);
    return found != floats_.end() ? found->second.column : -1;
  }

  [[nodiscard]] std::int32_t category_column(Index index) const {
    const auto found = categories_.find(index);
    if (found == categories_.end()) {
      files::malformed("cat_feature_index ", index, " is not one of its categorical features");
    }
    return found->second;
  }

  /// Returns the features that a projection looks at, for a message.
  LIMPID_COLD [[nodiscard]] std::string names_of(const counters::Projection& projection) const {
    List<std::string> names;
    const auto add = [&](Index column) {
      names.push_back(features[column].name.empty() ? concat('f', column) : features[column].name);
    };
    for (const std::int32_t column : projection.columns) add(column);
    for (const counters::FloatTest& test : projection.float_tests) add(test.column);
    for (const counters::LabelTest& test : projection.label_tests) add(test.column);
    return files::some_of(names);
  }

  /// Returns the position of the table, which has `width` counts for each key.
  Index add_table(counters::Table table) {
    const counters::Projection& projection = table.projection;
    if (projection.columns.empty()) files::malformed("a counter has no categorical feature");
    if (projection.elements() > counters::max_elements) {
      files::malformed("a counter has ", projection.elements(), " elements, above the limit of ",
                       counters::max_elements);
    }
    require_width(table.type, table.width);
    constexpr double largest_count = 0x1p64;  // Sums of such counts stay within the range of float.
    for (const double count : table.counts) {
      if (!(std::abs(count) <= largest_count)) files::malformed("a counter's table holds ", count);
    }
    tables.push_back(std::move(table));
    return tables.size() - 1;
  }

  static void require_width(counters::CounterType type, Index width) {
    const Index fixed = counters::counts_rows(type) ? 1 : 2;
    if (counters::counts_classes(type) ? width < 1 || width > trees::max_outputs : width != fixed) {
      files::malformed("a counter's table has ", width, " counts for each key, which does not fit its type");
    }
  }

  /// Adds a counter of one of the tables, and a split for each of its borders.
  void add_counter(const counters::Counter& counter, const List<float>& borders) {
    const counters::Table& table = tables[counter.table];
    if (counters::counts_classes(table.type) && (counter.target_class < 0 || counter.target_class >= table.width)) {
      files::malformed("a counter is about class ", counter.target_class, ", but its table has ", table.width);
    }
    for (const float border : borders) {
      if (std::isnan(border)) files::malformed("a border is NaN");
      splits.emplace_back(CounterTest{.counter = counters.size(), .border = border});
    }
    counters.push_back(counter);
  }

  /// Returns how many leaves a symmetric tree has.
  [[nodiscard]] static Index symmetric_leaves(Index depth) {
    if (depth < 0 || depth > max_symmetric_depth) files::malformed("its depth is ", depth);
    return Index{1} << depth;
  }

  /// A symmetric tree has one split for each level. The last in the file is the root, which matters to SHAP. Node n
  /// gets the children 2n + 1 and 2n + 2, which puts the leaves last and in CatBoost's order. There may be no weights.
  [[nodiscard]] static Tree symmetric_tree(const List<std::int32_t>& levels, const List<double>& leaf_values,
                                           const List<double>& leaf_weights) {
    const Index leaves = symmetric_leaves(levels.size());
    const Index inner = leaves - 1;
    Tree tree{.width = leaf_values.size() / leaves};
    tree.values = splits_then_leaves(List<double>(inner * tree.width), leaf_values);
    tree.nodes = List<Node>(inner + leaves);
    std::int32_t n = 0;
    for (Index level = 0; level < levels.size(); ++level) {
      for (Index i = 0; i < Index{1} << level; ++i, ++n) {
        tree.nodes[n] = {.feature = levels[levels.size() - 1 - level], .left = 2 * n + 1, .right = 2 * n + 2};
      }
    }
    if (!leaf_weights.empty()) tree.covers = splits_then_leaves(List<double>(inner), leaf_weights);
    sum_covers(tree);
    return tree;
  }

  /// A file has weights only for leaves. Children must stand after their parents.
  static void sum_covers(Tree& tree) {
    for (Index n = tree.covers.size() - 1; n >= 0; --n) {
      const Node& node = tree.nodes[n];
      if (!node.is_leaf()) tree.covers[n] = tree.covers[node.left] + tree.covers[node.right];
    }
  }

  /// The nodes of a deeper symmetric tree could not be numbered in 32 bits.
  static constexpr Index max_symmetric_depth = 30;

 private:
  /// A column that `drop_unused_features` took out of the lists keeps its place, and any text may stand there.
  Feature& add_feature(Index index, Index column, std::string_view name) {
    if (column < 0 || column >= trees::max_features) {
      files::malformed("flat_feature_index ", column, " is out of range");
    }
    if (index < 0 || index > column) files::malformed("feature_index ", index, " does not fit column ", column);
    while (features.size() <= column) features.push_back({.unseen = UnseenLabel::as_missing});
    is_listed_.resize(features.size());
    if (std::exchange(is_listed_[column], 1) != 0) files::malformed("two of its features have the column ", column);
    features[column].name = name;
    return features[column];
  }

  std::map<Index, counters::FloatTest> floats_;  // Each has what all tests of its feature share.
  std::map<Index, std::int32_t> categories_;     // Each has its column.
  List<std::string> unreadable_;                 // The names of the text and embedding features.
  List<char> is_listed_;                         // This is by column.
};

}  // namespace limpid::detail::formats
