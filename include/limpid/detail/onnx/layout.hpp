#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/onnx/names.hpp>
#include <limpid/detail/onnx/tensors.hpp>

// Lays a file's inputs out as the columns of one table.
namespace limpid::detail::onnx {

/// A row may have this many values, which is more than a colour image of 800 by 800 has.
inline constexpr Index max_features = Index{1} << 21;

/// A batch of fixed size may have this many, so that a few bytes of a file cannot ask for all the memory.
inline constexpr Index max_batch_values = Index{1} << 26;

/// A size that the file leaves open.
inline constexpr Index open_size = -1;

struct Input {
  std::string name{};
  Element element = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  List<std::int64_t> row_shape{};  ///< Its shape without the axis of the batch.
  List<Index> columns{};           ///< The model's column for each of a row's values, with the last axis fastest.
  List<Index> open_axes{};         ///< For each of its open sizes, the position among `Layout::open_axes`.

  /// Returns the product of the sizes that are not open, or a number above `max_features`.
  [[nodiscard]] Index stated_width() const {
    Index width = 1;
    for (const std::int64_t size : row_shape) {
      if (size != open_size) width = std::min(width * std::min<Index>(size, max_features + 1), max_features + 1);
    }
    return width;
  }

  [[nodiscard]] bool is_column() const { return stated_width() == 1 && open_axes.empty(); }
};

struct Layout {
  List<Input> inputs{};
  Index fixed_batch = 0;  ///< The number of rows that every run must have, or 0.
  bool has_batch_axis = true;
  List<std::string> open_axes{};  ///< The names of the sizes that a row leaves open. Axes of one name have one size.

  Index features = 0;
  Schema schema{};        ///< It is empty for nameless real numbers.
  List<Index> sources{};  ///< For each column, its position in the caller's table, or `text::absent`.

  [[nodiscard]] bool has_named_columns() const {
    return std::all_of(inputs.begin(), inputs.end(), [](const Input& input) { return input.is_column(); });
  }
};

/// Returns whether the file takes one vector as one row. For a batch of one column, an output would be as long.
[[nodiscard]] inline bool takes_a_bare_row(const Session& session) {
  const List<std::int64_t>& shape = session.inputs()[0].shape;
  if (session.inputs().size() > 1 || shape.size() != 1 || shape[0] <= 1) return false;
  return std::all_of(session.outputs().begin(), session.outputs().end(), [&](const Port& output) {
    return output.form == Form::tensor &&
           (output.shape.empty() || (output.shape[0] > 0 && output.shape[0] != shape[0]));
  });
}

/// Lists the open sizes of the layout's last input, whose declared axes are the port's.
inline void list_open_axes(Layout& layout, const Port& port) {
  Input& input = layout.inputs.back();
  for (Index k = 0; k < input.row_shape.size(); ++k) {
    if (input.row_shape[k] != open_size) continue;
    const Index axis = layout.has_batch_axis ? k + 1 : k;
    const bool is_named = axis < port.axes.size() && !port.axes[axis].empty();
    const std::string name = is_named ? port.axes[axis] : concat("axis ", axis, " of ", port.name);
    List<std::string>& known = layout.open_axes;
    input.open_axes.push_back(std::find(known.begin(), known.end(), name) - known.begin());
    if (input.open_axes.back() == known.size()) known.push_back(name);
  }
}

/// Returns the part of the layout that the file declares, or throws a complaint.
[[nodiscard]] inline Layout declared_layout(const Session& session) {
  if (session.inputs().empty()) files::malformed("it has no input");
  Layout layout{.has_batch_axis = !takes_a_bare_row(session)};
  if (!layout.has_batch_axis) layout.fixed_batch = 1;
  Index features = 0;
  for (const Port& port : session.inputs()) {
    const std::string name = files::in_quotes(port.name);
    if (port.form != Form::tensor || !(is_number(port.element) || is_text(port.element))) {
      files::malformed("its input ", name, " is not a tensor of real numbers, integers, booleans or text");
    }
    // An input that declares no shape is taken for a matrix.
    List<std::int64_t> shape = port.shape.empty() ? List<std::int64_t>{open_size, open_size} : port.shape;
    for (std::int64_t& size : shape) {
      if (size == 0) files::malformed("its input ", name, " has an axis of size 0");
      size = std::max<std::int64_t>(size, open_size);
    }
    if (layout.has_batch_axis) {
      if (shape[0] != open_size && layout.fixed_batch != 0 && shape[0] != layout.fixed_batch) {
        files::malformed("its input ", name, " takes ", shape[0], " rows at a time, but another takes ",
                         layout.fixed_batch);
      }
      if (shape[0] != open_size) layout.fixed_batch = shape[0];
      shape.erase(shape.begin());
    }
    layout.inputs.push_back({.name = port.name, .element = port.element, .row_shape = shape});
    list_open_axes(layout, port);
    features += layout.inputs.back().stated_width();
  }
  if (features > max_features) files::malformed("a row has more values than the limit of ", max_features);
  if (layout.fixed_batch > max_batch_values / features) {
    files::malformed("its batch of ", layout.fixed_batch, " rows has more values than the limit of ", max_batch_values);
  }
  return layout;
}

/// Returns the value of a layout's only open size for which a row has `table_width` columns. That may be 0 for unknown.
[[nodiscard]] inline Index size_for_width(const Layout& layout, Index table_width) {
  Index fixed = 0;
  Index per_step = 0;
  std::string name;
  for (const Input& input : layout.inputs) {
    if (layout.open_axes.size() > 1 || input.open_axes.size() > 1) {
      fail(function, "the file leaves more than one size of a row open; give `sizes`, with a number for ",
           files::some_of(layout.open_axes));
    }
    (input.open_axes.empty() ? fixed : per_step) += input.stated_width();
    if (name.empty() && !input.open_axes.empty()) name = files::in_quotes(input.name);
  }
  if (table_width == 0) {
    fail(function, "the file does not say how many columns its input ", name,
         " has; give a `schema`, a `sample` or `sizes`");
  }
  const Index rest = table_width - fixed;
  if (rest <= 0 || rest % per_step != 0)
    fail(function, table_width, " columns do not fit the shape of the input ", name);
  return rest / per_step;
}

/// Fills in the open sizes and counts the features. Without `sizes`, a single one follows from the `table_width`.
inline void settle_widths(Layout& layout, Index table_width, List<Index> sizes) {
  refuse_option(function, !sizes.empty() && layout.open_axes.empty(), "sizes", "to a file that leaves no size open");
  if (sizes.empty() && !layout.open_axes.empty()) sizes = {size_for_width(layout, table_width)};
  if (sizes.size() != layout.open_axes.size()) {
    fail(function, "`sizes` has ", sizes.size(), " numbers, but needs one for ", files::some_of(layout.open_axes));
  }
  for (const Index size : sizes) require_at_least(function, "sizes", size, 1);
  for (Input& input : layout.inputs) {
    auto axis = input.open_axes.begin();
    for (std::int64_t& size : input.row_shape) {
      if (size == open_size) size = sizes[*axis++];
    }
    input.open_axes.clear();
    layout.features += input.stated_width();
  }
  if (layout.features > max_features || layout.fixed_batch > max_batch_values / layout.features) {
    fail(function, "the columns pass the limit of ", max_features, " values in a row, or of ", max_batch_values,
         " in a batch; use smaller sizes");
  }
}

/// Returns the table's column for each of the inputs' values in turn, or `text::absent`.
[[nodiscard]] inline List<Index> sources_in(const Schema& table, const Layout& layout, const List<Port>& ports) {
  if (table.empty()) return List<Index>(layout.features, text::absent);
  const ColumnFinder finder(table, ports);
  List<Index> sources;
  List<char> is_taken(table.size(), 0);
  for (const Input& input : layout.inputs) {
    const Index found = input.is_column() && table.has_names() ? finder.find(input.name) : text::absent;
    if (found != text::absent && std::exchange(is_taken[found], 1) != 0) {
      fail(function, "the schema's column ", files::in_quotes(table.name(found)),
           " fits several inputs; give each column the very name of its input");
    }
    sources.resize(sources.size() + input.stated_width(), found);
  }
  // A sole input may be a matrix of one column, whose name is then no column's.
  const bool is_sole = layout.features == 1 && table.size() == 1;
  if (layout.has_named_columns() && table.has_names() && !is_sole) return sources;

  if (table.size() != layout.features) {
    fail(function, "the schema has ", table.size(), " columns but the model takes ", layout.features,
         ", which can be matched only by position; give just the model's columns, in the order of training");
  }
  Index next = 0;
  for (Index& source : sources) {
    if (source != text::absent) continue;
    while (is_taken[next] != 0) ++next;
    source = next++;
  }
  return sources;
}

/// Returns the feature with what its input's type adds.
[[nodiscard]] inline Feature typed(Feature feature, Element element) {
  constexpr double widest_bound = 65535;  // The bounds of wider integers say nothing about the data.
  if (is_text(element)) {
    feature.kind = Kind::categorical;
  } else if (const std::optional<Range> range = whole_range(element); range && feature.kind != Kind::categorical) {
    feature.kind = Kind::integer;
    if (range->lower >= -widest_bound) feature.lower = std::max(feature.lower, range->lower);
    if (range->upper <= widest_bound) feature.upper = std::min(feature.upper, range->upper);
  }
  return feature;
}

/// Returns the table's groups that lie wholly among the model's columns, in the model's numbering.
[[nodiscard]] inline List<Group> groups_among(const Schema& table, const List<Index>& sources) {
  List<Index> column_of(table.size(), text::absent);
  for (Index j = 0; j < sources.size(); ++j) {
    if (sources[j] != text::absent) column_of[sources[j]] = j;
  }
  List<Group> groups = table.groups();
  for (Group& group : groups) {
    for (Index& feature : group.features) feature = column_of[feature];
  }
  std::erase_if(groups, [](const Group& group) {
    return std::find(group.features.begin(), group.features.end(), text::absent) != group.features.end();
  });
  return groups;
}

/// Completes a declared layout for the caller's table, of which the schema or the width or neither may be known.
[[nodiscard]] inline Layout layout_for(Layout layout, const List<Port>& ports, const Schema& table, Index width,
                                       const List<Index>& sizes) {
  const bool has_names = layout.has_named_columns();
  settle_widths(layout, table.empty() ? width : table.size(), sizes);
  const List<Index> sources = sources_in(table, layout, ports);

  // The table's own order is kept, so that its rows suit the model as they are if it has no other columns.
  List<Index> order = first_indices(layout.features);
  if (std::find(sources.begin(), sources.end(), text::absent) == sources.end()) {
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return sources[a] < sources[b]; });
  }
  List<Index> column_of(layout.features);
  for (Index j = 0; j < layout.features; ++j) {
    column_of[order[j]] = j;
    layout.sources.push_back(sources[order[j]]);
  }
  auto next = column_of.begin();
  for (Input& input : layout.inputs) {
    input.columns = {next, next + input.stated_width()};
    next += input.stated_width();
  }

  const auto is_plain = [](const Input& input) { return is_real(input.element); };
  if (table.empty() && !has_names && std::all_of(layout.inputs.begin(), layout.inputs.end(), is_plain)) return layout;
  List<Feature> features(layout.features);
  for (const Input& input : layout.inputs) {
    for (const Index j : input.columns) {
      features[j] = typed(table[layout.sources[j]], input.element);
      if (has_names && features[j].name.empty()) features[j].name = input.name;
    }
  }
  layout.schema = Schema(std::move(features), groups_among(table, layout.sources));
  return layout;
}

/// Returns the columns that are taken as text, in rising order.
[[nodiscard]] inline List<Index> text_columns_of(const Layout& layout) {
  List<Index> columns;
  for (const Input& input : layout.inputs) {
    if (is_text(input.element)) columns.insert(columns.end(), input.columns.begin(), input.columns.end());
  }
  std::sort(columns.begin(), columns.end());
  return columns;
}

}  // namespace limpid::detail::onnx
