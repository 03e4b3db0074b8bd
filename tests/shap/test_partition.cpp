#include <limpid/shap/exact.hpp>
#include <limpid/shap/partition.hpp>
#include <map>

#include "support/enumeration.hpp"

namespace {

using limpid::Hierarchy;
using limpid::partition_shap;
using Numbers = limpid::List<Index>;

/// Joins two to `widest` random nodes at a time.
Hierarchy random_hierarchy(Index players, Index widest, limpid::Random& random) {
  Numbers loose = random.permutation(players);
  limpid::List<Numbers> groups;
  while (loose.size() > 1) {
    Numbers& group = groups.emplace_back();
    for (Index size = std::min(2 + random.below(widest - 1), loose.size()); size > 0; --size) {
      std::swap(loose[random.below(loose.size())], loose.back());
      group.push_back(loose.back());
      loose.pop_back();
    }
    loose.push_back(players + groups.size() - 1);
  }
  return Hierarchy::from_groups(players, groups);
}

/// Returns the bits of each node's players.
Numbers bits_of_nodes(const Hierarchy& hierarchy) {
  Numbers bits;
  for (const limpid::FeatureKey& leaf : hierarchy.leaves()) bits.push_back(Index{1} << static_cast<Index>(leaf));
  for (const Numbers& group : hierarchy.groups()) {
    Index all = 0;
    for (const Index member : group) all |= bits[member];
    bits.push_back(all);
  }
  return bits;
}

/// Returns the mean gains over all orders in which no player comes between two of a group that it is not in.
Vector owen_by_orders(const Worths& worths, const Hierarchy& hierarchy) {
  const Numbers nodes = bits_of_nodes(hierarchy);
  Numbers order = limpid::detail::first_indices(hierarchy.players());
  Vector sums = Vector::Zero(order.size());
  double orders = 0;
  do {
    Vector gains(order.size());
    Index present = 0;
    bool is_allowed = true;
    for (const Index player : order) {
      const Index bit = Index{1} << player;
      for (const Index node : nodes) is_allowed &= (node & bit) != 0 || (node & present) == 0 || (node & ~present) == 0;
      gains[player] = worths[present | bit] - worths[present];
      present |= bit;
    }
    if (!is_allowed) continue;
    sums += gains;
    ++orders;
  } while (std::next_permutation(order.begin(), order.end()));
  return sums / orders;
}

Index bits_of_coalition(Row in) {
  Index bits = 0;
  for (std::size_t p = 0; p < in.size(); ++p) bits |= static_cast<Index>(in[p]) << p;
  return bits;
}

limpid::Setting partition_setting(const limpid::ShapValues& shap, std::string_view name) {
  for (const limpid::Setting& setting : shap.about.settings) {
    if (setting.name == name) return setting;
  }
  return {"", ""};
}

/// A sigmoid of a sum with heavy tails.
limpid::Game saturating_game(Index players, std::uint64_t seed) {
  const Vector weights = normal_rows(players, 1, seed).array().cube() / std::sqrt(static_cast<double>(players));
  limpid::Game game(players, [weights](Row in) {
    return 1 / (1 + std::exp(weights.sum() / 2 - weights.dot(Eigen::Map<const Vector>(in.data(), weights.size()))));
  });
  game.hierarchy = Hierarchy::balanced(players);
  return game;
}

}  // namespace

TEST_CASE("Partition SHAP is the mean over the hierarchy's orders, and adds up on every smaller budget", "[shap]") {
  limpid::Random random(1, "hierarchies");
  for (std::uint64_t seed = 0; seed < 21; ++seed) {
    const auto players = static_cast<Index>(1 + seed % 7);
    const Hierarchy hierarchy = random_hierarchy(players, static_cast<Index>(2 + seed / 7), random);
    const Matrix table = normal_rows(Index{1} << players, 2, seed);
    const Index idle = seed % 2 == 0 ? Index{1} << random.below(players) : 0;
    std::map<Index, Index> asked;
    limpid::Game game(players, [&](Row in) -> Vector {
      ++asked[bits_of_coalition(in)];
      return table.row(bits_of_coalition(in) | idle);
    });
    if (idle != 0) game.idle_players.push_back(std::countr_zero(static_cast<std::uint64_t>(idle)));

    const auto exact = partition_shap(game, {.hierarchy = hierarchy});
    CAPTURE(seed);
    CHECK(exact.standard_errors.size() == 0);
    CHECK(partition_setting(exact, "exact").text == "yes");
    CHECK(partition_setting(exact, "coalitions for exact values").number == exact.about.model_rows);
    for (const Index output : {0, 1}) {
      Worths worths;
      for (Index bits = 0; bits < table.rows(); ++bits) worths.push_back(table(bits | idle, output));
      const Vector expected = owen_by_orders(worths, hierarchy);
      CHECK((exact.values.middleCols(output * players, players).transpose() - expected).norm() < 1e-12);
    }

    for (Index budget = 2; budget < exact.about.model_rows; ++budget) {
      asked.clear();
      const auto rough = partition_shap(game, {.coalitions = budget, .hierarchy = hierarchy});
      CAPTURE(budget);
      CHECK(rough.about.model_rows <= budget);
      CHECK(std::ssize(asked) == rough.about.model_rows);
      CHECK(partition_setting(rough, "exact").text == "no");
      CHECK(rough.standard_errors.maxCoeff() > 0);
      for (const Index output : {0, 1}) {
        CHECK(std::abs(rough.total(0, output) - table(table.rows() - 1, output)) < 1e-12);
      }
    }
  }
}

TEST_CASE("Partition SHAP over one flat group gives the Shapley values", "[shap]") {
  const limpid::Game game = saturating_game(8, 3);
  const auto flat = partition_shap(game, {.hierarchy = Hierarchy::nested({0, 1, 2, 3, 4, 5, 6, 7})});
  CHECK((flat.values - limpid::exact_shap(game).values).norm() < 1e-12);
}

TEST_CASE("Partition SHAP approaches the exact values, and its errors cover what is left", "[shap]") {
  const Numbers budgets{40, 160, 640, 2729};  // The exact values take 2,732.
  Vector squares = Vector::Zero(budgets.size());
  Vector covered = Vector::Zero(budgets.size());
  constexpr int games = 4;
  for (std::uint64_t seed = 0; seed < games; ++seed) {
    const limpid::Game game = saturating_game(64, seed);
    const Matrix exact = partition_shap(game, {.coalitions = 2732}).values;
    for (Index b = 0; b < budgets.size(); ++b) {
      const auto rough = partition_shap(game, {.coalitions = budgets[b]});
      CHECK(rough.about.model_rows == budgets[b]);
      squares[b] += (rough.values - exact).squaredNorm() / exact.squaredNorm() / games;
      const Matrix slack = 2 * rough.standard_errors - (rough.values - exact).cwiseAbs();
      covered[b] += static_cast<double>((slack.array() > -1e-12).count()) / 64 / games;
    }
  }
  CAPTURE(squares, covered);
  CHECK(squares[1] < squares[0] / 4);
  CHECK(squares[2] < squares[1] / 4);
  CHECK(squares[3] < 1e-8);
  CHECK(covered.minCoeff() > 0.8);
}

TEST_CASE("Partition SHAP finds a few players among many, even two that cancel", "[shap]") {
  const limpid::Game game(1024, [](Row in) { return 3 * in[700] + 2 * in[100] - 2 * in[400]; });
  const auto shap = partition_shap(game, {.coalitions = 150, .hierarchy = Hierarchy::balanced(1024)});
  Matrix expected = Matrix::Zero(1, 1024);
  expected(0, 700) = 3;
  expected(0, 100) = 2;
  expected(0, 400) = -2;
  CHECK((shap.values - expected).norm() < 1e-6);

  const auto ends = partition_shap(game, {.coalitions = 2, .hierarchy = Hierarchy::balanced(1024)});
  CHECK((ends.values.array() - 3.0 / 1024).abs().maxCoeff() < 1e-15);

  const limpid::Game three(3, [](Row in) { return 8 * in[0]; });
  const Hierarchy sized = Hierarchy::balanced(3).with_sizes({1, 2, 5});
  CHECK(gap(partition_shap(three, {.coalitions = 2, .hierarchy = sized}).values, Matrix{{1, 2, 5}}) < 1e-14);
  CHECK(gap(partition_shap(three, {.hierarchy = sized}).values, Matrix{{8, 0, 0}}) == 0);
}

TEST_CASE("Partition SHAP spends its budget on the output that rises, or on the one asked for", "[shap]") {
  limpid::Game game(256, [](Row in) { return Vector{{-2 * in[10], in[200]}}; });
  game.hierarchy = Hierarchy::balanced(256);
  const auto rising = partition_shap(game, {.coalitions = 50});
  const auto asked = partition_shap(game, {.coalitions = 50, .output = 0});
  CHECK(std::abs(rising(0, 200, 1) - 1) < 1e-6);
  CHECK(std::abs(asked(0, 10, 0) + 2) < 1e-6);
  CHECK(rising(0, 10, 0) > -1);
}

TEST_CASE("Partition SHAP copes with a constant game, and with a hierarchy as deep as it is wide", "[shap]") {
  constexpr Index players = 1500;
  limpid::List<std::pair<Index, Index>> chain{{0, 1}};
  for (Index player = 2; player < players; ++player) chain.emplace_back(players + player - 2, player);
  const limpid::PartitionShapOptions options{.coalitions = 60, .hierarchy = Hierarchy::from_merges(players, chain)};
  CHECK(partition_shap(limpid::Game(players, [](Row) { return 4; }), options).values.isZero(0));
  const auto shap = partition_shap(limpid::Game(players, [](Row in) { return 1e200 * in[0] * in[1499]; }), options);
  CHECK(std::abs(shap.total(0) / 1e200 - 1) < 1e-12);
  CHECK(shap.standard_errors.allFinite());
}

TEST_CASE("Partition SHAP joins a table's correlated columns, and keeps its groups whole", "[shap]") {
  Matrix table = normal_rows(60, 7, 5);
  table.col(3) = 0.1 * table.col(3) - table.col(0);
  table.col(4) += 3 * table.col(2);
  table(7, 3) = limpid::missing;
  for (Index row = 0; row < table.rows(); ++row) table(row, 6) = table(row, 5) < -0.5 ? 1 : table(row, 5) < 0.5 ? 2 : 0;
  limpid::List<limpid::Feature> features;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g"}) features.push_back({.name = name});
  features[6].kind = limpid::Kind::categorical;
  const limpid::Schema schema(features, {{.name = "bc", .features = {1, 2}}});

  const Hierarchy found = limpid::correlation_hierarchy(limpid::correlations(table, {.schema = schema}));
  const Numbers nodes = bits_of_nodes(found);
  CHECK(found.players() == 6);
  for (const Index pair : {0b0001001, 0b0010010, 0b1100000}) CHECK(std::count(nodes.begin(), nodes.end(), pair) == 1);

  // The pairs' own order changes nothing, since players of only two of them interact.
  const auto model = [](Row x) { return x[0] * x[1] * x[4] + x[2] + x[5] * x[6]; };
  const Matrix rows = table.topRows(3);
  const Hierarchy named = Hierarchy::nested({{"a", "d"}, {{"bc", "e"}, {5, 6}}});
  const auto clustered = partition_shap(model, rows, table, {.schema = schema});
  CHECK((clustered.values - partition_shap(model, rows, table, {.hierarchy = named, .schema = schema}).values).norm() <
        1e-12);
  CHECK((clustered.values - limpid::exact_shap(model, rows, table, {.schema = schema}).values).norm() > 1e-3);

  const limpid::PartitionShapOptions some{.hierarchy = named, .masking = {.features = {"a", "e"}}, .schema = schema};
  const Matrix of_two = limpid::exact_shap(model, rows, table, {.masking = some.masking, .schema = schema}).values;
  CHECK((partition_shap(model, rows, table, some).values - of_two).norm() < 1e-12);
  CHECK((partition_shap(limpid::table_game(model, rows.row(0), table), some).values - of_two.row(0)).norm() < 1e-12);

  // Unrelated columns make a shallow tree: a balanced one of 32 players takes 684 coalitions.
  const auto even = partition_shap([](Row x) { return x[0]; }, Vector::Ones(32).eval(), Matrix::Zero(3, 32).eval());
  CHECK(partition_setting(even, "coalitions for exact values").number == 684);
}

TEST_CASE("Partition SHAP gives the same bits on threads, reports progress and can be cancelled", "[shap][threads]") {
  const Matrix table = normal_rows(300, 12, 2);
  const auto model = [](Row x) { return std::tanh(x[0] * x[5] + x[2] - x[7] * x[11] + x[9]); };
  for (const Index rows : {1, 4}) {
    const auto alone = partition_shap(model, table.topRows(rows), table, {.coalitions = 40});
    limpid::List<double> shares;
    const limpid::Execution threads{.threads = 3, .progress = [&](double share) { shares.push_back(share); }};
    const auto shared = partition_shap(model, table.topRows(rows), table, {.coalitions = 40, .execution = threads});
    CHECK(alone.values == shared.values);
    CHECK(alone.standard_errors == shared.standard_errors);
    CHECK(std::is_sorted(shares.begin(), shares.end()));
    CHECK(shares.back() == 1);
  }
  std::atomic<bool> stop = false;
  const limpid::Execution stopping{.progress = [&](double) { stop = true; }, .cancel = &stop};
  CHECK_THROWS_AS(partition_shap(saturating_game(64, 0), {.coalitions = 100, .execution = stopping}),
                  limpid::Cancelled);
}

TEST_CASE("Partition SHAP refuses hierarchies and options that do not fit", "[shap]") {
  CHECK_THROWS_WITH(Hierarchy::from_merges(3, {{0, 1}}), says("node 2 is never joined"));
  CHECK_THROWS_WITH(Hierarchy::from_merges(3, {{0, 1}, {1, 2}}), says("node 1 is joined twice"));
  CHECK_THROWS_WITH(Hierarchy::from_merges(3, {{0, 4}, {1, 2}}), says("can join only nodes 0 to 2"));
  CHECK_THROWS_WITH(Hierarchy::from_groups(1, {{0}}), says("at least 2 nodes"));
  CHECK_THROWS_WITH(Hierarchy::nested({0, {}}), says("a group is empty"));
  CHECK_THROWS_WITH(Hierarchy::balanced(0), says("players is 0"));
  CHECK_THROWS_WITH(Hierarchy::balanced(2).with_sizes({1}), says("1 sizes for 2 leaves"));
  CHECK_THROWS_WITH(Hierarchy::balanced(2).with_sizes({1, 0}), says("a size is 0"));

  const limpid::Game game({"x", "y", "z"}, [](Row in) { return in[0]; });
  const auto over = [&](const Hierarchy::Branch& root) {
    return partition_shap(game, {.hierarchy = Hierarchy::nested(root)});
  };
  CHECK(over({"z", {"y", 0}})(0, "x") == 1);
  CHECK_THROWS_WITH(partition_shap(game), says("no hierarchy; give `hierarchy`, such as Hierarchy::balanced(3)"));
  CHECK_THROWS_WITH(over({"x", "y"}), says("lacks 'z'"));
  CHECK_THROWS_WITH(over({"x", "y", {"z", 0}}), says("has 'x' twice"));
  CHECK_THROWS_WITH(over({"x", "y", "w"}), says("'w', which is the name of no player"));
  CHECK_THROWS_WITH(over({0, 1, 3}), says("column 3 is out of range"));
  CHECK_THROWS_WITH(partition_shap(saturating_game(4, 0), {.coalitions = 1}), says("at least 2"));
  CHECK_THROWS_WITH(partition_shap(saturating_game(4, 0), {.output = 1}), says("output 1 is out of range"));
  CHECK_THROWS_WITH(partition_shap([](Row x) { return x[0]; }, Vector{{1, 1, 1}}, Vector{{0, 0, 0}}),
                    says("needs 3 rows"));
  CHECK_THROWS_WITH(limpid::correlation_hierarchy(limpid::correlations(normal_rows(9, 4, 0), {.max_features = 2})),
                    says("hold 2 of 4 features"));
}
