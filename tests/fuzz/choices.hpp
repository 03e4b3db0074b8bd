#pragma once
#include <cstdint>
#include <limpid/core/types.hpp>
#include <string_view>

/// Reads the input as choices. Past its end it always takes the first.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool is_used_up() const { return next_ == bytes_.size(); }

  std::int32_t below(std::int32_t count) {
    return is_used_up() ? 0 : static_cast<std::uint8_t>(bytes_[next_++]) % count;
  }

  /// Mostly the usual value, so that deep trees pass validation.
  template <class T>
  T mostly(T usual, const limpid::List<T>& others) {
    const std::int32_t choice = below(256) - 240;
    return choice < 0 ? usual : others[choice % others.size()];
  }

  template <class T>
  T among(const limpid::List<T>& values) {
    return values[below(static_cast<std::int32_t>(values.size()))];
  }

 private:
  std::string_view bytes_;
  std::size_t next_ = 0;
};
