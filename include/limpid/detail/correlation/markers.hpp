#pragma once
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/parallel.hpp>

// A few rows with -999 would decide a correlation alone, so values that are no point on their column's scale are gaps.
namespace limpid::detail::correlation {

/// Returns the column's markers that occur, and the undeclared codes that lie far apart from the rest.
LIMPID_DEFERRED
[[nodiscard]] List<double> off_scale_values(List<double> column, const Feature& feature,
                                            std::optional<double> model_marker) {
  const columns::Contents contents = columns::contents_of(std::move(column), feature, model_marker);
  List<double> values;
  for (const columns::Special& special : contents.specials) {
    if (contents.means_unknown(special)) values.push_back(special.value);
  }
  return values;
}

/// A column's least and greatest finite values, and how many rows hold each.
struct Extremes {
  columns::Run least{.value = infinity, .count = 0};
  columns::Run greatest{.value = -infinity, .count = 0};

  void add(double x) {
    if (x <= least.value) least = {.value = x, .count = x == least.value ? least.count + 1 : 1};
    if (x >= greatest.value) greatest = {.value = x, .count = x == greatest.value ? greatest.count + 1 : 1};
  }
};

LIMPID_DEFERRED
[[nodiscard]] List<Extremes> extremes_of(const DataView& data) {
  List<Extremes> extremes(data.cols());
  data.visit([&](const auto& value) {
    for (Index row = 0; row < data.rows(); ++row) {
      for (Index j = 0; j < data.cols(); ++j) {
        if (const double x = value(row, j); std::isfinite(x)) extremes[j].add(x);
      }
    }
  });
  return extremes;
}

/// Returns those values for each column. Sorting a long column costs far more than correlating it, so that is done only
/// if it has a marker, or a sample of it with both its extremes shows something.
LIMPID_DEFERRED
[[nodiscard]] List<List<double>> find_off_scale(const DataView& data, const Schema& schema,
                                                std::optional<double> model_marker, const Execution& execution) {
  constexpr Index sample_size = 1024;
  const List<Index> sampled = math::spread_rows(data.rows(), sample_size);
  const List<Extremes> extremes = extremes_of(data);
  List<List<double>> found(data.cols());
  parallel_for(data.cols(), execution, [&](Index j, Index /*worker*/) {
    if (data.rows() > sample_size && !model_marker && !schema[j].missing_value) {
      List<double> sample;
      for (const Index row : sampled) sample.push_back(data(row, j));
      // An extreme that repeats is added twice, since a value that occurs once passes for an outlier.
      for (const columns::Run& run : {extremes[j].least, extremes[j].greatest}) {
        sample.insert(sample.end(), run.count > 1 ? 2 : 1, run.value);
      }
      if (off_scale_values(std::move(sample), schema[j], model_marker).empty()) return;
    }
    found[j] = off_scale_values(data.column(j), schema[j], model_marker);
  });
  return found;
}

/// Returns the table with NaN for those values. It is copied only if there are any.
LIMPID_DEFERRED
[[nodiscard]] DataView with_gaps(const DataView& data, const List<List<double>>& off_scale) {
  if (std::all_of(off_scale.begin(), off_scale.end(), [](const auto& values) { return values.empty(); })) return data;
  Matrix table(data.rows(), data.cols());
  data.copy_to(table.data());
  for (Index j = 0; j < data.cols(); ++j) {
    for (const double value : off_scale[j]) {
      for (Index row = 0; row < data.rows(); ++row) {
        if (table(row, j) == value) table(row, j) = missing;
      }
    }
  }
  return table;
}

}  // namespace limpid::detail::correlation
