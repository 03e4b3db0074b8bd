#pragma once
// The version of these headers. CMake reads the project's version from this file.

// NOLINTBEGIN(modernize-macro-to-enum): they must work in #if.
/// The first of the version's three numbers.
#define LIMPID_VERSION_MAJOR 0
/// The second. Each release's changes and upgrade steps are in CHANGELOG.md.
#define LIMPID_VERSION_MINOR 2
/// The third, for releases that only fix faults.
#define LIMPID_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// One number to compare in `#if`: version 1.2.3 is 10203.
#define LIMPID_VERSION (LIMPID_VERSION_MAJOR * 10000 + LIMPID_VERSION_MINOR * 100 + LIMPID_VERSION_PATCH)

#define LIMPID_SPELL_VERSION(major, minor, patch) #major "." #minor "." #patch
#define LIMPID_EXPAND_VERSION(major, minor, patch) LIMPID_SPELL_VERSION(major, minor, patch)

namespace limpid {

/// The version as text, such as "1.2.3".
inline constexpr const char* version =
    LIMPID_EXPAND_VERSION(LIMPID_VERSION_MAJOR, LIMPID_VERSION_MINOR, LIMPID_VERSION_PATCH);

}  // namespace limpid

#undef LIMPID_SPELL_VERSION
#undef LIMPID_EXPAND_VERSION
