#pragma once
#include <limpid/detail/checks.hpp>
#include <limpid/detail/svg/canvas.hpp>
#include <limpid/report/plot/options.hpp>

// The steps with which every plot begins.
namespace limpid::detail::svg {

/// Which of the `PlotOptions` a plot takes, besides `title`, `width` and `notes`.
struct Takes {
  bool top = false;
  bool output = false;
  bool schema = false;
  bool x_limits = false;
  bool y_limits = false;
  Index only_output = 0;  ///< Without `output`: the one that the result is about, which the caller may repeat.
};

LIMPID_DEFERRED
LIMPID_COLD void check_limits(const char* function, const char* option, const Range& limits, bool applies) {
  if (!(limits.lower < limits.upper)) {
    fail(function, option, " must have its lower end below its upper one, but is ", limits.lower, " to ", limits.upper);
  }
  refuse_option(function, !applies && (limits.lower > -infinity || limits.upper < infinity), option,
                "where that axis is not a scale of numbers; leave it out");
}

LIMPID_DEFERRED
LIMPID_COLD void check_options(const char* function, const PlotOptions& options, const Takes& takes) {
  constexpr double least_width = 320;
  constexpr double most_width = 4000;
  if (!(options.width >= least_width && options.width <= most_width)) {
    fail(function, "width must be from ", least_width, " to ", most_width, " pixels, but is ", options.width);
  }
  require_at_least(function, "top", options.top.value_or(1), 1);
  refuse_option(function, !takes.top && options.top.has_value(), "top",
                "to a plot that does not rank features; leave it out");
  refuse_option(function, !takes.output && options.output != 0 && options.output != takes.only_output, "output",
                "to a result without a choice of outputs; choose the output when you compute it");
  refuse_option(function, !takes.schema && !options.schema.empty(), "schema",
                "to a plot that shows no column of a table; leave it out");
  check_limits(function, "x_limits", options.x_limits, takes.x_limits);
  check_limits(function, "y_limits", options.y_limits, takes.y_limits);
}

/// Returns how many of `all` entries to show. Unless the caller chose, a few beyond the `usual` number are shown too,
/// since saying that they were left out would save hardly any room.
[[nodiscard]] inline Index shown_count(const PlotOptions& options, Index all, Index usual = 12) {
  if (options.top) return std::min(*options.top, all);
  return all <= usual + usual / 4 ? all : usual;
}

/// Returns a canvas with a title, which is the caller's if there is one, and a paragraph for each note that is not
/// empty, unless the caller wants none. The `caveat` says what is not shown, and always stands there.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Canvas<> open_canvas(const PlotOptions& options, const std::string& title,
                                               std::initializer_list<std::string_view> notes,
                                               std::string_view caveat = "") {
  constexpr double gap_below_notes = 10;
  Canvas<> canvas(options.title.empty() ? title : options.title, options.width);
  if (options.notes) {
    for (const std::string_view note : notes) canvas.note(note);
  }
  canvas.note(caveat);
  canvas.top += gap_below_notes;
  return canvas;
}

/// Returns the sentence that ends a note if not all entries are shown, with a space in front.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string left_out(Index shown, Index all) {
  return shown < all ? concat(" The largest ", shown, " of ", all, " are shown.") : "";
}

}  // namespace limpid::detail::svg
