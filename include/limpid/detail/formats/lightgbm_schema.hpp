#pragma once
#include <limpid/detail/formats/lightgbm_text.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/parse.hpp>

namespace limpid::detail::formats {

/// Reads the names, kinds and labels of LightGBM's features.
///
/// A feature's *range* is what `feature_infos` says of its values in training: "[least:most]" for numbers, the codes
/// with ":" between for categories, and "none" for a constant. pandas saves a *list* of labels for each of its
/// categorical columns, in their order, but the file does not say which columns those were.
LIMPID_DEFERRED
class LightgbmSchema {
 public:
  LIMPID_COLD [[nodiscard]] static Schema read(const LightgbmText<>& saved, Index features) {
    LightgbmSchema reader(saved, features);
    reader.read_lists();
    // The lists are paired with columns only where their number and lengths fit. Nothing is guessed.
    const bool is_paired = reader.pair_lists(reader.declared_categorical()) || reader.pair_lists(reader.categorical());
    if (!is_paired) reader.mark_unknown_labels();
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
      if (has_lost_its_end()) files::malformed("it is cut off after the trees, where the category labels are kept");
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

  /// Returns the columns that the parameters call categorical, in rising order. They include the constant ones.
  LIMPID_COLD [[nodiscard]] List<Index> declared_categorical() const {
    std::string_view rest = saved_.tail_line("[categorical_feature: ").value_or("");
    rest = text::take_until(rest, ']');
    List<Index> mentions(features_.size());
    while (!rest.empty()) {
      const std::optional<std::int32_t> column = text::parse_number<std::int32_t>(text::take_until(rest, ','));
      if (column && *column >= 0 && *column < features_.size()) ++mentions[*column];
    }
    List<Index> columns;
    for (Index j = 0; j < features_.size(); ++j) {
      for (Index mention = 0; mention < mentions[j]; ++mention) columns.push_back(j);
    }
    return columns;
  }

  /// Returns whether every value that a feature took in training can be a position among `count` labels, or the -1 by
  /// which pandas marks a missing one.
  LIMPID_COLD [[nodiscard]] static bool could_be_codes(std::string_view range, Index count) {
    if (range.starts_with('[')) range = range.substr(1, range.size() - 2);
    while (!range.empty() && range != constant) {
      const std::optional<std::int32_t> code = text::parse_number<std::int32_t>(text::take_until(range, ':'));
      if (!code || *code < -1 || *code >= count) return false;
    }
    return true;
  }

  /// Gives the lists to these columns, in order, if they all fit, and returns whether they did.
  LIMPID_COLD [[nodiscard]] bool pair_lists(const List<Index>& columns) {
    if (columns.size() != lists_.size()) return false;
    for (Index i = 0; i < columns.size(); ++i) {
      if (!could_be_codes(ranges_[columns[i]], lists_[i].size())) return false;
    }
    for (Index i = 0; i < columns.size(); ++i) {
      Feature& feature = features_[columns[i]];
      feature.kind = Kind::categorical;
      feature.labels = std::move(lists_[i]);
      feature.unseen = UnseenLabel::as_missing;
    }
    return true;
  }

  /// A table's cell that holds a word as its label is refused anyway, but one that holds a number would pass for a
  /// code. So this marks every column that could be the owner of a list of numbers.
  LIMPID_COLD void mark_unknown_labels() {
    Index longest = 0;
    for (const List<std::string>& list : lists_) {
      if (!list.empty() && text::parse_number(list[0])) longest = std::max(longest, list.size());
    }
    if (longest == 0) return;
    for (Index j = 0; j < features_.size(); ++j) {
      features_[j].labels_unknown = ranges_[j] != constant && could_be_codes(ranges_[j], longest);
    }
  }

  const LightgbmText<>& saved_;
  List<std::string_view> ranges_;
  List<Feature> features_;
  List<List<std::string>> lists_;
};

}  // namespace limpid::detail::formats
