#pragma once
#include <limpid/detail/files/descriptor.hpp>
#include <limpid/detail/files/plain_replacement.hpp>

#ifdef LIMPID_POSIX_FILES
#include <cstdio>
#include <ostream>

namespace limpid::detail::files {

/// The workings of an `OutputFile`.
///
/// A regular file's bytes are first collected in a *draft*, a file without a name, which the system removes however the
/// program ends. On `commit` the draft takes the target's name if nobody could tell the difference: if it can have the
/// same owner and permissions, and the target has no second name. Otherwise it is copied into the target.
LIMPID_DEFERRED
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path) : path_(std::move(path)) {
    reporting([&] { open(); });
  }

  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  ~Replacement() {
    if (file_ && !is_draft_) buffer_.pubsync();
  }

  [[nodiscard]] std::ostream& stream() { return stream_; }

  void commit() {
    reporting([&] {
      if (!file_) throw_system_error(EBADF);
      if (!stream_.flush()) throw_system_error(buffer_.error() != 0 ? buffer_.error() : EIO);
      if (is_draft_) deliver_draft();
      file_.close();
    });
  }

 private:
  static constexpr mode_t for_everyone = 0666;  // The umask takes its share off, as it does for a shell.
  static constexpr mode_t for_the_owner = 0600;
  static constexpr mode_t permission_bits = 0777;

  template <class Step>
  void reporting(const Step& step) const {
    try {
      step();
    } catch (const std::system_error& error) {
      refuse_output(path_, error.code().message());
    }
  }

  void open() {
    if (path_.empty()) throw_system_error(ENOENT);
    // The system follows the links first, since it may forbid that in a folder that all users share.
    const bool exists = std::filesystem::exists(path_);
    target_ = follow_links(path_);
    if (names_a_descriptor(target_)) {
      share_descriptor();
    } else if (exists && !std::filesystem::is_regular_file(target_)) {
      file_ = Descriptor<>(target_, O_WRONLY);  // A device or a pipe cannot be replaced.
    } else {
      if (exists && !Descriptor<>(target_, O_WRONLY)) throw_system_error();
      open_draft(target_.parent_path());
      if (!file_ && exists) open_draft(std::filesystem::temp_directory_path());
    }
    if (!file_) throw_system_error();
  }

  /// Opening /dev/stdout anew would start at the top of the file behind it. A copy of the descriptor goes on where the
  /// program's other output has stopped.
  void share_descriptor() {
    const std::string folder = target_.parent_path().string();
    if (folder != "/dev/fd" && !folder.starts_with(std::filesystem::canonical("/proc/self").string() + "/")) {
      file_ = Descriptor<>(target_, O_WRONLY | O_APPEND);  // It belongs to another process.
      return;
    }
    const int number = text::parse_number<int>(target_.filename().string()).value_or(-1);
    if ((::fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY) throw_system_error(EBADF);
    if (number == STDOUT_FILENO) std::fflush(stdout);
    file_ = Descriptor<>(::fcntl(number, F_DUPFD_CLOEXEC, 0));
  }

  void open_draft(const std::filesystem::path& folder) {
    is_draft_ = true;
#ifdef O_TMPFILE
    file_ = Descriptor<>(folder, O_TMPFILE | O_RDWR, for_everyone);
    if (file_) return;
#endif
    const Uninterrupted moment;
    const std::filesystem::path name = folder / temporary_name(this);
    file_ = Descriptor<>(name, O_CREAT | O_EXCL | O_RDWR, for_the_owner);
    if (file_) ::unlink(name.c_str());
  }

  void deliver_draft() const {
    const Uninterrupted moment;
    Descriptor<> old(target_, O_WRONLY);
    if (!old && errno != ENOENT) throw_system_error();
    if (!old && link_draft(target_)) return;
    if (old && old.status().st_nlink > 1) {
      overwrite(old);
    } else if (const int error = swap_in(old); error != 0) {
      if (!old) throw_system_error(error);
      overwrite(old);
    }
  }

  /// Gives the draft a name. That works only if it never had one, and within its file system.
  [[nodiscard]] bool link_draft(const std::filesystem::path& name) const {
    const std::string draft = concat("/proc/self/fd/", file_.number());
    return ::linkat(AT_FDCWD, draft.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  /// Puts the draft, or else a copy of it, beside the target, and renames it. Returns 0, or why that cannot be done.
  [[nodiscard]] int swap_in(const Descriptor<>& old) const {
    const std::filesystem::path beside = target_.parent_path() / temporary_name(this);
    if (!can_pass_for(file_, old) || !link_draft(beside)) {
      Descriptor<> copy(beside, O_CREAT | O_EXCL | O_WRONLY, old ? for_the_owner : for_everyone);
      if (!copy) return errno;
      try {
        if (!can_pass_for(copy, old)) throw_system_error(EPERM);
        copy.copy_from(file_, 0, file_.status().st_size);
        copy.close();
      } catch (const std::system_error& error) {
        ::unlink(beside.c_str());
        return error.code().value();
      }
    }
    if (::rename(beside.c_str(), target_.c_str()) == 0) return 0;
    const int error = errno;
    ::unlink(beside.c_str());
    return error;
  }

  /// Gives `file` the owner and the permissions of `old`, if there is one, and returns whether it is then alike.
  [[nodiscard]] static bool can_pass_for(const Descriptor<>& file, const Descriptor<>& old) {
    if (!old) return true;
    const struct stat facts = old.status();
    if (::fchown(file.number(), facts.st_uid, facts.st_gid) != 0) return false;
    return ::fchmod(file.number(), facts.st_mode & permission_bits) == 0 && file.attributes() == old.attributes();
  }

  /// Copies the draft into the old file. What goes beyond its end comes first, so that a full disk changes nothing.
  void overwrite(Descriptor<>& old) const {
    const off_t old_size = old.status().st_size;
    const off_t size = file_.status().st_size;
    try {
      old.copy_from(file_, old_size, size);
    } catch (const std::system_error&) {
      if (::ftruncate(old.number(), old_size) != 0) throw_system_error();
      throw;
    }
    old.copy_from(file_, 0, std::min(old_size, size));
    if (size < old_size && ::ftruncate(old.number(), size) != 0) throw_system_error();
    old.close();
  }

  std::filesystem::path path_;    // As the caller wrote it.
  std::filesystem::path target_;  // Where it leads.
  Descriptor<> file_;             // The draft, or else the target itself. It is closed after `commit`.
  bool is_draft_ = false;
  DescriptorBuffer<> buffer_{file_};
  std::ostream stream_{&buffer_};
};

}  // namespace limpid::detail::files
#endif
