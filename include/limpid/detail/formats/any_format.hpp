#pragma once
#include <limpid/core/model.hpp>
#include <limpid/detail/formats/catboost.hpp>
#include <limpid/detail/formats/catboost_cbm.hpp>
#include <limpid/detail/formats/catboost_json.hpp>
#include <limpid/detail/formats/lightgbm.hpp>
#include <limpid/detail/formats/other_files.hpp>
#include <limpid/detail/formats/own_format.hpp>
#include <limpid/detail/formats/xgboost.hpp>
#include <limpid/detail/json/parse.hpp>
#include <limpid/detail/json/ubjson.hpp>
#include <variant>

// This engine turns the bytes of a model's file into a model. `read_any_format`, below, tells the format by its content
// and hands it to that library's reader.
//
// A reader translates, so that no other code needs to know a library. It *folds* the library's rounding and comparison
// into one threshold for `x <= threshold`, takes the base score to the margin, and names the objective's link. It
// checks what it must to index safely, and leaves the shape of the trees to `TreeEnsemble`, which checks them all
// alike. Faults are thrown as complaints (files/complaints.hpp). docs/internals/model-formats.md has the rules.
//
//   loading.hpp            what the readers share
//   objective.hpp          what an objective's name says, and what the caller's options add
//   monotone_signs.hpp     what the monotone constraints of training say about the features
//   xgboost.hpp            XGBoost's JSON and UBJSON, with xgboost_tree.hpp, _schema.hpp, _objective.hpp and
//                          _linear.hpp
//   lightgbm.hpp           LightGBM's text, with lightgbm_text.hpp, _tree.hpp, _schema.hpp and _labels.hpp
//   catboost.hpp           translates catboost_saved.hpp, which catboost_json.hpp and catboost_cbm.hpp fill, with
//                          catboost_info.hpp, catboost_labels.hpp and flat_buffer.hpp
//   own_format.hpp         limpid's own JSON, with own_meaning.hpp; own_format_writer.hpp writes it
//   pipeline_format.hpp    the pipeline file, with step_json.hpp and pipeline_checks.hpp
//   other_files.hpp        names the files that users bring by mistake
//   schema_json.hpp        reads a schema's JSON, and typed_schema.hpp a schema file that a person typed
//   *_impl.hpp             define the functions of io/model_file.hpp, io/pipeline_file.hpp and io/schema_file.hpp
//
// A *round* is one step of boosting, which adds a tree for each output, or several in a boosted forest. A variable
// named `saved` is a part of the file, still in the library's own terms.
namespace limpid::detail::formats {

inline constexpr std::string_view pipeline_format_name = "limpid-pipeline";

/// What a file holds: plain trees, a library's model that is more than trees, or the JSON of a pipeline file. That may
/// have a library's file inside it, and so pipeline_format.hpp, which stands above this header, reads it.
using SavedModel = std::variant<EnsembleParts, ModelRef, json::Document>;

/// Which models a caller takes. It is a template argument, so that a program of trees compiles none of the others.
enum class Taken { trees, any };

[[noreturn]] inline void refuse_as_trees(const char* what) {
  files::malformed("it holds ", what, ", which is more than trees over its own columns; open it with load_pipeline");
}

template <Taken Models = Taken::any>
[[nodiscard]] SavedModel translate_catboost(SavedCatboost<> saved, const LoadOptions& options) {
  CatboostTranslator<> translator(std::move(saved), options);
  if (translator.folds()) return translator.folded();
  if constexpr (Models == Taken::any) return translator.encoded();
  refuse_as_trees("a CatBoost model with combinations of categories, or with very many labels");
}

template <Taken Models>
[[nodiscard]] SavedModel read_by_content(std::string_view bytes, const LoadOptions& options) {
  if (bytes.starts_with(cbm_signature)) return translate_catboost<Models>(CbmReader<>::read(bytes), options);
  if (is_old_xgboost_binary(bytes)) refuse_other_file(bytes);  // It starts with a float, and so with any byte.
  std::string_view start = bytes;
  text::take_prefix(start, text::byte_order_mark);
  while (!start.empty() && text::is_space(start.front())) start.remove_prefix(1);
  if (!start.starts_with('{')) {
    const std::string_view first_line = start.substr(0, start.find_first_of("\r\n"));
    if (text::trimmed(first_line) != "tree") refuse_other_file(start);
    return LightgbmReader<>::read(start, options);
  }

  json::Document root = json::is_ubjson_object(start) ? json::UbjsonReader<>::read(bytes) : json::parse_json(bytes);
  if (const json::Document* const learner = root.find("learner")) {
    if (learner->has("learner_train_param")) {
      files::malformed("it is XGBoost's configuration, without trees; use save_model, not save_config");
    }
    if (!XgboostReader<>::is_linear(root)) return XgboostReader<>::read(root, options);
    if constexpr (Models == Taken::any) return XgboostReader<>::read_linear(root, options);
    refuse_as_trees("XGBoost's linear booster");
  }
  if (root.has("features_info")) return translate_catboost<Models>(CatboostJsonReader<>::read(root), options);
  if (root.text_or("format", "") == own_format_name) return read_own_format(root, options);
  if (root.text_or("format", "") == pipeline_format_name) {
    if constexpr (Models == Taken::any) return root;
    refuse_as_trees("an exported pipeline");
  }
  if (root.has("tree_info")) {
    files::malformed("it is a LightGBM dump; save the model with booster.save_model(\"model.txt\")");
  }
  refuse_other_file(start);
}

LIMPID_DEFERRED
[[nodiscard]] SavedModel read_any_format(std::string_view bytes, const LoadOptions& options) {
  SavedModel saved = read_by_content<Taken::any>(bytes, options);
  if (auto* const parts = std::get_if<EnsembleParts>(&saved)) state_facts(*parts, options);
  if (auto* const model = std::get_if<ModelRef>(&saved)) {
    *model = described(*model, stated_facts(model->description(), options));
  }
  return saved;
}

LIMPID_DEFERRED
[[nodiscard]] EnsembleParts read_plain_trees(std::string_view bytes, const LoadOptions& options) {
  auto parts = std::get<EnsembleParts>(read_by_content<Taken::trees>(bytes, options));
  state_facts(parts, options);
  return parts;
}

}  // namespace limpid::detail::formats
