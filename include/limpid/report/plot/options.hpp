#pragma once
#include <limpid/core/schema.hpp>
#include <optional>
#include <string>

// Every plot is a function in `limpid::plot`, and `PlotOptions` says what they all return and throw.
namespace limpid {

/// The options of every function in `limpid::plot`. Each of those returns a whole SVG document that loads nothing and
/// names the method, its settings and its quality. Names and labels stay text in it, whatever they hold. Where the
/// result's `about.meaning` knows the class and the unit, the axes say so.
///
/// Every plot takes `title`, `width` and `notes`, and lists which of the others it takes. It throws `InvalidArgument`
/// if one that it does not take is set, or if one is out of range.
struct PlotOptions {
  std::string title{};  ///< It replaces the plot's own title.

  /// The most features to show, at least 1. The largest are kept. By default they are 12, or all if there are at most
  /// 15. In a plot of one category it counts levels, and the default is 60, or all of at most 75.
  std::optional<Index> top{};

  Index output = 0;  ///< Which of the model's outputs to show.

  /// The names, kinds and category labels of the data's columns, in place of those in the result's `players.schema()`.
  /// It must describe every column. A feature that it leaves nameless, and a named group, keep the result's name.
  Schema schema{};

  double width = 720;  ///< In pixels, from 320 to 4,000. The type keeps its size.

  /// Whether the method, its settings and its quality stand under the title. What a plot leaves out, or shows only at
  /// its edge, it says either way.
  bool notes = true;

  /// The ends of the horizontal axis. The plot chooses one that is infinite. An arrow at the edge stands for a mark
  /// that lies beyond.
  Range x_limits{};

  /// The same for the vertical axis. Where a category's levels become rows, it is still the axis of the quantity.
  Range y_limits{};
};

}  // namespace limpid
