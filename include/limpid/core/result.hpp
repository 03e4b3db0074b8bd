#pragma once
#include <iosfwd>
#include <limpid/core/about.hpp>
#include <limpid/core/players.hpp>
#include <limpid/detail/checks.hpp>

// What every method's result has in common.
namespace limpid {

/// A result says how it was made in `about`, and what its entries belong to in `players`. With `<limpid/report.hpp>`
/// it prints, saves and streams. A type of your own joins by having both members and specialising `ResultTraits`.
template <class R>
concept Result = requires(const R& result) {
  { result.about } -> std::convertible_to<const About&>;
  { result.players } -> std::convertible_to<const Players&>;
};

/// Several results of one call. It is a list of them, and a result itself.
template <Result R>
struct ResultList : List<R> {
  About about{};      ///< This covers the whole call, and each entry has its own.
  Players players{};  ///< Every player that an entry can be about.

  using List<R>::operator[];

  /// Returns the entry that is about this feature alone, in a list that has one for each.
  /// @throws InvalidArgument if there is no such entry.
  [[nodiscard]] const R& operator[](std::string_view name) const& {
    const Group& wanted = players[players.position(name)];
    for (const R& entry : *this) {
      if (entry.players.size() == 1 && entry.players[0] == wanted) return entry;
    }
    detail::fail("ResultList", "no entry is about '", name, "' alone");
  }
  [[nodiscard]] R operator[](std::string_view name) const&& { return (*this)[name]; }
};

namespace detail {

/// <limpid/report.hpp> defines this, with a member `static void print(std::ostream&, const R&)`.
template <class R>
struct Printer;

}  // namespace detail

/// Prints the method and its settings, the result's own quality, and a table. It needs `<limpid/report.hpp>`.
template <Result R>
std::ostream& operator<<(std::ostream& out, const R& result) {
  constexpr bool can_print = requires { sizeof(detail::Printer<R>); };
  static_assert(can_print, "limpid: to print a result, include <limpid/report.hpp> and link limpid::io");
  if constexpr (can_print) detail::Printer<R>::print(out, result);
  return out;
}

}  // namespace limpid
