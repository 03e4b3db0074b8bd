#pragma once
#include <algorithm>
#include <limpid/detail/call/erased.hpp>
#include <limpid/detail/data_checks.hpp>

// Compares a model with the trees or the terms that it claims to be, once, on a few evenly spaced rows. This catches
// the usual mistakes, such as a wrapper that scales its inputs or calibrates its outputs.
namespace limpid::detail::call {

/// A model is compared with a claim on at most this many rows.
inline constexpr Index most_compared_rows = 16;

/// The rows that are compared, and their numbers in the caller's table.
struct ComparedRows {
  List<Index> numbers;
  Matrix rows;
};

/// Takes them from the rows that are listed `among`, or else from all.
LIMPID_DEFERRED
[[nodiscard]] ComparedRows compared_rows(const DataView& data, const List<Index>& among = {}) {
  const Index candidates = among.empty() ? data.rows() : among.size();
  List<Index> numbers(std::min(most_compared_rows, candidates));
  for (Index i = 0; i < numbers.size(); ++i) {
    const Index position = i * candidates / numbers.size();
    numbers[i] = among.empty() ? position : among[position];
  }
  Matrix rows = data.gather(numbers);
  return {std::move(numbers), std::move(rows)};
}

/// What one member of a description says that the model answers.
struct Claim {
  const char* member;  ///< Such as "encoded".
  const char* parts;   ///< What that member holds, in the plural.
  const Matrix& answers;
  const Matrix& sizes;  ///< For each answer, the size of the numbers whose rounding it may carry.
};

LIMPID_DEFERRED
void require_claim_holds(const char* function, const ErasedModel& model, const ComparedRows& compared,
                         const Claim& claim) {
  constexpr double relative_tolerance = 1e-6;  // The model may round its answers to float.
  Matrix own;
  model.predict(compared.rows, own);
  check_answers(function, own, compared.rows.rows());
  if (own.cols() != claim.answers.cols()) {
    fail<ModelError>(function, "the model has ", own.cols(), " outputs but the ", claim.parts,
                     " in its description have ", claim.answers.cols());
  }
  for (Index i = 0; i < own.size(); ++i) {
    const double expected = claim.answers.data()[i];
    if (!(std::abs(own.data()[i] - expected) <= relative_tolerance * std::abs(claim.sizes.data()[i]))) {
      fail<ModelError>(function, "the model answers row ", compared.numbers[i / own.cols()], " with ", own.data()[i],
                       " but the ", claim.parts, " in its description give ", expected, "; leave `", claim.member,
                       "` out for a model that changes their inputs or outputs");
    }
  }
}

/// Fills `encoded` with the trees' columns for `rows`, and checks its shape.
LIMPID_DEFERRED
void encode_rows(const char* function, const EncodedTrees& encoding, const Matrix& rows, Matrix& encoded) {
  encoding.encode(rows, encoded);
  if (encoded.rows() != rows.rows() || encoded.cols() != encoding.credited.size()) {
    fail<ModelError>(function, "the model's `encode` made ", encoded.rows(), " rows of ", encoded.cols(),
                     " columns, where ", rows.rows(), " rows of ", encoding.credited.size(), " were due");
  }
}

/// Compares the model with its trees, also if they stand behind an encoding.
LIMPID_DEFERRED
void require_trees_agree(const char* function, const ErasedModel& model, const DataView& data) {
  if (model.origin != nullptr) require_trees_agree(function, *model.origin, data);
  const ModelDescription& facts = model.description;
  const bool is_encoded = facts.trees.get() == nullptr;
  if ((is_encoded && !facts.encoded) || model.trees_agree) return;
  const ComparedRows compared = compared_rows(data);
  Matrix encoded;
  if (is_encoded) encode_rows(function, *facts.encoded, compared.rows, encoded);
  const auto& held = Access::inside(is_encoded ? facts.encoded->trees : facts.trees);
  const Matrix answers = held.predict(*held.trees, is_encoded ? encoded : compared.rows);
  require_claim_holds(
      function, model, compared,
      {.member = is_encoded ? "encoded" : "trees", .parts = "trees", .answers = answers, .sizes = answers});
  model.trees_agree = true;
}

}  // namespace limpid::detail::call
