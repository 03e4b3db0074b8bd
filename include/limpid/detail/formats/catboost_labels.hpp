#pragma once
#include <limpid/detail/counters/recovery.hpp>
#include <limpid/detail/formats/catboost_saved.hpp>
#include <limpid/detail/text/hashed_labels.hpp>

// Gives the categorical features of a CatBoost model their labels, of which its file holds only traces.
namespace limpid::detail::formats {

/// The codes follow the order of the hashes, so that they are the same whether or not the file has the words.
[[nodiscard]] inline bool has_lower_code(counters::Hash a, counters::Hash b) {
  return static_cast<std::uint32_t>(a) < static_cast<std::uint32_t>(b);
}

/// Gives each column a label for each hash that the file knows, and returns, for each column, the hash of each code.
/// A column whose hashes cannot all be recovered gets every word of the file.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<List<counters::Hash>> give_labels(SavedCatboost<>& saved) {
  std::map<counters::Hash, const std::string*> words;
  for (const std::string& word : saved.words) {
    if (!text::hash_in_stand_in(word)) words[static_cast<counters::Hash>(text::word_hash(word))] = &word;
  }
  List<List<counters::Hash>> by_column(saved.features.size());
  const counters::HashRecovery<> recovery(saved.tables, saved.one_hot_values);
  for (const counters::Projection& projection : recovery.unsolved()) {
    if (words.empty()) {
      files::malformed(
          "its counter of ", saved.names_of(projection), " does not tell which labels it knows; save the ",
          "model with model.save_model(\"model.json\", format=\"json\", pool=training_pool), which lists them");
    }
    for (const std::int32_t column : projection.columns) {
      if (!by_column[column].empty()) continue;
      for (const auto& entry : words) by_column[column].push_back(entry.first);
    }
  }
  for (std::int32_t column = 0; column < by_column.size(); ++column) {
    List<counters::Hash>& hashes = by_column[column];
    for (const counters::Hash hash : recovery.hashes(column)) hashes.push_back(hash);
    std::sort(hashes.begin(), hashes.end(), has_lower_code);
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
    Feature& feature = saved.features[column];
    if (!hashes.empty()) feature.unseen = UnseenLabel::as_other;
    for (const counters::Hash hash : hashes) {
      const auto word = words.find(hash);
      feature.labels.push_back(word != words.end() ? *word->second : text::stand_in(static_cast<std::uint32_t>(hash)));
    }
  }
  return by_column;
}

}  // namespace limpid::detail::formats
