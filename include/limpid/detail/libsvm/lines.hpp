#pragma once
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/text/strings.hpp>

// This engine reads libsvm files.
//
//   lines.hpp        cuts the input into lines, and can start again
//   row.hpp          reads the words of one line
//   survey.hpp       settles what the format leaves open: the first index, and whether `1:2` can be a label
//   reader.hpp       checks the rows against that and the model, and fills blocks
//   libsvm_impl.hpp  defines what io/libsvm.hpp declares
namespace limpid::detail::libsvm {

/// This has room for a value in every column of the widest model.
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 27U;

/// So much of a pipe is held in order to read it again.
inline constexpr std::size_t max_held_bytes = std::size_t{1} << 30U;

/// Returns how many bytes come before the first LF or CR, which may be all of them.
[[nodiscard]] inline std::size_t length_to_line_end(std::string_view bytes) {
  // Searching for one byte is fast. It goes piece by piece, so that an ending which the file never uses costs little.
  constexpr std::size_t piece_bytes = 512;
  for (std::size_t start = 0; start < bytes.size(); start += piece_bytes) {
    const std::string_view piece = bytes.substr(start, piece_bytes);
    const std::size_t feed = std::min(piece.find('\n'), piece.size());
    const std::size_t length = std::min(piece.substr(0, feed).find('\r'), feed);
    if (length < piece.size()) return start + length;
  }
  return bytes.size();
}

/// The lines of a stream, which may end in LF, CR LF or CR.
LIMPID_DEFERRED
class Lines {
 public:
  /// The stream must outlive it.
  explicit Lines(std::istream& in) : in_(in), start_(in.tellg()), holds_all_(start_ == std::streampos(-1)) {
    has_more_ = files::read_more(in_, bytes_, files::step_bytes);
    if (bytes_.starts_with("\xFF\xFE") || bytes_.starts_with("\xFE\xFF")) {
      files::malformed("it is in UTF-16; save it as UTF-8");
    }
    if (bytes_.starts_with("\x1F\x8B") || bytes_.starts_with("BZh") ||
        bytes_.starts_with("\xFD"
                           "7zXZ")) {
      files::malformed("it is compressed; unpack it first");
    }
  }

  /// Returns the next line without its ending, or nothing at the end. It is valid until the next call.
  [[nodiscard]] std::optional<std::string_view> next() {
    const std::size_t length = next_length();
    if (at_ == bytes_.size()) return std::nullopt;
    std::string_view line = std::string_view(bytes_).substr(at_, length);
    at_ += length;
    at_ = std::min(bytes_.size(), at_ + (std::string_view(bytes_).substr(at_).starts_with("\r\n") ? 2 : 1));
    ++number_;
    text::take_prefix(line, text::byte_order_mark);  // Files that were joined have one in the middle too.
    return line;
  }

  /// Returns the number of the last line that was returned, counted from 1.
  [[nodiscard]] Index number() const { return number_; }

  [[nodiscard]] std::size_t bytes_read() const { return dropped_ + at_; }

  /// Goes back to the first line. It can do so once.
  void start_again() {
    if (dropped_ > 0) {
      in_.clear();
      if (!in_.seekg(start_)) files::malformed("cannot read it a second time");
      bytes_.clear();
      has_more_ = true;
    }
    holds_all_ = false;
    dropped_ = 0;
    at_ = 0;
    number_ = 0;
  }

 private:
  /// Reads on until the next line and two bytes after it are there, which tells CR from CR LF. Returns its length.
  std::size_t next_length() {
    for (std::size_t length = 0;; read_on()) {
      const std::size_t known = bytes_.size() - at_;
      length += length_to_line_end(std::string_view(bytes_).substr(at_ + length));
      if (length > max_line_bytes) files::malformed("line ", number_ + 1, " is longer than the limit of 128 MiB");
      if (length + 1 < known || !has_more_) return length;
    }
  }

  void read_on() {
    if (!holds_all_) {
      bytes_.erase(0, at_);
      dropped_ += std::exchange(at_, 0);
    } else if (bytes_.size() > max_held_bytes) {
      files::malformed("its first GiB does not show whether the indices count from 0 or from 1; give `first_index`");
    }
    // Growing by half keeps the copying for a very long line in proportion to its length.
    has_more_ = files::read_more(in_, bytes_, std::max(files::step_bytes, bytes_.size() / 2));
  }

  std::istream& in_;
  std::streampos start_;
  bool holds_all_;  // The stream cannot seek, and may yet have to be read again.
  bool has_more_ = true;
  std::string bytes_;
  std::size_t dropped_ = 0;  // So many bytes came before `bytes_`.
  std::size_t at_ = 0;
  Index number_ = 0;
};

}  // namespace limpid::detail::libsvm
