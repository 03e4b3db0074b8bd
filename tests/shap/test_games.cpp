#include <limpid/shap/exact.hpp>
#include <limpid/shap/image_masker.hpp>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/summaries.hpp>
#include <limpid/shap/table_masker.hpp>
#include <limpid/shap/text_masker.hpp>

#include "support/enumeration.hpp"
#include "support/random_trees.hpp"

// What games own, how options apply to them, and how their results are looked up.

namespace {

/// A function of four features in which every one interacts with another.
double tangled(Row x) { return x[0] + 2 * x[1] * x[2] + 4 * x[0] * x[2] * x[3] + 8 * x[3]; }

/// Returns the Shapley values of `tangled` at ones against zeros, where each team is a set of features, as bits.
Matrix values_of_teams(const List<unsigned>& teams) {
  return as_row(enumerate_shapley(all_worths(teams.size(), [&](unsigned coalition) {
    std::array<double, 4> x{};
    for (Index team = 0; team < teams.size(); ++team) {
      for (unsigned j = 0; j < 4; ++j) x[j] += (coalition >> team & 1U) * (teams[team] >> j & 1U);
    }
    return tangled(x);
  })));
}

limpid::Schema abcd(const List<limpid::Group>& groups = {}) {
  return limpid::Schema({{"a"}, {"b"}, {"c"}, {"d"}}, groups);
}

using GameEstimator =
    std::function<limpid::ShapValues(const limpid::Game&, const limpid::Masking&, const limpid::Schema&)>;

/// Every function that takes a game. All are exact on the small ones here.
List<GameEstimator> game_estimators() {
  return {[](const limpid::Game& game, const limpid::Masking& masking, const limpid::Schema& schema) {
            return limpid::exact_shap(game, {.masking = masking, .schema = schema});
          },
          [](const limpid::Game& game, const limpid::Masking& masking, const limpid::Schema& schema) {
            return limpid::exact_interactions(game, {.masking = masking, .schema = schema}).shap;
          },
          [](const limpid::Game& game, const limpid::Masking& masking, const limpid::Schema& schema) {
            return limpid::kernel_shap(game, {.masking = masking, .schema = schema});
          },
          [](const limpid::Game& game, const limpid::Masking& masking, const limpid::Schema& schema) {
            return limpid::permutation_shap(game, {.masking = masking, .schema = schema});
          }};
}

}  // namespace

TEST_CASE("A table's game owns a temporary baseline", "[shap]") {
  const Matrix data{{1, 2}, {3, 8}};
  const auto model = [](Row x) { return x[0] + 10 * x[1]; };
  const limpid::Game game = limpid::table_game(model, data.row(1), data.colwise().mean().eval());
  const List<Matrix> in_freed_memory(8, Matrix{{-1, -1}});
  CHECK(same(limpid::exact_shap(game).values, Matrix{{1, 30}}));
}

TEST_CASE("A table's game outlives its model, its row and its background", "[shap]") {
  Matrix expected;
  const auto make = [&] {
    const limpid::TreeEnsemble model = random_ensemble(1, {.is_plain = true});
    Matrix rows = normal_rows(7, 5);
    const List<double> weights{1, 0, 2, 3, 0, 1};
    expected = as_row(enumerate_shapley(all_worths(5, [&](unsigned known) {
      return interventional_worth(model, rows.row(0), known, 0, rows.bottomRows(6), weights);
    })));
    limpid::Game game = limpid::table_game(model, rows.row(0), rows.bottomRows(6), {.masking = {.weights = weights}});
    rows.setZero();  // A game that only pointed at them would fail even without a sanitizer.
    return game;
  };
  const limpid::Game game = make();
  CHECK(gap(limpid::exact_shap(game).values, expected) < 1e-13);
  CHECK(game.rows_per_coalition == 4);
}

TEST_CASE("Games of a text, an image and a function own their inputs", "[shap]") {
  std::optional<limpid::Game> of_text;
  std::optional<limpid::Game> of_image;
  std::optional<limpid::Game> of_function;
  {
    std::string text = "a bb cccc";
    std::vector<double> pixels{1, 2, 3, 4};
    auto of_length = [factor = List<double>{2}](const std::string& words) {
      return factor[0] * static_cast<double>(words.size());
    };
    auto of_row = [factors = List<double>{1, 10}](Row x) { return factors[0] * x.front() + factors[1] * x.back(); };
    of_text = limpid::text_game(of_length, text);
    of_image = limpid::image_game(of_row, pixels, limpid::Segments::grid(2, 2, 2, 1), {.fill = {0}});
    of_function = limpid::Game(2, of_row);
    text.assign(text.size(), ' ');
    pixels.assign(4, 0);
  }
  CHECK(gap(limpid::exact_shap(*of_text).values, Matrix{{2, 4, 8}}) < 1e-14);
  CHECK(same(limpid::exact_shap(*of_image).values, Matrix{{1, 40}}));
  CHECK(same(limpid::exact_shap(*of_function).values, Matrix{{1, 10}}));
}

TEST_CASE("A game takes a model that can only be moved", "[shap]") {
  auto of_length = [factor = std::make_unique<double>(3)](const std::string& text) {
    return *factor * static_cast<double>(text.size());
  };
  const limpid::Game game = limpid::text_game(std::move(of_length), "ab");
  CHECK(limpid::exact_shap(game)(0, 0) == 6);
}

TEST_CASE("Only the listed players of a game play, and the others stay absent", "[shap]") {
  const limpid::Game game({"a", "b", "c", "d"}, tangled);
  for (const GameEstimator& estimate : game_estimators()) {
    const limpid::ShapValues shap = estimate(game, {.features = {"d", 0, 2}}, {});
    CHECK(shap.players.names() == List<std::string>{"a", "c", "d"});
    CHECK(gap(shap.values, values_of_teams({1, 4, 8})) < 1e-14);
    CHECK(shap(0, 3) == shap.values(0, 2));
    CHECK(shap.about.model_rows == 8);
    CHECK_THROWS_WITH(estimate(game, {.features = {4}}, {}), says("feature 4 is out of range"));
    CHECK_THROWS_WITH(estimate(game, {.features = {"e"}}, {}), says("no feature named 'e'"));
  }
}

TEST_CASE("A schema names and groups the players of a game", "[shap]") {
  const limpid::Game game({"w", "x", "y", "z"}, tangled);
  const List<limpid::Group> groups{{"ends", {0, 3}}};
  for (const GameEstimator& estimate : game_estimators()) {
    const limpid::ShapValues shap = estimate(game, {}, abcd(groups));
    CHECK(shap.players.names() == List<std::string>{"ends", "b", "c"});
    CHECK(shap.players.schema() == abcd(groups));
    CHECK(gap(shap.values, values_of_teams({9, 2, 4})) < 1e-14);
    CHECK(gap(estimate(game, {.features = {"d", "c"}}, abcd(groups)).values, values_of_teams({9, 4})) < 1e-14);

    const limpid::Schema nameless(List<limpid::Feature>(4), {{"", {1, 2}}});
    CHECK(estimate(game, {}, nameless).players.names() == List<std::string>{"w", "x + y", "z"});
  }
}

TEST_CASE("Options that cannot apply to a game are refused", "[shap]") {
  const auto untouchable = [](Row) -> double { throw std::logic_error("predicted"); };
  const Vector ones = Vector::Ones(4);
  const Vector zeros = Vector::Zero(4);
  const limpid::Game plain(4, untouchable);
  const limpid::Game grouped = limpid::table_game(untouchable, ones, zeros, {.schema = abcd({{"ab", {0, 1}}})});
  const limpid::Game partial = limpid::table_game(untouchable, ones, zeros, {.masking = {.features = {0, 2}}});
  for (const GameEstimator& estimate : game_estimators()) {
    CHECK_THROWS_WITH(estimate(plain, {.weights = {1}}, {}), says("`masking.weights` does not apply to a game"));
    CHECK_THROWS_WITH(estimate(plain, {.sample = 5}, {}), says("`masking.sample` does not apply to a game"));
    CHECK_THROWS_WITH(estimate(plain, {}, limpid::Schema::named({"a", "b"})), says("2 features but there are 4"));
    CHECK_THROWS_WITH(estimate(grouped, {}, abcd()), says("would split the game's player 'ab'"));
    CHECK_THROWS_WITH(estimate(partial, {}, abcd({{"ab", {0, 1}}})), says("only a part of the schema's group 'ab'"));
    CHECK_THROWS_WITH(estimate(partial, {.features = {1}}, {}), says("took no part"));
  }
}

TEST_CASE("Options mean the same on a table's game as on the table", "[shap]") {
  Matrix background = normal_rows(3, 4, 2);
  const Matrix row = normal_rows(1, 4, 3);
  background.col(1).setConstant(row(0, 1));  // This player is idle.
  const limpid::ExactShapOptions options{.masking = {.features = {"a", "b", "d"}}, .schema = abcd({{"cd", {2, 3}}})};
  const limpid::ShapInteractions direct = limpid::exact_interactions(tangled, row, background, options);
  const limpid::ShapInteractions of_game =
      limpid::exact_interactions(limpid::table_game(tangled, row, background), options);
  CHECK(of_game.players == direct.players);
  CHECK(same(of_game.matrix(0), direct.matrix(0)));
  CHECK(of_game.about.model_rows == 4 * 3);
}

TEST_CASE("Where only some features play, they keep their column numbers", "[shap]") {
  const auto model = [](Row x) { return x[0] + 10 * x[1] + 100 * x[2]; };
  const limpid::ShapValues shap =
      limpid::exact_shap(model, Vector{{1, 1, 1}}, Vector{{0, 0, 0}}, {.masking = {.features = {0, 2}}});
  CHECK(shap(0, 0) == 1);
  CHECK(shap(0, 2) == 100);
  CHECK(shap.of_player(0, 1) == 100);
  CHECK(shap.name(2) == "f2");
  CHECK_THROWS_WITH(shap(0, 1), says("feature 1 ('f1') took no part"));
  CHECK(limpid::top_contributions(shap, 0, 1)[0].feature == 2);
}

TEST_CASE("Features and groups are chosen and looked up by name", "[shap]") {
  const auto model = limpid::described(tangled, {.schema = abcd({{"bc", {1, 2}}})});
  const Vector ones = Vector::Ones(4);
  const Vector zeros = Vector::Zero(4);
  const limpid::ShapValues shap = limpid::kernel_shap(model, ones, zeros, {.masking = {.features = {"bc", "d"}}});
  CHECK(shap(0, "bc") == 2);
  CHECK(shap(0, "d") == 8);
  CHECK(shap.standard_error(0, "d") == 0);
  CHECK(limpid::mean_absolute(shap, "d") == 8);
  CHECK_THROWS_WITH(limpid::mean_absolute(shap, "a"), says("took no part"));
  CHECK_THROWS_WITH(limpid::kernel_shap(model, ones, zeros, {.masking = {.features = {"e"}}}),
                    says("limpid::kernel_shap: there is no feature named 'e'"));
}

TEST_CASE("Tokens and segments are looked up by their own numbers", "[shap]") {
  const auto length = [](const std::string& text) { return text.size(); };
  const limpid::Game text = limpid::text_game(length, "to be or not to be");
  const limpid::ShapValues of_text = limpid::exact_shap(text);
  CHECK_THAT(of_text(0, 3), WithinAbs(3, 1e-14));
  CHECK(of_text(0, "not") == of_text(0, 3));
  CHECK_THROWS_WITH(of_text(0, "be"), says("several players are named 'be'"));
  CHECK(limpid::exact_shap(text, {.masking = {.features = {"not", 5}}}).players.names() ==
        List<std::string>{"not", "be"});

  const auto corners = [](Row x) { return x[0] + 10 * x[7]; };
  const limpid::Game image =
      limpid::image_game(corners, List<double>(8, 1.0), limpid::Segments::grid(2, 4, 1, 2), {.fill = {0}});
  const limpid::ShapValues of_image = limpid::exact_shap(image);
  CHECK(of_image(0, 1) == 10);  // Pixel 1 lies in segment 0.
  CHECK(of_image(0, "segment 0") == 1);
  CHECK_THROWS_WITH(of_image(0, 2), says("out of range"));
  CHECK(limpid::exact_shap(image, {.schema = limpid::Schema::named({"left", "right"})})(0, "right") == 10);
}

TEST_CASE("Sums take their members by name or column number", "[shap]") {
  const auto model = [](Row x) { return std::array{x[0] + 2 * x[1] + 4 * x[2] + 8 * x[3], -x[3]}; };
  const limpid::ShapValues shap = limpid::exact_shap(model, Vector::Ones(4).eval(), Vector::Zero(4).eval(),
                                                     {.masking = {.features = {1, 2, 3}}, .schema = abcd()});
  const limpid::ShapValues by_name = limpid::sum_groups(shap, {{"far", {"d", "b"}}});
  CHECK(by_name.players == List<limpid::Group>{{"far", {1, 3}}, {"c", {2}}});
  CHECK(gap(by_name.values, Matrix{{10, 4, -1, 0}}) < 1e-14);
  CHECK(by_name(0, "far", 1) == by_name.values(0, 2));
  const limpid::ShapValues by_number = limpid::sum_groups(shap, {{.features = {1, 3}}});
  CHECK(same(by_number.values, by_name.values));
  CHECK(by_number.name(1) == "b + d");

  CHECK_THROWS_WITH(limpid::sum_groups(shap, {{"x", {"a"}}}), says("took no part"));
  CHECK_THROWS_WITH(limpid::sum_groups(shap, {{"x", {"b"}}, {"y", {1}}}), says("'b' is in more than one group"));
  CHECK_THROWS_WITH(limpid::sum_groups(shap, {{.name = "x"}}), says("group 'x' is empty"));
}

TEST_CASE("Results say what they explain", "[shap]") {
  const auto model =
      limpid::described([](Row x) { return tangled(x) / 16; },
                        {.schema = abcd(), .classes = {"bad", "good"}, .unit = limpid::OutputUnit::probability});
  const Matrix rows = Matrix::Ones(2, 4);
  const Matrix background = Matrix::Constant(3, 4, 0.5);
  const limpid::ShapInteractions pairs = limpid::exact_interactions(model, rows, background);
  CHECK(pairs.about.method == "Exact SHAP");
  CHECK(pairs.about.model_rows == 2 * 16 * 3);
  CHECK(pairs.about.outputs == 1);
  CHECK(pairs.about.meaning.class_of(0, 1) == "good");
  CHECK(pairs.about.meaning.unit == limpid::OutputUnit::probability);
  CHECK(pairs.players.schema() == abcd());
  CHECK(pairs(1, "b", "c") == pairs.matrix(1)(1, 2));

  const limpid::Game own(4, model);
  const limpid::Game sampled =
      limpid::table_game(model, rows.row(0), background, {.masking = {.sample = 2}, .seed = 7});
  CHECK(limpid::exact_shap(own).players.names() == abcd().names(4));
  CHECK(limpid::exact_shap(sampled).about.seed == 7);
  for (const limpid::ShapValues& shap :
       {limpid::exact_shap(own, {.scale = limpid::Scale::logit}),
        limpid::permutation_shap(sampled, {.scale = limpid::Scale::logit}),
        limpid::kernel_shap(model, rows, background, {.scale = limpid::Scale::logit})}) {
    CHECK(shap.about.scale == limpid::Scale::logit);
    CHECK(shap.about.meaning.unit == limpid::OutputUnit::log_odds);
    CHECK(shap.about.meaning.class_of(0, 1) == "good");
  }
}

TEST_CASE("A game's players must be there, and within its columns", "[shap]") {
  CHECK_THROWS_WITH(limpid::Game(0, tangled), says("there are no players"));
  CHECK_THROWS_WITH(limpid::Game(limpid::Players{{"far", {5}}}, 4, tangled), says("column 5 is out of range"));
  const limpid::Game game(limpid::Players{{"pair", {0, 4}}, {"one", {2}}}, 5, [](Row in) { return in[0] + 2 * in[1]; });
  CHECK(limpid::exact_shap(game)(0, 2) == 2);
}
