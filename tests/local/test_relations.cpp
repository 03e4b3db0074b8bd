#include <limpid/local/counterfactual.hpp>

#include <Eigen/Geometry>
#include "support/small_ensembles.hpp"

using limpid::counterfactual;
using limpid::CounterfactualOptions;
using limpid::CounterfactualSearch;
using limpid::CounterfactualStatus;
using limpid::infinity;
using limpid::Relation;

namespace {

auto each_search_of_relations() {
  return Catch::Generators::values({CounterfactualSearch::automatic, CounterfactualSearch::wachter,
                                    CounterfactualSearch::greedy, CounterfactualSearch::nearest_unlike});
}

/// Each column holds the 101 values 0.05, 1.05, ..., 100.05 in an order of its own, so that its median absolute
/// deviation is 25.
Matrix loan_rows(Index cols = 3) {
  limpid::Random random(1, "loan rows");
  Matrix rows(101, cols);
  for (Index j = 0; j < cols; ++j) {
    List<double> values;
    for (Index i = 0; i < rows.rows(); ++i) values.push_back(static_cast<double>(i) + 0.05);
    random.sample_to_front(values, values.size());
    for (Index i = 0; i < rows.rows(); ++i) rows(i, j) = values[i];
  }
  return rows;
}

constexpr double loan_spread = 25;

limpid::Schema loan_schema() {
  return limpid::Schema(List<limpid::Feature>{{.name = "loan"}, {.name = "price"}, {.name = "income"}});
}

Relation loan_to_value() { return {.feature = "loan", .at_most = "price", .factor = 0.8}; }

/// The relation must be given by column numbers.
bool obeys_relation(const Relation& relation, const double* row, double tolerance = 0) {
  const double most = relation.factor * row[Index{relation.at_most}] + relation.offset;
  return !(row[Index{relation.feature}] > most + tolerance);
}

/// Returns the least weighted distance at which a linear model of three features in [0.05, 100.05] reaches `cutoff`
/// under one relation between the first two. The optimum is where three of the problem's planes meet.
double least_linear_distance(const Eigen::Vector3d& weights, double cutoff, const Eigen::Vector3d& from,
                             const Relation& relation, const Eigen::Vector3d& costs) {
  List<Eigen::Vector4d> planes{{weights[0], weights[1], weights[2], cutoff}, {1, -relation.factor, 0, relation.offset}};
  for (Index j = 0; j < 3; ++j) {
    for (const double value : {0.05, from[j], 100.05}) {
      planes.push_back(Eigen::Vector4d::Unit(j) + value * Eigen::Vector4d::Unit(3));
    }
  }
  double least = infinity;
  for (Index a = 0; a < planes.size(); ++a) {
    for (Index b = 0; b < a; ++b) {
      for (Index c = 0; c < b; ++c) {
        const auto normal = [&](Index i) { return Eigen::Vector3d(planes[i].head<3>()); };
        const double volume = normal(a).dot(normal(b).cross(normal(c)));
        if (std::abs(volume) < 1e-9) continue;
        const Eigen::Vector3d x =
            (planes[a][3] * normal(b).cross(normal(c)) + planes[b][3] * normal(c).cross(normal(a)) +
             planes[c][3] * normal(a).cross(normal(b))) /
            volume;
        if (x.minCoeff() < 0.0499 || x.maxCoeff() > 100.0501 || weights.dot(x) < cutoff - 1e-6) continue;
        if (obeys_relation(relation, x.data(), 1e-6)) least = std::min(least, costs.dot((x - from).cwiseAbs()));
      }
    }
  }
  return least / loan_spread;
}

/// A seeded question with relations about a small ensemble, whose numbers lie in [-3, 3].
struct RelatedQuestion {
  SmallEnsemble small;
  List<Index> numbers{};  // These are the numeric columns outside any group. All others are fixed.
  Matrix background{};
  Matrix row{};
  CounterfactualOptions options{};
};

/// A `step` of 0 makes the numbers continuous.
std::optional<RelatedQuestion> related_question(std::uint64_t seed, double step) {
  RelatedQuestion q{.small = small_ensemble(seed)};
  Dice dice(seed, "related question");
  const limpid::EnsembleParts& parts = q.small.parts;
  if (parts.routing.has_sentinel() && step == 0) return std::nullopt;
  const Index grouped = parts.schema.groups().empty() ? 0 : parts.schema.groups().front().features.size();
  q.background = Matrix::Zero(29, parts.features);
  for (Index j = 0; j < parts.features; ++j) {
    if (j >= parts.features - grouped || q.small.is_categorical(j)) {
      q.options.fixed.emplace_back(j);
      if (j == parts.features - 1) q.background.col(j).setOnes();
      continue;
    }
    q.numbers.push_back(j);
    for (Index i = 0; i < 29; ++i) q.background(i, j) = static_cast<double>(i * (j + 2) % 29 - 14) / 5 + 0.01;
    q.options.constraints.push_back(
        {.feature = j, .lower = -3, .upper = 3, .step = step, .cost = dice.pick<double>({1, 1, 0.5, 3})});
  }
  if (q.numbers.size() < 2) return std::nullopt;
  q.row = q.background.row(0);
  for (const Index j : q.numbers) {
    q.row(0, j) = dice.one_in(12) ? missing : dice.pick<double>({-3, -2, 0, 1, 2, 3});
  }
  for (Index count = 1 + dice.below(q.numbers.size()) / 2 + dice.below(4) / 3; count > 0; --count) {
    const Index first = dice.below(q.numbers.size());
    const Index second = (first + 1 + dice.below(q.numbers.size() - 1)) % q.numbers.size();
    q.options.relations.push_back({.feature = q.numbers[first],
                                   .at_most = q.numbers[second],
                                   .factor = dice.pick<double>({1, 1, 0.5, 2, -1, -0.25}),
                                   .offset = dice.pick<double>({0, 0, 1, -1, 0.5})});
  }
  q.options.change_cost = dice.pick<double>({0, 0.25, 1});
  q.options.max_changes = dice.pick<Index>({0, 0, 0, 1, 2});

  // The target is to get above the case's output, or below it, by a part of the way to some other row's.
  const limpid::TreeEnsemble model = q.small.model();
  const double own = model.predict(q.row)(0, 0);
  const double other = model.predict(q.background)(dice.below(29), 0);
  if (!(std::abs(other - own) > 1e-3) || !std::isfinite(other - own)) return std::nullopt;
  const double edge = std::lerp(own, other, 0.7137);
  q.options.range = other > own ? limpid::Range{.lower = edge} : limpid::Range{.upper = edge};
  q.options.output = 0;
  q.options.effort = 2'000'000;
  return q;
}

/// Returns the least cost of an answer whose numbers are multiples of `step`, by predicting them all.
double least_related_cost(const RelatedQuestion& q, double step) {
  const limpid::Routing& routing = q.small.parts.routing;
  const auto median = [](Vector values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
  };
  struct Point {
    List<double> row;
    double cost = 0;
    Index changes = 0;
  };
  List<Point> points{{List<double>(q.row.data(), q.row.data() + q.row.size())}};
  for (const limpid::Constraint& constraint : q.options.constraints) {
    const Index j{constraint.feature};
    if (std::isnan(q.row(0, j))) continue;
    const double spread = median((q.background.col(j).array() - median(q.background.col(j))).abs());
    for (Index p = points.size() - 1; p >= 0; --p) {
      for (int steps = 0; steps * step <= 6; ++steps) {
        const double value = steps * step - 3;
        if (value == q.row(0, j) || routing.is_missing(value)) continue;
        Point next = points[p];
        next.row[j] = value;
        next.cost += constraint.cost * std::abs(value - q.row(0, j)) / spread + q.options.change_cost;
        if (++next.changes <= q.options.max_changes || q.options.max_changes == 0) points.push_back(next);
      }
    }
  }
  Matrix rows(points.size(), q.row.size());
  for (Index p = 0; p < points.size(); ++p) rows.row(p) = as_row(points[p].row);
  const Matrix outputs = q.small.model().predict(rows);
  double least = infinity;
  for (Index p = 0; p < points.size(); ++p) {
    const auto is_obeyed = [&](const Relation& relation) { return obeys_relation(relation, points[p].row.data()); };
    if (outputs(p, 0) < q.options.range->lower || outputs(p, 0) > q.options.range->upper) continue;
    if (std::ranges::all_of(q.options.relations, is_obeyed)) least = std::min(least, points[p].cost);
  }
  return least;
}

/// Returns nothing if the question's link allows no proof about a range of the first output.
std::optional<limpid::Counterfactual> answer_related(const RelatedQuestion& q) {
  const auto kind = q.small.parts.link.kind;
  if (kind == limpid::LinkKind::sorted || kind == limpid::LinkKind::expectiles) return std::nullopt;
  if (q.small.parts.base.size() > 1 && (kind == limpid::LinkKind::softmax || !q.small.parts.link.steps.empty())) {
    return std::nullopt;
  }
  if (kind == limpid::LinkKind::mean_and_variance) return std::nullopt;
  limpid::Counterfactual answer = counterfactual(q.small.model(), q.row, q.background, q.options);
  for (const Relation& relation : q.options.relations) {
    if (answer.is_valid) CHECK(obeys_relation(relation, answer.point.data(), 1e-14));
  }
  return answer;
}

}  // namespace

TEST_CASE("Every search raises the price with the loan", "[local]") {
  const auto model = [](Row x) { return x[0] - 0.1 * x[1]; };
  CounterfactualOptions options{.cutoff = 50, .search = GENERATE(each_search_of_relations()), .schema = loan_schema()};
  options.relations = {loan_to_value()};
  CAPTURE(options.search);
  const auto answer = counterfactual(model, Matrix{{30.5, 40.5, 7.5}}, loan_rows(), options);
  REQUIRE(answer.status == CounterfactualStatus::found);
  CHECK(answer.point[0] <= 0.8 * answer.point[1] + 1e-13);
  CHECK(answer.point[0] - 0.1 * answer.point[1] > 50);
  CHECK(answer.sparsity == 2);
  // On the line where the loan is 0.8 of the price, the output is 0.7 of the price.
  const double least = (0.8 * 50 / 0.7 - 30.5 + 50 / 0.7 - 40.5) / loan_spread;
  CHECK(answer.distance >= least);
  CHECK(answer.distance < least * (options.search == CounterfactualSearch::automatic ? 1.01 : 1.5));
}

TEST_CASE("A case that breaks a relation is mended, although it meets the target", "[local]") {
  const auto model = [](Row x) { return x[2]; };
  CounterfactualOptions options{
      .range = limpid::Range{.upper = 50}, .search = GENERATE(each_search_of_relations()), .schema = loan_schema()};
  options.relations = {loan_to_value()};
  CAPTURE(options.search);
  const auto answer = counterfactual(model, Matrix{{60.5, 50, 7.5}}, loan_rows(), options);
  REQUIRE(answer.status == CounterfactualStatus::found);
  CHECK(answer.point[0] <= 0.8 * answer.point[1]);
  if (options.search != CounterfactualSearch::nearest_unlike) CHECK(same(answer.point, Vector{{40, 50, 7.5}}));

  // A missing price sets no limit, and decimal numbers are compared as they are written.
  CHECK(counterfactual(model, Matrix{{60.5, missing, 7.5}}, loan_rows(), options).status ==
        CounterfactualStatus::already_met);
  options.relations = {{.feature = "loan", .at_most = "price", .factor = 0.7}};
  CHECK(counterfactual(model, Matrix{{63, 90, 7.5}}, loan_rows(), options).status == CounterfactualStatus::already_met);
  options.relations = {{.feature = "loan", .at_most = "price"}};
  CHECK(counterfactual(model, Matrix{{std::nextafter(63.0, 64.0), 63, 7.5}}, loan_rows(), options).status ==
        CounterfactualStatus::found);
}

TEST_CASE("Answers under a relation are near the optimum of a linear model", "[local]") {
  const Matrix background = loan_rows();
  Index solved = 0;
  double total_ratio = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Dice dice(seed, "linear relation");
    const auto some_value = [&] { return 10.5 + static_cast<double>(dice.below(80)); };
    const Eigen::Vector3d weights{dice.normal(), dice.normal(), 0.3 * dice.normal()};
    const Eigen::Vector3d from{some_value(), some_value(), some_value()};
    const Eigen::Vector3d costs{dice.pick<double>({1, 0.5, 2}), 1, 1};
    const double cutoff = weights.dot(from) + 0.4 * some_value();
    CounterfactualOptions options{
        .cutoff = cutoff, .constraints = {{.feature = 0, .cost = costs[0]}}, .change_cost = 0};
    options.relations = {dice.pick<Relation>({{0, 1, 0.8}, {0, 1, 1, -10}, {0, 1, -1, 100}, {0, 1, 2, -30}})};
    const double least = least_linear_distance(weights, cutoff, from, options.relations[0], costs);
    const auto model = [&](Row x) { return weights[0] * x[0] + weights[1] * x[1] + weights[2] * x[2]; };
    const auto answer = counterfactual(model, Matrix(from.transpose()), background, options);
    CAPTURE(seed, least);
    CHECK(answer.is_valid == (least < infinity));
    if (!answer.is_valid) continue;
    CHECK(obeys_relation(options.relations[0], answer.point.data(), 1e-12));
    CHECK(answer.cost >= least - 1e-6);
    CHECK(answer.cost <= 1.05 * least);
    total_ratio += answer.cost / least;
    ++solved;
  }
  CHECK(solved > 100);
  CHECK(total_ratio / static_cast<double>(solved) < 1.005);
}

TEST_CASE("Relations hold along a chain, on steps, and under a cap on changes", "[local]") {
  const auto model = [](Row x) { return x[0]; };
  CounterfactualOptions options{.cutoff = 52, .search = GENERATE(each_search_of_relations()), .schema = loan_schema()};
  options.constraints = {
      {.feature = "loan", .step = 5}, {.feature = "price", .step = 7}, {.feature = "income", .step = 1}};
  options.relations = {{.feature = "price", .at_most = "income", .factor = 2, .offset = 3}, loan_to_value()};
  CAPTURE(options.search);
  const Matrix row{{20, 28, 15}};
  const auto answer = counterfactual(model, row, loan_rows(), options);
  REQUIRE(answer.status == CounterfactualStatus::found);
  CHECK(std::fmod(answer.point[0], 5) == 0);
  CHECK(std::fmod(answer.point[1], 7) == 0);
  CHECK(answer.point[0] <= 0.8 * answer.point[1]);
  CHECK(answer.point[1] <= 2 * answer.point[2] + 3);
  if (options.search == CounterfactualSearch::automatic) CHECK(same(answer.point, Vector{{55, 70, 34}}));

  options.max_changes = 2;
  CHECK(counterfactual(model, row, loan_rows(), options).status == CounterfactualStatus::not_found);
}

TEST_CASE("A move goes only as far as its partner has room", "[local]") {
  // The loan is the cheaper way, but the price allows only 48 of it.
  const auto model = [](Row x) { return 3 * x[0] + x[2]; };
  CounterfactualOptions options{.cutoff = 170, .fixed = {"price"}, .change_cost = 0, .schema = loan_schema()};
  options.relations = {loan_to_value()};
  const auto answer = counterfactual(model, Matrix{{30.5, 60, 7.5}}, loan_rows(), options);
  REQUIRE(answer.status == CounterfactualStatus::found);
  CHECK_THAT(answer.distance * loan_spread, WithinAbs(17.5 + 18.5, 0.3));
  CHECK(answer.point[0] <= 48);
}

TEST_CASE("A relation holds once the answer is stored as floats", "[local]") {
  const auto model = [](Row x) { return x[0] - 0.1 * x[1]; };
  CounterfactualOptions options{.search = GENERATE(each_search_of_relations()), .schema = loan_schema()};
  options.relations = {loan_to_value()};
  const Eigen::RowVector3f row{30.5F, 40.5F, 7.5F};
  for (int cutoff = 35; cutoff < 50; ++cutoff) {
    options.cutoff = cutoff;
    const auto answer = counterfactual(model, row, loan_rows(), options);
    CAPTURE(options.search, cutoff);
    REQUIRE(answer.status == CounterfactualStatus::found);
    const Vector stored = answer.point.cast<float>().cast<double>();
    CHECK(stored[0] <= 0.8 * stored[1] + 1e-13);
  }
}

TEST_CASE("A relation may be about a derived feature", "[local]") {
  // The last column is the sum of two incomes. The loan may be 0.5 of it, and one income is fixed.
  Matrix background = loan_rows(5);
  background.col(4) = background.col(2) + background.col(3);
  const auto model = [](Row x) { return x[0] + 0.2 * x[2]; };
  CounterfactualOptions options{.cutoff = 50,
                                .fixed = {3},
                                .derived = {4},
                                .derive = [](std::span<double> x) { x[4] = x[2] + x[3]; },
                                .search = GENERATE(each_search_of_relations())};
  options.relations = {{.feature = 0, .at_most = 4, .factor = 0.5}};
  CAPTURE(options.search);
  const auto answer = counterfactual(model, Matrix{{10.5, 40.5, 20.5, 30, 50.5}}, background, options);
  if (options.search != CounterfactualSearch::greedy) REQUIRE(answer.status == CounterfactualStatus::found);
  CHECK(answer.point[4] == answer.point[2] + 30);
  CHECK(answer.point[0] <= 0.5 * answer.point[4]);
  // The least answer has an income of 50 and a loan of 40.
  if (options.search == CounterfactualSearch::automatic) CHECK(answer.distance * loan_spread < 1.03 * (29.5 + 29.5));

  options.cutoff.reset();
  options.range = limpid::Range{.upper = 50};
  const auto mended = counterfactual(model, Matrix{{40.5, 40.5, 20.5, 30, 50.5}}, background, options);
  CHECK(mended.status == CounterfactualStatus::found);
  CHECK(mended.point[0] <= 0.5 * mended.point[4]);
}

TEST_CASE("Each of several counterfactuals obeys the relations", "[local]") {
  const auto model = [](Row x) { return x[0] + 0.3 * x[2]; };
  CounterfactualOptions options{.cutoff = 50, .schema = loan_schema()};
  options.relations = {loan_to_value()};
  const auto answers = limpid::counterfactuals(model, Matrix{{30.5, 40.5, 7.5}}, loan_rows(), 3, options);
  REQUIRE(answers.size() >= 2);
  for (const limpid::Counterfactual& answer : answers) {
    CHECK(answer.status == CounterfactualStatus::found);
    CHECK(answer.point[0] <= 0.8 * answer.point[1] + 1e-13);
  }
}

TEST_CASE("Proofs with relations between features on steps equal enumeration", "[local]") {
  Index optimal = 0;
  Index impossible = 0;
  Index dearer_for_relations = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const double step = seed % 8 == 0 ? 0.5 : 1;
    std::optional<RelatedQuestion> q = related_question(seed, step);
    CAPTURE(seed);
    const std::optional<limpid::Counterfactual> answer = q ? answer_related(*q) : std::nullopt;
    if (!answer) continue;
    const double least = least_related_cost(*q, step);
    if (least == infinity) {
      CHECK(answer->status == CounterfactualStatus::impossible);
      ++impossible;
      continue;
    }
    CHECK(answer->is_optimal);
    CHECK_THAT(answer->cost, WithinAbs(least, 1e-9));
    CHECK_THAT(answer->lower_bound, WithinAbs(least, 1e-9));
    CHECK(answer->lower_bound <= answer->cost);
    ++optimal;

    // A proof that is cut short claims nothing false.
    q->options.effort = 2000 << (seed % 5);
    const limpid::Counterfactual hasty = *answer_related(*q);
    CHECK(hasty.lower_bound <= least + 1e-12);
    if (hasty.is_optimal) CHECK_THAT(hasty.cost, WithinAbs(least, 1e-9));
    q->options.relations.clear();
    dearer_for_relations += static_cast<Index>(least_related_cost(*q, step) < least - 1e-9);
  }
  CHECK(optimal > 200);
  CHECK(impossible > 20);
  CHECK(dearer_for_relations > 100);
}

TEST_CASE("Proofs with relations between continuous features bound every point of a grid", "[local]") {
  Index found = 0;
  Index optimal = 0;
  for (std::uint64_t seed = 0; seed < 800; ++seed) {
    const std::optional<RelatedQuestion> q = related_question(seed, 0);
    CAPTURE(seed);
    if (!q || q->numbers.size() > 3) continue;
    const std::optional<limpid::Counterfactual> answer = answer_related(*q);
    if (!answer) continue;
    const double least = least_related_cost(*q, q->numbers.size() == 2 ? 0.125 : 0.25);
    CHECK(answer->lower_bound <= least + 1e-12);
    CHECK(answer->lower_bound <= answer->cost);
    CHECK(answer->cost <= least + 0.01);
    found += static_cast<Index>(answer->is_valid);
    optimal += static_cast<Index>(answer->is_optimal);
    if (answer->is_optimal) CHECK(answer->cost <= answer->lower_bound + 0.01);

    const Eigen::RowVectorXf floats = q->row.cast<float>();
    const auto kept = counterfactual(q->small.model(), floats, q->background, q->options);
    const Vector stored = kept.point.cast<float>().cast<double>();
    CHECK(kept.lower_bound <= least + 1e-12);
    for (const Relation& relation : q->options.relations) {
      if (kept.is_valid) CHECK(obeys_relation(relation, stored.data(), 1e-14));
    }
  }
  CHECK(found > 100);
  CHECK(optimal >= found * 9 / 10);
}

TEST_CASE("A bound allows for room that only a row outside the background's sample gives", "[local]") {
  // The loan alone must pass 80, or else the income 99. Only one row has a price that allows such a loan.
  limpid::EnsembleParts parts;
  parts.features = 3;
  parts.base = {0};
  for (const auto& [feature, threshold] : {std::pair{0, 80.0}, std::pair{2, 99.0}}) {
    parts.trees.push_back(
        {.nodes = {{.feature = feature, .threshold = threshold, .left = 1, .right = 2}, {}, {}}, .values = {0, 0, 1}});
  }
  limpid::Random random(1, "long background");
  Matrix background = Matrix::NullaryExpr(60'000, 3, [&] { return 100 * random.uniform(); });
  background.col(1) *= 0.75;
  background(12'345, 1) = 90;
  CounterfactualOptions options{.cutoff = 0.5, .change_cost = 0};
  options.relations = {{.feature = 0, .at_most = 1}};
  const auto answer = counterfactual(limpid::TreeEnsemble(parts), Matrix{{70, 72, 1}}, background, options);
  REQUIRE(answer.status == CounterfactualStatus::found);
  CHECK_FALSE(answer.is_optimal);
  // The spreads are about 25 and 18.75.
  CHECK(answer.lower_bound < 1.05 * (10 / 25.0 + 8 / 18.75));
}

TEST_CASE("A relation that is invalid, or that nothing can obey, is an error", "[local]") {
  Index rows_predicted = 0;
  const auto model = [&](Row x) {
    ++rows_predicted;
    return x[0];
  };
  Matrix background = loan_rows();
  background.col(2) = background.col(2).unaryExpr([](double x) { return x > 50 ? 1.0 : 0.0; });
  const auto ask = [&](const Relation& relation, const List<limpid::Constraint>& constraints = {}) {
    CounterfactualOptions options{.cutoff = 70, .constraints = constraints};
    options.schema = limpid::Schema(List<limpid::Feature>{
        {.name = "loan"}, {.name = "price"}, {.name = "town", .kind = limpid::Kind::categorical}});
    options.relations = {relation};
    return counterfactual(model, Matrix{{60, 50, 1}}, background, options);
  };
  CHECK_THROWS_WITH(ask({.feature = "loan"}), says("has no `at_most`"));
  CHECK_THROWS_WITH(ask({.at_most = "loan"}), says("has no `feature`"));
  CHECK_THROWS_WITH(ask({.feature = "loan", .at_most = "prize"}), says("prize"));
  CHECK_THROWS_AS(ask({.feature = 3, .at_most = 0}), limpid::InvalidArgument);
  CHECK_THROWS_WITH(ask({.feature = "loan", .at_most = "town"}), says("'town' is categorical"));
  CHECK_THROWS_WITH(ask({.feature = "loan", .at_most = 0}), says("two different features"));
  for (const double bad : {infinity, missing}) {
    CHECK_THROWS_WITH(ask({.feature = 0, .at_most = 1, .factor = bad}), says("must be finite"));
    CHECK_THROWS_WITH(ask({.feature = 0, .at_most = 1, .offset = bad}), says("must be finite"));
  }
  CHECK_THROWS_WITH(ask({.feature = 0, .at_most = 1, .factor = 0}), says("must not be 0"));
  CHECK_THROWS_WITH(ask(loan_to_value(), {{.feature = 0, .fixed = true}, {.feature = 1, .fixed = true}}),
                    says("limits 'loan' by 'price' cannot hold"));
  CHECK_THROWS_WITH(
      ask(loan_to_value(), {{.feature = 0, .direction = limpid::Direction::rising}, {.feature = 1, .upper = 70}}),
      says("at best at 60 and 70"));
  CHECK(rows_predicted == 0);
}
