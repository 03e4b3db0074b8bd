#pragma once
#include <limpid/core/schema.hpp>
#include <string>

namespace limpid {

/// The last argument of every function in `limpid::plot`. Each of those returns a whole SVG document, 720 pixels wide,
/// that loads nothing and names the method, its settings and its quality. Names and labels stay text in it, whatever
/// they hold. Where the result's `about.meaning` knows the class and the unit, the axes say so.
///
/// Every plot takes a `title`, and lists which of the others it takes. It throws `InvalidArgument` if one that it does
/// not take is set, or if one is out of range.
struct PlotOptions {
  std::string title{};  ///< It replaces the plot's own title.
  Index top = 12;       ///< The most features to show, at least 1. The largest are kept.
  Index output = 0;     ///< Which of the model's outputs to show.

  /// The names, kinds and category labels of the data's columns, in place of those in the result's `players.schema()`.
  /// It must describe every column. A feature that it leaves nameless, and a named group, keep the result's name.
  Schema schema{};

  double width = 720;  ///< In pixels, from 320 to 4,000. The type keeps its size.
  bool notes = true;   ///< Whether the method, its settings and its quality stand under the title.
};

}  // namespace limpid
