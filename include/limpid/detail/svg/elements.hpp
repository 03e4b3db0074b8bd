#pragma once
#include <limpid/core/types.hpp>
#include <limpid/detail/concat.hpp>

// Turns elements into text, in few bytes. Nothing gets an id or a class, so any number of documents can share a page.
namespace limpid::detail::svg {

/// Rounds to a tenth of a pixel, which keeps documents small. Adding 0 turns "-0" into "0".
[[nodiscard]] inline double px(double value) { return std::round(value * 10) / 10 + 0.0; }

[[nodiscard]] inline double whole_px(double value) { return std::round(value) + 0.0; }

/// All of these are markup. Attributes have a space in front.
struct Element {
  std::string_view tag{};  ///< Without one, `content` is written as it is.
  std::string own{};       ///< The attributes that place it.
  std::string style{};     ///< The attributes that it can inherit from a group.
  std::string content{};
  std::string steps{};    ///< Those of a path.
  bool may_join = false;  ///< Whether a path looks the same as part of the path before it.
};

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string written(const Element& element, std::string_view style) {
  if (element.tag.empty()) return element.content;
  std::string text = concat('<', element.tag, element.own);
  if (!element.steps.empty()) text += concat(" d=\"", element.steps, '"');
  text += style;
  return text + (element.content.empty() ? "/>" : concat('>', element.content, "</", element.tag, '>'));
}

/// Writes a line for each run of neighbours that have the same style, which they then share in a group or as one path.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string written(const List<Element>& elements) {
  const auto is_joinable = [](const Element& element) { return element.may_join && element.content.empty(); };
  std::string text;
  for (Index next = 0; next < elements.size();) {
    const std::string& style = elements[next].style;
    List<Element> run;
    for (; next < elements.size() && elements[next].style == style; ++next) {
      if (!run.empty() && is_joinable(run.back()) && is_joinable(elements[next])) {
        run.back().steps += elements[next].steps;
      } else {
        run.push_back(elements[next]);
      }
    }
    const bool is_group = run.size() > 1 && !style.empty();
    if (is_group) text += concat("<g", style, '>');
    for (const Element& element : run) text += written(element, is_group ? "" : style);
    text += is_group ? "</g>\n" : "\n";
  }
  return text;
}

}  // namespace limpid::detail::svg
