#pragma once
#include <limpid/core/description.hpp>
#include <limpid/detail/keys.hpp>
#include <limpid/detail/maps/check.hpp>
#include <limpid/detail/pipeline/encoder.hpp>
#include <map>

// Checks the input steps against each other and the model, and makes their slots. encoder.hpp defines the words.
namespace limpid::detail::pipeline {

/// Returns the number of sources: that of the schema, or else as many as the first step's column numbers need.
LIMPID_DEFERRED
[[nodiscard]] Index count_sources(const Schema& schema, const InputStep& first) {
  constexpr Index most_unstated = Index{1} << 16;  // One wrong number must not take all memory.
  if (!schema.empty()) return schema.size();
  Index count = 1;
  for (const DerivedColumn& column : first.columns) {
    for (const FeatureKey& key : column.sources) {
      if (key.is_name()) continue;
      const Index source = key;
      if (source >= most_unstated) {
        fail(class_name, "input step 0 reads column ", source, ", and more than ", most_unstated,
             " columns need a schema");
      }
      count = std::max(count, source + 1);
    }
  }
  return count;
}

LIMPID_DEFERRED
class Wiring {
 public:
  /// There must be at least one step.
  Wiring(const Schema& schema, List<InputStep> steps)
      : schema_(schema), sources_(count_sources(schema, steps[0])), slots_(sources_), table_(first_indices(sources_)) {
    for (Index source = 0; source < sources_; ++source) {
      slots_[source].source = source;
      names_.push_back(schema[source].name);
    }
    for (; step_ < steps.size(); ++step_) add(steps[step_]);
  }

  /// @throws InvalidArgument if the last step's columns are not those of the model.
  [[nodiscard]] std::shared_ptr<const Encoder<>> encoder_for(const ModelDescription& model) && {
    const Index features = model.features > 0 ? model.features : model.schema.size();
    if (features > 0 && features != table_.size()) {
      fail(class_name, "the last input step makes ", table_.size(), " columns but the model has ", features,
           " features");
    }
    for (Index c = 0; c < model.schema.size(); ++c) {
      const auto named = positions_.find(model.schema[c].name);
      if (named == positions_.end() || named->second == ambiguous || named->second == c) continue;
      if (!names_[c].empty() && model.schema.find(names_[c], features) >= 0) {
        fail(class_name, "the last input step makes '", named->first, "' as column ", named->second,
             " but the model takes it as column ", c, "; list the columns in the model's order");
      }
    }
    return std::make_shared<const Encoder<>>(sources_, std::move(slots_), std::move(table_));
  }

 private:
  /// This stands for the position of a name that several columns have.
  static constexpr Index ambiguous = -1;

  /// Returns the start of a complaint about the current column, which `fail` takes in place of a function's name.
  [[nodiscard]] std::string place() const { return concat(class_name, ": input step ", step_, ", column ", column_); }

  void add(InputStep& step) {
    if (step.columns.empty()) fail(class_name, "input step ", step_, " has no columns");
    List<Index> table;
    List<std::string> names;
    for (column_ = 0; column_ < step.columns.size(); ++column_) {
      DerivedColumn& column = step.columns[column_];
      const List<Index> positions = positions_of(column.sources);
      check_column(column, positions.size());
      names.push_back(column.name.empty() && positions.size() == 1 ? names_[positions[0]] : column.name);
      table.push_back(slot_for(std::move(column), positions));
    }
    table_ = std::move(table);
    names_ = std::move(names);
    positions_.clear();
    for (Index c = 0; c < names_.size(); ++c) {
      if (names_[c].empty()) continue;
      const auto [entry, is_new] = positions_.emplace(names_[c], c);
      if (!is_new) entry->second = ambiguous;
    }
  }

  [[nodiscard]] List<Index> positions_of(const FeatureList& keys) const {
    const std::string where = place();
    if (step_ == 0) return find_columns(where.c_str(), keys, schema_, sources_);
    List<Index> positions;
    for (const FeatureKey& key : keys) {
      if (!key.is_name()) {
        positions.push_back(checked_index(where.c_str(), "source", key, table_.size()));
        continue;
      }
      const auto named = positions_.find(key.name());
      if (named == positions_.end()) fail(where.c_str(), "the step before makes no column named '", key.name(), "'");
      if (named->second == ambiguous) {
        fail(where.c_str(), "the step before makes several columns named '", key.name(), "'; give each its own `name`");
      }
      positions.push_back(named->second);
    }
    return positions;
  }

  void check_column(const DerivedColumn& column, Index sources) const {
    const auto refuse = [this](const auto&... words) { fail(place().c_str(), words...); };
    if (column.function && !column.weights.empty()) refuse("it has both `weights` and a `function`");
    if (!column.weights.empty() && column.weights.size() != sources) {
      refuse("it has ", column.weights.size(), " weights for ", sources, " sources");
    }
    if (!maps::are_finite(column.weights)) refuse("a weight is not finite");
    if (sources > 1 && !column.function && column.weights.empty()) {
      refuse("it has ", sources, " sources, and so needs `weights` or a `function`");
    }
    for (const ValueMap& map : column.maps) {
      if (const std::string fault = maps::fault_of(map); !fault.empty()) refuse(fault);
    }
  }

  [[nodiscard]] Index slot_for(DerivedColumn column, const List<Index>& positions) {
    Slot slot{
        .weights = std::move(column.weights), .function = std::move(column.function), .maps = std::move(column.maps)};
    if (slot.weights.size() == 1) {
      slot.maps.insert(slot.maps.begin(), ValueMap::linear(slot.weights[0], 0));
      slot.weights.clear();
    }
    if (positions.size() == 1 && !slot.function && slot.maps.empty()) return table_[positions[0]];
    for (ValueMap& map : slot.maps) maps::sort_keys(map);
    slot.is_chain = !slot.function && slot.weights.empty();
    for (const Index position : positions) {
      const Slot& input = slots_[slot.inputs.emplace_back(table_[position])];
      if (!input.is_chain) slot.is_chain = false;
      if (input.source == no_source || input.source == slot.source) continue;
      slot.source = slot.source == no_source ? input.source : several_sources;
    }
    slots_.push_back(std::move(slot));
    return slots_.size() - 1;
  }

  Schema schema_;
  Index sources_;
  List<Slot> slots_;
  // These three describe the columns that the latest step has made.
  List<Index> table_;
  List<std::string> names_;
  std::map<std::string, Index> positions_;
  Index step_ = 0;
  Index column_ = 0;
};

}  // namespace limpid::detail::pipeline
