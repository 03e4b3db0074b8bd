#pragma once
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/document.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/trees/normalise.hpp>

// Reads the names, kinds and labels of XGBoost's features. A file may lack any of the three.
namespace limpid::detail::formats {

/// The release of XGBoost that wrote a file.
struct XgboostVersion {
  int series = 0;
  int release = 0;

  /// `is_at_least(3, 2)` holds from XGBoost 3.2 on.
  [[nodiscard]] bool is_at_least(int least_series, int least_release) const {
    return series > least_series || (series == least_series && release >= least_release);
  }
};

LIMPID_DEFERRED
class XgboostSchema {
 public:
  /// `model` is the part of `learner` that holds the trees, which `parts` has already.
  LIMPID_COLD [[nodiscard]] static Schema read(const json::Document& learner, const json::Document& model,
                                               const EnsembleParts& parts, XgboostVersion version) {
    const Index feature_count = parts.features;
    const List<std::string> names = per_feature(learner, "feature_names", feature_count);
    const List<std::string> types = per_feature(learner, "feature_types", feature_count);
    const List<json::Document> none;
    const List<json::Document>& encodings = model.has("cats") ? model["cats"]["enc"].items() : none;

    List<Feature> features(std::max({names.size(), types.size(), encodings.size()}));
    for (Index j = 0; j < names.size(); ++j) features[j].name = names[j];
    for (Index j = 0; j < types.size(); ++j) features[j].kind = kind_of(types[j]);
    for (Index j = 0; j < encodings.size(); ++j) {
      Feature& feature = features[j];
      const bool has_texts = encodings[j].has("offsets");
      feature.labels = has_texts ? text_labels(encodings[j], feature.name, version) : encodings[j]["values"].labels();
      if (!feature.labels.empty()) feature.kind = Kind::categorical;
    }
    drop_invented_names(features, "f");
    // From 3.1 a file has the labels of a data frame, so a nameless one without any was trained on an array of codes.
    const bool holds_codes = model.has("cats") && encodings.empty() && names.empty();
    mark_unknown_labels(features, parts, holds_codes);
    return Schema(std::move(features));
  }

 private:
  /// A table's 4, 6 and 8 may be the codes 4, 6 and 8, or labels whose codes were 0, 1 and 2. That does not matter in a
  /// column that no tree reads, where any text may stand.
  LIMPID_COLD static void mark_unknown_labels(List<Feature>& features, const EnsembleParts& parts, bool holds_codes) {
    if (parts.features < 1 || parts.features > trees::max_features) return;  // `TreeEnsemble` refuses such a model.
    const auto is_categorical = [](const Feature& feature) { return feature.kind == Kind::categorical; };
    const auto has_sets = [](const Tree& tree) { return !tree.category_sets.empty(); };
    if (std::none_of(features.begin(), features.end(), is_categorical) &&
        std::none_of(parts.trees.begin(), parts.trees.end(), has_sets)) {
      return;  // Most models are spared a pass over all nodes.
    }
    List<char> is_read(std::max(parts.features, features.size()));
    for (const Tree& tree : parts.trees) {
      for (const Node& node : tree.nodes) {
        if (node.is_leaf() || node.feature >= parts.features) continue;
        is_read[node.feature] = 1;
        if (node.category_set < 0) continue;
        while (features.size() < parts.features) features.emplace_back();
        features[node.feature].kind = Kind::categorical;
      }
    }
    for (Index j = 0; j < features.size(); ++j) {
      if (features[j].kind != Kind::categorical || !features[j].labels.empty() || holds_codes) continue;
      features[j].labels_unknown = is_read[j] != 0;
      if (is_read[j] == 0) features[j].unseen = UnseenLabel::as_missing;
    }
  }

  /// Returns a text for each feature, or none at all.
  LIMPID_COLD [[nodiscard]] static List<std::string> per_feature(const json::Document& learner, std::string_view key,
                                                                 Index feature_count) {
    if (!learner.has(key)) return {};
    List<std::string> texts = learner[key].labels();
    if (!texts.empty() && texts.size() != feature_count) {
      files::malformed(key, " has ", texts.size(), " entries for ", feature_count, " features");
    }
    return texts;
  }

  [[nodiscard]] static Kind kind_of(std::string_view type) {
    if (type == "c") return Kind::categorical;
    const bool is_whole = type == "int" || type == "i";  // "i" is an indicator.
    return is_whole ? Kind::integer : Kind::continuous;
  }

  /// Labels that are texts are saved as one list of bytes, and the offsets at which they start and end.
  LIMPID_COLD [[nodiscard]] static List<std::string> text_labels(const json::Document& encoding,
                                                                 std::string_view feature, XgboostVersion version) {
    std::string bytes;
    for (const std::int32_t byte : encoding["values"].integers()) bytes += static_cast<char>(byte);
    // XGBoost 3.1 to 3.3 count characters for bytes, so any label that is not ASCII spoils the whole column.
    if (!version.is_at_least(3, 4) && !json::is_ascii(bytes)) return {};

    const List<std::int32_t> offsets = encoding["offsets"].integers();
    List<std::string> labels(std::max<Index>(0, offsets.size() - 1));
    for (Index i = 0; i < labels.size(); ++i) {
      const Index first = offsets[i];
      const Index last = offsets[i + 1];
      if (first < 0 || last < first || last > std::ssize(bytes)) {
        files::malformed("the label offsets of feature ", files::in_quotes(feature), " are out of range");
      }
      labels[i].assign(bytes.data() + first, static_cast<std::size_t>(last - first));
    }
    return labels;
  }
};

}  // namespace limpid::detail::formats
