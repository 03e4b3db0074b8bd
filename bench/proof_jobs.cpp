// The jobs of proofs.py. Those of the proofs time one call, and note whether its answer is proved.
#include <limpid/local/counterfactual.hpp>
#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/proofs/output_range.hpp>
#include <limpid/proofs/sufficient_reason.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// `work` returns its answer, and sets the flag that it is given.
template <class Work>
Timing time_proof(const Request& request, const Work& work) {
  bool is_proved = false;
  Timing timing = best_time(request, [&]() -> Matrix { return work(is_proved); });
  timing.notes["proved"] = is_proved ? 1 : 0;
  return timing;
}

/// Each row of `columns` holds a column's bounds, its step, and the number of its one-hot group or else -1.
limpid::CounterfactualOptions options_of_columns(const Matrix& columns) {
  limpid::CounterfactualOptions options{.change_cost = 0};
  const Eigen::VectorXi group_of = columns.col(3).cast<int>();
  limpid::List<limpid::Group> groups(group_of.maxCoeff() + 1, {.one_hot = true});
  for (Index j = 0; j < columns.rows(); ++j) {
    if (group_of[j] >= 0) {
      groups[group_of[j]].features.push_back(j);
    } else {
      options.constraints.push_back(
          {.feature = j, .lower = columns(j, 0), .upper = columns(j, 1), .step = columns(j, 2)});
    }
  }
  options.schema = limpid::Schema(limpid::List<limpid::Feature>(columns.rows()), groups);
  return options;
}

/// The answer is the lower bound and the cost, which are both infinite if the status is `impossible`. Without
/// `columns`, every option is at its default.
Timing cheapest_counterfactual(const Request& request) {
  const limpid::TreeEnsemble model = request.model();
  const Matrix row = request.matrix("data");
  const Matrix table = request.matrix("background");
  const limpid::Background background(table);
  const limpid::CounterfactualOptions options =
      request.has("columns") ? options_of_columns(request.matrix("columns")) : limpid::CounterfactualOptions();
  return time_proof(request, [&](bool& is_proved) {
    const limpid::Counterfactual answer = limpid::counterfactual(model, row, background, options);
    is_proved = answer.is_optimal || answer.status == limpid::CounterfactualStatus::impossible;
    return Matrix{{answer.lower_bound, answer.cost}};
  });
}

/// The answer is the change of each column that counts as a distance of 1, which the peers need to solve the same
/// problem. The counterfactual of a model that reads only that column shows it.
Timing spreads(const Request& request) {
  const Matrix table = request.matrix("background");
  const limpid::Background background(table);
  Timing timing{.answer = Matrix(1, table.cols()), .seconds = 0};
  for (Index j = 0; j < table.cols(); ++j) {
    const auto column = [j](limpid::Row row) { return row[static_cast<std::size_t>(j)]; };
    const limpid::CounterfactualOptions options{.cutoff = table.col(j).mean()};
    const limpid::Change change = limpid::counterfactual(column, table.row(0), background, options).changes.at(0);
    timing.answer(0, j) = std::abs(change.to - change.from) / change.distance;
  }
  return timing;
}

/// The answer is how far past a cutoff of 0.5 a counterfactual must bring the probability.
Timing rounding_at_half(const Request& request) {
  const limpid::TreeEnsemble model = request.model();
  const limpid::ModelDescription facts = limpid::ModelRef(model).description();
  return {.answer = Matrix::Constant(1, 1, facts.rounding + facts.relative_rounding / 2), .seconds = 0};
}

/// The answer is the least and the greatest margin between the two rows of `corners`.
Timing margin_range(const Request& request) {
  const limpid::TreeEnsemble margin = request.model().margin();
  const limpid::Box box = limpid::Box::of(request.matrix("corners"));
  return time_proof(request, [&](bool& is_proved) {
    const limpid::OutputRange range = limpid::output_range(margin, box);
    is_proved = range.is_exact;
    return Matrix{{range.reached.lower, range.reached.upper}};
  });
}

/// The answer is the most that `feature` moves the margin between the two rows of `corners`.
Timing margin_effect(const Request& request) {
  const limpid::TreeEnsemble margin = request.model().margin();
  const Index feature = request.integer("feature");
  const limpid::ProofOptions options{.box = limpid::Box::of(request.matrix("corners"))};
  return time_proof(request, [&](bool& is_proved) {
    const limpid::LargestEffect largest = limpid::largest_effect(margin, {feature}, options);
    is_proved = largest.is_exact;
    return Matrix::Constant(1, 1, largest.effect);
  });
}

/// The answer has a 1 for each column that is a premise.
Timing minimal_reason(const Request& request) {
  const limpid::TreeEnsemble model = request.model();
  const Matrix row = request.matrix("data");
  const limpid::SufficientReasonOptions options{.box = limpid::Box::of(request.matrix("corners"))};
  return time_proof(request, [&](bool& is_proved) {
    const limpid::SufficientReason reason = limpid::sufficient_reason(model, row, options);
    is_proved = reason.is_minimal;
    Matrix is_premise = Matrix::Zero(1, row.cols());
    for (const limpid::Premise& premise : reason.premises) is_premise(0, premise.feature) = 1;
    return is_premise;
  });
}

/// The answer is 1 if the model goes the way of `sign` as `feature` rises.
Timing monotone_proof(const Request& request) {
  const limpid::TreeEnsemble model = request.model();
  const Index feature = request.integer("feature");
  const auto direction = request.integer("sign") > 0 ? limpid::Direction::rising : limpid::Direction::falling;
  return time_proof(request, [&](bool& is_proved) {
    const limpid::ProofStatus status = limpid::verify_monotone(model, feature, direction).status;
    is_proved = status != limpid::ProofStatus::unknown;
    return Matrix::Constant(1, 1, status == limpid::ProofStatus::holds ? 1 : 0);
  });
}

}  // namespace

void add_proof_jobs(Jobs& jobs) {
  jobs.insert({{"cheapest_counterfactual", cheapest_counterfactual},
               {"spreads", spreads},
               {"rounding_at_half", rounding_at_half},
               {"margin_range", margin_range},
               {"margin_effect", margin_effect},
               {"minimal_reason", minimal_reason},
               {"monotone_proof", monotone_proof}});
}

}  // namespace bench
