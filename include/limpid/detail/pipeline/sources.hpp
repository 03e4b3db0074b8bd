#pragma once
#include <limpid/core/description.hpp>
#include <limpid/detail/maps/check.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/pipeline/stretches.hpp>
#include <limpid/detail/unordered.hpp>
#include <tuple>

// What the steps and the model tell about the sources. encoder.hpp defines the words.
namespace limpid::detail::pipeline {

/// Returns the feature, or the model's under the same name if the feature says nothing else about its values. Its
/// `monotone` and `sensitive` are its own either way.
LIMPID_DEFERRED
[[nodiscard]] Feature inherited(const Feature& own, Feature models) {
  const Feature bare{.name = own.name, .monotone = own.monotone, .sensitive = own.sensitive};
  if (own != bare || models.labels_unknown) return own;
  models.name = own.name;
  models.monotone = own.monotone;
  models.sensitive = own.sensitive;
  return models;
}

/// Gives a source the direction that follows from the model's, unless it states one.
inline void expect_direction(Feature& source, Direction implied) {
  if (source.monotone == Direction::any && !is_unordered(source)) source.monotone = implied;
}

/// Returns the sources of a pipeline that has no input steps. `of_outputs` is the way that its output steps go.
LIMPID_DEFERRED
[[nodiscard]] Schema sources_without_steps(const Schema& stated, const Schema& models, Direction of_outputs) {
  if (models.empty()) return stated;
  if (stated.empty() && of_outputs == Direction::rising) return models;
  if (!stated.empty() && stated.size() != models.size()) {
    fail(class_name, "the schema describes ", stated.size(), " features but the model has ", models.size());
  }
  List<Feature> features;
  for (Index j = 0; j < models.size(); ++j) {
    Feature& feature = features.emplace_back(stated.empty() ? models[j] : inherited(stated[j], models[j]));
    if (!stated.has_names()) feature.name = models[j].name;
    feature.sensitive = stated[j].sensitive || models[j].sensitive;
    feature.monotone = stated[j].monotone;
    expect_direction(feature, outputs::composed(models[j].monotone, of_outputs));
  }
  return Schema(std::move(features), stated.groups().empty() ? models.groups() : stated.groups());
}

/// Refuses a source that reaches the model unchanged, but gives one of the model's labels another code.
LIMPID_DEFERRED
void require_same_codes(const Schema& stated, Index source, const Schema& models, Index column) {
  const List<std::string>& labels = stated[source].labels;
  for (Index code = 0; code < labels.size() && !models[column].labels.empty(); ++code) {
    const Index known = models.find_label(column, labels[code]);
    if (known < 0 || known == code) continue;
    fail(class_name, "the label '", labels[code], "' of '", stated.name(source), "' has the code ", code,
         " but the model knows it as ", known, "; leave the labels to the model, or recode them with a lookup");
  }
}

/// Declares the marker of each source whose every column takes it as missing, so that it is no point on a scale. A 0
/// remains an amount, as it does for a model that was trained on a sparse matrix.
LIMPID_DEFERRED
void declare_markers(List<Feature>& features, const Encoder<>& encoder, std::optional<double> models_marker) {
  List<List<Index>> columns(features.size());
  for (Index c = 0; c < encoder.columns(); ++c) {
    if (!encoder.column(c).is_chain) return;
    if (encoder.column(c).source >= 0) columns[encoder.column(c).source].push_back(c);
  }
  for (Index source = 0; source < features.size(); ++source) {
    Feature& feature = features[source];
    if (feature.missing_value || columns[source].empty()) continue;
    const Chain<> first(encoder, encoder.slot_of(columns[source][0]));
    const bool replaces = !first.maps().empty() && first.maps()[0]->kind == MapKind::replace;
    const double marker = replaces ? first.maps()[0]->numbers[0] : models_marker.value_or(missing);
    if (!std::isfinite(marker) || marker == 0 || (feature.kind == Kind::categorical && is_code(marker))) continue;
    const auto takes_as_missing = [&](Index column) {
      const Chain<> chain(encoder, encoder.slot_of(column));
      return is_same_value(chain(marker) == models_marker ? missing : chain(marker), chain(missing));
    };
    if (std::all_of(columns[source].begin(), columns[source].end(), takes_as_missing)) feature.missing_value = marker;
  }
}

/// Carries the marks of the model's columns back. A source is sensitive if a column that it goes into is, and has a
/// direction if all those columns agree on one.
LIMPID_DEFERRED
void inherit_marks(List<Feature>& features, const Encoder<>& encoder, const Schema& models, Direction of_outputs) {
  const auto is_marked = [](const Feature& column) { return column.sensitive || column.monotone != Direction::any; };
  if (std::none_of(models.features().begin(), models.features().end(), is_marked)) return;
  List<std::optional<Direction>> implied(features.size());
  for (Index c = 0; c < encoder.columns(); ++c) {
    Direction way = Direction::any;
    if (encoder.column(c).is_chain) {
      way = outputs::composed(models[c].monotone, of_outputs);
      const Chain<> chain(encoder, encoder.slot_of(c));
      for (const ValueMap* const map : chain.maps()) way = outputs::composed(way, maps::direction_of(*map));
    }
    const Index only = encoder.column(c).source;
    for (const Index source : only >= 0 ? List<Index>{only} : encoder.sources_behind({encoder.slot_of(c)})) {
      if (models[c].sensitive) features[source].sensitive = true;
      implied[source] = implied[source].value_or(way) == way ? way : Direction::any;
    }
  }
  for (Index source = 0; source < features.size(); ++source) {
    expect_direction(features[source], implied[source].value_or(Direction::any));
  }
}

/// Returns the sources of a pipeline that has input steps.
LIMPID_DEFERRED
[[nodiscard]] Schema sources_of(const Schema& stated, const Encoder<>& encoder, const ModelDescription& model,
                                Direction of_outputs) {
  List<Feature> features = stated.features();
  features.resize(encoder.sources());
  for (Index c = 0; c < model.schema.size(); ++c) {
    if (!encoder.is_unchanged(c)) continue;
    const Index source = encoder.slot_of(c);
    require_same_codes(stated, source, model.schema, c);
    features[source] = inherited(features[source], model.schema[c]);
  }
  declare_markers(features, encoder, model.missing_value);
  inherit_marks(features, encoder, model.schema, of_outputs);
  return Schema(std::move(features), stated.groups());
}

/// Collects the values of the sources that a step or the model has no answer for.
LIMPID_DEFERRED
class ExclusionFinder {
 public:
  ExclusionFinder(const Encoder<>& encoder, StretchFinder<>& finder) : encoder_(encoder), finder_(finder) {}

  /// `read` holds the slots of the columns that the model reads.
  [[nodiscard]] List<ExcludedValues> find(const ModelDescription& model, const List<Index>& read,
                                          bool takes_infinity) && {
    // A chain's values are final where they enter the model, a weighted sum or a function.
    List<char> is_seen(encoder_.all_slots().size());
    const auto add_once = [&](Index slot, bool may_be_infinite) {
      if (std::exchange(is_seen[slot], 1) == 0) add_undefined(slot, may_be_infinite);
    };
    for (const Index slot : encoder_.behind(read)) {
      const Slot& user = encoder_.all_slots()[slot];
      if (user.is_chain) continue;
      for (const Index input : user.inputs) add_once(input, static_cast<bool>(user.function));
    }
    for (const Index slot : read) add_once(slot, takes_infinity);
    for (const ExcludedValues& excluded : model.excluded) add_models(excluded);
    return merged();
  }

 private:
  [[nodiscard]] bool follows_source(Index slot) const {
    return encoder_.all_slots()[slot].is_chain && encoder_.all_slots()[slot].source >= 0;
  }

  template <class Take>
  void cut(Index slot, const List<double>& bounds, const Take& take) {
    const List<Stretch>* const stretches = finder_.stretches_of(slot);
    if (stretches == nullptr) {
      fail(class_name, "the input steps change direction too often to find the values that they take");
    }
    const Chain<> chain(encoder_, slot);
    for (const Stretch& stretch : *stretches) chain.cut(stretch, bounds, take);
  }

  void add(Index slot, const Stretch& part, std::string reason) {
    found_.push_back({encoder_.all_slots()[slot].source, {part.first, part.last}, std::move(reason)});
  }

  void add_undefined(Index slot, bool may_be_infinite) {
    constexpr double huge = 1e30;  // Values beyond this that end in infinity have overflowed, and met no pole.
    if (!follows_source(slot)) return;
    const List<const ValueMap*> chain = Chain<>(encoder_, slot).maps();
    const auto partial =
        std::find_if(chain.begin(), chain.end(), [](const ValueMap* map) { return maps::is_partial(*map); });
    if (partial == chain.end()) return;
    cut(slot, {-infinity, just_below(infinity)}, [&](const Stretch& part) {
      const bool is_pole = !may_be_infinite && std::isinf(part.at_first) && part.first < huge && part.last > -huge;
      if (part.refused_by == nullptr && !is_pole) return;
      const MapKind kind = is_pole ? (*partial)->kind : part.refused_by->kind;
      add(slot, part, concat("the pipeline's `", maps::name_of(kind), "` is not defined there"));
    });
  }

  /// Carries what the model itself excludes, as a pipeline inside this one may, back to the source.
  void add_models(const ExcludedValues& excluded) {
    const Index slot =
        encoder_.slot_of(checked_index(class_name, "excluded feature", excluded.feature, encoder_.columns()));
    if (!follows_source(slot)) return;
    cut(slot, {just_below(excluded.values.lower), excluded.values.upper}, [&](const Stretch& part) {
      if (excluded.holds(part.at_first)) add(slot, part, excluded.reason);
    });
  }

  [[nodiscard]] List<ExcludedValues> merged() {
    std::sort(found_.begin(), found_.end(), [](const ExcludedValues& a, const ExcludedValues& b) {
      return std::tie(a.feature, a.values.lower, a.reason) < std::tie(b.feature, b.values.lower, b.reason);
    });
    List<ExcludedValues> ranges;
    for (ExcludedValues& next : found_) {
      ExcludedValues* const last = ranges.empty() ? nullptr : &ranges.back();
      if (last != nullptr && last->feature == next.feature && next.values.lower <= just_above(last->values.upper)) {
        last->values.upper = std::max(last->values.upper, next.values.upper);
      } else {
        ranges.push_back(std::move(next));
      }
    }
    return ranges;
  }

  const Encoder<>& encoder_;
  StretchFinder<>& finder_;
  List<ExcludedValues> found_;
};

}  // namespace limpid::detail::pipeline
