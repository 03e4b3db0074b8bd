#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/proofs/output_range.hpp>
#include <limpid/proofs/sufficient_reason.hpp>

#include "support/files.hpp"

TEST_CASE("A model that was trained with monotone constraints holds, and its twin fails", "[proofs]") {
  using limpid::Direction;
  using Names = std::pair<const char*, const char*>;
  for (const auto& [constrained_file, twin_file] : {Names{"xgboost-constrained.json", "xgboost-free.json"},
                                                    {"lightgbm-constrained.txt", "lightgbm-free.txt"},
                                                    {"catboost-constrained.cbm", "catboost-free.cbm"}}) {
    const auto constrained = limpid::load_model(source_file("tests/data/monotone") / constrained_file);
    const auto twin = limpid::load_model(source_file("tests/data/monotone") / twin_file);
    for (const Index j : {0, 1}) {
      const Direction way = j == 0 ? Direction::rising : Direction::falling;
      const Direction other_way = j == 0 ? Direction::falling : Direction::rising;
      CHECK(limpid::verify_monotone(constrained, j, way).status == limpid::ProofStatus::holds);
      CHECK(limpid::verify_monotone(constrained, j, other_way).status == limpid::ProofStatus::fails);

      const auto proof = limpid::verify_monotone(twin, j, way);
      REQUIRE(proof.status == limpid::ProofStatus::fails);
      const Matrix answers = twin.predict(proof.witness);
      CHECK((answers(1, 0) < answers(0, 0)) == (way == Direction::rising));
      CHECK_FALSE(proof.witness.hasNaN());
    }
  }
}

TEST_CASE("Proofs that run out of effort repeat, and bound the rows of a real table", "[proofs]") {
  const auto& forest = tumours().forest;
  const Matrix& rows = tumours().test.data;
  const Index output = forest.outputs() - 1;
  const limpid::ProofOptions options{.output = output, .box = limpid::Box::of(rows), .effort = 1'000'000};
  const auto effect = [&] { return limpid::largest_effect(forest, {0, 1, 2, 3, 20, 21, 22, 23}, options); };
  CHECK_FALSE(effect().is_exact);
  CHECK(effect().upper_bound == effect().upper_bound);
  CHECK(same(effect().witness, effect().witness));

  const auto range = [&] { return limpid::output_range(forest, options.box, {output, options.effort}); };
  CHECK(same(range().witness, range().witness));
  CHECK(range().bounds.lower <= forest.predict(rows).col(output).minCoeff());
  CHECK(range().bounds.upper >= forest.predict(rows).col(output).maxCoeff());
}

TEST_CASE("Real rows that are given a sufficient reason's values get its class", "[proofs]") {
  const auto& forest = tumours().forest;
  Matrix rows = tumours().test.data;
  const auto reason = limpid::sufficient_reason(forest, rows.row(0));
  CHECK(reason.is_minimal);
  CHECK(reason.premises.size() < rows.cols());
  const Vector own = rows.row(0);
  for (const limpid::Premise& premise : reason.premises) rows.col(premise.feature).setConstant(own[premise.feature]);
  const Vector answers = forest.predict(rows).col(forest.outputs() - 1);
  CHECK((answers.array() > 0.5).count() == reason.predicted_class * rows.rows());
}
