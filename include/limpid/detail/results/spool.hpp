#pragma once
#include <cerrno>
#include <cstdio>
#include <functional>
#include <limpid/detail/checks.hpp>
#include <memory>
#include <system_error>
#ifdef _WIN32
#include <share.h>

#include <limpid/detail/files/output_paths.hpp>
#endif

namespace limpid::detail::results {

/// Text that waits for its turn in a temporary file. The system removes the file, even if the process is killed.
LIMPID_DEFERRED
class Spool {
 public:
  Spool() : file_(open_temporary()) {
    if (!file_) give_up("create");
  }

  void write(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) give_up("write");
  }

  /// Hands all that was written to `sink`.
  void replay(const std::function<void(std::string_view)>& sink) {
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) give_up("write");  // Seeking writes out what is buffered.
    constexpr std::size_t piece_bytes = std::size_t{1} << 16U;        // Few calls of the system, within the cache.
    std::string piece(piece_bytes, '\0');
    for (std::size_t count = piece_bytes; count == piece_bytes;) {
      count = std::fread(piece.data(), 1, piece_bytes, file_.get());
      if (std::ferror(file_.get()) != 0) give_up("read");
      if (count > 0) sink({piece.data(), count});
    }
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  [[nodiscard]] std::FILE* open_temporary() const {
#ifdef _WIN32
    // MinGW's `tmpfile` writes to the drive's root, which few users may. "D" deletes the file when it is closed.
    return _wfsopen((std::filesystem::temp_directory_path() / files::temporary_name(this)).c_str(), L"w+bD",
                    _SH_DENYRW);
#else
    return std::tmpfile();
#endif
  }

  [[noreturn]] static void give_up(const char* action) {
    fail<FileError>("ResultWriter", "cannot ", action, " a temporary file: ", std::generic_category().message(errno));
  }

  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace limpid::detail::results
