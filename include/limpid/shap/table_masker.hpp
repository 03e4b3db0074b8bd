#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/simd/pack.hpp>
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

namespace detail::games {

/// Makes a game of each row: a coalition is worth the weighted mean prediction over the background, with the
/// coalition's features taken from the row.
LIMPID_DEFERRED
class TableMasker {
 public:
  /// The background must outlive it.
  TableMasker(const char* function, ModelRef model, DataView background, const Masking& masking, Schema schema,
              std::uint64_t seed)
      : model_(std::move(model)),
        schema_(std::move(schema)),
        calls_(function, model_, checked(function, background), schema_) {
    const List<double> shares = weight_shares(function, masking.weights, background.rows());
    require_at_least(function, "the background's sample", masking.sample, 0);
    choose_rows(masking.sample > 0 && masking.sample < background.rows() ? sampled(shares, masking.sample, seed)
                                                                         : shares);
    const Players all = Players::grouped(calls_.schema(), background.cols());
    List<char> plays(all.size(), static_cast<char>(masking.features.empty()));
    for (const Index feature : masking.features) {
      plays[all.holding(checked_index(function, "feature", feature, background.cols()))] = 1;
    }
    for (Index p = 0; p < all.size(); ++p) {
      if (plays[p] != 0) players_.push_back(all[p]);
    }
  }

  /// Against one row, which it keeps, for players that are given.
  TableMasker(const char* function, ModelRef model, List<double> baseline, List<Group> players)
      : model_(std::move(model)),
        baseline_(std::move(baseline)),
        calls_(function, model_, baseline_, schema_),
        rows_{0},
        weights_{1.0},
        players_(std::move(players)) {}

  [[nodiscard]] Index features() const { return calls_.features(); }
  [[nodiscard]] Index players() const { return players_.size(); }

  LIMPID_DEFERRED
  [[nodiscard]] static Game game(const std::shared_ptr<const TableMasker>& masker, DataView row) {
    require_single_row(masker->calls_.function(), row, masker->features());
    List<double> values(row.cols());
    row.copy_to(values.data());
    Game game(1, [masker, values](const Matrix& coalitions) { return masker->worths(values, coalitions); });
    game.players = Players(masker->players_, masker->calls_.schema());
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

  /// Systematic sampling in a random order: rows are drawn by their weights, and none twice unless it must be.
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
    for (const Index j : player.features) {
      if (may_read_[j] == 0) continue;
      for (const Index row : rows_) {
        if (!is_same_value(calls_.data()(row, j), values[j])) return false;
      }
    }
    return true;
  }

  /// Goes through every coalition with every background row. A batch may hold many coalitions, or a part of one.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix worths(const List<double>& values, const Matrix& coalitions) const {
    const Index background = rows_.size();
    const Index total = coalitions.rows() * background;
    Matrix worths;
    Matrix batch;
    Matrix answers;
    const List<Index> owner = owners();
    List<double> is_present(features());
    for (Index first = 0; first < total; first += batch.rows()) {
      batch.resize(std::min(calls_.batch_rows(), total - first), features());
      // Calls `visit(coalition, its first row in the batch, first background row, count)`.
      const auto for_each_coalition = [&](const auto& visit) {
        for (Index i = 0, count = 0; i < batch.rows(); i += count) {
          const Index from = (first + i) % background;
          count = std::min(background - from, batch.rows() - i);
          visit((first + i) / background, i, from, count);
        }
      };
      for_each_coalition([&](Index coalition, Index i, Index from, Index count) {
        const double* const in = coalitions.data() + coalition * players();
        for (Index j = 0; j < owner.size(); ++j) is_present[j] = owner[j] < 0 ? 0 : in[owner[j]];
        mix_rows(values, is_present, from, count, batch.data() + i * features());
      });
      calls_.predict(batch, answers);
      if (first == 0) worths.setZero(coalitions.rows(), answers.cols());
      for_each_coalition([&](Index coalition, Index i, Index from, Index count) {
        for (Index k = 0; k < answers.cols(); ++k) {
          double worth = worths(coalition, k);
          for (Index b = 0; b < count; ++b) worth += weights_[from + b] * answers(i + b, k);
          worths(coalition, k) = worth;
        }
      });
    }
    return worths;
  }

  /// Per feature, its player, or -1.
  [[nodiscard]] List<Index> owners() const {
    List<Index> owners(features(), -1);
    for (Index p = 0; p < players(); ++p) {
      for (const Index feature : players_[p].features) owners[feature] = p;
    }
    return owners;
  }

  /// Writes `count` of the chosen background rows, with the row's own values where a feature is present.
  void mix_rows(const List<double>& values, const List<double>& is_present, Index from, Index count,
                double* out) const {
    const Index d = features();
    if (rows_[from + count - 1] - rows_[from] == count - 1) {
      calls_.data().slice(rows_[from], count).copy_to(out);
    } else {
      for (Index b = 0; b < count; ++b) calls_.data().copy_row(rows_[from + b], out + b * d);
    }
    using Pair = simd::Pack<double, 2>;
    const double* const own = values.data();
    const double* const takes_own = is_present.data();
    for (const double* const end = out + count * d; out != end; out += d) {
      for (Index j = 0; j + 1 < d; j += 2) {
        if_greater(Pair::load(takes_own + j), Pair::zero(), Pair::load(own + j), Pair::load(out + j)).store(out + j);
      }
      if (takes_own[d - 1] > 0) out[d - 1] = own[d - 1];
    }
  }

  ModelRef model_;
  Schema schema_;
  List<double> baseline_;
  call::ModelCalls<> calls_;
  List<char> may_read_ = calls_.may_read();
  List<Index> rows_;
  List<double> weights_;
  List<Group> players_;
};

}  // namespace detail::games

struct TableGameOptions {
  Masking masking{};
  std::uint64_t seed = 0;  ///< For `Masking::sample`.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
};

/// The game of one row against a background, or against a single baseline row. The background must outlive it.
template <Model M>
[[nodiscard]] Game table_game(M&& model, DataView row, DataView background, const TableGameOptions& options = {}) {
  const auto masker = std::make_shared<const detail::games::TableMasker<>>(
      "table_game", described(std::forward<M>(model)), background, options.masking, options.schema, options.seed);
  return detail::games::TableMasker<>::game(masker, row);
}

}  // namespace limpid
