#pragma once
#include <limpid/detail/files/output_paths.hpp>

#ifdef LIMPID_POSIX_FILES
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <csignal>
#include <map>
#include <streambuf>

// The system calls that writing a file needs. A call that fails throws `std::system_error`.
namespace limpid::detail::files {

[[noreturn]] inline void throw_system_error(int code = errno) {
  throw std::system_error(code, std::generic_category());
}

/// Owns an open file, or none.
LIMPID_DEFERRED
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}

  /// There is none if the file cannot be opened, and `errno` then says why.
  Descriptor(const std::filesystem::path& path, int flags, mode_t mode = 0)
      : number_(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode)) {}

  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// A file system on the network may report a failed write only now.
  void close() {
    if (::close(std::exchange(number_, -1)) != 0 && errno != EINTR) throw_system_error();
  }

  [[nodiscard]] struct stat status() const {
    struct stat facts{};
    if (::fstat(number_, &facts) != 0) throw_system_error();
    return facts;
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(number_, bytes.data(), bytes.size());
      if (written >= 0) {
        bytes.remove_prefix(static_cast<std::size_t>(written));
      } else if (errno == EAGAIN) {  // Whoever handed the pipe down may have told it not to wait.
        pollfd room{.fd = number_, .events = POLLOUT, .revents = 0};
        ::poll(&room, 1, -1);
      } else if (errno != EINTR) {
        throw_system_error();
      }
    }
  }

  /// Writes the bytes of `source` from `first` up to `end` to the same place in this file.
  void copy_from(const Descriptor& source, off_t first, off_t end) const {
    if (first >= end) return;
    if (::lseek(number_, first, SEEK_SET) < 0) throw_system_error();
    constexpr off_t most_at_once = off_t{1} << 20;
    std::string bytes(static_cast<std::size_t>(std::min(most_at_once, end - first)), '\0');
    while (first < end) {
      const auto wanted = static_cast<std::size_t>(std::min(most_at_once, end - first));
      const ssize_t count = ::pread(source.number_, bytes.data(), wanted, first);
      if (count <= 0) throw_system_error(count == 0 ? EIO : errno);
      write({bytes.data(), static_cast<std::size_t>(count)});
      first += count;
    }
  }

  /// Returns the extended attributes, among which is the access control list.
  [[nodiscard]] std::map<std::string, std::string> attributes() const {
    std::map<std::string, std::string> all;
#ifdef __linux__
    const auto fetch = [](const auto& call) {  // Asked for no bytes, the call tells how many there are.
      std::string bytes(static_cast<std::size_t>(std::max<ssize_t>(call(nullptr, 0), 0)), '\0');
      if (!bytes.empty() && call(bytes.data(), bytes.size()) < 0) bytes.clear();
      return bytes;
    };
    const std::string names = fetch([&](char* to, std::size_t size) { return ::flistxattr(number_, to, size); });
    for (std::string_view rest = names; !rest.empty();) {
      const std::string name(text::take_until(rest, '\0'));
      all[name] = fetch([&](char* to, std::size_t size) { return ::fgetxattr(number_, name.c_str(), to, size); });
    }
#endif
    return all;
  }

 private:
  int number_ = -1;
};

/// Lets a stream write to a descriptor, which must outlive it.
LIMPID_DEFERRED
class DescriptorBuffer : public std::streambuf {
 public:
  explicit DescriptorBuffer(const Descriptor<>& file) : file_(file), bytes_(capacity, '\0') { start_over(); }

  /// Returns why the first write failed, or 0.
  [[nodiscard]] int error() const { return error_; }

 protected:
  int sync() override {
    try {
      if (error_ == 0) file_.write({pbase(), static_cast<std::size_t>(pptr() - pbase())});
    } catch (const std::system_error& failure) {
      error_ = failure.code().value();
    }
    start_over();
    return error_ == 0 ? 0 : -1;
  }

  int_type overflow(int_type next) override {
    if (sync() != 0) return traits_type::eof();
    if (!traits_type::eq_int_type(next, traits_type::eof())) sputc(traits_type::to_char_type(next));
    return traits_type::not_eof(next);
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*which*/) override {
    if (sync() != 0) return {-1};
    if (from == std::ios::beg) return {::lseek(file_.number(), offset, SEEK_SET)};
    return {::lseek(file_.number(), offset, from == std::ios::cur ? SEEK_CUR : SEEK_END)};
  }

  pos_type seekpos(pos_type place, std::ios::openmode which) override { return seekoff(place, std::ios::beg, which); }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 16U;  // This is what a pipe holds on Linux.

  void start_over() { setp(bytes_.data(), bytes_.data() + bytes_.size()); }

  const Descriptor<>& file_;
  std::string bytes_;
  int error_ = 0;
};

/// While it lives, requests to end the program wait, unless another thread takes them. No handler is involved.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t requests;
    sigemptyset(&requests);
    for (const int request : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&requests, request);
    pthread_sigmask(SIG_BLOCK, &requests, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace limpid::detail::files
#endif
