#pragma once
#include <limpid/core/errors.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/json/utf8.hpp>

// This folder holds what all readers and writers of files share.
//
//   complaints.hpp    carries a fault from where it is found to the caller, as a FileError
//   reading.hpp       opens a file and reads its bytes
//   path_text.hpp     spells a path for a message
//   system_error.hpp  gives the reason why the system refused a file
//   output_paths.hpp  finds where a path leads, and descriptor.hpp wraps the system calls for writing
//   replacement.hpp   collects a file's bytes, and then puts them in the target's place
//   plain_replacement.hpp  does so on systems without POSIX
//   file_impl.hpp     defines the functions of io/file.hpp, and names_impl.hpp those of io/names.hpp
//
// A *complaint* is a `Malformed` exception. Its text is a clause about the file, such as "it is empty". Code on the way
// up may put a place in front, such as "tree 3: ", and `reading` finally adds the function's name and the file's.
namespace limpid::detail::files {

class Malformed : public Error {
 public:
  using Error::Error;
};

LIMPID_COLD [[noreturn]] inline void throw_malformed(std::initializer_list<TextPart> parts) {
  throw Malformed(joined(parts));
}

/// Throws a complaint made of these texts and numbers.
template <class... Parts>
[[noreturn]] void malformed(const Parts&... parts) {
  throw_malformed({TextPart(parts)...});
}

/// Returns a piece of the file for a message: in quotes, shortened, and with nothing that could upset a terminal.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string in_quotes(std::string_view text) {
  constexpr std::size_t most_bytes = 60;  // This is enough to recognise a cell, and leaves the message one line.
  std::string shown(text.substr(0, most_bytes));
  if (text.size() > most_bytes) shown += "...";
  return json::json_string(shown);
}

/// Returns the first few texts for a message, as `"a", "b" and 7 more`.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string some_of(const List<std::string>& texts) {
  constexpr Index most_listed = 8;  // More would bury the message.
  std::string listed;
  for (Index i = 0; i < std::min(texts.size(), most_listed); ++i) {
    listed += concat(i > 0 ? ", " : "", in_quotes(texts[i]));
  }
  if (texts.size() > most_listed) listed += concat(" and ", texts.size() - most_listed, " more");
  return listed;
}

/// Returns an error's message without the name of the function that threw it.
[[nodiscard]] inline std::string_view cause_of(const Error& error) {
  constexpr std::string_view end_of_function = ": ";
  const std::string_view message = error.what();
  return message.substr(message.find(end_of_function) + end_of_function.size());
}

/// Returns what `work` returns. It builds or calls a model from the file, so the model's errors become complaints.
template <class Work>
auto complaining(const Work& work) {
  try {
    return work();
  } catch (const InvalidArgument& error) {
    malformed(cause_of(error));
  } catch (const ModelError& error) {
    malformed(cause_of(error));
  }
}

/// Throws the exception that is being handled again. A complaint becomes a `FileError` about `source`, and so does an
/// `InvalidArgument`, with which a `Schema` or a `TreeEnsemble` refuses what the file holds.
LIMPID_DEFERRED
LIMPID_COLD [[noreturn]] void rethrow_about(const char* function, std::string_view source) {
  try {
    throw;
  } catch (const Malformed& error) {
    fail<FileError>(function, source, ": ", error.what());
  } catch (const InvalidArgument& error) {
    fail<FileError>(function, source, ": ", cause_of(error));
  }
}

/// Returns what `read` returns, or reports its complaint as a `FileError` about `source`.
template <class Read>
auto reading(const char* function, std::string_view source, const Read& read) {
  try {
    return read();
  } catch (const Error&) {
    rethrow_about(function, source);
  }
}

}  // namespace limpid::detail::files
