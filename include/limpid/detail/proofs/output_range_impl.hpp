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

  void run(boxes::Effort& effort) {
    double unsearched = -infinity;  // No row that a search has left out is higher.
    for (Index a = 0; best_ < ceiling_ && a < above(best_).size(); ++a) {
      boxes::Effort part = effort.part(effort.left() / (above(best_).size() - a));
      unsearched = std::max(unsearched, search(a, part));
      effort.spend(part.used());
    }
    ceiling_ = std::min(ceiling_, unsearched);
  }

  [[nodiscard]] const cases::Point& row() const { return row_; }
  [[nodiscard]] double reached() const { return sign_ * best_; }
  [[nodiscard]] double bound() const { return sign_ * std::max(best_, ceiling_) + 0.0; }

 private:
  [[nodiscard]] double height_of(const cases::Point& row) const { return sign_ * subject_.predict(row)[output_]; }
  [[nodiscard]] double height_at(double sum) const { return sign_ * subject_.link.prediction_at(output_, sum); }

  /// Says what it takes to be higher than a level.
  [[nodiscard]] boxes::Alternatives above(double level) const {
    const double least = std::nextafter(level, infinity);
    const auto found = subject_.link.within(output_, sign_ > 0 ? Range{least, infinity} : Range{-infinity, -least});
    if (!found) subject_.refuse_link();
    return *found;
  }

  /// Looks for ever higher rows that meet one of the alternatives, and returns a height that none of them exceeds.
  double search(Index a, boxes::Effort& effort) {
    const cases::Point start = row_;
    const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) {
      const cases::Point row = boxes::row_at(subject_.axes, find.cells, start);
      const double height = height_of(row);
      if (height <= best_) return has_direction_;
      best_ = height;
      row_ = row;
      raise(goal, above(best_), a);
      return has_direction_;  // Behind softmax, other classes' trees may lift the same point further.
    };
    const boxes::Conjunction conjunction = above(best_)[a];
    const boxes::Outcome outcome =
        boxes::StagedSearch<>(boxes::Forest::of(subject_.trees), subject_.axes, start, conjunction)
            .climb(judge, effort);
    return outcome.is_complete || best_ >= ceiling_ ? best_ : ceiling_after(outcome, conjunction.front(), a);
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

  /// Turns the ceiling of a search, which is about its first inequality, into a height.
  [[nodiscard]] double ceiling_after(const boxes::Outcome& outcome, const boxes::Inequality& first, Index a) const {
    if (has_direction_) {
      const Range sums = subject_.link.sizes().range(output_);
      return height_at(std::clamp(first.weights[output_] * outcome.ceiling, sums.lower, sums.upper));
    }
    const auto may_be_exceeded = [&](double level) {
      const boxes::Alternatives needs = above(level);
      return a < needs.size() &&
             (needs[a].front().weights != first.weights || needs[a].front().least <= outcome.ceiling);
    };
    if (may_be_exceeded(ceiling_) || !may_be_exceeded(best_)) return ceiling_;
    return std::nextafter(math::last_where(best_, ceiling_, may_be_exceeded), infinity);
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
