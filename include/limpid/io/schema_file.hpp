#pragma once
#include <filesystem>
#include <limpid/core/errors.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/local/constraint.hpp>

// A schema file is JSON that people type, to add what a model's file does not know:
//
//     {"features": {"age": {"kind": "integer", "fixed": true},
//                   "housing": {"labels": ["family", "own", "rent"], "allowed": ["own", "rent"]}},
//      "groups": {"colour": {"features": ["red", "green", "blue"], "one_hot": true}}}
//
// Features are found by name as `match_feature` finds them. In place of an object by name, the features and the groups
// may each be a list of objects with a "name", and a group may be just the list of its features.
namespace limpid {

/// Returns `base`, usually `columns_of(model)`, with the changes that the file at `path` gives. A feature takes the
/// keys "kind" ("continuous", "integer" or "categorical"), "labels", "ordered", "unseen" ("error", "missing", "other"),
/// "missing_value", "lower", "upper", "step", "monotone" ("any", "rising" or "falling": the way that the prediction is
/// expected to go) and "sensitive", and keeps what its entry leaves out. If the file has "groups", they replace those
/// of `base`. A group takes "features", "one_hot" and "dropped_level", which implies "one_hot".
/// @throws FileError if the file cannot be read, has an unknown feature or key, or makes a schema that is not valid.
LIMPID_ENTRY
[[nodiscard]] Schema load_schema(const std::filesystem::path& path, const Schema& base);

/// Returns a constraint on counterfactuals for each feature that the same file lists, from the keys "fixed",
/// "direction" ("any", "rising" or "falling": the way that the feature itself may move), "cost", "allowed" and
/// "may_fill_missing". "allowed" lists labels for a feature that has them in `schema`, and otherwise numbers; an empty
/// list fixes the feature. Bounds and steps are not among the constraints, since `load_schema` puts them in the schema.
/// @throws FileError if the file cannot be read, or has an unknown feature, key or label.
LIMPID_ENTRY
[[nodiscard]] List<Constraint> load_constraints(const std::filesystem::path& path, const Schema& schema);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/formats/schema_file_impl.hpp>
#endif
