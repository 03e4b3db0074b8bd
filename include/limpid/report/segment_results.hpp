#pragma once
#include <limpid/report/result_traits.hpp>
#include <limpid/validation/segments.hpp>

// What a comparison of segments prints and saves, beside its `about`.
namespace limpid {

/// The table has a line for each figure of each group, and then for each contribution to its gap. Its header is
/// `group`, `figure`, `feature`, `value`, `lower` and `upper`, and a figure is named as its member of `Segment` or its
/// metric.
///
/// JSON has `by`, the name of the `reference`, `metric`, `output`, any `cutoff`, `omissions`, the players' names as
/// `features`, `overall` and `segments`. A segment has those members of `Segment` that are not NaN or empty, and an
/// interval has `value`, `lower` and `upper`.
template <>
struct ResultTraits<SegmentComparison> {
  static constexpr std::string_view type = "segments";
  LIMPID_ENTRY
  static Presentation present(const SegmentComparison& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const SegmentComparison& result);
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/segments_impl.hpp>
#endif
