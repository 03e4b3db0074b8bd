#pragma once
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/strings.hpp>
#include <stdexcept>

namespace explain {

struct RowRange {
  limpid::Index first;
  limpid::Index count;
};

/// "3,10-19", in the order given.
inline limpid::List<RowRange> parse_rows(std::string_view text) {
  namespace detail = limpid::detail;
  limpid::List<RowRange> ranges;
  while (!text.empty()) {
    const std::string_view part = detail::text::take_until(text, ',');
    const std::size_t dash = part.find('-');
    const auto first = detail::text::parse_number<std::uint32_t>(detail::text::trimmed(part.substr(0, dash)));
    const auto last = dash == std::string_view::npos
                          ? first
                          : detail::text::parse_number<std::uint32_t>(detail::text::trimmed(part.substr(dash + 1)));
    if (!first || !last || *last < *first) {
      throw std::invalid_argument("--rows has " + detail::json::in_quotes(part) +
                                  ", which is neither a row such as 3 nor a range such as 10-19");
    }
    ranges.push_back({*first, limpid::Index{*last} - *first + 1});
  }
  return ranges;
}

}  // namespace explain
