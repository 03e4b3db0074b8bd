// The libFuzzer targets; `--target=NAME` chooses one. Only a limpid::Error may come out, and what loads must work.
#include <cstdlib>
#include <limpid/core/random.hpp>
#include <limpid/io.hpp>
#include <limpid/models/narrow.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <map>
#include <sstream>

#include "choices.hpp"

namespace {

using limpid::Index;
using limpid::List;

void require(bool holds) {
  if (!holds) std::abort();
}

void require_survives_saving(const limpid::TreeEnsemble& model) try {
  const std::string saved = limpid::save_model_to_memory(model);
  require(limpid::load_model_from_memory(saved).parts() == model.parts());
} catch (const limpid::FileError&) {
  require(false);
}

limpid::Matrix odd_rows(Index features) {
  const List<double> values{1, 0, limpid::missing, -1, 2.5, 64, limpid::infinity};
  return limpid::Matrix::NullaryExpr(5, features,
                                     [&](Index r, Index j) { return values[(r + r * j) % values.size()]; });
}

void use_model_file(std::string_view bytes) {
  const limpid::TreeEnsemble model = limpid::load_model_from_memory(bytes);
  if (model.features() * model.outputs() > 10'000) return;
  const limpid::Matrix rows = odd_rows(model.features());
  static_cast<void>(model.predict(rows));
  require_survives_saving(model);
  static_cast<void>(limpid::TreeShap(model, rows).explain(rows));
  static_cast<void>(limpid::TreeShap(model).explain(rows));
}

void use_pipeline_file(std::string_view bytes) {
  const limpid::Pipeline model = limpid::load_pipeline_from_memory(bytes);
  if (model.features() * model.outputs() > 10'000) return;
  if (const std::optional<limpid::TreeEnsemble> trees = model.trees()) require_survives_saving(*trees);
  // Row by row, since a model may refuse some of these values.
  const limpid::Matrix rows = odd_rows(model.features());
  for (Index r = 0; r < rows.rows(); ++r) require(model.predict(rows.row(r)).cols() == model.outputs());
  static_cast<void>(model.margin().predict(rows));
  static_cast<void>(limpid::TreeShap(model, rows).explain(rows));
}

limpid::Tree choose_tree(Choices& choices) {
  const List<std::int32_t> odd_indices{-2, -1, 0, 1, 2, 7, INT32_MAX, INT32_MIN};
  const List<double> odd_numbers{0, -1, 1e-320, limpid::missing, limpid::infinity, -limpid::infinity};
  limpid::Tree tree{.output = choices.mostly(0, odd_indices), .width = 1 + choices.below(2)};
  tree.category_sets = {{choices.mostly(1, odd_indices), choices.below(70)}};
  for (std::int32_t n = 0, nodes = 1; n < nodes; ++n) {
    limpid::Node& node = tree.nodes.emplace_back();
    for (Index k = 0; k < tree.width; ++k) tree.values.push_back(choices.mostly<double>(n % 7 - 3, odd_numbers));
    tree.covers.push_back(choices.mostly<double>(1 + n % 5, odd_numbers));
    if (choices.below(2) == 0) continue;
    node = {.feature = choices.mostly(choices.below(6), odd_indices),
            .category_set = choices.mostly(-1, odd_indices),
            .threshold = choices.mostly(choices.below(8) / 2.0 - 1, odd_numbers),
            .left = choices.mostly(nodes, odd_indices),
            .right = choices.mostly(nodes + 1, odd_indices),
            .missing_left = choices.below(2) == 0,
            .zero_is_missing = choices.below(8) == 1};
    nodes += 2;
  }
  tree.values.resize(choices.mostly<Index>(tree.values.size(), {0, 1, 100}));
  tree.covers.resize(choices.mostly<Index>(tree.covers.size(), {0, 1, 100}));
  return tree;
}

void use_trees(std::string_view bytes) {
  Choices choices(bytes);
  limpid::EnsembleParts parts{.features = 6, .base = {0.5, -1}};
  parts.routing.categories = static_cast<limpid::CategoryRule>(choices.below(3));
  while (!choices.is_used_up()) parts.trees.push_back(choose_tree(choices));
  const limpid::TreeEnsemble model(parts);
  require_survives_saving(model);
  const limpid::Matrix rows = odd_rows(model.features());
  const limpid::Matrix margins = model.predict(rows);
  for (const bool has_background : {true, false}) {
    const limpid::ShapValues shap =
        (has_background ? limpid::TreeShap(model, rows) : limpid::TreeShap(model)).explain(rows);
    for (Index r = 0; r < rows.rows(); ++r) {
      require(model.predict(rows.row(r)) == margins.row(r));
      for (Index k = 0; k < 2; ++k) require(std::abs(shap.total(r, k) - margins(r, k)) < 1e-9);
    }
  }
}

const limpid::Schema named({{.name = "a"}, {.name = "b", .kind = limpid::Kind::categorical, .labels = {"x", "y"}}});

void use_table(std::string_view bytes) {
  const std::size_t variant = bytes.size() % 4;
  std::istringstream in{std::string(bytes)};
  limpid::CsvReader reader(in, variant % 2 == 0 ? named : limpid::Schema(), {.label = variant == 2 ? "id" : ""});
  for (limpid::Table block; reader.read(block, 3);) require(block.data.cols() == reader.schema().size());
}

void use_libsvm(std::string_view bytes) {
  const std::array<const char*, 3> sources{"XGBoost", "CatBoost", ""};
  const limpid::Tree stump{.nodes = {{.feature = 2, .left = 1, .right = 2}, {}, {}}, .values = {0, -1, 1}};
  const limpid::TreeEnsemble model({.features = 8, .trees = {stump}, .source = sources[bytes.size() % sources.size()]});
  std::istringstream in{std::string(bytes)};
  limpid::LibsvmReader reader(in, model);
  for (limpid::SparseTable block; reader.read(block, 3);) {
    require(block.labels.size() == block.data.rows());
    try {
      require(model.predict(block.data) == model.predict(limpid::to_dense(block.data, 0)));
    } catch (const limpid::Error&) {
      require(false);
    }
  }
}

void use_schema_file(std::string_view bytes) {
  limpid::write_file("schema.json", bytes);
  static_cast<void>(limpid::load_constraints("schema.json", limpid::load_schema("schema.json", named)));
}

void (*target)(std::string_view) = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::map<std::string_view, decltype(target)> others{{"--target=trees", use_trees},
                                                            {"--target=pipeline", use_pipeline_file},
                                                            {"--target=catboost", use_pipeline_file},
                                                            {"--target=cbm", use_pipeline_file},
                                                            {"--target=csv", use_table},
                                                            {"--target=libsvm", use_libsvm},
                                                            {"--target=schema", use_schema_file}};
  const auto found = others.find(*argc > 1 ? (*argv)[1] : "");
  target = found != others.end() ? found->second : use_model_file;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  target({data, size});
  return 0;
} catch (const limpid::Error&) {
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

/// Random bytes seldom leave JSON valid, so half the mutations swap one number for an awkward one.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  static constexpr std::array awkward{"0",   "1",     "2",     "3",          "7",           "-1",   "-2",     "0.5",
                                      "255", "65536", "1e308", "2147483647", "-2147483648", "1e19", "1e-320", "NaN"};
  limpid::Random random(seed, "mutation");
  std::string text(data, size);
  const auto from = static_cast<std::size_t>(random.below(std::ssize(text) + 1));
  const std::size_t start = text.find_first_of("-0123456789", from);
  if (start == std::string::npos || random.below(2) == 0) return LLVMFuzzerMutate(data, size, most);
  const std::size_t end = text.find_first_not_of("-+.eE0123456789", start);
  text.replace(start, end - start, awkward[static_cast<std::size_t>(random.below(std::ssize(awkward)))]);
  return text.copy(data, most);
}
// NOLINTEND(readability-identifier-naming)
