#pragma once
#include <stdexcept>

namespace limpid {

/// The base of everything that limpid throws. A model's own exceptions pass through unchanged.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or option that cannot be used.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A model answered with the wrong shape, or with a value that is not finite.
class ModelError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be opened, understood or written.
class FileError : public Error {
 public:
  using Error::Error;
};

/// The caller raised `Execution::cancel`.
class Cancelled : public Error {
 public:
  /// The message is always the same.
  Cancelled() : Error("limpid: cancelled by the caller") {}
};

}  // namespace limpid
