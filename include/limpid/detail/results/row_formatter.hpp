#pragma once
#include <limpid/detail/parallel.hpp>
#include <string>

namespace limpid::detail::results {

/// Turns rows into text on several threads, and hands the text over in the order of the rows. Each task makes one
/// *piece* of consecutive rows, and a *wave* of pieces is handed over before the next begins.
LIMPID_DEFERRED
class RowFormatter {
 public:
  using Format = std::function<void(std::string& out, Index row)>;

  explicit RowFormatter(int threads) : execution_{.threads = threads} {}

  void run(Index rows, const Format& format, const std::function<void(std::string_view)>& take) {
    const Index pieces = ceil_div(rows, rows_per_piece);
    const Index wave = pieces_per_worker * worker_count(execution_, pieces);
    if (texts_.size() < wave) texts_.resize(wave);
    for (Index first = 0; first < pieces; first += wave) {
      const Index count = std::min(wave, pieces - first);
      const auto make_piece = [&](Index i, Index /*worker*/) {
        // The string is filled on the stack, since neighbours in the list would share a cache line.
        std::string text = std::move(texts_[i]);
        text.clear();
        const Index begin = (first + i) * rows_per_piece;
        for (Index row = begin; row < std::min(rows, begin + rows_per_piece); ++row) format(text, row);
        texts_[i] = std::move(text);
      };
      parallel_for(count, execution_, make_piece, seconds_per_piece * static_cast<double>(count));
      for (Index i = 0; i < count; ++i) take(texts_[i]);
    }
  }

 private:
  static constexpr Index rows_per_piece = 64;  // Larger pieces cost less to hand out, and balance worse.

  // Larger waves start threads less often, and smaller ones are still in the cache when they are handed over.
  static constexpr Index pieces_per_worker = 32;

  static constexpr double seconds_per_piece = 1e-4;  // A rough figure, which only keeps short jobs on one thread.

  Execution execution_;
  List<std::string> texts_;  // They keep their memory from wave to wave.
};

}  // namespace limpid::detail::results
