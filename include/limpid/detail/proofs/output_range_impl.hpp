#pragma once
#include <limpid/detail/proofs/subject.hpp>
#include <limpid/proofs/output_range.hpp>

// subject.hpp says how the engine works, and defines its words.
namespace limpid {
namespace detail::proofs {

/// Finds one end of the range. It works on *heights*: predictions, negated for the lower end. The subject must outlive
/// it.
LIMPID_DEFERRED
class Climb {
 public:
  Climb(const Subject<>& subject, Index output, double sign)
      : subject_(subject),
        output_(output),
        sign_(sign),
        has_direction_(subject.link.direction_of(output) != Direction::any),
        row_(subject.first_row()),
        best_(height_of(row_)) {
    if (!has_direction_) {
      ceiling_ = sign > 0 ? 1 : 0;  // The link is softmax.
      return;
    }
    const Range sums = subject.link.sizes().range(output);
    ceiling_ = std::max(height_at(sums.lower), height_at(sums.upper));
  }

  /// Most searches end within half of the effort. Otherwise the rest goes into ruling out heights nearer the ceiling,
  /// which is easier.
  void run(boxes::Effort& effort) {
    constexpr int bisections = 8;
    double too_hard = best_;
    for (int i = 0; i <= bisections && best_ < ceiling_; ++i) {
      const double level = i == 0 ? best_ : std::midpoint(std::max(too_hard, best_), ceiling_);
      boxes::Effort part = effort.part(effort.left() / (i == 0 ? 2 : 3));
      const double ceiling = search_above(level, part);
      effort.spend(part.used());
      if (ceiling > std::max(level, best_)) too_hard = level;
      ceiling_ = std::min(ceiling_, ceiling);
    }
  }

  [[nodiscard]] const cases::Point& row() const { return row_; }
  [[nodiscard]] double reached() const { return sign_ * best_; }
  [[nodiscard]] double bound() const { return sign_ * std::max(best_, ceiling_) + 0.0; }

 private:
  [[nodiscard]] double height_of(const cases::Point& row) const { return sign_ * subject_.predict(row)[output_]; }
  [[nodiscard]] double height_at(double sum) const { return sign_ * subject_.link.prediction_at(output_, sum); }

  /// Says what it takes to be higher than both the level and the best row.
  [[nodiscard]] boxes::Alternatives above(double level) const {
    const double least = std::nextafter(std::max(level, best_), infinity);
    const auto found = subject_.link.within(output_, sign_ > 0 ? Range{least, infinity} : Range{-infinity, -least});
    if (!found) subject_.refuse_link();
    return *found;
  }

  /// Looks for ever higher rows above a level, and returns a height that no row exceeds.
  double search_above(double level, boxes::Effort& effort) {
    double ceiling = level;
    const cases::Point start = row_;
    for (Index a = 0; a < above(level).size() && best_ < ceiling_; ++a) {
      const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) {
        const cases::Point row = boxes::row_at(subject_.axes, find.cells, start);
        const double height = height_of(row);
        if (height <= best_) return has_direction_;
        best_ = height;
        row_ = row;
        raise(goal, above(level), a);
        return has_direction_;  // Behind softmax, other classes' trees may lift the same point further.
      };
      const boxes::Conjunction conjunction = above(level)[a];
      const boxes::Outcome outcome =
          boxes::StagedSearch<>(boxes::Forest::of(subject_.trees), subject_.axes, start, conjunction)
              .climb(judge, effort);
      if (!outcome.is_complete) ceiling = std::max(ceiling, ceiling_after(outcome, conjunction));
    }
    return std::max(ceiling, best_);
  }

  /// The inequalities for a higher level have the same weights, unless they have vanished at the end of the link's
  /// range.
  void raise(boxes::Goal& goal, const boxes::Alternatives& harder, Index a) const {
    goal.is_over = best_ >= ceiling_;
    for (Index i = 0; a < harder.size() && i < std::min(goal.inequalities.size(), harder[a].size()); ++i) {
      boxes::Inequality& own = goal.inequalities[i];
      if (own.weights == harder[a][i].weights) own.least = std::max(own.least, harder[a][i].least);
    }
  }

  [[nodiscard]] double ceiling_after(const boxes::Outcome& outcome, const boxes::Conjunction& conjunction) const {
    if (!has_direction_) return ceiling_;
    const Range sums = subject_.link.sizes().range(output_);
    return height_at(std::clamp(conjunction.front().weights[output_] * outcome.ceiling, sums.lower, sums.upper));
  }

  const Subject<>& subject_;
  Index output_;
  double sign_;
  bool has_direction_;
  cases::Point row_;
  double best_;
  double ceiling_ = infinity;
};

LIMPID_ENTRY
OutputRange output_range(const ModelRef& model, const Box& box, const OutputRangeOptions& options) {
  const ProofOptions all{options.output, box, options.effort, options.schema, options.execution};
  Subject<> subject("output_range", model, all);
  const Index output = subject.rules().output(options.output);
  if (subject.link.contrasts(output).empty()) subject.refuse_link();
  Climb<> down(subject, output, -1);
  Climb<> up(subject, output, 1);
  boxes::Effort half = subject.effort.part(options.effort / 2);
  down.run(half);
  subject.effort.spend(half.used());
  up.run(subject.effort);

  OutputRange result{.reached = {down.reached(), up.reached()}, .bounds = {down.bound(), up.bound()}, .output = output};
  result.is_exact = down.bound() == down.reached() && up.bound() == up.reached();
  result.witness = witness_of(down.row(), up.row());
  result.players = subject.players;
  result.about = subject.finish("Output range", {});
  return result;
}

}  // namespace detail::proofs

LIMPID_ENTRY
List<double> OutputRange::witness_values(const FeatureKey& key) const {
  return detail::proofs::witness_column(witness, players, key);
}

LIMPID_ENTRY
std::string OutputRange::sentence() const {
  using detail::concat;
  using detail::proofs::from_to_text;
  const std::string start = concat("Within the box, ", detail::proofs::output_text(about, output));
  if (!is_exact) {
    return concat(start, " goes at least ", from_to_text(reached.lower, reached.upper), ", and at most ",
                  from_to_text(bounds.lower, bounds.upper), '.');
  }
  if (reached.lower == reached.upper) {
    return concat(start, " is always ", detail::text::rounded(reached.lower, detail::text::value_digits), '.');
  }
  return concat(start, " goes ", from_to_text(reached.lower, reached.upper), '.');
}

}  // namespace limpid
