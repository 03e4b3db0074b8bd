#pragma once
#include <limpid/detail/html/markup.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/profiles.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/report/finding.hpp>

// What deserves a look among the features: leaks, values that the model gets wrong, twins, and broken directions.
namespace limpid::detail::findings {

/// No kind of finding about features takes more than this many lines of the first screen.
inline constexpr Index most_feature_findings = 3;

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Finding about_feature(FindingKind kind, const FeatureProfile& profile, std::string words) {
  const List<Index>& columns = profile.players[0].features;
  return {.kind = kind, .text = std::move(words), .features = columns, .evidence = html::feature_id(columns[0])};
}

/// Returns the part of the outcome that a feature leaves unexplained: 1 less its R², or less its Gini coefficient.
[[nodiscard]] inline double unexplained_by(const FeatureProfile& profile) {
  return (profile.alone_metric == "AUC" ? 2 : 1) * (1 - profile.alone);
}

/// Returns how many of the leading features give the outcome away. `ranked` has the strongest first.
///
/// In an easy task many features are strong, and each is a little weaker than the last. A leak stands far above the
/// rest. Several must stand further above it, since they may as well be a few good measurements of one thing.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Index count_leaks(const List<const FeatureProfile*>& ranked) {
  constexpr double least_alone = 0.96;
  constexpr double least_lead = 4;  // The next feature leaves this many times as much unexplained, for each leak.
  constexpr Index fewest_rows = 10;
  for (Index count = std::min(most_feature_findings, ranked.size()); count > 0; --count) {
    const FeatureProfile& last = *ranked[count - 1];
    if (last.alone < least_alone || last.alone_rows < fewest_rows) continue;
    // One more row could have gone wrong, so a small table cannot show that nothing is left.
    const double left = unexplained_by(last) + 1 / static_cast<double>(last.alone_rows);
    const double left_by_next = count < ranked.size() ? unexplained_by(*ranked[count]) : 1;
    if (left_by_next >= least_lead * static_cast<double>(count) * left) return count;
  }
  return 0;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_leaks(const ResultList<FeatureProfile>& profiles) {
  const char* const question = " Is it known at the time of the prediction, or does it follow from the outcome?";
  List<double> weakness;
  for (const FeatureProfile& profile : profiles) weakness.push_back(-profile.alone);
  List<const FeatureProfile*> ranked;
  for (const math::Keyed& entry : math::in_order(weakness)) ranked.push_back(&profiles[entry.position]);
  const Index leaks = count_leaks(ranked);

  List<Finding> found;
  for (Index i = 0; i < leaks; ++i) {
    std::string words =
        concat(results::name_of(*ranked[i]), " alone predicts the outcome with ", results::alone_text(*ranked[i]));
    if (leaks < ranked.size()) {
      words += concat(", far above ", results::name_of(*ranked[leaks]), " with ",
                      text::rounded(ranked[leaks]->alone, results::plain_digits));
    }
    found.push_back(about_feature(FindingKind::leak, *ranked[i], concat(words, '.', question)));
  }

  // Where the task is easy, ordinary values of many features are pure. Gaps are suspect however many features share
  // them, since whole records are filled in after an event.
  const auto has_pure_values = [](const FeatureProfile& profile) {
    return profile.giveaway && !profile.giveaway->is_of_gaps;
  };
  const Index with_pure_values = std::count_if(profiles.begin(), profiles.end(), has_pure_values);
  const bool is_easy =
      with_pure_values > most_feature_findings || (with_pure_values > 1 && 2 * with_pure_values > profiles.size());
  for (Index i = leaks; i < ranked.size() && found.size() < most_feature_findings; ++i) {
    const std::optional<Giveaway>& pure = ranked[i]->giveaway;
    if (!pure || (is_easy && !pure->is_of_gaps)) continue;
    found.push_back(
        about_feature(FindingKind::leak, *ranked[i],
                      concat("Where ", results::name_of(*ranked[i]), " is ", pure->label, ", ",
                             study::percent(pure->purity), " of ", pure->rows, " rows are ",
                             study::class_name(pure->class_label), ", against ", study::percent(pure->base_rate),
                             " overall, and they hold ", study::percent(pure->coverage), " of that class.", question)));
  }
  return found;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Finding of_misfit(const FeatureProfile& profile, const Misfit& misfit) {
  const auto figure = [&](double value, double other) {
    if (results::is_in_shares(profile)) return study::percent(value, other);
    return text::rounded(value, study::digits_apart(value, {other}, results::plain_digits));
  };
  const std::string label = results::class_label(profile.about, profile.output);
  const double actual = misfit.outcome.value;
  return about_feature(FindingKind::weak_segment, profile,
                       concat("Where ", results::name_of(profile), " is ", misfit.label, " (",
                              study::percent(misfit.share), " of the rows), the model predicts too ",
                              misfit.prediction > actual ? "much: " : "little: ", figure(misfit.prediction, actual),
                              label.empty() ? "" : ' ' + study::class_name(label), " on average, against an actual ",
                              figure(actual, misfit.prediction), '.'));
}

/// Returns the leaks, and then the misfits from the clearest down.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_profiles(const ResultList<FeatureProfile>& profiles) {
  List<Finding> found = of_leaks(profiles);
  for (Index rank = 0; rank < most_feature_findings; ++rank) {
    for (const FeatureProfile& profile : profiles) {
      if (profile.misfit && profile.misfit->rank == rank) found.push_back(of_misfit(profile, *profile.misfit));
    }
  }
  return found;
}

/// Features that a chain of strongly correlated pairs connects.
struct TwinSet {
  List<Index> columns{};
  double weakest = 1;  ///< The least absolute correlation among those pairs.
  double strongest = 0;
  Index pairs = 0;

  /// Returns whether every two of its features are such a pair.
  [[nodiscard]] bool is_complete() const { return 2 * pairs == columns.size() * (columns.size() - 1); }
};

/// Returns the sets, with that of the strongest pair first.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<TwinSet> twin_sets(Correlations correlations, double threshold, const Schema& schema) {
  // The columns of a one-hot group exclude each other by design, and a declared group is no evidence of twins.
  for (const Group& group : schema.groups()) {
    List<Index> held;
    for (const Index column : group.features) held.push_back(correlations.players.holding(column));
    std::erase_if(held, [&](Index position) { return position < 0 || !group.one_hot; });
    for (const Index first : held) {
      for (const Index second : held) correlations.values(first, second) = 0;
    }
  }
  correlations.schema = {};
  const Schema grouped = correlations.grouped(threshold);
  const Players chains(grouped.groups());
  List<Index> set_of_chain(chains.size(), -1);
  List<TwinSet> sets;
  for (const CorrelatedPair& pair : correlations.pairs_above(threshold)) {
    const Index chain = chains.holding(pair.first);
    if (set_of_chain[chain] < 0) {
      set_of_chain[chain] = sets.size();
      sets.push_back({.columns = chains[chain].features, .strongest = std::abs(pair.correlation)});
    }
    sets[set_of_chain[chain]].weakest = std::abs(pair.correlation);
    ++sets[set_of_chain[chain]].pairs;
  }
  return sets;
}

/// Returns a finding for each set of twins. If the sets are many, the last finding is about all the remaining ones.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_twins(const Correlations& correlations, double threshold,
                                                 const Schema& schema) {
  constexpr double exact_from = 1 - 1e-9;  // Rounding keeps a copy's correlation a little below 1.
  const auto figure = [](double value) {
    const std::string rounded = text::rounded(value, results::plain_digits);
    return rounded == "1" ? "nearly 1" : rounded;
  };
  const List<TwinSet> sets = twin_sets(correlations, threshold, schema);
  List<Finding> found;
  for (Index i = 0; i < std::min(sets.size(), most_feature_findings); ++i) {
    const bool takes_rest = i + 1 == most_feature_findings && sets.size() > most_feature_findings;
    Finding finding{.kind = FindingKind::twins, .evidence = "twins"};
    for (Index other = i; other < (takes_rest ? sets.size() : i + 1); ++other) {
      finding.features.insert(finding.features.end(), sets[other].columns.begin(), sets[other].columns.end());
    }
    List<std::string> names;
    for (const Index column : finding.features) names.push_back(schema.name(column));
    const TwinSet& set = sets[i];
    const char* const upshot = ", so one can stand in for another, and their importances are best read together.";
    if (takes_rest) {
      finding.text = concat(sets.size() - i, " more sets of features say nearly the same; they hold ",
                            results::some_of(names), '.');
    } else if (set.weakest >= exact_from) {
      finding.text = concat(results::some_of(names), " say exactly the same (correlation 1)", upshot);
    } else {
      const std::string strongest = set.strongest >= exact_from ? "1" : figure(set.strongest);
      const std::string weakest = figure(set.weakest);
      finding.text = concat(set.is_complete() ? "" : "Each of ", results::some_of(names),
                            set.is_complete() ? " say nearly the same" : " says nearly the same as one of the others",
                            " (correlation ", weakest, weakest == strongest ? "" : " to " + strongest, ')', upshot);
    }
    found.push_back(std::move(finding));
  }
  return found;
}

/// Returns a finding for each proof that fails. Of its witness, it tells only the feature's values and the predictions.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_directions(const List<Monotonicity>& proofs) {
  List<Finding> found;
  for (const Monotonicity& proof : proofs) {
    if (proof.status != ProofStatus::fails) continue;
    const Schema schema = proof.players.schema();
    const List<double> values = proof.witness_values(proof.feature);
    const auto value = [&](Index row) {
      const int digits = study::digits_apart(values[row], {values[1 - row]}, text::value_digits);
      return text::value_text(schema[proof.feature], values[row], digits);
    };
    const auto prediction = [&](Index row) {
      const double own = proof.predictions[row];
      const double other = proof.predictions[1 - row];
      if (proof.about.meaning.unit == OutputUnit::probability) return study::percent(own, other);
      return text::rounded(own, study::digits_apart(own, {other}, results::plain_digits));
    };
    const char* const wrong_way = proof.direction == Direction::rising ? "fall" : "rise";
    const std::string name = schema.name(proof.feature);
    const bool is_margin = results::unit_name(proof.about) == results::scale_names(Scale::margin);
    found.push_back(
        {.kind = FindingKind::broken_direction,
         .text = concat("The ", is_margin ? "score" : results::quantity(proof.about, proof.output), " should never ",
                        wrong_way, " as ", name, " rises, but it can: from ", prediction(0), " to ", prediction(1),
                        " as ", name, " goes from ", value(0), " to ", value(1), " and nothing else changes."),
         .features = {proof.feature},
         .evidence = "directions"});
  }
  return found;
}

}  // namespace limpid::detail::findings
