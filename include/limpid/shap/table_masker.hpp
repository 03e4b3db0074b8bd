#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/statistics.hpp>
#include <limpid/shap/game.hpp>

namespace limpid {

/// How absent features get their values.
struct Masking {
  Values weights{};  ///< Of the background rows. Equal by default.
  Index sample = 0;  ///< Above 0, only this many background rows are used, drawn at random by their weights.

  /// The features that play; a group plays if one of its features is listed. The rest always take the background's
  /// values. All play by default.
  List<Index> features{};
};

namespace detail {

/// Makes a game of each row: a coalition is worth the weighted mean prediction over the background, with the
/// coalition's features taken from the row.
class TableMasker {
 public:
  /// The background must outlive it.
  TableMasker(const char* function, std::shared_ptr<const ModelRef> model, DataView background, const Masking& masking,
              Schema schema, std::uint64_t seed)
      : model_(std::move(model)),
        schema_(std::move(schema)),
        calls_(function, *model_, checked(function, background), schema_) {
    const List<double> shares = weight_shares(function, masking.weights, background.rows());
    require_at_least(function, "the background's sample", masking.sample, 0);
    choose_rows(masking.sample > 0 && masking.sample < background.rows() ? sampled(shares, masking.sample, seed)
                                                                         : shares);
    const Players all(calls_.schema(), background.cols());
    List<char> plays(all.size(), static_cast<char>(masking.features.empty()));
    for (const Index feature : masking.features)
      plays[all.of(checked_index(function, "feature", feature, background.cols()))] = 1;
    for (Index p = 0; p < all.size(); ++p) {
      if (plays[p] != 0) players_.push_back(all[p]);
    }
  }

  /// Against one row, which it keeps, for players that are given.
  TableMasker(const char* function, std::shared_ptr<const ModelRef> model, List<double> baseline, List<Group> players)
      : model_(std::move(model)),
        baseline_(std::move(baseline)),
        calls_(function, *model_, baseline_, schema_),
        rows_{0},
        weights_{1.0},
        players_(std::move(players)) {}

  [[nodiscard]] Index features() const { return calls_.features(); }
  [[nodiscard]] Index players() const { return players_.size(); }

  template <class = void>
  [[nodiscard]] static Game game(const std::shared_ptr<const TableMasker>& masker, DataView row) {
    require_single_row(masker->calls_.function(), row, masker->features());
    List<double> values(row.cols());
    row.copy_to(values.data());
    Game game(1, [masker, values](const Matrix& coalitions) { return masker->worths(values, coalitions); });
    game.players = masker->players_;
    for (Index p = 0; p < masker->players(); ++p) {
      if (masker->is_idle(game.players[p], values)) game.idle_players.push_back(p);
    }
    game.rows_per_coalition = masker->rows_.size();
    game.about = masker->calls_.about("", {{"background rows", masker->rows_.size()}});
    return game;
  }

 private:
  static DataView checked(const char* function, DataView background) {
    require_rows(function, "background", background);
    return background;
  }

  /// Systematic sampling in a random order: each row is drawn in proportion to its weight, and none twice unless it
  /// must be.
  [[nodiscard]] static List<double> sampled(const List<double>& shares, Index count, std::uint64_t seed) {
    Random random(seed, "background sample");
    const List<Index> order = random.permutation(shares.size());
    List<double> drawn(shares.size(), 0.0);
    double position = random.uniform();
    for (const Index row : order) {
      const double before = std::floor(position);
      position += shares[row] * static_cast<double>(count);
      drawn[row] = std::floor(position) - before;
    }
    return weight_shares("Masking", drawn, drawn.size());
  }

  void choose_rows(const List<double>& shares) {
    for (Index row = 0; row < shares.size(); ++row) {
      if (shares[row] == 0) continue;
      rows_.push_back(row);
      weights_.push_back(shares[row]);
    }
  }

  [[nodiscard]] bool is_idle(const Group& player, const List<double>& values) const {
    return std::all_of(player.features.begin(), player.features.end(), [&](Index j) {
      return std::all_of(rows_.begin(), rows_.end(),
                         [&](Index row) { return is_same_value(calls_.data()(row, j), values[j]); });
    });
  }

  /// A batch may hold many coalitions, or a part of one.
  template <class = void>
  [[nodiscard]] Matrix worths(const List<double>& values, const Matrix& coalitions) const {
    const Index background = rows_.size();
    const Index total = coalitions.rows() * background;
    Matrix worths;
    Matrix batch;
    Matrix answers;
    List<Index> present;
    for (Index first = 0; first < total; first += batch.rows()) {
      batch.resize(std::min(calls_.batch_rows(), total - first), features());
      for (Index i = 0, coalition = first / background, b = first % background; i < batch.rows(); ++i) {
        if (i == 0 || b == 0) list_present(coalitions.data() + coalition * players(), present);
        double* const out = batch.data() + i * features();
        calls_.data().copy_row(rows_[b], out);
        for (const Index feature : present) out[feature] = values[feature];
        if (++b == background) std::tie(coalition, b) = std::pair(coalition + 1, 0);
      }
      calls_.predict(batch, answers);
      if (first == 0) worths.setZero(coalitions.rows(), answers.cols());
      for (Index i = 0, coalition = first / background, b = first % background; i < batch.rows(); ++i) {
        for (Index k = 0; k < answers.cols(); ++k) worths(coalition, k) += weights_[b] * answers(i, k);
        if (++b == background) std::tie(coalition, b) = std::pair(coalition + 1, 0);
      }
    }
    return worths;
  }

  void list_present(const double* in, List<Index>& present) const {
    present.clear();
    for (Index p = 0; p < players(); ++p) {
      if (in[p] == 0) continue;
      for (const Index feature : players_[p].features) present.push_back(feature);
    }
  }

  std::shared_ptr<const ModelRef> model_;
  Schema schema_;
  List<double> baseline_;
  ModelCalls calls_;
  List<Index> rows_;
  List<double> weights_;
  List<Group> players_;
};

}  // namespace detail

struct TableGameOptions {
  Masking masking{};
  std::uint64_t seed = 0;  ///< For `Masking::sample`.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
};

/// The game of one row against a background, or against a single baseline row. The background must outlive it.
template <Model M>
[[nodiscard]] Game table_game(M&& model, DataView row, DataView background, const TableGameOptions& options = {}) {
  const auto masker = std::make_shared<const detail::TableMasker>(
      "table_game", detail::hold(std::forward<M>(model)), background, options.masking, options.schema, options.seed);
  return detail::TableMasker::game(masker, row);
}

}  // namespace limpid
