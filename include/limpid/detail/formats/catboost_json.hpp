#pragma once
#include <limpid/detail/formats/catboost_info.hpp>
#include <limpid/detail/formats/catboost_saved.hpp>
#include <set>

namespace limpid::detail::formats {

/// Reads CatBoost's JSON.
LIMPID_DEFERRED
class CatboostJsonReader {
 public:
  LIMPID_COLD [[nodiscard]] static SavedCatboost<> read(const json::Document& root) {
    CatboostJsonReader reader;
    SavedCatboost<>& model = reader.model_;
    if (const json::Document* const info = root.find("model_info")) model.info = *info;
    reader.read_features(root["features_info"]);
    reader.read_counters(root);

    const bool is_symmetric = root.has("oblivious_trees");
    const List<json::Document>& trees = root[is_symmetric ? "oblivious_trees" : "trees"].items();
    reader.read_scaling(root);
    // A single bias holds for every output.
    if (model.biases.size() == 1 && !trees.empty()) {
      model.biases = List<double>(outputs_of(trees[0], is_symmetric), model.biases[0]);
    }
    model.trees = read_trees(0, trees.size(), [&](Index t) {
      return is_symmetric ? reader.read_symmetric(trees[t]) : reader.read_nested(trees[t]);
    });
    return std::move(model);
  }

 private:
  [[nodiscard]] Index outputs() const { return model_.biases.size(); }

  [[nodiscard]] static float float_of(const json::Document& saved) { return trees::to_float32(saved.number()); }

  /// Older files have the bias as a bare number, and the oldest have neither it nor a scale.
  LIMPID_COLD void read_scaling(const json::Document& root) {
    model_.biases = {0.0};
    const json::Document* const saved = root.find("scale_and_bias");
    if (saved == nullptr) return;
    if (saved->holds_only_numbers()) {
      const List<double> pair = saved->numbers(2);
      model_.scale = pair[0];
      model_.biases = {pair[1]};
      return;
    }
    if (saved->items().size() != 2) files::malformed("scale_and_bias should hold a scale and a list");
    model_.scale = saved->items()[0].number();
    if (List<double> biases = saved->items()[1].numbers(); !biases.empty()) model_.biases = std::move(biases);
  }

  /// Returns how many values a leaf of this tree has.
  LIMPID_COLD [[nodiscard]] static Index outputs_of(const json::Document& tree, bool is_symmetric) {
    if (is_symmetric) {
      const Index depth = std::min(tree.items_or_none("splits").size(), SavedCatboost<>::max_symmetric_depth);
      return std::max<Index>(1, tree["leaf_values"].numbers().size() >> depth);
    }
    const json::Document* leaf = &tree;
    while (leaf->has("split")) leaf = &(*leaf)["left"];
    const json::Document& value = (*leaf)["value"];
    return value.type() == json::Document::Type::list ? std::max<Index>(1, value.numbers().size()) : 1;
  }

  LIMPID_COLD void read_features(const json::Document& info) {
    std::int32_t position = 0;
    for (const json::Document& saved : info.items_or_none("float_features")) {
      model_.add_float(saved.integer_or("feature_index", position++), saved["flat_feature_index"].integer(),
                       saved.text_or("feature_id", ""), saved.text_or("nan_value_treatment", "AsIs") == "AsTrue");
      if (const json::Document* const borders = saved.find("borders")) {
        first_counter_split_ += borders->numbers().size();
      }
    }
    position = 0;
    for (const json::Document& saved : info.items_or_none("categorical_features")) {
      const std::int32_t column = saved["flat_feature_index"].integer();
      model_.add_category(saved.integer_or("feature_index", position++), column, saved.text_or("feature_id", ""));
      if (!saved.has("values")) continue;
      for (const counters::Hash hash : saved["values"].integers()) model_.one_hot_values.push_back({column, hash});
    }
    first_counter_split_ += model_.one_hot_values.size();
    for (const char* const kind : {"text_features", "embedding_features"}) {
      for (const json::Document& saved : info.items_or_none(kind)) {
        model_.add_text_or_embedding(saved["flat_feature_index"].integer(), saved.text_or("feature_id", ""));
      }
    }
    for (const json::Document& saved : info.items_or_none("cat_features_hash")) {
      model_.words.push_back(saved["value"].text());
    }
  }

  [[nodiscard]] counters::LabelTest read_label_test(const json::Document& saved) const {
    return {.column = model_.category_column(saved["cat_feature_index"].integer()), .hash = saved["value"].integer()};
  }

  [[nodiscard]] counters::FloatTest read_float_test(const json::Document& saved) const {
    return model_.float_test(saved["float_feature_index"].integer(), float_of(saved["border"]));
  }

  LIMPID_COLD [[nodiscard]] counters::Projection read_projection(const json::Document& elements) const {
    counters::Projection projection;
    for (const json::Document& saved : elements.items()) {
      const std::string& kind = saved["combination_element"].text();
      if (kind == "cat_feature_value") {
        projection.columns.push_back(model_.category_column(saved["cat_feature_index"].integer()));
      } else if (kind == "float_feature") {
        projection.float_tests.push_back(read_float_test(saved));
      } else if (kind == "cat_feature_exact_value") {
        projection.label_tests.push_back(read_label_test(saved));
      } else {
        files::malformed("the combination_element ", files::in_quotes(kind), " is unknown");
      }
    }
    return projection;
  }

  LIMPID_COLD [[nodiscard]] static counters::CounterType type_named(std::string_view name) {
    int number = 0;
    for (const std::string_view known :
         {"Borders", "Buckets", "BinarizedTargetMeanValue", "FloatTargetMeanValue", "Counter", "FeatureFreq"}) {
      if (name == known) return static_cast<counters::CounterType>(number);
      ++number;
    }
    files::malformed("the ctr_type ", files::in_quotes(name), " is unknown");
  }

  /// The hash map is one flat list, in which each key is a text and its counts follow it.
  [[nodiscard]] counters::Table read_table(const json::Document& counter, const json::Document& saved) const {
    counters::Table table;
    table.projection = read_projection(counter["elements"]);
    table.type = type_named(counter["ctr_type"].text());
    table.width = Index{saved["hash_stride"].integer()} - 1;
    table.denominator = saved["counter_denominator"].integer();
    SavedCatboost<>::require_width(table.type, table.width);
    const List<json::Document>& entries = saved["hash_map"].items();
    if (entries.size() % (table.width + 1) != 0) files::malformed("a hash_map does not end with a whole entry");
    for (Index first = 0; first < entries.size(); first += table.width + 1) {
      const std::optional<counters::Key> key = text::parse_number<counters::Key>(entries[first].text());
      if (!key) files::malformed("a hash_map has the key ", files::in_quotes(entries[first].text()));
      if (*key == counters::no_key) continue;
      table.keys.push_back(*key);
      for (Index k = 1; k <= table.width; ++k) table.counts.push_back(entries[first + k].number());
    }
    return table;
  }

  /// The splits of the counters come first in the model's list.
  LIMPID_COLD void read_counters(const json::Document& root) {
    std::map<std::string_view, const json::Document*> saved_tables;
    for (const json::Document& saved : root.items_or_none("ctr_data")) saved_tables[saved.key()] = &saved;
    const List<json::Document>& saved_counters = root["features_info"].items_or_none("ctrs");
    if (saved_counters.empty()) return;
    const std::set<counters::CounterType> doubled = doubled_types();
    std::map<std::string_view, counters::Counter> latest;  // This is by identifier.
    for (const json::Document& saved : saved_counters) {
      const std::string& identifier = saved["identifier"].text();
      counters::Counter counter{.target_class = saved["target_border_idx"].integer(),
                                .prior_numerator = float_of(saved["prior_numerator"]),
                                .prior_denominator = float_of(saved["prior_denomerator"]),
                                .shift = float_of(saved["shift"]),
                                .scale = float_of(saved["scale"])};
      if (const auto earlier = latest.find(identifier); earlier != latest.end()) {
        // CatBoost sorts the counters of one table, so one that is out of order belongs to another.
        counter.table = earlier->second.table;
        const std::string& type = saved["ctr_type"].text();
        if (counter <= earlier->second || doubled.contains(type_named(type))) refuse_lost_table(type);
      } else {
        const auto table = saved_tables.find(identifier);
        if (table == saved_tables.end()) files::malformed("ctr_data lacks the table of a counter");
        counter.table = model_.add_table(read_table(saved, *table->second));
      }
      latest[identifier] = counter;
      List<float> borders;
      for (const double border : saved["borders"].numbers()) borders.push_back(trees::to_float32(border));
      model_.add_counter(counter, borders);
    }
    counter_splits_ = model_.splits.size();
  }

  /// Returns the types of counter that training built for several targets, or for several ways of cutting one into
  /// classes. A table's identifier leaves both out, so the JSON keeps only one of such tables.
  LIMPID_COLD [[nodiscard]] std::set<counters::CounterType> doubled_types() const {
    using enum counters::CounterType;
    std::set<counters::CounterType> types;
    for (const json::Document& params : CatboostInfo<>::all_params(model_.info)) {
      const std::string_view loss = params.has("loss_function") ? params["loss_function"].text_or("type", "") : "";
      if (text::is_one_of(
              loss, {"MultiRMSE", "MultiRMSEWithMissingValues", "MultiLogloss", "MultiCrossEntropy", "SurvivalAft"})) {
        return {borders, buckets, binarized_mean, float_mean};
      }
      const json::Document* const options = params.find("cat_feature_params");
      if (options == nullptr) continue;
      add_doubled_types(options->items_or_none("simple_ctrs"), types);
      add_doubled_types(options->items_or_none("combinations_ctrs"), types);
      for (const json::Document& own : options->items_or_none("per_feature_ctrs")) {
        add_doubled_types(own.items(), types);
      }
    }
    return types;
  }

  LIMPID_COLD static void add_doubled_types(const List<json::Document>& descriptions,
                                            std::set<counters::CounterType>& types) {
    std::map<counters::CounterType, std::string> cuts;
    for (const json::Document& description : descriptions) {
      const json::Document* const target = description.find("target_binarization");
      const counters::CounterType type = type_named(description["ctr_type"].text());
      if (target == nullptr || counters::counts_rows(type)) continue;
      const std::string cut = concat(target->integer_or("border_count", 1), target->text_or("border_type", ""));
      if (cuts.try_emplace(type, cut).first->second != cut) types.insert(type);
    }
  }

  LIMPID_COLD [[noreturn]] static void refuse_lost_table(std::string_view type) {
    files::malformed(
        "counters of the type ", files::in_quotes(type), " share one identifier, although they may be of ",
        "different targets or TargetBorderCounts, and CatBoost's JSON keeps just one of their tables; save ",
        "the trained model with model.save_model(\"model.cbm\")");
  }

  /// Returns the split's position in the model's list.
  [[nodiscard]] std::int32_t read_split(const json::Document& saved) {
    const std::string& type = saved["split_type"].text();
    if (type == "OnlineCtr") return find_counter_split(saved);
    if (type == "FloatFeature") {
      model_.splits.emplace_back(read_float_test(saved));
    } else if (type == "OneHotFeature") {
      model_.one_hot_values.push_back(read_label_test(saved));
      model_.splits.emplace_back(model_.one_hot_values.back());
    } else if (type == "EstimatedFeature") {
      model_.refuse_text_and_embeddings();
    } else {
      files::malformed("the split_type ", files::in_quotes(type), " is unknown");
    }
    return static_cast<std::int32_t>(model_.splits.size() - 1);
  }

  /// Such a split names its counter only by its place among all borders and one-hot values.
  [[nodiscard]] std::int32_t find_counter_split(const json::Document& saved) const {
    const Index index = saved["split_index"].integer();
    const Index position = index - first_counter_split_;
    const bool is_listed = position >= 0 && position < counter_splits_;
    if (!is_listed || std::get<CounterTest>(model_.splits[position]).border != float_of(saved["border"])) {
      if (model_.has_text_or_embeddings()) model_.refuse_text_and_embeddings();
      files::malformed("split_index ", index, " does not lead to a counter with the split's border");
    }
    return static_cast<std::int32_t>(position);
  }

  [[nodiscard]] Tree read_symmetric(const json::Document& saved) {
    const List<json::Document>& splits = saved.items_or_none("splits");
    const Index leaves = SavedCatboost<>::symmetric_leaves(splits.size());
    // The values are read first, so that only a file which really holds that many can claim the memory.
    const List<double> values = saved["leaf_values"].numbers(leaves * outputs());
    const List<double> weights = saved.has("leaf_weights") ? saved["leaf_weights"].numbers(leaves) : List<double>();
    List<std::int32_t> levels;
    for (const json::Document& split : splits) levels.push_back(read_split(split));
    return SavedCatboost<>::symmetric_tree(levels, values, weights);
  }

  [[nodiscard]] Tree read_nested(const json::Document& saved) {
    Tree tree{.width = outputs()};
    append_node(saved, tree);
    SavedCatboost<>::sum_covers(tree);
    return tree;
  }

  /// Appends a node and all below it, and returns its position. The document's limit on depth bounds the recursion.
  std::int32_t append_node(const json::Document& saved, Tree& tree) {
    const auto n = static_cast<std::int32_t>(tree.nodes.size());
    tree.nodes.emplace_back();
    const json::Document* const split = saved.find("split");
    if (split == nullptr) {
      const json::Document& value = saved["value"];
      if (value.type() == json::Document::Type::list) {
        for (const double each : value.numbers(outputs())) tree.values.push_back(each);
      } else {
        tree.values.push_back(value.number());
      }
      tree.covers.push_back(saved["weight"].number());
      return n;
    }
    for (Index k = 0; k < outputs(); ++k) tree.values.push_back(0);
    tree.covers.push_back(0);
    Node node{.feature = read_split(*split)};
    node.left = append_node(saved["left"], tree);
    node.right = append_node(saved["right"], tree);
    tree.nodes[n] = node;
    return n;
  }

  SavedCatboost<> model_;
  Index first_counter_split_ = 0;  // The `split_index` of the first border of the first counter.
  Index counter_splits_ = 0;
};

}  // namespace limpid::detail::formats
