#pragma once
#include <limpid/detail/concat.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/local/counterfactual.hpp>

// Puts an answer into words.
namespace limpid {
namespace detail::counterfactual {

[[nodiscard]] inline const char* verb_of(const Change& change) {
  if (!change.is_number) return "changes";
  return change.to > change.from ? "rises" : "falls";
}

}  // namespace detail::counterfactual

LIMPID_ENTRY
std::string Counterfactual::sentence() const {
  using detail::concat;
  if (status == CounterfactualStatus::already_met) return "The case already meets the target.";
  if (status == CounterfactualStatus::impossible) {
    return "No change within the constraints can meet the target. "
           "Where they set no bound, the background's range is the limit.";
  }
  if (status == CounterfactualStatus::not_found) {
    return concat("No change that meets the target was found in ", about.model_rows,
                  " predictions; one may still exist.");
  }
  const int digits = detail::text::digits_to_tell(before[output], after[output]);
  std::string text = before.size() > 1 ? concat("Output ", output) : "The prediction";
  text += concat(" goes from ", detail::text::rounded(before[output], digits), " to ",
                 detail::text::rounded(after[output], digits), " if ");
  for (Index i = 0; i < changes.size(); ++i) {
    const Change& one = changes[i];
    const bool is_last = i + 1 == changes.size();
    if (i > 0) text += is_last ? " and " : ", ";
    text += concat(one.name, ' ', detail::counterfactual::verb_of(one), " from ", one.from_text, " to ", one.to_text);
  }
  text += '.';
  if (class_label != own_class_label)
    text += concat(" The class changes from ", own_class_label, " to ", class_label, '.');
  if (is_borderline) text += " The case is so near the border that the model's own rounding may already put it across.";
  return text;
}

}  // namespace limpid
