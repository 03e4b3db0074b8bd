#pragma once
#include <limpid/detail/formats/catboost_saved.hpp>
#include <limpid/detail/formats/flat_buffer.hpp>
#include <limpid/detail/json/parse.hpp>

namespace limpid::detail::formats {

inline constexpr std::string_view cbm_signature = "CBM1";

/// The slots, as flat_buffer.hpp defines them, of the fields that are read from each kind of table in a .cbm file.
namespace cbm {

struct Core {
  static constexpr Index version = 0, trees = 1, metadata = 2, part_names = 3;
};
struct Entry {
  static constexpr Index key = 0, value = 1;
};
struct Trees {
  static constexpr Index outputs = 0, splits = 1, sizes = 2, starts = 3, categories = 4, floats = 5, one_hots = 6,
                         counters = 7, leaf_values = 8, leaf_weights = 9, steps = 10, leaf_places = 11, texts = 12,
                         estimated = 13, scale = 14, bias = 15, biases = 16, embeddings = 18;
};
struct FloatFeature {
  static constexpr Index index = 1, column = 2, borders = 3, name = 4, nan_rule = 5;
};
/// This is a categorical, text or embedding feature.
struct OtherFeature {
  static constexpr Index index = 0, column = 1, name = 2;
};
struct OneHot {
  static constexpr Index index = 0, hashes = 1;
};
struct CounterFeature {
  static constexpr Index counter = 0, borders = 1;
};
struct Counter {
  static constexpr Index identity = 0, target_class = 1, prior_numerator = 2, prior_denominator = 3, shift = 4,
                         scale = 5;
};
struct Identity {
  static constexpr Index projection = 0, type = 1, target_classifier = 2;
};
struct Projection {
  static constexpr Index categories = 0, float_tests = 1, label_tests = 2;
};
struct Table {
  static constexpr Index identity = 0, buckets = 1, counts = 2, denominator = 3, classes = 4;
};

}  // namespace cbm

/// Reads CatBoost's binary format: the signature, a FlatBuffer with the trees, and then, if the model has counters, the
/// number of their tables and a FlatBuffer for each. Every buffer has its size in front of it.
LIMPID_DEFERRED
class CbmReader {
 public:
  LIMPID_COLD [[nodiscard]] static SavedCatboost<> read(std::string_view bytes) {
    CbmReader reader(bytes.substr(cbm_signature.size()));
    FlatBuffer buffer(reader.take_part());
    const Flat core(buffer);
    if (const std::string_view version = core.bytes(cbm::Core::version); version != "FlabuffersModel_v1") {  // Sic.
      files::malformed("it has the .cbm version ", files::in_quotes(version), ", which is unknown");
    }
    const Flat trees = core.table(cbm::Core::trees, "the trees");
    reader.read_metadata(core);
    reader.read_features(trees);
    reader.read_parts(core);
    reader.read_counters(trees);
    reader.read_all_trees(trees);
    return std::move(reader.model_);
  }

 private:
  using Flat = FlatTable<>;
  using Size = std::uint32_t;

  /// What tells one table from another.
  using Identity = std::tuple<counters::Projection, counters::CounterType, std::int32_t>;

  /// The lists that hold all the trees, one after another.
  struct Forest {
    Index outputs = 0;
    List<std::int32_t> splits;
    List<double> leaf_values;
    List<double> leaf_weights;  ///< There may be none.
    List<std::uint16_t> steps;  ///< Each node has two, to its left and its right child. Symmetric trees have none.
    List<std::uint32_t> leaf_places;  ///< Where the values of each node's leaf start.
    Index leaves_read = 0;
  };

  explicit CbmReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view take(std::size_t size) {
    if (size > rest_.size()) {
      files::malformed("it is cut off: it ends ", size - rest_.size(), " bytes before a part does");
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  [[nodiscard]] Size take_size() { return little_endian<Size>(take(sizeof(Size)), 0); }
  [[nodiscard]] std::string_view take_part() { return take(take_size()); }

  /// The metadata becomes the object that the JSON format has, with each value as a text.
  LIMPID_COLD void read_metadata(const Flat& core) {
    std::string members;
    for (const Flat& entry : core.tables(cbm::Core::metadata)) {
      members += concat(members.empty() ? "" : ",", json::json_string(entry.bytes(cbm::Entry::key)), ":",
                        json::json_string(entry.bytes(cbm::Entry::value)));
    }
    model_.info = json::parse_json(concat("{", members, "}"));
  }

  /// The splits are numbered through the borders of the floats, the one-hot values and the borders of the counters.
  LIMPID_COLD void read_features(const Flat& trees) {
    using Float = cbm::FloatFeature;
    using Other = cbm::OtherFeature;
    constexpr std::int8_t nan_as_true = 2;
    for (const Flat& saved : trees.tables(cbm::Trees::floats)) {
      const Index index = saved.number(Float::index, -1);
      model_.add_float(index, saved.number(Float::column, -1), saved.bytes(Float::name),
                       saved.number<std::int8_t>(Float::nan_rule) == nan_as_true);
      for (const float border : saved.numbers<float>(Float::borders)) {
        model_.splits.emplace_back(model_.float_test(index, border));
      }
    }
    for (const Flat& saved : trees.tables(cbm::Trees::categories)) {
      model_.add_category(saved.number(Other::index, -1), saved.number(Other::column, -1), saved.bytes(Other::name));
    }
    for (const Index kind : {cbm::Trees::texts, cbm::Trees::embeddings}) {
      for (const Flat& saved : trees.tables(kind)) {
        model_.add_text_or_embedding(saved.number(Other::column, -1), saved.bytes(Other::name));
      }
    }
    if (!trees.tables(cbm::Trees::estimated).empty()) model_.refuse_text_and_embeddings();
    for (const Flat& saved : trees.tables(cbm::Trees::one_hots)) {
      const std::int32_t column = model_.category_column(saved.number(cbm::OneHot::index, -1));
      for (const counters::Hash hash : saved.numbers<counters::Hash>(cbm::OneHot::hashes)) {
        model_.one_hot_values.push_back({column, hash});
        model_.splits.emplace_back(model_.one_hot_values.back());
      }
    }
  }

  LIMPID_COLD void read_parts(const Flat& core) {
    for (const std::string_view name : core.texts(cbm::Core::part_names)) {
      if (name != "static_provider_v1") {
        if (model_.has_text_or_embeddings()) model_.refuse_text_and_embeddings();
        files::malformed("it has a part named ", files::in_quotes(name), ", which is unknown");
      }
      for (Size left = take_size(); left > 0; --left) {
        FlatBuffer buffer(take_part());
        read_table(Flat(buffer));
      }
    }
  }

  [[nodiscard]] Identity read_identity(const Flat& saved) const {
    const Flat elements = saved.table(cbm::Identity::projection, "a counter's features");
    counters::Projection projection;
    for (const Index index : elements.numbers<std::int32_t>(cbm::Projection::categories)) {
      projection.columns.push_back(model_.category_column(index));
    }
    const List<std::int32_t> floats = elements.numbers<std::int32_t>(cbm::Projection::float_tests, 2);
    for (Index i = 0; i < floats.size(); i += 2) {
      projection.float_tests.push_back(model_.float_test(floats[i], std::bit_cast<float>(floats[i + 1])));
    }
    const List<std::int32_t> labels = elements.numbers<std::int32_t>(cbm::Projection::label_tests, 2);
    for (Index i = 0; i < labels.size(); i += 2) {
      projection.label_tests.push_back({.column = model_.category_column(labels[i]), .hash = labels[i + 1]});
    }
    const int type = saved.number<std::uint8_t>(cbm::Identity::type);
    if (type > static_cast<int>(counters::CounterType::feature_frequency)) {
      files::malformed("the counter type ", type, " is unknown");
    }
    return {std::move(projection), static_cast<counters::CounterType>(type),
            saved.number<std::int32_t>(cbm::Identity::target_classifier)};
  }

  /// A bucket is a key and the number of its row of counts. A count is an integer, but for a sum of targets.
  void read_table(const Flat& saved) {
    constexpr Index bucket_size = sizeof(counters::Key) + sizeof(Size);
    constexpr Index count_size = sizeof(std::int32_t);
    const Identity identity = read_identity(saved.table(cbm::Table::identity, "a table's counter"));
    counters::Table table;
    std::tie(table.projection, table.type, std::ignore) = identity;
    const bool has_sum = !counters::counts_classes(table.type) && !counters::counts_rows(table.type);
    table.width = counters::counts_classes(table.type) ? saved.number<std::int32_t>(cbm::Table::classes) : 1 + has_sum;
    table.denominator = saved.number<std::int32_t>(cbm::Table::denominator);
    SavedCatboost<>::require_width(table.type, table.width);

    const std::string_view buckets = saved.bytes(cbm::Table::buckets);
    const std::string_view counts = saved.bytes(cbm::Table::counts);
    const Index rows = std::ssize(counts) / (table.width * count_size);
    for (Index at = 0; at < std::ssize(buckets); at += bucket_size) {
      const auto key = little_endian<counters::Key>(buckets, at);
      if (key == counters::no_key) continue;
      const Index row = little_endian<Size>(buckets, at + Index{sizeof(key)});
      if (row >= rows || table.keys.size() == rows) files::malformed("a counter's table lacks the counts of a key");
      table.keys.push_back(key);
      for (Index k = 0; k < table.width; ++k) {
        const auto count = little_endian<std::int32_t>(counts, (row * table.width + k) * count_size);
        table.counts.push_back(has_sum && k == 0 ? double{std::bit_cast<float>(count)} : count);
      }
    }
    tables_[identity] = model_.add_table(std::move(table));
  }

  LIMPID_COLD void read_counters(const Flat& trees) {
    for (const Flat& feature : trees.tables(cbm::Trees::counters)) {
      const Flat saved = feature.table(cbm::CounterFeature::counter, "a counter");
      const auto table = tables_.find(read_identity(saved.table(cbm::Counter::identity, "a counter's type")));
      if (table == tables_.end()) {
        files::malformed("it lacks the table of a counter; train without final_ctr_computation_mode=\"Skip\"");
      }
      const counters::Counter counter{.table = table->second,
                                      .target_class = saved.number<std::int32_t>(cbm::Counter::target_class),
                                      .prior_numerator = saved.number(cbm::Counter::prior_numerator, 0.0F),
                                      .prior_denominator = saved.number(cbm::Counter::prior_denominator, 1.0F),
                                      .shift = saved.number(cbm::Counter::shift, 0.0F),
                                      .scale = saved.number(cbm::Counter::scale, 1.0F)};
      model_.add_counter(counter, feature.numbers<float>(cbm::CounterFeature::borders));
    }
  }

  void read_all_trees(const Flat& saved) {
    Forest forest;
    forest.outputs = saved.number<std::int32_t>(cbm::Trees::outputs);
    if (forest.outputs < 1 || forest.outputs > trees::max_outputs) {
      files::malformed("it has ", forest.outputs, " outputs");
    }
    model_.scale = saved.number(cbm::Trees::scale, 1.0);
    model_.biases = saved.numbers<double>(cbm::Trees::biases);
    if (model_.biases.empty()) model_.biases = List<double>(forest.outputs, saved.number(cbm::Trees::bias, 0.0));
    forest.splits = saved.numbers<std::int32_t>(cbm::Trees::splits);
    forest.leaf_values = saved.numbers<double>(cbm::Trees::leaf_values);
    forest.leaf_weights = saved.numbers<double>(cbm::Trees::leaf_weights);
    forest.steps = saved.numbers<std::uint16_t>(cbm::Trees::steps, 2);
    forest.leaf_places = saved.numbers<std::uint32_t>(cbm::Trees::leaf_places);
    const List<std::int32_t> sizes = saved.numbers<std::int32_t>(cbm::Trees::sizes);
    const List<std::int32_t> starts = saved.numbers<std::int32_t>(cbm::Trees::starts);

    require_count("biases", model_.biases.size(), forest.outputs);
    require_count("starts of trees", starts.size(), sizes.size());
    if (!forest.leaf_weights.empty()) {
      require_count("leaf values", forest.leaf_values.size(), forest.leaf_weights.size() * forest.outputs);
    }
    if (!forest.steps.empty()) {
      require_count("steps", forest.steps.size(), 2 * forest.splits.size());
      require_count("places of leaves", forest.leaf_places.size(), forest.splits.size());
    }
    Index next = 0;
    model_.trees = read_trees(0, sizes.size(), [&](Index t) {
      const Index first = next;
      next += sizes[t];
      if (starts[t] != first || next < first || next > forest.splits.size()) {
        files::malformed("its ", sizes[t], " splits from ", starts[t], " on are not the next of the model's");
      }
      return forest.steps.empty() ? read_symmetric(forest, first, next) : read_stepped(forest, first, next);
    });
    if (forest.steps.empty()) {
      require_count("leaf values", forest.leaf_values.size(), forest.leaves_read * forest.outputs);
    }
  }

  static void require_count(const char* what, Index count, Index expected) {
    if (count != expected) files::malformed("it has ", count, " ", what, " instead of ", expected);
  }

  /// Counts leaves as read. Only a file that really holds their values can so claim the memory.
  static void claim_leaves(Forest& forest, Index leaves) {
    forest.leaves_read += leaves;
    if (forest.leaves_read * forest.outputs > forest.leaf_values.size()) files::malformed("its leaves lack values");
  }

  [[nodiscard]] std::int32_t split_at(const Forest& forest, Index position) const {
    const std::int32_t split = forest.splits[position];
    if (split < 0 || split >= model_.splits.size()) {
      files::malformed("split ", split, " is not among the model's ", model_.splits.size());
    }
    return split;
  }

  [[nodiscard]] Tree read_symmetric(Forest& forest, Index first, Index last) const {
    const Index first_leaf = forest.leaves_read;
    claim_leaves(forest, SavedCatboost<>::symmetric_leaves(last - first));
    const auto own = [&](const List<double>& all, Index per_leaf) {
      if (all.empty()) return List<double>();
      return List<double>(all.begin() + first_leaf * per_leaf, all.begin() + forest.leaves_read * per_leaf);
    };
    List<std::int32_t> levels;
    for (Index position = first; position < last; ++position) levels.push_back(split_at(forest, position));
    return SavedCatboost<>::symmetric_tree(levels, own(forest.leaf_values, forest.outputs),
                                           own(forest.leaf_weights, 1));
  }

  /// A step of 0 ends at the leaf of the very node that has it, so one node of the file can be a split and a leaf.
  [[nodiscard]] Tree read_stepped(Forest& forest, Index first, Index last) const {
    struct Visit {
      Index position;
      bool is_leaf;
    };
    Tree tree{.width = forest.outputs};
    List<Visit> visits{{.position = first, .is_leaf = false}};
    for (Index n = 0; n < visits.size(); ++n) {
      const auto [position, is_leaf] = visits[n];
      if (position >= last || n > 2 * (last - first)) files::malformed("its steps do not form a tree");
      const Index left = forest.steps[2 * position];
      const Index right = forest.steps[2 * position + 1];
      if (is_leaf || (left == 0 && right == 0)) {
        append_leaf(forest, forest.leaf_places[position], tree);
        continue;
      }
      const auto child = static_cast<std::int32_t>(visits.size());
      tree.nodes.push_back({.feature = split_at(forest, position), .left = child, .right = child + 1});
      for (const Index step : {left, right}) visits.push_back({.position = position + step, .is_leaf = step == 0});
      // Each split brings one more leaf, which bounds the memory for its own values too.
      claim_leaves(forest, 1);
      tree.values.resize(tree.values.size() + forest.outputs);
      if (!forest.leaf_weights.empty()) tree.covers.push_back(0);
    }
    claim_leaves(forest, 1);
    SavedCatboost<>::sum_covers(tree);
    return tree;
  }

  static void append_leaf(const Forest& forest, Index place, Tree& tree) {
    if (place > forest.leaf_values.size() - forest.outputs) files::malformed("a leaf lacks its values");
    tree.nodes.emplace_back();
    const auto values = forest.leaf_values.begin() + place;
    tree.values.insert(tree.values.end(), values, values + forest.outputs);
    if (!forest.leaf_weights.empty()) tree.covers.push_back(forest.leaf_weights[place / forest.outputs]);
  }

  std::string_view rest_;  // The bytes that have not been read.
  SavedCatboost<> model_;
  std::map<Identity, Index> tables_;
};

}  // namespace limpid::detail::formats
