#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <memory>
#include <span>

// lime_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::lime {

/// The offset of a sample that has left the case's state. One that is in it has 0.
inline constexpr double left_state = -1;

/// A number for every sample. Copies share the numbers, and so can lists that start at different places in them.
struct DenseValues {
  std::shared_ptr<const List<double>> pool{};
  Index first = 0;

  [[nodiscard]] bool empty() const { return pool == nullptr; }
  [[nodiscard]] const double* data() const { return pool->data() + first; }
};

LIMPID_DEFERRED
[[nodiscard]] DenseValues dense(List<double> values) {
  return {.pool = std::make_shared<const List<double>>(std::move(values))};
}

/// A number for some of the samples.
struct SparseValues {
  List<std::int32_t> samples{};  ///< They rise.
  List<double> values{};

  [[nodiscard]] Index size() const { return samples.size(); }

  void resize(Index count) {
    samples.resize(count);
    values.resize(count);
  }

  void add(Index sample, double value) {
    samples.push_back(static_cast<std::int32_t>(sample));
    values.push_back(value);
  }

  /// Calls `visit(i, value)` for each entry among the `count` samples from `first` on, which `i` counts from 0.
  template <class Visit>
  void visit(Index first, Index count, const Visit& visit) const {
    Index at = std::lower_bound(samples.begin(), samples.end(), first) - samples.begin();
    for (; at < size() && samples[at] < first + count; ++at) visit(samples[at] - first, values[at]);
  }
};

/// One column of the regression. Its offsets are the sum of a dense and a sparse part, of which either may be empty.
struct Term {
  Index player = 0;  ///< The position in the result that it belongs to.
  DenseValues dense{};
  SparseValues sparse{};
  double reference = 0;  ///< Its offset at the reference of the contributions.
  bool is_slope = true;  ///< Its coefficient is reported as a slope. Otherwise it makes a jump.

  /// It is a spread that was drawn evenly, and its sparse part only cancels the dense one. Only such have controls.
  bool is_even_spread = false;

  /// Returns how large a coefficient looks in the result.
  [[nodiscard]] double size(double coefficient) const {
    return std::abs(is_slope ? coefficient : coefficient * reference);
  }

  /// Writes the offsets of `count` samples from `first` on, `stride` places apart.
  void write(Index first, Index count, double* out, Index stride) const {
    const double* const from = dense.empty() ? nullptr : dense.data() + first;
    for (Index i = 0; i < count; ++i) out[i * stride] = from == nullptr ? 0 : from[i];
    sparse.visit(first, count, [&](Index i, double value) { out[i * stride] += value; });
  }
};

/// The samples as the surrogate sees them. A sampler makes it, and the model's answers fill in `changes`.
struct Neighbourhood {
  LIMPID_DEFERRED
  explicit Neighbourhood(Index samples) : log_weights(samples, 0.0) {}

  [[nodiscard]] Index samples() const { return log_weights.size(); }

  List<Term> terms;
  List<double> log_weights;  ///< The logarithm of the kernel's weight for each sample.
  List<double> changes;      ///< Each sample's prediction less the case's.
  double normal_sd = 1;
};

/// Up to this many terms, the regression is solved from its cross products, whose cost grows with the square of the
/// terms. Beyond it a few dozen passes over the samples are cheaper.
inline constexpr Index most_direct_terms = 1024;

/// Samples of equal weight need only a dozen passes, which pay from this many terms on.
inline constexpr Index most_direct_even_terms = 512;

/// Returns the logarithm of the kernel exp(-distance^2 / 2 width^2).
[[nodiscard]] inline double log_kernel(double distance, double width) { return -math::square(distance / width) / 2; }

}  // namespace limpid::detail::lime
