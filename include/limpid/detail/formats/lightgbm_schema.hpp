#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/formats/lightgbm_labels.hpp>
#include <limpid/detail/formats/lightgbm_text.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/formats/monotone_signs.hpp>
#include <limpid/detail/json/parse.hpp>

namespace limpid::detail::formats {

/// Reads the names, kinds and labels of LightGBM's features.
///
/// A feature's *range* is what `feature_infos` says of its values in training: "[least:most]" for numbers, the codes
/// with ":" between for categories, and "none" for a constant. lightgbm_labels.hpp says what a *list* is.
LIMPID_DEFERRED
class LightgbmSchema {
 public:
  /// `parts` has the trees and the link already.
  LIMPID_COLD [[nodiscard]] static Schema read(const LightgbmText<>& saved, const EnsembleParts& parts) {
    LightgbmSchema reader(saved, parts.features);
    reader.read_lists();
    if (!reader.lists_.empty()) reader.pair_lists(reader.column_codes(parts.trees));
    mark_monotone(reader.features_, saved.header.numbers<double>("monotone_constraints"), parts);
    return Schema(std::move(reader.features_));
  }

 private:
  static constexpr std::string_view constant = "none";

  LIMPID_COLD LightgbmSchema(const LightgbmText<>& saved, Index features)
      : saved_(saved), ranges_(saved.header.words("feature_infos")) {
    const List<std::string_view> names = saved.header.words("feature_names");
    if (names.size() != features || ranges_.size() != features) {
      files::malformed("it has ", names.size(), " feature_names and ", ranges_.size(), " feature_infos for ", features,
                       " features");
    }
    features_ = List<Feature>(features);
    for (Index j = 0; j < features; ++j) {
      features_[j].name = names[j];
      if (ranges_[j] != constant && !ranges_[j].starts_with('[')) features_[j].kind = Kind::categorical;
    }
    drop_invented_names(features_, "Column_");
  }

  LIMPID_COLD void read_lists() {
    const std::optional<std::string_view> line = saved_.tail_line("pandas_categorical:");
    if (!line) {
      if (!has_lost_its_end()) return;
      // Before version 3 the parameters may be absent, and then a whole file cannot be told from one that is cut off.
      if (saved_.tail_line("parameters:") || saved_.header.find("version").value_or("v2") != "v2") {
        files::malformed("it is cut off after the trees, where the category labels are kept");
      }
      for (const Index j : categorical()) features_[j].labels_unknown = true;
      return;
    }
    const json::Document document = json::parse_json(*line);
    if (document.type() == json::Document::Type::null) return;
    lists_ = List<List<std::string>>(document.items().size());
    for (Index i = 0; i < lists_.size(); ++i) lists_[i] = document.items()[i].labels();
  }

  /// The labels stand on the very last line, so a file that was cut off would silently lose them. Other interfaces than
  /// Python's write no such line, and end with the parameters.
  [[nodiscard]] bool has_lost_its_end() const {
    const std::string_view tail = text::trimmed(saved_.tail);
    if (tail.empty() || tail.ends_with("end of parameters")) return false;
    return saved_.tail_line("parameters:") || !categorical().empty();
  }

  /// Returns the columns whose range is one of categories.
  LIMPID_COLD [[nodiscard]] List<Index> categorical() const {
    List<Index> columns;
    for (Index j = 0; j < features_.size(); ++j) {
      if (features_[j].kind == Kind::categorical) columns.push_back(j);
    }
    return columns;
  }

  /// Codes are whole numbers from 0, or the -1 by which pandas marks a missing value.
  LIMPID_COLD [[nodiscard]] static ColumnCodes codes_in(std::string_view range) {
    ColumnCodes codes;
    if (range.starts_with('[')) range = range.substr(1, range.size() - 2);
    while (!range.empty() && range != constant) {
      const std::optional<std::int32_t> code = text::parse_number<std::int32_t>(text::take_until(range, ':'));
      if (!code || *code < -1) return {.could_be_codes = false};
      codes.count = std::max(codes.count, Index{*code} + 1);
    }
    return codes;
  }

  /// A threshold between two codes lies halfway, or beside 0, or beyond all numbers to part them from missing ones.
  [[nodiscard]] static bool could_part_codes(double threshold) {
    constexpr double slack = 1e-6;  // LightGBM moves a threshold up by one bit, and old files keep fewer digits.
    return !(std::abs(2 * threshold - std::round(2 * threshold)) > slack);
  }

  LIMPID_COLD [[nodiscard]] List<ColumnCodes> column_codes(const List<Tree>& trees) const {
    List<ColumnCodes> columns(features_.size());
    for (Index j = 0; j < columns.size(); ++j) columns[j] = codes_in(ranges_[j]);
    for (const Index j : categorical()) columns[j].is_categorical = true;

    // The parameters also name the categorical columns that are constant.
    std::string_view declared = saved_.tail_line("[categorical_feature: ").value_or("");
    for (declared = text::take_until(declared, ']'); !declared.empty();) {
      const std::optional<std::int32_t> j = text::parse_number<std::int32_t>(text::take_until(declared, ','));
      if (j && *j >= 0 && *j < columns.size()) columns[*j].is_categorical = true;
    }
    for (const Tree& tree : trees) {
      for (const Node& node : tree.nodes) {
        const bool is_split = !node.is_leaf() && node.feature < columns.size();
        if (is_split && !could_part_codes(node.threshold)) columns[node.feature].could_be_codes = false;
      }
    }
    return columns;
  }

  LIMPID_COLD [[nodiscard]] static ListShape shape_of(const List<std::string>& list) {
    ListShape shape{.size = list.size()};
    for (const std::string& label : list) {
      const std::optional<double> number = text::parse_number(label);
      if (number) shape.has_numbers = true;
      if (number && is_code(*number, list.size())) shape.overlaps_codes = true;
    }
    return shape;
  }

  /// Gives each list to its owner where there is only one. Elsewhere a word in a table is refused anyway, but a number
  /// would pass for a code, so every column that could own a list of numbers is marked.
  LIMPID_COLD void pair_lists(const List<ColumnCodes>& columns) {
    List<ListShape> shapes;
    Index longest_of_numbers = 0;
    for (const List<std::string>& list : lists_) {
      shapes.push_back(shape_of(list));
      if (shapes.back().has_numbers) longest_of_numbers = std::max(longest_of_numbers, list.size());
    }

    const List<List<Index>> owners = LabelPairing<>::owners(shapes, columns);
    for (Index j = 0; owners.empty() && j < columns.size(); ++j) {
      const bool fits = columns[j].could_be_codes && columns[j].count <= longest_of_numbers;
      features_[j].labels_unknown = fits && ranges_[j] != constant;
    }
    for (Index i = 0; i < owners.size(); ++i) {
      for (const Index j : owners[i]) {
        if (owners[i].size() == 1) {
          give_labels(features_[j], std::move(lists_[i]), columns[j]);
        } else if (shapes[i].has_numbers && ranges_[j] != constant) {
          features_[j].labels_unknown = true;
        }
      }
    }
  }

  static void give_labels(Feature& feature, List<std::string> labels, const ColumnCodes& column) {
    feature.kind = Kind::categorical;
    feature.labels = std::move(labels);
    feature.unseen = UnseenLabel::as_missing;
    feature.ordered = !column.is_categorical;
  }

  const LightgbmText<>& saved_;
  List<std::string_view> ranges_;
  List<Feature> features_;
  List<List<std::string>> lists_;
};

}  // namespace limpid::detail::formats
