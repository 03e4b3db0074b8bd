#pragma once
// Invented tables and models that between them have every kind of column and of output. Their values are rounded, and
// the functions need no more than arithmetic, so that every platform starts from the same bits.
#include <limpid/limpid.hpp>

#include "support/numbers.hpp"

namespace scenes {

using limpid::Kind;
using limpid::ModelRef;
using limpid::Random;
using limpid::Schema;

/// A bell from -3 to 3, with a deviation of 1.
inline double bell(Random& random) {
  Index sum = 0;
  for (int term = 0; term < 3; ++term) sum += random.below(2001) - 1000;
  return static_cast<double>(sum) / 1000;
}

inline double whole_below(Random& random, Index count) { return static_cast<double>(random.below(count)); }

/// Rises from 0 to 1 as a sigmoid does.
inline double squashed(double margin) { return 0.5 + margin / (2 * std::sqrt(1 + margin * margin)); }

struct Rows {
  Matrix data;
  List<double> labels;
  List<double> weights;
};

// Loans: a forest decides between two classes, on columns of every kind.

enum LoanColumn : std::uint8_t { income, debt, age, home, grade, score, north, south, branch_code };

inline Schema loan_schema() {
  return Schema({{.name = "income", .lower = 0, .monotone = limpid::Direction::falling},
                 {.name = "debt"},
                 {.name = "age", .kind = Kind::integer, .sensitive = true},
                 {.name = "home", .kind = Kind::categorical, .labels = {"rent", "owner", "with parents", "other"}},
                 {.name = "grade", .kind = Kind::categorical, .labels = {"A", "B", "C"}, .ordered = true},
                 {.name = "bureau score", .missing_value = -999},
                 {.name = "region north"},
                 {.name = "region south"},
                 {.name = "branch code"}},
                {{.name = "region", .features = {north, south}, .one_hot = true, .dropped_level = "west"}});
}

/// A `shift` lowers the incomes and leaves more of them missing.
inline Rows loans(Index count, std::uint64_t seed, double shift = 0) {
  Random random(seed, "loans");
  Rows rows{Matrix::Zero(count, 9), {}, {}};
  for (Index i = 0; i < count; ++i) {
    auto x = rows.data.row(i);
    const double wealth = bell(random) - shift;
    x[income] = std::round(40 * (5 + wealth) * (5 + wealth)) + whole_below(random, 8) / 8;
    x[debt] = random.below(5) < 2 ? 0 : 50 + whole_below(random, 2000);
    x[age] = 18 + whole_below(random, 55);
    x[home] = std::floor(whole_below(random, 10) / 3);
    x[grade] = whole_below(random, 3);
    x[score] = random.below(10) == 0 ? -999 : std::round(600 + 40 * bell(random));
    if (const Index region = random.below(3); region < 2) x[north + region] = 1;
    x[branch_code] = 7;
    const double risk = -0.9 - 0.7 * wealth + x[debt] / (x[home] == 0 ? 700 : 2500) + 0.4 * (x[grade] - 1) +
                        (x[age] < 28 ? 0.6 : 0) + (x[score] < 570 ? 0.5 : 0) - 0.5 * x[north];
    if (random.uniform() < 0.08 + 0.1 * shift) x[income] = missing;
    rows.labels.push_back(random.uniform() < squashed(risk) ? 1 : 0);
    rows.weights.push_back(1 + whole_below(random, 3));
  }
  return rows;
}

inline limpid::TreeEnsemble loan_forest(Index trees, Index depth) {
  const Rows train = loans(900, 1);
  return limpid::fit_random_forest(train.data, train.labels,
                                   {.trees = trees,
                                    .features_per_split = 4,
                                    .min_leaf_rows = 8,
                                    .max_depth = depth,
                                    .schema = loan_schema(),
                                    .classes = {"repaid", "defaulted"}});
}

struct Loans {
  limpid::TreeEnsemble forest = loan_forest(12, 5);
  limpid::TreeEnsemble challenger = loan_forest(2, 2);
  /// The same forest, of which a method sees only the answers.
  ModelRef opaque = limpid::described(
      [trees = forest](const Matrix& rows) { return trees.predict(rows); },
      {.schema = loan_schema(), .classes = {"repaid", "defaulted"}, .unit = limpid::OutputUnit::probability});
  Rows test = loans(500, 2);
  Rows later = loans(400, 3, 0.8);
};

inline const Loans& loan_scene() {
  static const Loans scene;
  return scene;
}

// Houses: a function predicts amounts, from columns with a long tail, a twin, an undeclared code and many levels.

inline double house_price(Row x) {
  const double garden = x[3] == -999 ? 0 : 40 * x[3];
  return 30'000 + x[0] * (900 + 60 * std::fmod(7 * x[2], 11)) + 2000 * x[1] + garden -
         8 * (x[4] - 1960) * (2030 - x[4]);
}

inline Schema house_schema() {
  List<std::string> districts;
  for (int district = 1; district <= 18; ++district) districts.push_back("District no. " + std::to_string(district));
  return Schema({{.name = "floor area in square metres, with the attic and the cellar"},
                 {.name = "rooms"},
                 {.name = "district", .kind = Kind::categorical, .labels = districts},
                 {.name = "garden"},
                 {.name = "year built", .monotone = limpid::Direction::rising},
                 {.name = "listing"}});
}

inline Rows houses(Index count, std::uint64_t seed, double growth = 1) {
  Random random(seed, "houses");
  Rows rows{Matrix(count, 6), {}, {}};
  for (Index i = 0; i < count; ++i) {
    auto x = rows.data.row(i);
    x[0] = std::round(growth * (i % 97 == 5 ? 30'000 : 1100 + 250 * bell(random))) / 8;
    x[1] = std::round(x[0] / 25);
    x[2] = whole_below(random, 1 + random.below(18));
    x[3] = random.below(6) == 0 ? -999 : 20 + whole_below(random, 300);
    x[4] = 1900 + whole_below(random, 125);
    x[5] = static_cast<double>(1000 + i);
    const double noise = 1 + bell(random) / 16;
    rows.labels.push_back(std::round(house_price(Row(x.data(), 6)) * noise * (x[4] < 1925 ? 1.25 : 1)));
    rows.weights.push_back(1 + whole_below(random, 4) / 2);
  }
  return rows;
}

inline ModelRef house_model() {
  return limpid::described(
      house_price, {.schema = house_schema(), .task = limpid::Task::regression, .unit = limpid::OutputUnit::target});
}

// Flowers: a function gives three outputs.

/// The last output is too high, so the model is neither calibrated nor equally good for each class.
inline List<double> flower_scores(Row x, double tilt = 0) {
  return {squashed(2 * x[0] - 1), squashed(1.5 * x[1] - x[0] * x[2] + tilt * x[2] - 0.5), squashed(0.5 - x[0] - x[1])};
}

inline Rows flowers(Index count, std::uint64_t seed, double shift = 0) {
  Random random(seed, "flowers");
  Rows rows{Matrix(count, 3), {}, {}};
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < 3; ++j) rows.data(i, j) = bell(random) + (j == 0 ? shift : 0);
    List<double> scores = flower_scores(Row(&rows.data(i, 0), 3));
    scores[2] /= 2;
    for (double& own : scores) own += bell(random) / 5;
    rows.labels.push_back(static_cast<double>(std::max_element(scores.begin(), scores.end()) - scores.begin()));
  }
  return rows;
}

inline Schema flower_schema() { return Schema::named({"petal", "sepal", "stem"}); }

inline ModelRef flower_model(double tilt = 0) {
  const auto shares = [tilt](Row x) {
    List<double> scores = flower_scores(x, tilt);
    const double total = scores[0] + scores[1] + scores[2];
    for (double& own : scores) own /= total;
    return scores;
  };
  return limpid::described(
      shares,
      {.schema = flower_schema(), .classes = {"aster", "iris", "lily"}, .unit = limpid::OutputUnit::probability});
}

/// Columns that are all alike, for a model of many features.
inline Matrix bells(Index count, Index features, std::uint64_t seed) {
  Random random(seed, "bells");
  Matrix data(count, features);
  for (Index i = 0; i < data.size(); ++i) data.data()[i] = bell(random);
  return data;
}

/// A probability with main effects that fade, products of two and of three features, and a rule.
inline double tangle(Row x) {
  double margin = 0.8 * x[0] * x[1] - 0.5 * x[2] * x[3] * x[4] + (x[1] > 0 && x[5] < 0.5 && x[6] > -1 ? 0.7 : 0);
  for (std::size_t j = 0; j < x.size(); ++j) margin += (j % 2 == 0 ? x[j] : -x[j]) / static_cast<double>(j + 2);
  return squashed(margin);
}

inline ModelRef tangled_model() {
  return limpid::described(tangle, {.classes = {"no", "yes"}, .unit = limpid::OutputUnit::probability});
}

}  // namespace scenes
