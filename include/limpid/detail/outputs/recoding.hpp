#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/text/hashed_labels.hpp>

// Models that were trained on different rows know different labels, and give the same label different codes. Their
// average knows them all, and each model gets its own codes.
namespace limpid::detail::outputs {

/// Returns the code that `known` has for each of the labels, or -1.
LIMPID_DEFERRED
[[nodiscard]] List<Index> codes_in(const Schema& known, Index column, const List<std::string>& labels) {
  const bool is_hashed = known[column].hashed;
  const text::HashedLabels<> hashes = is_hashed ? text::HashedLabels<>(known[column].labels) : text::HashedLabels<>();
  List<Index> codes;
  for (const std::string& label : labels) {
    codes.push_back(is_hashed ? hashes.find_exactly(label) : known.find_label(column, label));
  }
  return codes;
}

/// Turns the codes of one column into a model's own.
struct Recoding {
  Index column = 0;
  List<double> codes{};  ///< One for each of the average's labels, and a last one for every code after those.

  void apply(Matrix& rows) const {
    for (Index row = 0; row < rows.rows(); ++row) {
      double& value = rows(row, column);
      if (value >= 0) value = codes[static_cast<Index>(std::min(value, static_cast<double>(codes.size() - 1)))];
    }
  }
};

/// Returns what turns rows with the labels of `shared` into rows with those of `own`, which are among them.
LIMPID_DEFERRED
[[nodiscard]] List<Recoding> recodings(const Schema& shared, const Schema& own, Index member) {
  List<Recoding> all;
  for (Index j = 0; j < own.size(); ++j) {
    const List<std::string>& labels = shared[j].labels;
    if (own[j].labels.empty() || own[j].labels == labels) continue;
    const double unseen =
        own[j].unseen == UnseenLabel::as_missing ? missing : static_cast<double>(own[j].labels.size());
    Recoding recoding{.column = j};
    for (const Index code : codes_in(own, j, labels)) {
      if (code < 0 && own[j].unseen == UnseenLabel::error) {
        fail("average", "model ", member, " has no answer for the label '", labels[recoding.codes.size()], "' of '",
             shared.name(j), "', which another model knows");
      }
      recoding.codes.push_back(code < 0 ? unseen : static_cast<double>(code));
    }
    recoding.codes.push_back(unseen);
    all.push_back(std::move(recoding));
  }
  return all;
}

}  // namespace limpid::detail::outputs
