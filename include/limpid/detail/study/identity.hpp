#pragma once
#include <chrono>
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/text/city_hash.hpp>

// What says which model and which data a report is about, and when it was made.
namespace limpid::detail::study {

/// A hash of numbers and texts, in the order in which they are added.
LIMPID_DEFERRED
class Fingerprint {
 public:
  /// Every NaN counts as the same, and so do the two zeros.
  void add(double number) {
    block_[filled_++] = std::isnan(number) ? missing : number + 0.0;
    if (filled_ == block_.size()) flush();
  }

  template <class Number>
  void add_all(const List<Number>& numbers) {
    add(static_cast<double>(numbers.size()));
    for (const Number number : numbers) add(static_cast<double>(number));
  }

  void add(const DataView& table) {
    add(static_cast<double>(table.cols()));
    table.visit([&](const auto& value) {
      for (Index row = 0; row < table.rows(); ++row) {
        for (Index column = 0; column < table.cols(); ++column) add(value(row, column));
      }
    });
  }

  void add_texts(const List<std::string>& texts) {
    add(static_cast<double>(texts.size()));
    flush();
    for (const std::string& text : texts) absorb(text);
  }

  [[nodiscard]] std::string digits() {
    flush();
    constexpr std::size_t length = 16;
    std::array<char, length> text{};
    const std::string shortest(text.data(), std::to_chars(text.data(), text.data() + length, hash_, 16).ptr);
    return std::string(length - shortest.size(), '0') + shortest;
  }

 private:
  void absorb(std::string_view bytes) {
    const std::array pair{hash_, text::CityHash<>::of(bytes)};
    hash_ = text::CityHash<>::of({reinterpret_cast<const char*>(pair.data()), sizeof pair});
  }

  void flush() {
    absorb({reinterpret_cast<const char*>(block_.data()), filled_ * sizeof(double)});
    filled_ = 0;
  }

  std::array<double, 512> block_{};
  std::size_t filled_ = 0;
  std::uint64_t hash_ = 0;
};

LIMPID_DEFERRED
[[nodiscard]] std::string fingerprint_of_data(const evaluation::Evaluation<>& table) {
  Fingerprint<> print;
  print.add(table.data);
  for (const Feature& feature : table.schema.features()) {
    if (!feature.labels.empty()) print.add_texts(feature.labels);
  }
  for (Index k = 0; k < table.outputs(); ++k) {
    const bool is_repeated = k > 0 && table.has_labels() && &table.labels_for(k) == &table.labels_for(0);
    if (!table.has_labels() || is_repeated) break;
    print.add_all(table.labels_for(k).numbers());
    print.add_texts(table.labels_for(k).words());
  }
  print.add_all(table.weights);
  print.add_all(table.queries);
  return print.digits();
}

/// Returns the trees if they and a plain link are all of the model, and otherwise null.
[[nodiscard]] inline const TreeEnsemble* fingerprinted_trees(const ModelDescription& model) {
  const TreeEnsemble* const trees = model.trees.get();
  return trees != nullptr && trees->link().steps.empty() && !trees->has_linear_leaves() ? trees : nullptr;
}

LIMPID_DEFERRED
[[nodiscard]] std::string fingerprint_of_model(const evaluation::Evaluation<>& table) {
  Fingerprint<> print;
  const TreeEnsemble* const trees = fingerprinted_trees(table.model.description());
  if (trees == nullptr) {
    print.add(table.predictions);
    return print.digits();
  }
  const auto add = [&](auto... numbers) { (print.add(static_cast<double>(numbers)), ...); };
  print.add_all(trees->parts().base);
  add(trees->parts().divisor, trees->link().kind, trees->link().scale);
  for (const Tree& tree : trees->trees()) {
    add(tree.output, tree.width);
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      const Node& node = tree.nodes[n];
      add(node.feature);
      if (!node.is_leaf()) add(node.category_set, node.threshold, node.missing_left, node.zero_is_missing);
      for (Index k = 0; node.is_leaf() && k < tree.width; ++k) add(tree.values[n * tree.width + k]);
    }
    for (const CategorySet& set : tree.category_sets) print.add_all(set.codes());
  }
  return print.digits();
}

/// Returns "LightGBM, 100 trees", or as much of that as the model tells.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string kind_of_model(const ModelDescription& model) {
  if (const TreeEnsemble* const trees = trees::any_trees_of(model)) {
    const std::string& source = trees->parts().source;
    const Index count = trees->trees().size();
    return concat(source, source.empty() ? "" : ", ", count, count == 1 ? " tree" : " trees");
  }
  if (model.additive || (model.margin && model.margin->description().additive)) return "A linear model";
  return model.members ? "A mean of several models" : "Known only by its answers";
}

/// Returns the date in UTC, as "2027-01-31".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string today() {
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  const auto padded = [](unsigned number) { return concat(number < 10 ? "0" : "", number); };
  return concat(int{date.year()}, '-', padded(unsigned{date.month()}), '-', padded(unsigned{date.day()}));
}

}  // namespace limpid::detail::study
