// What each stored model says about itself once it is loaded. Its answers have independent tests.
#include <limpid/detail/meaning/spellings.hpp>
#include <set>

#include "approval.hpp"
#include "scenes.hpp"

namespace {

nlohmann::ordered_json facts_in_json(const limpid::ModelDescription& facts) {
  nlohmann::ordered_json saved{
      {"task", limpid::detail::meaning::task_names(facts.task)},
      {"unit", limpid::detail::meaning::unit_names(facts.unit)},
      {"classes", std::vector<std::string>(facts.classes)},
      {"cutoff", facts.cutoff.value_or(missing)},
      {"marker", facts.missing_value.value_or(missing)},
      {"reads", facts.reads.size()},
      {"rounding in units of 1e-9", {facts.rounding * 1e9, facts.relative_rounding * 1e9}},
      {"has", {facts.encoded != nullptr, facts.margin != nullptr, facts.additive != nullptr, bool(facts.members)}}};
  for (const limpid::Setting& setting : facts.settings) saved[setting.name] = setting.text;
  for (const limpid::ExcludedValues& values : facts.excluded)
    saved["excluded"].push_back({values.feature, values.values.lower, values.values.upper, values.reason});
  for (const limpid::Feature& feature : facts.schema.features()) {
    if (feature == limpid::Feature{.name = feature.name}) continue;
    saved[feature.name] = limpid::detail::concat(static_cast<int>(feature.kind), static_cast<int>(feature.unseen),
                                                 int{feature.ordered}, int{feature.hashed}, int{feature.takes_missing},
                                                 " with ", feature.labels.size(), " labels");
  }
  if (const limpid::TreeEnsemble* const trees = facts.trees.get()) {
    for (const limpid::Tree& tree : trees->trees()) saved["nodes"].push_back(tree.nodes.size());
  }
  return saved;
}

std::string facts_line(const std::string& name, const limpid::Pipeline& model) {
  return name + ": " + approval::abridged(facts_in_json(limpid::ModelRef(model).description())) + '\n';
}

}  // namespace

TEST_CASE("What the stored models say about themselves is as approved", "[approved]") {
  const std::filesystem::path data = source_file("tests/data");
  std::set<std::string> files;
  for (const char* const folder : {"models", "pipelines", "catboost"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(data / folder)) {
      const std::filesystem::path& path = entry.path();
      const bool is_other = path.extension() == ".csv" || path.extension() == ".md" || !path.has_extension() ||
                            path.stem() == "expected" || path.stem() == "gaps";
      if (entry.is_regular_file() && !is_other) files.insert(path.lexically_relative(data).generic_string());
    }
  }
  std::string lines;
  for (const std::string& file : files) {
    try {
      lines += facts_line(file, limpid::load_pipeline_from_memory(read_text(data / file)));
    } catch (const limpid::Error& refusal) {
      lines += file + ": " + refusal.what() + '\n';
    }
  }
  check_approved("models.txt", lines);
}

TEST_CASE("The rounding that each kind of output step allows for is as approved", "[approved]") {
  using Map = limpid::MapKind;
  limpid::EnsembleParts parts = scenes::loan_forest(3, 2).parts();
  parts.sums_in_float32 = true;
  parts.schema = {};
  parts.meaning = {};
  const List<double> from{0, 0.25, 1};
  const List<double> to{0, 0.5, 0.75};
  const List<limpid::ValueMap> maps{{Map::affine, {1, 2, 3, 4}},
                                    {Map::clip, {0.1, 0.9}},
                                    {Map::replace, {missing, 0}},
                                    {Map::lookup, {0}, from, to},
                                    {Map::bins, {}, from},
                                    {Map::interpolate, {}, from, to},
                                    {Map::quantile, {}, from, to},
                                    {Map::log},
                                    {Map::log1p},
                                    {Map::log2},
                                    {Map::log10},
                                    {Map::exp},
                                    {Map::expm1},
                                    {Map::power, {2}},
                                    {Map::power, {0.5}},
                                    {Map::sigmoid},
                                    {Map::logit},
                                    {Map::normal_quantile},
                                    {Map::normal_share},
                                    {Map::box_cox, {3}},
                                    {Map::inverse_box_cox, {0.5}},
                                    {Map::yeo_johnson, {0.5}},
                                    {Map::inverse_yeo_johnson, {1.5}},
                                    {Map::to_float32}};
  std::string lines;
  for (const limpid::LinkKind link : {limpid::LinkKind::identity, limpid::LinkKind::sigmoid, limpid::LinkKind::exp}) {
    parts.link = {link};
    for (const limpid::ValueMap& map : maps) {
      const limpid::Pipeline model(limpid::TreeEnsemble(parts), {.outputs = {{.maps = {{map}}}}});
      const limpid::ModelDescription facts = limpid::ModelRef(model).description();
      lines += limpid::detail::concat("link ", static_cast<int>(link), ", map ", static_cast<int>(map.kind), ": ",
                                      approval::abridged({facts.rounding * 1e9, facts.relative_rounding * 1e9}), '\n');
    }
  }
  check_approved("rounding.txt", lines);
}
