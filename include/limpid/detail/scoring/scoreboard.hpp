#pragma once
#include <limpid/detail/scoring/scorer.hpp>
#include <limpid/global/quality.hpp>

// Every metric that suits a subject. subject.hpp says how the engine works.
namespace limpid::detail::scoring {

/// The subject must outlive it. `predictions` hold every output, for every counted row.
LIMPID_DEFERRED
class Scoreboard {
 public:
  explicit Scoreboard(const Subject<>& subject) : output_(subject.request().output) {
    const Formula usual = subject.default_metric().formula;
    for (const BuiltinMetric& metric : subject.suitable_metrics()) {
      if (metric.formula == usual) chief_ = scorers_.size();
      scorers_.emplace_back(subject, metric);
    }
  }

  /// Returns the scorer of the default metric.
  [[nodiscard]] const Scorer<>& chief() const { return scorers_[chief_]; }

  [[nodiscard]] Quality of_all(const Matrix& predictions, About about) const {
    const Matrix chosen = output_ ? Matrix(predictions.col(*output_)) : Matrix();
    Quality result = blank(std::move(about));
    for (const Scorer<>& scorer : scorers_) {
      result.metrics.emplace_back(scorer.metric().name, scorer(output_ ? chosen : predictions));
    }
    return result;
  }

  /// Leaves out the metrics that these rows cannot give.
  [[nodiscard]] Quality of_some(const List<Index>& some, const Matrix& predictions, About about) const {
    Matrix chosen = DataView(predictions).gather(some);
    if (output_) chosen = Matrix(chosen.col(*output_));
    Quality result = blank(std::move(about));
    for (const Scorer<>& scorer : scorers_) {
      const double value = scorer.of_some(some, chosen);
      if (!std::isnan(value)) result.metrics.emplace_back(scorer.metric().name, value);
    }
    return result;
  }

 private:
  [[nodiscard]] Quality blank(About about) const {
    about.meaning = chief().meaning();
    return {.cutoff = scorers_.front().cutoff(), .about = std::move(about)};  // `accuracy` comes first if it suits.
  }

  std::optional<Index> output_;
  List<Scorer<>> scorers_;
  Index chief_ = 0;
};

}  // namespace limpid::detail::scoring
