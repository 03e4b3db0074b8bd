#pragma once
#include <array>
#include <limpid/detail/maps/shape.hpp>
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/pipeline/encoder.hpp>

// Follows all the values of a source through a chain, exactly. encoder.hpp defines the words.
namespace limpid::detail::pipeline {

[[nodiscard]] inline double just_above(double x) { return x < infinity ? trees::stepped_up(x, 1) : x; }
[[nodiscard]] inline double just_below(double x) { return -just_above(-x); }

/// The source's values from `first` to `last`, both included, and what the chain makes of those two.
struct Stretch {
  double first = -infinity;
  double last = infinity;
  double at_first = -infinity;
  double at_last = infinity;
  /// The map whose domain these values leave, unless a later one takes the NaN that it gives.
  const ValueMap* refused_by = nullptr;

  [[nodiscard]] bool is_flat() const { return is_same_value(at_first, at_last); }
};

/// A chain's maps, from its source on. It refers to the encoder's.
LIMPID_DEFERRED
class Chain {
 public:
  Chain(const Encoder<>& encoder, Index slot) {
    for (const Slot* link = &encoder.all_slots()[slot];; link = &encoder.all_slots()[link->inputs[0]]) {
      for (Index i = link->maps.size() - 1; i >= 0; --i) maps_.push_back(&link->maps[i]);
      if (link->inputs.empty()) break;
    }
    std::reverse(maps_.begin(), maps_.end());
  }

  [[nodiscard]] const List<const ValueMap*>& maps() const { return maps_; }

  void extend(const ValueMap& map) { maps_.push_back(&map); }

  [[nodiscard]] double operator()(double x) const {
    for (const ValueMap* const map : maps_) x = maps::mapped(*map, x, maps::Keys::sorted);
    return x;
  }

  /// Cuts a stretch wherever the chain goes from at most one of the rising `bounds` to above it, or back, and hands
  /// each part to `take`, in the order of the source's values.
  template <class Take>
  void cut(Stretch rest, const List<double>& bounds, const Take& take) const {
    if (rest.is_flat()) return take(rest);
    const bool rises = rest.at_first < rest.at_last;
    const auto position = [&](double y) { return std::lower_bound(bounds.begin(), bounds.end(), y) - bounds.begin(); };
    const Index start = position(rest.at_first);
    const Index crossed = std::abs(position(rest.at_last) - start);
    for (Index i = 0; i < crossed; ++i) {
      const double bound = bounds[rises ? start + i : start - 1 - i];
      if ((rest.at_first <= bound) != rises) continue;  // It has jumped over this bound and the one before at once.
      take(split_off(rest, rough_source(bound), [&](double y) { return (y <= bound) == rises; }));
    }
    take(rest);
  }

  /// Returns the part of a stretch in which `is_before` holds for what the chain makes of a value, and leaves what
  /// follows in `rest`. Neither part may be empty. The `guess` at the boundary is as for `last_near`.
  template <class Test>
  [[nodiscard]] Stretch split_off(Stretch& rest, double guess, const Test& is_before) const {
    Stretch front = rest;
    front.at_last = rest.at_first;
    rest.at_first = rest.at_last;
    // The last values that the search tries on the two sides are the two new ends.
    front.last = last_near(rest, guess, [&](double x) {
      const double y = (*this)(x);
      const bool is_in_front = is_before(y);
      front.at_last = is_in_front ? y : front.at_last;
      rest.at_first = is_in_front ? rest.at_first : y;
      return is_in_front;
    });
    rest.first = just_above(front.last);
    return front;
  }

 private:
  [[nodiscard]] double rough_source(double y) const {
    for (Index i = maps_.size() - 1; i >= 0; --i) y = maps::rough_inverse(*maps_[i], y);
    return y;
  }

  /// Bisects, but first tries ever wider brackets around a guess. A good guess saves nine steps in ten, and a bad one,
  /// or NaN, changes nothing.
  template <class Test>
  [[nodiscard]] static double last_near(const Stretch& stretch, double guess, const Test& holds) {
    double low = stretch.first;
    double high = stretch.last;
    // As shares of the guess, these run from its last bit or two to a few gaps between floats.
    constexpr std::array reaches{0.0, 0x1p-52, 0x1p-50, 0x1p-48, 0x1p-44, 0x1p-36, 0x1p-20};
    for (const double share : reaches) {
      const double reach = std::abs(guess) * share;
      for (const double x : {guess - reach, just_above(guess + reach)}) {
        if (!(x > low && x < high)) continue;
        if (holds(x)) {
          low = x;
        } else {
          high = x;
        }
      }
      if (low >= guess - reach && high <= just_above(guess + reach)) break;
    }
    return math::last_where(low, high, holds);
  }

  List<const ValueMap*> maps_;
};

/// Returns the bounds that set each of the rising points apart from its neighbours on both sides.
[[nodiscard]] inline List<double> bounds_around(const List<double>& points) {
  List<double> bounds;
  for (const double point : points) bounds.insert(bounds.end(), {just_below(point), point});
  return bounds;
}

/// Finds the stretches of chains, each slot's once.
LIMPID_DEFERRED
class StretchFinder {
 public:
  explicit StretchFinder(const Encoder<>& encoder) : encoder_(encoder), found_(encoder.all_slots().size()) {}

  /// Returns the stretches of a chain that has a source, in rising order and without gaps. Returns null once the steps
  /// have proved too intricate, as maps that zigzag can, each of which multiplies the stretches.
  [[nodiscard]] const List<Stretch>* stretches_of(Index slot) {
    List<Index> pending;
    Index at = slot;
    for (; at >= encoder_.sources() && found_[at].empty(); at = encoder_.all_slots()[at].inputs[0])
      pending.push_back(at);
    if (found_[at].empty()) found_[at] = {Stretch{}};
    Chain<> chain(encoder_, at);
    for (auto next = pending.rbegin(); next != pending.rend(); at = *next++) {
      List<Stretch> stretches = found_[at];
      for (const ValueMap& map : encoder_.all_slots()[*next].maps) {
        if (!advance(stretches, chain, map)) return nullptr;
      }
      work_left_ -= stretches.size() * cost_of_keeping;
      found_[*next] = std::move(stretches);
    }
    return &found_[slot];
  }

 private:
  static constexpr Index most_work = Index{1} << 26;  // In maps applied to stretches. That is a few seconds.
  static constexpr Index cost_of_keeping = 16;        // So no more than 160 MB of stretches are kept,
  static constexpr Index most_stretches = most_work / cost_of_keeping;  // or under way.

  /// Takes the stretches of `chain` through one more map. Returns false if there is no work left for that.
  [[nodiscard]] bool advance(List<Stretch>& stretches, Chain<>& chain, const ValueMap& map) {
    const List<double> bounds = bounds_around(maps::turning_points(map));
    List<Stretch> parts;
    for (const Stretch& stretch : stretches) {
      if (work_left_ < 0 || parts.size() > most_stretches) return false;
      const Index cost = stretch.is_flat() ? 1 : 1 + chain.maps().size() * cost_of_keeping;
      chain.cut(stretch, bounds, [&](const Stretch& part) {
        work_left_ -= cost;
        parts.push_back(part);
      });
    }
    chain.extend(map);
    stretches.clear();
    for (const Stretch& part : parts) append_mapped(stretches, part, chain);
    return true;
  }

  /// Applies the chain's last map to a stretch on which it does not turn, and sets apart what is outside its domain.
  static void append_mapped(List<Stretch>& stretches, Stretch stretch, const Chain<>& chain) {
    const ValueMap& map = *chain.maps().back();
    const bool was_missing = std::isnan(stretch.at_first);
    const bool takes_missing =
        map.kind == MapKind::lookup || (map.kind == MapKind::replace && std::isnan(map.numbers[0]));
    if (takes_missing) stretch.refused_by = nullptr;
    stretch.at_first = maps::mapped(map, stretch.at_first, maps::Keys::sorted);
    stretch.at_last = maps::mapped(map, stretch.at_last, maps::Keys::sorted);
    const auto append = [&](Stretch part) {
      if (std::isnan(part.at_first) && !was_missing && maps::is_partial(map)) part.refused_by = &map;
      Stretch* const before = stretches.empty() ? nullptr : &stretches.back();
      const bool are_flat = before != nullptr && before->is_flat() && part.is_flat();
      if (are_flat && is_same_value(before->at_last, part.at_first) && before->refused_by == part.refused_by) {
        before->last = part.last;
      } else {
        stretches.push_back(part);
      }
    };
    if (const bool starts_outside = std::isnan(stretch.at_first); starts_outside != std::isnan(stretch.at_last)) {
      append(chain.split_off(stretch, /*guess=*/missing, [&](double y) { return std::isnan(y) == starts_outside; }));
    }
    append(stretch);
  }

  const Encoder<>& encoder_;
  List<List<Stretch>> found_;
  Index work_left_ = most_work;
};

}  // namespace limpid::detail::pipeline
