#pragma once
#include <algorithm>
#include <charconv>
#include <limpid/core/types.hpp>
#include <limpid/detail/text/city_hash.hpp>
#include <limpid/detail/text/label_key.hpp>

// The labels of a feature with `Feature::hashed`. A *stand-in* is the label of a hash whose word is not known yet.
namespace limpid::detail::text {

inline constexpr std::string_view stand_in_start = "(label #";

/// Returns the hash of exactly this text.
LIMPID_DEFERRED
[[nodiscard]] std::uint32_t word_hash(std::string_view word) {
  return static_cast<std::uint32_t>(CityHash<>::of(word));
}

/// Returns a text such as "(label #2083200611)".
LIMPID_DEFERRED
[[nodiscard]] std::string stand_in(std::uint32_t hash) { return concat(stand_in_start, hash, ')'); }

/// Returns the hash in a stand-in, or nothing for any other text.
[[nodiscard]] inline std::optional<std::uint32_t> hash_in_stand_in(std::string_view label) {
  if (!take_prefix(label, stand_in_start) || !label.ends_with(')')) return std::nullopt;
  std::uint32_t hash = 0;
  const auto [end, error] = std::from_chars(&label.front(), &label.back(), hash);
  return error == std::errc{} && end == &label.back() ? std::optional(hash) : std::nullopt;
}

/// Finds the code of a text by its hash.
LIMPID_DEFERRED
class HashedLabels {
 public:
  struct Match {
    Index code = -1;         ///< It is -1 for an unseen label.
    std::string spelling{};  ///< The word that has the hash.
  };

  /// CatBoost has no missing category, so the gaps of its training table were filled with a word.
  struct Filler {
    const char* word = nullptr;  ///< A label that may stand for a gap, or null if there is none.
    Index code = -1;             ///< Its code if it is the only label that can mean nothing else, and otherwise -1.
  };

  HashedLabels() = default;

  explicit HashedLabels(const List<std::string>& labels) {
    for (Index code = 0; code < labels.size(); ++code) {
      codes_.emplace_back(hash_in_stand_in(labels[code]).value_or(word_hash(labels[code])), code);
    }
    std::sort(codes_.begin(), codes_.end());
    filler_ = find_filler();
  }

  [[nodiscard]] const Filler& filler() const { return filler_; }

  /// Returns the code of exactly this text, or -1.
  [[nodiscard]] Index find_exactly(std::string_view text) const {
    const std::uint32_t hash = hash_in_stand_in(text).value_or(word_hash(text));
    const auto at = std::lower_bound(codes_.begin(), codes_.end(), std::pair(hash, Index{0}));
    return at != codes_.end() && at->first == hash ? at->second : -1;
  }

  /// The text as it is wins. Otherwise stray spaces do not count, and "3.0" is "3" and "True" is "1", as CatBoost
  /// spells such values. Letter case counts, since a hash does not tell which words differ only in that.
  [[nodiscard]] Match find(std::string_view text) const {
    for (const std::string_view spelling : {text, trimmed(text)}) {
      if (const Index code = find_exactly(spelling); code >= 0) return {code, std::string(spelling)};
    }
    const std::optional<std::string> whole = whole_number_key(label_key(text));
    return whole ? Match{find_exactly(*whole), *whole} : Match{};
  }

 private:
  [[nodiscard]] Filler find_filler() const {
    Filler found;
    for (const char* const word : {"", "nan", "NaN", "NA", "<NA>", "NaT", "null", "NULL", "missing", "Missing",
                                   "MISSING", "missing_value", "-999"}) {
      const Index code = find_exactly(word);
      if (code < 0) continue;
      if (found.word != nullptr) return {.word = found.word};
      found = {.word = word, .code = code};
    }
    if (found.word != nullptr) return found;
    // Each of these is also an answer that people give.
    for (const char* const word : {"None", "none", "N/A", "unknown", "Unknown", "UNKNOWN"}) {
      if (find_exactly(word) >= 0) return {.word = word};
    }
    return {};
  }

  Filler filler_;
  List<std::pair<std::uint32_t, Index>> codes_;  // Each hash with its code, in the order of the hashes.
};

/// Puts the words in the place of their stand-ins, which changes no code. Words that the model has no hash for follow
/// as further labels, all alike to the model, unless they are more than `most_added`.
LIMPID_DEFERRED
LIMPID_COLD void name_hashes(List<std::string>& labels, const List<std::string>& words, Index most_added) {
  const HashedLabels<> known(labels);
  List<std::string> others;
  for (const std::string& word : words) {
    const HashedLabels<>::Match match = known.find(word);
    if (match.code < 0) {
      others.push_back(word);
    } else if (hash_in_stand_in(labels[match.code])) {
      labels[match.code] = match.spelling;
    }
  }
  if (others.size() <= most_added) labels.insert(labels.end(), others.begin(), others.end());
}

}  // namespace limpid::detail::text
