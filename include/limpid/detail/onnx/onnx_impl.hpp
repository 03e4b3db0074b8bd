#pragma once
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/files/path_text.hpp>
#include <limpid/detail/onnx/answers.hpp>
#include <limpid/onnx.hpp>

namespace limpid {

struct OnnxFile::Inside {
  std::shared_ptr<const detail::onnx::Session> session;
  detail::onnx::Layout declared;

  template <class Source>
  [[nodiscard]] static std::shared_ptr<const Inside> load(std::string_view name, const Source& source, Index threads) {
    constexpr Index most_threads = 1024;  // The runtime would start them all at once.
    detail::require_at_least(detail::onnx::function, "threads", threads, 0);
    return detail::files::reading(detail::onnx::function, name, [&] {
      auto loaded = std::make_shared<Inside>();
      loaded->session = std::make_shared<detail::onnx::Session>(source, std::min(threads, most_threads));
      loaded->declared = detail::onnx::declared_layout(*loaded->session);
      return loaded;
    });
  }

  [[nodiscard]] detail::onnx::Layout layout(const Schema& table, Index width = 0, const List<Index>& sizes = {}) const {
    return detail::onnx::layout_for(declared, session->inputs(), table, width, sizes);
  }
};

struct OnnxModel::Inside {
  detail::onnx::Runner runner;
  detail::onnx::Reduction reduction;
  OnnxFile file;
  bool has_table;
};

namespace detail::onnx {

[[nodiscard]] inline ModelDescription description_of(const Runner& runner, const Probes& probes,
                                                     const Conclusion& found) {
  // The runtime sums a batch in another order than a single row, which changes the last three bits or so.
  constexpr double roundings = 8;
  ModelDescription description;
  description.schema = runner.feed.layout().schema;
  description.task = found.meaning.task;
  description.classes = found.meaning.classes;
  description.unit = found.meaning.unit;
  description.cutoff = found.meaning.cutoff;
  description.features = runner.feed.layout().features;
  description.outputs = reduced(probes.answers, found.reduction).cols();
  description.relative_rounding = roundings * epsilon_of(runner);
  // A classifier's terms are of the order of 1, even where they cancel to a margin of 0.
  if (OutputRules(found.meaning, description.outputs, function).classifies()) {
    description.rounding = description.relative_rounding;
  }
  return call::completed(std::move(description));
}

}  // namespace detail::onnx

LIMPID_ENTRY
OnnxFile::OnnxFile(const std::filesystem::path& path, Index threads)
    : inside_(Inside::load(detail::files::path_text(path), path, threads)) {}

LIMPID_ENTRY
OnnxFile OnnxFile::from_memory(std::string_view bytes, Index threads) {
  OnnxFile file;
  file.inside_ = Inside::load("the model in memory", bytes, threads);
  return file;
}

LIMPID_ENTRY
Schema OnnxFile::columns(const Schema& table) const {
  const detail::onnx::Layout layout = inside_->layout(table);
  return layout.schema.empty() ? Schema(List<Feature>(layout.features)) : layout.schema;
}

LIMPID_ENTRY
List<std::string> OnnxFile::text_columns(const Schema& table) const {
  const List<detail::onnx::Input>& inputs = inside_->declared.inputs;
  const auto takes_text = [](const detail::onnx::Input& input) { return detail::onnx::is_text(input.element); };
  if (std::none_of(inputs.begin(), inputs.end(), takes_text)) return {};
  const detail::onnx::Layout layout = inside_->layout(table);
  List<std::string> names;
  for (const Index j : detail::onnx::text_columns_of(layout)) names.push_back(layout.schema.name(j));
  return names;
}

LIMPID_ENTRY
Index OnnxFile::features() const {
  Index count = 0;
  for (const detail::onnx::Input& input : inside_->declared.inputs) {
    if (!input.open_axes.empty()) return 0;
    count += input.stated_width();
  }
  return count;
}

LIMPID_ENTRY
bool OnnxFile::has_named_columns() const { return inside_->declared.has_named_columns(); }

LIMPID_ENTRY
OnnxModel::OnnxModel(const std::filesystem::path& path, const OnnxOptions& options) {
  assemble(OnnxFile(path, options.threads), options);
}

LIMPID_ENTRY
OnnxModel::OnnxModel(const OnnxFile& file, const OnnxOptions& options) {
  detail::refuse_option(detail::onnx::function, options.threads != 1, "threads",
                        "to a file that is loaded already; give it to the OnnxFile");
  assemble(file, options);
}

LIMPID_ENTRY
void OnnxModel::assemble(const OnnxFile& file, const OnnxOptions& options) {
  namespace onnx = detail::onnx;
  const auto& loaded = detail::Access::inside(file);
  onnx::Feed feed(loaded.layout(options.schema, options.sample.cols(), options.sizes));
  const bool has_table = !options.schema.empty();
  const Index table_width = has_table ? options.schema.size() : feed.layout().features;
  if (options.sample.rows() > 0 && options.sample.cols() != table_width) {
    detail::fail(onnx::function, "the sample has ", options.sample.cols(), " columns but the ",
                 has_table ? "schema" : "model", " has ", table_width);
  }
  const Matrix rows = onnx::rows_to_try(feed.layout(), options.sample, has_table);
  onnx::Outputs chosen = onnx::choose_outputs(*loaded.session, options.output);
  onnx::Runner runner{.session = loaded.session, .feed = std::move(feed), .outputs = std::move(chosen)};

  onnx::Probes probes = onnx::try_rows(runner, rows);
  onnx::settle_rows_per_run(runner, probes);
  onnx::settle_missing_texts(runner, probes, options.missing_text);
  OutputMeaning stated{options.task, options.classes, options.unit};
  if (options.softmax) stated = onnx::switch_to_softmax(runner, probes, std::move(stated));
  const onnx::Conclusion found = onnx::conclude(runner, probes, stated);
  description_ = std::make_shared<ModelDescription>(onnx::description_of(runner, probes, found));
  inside_ = std::make_shared<Inside>(Inside{std::move(runner), found.reduction, file, has_table});
}

LIMPID_ENTRY
OnnxModel OnnxModel::with_sizes(const List<Index>& sizes) const {
  namespace onnx = detail::onnx;
  detail::refuse_option(onnx::function, inside_->has_table, "with_sizes", "to a model whose columns a `schema` fixes");
  auto inside = std::make_shared<Inside>(*inside_);
  onnx::Runner& runner = inside->runner;
  runner.feed = onnx::Feed(detail::Access::inside(inside->file).layout({}, 0, sizes));
  const onnx::Layout& layout = runner.feed.layout();
  if (runner.rows_per_run > 1) runner.rows_per_run = onnx::most_rows_per_run(layout);
  auto description = std::make_shared<ModelDescription>(*description_);
  description->schema = layout.schema;
  description->features = layout.features;
  OnnxModel resized = *this;
  resized.inside_ = std::move(inside);
  resized.description_ = std::move(description);
  return resized;
}

LIMPID_ENTRY
Matrix OnnxModel::predict(DataView data) const {
  if (data.rows() == 0) return Matrix(0, outputs());
  detail::require_columns(detail::onnx::function, "data", data, features());
  return detail::onnx::reduced(inside_->runner.answer(data), inside_->reduction);
}

}  // namespace limpid
