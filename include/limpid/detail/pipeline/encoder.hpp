#pragma once
#include <algorithm>
#include <limpid/core/data_view.hpp>
#include <limpid/detail/maps/apply.hpp>
#include <limpid/models/input_step.hpp>

// This engine puts a `Pipeline` together.
//
// Words
//   source    A column of the user's table.
//   slot      A source, or a column that some step computes. A column that a step only hands on keeps its slot.
//   chain     A slot that maps alone make of one source, or of none.
//   stretch   A range of a source's values over which a chain goes one way only.
//   folding   Rewriting each split of a chain as one test of its source.
//
// Files
//   encoder.hpp        The slots, and their computation for a table.
//   wiring.hpp         Checks the steps, and makes the slots.
//   sources.hpp        The schema of the sources, and the values that they may not have.
//   stretches.hpp      Cuts a source's values into stretches.
//   split_folder.hpp   Folds one split, and folding.hpp folds whole trees.
//   stages.hpp         Predicts without folding.
//   source_terms.hpp   Rewrites an additive model as one term for each source.
//   assembly.hpp       Makes the model that the methods see, with its description.
namespace limpid::detail::pipeline {

inline constexpr const char* class_name = "Pipeline";

/// What `Slot::source` holds for a slot that does not depend on exactly one.
inline constexpr Index no_source = -1;
inline constexpr Index several_sources = -2;

struct Slot {
  List<Index> inputs{};  ///< Earlier slots. A source has none, and nor has a constant.
  List<double> weights{};
  std::function<double(Row)> function{};
  List<ValueMap> maps{};  ///< Their keys are sorted.
  Index source = no_source;
  bool is_chain = true;
};

/// All the input steps of a pipeline as one computation. It never changes.
LIMPID_DEFERRED
class Encoder {
 public:
  /// The first `sources` slots are the sources. `columns` holds the slot of each of the model's columns.
  Encoder(Index sources, List<Slot> all_slots, List<Index> columns)
      : sources_(sources),
        slots_(std::move(all_slots)),
        columns_(std::move(columns)),
        used_(behind(columns_)),
        places_(slots_.size()) {
    for (Index place = 0; place < used_.size(); ++place) places_[used_[place]] = place;
  }

  [[nodiscard]] Index sources() const { return sources_; }
  [[nodiscard]] Index columns() const { return columns_.size(); }
  [[nodiscard]] const List<Slot>& all_slots() const { return slots_; }
  [[nodiscard]] Index slot_of(Index column) const { return columns_[column]; }
  [[nodiscard]] const Slot& column(Index column) const { return slots_[columns_[column]]; }

  /// Returns whether the model's column is a source, unchanged.
  [[nodiscard]] bool is_unchanged(Index column) const { return columns_[column] < sources_; }

  /// Returns these slots and all that they are made of, in rising order, so that the sources come first.
  [[nodiscard]] List<Index> behind(const List<Index>& wanted) const {
    List<char> is_wanted(slots_.size());
    for (const Index slot : wanted) is_wanted[slot] = 1;
    List<Index> found;
    for (Index slot = slots_.size() - 1; slot >= 0; --slot) {
      if (is_wanted[slot] == 0) continue;
      found.push_back(slot);
      for (const Index input : slots_[slot].inputs) is_wanted[input] = 1;
    }
    std::reverse(found.begin(), found.end());
    return found;
  }

  /// Returns the sources that these slots are made of, in rising order.
  [[nodiscard]] List<Index> sources_behind(const List<Index>& wanted) const {
    List<Index> found = behind(wanted);
    std::erase_if(found, [this](Index slot) { return slot >= sources_; });
    return found;
  }

  /// Resizes `encoded`, and fills it with the model's columns.
  void encode(const DataView& data, Matrix& encoded) const {
    constexpr Index cached_values = Index{1} << 15;  // 256 KB, half of a usual L2 cache.
    constexpr Index fewest_rows = 8;                 // One cache line for each slot.
    // This repays a loop's start, and is no power of two, whose strides collide in the cache.
    constexpr Index most_rows = 120;
    const Index step = std::min(data.rows(), std::clamp(cached_values / used_.size(), fewest_rows, most_rows));
    encoded.resize(data.rows(), columns());
    Matrix block(used_.size(), step);  // Each slot in use has a row.
    for (Index first = 0; first < data.rows(); first += step) {
      const DataView rows = data.slice(first, std::min(step, data.rows() - first));
      for (const Index slot : used_) compute(slot, rows, block);
      for (Index c = 0; c < columns(); ++c) {
        const double* const values = values_of(columns_[c], block);
        double* const out = encoded.data() + first * columns() + c;
        for (Index r = 0; r < rows.rows(); ++r) out[r * columns()] = values[r];
      }
    }
  }

 private:
  [[nodiscard]] double* values_of(Index slot, Matrix& block) const {
    return block.data() + places_[slot] * block.cols();
  }

  void compute(Index number, const DataView& rows, Matrix& block) const {
    const Slot& slot = slots_[number];
    const Index count = rows.rows();
    double* const out = values_of(number, block);
    if (number < sources_) {
      rows.copy_column(number, out);
    } else if (slot.function) {
      List<double> arguments(slot.inputs.size());
      for (Index r = 0; r < count; ++r) {
        for (Index i = 0; i < arguments.size(); ++i) arguments[i] = values_of(slot.inputs[i], block)[r];
        out[r] = slot.function(arguments);
      }
    } else if (slot.weights.empty() && !slot.inputs.empty()) {
      std::copy_n(values_of(slot.inputs[0], block), count, out);
    } else {
      std::fill_n(out, count, 0.0);
      for (Index i = 0; i < slot.inputs.size(); ++i) {
        const double* const values = values_of(slot.inputs[i], block);
        const double weight = slot.weights[i];
        for (Index r = 0; r < count; ++r) out[r] += weight * values[r];
      }
    }
    for (const ValueMap& map : slot.maps) maps::map_all(map, out, count, 1, maps::Keys::sorted);
  }

  Index sources_;
  List<Slot> slots_;
  List<Index> columns_;
  List<Index> used_;    // The slots that the model's columns are made of.
  List<Index> places_;  // Each of those slots' position among them.
};

}  // namespace limpid::detail::pipeline
