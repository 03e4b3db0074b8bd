#pragma once
#include <algorithm>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/models/tree.hpp>

namespace limpid {

LIMPID_ENTRY
CategorySet::CategorySet(List<std::int32_t> codes) : codes_(std::move(codes)) {
  if (!std::is_sorted(codes_.begin(), codes_.end())) {  // Most model files list them in order.
    List<detail::math::Keyed> order(codes_.size());
    for (Index i = 0; i < codes_.size(); ++i) order[i].value = codes_[i];
    detail::math::sort_keyed(order);
    for (Index i = 0; i < codes_.size(); ++i) codes_[i] = static_cast<std::int32_t>(order[i].value);
  }
  codes_.erase(std::unique(codes_.begin(), codes_.end()), codes_.end());
  for (const std::int32_t code : codes_) {
    if (is_small(code)) small_codes_ |= std::uint64_t{1} << code;
  }
}

LIMPID_ENTRY
CategorySet::CategorySet(std::initializer_list<std::int32_t> codes) : CategorySet(List<std::int32_t>(codes)) {}

}  // namespace limpid
