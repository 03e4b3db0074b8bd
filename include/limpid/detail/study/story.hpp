#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/study/output_words.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/local/reasons.hpp>
#include <limpid/report/case_study.hpp>

// A case as a person would tell it: the decision, what really happened, and the reasons each way.
namespace limpid::detail::study {

/// One player that moves a case's output.
struct CaseReason {
  Index player = 0;  ///< Its position in the SHAP values.
  std::string name{};
  std::string value{};  ///< It is empty for a group that is not one-hot, and for a case without a row.
  double contribution = 0;
  bool is_sensitive = false;
};

/// Returns the `about` of contributions in such a form that `svg::quantity` names their unit without jargon.
[[nodiscard]] inline About plainly_named(About about) {
  if (about.scale != Scale::margin && about.scale != Scale::logit) return about;
  if (about.meaning.unit == OutputUnit::unknown) about.meaning.unit = OutputUnit::score;
  about.scale = Scale::prediction;
  return about;
}

/// Returns a player's value in a row: a number, a label, "missing", or the level of a one-hot group.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string value_in(const Vector& row, const Group& player, const Schema& schema) {
  if (row.size() == 0) return "";
  if (!player.one_hot) {
    if (player.features.size() > 1) return "";
    const Feature& feature = schema[player.features[0]];
    const double value = row[player.features[0]];
    return text::value_text(feature, value == feature.missing_value ? missing : value);
  }
  bool is_missing = true;
  for (const Index j : player.features) {
    if (row[j] == 1) return schema.name(j);
    is_missing = is_missing && std::isnan(row[j]);
  }
  if (is_missing) return "missing";
  return columns::dropped_level_name(player);
}

/// The case must outlive it. As in `OutputWords`, the side true is that of a higher output.
LIMPID_DEFERRED
class Story {
 public:
  Story(const char* function, const CaseStudy& study, const Schema& given)
      : study_(study),
        has_predictions_(!study.predictions.empty()),
        words_(function, has_predictions_ ? study.meaning : plainly_named(study.shap.about).meaning,
               has_predictions_ ? study.predictions.size() : study.shap.outputs(), study.output) {
    if (!has_contributions()) return;
    if (study.row.size() > 0) results::require_explained(study.shap, study.row);
    players_ = svg::shown_players(function, study.shap.players, given);
    // A single raw score behind two rival outputs is about the second of them.
    const bool is_one_for_two = study.shap.outputs() == 1 && study.predictions.size() == 2;
    shap_output_ = is_one_for_two ? 0 : checked_index(function, "output", study.output, study.shap.outputs());
    const bool falls = has_predictions_ && study.link_direction == Direction::falling;
    is_reversed_ = falls != (is_one_for_two && study.output == 0);
    reasons_ = {reasons_toward(false), reasons_toward(true)};
  }

  [[nodiscard]] const CaseStudy& study() const { return study_; }
  [[nodiscard]] bool has_contributions() const { return study_.shap.rows() > 0; }
  [[nodiscard]] Index shap_output() const { return shap_output_; }
  [[nodiscard]] const Players& players() const { return players_; }

  /// Returns whether a positive contribution lowers the output.
  [[nodiscard]] bool is_reversed() const { return is_reversed_; }

  /// Returns the reasons toward a side, the largest first. Those within their sampling error of 0 are left out.
  [[nodiscard]] const List<CaseReason>& reasons(bool side) const { return reasons_[side ? 1 : 0]; }

  /// Returns the side whose reasons are listed first: the adverse one, or else that of the decision.
  [[nodiscard]] bool first_side() const {
    if (is_adverse(true) || is_adverse(false)) return is_adverse(true);
    return decided_side().value_or(leaning_side());
  }

  /// Returns "Toward “bad”" or "Lowers the prediction".
  [[nodiscard]] LIMPID_COLD std::string heading(bool side) const {
    if (!speaks_of_classes()) return concat(side ? "Raises the " : "Lowers the ", what_reasons_move());
    std::string text = words_.toward(side);
    text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text + adverse_note(side);
  }

  [[nodiscard]] LIMPID_COLD std::string sentence() const {
    return answer() + comparison() + truth() + (has_contributions() ? main_reasons() : "");
  }

 private:
  [[nodiscard]] double prediction() const {
    return has_predictions_ ? study_.predictions[study_.output] : study_.shap.total(0, shap_output_);
  }

  [[nodiscard]] bool is_loss() const { return !has_predictions_ && study_.shap.about.scale == Scale::loss; }
  [[nodiscard]] bool has_no_direction() const { return has_predictions_ && study_.link_direction == Direction::any; }
  [[nodiscard]] bool speaks_of_classes() const { return words_.classifies() && !has_no_direction() && !is_loss(); }

  [[nodiscard]] const char* what_reasons_move() const {
    if (is_loss()) return "loss";
    return has_no_direction() ? "raw score" : words_.noun();
  }

  /// Returns the largest output but for the case's own, if the largest output decides.
  [[nodiscard]] std::optional<Index> rival() const {
    if (!has_predictions_ || study_.cutoff || !words_.are_rivals()) return std::nullopt;
    const List<Index> leading = largest(study_.predictions, 2);
    return leading[leading[0] == study_.output ? 1 : 0];
  }

  [[nodiscard]] std::optional<bool> decided_side() const {
    if (!has_predictions_ || !words_.classifies()) return std::nullopt;
    if (study_.cutoff) return prediction() > *study_.cutoff;
    return rival() ? std::optional(largest(study_.predictions, 1)[0] == study_.output) : std::nullopt;
  }

  /// Returns the side to which the contributions take the output, all told. An amount or a score goes by the average
  /// that it is told beside, since on a log scale the contributions start from a lower one.
  [[nodiscard]] bool leaning_side() const {
    if (has_predictions_ && study_.typical && !words_.classifies() && !has_no_direction())
      return prediction() >= *study_.typical;
    if (!has_contributions()) return true;
    return (study_.shap.total(0, shap_output_) >= study_.shap.start(0, shap_output_)) != is_reversed_;
  }

  [[nodiscard]] bool is_adverse(bool side) const {
    return speaks_of_classes() && study_.adverse_class && study_.adverse_class == words_.class_on(side);
  }

  [[nodiscard]] const char* adverse_note(bool side) const { return is_adverse(side) ? " (adverse)" : ""; }

  [[nodiscard]] LIMPID_COLD List<CaseReason> reasons_toward(bool side) const {
    Index columns = 1;
    for (const Group& player : players_) columns = std::max(columns, player.features.back() + 1);
    const Matrix no_values = Matrix::Zero(study_.shap.rows(), columns);  // Only the ranking is wanted.
    const ReasonOptions options{.top = std::max<Index>(1, players_.size()),
                                .adverse = side != is_reversed_ ? Direction::rising : Direction::falling,
                                .output = shap_output_};
    const Schema schema = players_.schema();
    List<CaseReason> found;
    for (const Reason& reason : limpid::reasons(study_.shap, 0, no_values, options).reasons) {
      const Index position = players_.holding(reason.features[0]);
      const Group& player = players_[position];
      found.push_back({.player = position,
                       .name = player.name,
                       .value = value_in(study_.row, player, schema),
                       .contribution = reason.contribution,
                       .is_sensitive = std::any_of(player.features.begin(), player.features.end(),
                                                   [&](Index j) { return schema[j].sensitive; })});
    }
    return found;
  }

  /// Returns the sentence with the decision and the output.
  [[nodiscard]] LIMPID_COLD std::string answer() const {
    const double own = prediction();
    if (is_loss()) return concat("The model's loss is ", text::rounded(own), '.');
    const std::optional<double> cutoff = has_predictions_ ? study_.cutoff : std::nullopt;
    const std::optional<Index> next = rival();
    const double border = next ? study_.predictions[*next] : cutoff.value_or(missing);

    std::string beside;
    if (cutoff) {
      beside = concat(own > border ? ", above" : (own < border ? ", below" : ", just at"), " the cutoff of ",
                      words_.value(border, own));
    } else if (next) {
      beside = concat(", beside ", words_.value(border, own), " for ", words_.name(*next));
    }
    const std::string measured = words_.measured(own, border) + beside + '.';
    if (const std::optional<bool> side = decided_side()) {
      const bool is_named = *side || !words_.class_on(false);
      return concat("The model decides ", words_.in_favour_of(*side), adverse_note(*side), ": it gives ",
                    is_named ? "that" : words_.name(), ' ', measured);
    }
    if (words_.classifies()) return concat("The model gives ", words_.name(), ' ', measured);

    const Index outputs = has_predictions_ ? study_.predictions.size() : study_.shap.outputs();
    const std::string subject = outputs > 1 ? concat("For output ", study_.output, ", the model") : "The model";
    if (!words_.is_amount()) return concat(subject, " gives ", measured);
    return concat(subject, " predicts ", words_.value(own, border), words_.is_logarithm() ? " on the log scale" : "",
                  beside, '.');
  }

  [[nodiscard]] LIMPID_COLD std::string comparison() const {
    if (!has_predictions_) {
      const double base = study_.shap.start(0, shap_output_);
      return concat(" The base value is ", is_loss() ? text::rounded(base) : words_.value(base), '.');
    }
    if (!study_.typical) return "";
    return concat(" The average row gets ", words_.value(*study_.typical), rival() ? " for " + words_.name() : "", '.');
  }

  [[nodiscard]] LIMPID_COLD std::string truth() const {
    const std::optional<bool> side = decided_side();
    if (study_.is_right && side) {
      const char* const verdict = *study_.is_right ? ", so the model is right." : ", so the model is wrong.";
      if (words_.is_multilabel() || study_.label.empty()) {
        return concat(" In truth ", words_.name(), *side == *study_.is_right ? " applies" : " does not apply", verdict);
      }
      return concat(" In truth it is ", class_name(study_.label), verdict);
    }
    if (study_.label.empty()) return "";
    if (!study_.error) return concat(" Its label is ", study_.label, '.');
    const double error = *study_.error;
    const std::string miss = concat(text::rounded(std::abs(error), plain_digits), error > 0 ? " too high" : " too low");
    return concat(" In truth it is ", study_.label, ", so the model is ", error == 0 ? "right" : miss, '.');
  }

  /// The largest reasons toward a side, as a list within a sentence.
  struct Mention {
    List<std::string> parts{};
    bool are_clauses = true;  // Otherwise some are bare names.
  };

  [[nodiscard]] LIMPID_COLD Mention mention(bool side, Index most) const {
    constexpr double least_share = 0.1;  // A reason below this share of the largest is not a main one.
    double largest_size = 0;
    for (const List<CaseReason>& some : reasons_) {
      if (!some.empty()) largest_size = std::max(largest_size, std::abs(some[0].contribution));
    }
    Mention found;
    for (const CaseReason& reason : reasons(side)) {
      if (found.parts.size() == most || std::abs(reason.contribution) < least_share * largest_size) break;
      found.parts.push_back(concat(reason.name, reason.is_sensitive ? " (sensitive)" : "",
                                   reason.value.empty() ? "" : " is ", reason.value));
      found.are_clauses = found.are_clauses && !reason.value.empty();
    }
    return found;
  }

  [[nodiscard]] LIMPID_COLD std::string main_reasons() const {
    constexpr Index most_in_favour = 3;
    constexpr Index most_against = 2;
    // Sampling error may leave only reasons that go against the sum.
    const bool side = mention(leaning_side(), 1).parts.empty() ? !leaning_side() : leaning_side();
    const Mention chief = mention(side, most_in_favour);
    if (chief.parts.empty()) return " No feature stands out as a reason.";

    const bool falls_short = speaks_of_classes() && decided_side() == !side;
    std::string text = falls_short ? concat(" Its features lean ", words_.toward(side), ", but not far enough.") : "";
    text += concat(" The main reason", chief.parts.size() > 1 ? "s " : " ",
                   speaks_of_classes() ? words_.in_favour_of(side)
                                       : concat(side ? "for a higher " : "for a lower ", what_reasons_move()));
    text +=
        concat(chief.parts.size() > 1 ? " are " : " is ", chief.are_clauses ? "that " : "", joined(chief.parts), '.');
    const Mention other = mention(!side, most_against);
    if (other.parts.empty()) return text;
    return concat(text, other.are_clauses ? " On the other hand, " : " Pointing the other way: ", joined(other.parts),
                  '.');
  }

  const CaseStudy& study_;
  bool has_predictions_;
  OutputWords<> words_;
  Players players_;
  Index shap_output_ = 0;
  bool is_reversed_ = false;
  std::array<List<CaseReason>, 2> reasons_;
};

}  // namespace limpid::detail::study
