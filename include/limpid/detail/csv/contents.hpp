#pragma once
#include <limpid/detail/csv/survey.hpp>

// Settles what a table's columns hold, where the caller has not said so: names, categories and classes.
namespace limpid::detail::csv {

struct Contents {
  Schema schema{};
  List<std::string> classes{};  ///< Those that were given, or else the words of the label column.
  Schema extra{};
};

/// Returns the features with the names of their columns. A name that could mean several columns is left out.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Feature> with_column_names(List<Feature> features, const Layout& layout) {
  const text::NameIndex index(layout.header);
  for (Index j = 0; j < features.size(); ++j) {
    std::string_view column_name = text::trimmed(layout.header[layout.columns[j]]);
    if (index.find(std::string(column_name)) < 0) continue;
    text::take_prefix(column_name, text::numpy_header_mark);
    features[j].name = column_name;
  }
  return features;
}

/// Returns the columns of the features that the option `categorical` names.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::set<Index> demanded_columns(const List<std::string>& names,
                                                           const List<Feature>& features, const Layout& layout) {
  std::set<Index> columns;
  if (names.empty()) return columns;
  const text::NameIndex index{Schema(features)};
  for (const std::string& name : names) {
    const Index feature = index.find(name);
    if (feature < 0) files::malformed("it has no single feature ", files::in_quotes(name), " for `categorical`");
    columns.insert(layout.columns[feature]);
  }
  return columns;
}

/// Returns the classes that a label column's words stand for, or none if it holds numbers.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<std::string> classes_in(const Vocabulary<>& vocabulary, Index class_count) {
  if (!vocabulary.is_mostly_words() && !vocabulary.has_mixed_classes(class_count)) return {};
  List<std::string> words = vocabulary.labels();
  const auto is_truth = [](const std::string& word) { return truth_of(word).has_value(); };
  if (std::all_of(words.begin(), words.end(), is_truth)) {
    if (class_count == 2 && words.size() == 2 && truth_of(words[0]) == 1 && truth_of(words[1]) == 0) {
      files::malformed("the labels ", files::some_of(words),
                       " sort with the yes first, so either may be the model's class 1; ",
                       "give them, in the model's order, in the option `classes`");
    }
    // Yes is 1 even where no row says no.
    List<std::string> answers{"no", "yes"};
    for (const std::string& word : words) answers[truth_of(word) == 1 ? 1 : 0] = word;
    words = answers;
  } else if (words.size() != class_count) {
    // Only the model's number of classes can tell whether "Good" and "good" are one.
    const List<std::string> merged = vocabulary.labels([](std::string_view cell) { return text::label_key(cell); });
    if (merged.size() < words.size() && class_count == 0) {
      files::malformed("the label column has classes that differ only in spelling, among ", files::some_of(words),
                       "; spell each in one way, or list them in the option `classes`");
    }
    words = merged;
  }
  if (class_count > 0 && words.size() != class_count) {
    files::malformed("the model has ", class_count, " classes without names, but the label column has ", words.size(),
                     ": ", files::some_of(words), "; give all of them, in the model's order, in the option `classes`");
  }
  return words;
}

/// Returns the schema with the table's words in the place of the stand-ins of hashed labels.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Schema with_words(const Schema& schema, Survey<>& survey, const Layout& layout) {
  // A model keeps only the hashes that it tests, which of a column of two words may be one. So the table's other words
  // become labels too, unless they are more than CatBoost ever encodes one by one.
  constexpr Index most_added = 255;
  List<Index> hashed;
  List<Index> columns;
  List<Index> most_cells;
  for (Index j = 0; j < schema.size(); ++j) {
    if (!schema[j].hashed) continue;
    hashed.push_back(j);
    columns.push_back(layout.columns[j]);
    most_cells.push_back(2 * (schema[j].labels.size() + most_added));  // This bounds the memory for a column of ids.
  }
  if (hashed.empty()) return schema;
  List<Feature> features = schema.features();
  const List<List<std::string>> cells = survey.distinct_cells(columns, most_cells);
  for (Index i = 0; i < hashed.size(); ++i) {
    const CellReader<> reader(schema[hashed[i]], {.mark = '.'}, /*is_from_data=*/false);
    List<std::string> words = cells[i];
    std::erase_if(words, [&](const std::string& word) { return reader.is_unfilled_gap(word); });
    // The gaps have read as the model's word for them, which the table therefore does not hold.
    const auto filler = text::HashedLabels<>(schema[hashed[i]].labels).filler();
    if (filler.code >= 0) words.emplace_back(filler.word);
    text::name_hashes(features[hashed[i]].labels, words, most_added);
  }
  return Schema(std::move(features), schema.groups());
}

/// Returns the extra columns as features. No model reads them, so a word among numbers, such as a branch 12a, is no
/// fault.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Schema extra_features(Survey<>& survey, const Layout& layout) {
  const std::map<Index, Vocabulary<>> found = survey.vocabularies({}, survey.columns_with_words(layout.extra));
  List<Feature> features;
  for (const Index column : layout.extra) {
    Feature& feature = features.emplace_back(Feature{.name = std::string(text::trimmed(layout.header[column]))});
    if (!found.contains(column)) continue;
    feature.kind = Kind::categorical;
    feature.labels = found.at(column).labels();
  }
  return Schema(std::move(features));
}

/// `given` is the caller's schema. If it is empty, columns of words become categories.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Contents find_contents(Survey<> survey, const Layout& layout, const Schema& given,
                                                 const Settings& settings) {
  List<Feature> features;
  if (!given.has_names()) {
    features = with_column_names(given.empty() ? List<Feature>(layout.columns.size()) : given.features(), layout);
  }
  const Outcomes& outcomes = settings.outcomes;
  const Index label_column = layout.sides[label_side];
  const bool seeks_classes = label_column >= 0 && outcomes.classes.empty() && !outcomes.are_quantities;
  List<Index> open = given.empty() ? layout.columns : List<Index>();
  if (seeks_classes) open.push_back(label_column);
  const std::set<Index> demanded = demanded_columns(settings.categorical, features, layout);
  const std::map<Index, Vocabulary<>> found = survey.vocabularies(open, demanded);

  for (Index j = 0; given.empty() && j < features.size(); ++j) {
    const auto entry = found.find(layout.columns[j]);
    if (entry == found.end() || !(demanded.contains(entry->first) || entry->second.is_mostly_words())) continue;
    features[j].kind = Kind::categorical;
    features[j].labels = entry->second.labels();
  }

  Contents contents;
  contents.schema = given.has_names() ? given : Schema(std::move(features), given.groups());
  contents.schema = with_words(contents.schema, survey, layout);
  contents.extra = extra_features(survey, layout);
  if (label_column >= 0) contents.classes = outcomes.classes;
  if (seeks_classes && found.contains(label_column)) {
    contents.classes = classes_in(found.at(label_column), outcomes.class_count);
  }
  return contents;
}

/// Returns whether what was taken for the header reads as a row: it has a label in each column of categories, of which
/// there is one at least, and no word in the others.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool header_reads_as_row(const Layout& layout, const Schema& schema) {
  bool has_label = false;
  for (Index j = 0; j < schema.size(); ++j) {
    const std::string_view cell = text::trimmed(layout.header[layout.columns[j]]);
    if (!is_word(cell)) continue;
    if (schema.find_label(j, cell) < 0) return false;
    has_label = true;
  }
  return has_label;
}

}  // namespace limpid::detail::csv
