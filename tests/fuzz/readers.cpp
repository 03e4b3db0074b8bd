// A libFuzzer target for the model loaders, tree validation and the CSV reader. Only a limpid::Error may come out.
#include <cstdlib>
#include <limpid/core/random.hpp>
#include <limpid/io.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <sstream>

namespace {

/// What loads must also predict, be explained, and survive saving.
void use_model(std::string_view bytes) {
  const limpid::TreeEnsemble model = limpid::load_model_from_memory(bytes);
  if (model.features() * model.outputs() > 10'000) return;
  limpid::Matrix rows = limpid::Matrix::Ones(3, model.features());
  rows.row(1).setZero();
  rows.row(2).setConstant(limpid::missing);
  static_cast<void>(model.predict(rows));
  const std::string saved = limpid::save_model_to_memory(model);
  try {
    if (limpid::save_model_to_memory(limpid::load_model_from_memory(saved)) != saved) std::abort();
  } catch (const limpid::Error&) {
    std::abort();
  }
  static_cast<void>(limpid::TreeShap(model).explain(rows));
  static_cast<void>(limpid::TreeShap(model, rows).explain(rows));
}

void use_table(std::string_view bytes) {
  const limpid::Schema named({{.name = "a"}, {.name = "b", .kind = limpid::Kind::categorical, .labels = {"x", "y"}}});
  std::istringstream in{std::string(bytes)};
  limpid::CsvReader reader(in, bytes.size() % 2 == 0 ? named : limpid::Schema());
  limpid::Table block;
  while (reader.read(block, 3)) {
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  try {
    bytes.starts_with('{') || bytes.starts_with("tree") ? use_model(bytes) : use_table(bytes);
  } catch (const limpid::Error&) {
    return 0;
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

/// Random bytes seldom leave JSON valid, so most mutations swap one number for an awkward one.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  static constexpr std::array awkward{"0",   "1",     "2",     "3",          "7",           "-1",   "-2",     "0.5",
                                      "255", "65536", "1e308", "2147483647", "-2147483648", "1e19", "1e-320", "NaN"};
  limpid::Random random(seed, "mutation");
  std::string text(data, size);
  const auto from = static_cast<std::size_t>(random.below(std::ssize(text) + 1));
  const std::size_t start = text.find_first_of("-0123456789", from);
  if (start == std::string::npos || random.below(4) == 0) return LLVMFuzzerMutate(data, size, most);
  const std::size_t end = text.find_first_not_of("-+.eE0123456789", start);
  text.replace(start, end - start, awkward[static_cast<std::size_t>(random.below(std::ssize(awkward)))]);
  return text.copy(data, most);
}
// NOLINTEND(readability-identifier-naming)
