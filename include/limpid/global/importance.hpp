#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/players.hpp>
#include <limpid/core/random.hpp>
#include <limpid/core/result.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/global/metrics.hpp>

namespace limpid {

/// How the error after a shuffle is compared with the error before. A score's error is 1 minus the score.
enum class Comparison { difference, ratio };

struct ImportanceOptions {
  Index repeats = 10;
  Comparison comparison = Comparison::difference;

  /// Above 0, each feature is shuffled only among rows in the same one of this many quantile bins of its most
  /// correlated relative. It then scores what it adds to that relative.
  Index conditional_bins = 0;
  std::optional<Index> output{};  ///< Scores only this output of the model.
  Values weights{};
  std::uint64_t seed = 0;
  Schema schema{};  ///< The model's own by default. Each of its groups is shuffled as one.
  Execution execution{};
};

/// One entry of an `Importance`.
struct FeatureImportance {
  double mean = 0;
  double sd = 0;
  Index relative = -1;
};

/// Larger always means more important. A feature that the model never reads has exactly 0, or a ratio of exactly 1.
struct Importance {
  Players players{};  ///< What each entry belongs to: a name, and the columns that were shuffled.
  List<double> mean{};
  List<double> sd{};        ///< Over the repeats.
  Matrix repeats{};         ///< One row per feature, one column per repeat.
  double baseline = 0;      ///< The metric without any shuffle.
  List<Index> relatives{};  ///< Of the conditional variant: the column within whose bins each was shuffled, or -1.
  About about{};

  /// Returns the entry of a feature, by its column number or name, or of a group, by its name.
  /// @throws InvalidArgument if there is no such entry.
  [[nodiscard]] FeatureImportance operator[](const FeatureKey& feature) const {
    const Index position = players.position(feature);
    return {.mean = mean[position], .sd = sd[position], .relative = relatives.empty() ? -1 : relatives[position]};
  }
};

namespace detail::importance {

/// Draws, for each row, the row whose values it takes. Without bins, all features share a repeat's shuffle, so that
/// the differences between them carry less noise.
LIMPID_DEFERRED
class Shuffles {
 public:
  using Donors = List<std::int32_t>;

  Shuffles(DataView data, const Players& players, const ImportanceOptions& options) : data_(data), options_(options) {
    if (options.conditional_bins == 0) return;
    const Matrix correlated = correlation::pearson_matrix(data, serial(options.execution));
    for (Index p = 0; p < players.size(); ++p) {
      double strongest = 0;
      relatives.push_back(-1);
      for (const Index member : players[p].features) {
        for (Index other = 0; other < data.cols(); ++other) {
          const double strength = std::abs(correlated.data()[member * data.cols() + other]);
          if (players.holding(other) != p && strength > strongest) {
            strongest = strength;
            relatives[p] = other;
          }
        }
      }
    }
  }

  /// Shuffles with the same key are the same.
  [[nodiscard]] std::pair<Index, Index> key(Index repeat, Index player) const {
    return {repeat, relatives.empty() ? -1 : relatives[player]};
  }

  [[nodiscard]] Donors draw(std::pair<Index, Index> key) const {
    Random random = Random(options_.seed, "permutation importance", key.first).fork(key.second);
    Donors donors(data_.rows());
    if (key.second < 0) {
      std::iota(donors.begin(), donors.end(), 0);
      random.shuffle(donors);
      return donors;
    }
    for (const Donors& bin : bins_of(key.second)) {
      Donors shuffled = bin;
      random.shuffle(shuffled);
      for (Index i = 0; i < bin.size(); ++i) donors[bin[i]] = shuffled[i];
    }
    return donors;
  }

  List<Index> relatives;

 private:
  /// The rows of each bin, and last those where the column is missing.
  [[nodiscard]] List<Donors> bins_of(Index column) const {
    const List<double> values = data_.column(column);
    List<double> edges = math::quantile_edges(math::sorted(math::finite_values(values)),
                                              std::min(options_.conditional_bins, data_.rows()));
    if (edges.size() > 2 &&
        std::count(values.begin(), values.end(), edges[0]) * options_.conditional_bins < values.size()) {
      edges.erase(edges.begin());
    }
    List<Donors> bins(edges.size() + 2);
    for (std::int32_t row = 0; row < values.size(); ++row) {
      bins[std::isnan(values[row]) ? bins.size() - 1 : math::count_below(edges, values[row])].push_back(row);
    }
    return bins;
  }

  DataView data_;
  const ImportanceOptions& options_;
};

/// Scores the shuffles in waves, as many at once as have room for their predictions.
LIMPID_DEFERRED
class ShuffleScorer {
 public:
  ShuffleScorer(const call::ModelCalls<>& model, const Players& players, const Shuffles<>& shuffles,
                const ImportanceOptions& options)
      : model_(model),
        players_(players),
        shuffles_(shuffles),
        options_(options),
        variations_(model, model.data()),
        first_output_(options.output ? checked_index(model.function(), "output", *options.output, model.outputs()) : 0),
        outputs_(options.output ? 1 : model.outputs()) {}

  /// Entry 0 is without a shuffle; then come the players of each repeat.
  [[nodiscard]] List<double> scores(const std::function<double(const Matrix&)>& metric) {
    List<double> scores(1 + options_.repeats * players_.size());
    const Index room = std::max<Index>(1, (Index{96} << 20) / (model_.data().rows() * (8 * outputs_ + 4)));
    const Index waves = ceil_div(scores.size(), room);
    for (Index wave = 0; wave < waves; ++wave) {
      const Execution execution = nth_stage(options_.execution, wave, waves);
      const Index first = wave * scores.size() / waves;
      predictions_.resize((wave + 1) * scores.size() / waves - first);
      draw(first, stage(execution, 0, 0.1));
      predict(first, stage(execution, 0.1, 0.8));
      parallel_for(predictions_.size(), stage(execution, 0.8, 1),
                   [&](Index i, Index /*worker*/) { scores[first + i] = metric(predictions_[i]); });
    }
    return scores;
  }

 private:
  [[nodiscard]] std::pair<Index, Index> key(Index entry) const {
    const Index shuffle = std::max<Index>(0, entry - 1);
    return shuffles_.key(shuffle / players_.size(), shuffle % players_.size());
  }

  void draw(Index first, const Execution& execution) {
    List<std::pair<Index, Index>> keys;
    donors_of_.clear();
    for (Index i = 0; i < predictions_.size(); ++i) {
      if (keys.empty() || keys.back() != key(first + i)) keys.push_back(key(first + i));
      donors_of_.push_back(keys.size() - 1);
    }
    donors_.resize(keys.size());
    parallel_for(keys.size(), execution, [&](Index i, Index /*worker*/) { donors_[i] = shuffles_.draw(keys[i]); });
  }

  void predict(Index first_entry, const Execution& execution) {
    const DataView data = model_.data();
    for (Matrix& predictions : predictions_) predictions.resize(data.rows(), outputs_);
    const auto visit = [&](effects::VariedBlock<>& block, Index /*stripe*/, Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        const Index entry = first_entry + i;
        const std::int32_t* const donors = donors_[donors_of_[i]].data();
        const auto features = entry == 0 ? std::span<const Index>() : players_[(entry - 1) % players_.size()].features;
        const Matrix& answers =
            block.with(features, [data, donors](Index row, Index feature) { return data(donors[row], feature); });
        double* out = &predictions_[i](block.first(), 0);
        if (outputs_ == answers.cols()) std::copy_n(answers.data(), answers.size(), out);
        for (Index row = 0; outputs_ < answers.cols() && row < block.rows(); ++row) {
          *out++ = answers(row, first_output_);
        }
      }
    };
    variations_.run(predictions_.size(), visit, execution);
  }

  const call::ModelCalls<>& model_;
  const Players& players_;
  const Shuffles<>& shuffles_;
  const ImportanceOptions& options_;
  effects::Variations<> variations_;
  Index first_output_;
  Index outputs_;
  List<Shuffles<>::Donors> donors_;
  List<Index> donors_of_;
  List<Matrix> predictions_;
};

LIMPID_DEFERRED
Importance permutation_importance(const ModelRef& erased, DataView data, const Values& labels, const Metric& metric,
                                  const ImportanceOptions& options) {
  const char* const function = "permutation_importance";
  const call::ModelCalls<> model(function, erased, data, options.schema);
  require_one_per_row(function, "labels", labels, data.rows());
  require_at_least(function, "repeats", options.repeats, 1);
  require_at_least(function, "conditional_bins", options.conditional_bins, 0);
  if (data.rows() > std::numeric_limits<std::int32_t>::max()) {
    fail(function, data.rows(), " rows are above the limit of 2^31");
  }
  const List<double> weights = weight_shares(function, options.weights, data.rows());
  metric.check_labels(labels, weights);

  const Players players = Players::grouped(model.schema(), data.cols());
  const Shuffles<> shuffles(data, players, options);
  const List<double> scores = ShuffleScorer(model, players, shuffles, options).scores([&](const Matrix& predictions) {
    return metric(labels, predictions, weights);
  });
  const bool is_ratio = options.comparison == Comparison::ratio;
  const double before = metric.error(scores[0]);
  if (is_ratio && !(before > 1e-14)) {
    fail(function, metric.name(), " is ", scores[0],
         " before any shuffle, which leaves no error to divide by; use Comparison::difference");
  }

  Importance result{.players = players,
                    .repeats = Matrix(players.size(), options.repeats),
                    .baseline = scores[0],
                    .relatives = shuffles.relatives};
  for (Index p = 0; p < players.size(); ++p) {
    List<double> changes;
    for (Index repeat = 0; repeat < options.repeats; ++repeat) {
      const double after = metric.error(scores[1 + repeat * players.size() + p]);
      result.repeats(p, repeat) = changes.emplace_back(is_ratio ? after / before : after - before);
    }
    result.mean.push_back(math::mean(changes));
    result.sd.push_back(math::standard_deviation(changes));
  }
  List<Setting> settings{{"metric", metric.name()},
                         {"comparison", is_ratio ? "ratio" : "difference"},
                         {"repeats", options.repeats},
                         {"rows", data.rows()}};
  if (options.conditional_bins > 0) settings.emplace_back("conditional bins", options.conditional_bins);
  if (options.output) settings.emplace_back("output", *options.output);
  result.about = model.about("Permutation importance", settings, options.seed);
  return result;
}

}  // namespace detail::importance

/// How much worse the metric gets when a feature is shuffled (Breiman, 2001). Predicts rows * features * repeats rows.
/// @throws InvalidArgument if the labels or weights do not match the rows or do not suit the metric.
template <Model M>
[[nodiscard]] Importance permutation_importance(M&& model, DataView data, const Values& labels, const Metric& metric,
                                                const ImportanceOptions& options = {}) {
  return detail::importance::permutation_importance(ModelRef(model), data, labels, metric, options);
}

}  // namespace limpid
