#pragma once
#include <filesystem>
#include <limpid/core/errors.hpp>
#include <limpid/detail/config.hpp>
#include <memory>
#include <ostream>
#include <string_view>

namespace limpid::detail::files {
LIMPID_DEFERRED
class Replacement;
}  // namespace limpid::detail::files

namespace limpid {

/// Makes `bytes` the contents of the file at `path`, as a whole or not at all:
///
///     limpid::write_file("shap.json", limpid::to_json(shap));
///
/// The result is that of a shell's `>`: links are followed, and a file keeps its owner, its permissions and its other
/// names. A device or a pipe is written directly, and /dev/stdout or /dev/fd/N goes on after what it already holds. The
/// folder must exist.
/// @throws FileError if the file cannot be written. An existing one then stays as it was.
LIMPID_ENTRY
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Does what `write_file` does for output that comes in pieces. The file changes only on `commit`. Without that
/// call, as when an exception or a signal ends the run, nothing changes and nothing is left behind.
///
///     limpid::OutputFile file("scores.csv");
///     for (const double score : scores) file.stream() << score << '\n';
///     file.commit();
class OutputFile {
 public:
  /// Begins the new contents, and so finds a bad path before any work is done.
  /// @throws FileError if the file cannot be created, or if the existing one may not be written.
  LIMPID_ENTRY
  explicit OutputFile(const std::filesystem::path& path);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Returns the binary stream to write to, which lives as long as this object.
  LIMPID_ENTRY
  [[nodiscard]] std::ostream& stream() &;

  template <bool IsLasting = false>
  std::ostream& stream() && {
    static_assert(IsLasting, "limpid: a temporary OutputFile discards what is written to it; name it, and commit it");
    return stream();
  }

  /// Closes the stream and puts the file in its place. Call it once.
  /// @throws FileError if anything could not be written.
  LIMPID_ENTRY
  void commit();

 private:
  std::shared_ptr<detail::files::Replacement<>> inside_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/files/file_impl.hpp>
#endif
