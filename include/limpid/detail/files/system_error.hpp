#pragma once
#include <cerrno>
#include <limpid/detail/config.hpp>
#include <string>
#include <system_error>

namespace limpid::detail::files {

/// Returns the system's words for why the last call on a file failed.
LIMPID_COLD [[nodiscard]] inline std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace limpid::detail::files
