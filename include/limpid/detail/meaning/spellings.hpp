#pragma once
#include <limpid/core/output_meaning.hpp>
#include <limpid/detail/text/spellings.hpp>

// The words for tasks and units, which model files and results share.
namespace limpid::detail::meaning {

inline constexpr text::Spellings<Task, 9> task_names{{"unknown", "regression", "classification", "binary", "multiclass",
                                                      "multilabel", "ranking", "survival", "anomaly"}};

inline constexpr text::Spellings<OutputUnit, 6> unit_names{
    {"unknown", "target", "log_target", "probability", "log_odds", "score"}};

}  // namespace limpid::detail::meaning
