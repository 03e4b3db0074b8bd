#pragma once
#include <limpid/detail/concat.hpp>
#include <limpid/detail/counterfactual/wording.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/local/counterfactual.hpp>

// Puts an answer into words.
namespace limpid {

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
  text += detail::counterfactual::changes_text(changes) + '.';
  if (class_label != own_class_label)
    text += concat(" The class changes from ", own_class_label, " to ", class_label, '.');
  if (is_borderline) text += " The case is so near the border that the model's own rounding may already put it across.";
  return text;
}

}  // namespace limpid
