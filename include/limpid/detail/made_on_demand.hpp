#pragma once
#include <atomic>
#include <memory>

namespace limpid::detail {

/// A value that is made on first use. Threads that come before it is there each make their own, and the first wins.
/// A lock would save that work, but a child forked while another thread held it would wait for ever.
template <class T>
class MadeOnDemand {
 public:
  MadeOnDemand() = default;
  MadeOnDemand(const MadeOnDemand&) = delete;
  MadeOnDemand& operator=(const MadeOnDemand&) = delete;
  ~MadeOnDemand() { delete value_.load(); }

  /// Returns the value. If there is none, `make()` returns one in a `std::unique_ptr`.
  template <class Make>
  [[nodiscard]] T& get(const Make& make) {
    T* present = value_.load();
    if (present != nullptr) return *present;
    std::unique_ptr<T> made = make();
    return value_.compare_exchange_strong(present, made.get()) ? *made.release() : *present;
  }

  /// Gives up ownership of the value, and returns it or null.
  [[nodiscard]] T* release() { return value_.exchange(nullptr); }

 private:
  std::atomic<T*> value_ = nullptr;
};

}  // namespace limpid::detail
