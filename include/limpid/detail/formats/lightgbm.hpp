#pragma once
#include <bit>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/document.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/trees/normalise.hpp>
#include <numeric>

// LightGBM's text format, versions 3 and 4. docs/model-files.md lists the rules.

namespace limpid::detail::formats {

/// The `key=value` lines of the header or of one tree.
class LightgbmSection {
 public:
  void add(std::string_view line) {
    const std::string_view key = text::take_until(line, '=');
    lines_.emplace_back(key, line);
  }

  [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const {
    const auto found = std::find_if(lines_.begin(), lines_.end(), [&](const auto& line) { return line.first == key; });
    return found == lines_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] List<std::string_view> words(std::string_view key) const {
    List<std::string_view> all;
    for (std::string_view rest = find(key).value_or(""); !rest.empty();) {
      if (const std::string_view word = text::take_until(rest, ' '); !word.empty()) all.push_back(word);
    }
    return all;
  }

  /// With `count`, the line must have that many. An absent line has none.
  template <class Number>
  [[nodiscard]] List<Number> numbers(std::string_view key, Index count = -1) const {
    const std::string_view line = find(key).value_or("");
    List<Number> values;
    values.reserve(std::clamp<Index>(count, 0, std::ssize(line)));
    for (const char *at = line.data(), *end = at + line.size(); at != end;) {
      if (*at == ' ') {
        ++at;
        continue;
      }
      const auto [next, error] = std::from_chars(at, end, values.emplace_back());
      if (error != std::errc() || (next != end && *next != ' ')) {
        files::malformed(key, " holds ", json::in_quotes({at, std::find(at, end, ' ')}), " where a number belongs");
      }
      at = next;
    }
    if (count >= 0 && values.size() != count)
      files::malformed(key, " has ", values.size(), " entries instead of ", count);
    return values;
  }

  [[nodiscard]] Index integer(std::string_view key) const { return numbers<std::int32_t>(key, 1)[0]; }

 private:
  List<std::pair<std::string_view, std::string_view>> lines_;
};

class LightgbmReader {
 public:
  explicit LightgbmReader(std::string_view text) {
    for (;;) {
      if (text.empty()) files::malformed("it is cut off: there is no \"end of trees\" line");
      const std::string_view line = text::trimmed(text::take_until(text, '\n'));
      if (line == "end of trees") break;
      if (line.starts_with("Tree=")) trees_.emplace_back();
      if (!line.empty()) (trees_.empty() ? header_ : trees_.back()).add(line);
    }
    tail_ = text;
  }

  [[nodiscard]] EnsembleParts read(const LoadOptions& options) && {
    parts_.source = concat("LightGBM ", header_.find("version").value_or(""));
    parts_.features = header_.integer("max_feature_idx") + 1;
    const Index outputs = header_.integer("num_tree_per_iteration");
    if (outputs < 1 || outputs > trees::max_outputs || trees_.size() % outputs != 0) {
      files::malformed("its ", trees_.size(), " trees do not form rounds of ", outputs);
    }
    if (header_.find("tree_sizes") && header_.words("tree_sizes").size() != trees_.size()) {
      files::malformed("tree_sizes lists ", header_.words("tree_sizes").size(), " trees but there are ", trees_.size());
    }
    parts_.base.assign(outputs, 0.0);
    parts_.link = read_link(header_.words("objective"));
    parts_.rounds = choose_rounds(options.rounds, trees_.size() / outputs);
    if (header_.find("average_output")) {
      parts_.divisor = static_cast<double>(std::max<Index>(1, parts_.rounds.last - parts_.rounds.first));
    }
    for (Index t = parts_.rounds.first * outputs; t < parts_.rounds.last * outputs; ++t) {
      add_tree(parts_, t, [&] { return read_tree(trees_[t], t % outputs); });
    }
    read_schema();
    parts_.routing.categories = CategoryRule::truncate;
    set_missing_value(parts_.routing, options.missing_value.value_or(missing), false);
    return std::move(parts_);
  }

 private:
  [[nodiscard]] static Link read_link(const List<std::string_view>& words) {
    if (words.empty()) return {};  // A custom objective.
    if (text::is_one_of(words[0], {"binary", "multiclassova"})) {
      constexpr std::string_view key = "sigmoid:";
      const auto slope =
          words.back().starts_with(key) ? text::parse_number(words.back().substr(key.size())) : std::nullopt;
      if (!slope) files::malformed("the objective ", words[0], " lacks its sigmoid");
      return {LinkKind::sigmoid, *slope};
    }
    if (words[0] == "multiclass") return {LinkKind::softmax};
    if (words[0] == "cross_entropy") return {LinkKind::sigmoid};
    if (words[0] == "cross_entropy_lambda") return {LinkKind::softplus};
    if (text::is_one_of(words[0], {"poisson", "gamma", "tweedie"})) return {LinkKind::exp};
    if (text::is_one_of(words[0], {"regression", "regression_l1", "fair", "quantile", "mape"})) {
      return {words.back() == "sqrt" ? LinkKind::signed_square : LinkKind::identity};
    }
    if (text::is_one_of(words[0], {"huber", "lambdarank", "rank_xendcg", "custom"})) return {};
    refuse_objective("LightGBM", words[0]);
  }

  /// LightGBM turns every input within `Routing::zero` of 0 into 0 before it compares.
  [[nodiscard]] static double fold_zero(double threshold) {
    if (!(std::abs(threshold) <= Routing::zero)) return threshold;
    return threshold < 0 ? std::nextafter(-Routing::zero, -infinity) : Routing::zero;
  }

  /// The splits come first among the nodes, and the leaves after them.
  [[nodiscard]] static Tree read_tree(const LightgbmSection& saved, Index output) {
    const Index leaves = saved.integer("num_leaves");
    if (leaves < 1) files::malformed("num_leaves is ", leaves);
    const Index splits = leaves - 1;
    const auto features = saved.numbers<std::int32_t>("split_feature", splits);
    const auto thresholds = saved.numbers<double>("threshold", splits);
    const auto decisions = saved.numbers<std::uint32_t>("decision_type", splits);
    const auto left = saved.numbers<std::int32_t>("left_child", splits);
    const auto right = saved.numbers<std::int32_t>("right_child", splits);
    const auto node_of = [&](Index child) {
      if (child >= splits || child < -leaves) {
        files::malformed("child ", child, " is not among its ", splits, " splits and ", leaves, " leaves");
      }
      return static_cast<std::int32_t>(child < 0 ? splits - 1 - child : child);
    };

    Tree tree{
        .nodes = List<Node>(splits + leaves), .values = saved.numbers<double>("leaf_value", leaves), .output = output};
    tree.values.insert(tree.values.begin(), static_cast<std::size_t>(splits), 0.0);
    tree.category_sets = read_category_sets(saved);
    for (Index n = 0; n < splits; ++n) {
      if (features[n] < 0) files::malformed("split ", n, " is on feature ", features[n]);
      Node& node = tree.nodes[n] = {.feature = features[n], .left = node_of(left[n]), .right = node_of(right[n])};
      if ((decisions[n] & 1U) != 0) {
        if (!(thresholds[n] >= 0 && thresholds[n] < static_cast<double>(tree.category_sets.size()))) {
          files::malformed("category set ", thresholds[n], " is out of range");
        }
        node.category_set = static_cast<std::int32_t>(thresholds[n]);
        continue;
      }
      const std::uint32_t missing_mode = (decisions[n] >> 2U) & 3U;
      node.threshold = fold_zero(thresholds[n]);
      node.zero_is_missing = missing_mode == 1;
      node.missing_left = missing_mode == 0 ? 0 <= thresholds[n] : (decisions[n] & 2U) != 0;
    }
    if (splits == 0) {
      tree.covers = {1.0};
    } else if (saved.find("internal_count") && saved.find("leaf_count")) {
      tree.covers = saved.numbers<double>("internal_count", splits);
      for (const double count : saved.numbers<double>("leaf_count", leaves)) tree.covers.push_back(count);
    }
    if (saved.find("is_linear") && saved.integer("is_linear") != 0) {
      tree.linear_leaves = read_linear_leaves(saved, leaves);
    }
    return tree;
  }

  [[nodiscard]] static List<CategorySet> read_category_sets(const LightgbmSection& saved) {
    const auto bounds = saved.numbers<std::int32_t>("cat_boundaries");
    const auto words = saved.numbers<std::uint32_t>("cat_threshold");
    List<CategorySet> sets;
    for (Index i = 1; i < bounds.size(); ++i) {
      if (bounds[i - 1] < 0 || bounds[i] < bounds[i - 1] || bounds[i] > words.size() ||
          bounds[i] - bounds[i - 1] > 1 << 26) {
        files::malformed("cat_boundaries is out of range");
      }
      List<std::int32_t> codes;
      for (std::int32_t word = bounds[i - 1]; word < bounds[i]; ++word) {
        for (std::uint32_t bits = words[word]; bits != 0; bits &= bits - 1) {
          codes.push_back((word - bounds[i - 1]) * 32 + std::countr_zero(bits));
        }
      }
      sets.emplace_back(std::move(codes));
    }
    return sets;
  }

  [[nodiscard]] static List<LinearLeaf> read_linear_leaves(const LightgbmSection& saved, Index leaves) {
    const auto intercepts = saved.numbers<double>("leaf_const", leaves);
    const auto counts = saved.numbers<std::uint32_t>("num_features", leaves);
    const Index total = std::accumulate(counts.begin(), counts.end(), Index{0});
    const auto features = saved.numbers<std::int32_t>("leaf_features", total);
    const auto slopes = saved.numbers<double>("leaf_coeff", total);
    List<LinearLeaf> linear(leaves - 1);
    for (Index leaf = 0, first = 0; leaf < leaves; first += counts[leaf++]) {
      const Index last = first + counts[leaf];
      linear.push_back({intercepts[leaf],
                        {features.begin() + first, features.begin() + last},
                        {slopes.begin() + first, slopes.begin() + last}});
    }
    return linear;
  }

  /// The rest of the line after the trees that starts with `start`.
  [[nodiscard]] std::optional<std::string_view> tail_line(std::string_view start) const {
    for (std::string_view rest = tail_; !rest.empty();) {
      if (const std::string_view line = text::trimmed(text::take_until(rest, '\n')); line.starts_with(start)) {
        return line.substr(start.size());
      }
    }
    return std::nullopt;
  }

  void read_schema() {
    const List<std::string_view> names = header_.words("feature_names");
    const List<std::string_view> ranges = header_.words("feature_infos");
    if (names.size() != parts_.features || ranges.size() != parts_.features) {
      files::malformed("it has ", names.size(), " feature_names and ", ranges.size(), " feature_infos for ",
                       parts_.features, " features");
    }
    List<Feature> features;
    for (Index j = 0; j < names.size(); ++j) {
      const bool is_categorical = ranges[j] != "none" && !ranges[j].starts_with('[');
      features.push_back({std::string(names[j]), is_categorical ? Kind::categorical : Kind::continuous});
    }
    drop_invented_names(features, "Column_");
    assign_labels(read_label_lists(features), ranges, features);
    parts_.schema = Schema(std::move(features));
  }

  /// They stand on the very last line, so a file that lost its end would silently lose them.
  [[nodiscard]] List<List<std::string>> read_label_lists(const List<Feature>& features) const {
    constexpr std::string_view key = "pandas_categorical:";
    const auto saved = tail_line(key);
    const std::string_view tail = text::trimmed(tail_);
    const bool has_categories =
        std::any_of(features.begin(), features.end(), [](const Feature& f) { return f.kind == Kind::categorical; });
    if (!saved && !tail.ends_with("end of parameters") &&
        (tail_line("parameters:") || (has_categories && !tail.empty()))) {
      files::malformed("it is cut off after the trees, where the category labels are kept");
    }
    List<List<std::string>> lists;
    const json::Document document = json::parse_json(saved.value_or("null"));
    if (document.type() == json::Document::Type::null) return lists;
    for (const json::Document& list : document.items()) lists.push_back(list.texts(Schema::number_label));
    return lists;
  }

  /// Whether the values that a feature took in training can all be positions among `count` labels.
  [[nodiscard]] static bool could_be_codes(std::string_view range, Index count) {
    if (range.starts_with('[')) range = range.substr(1, range.size() - 2);
    while (!range.empty() && range != "none") {
      const auto code = text::parse_number<Index>(text::take_until(range, ':'));
      if (!code || *code < -1 || *code >= count) return false;
    }
    return true;
  }

  /// The file does not say which list belongs to which column. They are paired in order if their number fits the
  /// columns that were split as categorical, or those declared so, which adds the constant ones. Nothing is guessed.
  void assign_labels(const List<List<std::string>>& lists, const List<std::string_view>& ranges,
                     List<Feature>& features) const {
    List<Index> used;
    for (Index j = 0; j < features.size(); ++j) {
      if (features[j].kind == Kind::categorical) used.push_back(j);
    }
    List<Index> declared;
    for (std::string_view rest = tail_line("[categorical_feature: ").value_or(""); !rest.empty();) {
      const auto j =
          text::parse_number<Index>(text::take_until(rest, rest.find(',') != std::string_view::npos ? ',' : ']'));
      if (j && *j >= 0 && *j < features.size()) declared.push_back(*j);
    }
    std::sort(declared.begin(), declared.end());
    for (const List<Index>& owners : {declared, used}) {
      bool fits = owners.size() == lists.size();
      for (Index i = 0; fits && i < owners.size(); ++i) fits = could_be_codes(ranges[owners[i]], lists[i].size());
      if (!fits) continue;
      for (Index i = 0; i < owners.size(); ++i) {
        features[owners[i]] = {.name = features[owners[i]].name,
                               .kind = Kind::categorical,
                               .labels = lists[i],
                               .unseen = UnseenLabel::as_missing};
      }
      return;
    }
    Index longest = 0;  // Of the lists whose labels would pass for plain numbers.
    for (const List<std::string>& list : lists) {
      if (!list.empty() && text::parse_number(list[0])) longest = std::max(longest, list.size());
    }
    for (Index j = 0; longest > 0 && j < features.size(); ++j) {
      features[j].labels_unknown = ranges[j] != "none" && could_be_codes(ranges[j], longest);
    }
  }

  LightgbmSection header_;
  List<LightgbmSection> trees_;
  std::string_view tail_;
  EnsembleParts parts_;
};

}  // namespace limpid::detail::formats
