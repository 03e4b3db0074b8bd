#pragma once
#include <atomic>
#include <limpid/detail/made_on_demand.hpp>
#include <memory>
#include <thread>

// What threads share of an explainer, without locks. The child of a `fork` has only the thread that forked, so a lock
// or a `call_once` that another thread was in would stay taken there for ever. With these types, a thread that vanishes
// at any point costs the others some memory or some repeated work, and nothing else.
namespace limpid::detail::tree_shap {

/// Lends each thread a `T` that no other is using. It makes one more only when more threads than ever before hold or
/// seek one at once, since each takes the first that is free.
template <class T>
class Pool {
  struct Entry {
    std::atomic<bool> is_lent = false;
    MadeOnDemand<Entry> next;
    T item;
  };

 public:
  /// Holds an item until the end of its scope.
  class Loan {
   public:
    explicit Loan(Pool& pool) : entry_(pool.take()) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { entry_.is_lent.store(false, std::memory_order_release); }

    [[nodiscard]] T& item() const { return entry_.item; }

   private:
    Entry& entry_;
  };

  /// An item that is still lent belongs to a thread that a fork left behind, perhaps half changed. It is left alone.
  ~Pool() {
    for (Entry* entry = first_.release(); entry != nullptr;) {
      Entry* const next = entry->next.release();
      if (!entry->is_lent) delete entry;
      entry = next;
    }
  }

 private:
  Entry& take() {
    for (MadeOnDemand<Entry>* link = &first_;;) {
      Entry& entry = link->get([] { return std::make_unique<Entry>(); });
      // Looking first keeps the owner's cache line where it is.
      if (!entry.is_lent.load(std::memory_order_relaxed) && !entry.is_lent.exchange(true)) return entry;
      link = &entry.next;
    }
  }

  MadeOnDemand<Entry> first_;
};

/// A cache of one shared value. A reader takes the pointer out for the moment that copying it takes, so another reader
/// can miss, and must be able to do without. `std::atomic<std::shared_ptr>` would not miss, but has a lock inside.
template <class T>
class Latest {
  using Shared = std::shared_ptr<const T>;

 public:
  Latest() = default;
  Latest(const Latest&) = delete;
  Latest& operator=(const Latest&) = delete;
  ~Latest() { delete held_.load(); }

  /// Returns a recently stored value, or null.
  [[nodiscard]] Shared load() {
    constexpr int most_tries = 64;  // This makes a miss rare, and the wait for a reader that has vanished short.
    for (int tries = 0; tries < most_tries && was_stored_; ++tries) {
      if (Shared* const taken = held_.exchange(nullptr)) {
        Shared copy = *taken;
        Shared* vacant = nullptr;
        if (!held_.compare_exchange_strong(vacant, taken)) delete taken;  // A newer value has been stored meanwhile.
        return copy;
      }
      std::this_thread::yield();
    }
    return nullptr;
  }

  void store(Shared value) {
    delete held_.exchange(new Shared(std::move(value)));
    was_stored_ = true;
  }

 private:
  std::atomic<Shared*> held_ = nullptr;
  std::atomic<bool> was_stored_ = false;
};

}  // namespace limpid::detail::tree_shap
