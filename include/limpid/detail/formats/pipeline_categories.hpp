#pragma once
#include <limpid/detail/formats/schema_json.hpp>
#include <limpid/models/input_step.hpp>

// Reads a pipeline's key `categories`. The exporter cannot know the codes of CatBoost's labels, which follow from the
// hashes in its file. So it writes which labels a column holds, and the codes are matched here.
namespace limpid::detail::formats {

/// Returns the entry's number under `key`, which must be below `count`.
LIMPID_DEFERRED
[[nodiscard]] Index category_position(const json::Document& entry, const char* key, Index count) {
  const Index position = entry[key].integer();
  if (position < 0 || position >= count) {
    files::malformed("its categories name the ", key, ' ', position, ", but there are ", count);
  }
  return position;
}

/// A column that was named twice would be recoded twice, each time with a copy of its labels.
LIMPID_DEFERRED
void require_distinct_columns(const List<json::Document>& entries, Index columns) {
  if (entries.empty()) return;
  List<char> is_named(columns);
  for (const json::Document& entry : entries) {
    const Index column = category_position(entry, "column", columns);
    if (std::exchange(is_named[column], 1) != 0) files::malformed("its categories name the column ", column, " twice");
  }
}

/// Gives each source that an entry names the labels that the model has for it, after those that it has already.
LIMPID_DEFERRED
LIMPID_COLD void adopt_labels(const List<json::Document>& entries, const Schema& model, List<Feature>& sources) {
  require_distinct_columns(entries, model.size());
  for (const json::Document& entry : entries) {
    if (!entry.has("source")) continue;
    Feature& source = sources[category_position(entry, "source", sources.size())];
    const text::HashedLabels<> known(source.labels);
    const List<std::string>& labels = model[category_position(entry, "column", model.size())].labels;
    for (const std::string& label : labels) {
      if (known.find_exactly(label) < 0) source.labels.push_back(label);
    }
    source.kind = Kind::categorical;
    source.hashed = true;
    // Any word suits a column that no model reads.
    const bool is_read = !labels.empty() || source.unseen == UnseenLabel::as_other;
    source.unseen = is_read ? UnseenLabel::as_other : UnseenLabel::as_missing;
  }
}

/// Returns the map from positions among `labels` to the model's codes, or nothing if those are the same.
LIMPID_DEFERRED
[[nodiscard]] std::optional<ValueMap> recoding(const List<std::string>& labels, const Feature& models) {
  const text::HashedLabels<> codes(models.labels);
  const Index unseen = models.labels.size();
  ValueMap map{.kind = MapKind::lookup, .numbers = {static_cast<double>(unseen)}};
  bool is_same = labels.size() >= unseen;
  for (Index position = 0; position < labels.size(); ++position) {
    const Index code = codes.find_exactly(labels[position]);
    is_same = is_same && code == (position < unseen ? position : -1);
    if (code < 0) continue;
    map.from.push_back(static_cast<double>(position));
    map.to.push_back(static_cast<double>(code));
  }
  if (is_same) return std::nullopt;
  if (const Index code = codes.filler().code; code >= 0) {
    map.from.push_back(missing);
    map.to.push_back(static_cast<double>(code));
  }
  return map;
}

/// Ends the input steps with the model's own codes for the columns that the entries name.
LIMPID_DEFERRED
LIMPID_COLD void recode_categories(const List<json::Document>& entries, const Schema& sources, const Schema& model,
                                   List<InputStep>& inputs) {
  require_distinct_columns(entries, model.size());
  for (const json::Document& entry : entries) {
    const Index column = category_position(entry, "column", model.size());
    if (!model[column].hashed) files::malformed("its categories name the column ", column, ", which is not hashed");
    const List<std::string> labels = entry.has("source")
                                         ? sources[category_position(entry, "source", sources.size())].labels
                                         : entry["labels"].labels();
    std::optional<ValueMap> map = recoding(labels, model[column]);
    if (!map) continue;
    if (inputs.empty()) {
      inputs.emplace_back();
      for (Index j = 0; j < model.size(); ++j) inputs.back().columns.push_back({.sources = List<Index>{j}});
    }
    inputs.back().columns[column].maps.push_back(std::move(*map));
  }
}

}  // namespace limpid::detail::formats
