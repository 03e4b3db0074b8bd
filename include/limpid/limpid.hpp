#pragma once
// Every method. Files are in <limpid/io.hpp>, and printing, JSON and plots in <limpid/report.hpp>.
//
// In any header, skip what is in the namespace `detail`, and read a declaration under LIMPID_ENTRY or LIMPID_DEFERRED
// as an ordinary one: the two marks only decide where it is compiled. `Model`, `DataView`, `FeatureKey` and `Players`
// in core/ say what all methods take and how their results are indexed.
#include <limpid/core/output_rules.hpp>
#include <limpid/core/random.hpp>
#include <limpid/core/ranking.hpp>
#include <limpid/global/ale.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/pair_ale.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/local/agreement.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/local/reasons.hpp>
#include <limpid/models/average.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/models/narrow.hpp>
#include <limpid/models/offset.hpp>
#include <limpid/models/pipeline.hpp>
#include <limpid/models/random_forest.hpp>
#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/proofs/output_range.hpp>
#include <limpid/proofs/sufficient_reason.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/explainer.hpp>
#include <limpid/shap/faithfulness.hpp>
#include <limpid/shap/hierarchy.hpp>
#include <limpid/shap/image_masker.hpp>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/linear_shap.hpp>
#include <limpid/shap/loss.hpp>
#include <limpid/shap/partition.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/summaries.hpp>
#include <limpid/shap/table_masker.hpp>
#include <limpid/shap/text_masker.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <limpid/validation/challenger.hpp>
#include <limpid/validation/performance.hpp>
#include <limpid/validation/periods.hpp>
#include <limpid/validation/profiles.hpp>
#include <limpid/validation/segments.hpp>
#include <limpid/version.hpp>
