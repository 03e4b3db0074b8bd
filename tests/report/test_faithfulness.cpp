#include <limpid/local/lime.hpp>
#include <limpid/report/faithfulness.hpp>
#include <limpid/report/results.hpp>
#include <limpid/shap/exact.hpp>

#include "support/numbers.hpp"

namespace {

/// Its Shapley values are 2.5, 5.5, -1 and 2.
double four_player_worth(Row in) { return in[0] + 4 * in[1] - in[2] + 2 * in[3] + 3 * in[0] * in[1]; }

}  // namespace

TEST_CASE("Deletion and insertion curves equal a hand calculation", "[report]") {
  const limpid::Game game({"a", "b", "c", "d"}, four_player_worth);
  const limpid::Faithfulness check = faithfulness(game, exact_shap(game));
  CHECK(check.order == List<Index>{1, 0, 3, 2});
  CHECK(check.rank_of("d") == 2);
  CHECK(check.deletion == List<double>{9, 2, 1, -1, 0});
  CHECK(check.insertion == List<double>{0, 4, 8, 10, 9});
  CHECK(check.deletion_area == (4.5 + 2 + 1 - 1) / 4);
  CHECK(check.insertion_area == (4 + 8 + 10 + 4.5) / 4);
  CHECK(check.about.model_rows == 8);
  CHECK(faithfulness(game, lime(game)).order[0] == 1);

  const limpid::Faithfulness coarse = faithfulness(game, {3, 4, 1, 2}, {.steps = 3});
  CHECK(coarse.counts == List<Index>{0, 1, 3, 4});
  CHECK(coarse.deletion_area == (5.5 + 2 * 0.5 - 0.5) / 4);
  CHECK(faithfulness(game, {3, 4, 1, 2}, {.steps = 1}).insertion_area == 4.5);

  CHECK(to_csv(check) == "players,deletion,insertion,last\n0,9,0,\n1,2,4,b\n2,1,8,a\n3,-1,10,d\n4,0,9,c\n");
  CHECK_THAT(to_text(check), says("Deletion area 1.625"));
  CHECK_THAT(to_json(check), says("6.625"));
  CHECK_THAT(limpid::plot::faithfulness(check), says("% of the 4 players"));
}

TEST_CASE("Tied values earn no more than random orders do", "[report]") {
  // Only the first of 20 players matters, so going by position would give an insertion area of 0.975.
  const limpid::Game game(20, [](Row in) { return in[0]; });
  double mean_area = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    mean_area += faithfulness(game, List<double>(20, 0.0), {.seed = seed}).insertion_area / 200;
  }
  CHECK_THAT(mean_area, WithinAbs(0.5, 0.07));

  const limpid::Faithfulness check = faithfulness(game, List<double>(20, 0.0), {.random_orders = 400});
  CHECK_THAT(check.random_area, WithinAbs(0.5, 0.05));
  CHECK_THAT(check.random_area_error, WithinAbs(std::sqrt(1.0 / 12 / 400), 0.0015));
}

TEST_CASE("A table's row is followed for the predicted class, or the one that is named", "[report]") {
  const auto chances = [](Row x) { return List<double>{0.75 - x[0] / 2 - x[1] / 8, 0.25 + x[0] / 2 + x[1] / 8}; };
  const auto model = limpid::described(chances, {.classes = {"no", "yes"}});
  const Matrix rows{{0, 1, 0}, {1, 1, 7}};
  const Matrix baseline{{0, 0, 7}};
  const limpid::ShapValues shap = limpid::exact_shap(model, rows, baseline);

  const limpid::Faithfulness yes = limpid::faithfulness(model, rows.row(1), baseline, {shap, 1});
  CHECK(yes.output == 1);
  CHECK(yes.deletion == List<double>{0.875, 0.375, 0.25, 0.25});
  const limpid::Faithfulness no = limpid::faithfulness(model, rows.row(1), baseline, {shap, 1}, {.output = "no"});
  CHECK(no.order == List<Index>{2, 1, 0});
  CHECK(no.insertion == List<double>{0.75, 0.75, 0.625, 0.125});

  CHECK_THROWS_WITH(limpid::faithfulness(model, rows.row(1), baseline, shap), says("say which"));
  CHECK_THROWS_WITH(limpid::faithfulness(model, rows.row(1), baseline, {1, 2}), says("2 values for 3 players"));
  CHECK_THROWS_AS(limpid::faithfulness(model, rows.row(1), baseline, {1, 2, missing}), limpid::InvalidArgument);
  CHECK_THROWS_AS(limpid::faithfulness(model, rows.row(1), baseline, {1, 2, 3}, {.steps = 0}), limpid::InvalidArgument);
}
