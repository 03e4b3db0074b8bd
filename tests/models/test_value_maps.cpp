#include <limpid/detail/maps/apply.hpp>
#include <limpid/detail/maps/check.hpp>
#include <limpid/detail/maps/shape.hpp>

#include "support/numbers.hpp"

namespace {

using limpid::MapKind;
using limpid::ValueMap;
using limpid::detail::maps::mapped;

List<ValueMap> one_map_of_each_kind() {
  List<ValueMap> all{{MapKind::affine, {1, -2, 3, 4}},
                     {MapKind::clip, {-1, 1}},
                     {MapKind::replace, {0.5, 7}},
                     ValueMap::impute(3),
                     ValueMap::equals(1),
                     {MapKind::lookup, {9}, {2, missing, 0}, {5, 6, 7}},
                     {MapKind::bins, {}, {-1, 0, 0, 2}},
                     {MapKind::interpolate, {}, {-1, 0, 2}, {3, 1, 0}},
                     {MapKind::interpolate, {}, {-1, 0, 2}, {0, 1, 0}},
                     {MapKind::quantile, {1e-7}, {-1, 0, 0, 2}, {0, 0.25, 0.5, 1}}};
  for (const MapKind kind :
       {MapKind::log, MapKind::log1p, MapKind::log2, MapKind::log10, MapKind::exp, MapKind::expm1, MapKind::sigmoid,
        MapKind::logit, MapKind::normal_quantile, MapKind::normal_share, MapKind::to_float32}) {
    all.push_back({kind});
  }
  for (const MapKind kind : {MapKind::power, MapKind::box_cox, MapKind::inverse_box_cox, MapKind::yeo_johnson,
                             MapKind::inverse_yeo_johnson}) {
    for (const double number : {-1.0, -0.5, 0.0, 0.5, 2.0, 3.0}) all.push_back({kind, {number}});
  }
  return all;
}

}  // namespace

TEST_CASE("Value maps give what their formulas say", "[models]") {
  CHECK(mapped(ValueMap{MapKind::affine, {1, 2, 3, 4}}, 5) == 10);
  CHECK(mapped(ValueMap::is_missing(), missing) == 1);
  CHECK(mapped(ValueMap::equals(2), missing) == 0);
  CHECK(mapped(ValueMap{MapKind::bins, {}, {0, 1, 2}}, 1) == 2);
  CHECK(std::isnan(mapped(ValueMap{MapKind::bins, {}, {0}}, missing)));
  CHECK(std::isnan(mapped(ValueMap{MapKind::power, {0}}, missing)));
  CHECK_THAT(mapped(ValueMap{MapKind::box_cox, {0.5}}, 9), WithinAbs(4, 1e-14));
  CHECK_THAT(mapped(ValueMap{MapKind::yeo_johnson, {0.5}}, 8), WithinAbs(4, 1e-14));
  CHECK_THAT(mapped(ValueMap{MapKind::yeo_johnson, {0}}, -2), WithinAbs(-4, 1e-14));
  for (const double lambda : {-0.7, 0.0, 1.3, 2.0}) {
    const List<ValueMap> box_cox{{MapKind::box_cox, {lambda}}, {MapKind::inverse_box_cox, {lambda}}};
    const List<ValueMap> yeo_johnson{{MapKind::yeo_johnson, {lambda}}, {MapKind::inverse_yeo_johnson, {lambda}}};
    CHECK_THAT(mapped(box_cox, 2.5), WithinAbs(2.5, 1e-13));
    for (const double x : {-2.5, 2.5}) CHECK_THAT(mapped(yeo_johnson, x), WithinAbs(x, 1e-13));
  }
}

TEST_CASE("An affine map rounds its product before it adds", "[models]") {
  // The exact product is 1 - 2^-60, which a fused operation would keep.
  CHECK(mapped(ValueMap::linear(1 + 0x1p-30, -1), 1 - 0x1p-30) == 0);
}

TEST_CASE("Lines through points treat ties and ends as NumPy and scikit-learn do", "[models]") {
  ValueMap line{MapKind::interpolate, {}, {0, 0, 1, 1, 3, 3}, {0, 0.125, 0.25, 0.5, 0.75, 1}};
  const auto heights = [&] {
    List<double> values{-1, 0, 0.5, 1, 2, 3, 4};
    limpid::detail::maps::map_all(line, values.data(), values.size());
    return values;
  };
  CHECK(heights() == List<double>{0, 0.125, 0.1875, 0.5, 0.625, 1, 1});
  line.kind = MapKind::quantile;
  CHECK(heights() == List<double>{0, 0, 0.1875, 0.375, 0.625, 1, 1});
  line.numbers = {0.6};
  CHECK(heights() == List<double>{0, 0, 0, 0.375, 0.625, 1, 1});
}

TEST_CASE("The normal quantile inverts the C library's error function", "[models]") {
  for (const double x : {-30.0, -8.0, -5.2, -1.5, -1.4, -0.3, 0.0, 1.0, 2.5}) {
    const double share = std::erfc(-x / std::numbers::sqrt2) / 2;
    CHECK_THAT(mapped(ValueMap{MapKind::normal_quantile}, share), WithinAbs(x, 1e-13));
  }
}

TEST_CASE("The normal quantile never falls from one share to the next", "[models]") {
  // They include the seams of the formula's pieces, and powers of two, where the spacing of doubles changes.
  for (const double middle : {1e-320, 1e-300, std::exp(-25.0), 1e-7, 0.075, 0.1, 0.25, 0.3, 0.5, 0.7, 0.925, 0.999}) {
    for (const double stride : {0x1p-52, 0x1p-40}) {
      List<double> quantiles;
      for (int i = -1000; i <= 1000; ++i) {
        quantiles.push_back(mapped(ValueMap{MapKind::normal_quantile}, middle * (1 + i * stride)));
      }
      CAPTURE(middle, stride);
      CHECK(std::is_sorted(quantiles.begin(), quantiles.end()));
      CHECK(std::isfinite(quantiles.front() + quantiles.back()));
    }
  }
}

TEST_CASE("Every map is the same in a batch, and goes the way that it claims", "[models]") {
  namespace maps = limpid::detail::maps;
  List<double> inputs{missing};
  for (int i = -24; i <= 24; ++i) inputs.push_back(i / 8.0);
  for (const ValueMap& map : one_map_of_each_kind()) {
    CAPTURE(maps::name_of(map.kind), map.numbers);
    CHECK(maps::fault_of(map).empty());
    ValueMap sorted = map;
    maps::sort_keys(sorted);
    List<double> batch = inputs;
    maps::map_all(sorted, batch.data(), batch.size(), 1, maps::Keys::sorted);
    List<double> singly;
    for (const double x : inputs) singly.push_back(mapped(map, x));
    CHECK(same(as_row(batch), as_row(singly)));

    singly.erase(singly.begin());
    const bool has_gaps = std::erase_if(singly, [](double y) { return std::isnan(y); }) > 0;
    if (has_gaps) CHECK(maps::is_partial(map));
    if (maps::direction_of(map) == limpid::Direction::rising) CHECK(std::is_sorted(singly.begin(), singly.end()));
    if (maps::direction_of(map) == limpid::Direction::falling) CHECK(std::is_sorted(singly.rbegin(), singly.rend()));
  }
}

TEST_CASE("A map with a fault is refused, with the cause", "[models]") {
  using limpid::detail::maps::fault_of;
  CHECK_THAT(fault_of({MapKind::affine, {1}}), says("has 1 numbers but takes 4"));
  CHECK_THAT(fault_of(ValueMap::standardise(1, 0)), says("divides by 0"));
  CHECK_THAT(fault_of({MapKind::clip, {2, 1}}), says("runs from 2 to 1"));
  CHECK_THAT(fault_of({MapKind::power, {missing}}), says("not finite"));
  CHECK_THAT(fault_of({MapKind::log, {}, {1}}), says("takes no `from`"));
  CHECK_THAT(fault_of({MapKind::lookup, {0}, {1, 1}, {2, 3}}), says("the key 1 twice"));
  CHECK_THAT(fault_of({MapKind::lookup, {0}, {1}, {}}), says("1 values in `from` but 0 in `to`"));
  CHECK_THAT(fault_of({MapKind::bins, {}, {2, 1}}), says("has 1 after 2"));
  CHECK_THAT(fault_of({MapKind::interpolate}), says("has no points"));
}
