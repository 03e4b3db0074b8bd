#pragma once
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limpid/core/errors.hpp>
#include <limpid/core/random.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/files/system_error.hpp>

namespace limpid::detail::files {

/// The workings of an `OutputFile`. It writes to a temporary file in the target's folder, since only there a rename
/// replaces the target in one step.
LIMPID_DEFERRED
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path) : target_(path) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(path, ignored);
    const bool replaces_a_file = std::filesystem::is_regular_file(status);
    if (replaces_a_file) {
      target_ = std::filesystem::canonical(path);  // A symbolic link stays, and the file behind it is replaced.
      const bool is_writable = static_cast<bool>(std::ofstream(path, std::ios::app));
      if (!is_writable) refuse(last_system_error());
    }
    // A device or a pipe cannot be replaced, so it is written directly.
    if (replaces_a_file || !std::filesystem::exists(status)) temporary_ = target_.parent_path() / temporary_name();
    stream_.open(temporary_.empty() ? target_ : temporary_, std::ios::binary);
    if (!stream_) refuse(last_system_error());
    if (replaces_a_file) std::filesystem::permissions(temporary_, status.permissions(), ignored);
  }

  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  ~Replacement() {
    stream_.close();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  [[nodiscard]] std::ostream& stream() { return stream_; }

  void commit() {
    stream_.close();
    if (!stream_) refuse(last_system_error());
    std::error_code error;
    if (!temporary_.empty()) std::filesystem::rename(temporary_, target_, error);
    if (error) refuse(error.message());
    temporary_.clear();
  }

 private:
  /// Returns a name that no other writer picks, since none has both the same time and the same address. Asking
  /// `std::random_device` would make every program compile <random>.
  [[nodiscard]] std::string temporary_name() const {
    const auto time = static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
    Random random(time, concat(reinterpret_cast<std::uintptr_t>(this)));
    return concat(".limpid-", random.below(std::numeric_limits<std::int32_t>::max()), ".tmp");
  }

  LIMPID_COLD [[noreturn]] void refuse(const std::string& reason) const {
    throw FileError(concat("limpid: cannot write ", target_.string(), ": ", reason));
  }

  std::filesystem::path target_;
  std::filesystem::path temporary_;  // It is empty if the target is written directly, and after `commit`.
  std::ofstream stream_;
};

}  // namespace limpid::detail::files
