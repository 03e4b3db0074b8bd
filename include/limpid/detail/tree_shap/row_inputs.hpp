#pragma once
#include <limpid/detail/tree_shap/columns.hpp>
#include <limpid/detail/tree_shap/game.hpp>
#include <limpid/detail/trees/row_coder.hpp>

namespace limpid::detail::tree_shap {

/// Turns one row into *inputs*, on which every kind of split is one comparison: it goes left if its input is at most
/// its threshold. Unlike codes, those of numbers need no sorting of the thresholds beforehand.
///
/// A feature's number has two inputs, in which a missing value goes right and left. They count up from 0. A split by
/// categories has an input of its own, which is 1 if the row goes right. Those count down from -1.
LIMPID_DEFERRED
class RowInputs {
 public:
  struct Comparison {
    double threshold;
    std::int32_t input;
  };

  struct Scratch {
    simd::Scratch<std::uint8_t> codes;
    simd::Scratch<double> inputs;
  };

  explicit RowInputs(const TreeGame& game) : routing_(game.routing()), readings_(2 * game.model.features()) {}

  /// Returns the comparison that decides a split.
  [[nodiscard]] Comparison add(const Tree& tree, const Node& split) {
    if (split.category_set >= 0) {
      by_categories_.push_back({.tree = &tree, .node = &split});
      return {.threshold = 0, .input = -static_cast<std::int32_t>(by_categories_.size())};
    }
    const std::int32_t reading = readings_.number(2 * Index{split.feature} + static_cast<Index>(split.zero_is_missing));
    return {.threshold = split.threshold, .input = 2 * reading + static_cast<std::int32_t>(split.missing_left)};
  }

  /// Call this once, after the last split.
  void finish() {
    const List<trees::SplitRef> splits = std::move(by_categories_);
    coder_ = trees::RowCoder<>(routing_, splits);
  }

  /// Returns the address of the row's input 0.
  [[nodiscard]] const double* read(const DataView& row, Scratch& scratch) const {
    const List<trees::ByteTest>& tests = coder_.tests();
    double* const inputs = scratch.inputs.reserve(tests.size() + 2 * readings_.used().size()) + tests.size();
    std::uint8_t* const codes = scratch.codes.reserve(coder_.columns());
    coder_.encode(row, codes, 1);
    double* next = inputs;
    for (const trees::ByteTest& test : tests) *--next = static_cast<double>(test.goes_right(codes[test.column]));
    next = inputs;
    for (const Index reading : readings_.used()) {
      const double value = row(0, reading / 2);
      const bool is_missing = routing_.is_missing(value, /*zero_is_missing=*/reading % 2 == 1);
      *next++ = is_missing ? missing : value;
      *next++ = is_missing ? -infinity : value;
    }
    return inputs;
  }

 private:
  Routing routing_;
  Renumbering<> readings_;  // Each feature can be read in two ways, of which the second takes zero as missing.
  List<trees::SplitRef> by_categories_;
  trees::RowCoder<> coder_;
};

}  // namespace limpid::detail::tree_shap
