#pragma once
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limpid/core/errors.hpp>
#include <limpid/core/random.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/files/path_text.hpp>
#include <limpid/detail/text/strings.hpp>

#if defined(__unix__) || defined(__APPLE__)
#define LIMPID_POSIX_FILES
#endif

// The paths that writing a file involves, on any system.
namespace limpid::detail::files {

LIMPID_DEFERRED
LIMPID_COLD [[noreturn]] void refuse_output(const std::filesystem::path& path, const std::string& reason) {
  throw FileError(concat("limpid: cannot write ", path_text(path), ": ", reason));
}

/// Returns a name that no other writer picks, since none has both the same time and the same address. Asking
/// `std::random_device` would make every program compile <random>.
LIMPID_DEFERRED
[[nodiscard]] std::string temporary_name(const void* writer) {
  const auto time = static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
  Random random(time, concat(reinterpret_cast<std::uintptr_t>(writer)));
  return concat(".limpid-", random.below(std::numeric_limits<std::int32_t>::max()), ".tmp");
}

/// Returns whether the path is an entry in a process's list of open files. Its folder must be canonical.
LIMPID_DEFERRED
[[nodiscard]] bool names_a_descriptor(const std::filesystem::path& path) {
  const std::string folder = path_text(path.parent_path());
  const bool lists_descriptors = folder == "/dev/fd" || (folder.starts_with("/proc/") && folder.ends_with("/fd"));
  return lists_descriptors && text::parse_number<int>(path_text(path.filename())).has_value();
}

/// Returns where the path leads, as an absolute one, even if no file is there yet. It stops at a descriptor, since the
/// file behind that is someone else's to open.
/// @throws std::filesystem::filesystem_error if the folder does not exist, or the links form a loop.
LIMPID_DEFERRED
[[nodiscard]] std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int most_links = 40;  // Linux gives up after as many.
  path = std::filesystem::absolute(path);
  for (int links = 0; links <= most_links; ++links) {
    path = std::filesystem::canonical(path.parent_path()) / path.filename();
    if (names_a_descriptor(path) || !std::filesystem::is_symlink(path)) return path;
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  throw std::filesystem::filesystem_error("", std::make_error_code(std::errc::too_many_symbolic_link_levels));
}

}  // namespace limpid::detail::files
