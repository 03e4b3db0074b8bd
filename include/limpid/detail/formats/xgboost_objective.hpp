#pragma once
#include <limpid/detail/formats/objective.hpp>
#include <limpid/detail/formats/xgboost_schema.hpp>

namespace limpid::detail::formats {

/// Returns what one of XGBoost's objectives means for a model with this many outputs.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Objective xgboost_objective(std::string_view name, Index outputs, XgboostVersion version) {
  using text::is_one_of;
  if (name == "binary:logistic") return logistic;
  if (name == "binary:logitraw") return {.task = Task::binary, .unit = OutputUnit::log_odds};
  if (name == "binary:hinge") return {{LinkKind::step}, Task::binary, OutputUnit::score};
  if (is_one_of(name, {"multi:softprob", "multi:softmax"})) return multinomial;
  if (is_one_of(name, {"rank:pairwise", "rank:ndcg", "rank:map"})) return ranker;
  if (name == "survival:cox") return {{LinkKind::exp}, Task::survival, OutputUnit::score};
  if (name == "survival:aft") return {{LinkKind::exp}, Task::survival, OutputUnit::target};
  if (is_one_of(name, {"count:poisson", "reg:gamma", "reg:tweedie"})) return log_link_regression;

  Objective regression = plain_regression;
  if (name == "reg:logistic") {
    regression = {{LinkKind::sigmoid}, Task::regression, OutputUnit::probability, /*is_open=*/true};
  } else if (name == "reg:quantileerror") {
    if (outputs > 1 && version.is_at_least(3, 4)) regression.link.kind = LinkKind::sorted;
  } else if (name == "reg:expectileerror") {
    if (outputs > 1) regression.link.kind = LinkKind::expectiles;
  } else if (is_one_of(name, {"reg:squarederror", "reg:linear"})) {
    regression.is_open = true;  // It is the default, and so is also saved for a custom objective.
  } else if (!is_one_of(name, {"reg:squaredlogerror", "reg:absoluteerror", "reg:pseudohubererror"})) {
    refuse_objective("XGBoost", name);
  }
  return regression;
}

}  // namespace limpid::detail::formats
