#include "libsvm_file.hpp"

#include <limpid/io/schema_file.hpp>

#include "model_file.hpp"
#include "paths.hpp"

namespace explain {
namespace {

/// Up to this many columns, results list them all, exactly as for a CSV file.
constexpr limpid::Index most_listed_columns = 1000;

void refuse_idle_table_options(const Arguments& a) {
  const bool is_data_libsvm = holds_libsvm(a, a.data);
  const bool is_background_libsvm = a.background.empty() ? is_data_libsvm : holds_libsvm(a, a.background);
  if (!a.compare.empty() && holds_libsvm(a, a.compare) != is_data_libsvm) {
    throw std::invalid_argument("--data and --compare must both be CSV files, or both libsvm files");
  }
  if (!is_data_libsvm && !is_background_libsvm) {
    refuse_option(a.first_index.has_value(), "--first-index", "to a CSV file; give --libsvm if this is none");
    refuse_option(a.label_weights.has_value(), "--label-weights", "to a CSV file; give --libsvm if this is none");
    return;
  }
  const std::string where = "to a libsvm file, whose format settles it";
  refuse_option(!a.offset.empty(), "--offset", "to a libsvm file, which has no column for one");
  if (!is_data_libsvm) return;
  refuse_option(!a.label.empty(), "--label", "to a libsvm file, whose rows begin with their labels");
  refuse_option(!a.query.empty(), "--query", "to a libsvm file, whose rows give theirs as qid");
  refuse_option(a.has_header.has_value(), "--header or --no-header", where);
  if (!is_background_libsvm) return;
  refuse_option(!a.weight.empty(), "--weight", "to a libsvm file, whose rows give theirs as LABEL:WEIGHT");
  refuse_option(!a.decimal_mark.empty(), "--decimal", where);
  refuse_option(a.allow_all_unseen, "--allow-all-unseen", "to a libsvm file, which holds only numbers");
}

}  // namespace

/// Trees behind an encoding say it only of their own columns.
double absent_value(const limpid::ModelRef& model) {
  const limpid::ModelDescription& own = model.description();
  const limpid::ModelRef& raw = trees_within(model) == nullptr && own.margin ? *own.margin : model;
  const limpid::TreeEnsemble* const trees = trees_within(raw);
  if (trees == nullptr || trees->parts().absent == limpid::Absent::zero) return 0;
  if (trees->parts().absent == limpid::Absent::as_missing && raw.description().trees.get() != nullptr) {
    return limpid::missing;
  }
  throw std::invalid_argument(
      "a value that a libsvm file leaves out could be 0 or missing to this pipeline; give its rows as a CSV file");
}

bool holds_libsvm(const Arguments& arguments, const std::string& path) {
  return arguments.libsvm || limpid::is_libsvm(path_of(path));
}

KeptColumns::KeptColumns(const Arguments& arguments, const limpid::ModelRef& opened)
    : arguments_(arguments), opened_(opened) {
  refuse_idle_table_options(arguments);
  const limpid::TreeEnsemble* const trees = opened.description().trees.get();
  if (trees == nullptr || trees->features() <= most_listed_columns || !holds_libsvm(arguments, arguments.data)) return;
  narrow_.emplace(*trees, arguments.schema.empty() ? opened.description().schema : full_schema());
}

limpid::ModelRef KeptColumns::model() const {
  if (!narrow_) return opened_;
  const limpid::ModelDescription& own = opened_.description();
  const limpid::TreeEnsemble trees = narrow_->trees();
  limpid::ModelDescription facts{.task = own.task, .unit = own.unit, .cutoff = own.cutoff};
  facts.classes = own.classes;
  facts.settings = own.settings;
  facts.settings.emplace_back("columns read", std::to_string(trees.features()) + " of " + std::to_string(own.features));
  return limpid::described(trees, facts);
}

limpid::Schema KeptColumns::schema() const { return narrow_ ? narrow_->trees().schema() : full_schema(); }

limpid::Schema KeptColumns::full_schema() const {
  const limpid::Schema own = limpid::columns_of(opened_);
  return arguments_.schema.empty() ? own : limpid::load_schema(path_of(arguments_.schema), own);
}

bool KeptColumns::has_dropped(const std::string& name) const {
  if (!narrow_) return false;
  const limpid::ModelDescription& own = opened_.description();
  const limpid::Index column = (arguments_.schema.empty() ? own.schema : full_schema()).find(name, own.features);
  const limpid::List<limpid::Index> kept = narrow_->columns();
  return column >= 0 && !std::binary_search(kept.begin(), kept.end(), column);
}

limpid::List<limpid::Constraint> KeptColumns::constraints() const {
  if (arguments_.schema.empty()) return {};
  const limpid::Schema all = full_schema();
  limpid::List<limpid::Constraint> constraints = limpid::load_constraints(path_of(arguments_.schema), all);
  if (!narrow_) return constraints;
  const limpid::Schema kept = schema();
  for (limpid::Constraint& constraint : constraints) {
    const limpid::FeatureKey& key = constraint.feature;
    constraint.feature = kept.find(key.is_name() ? key.name() : all.name(key), kept.size());
  }
  std::erase_if(constraints,
                [](const limpid::Constraint& constraint) { return limpid::Index{constraint.feature} < 0; });
  return constraints;
}

LibsvmFile::LibsvmFile(const std::string& path, const KeptColumns& kept, limpid::Schema schema)
    : kept_(kept),
      schema_(std::move(schema)),
      reader_(path_of(path), kept.opened(),
              {.first_index = kept.arguments().first_index, .label_weights = kept.arguments().label_weights}) {}

bool LibsvmFile::read(limpid::Table& block, limpid::Index rows) {
  block = {};
  if (!reader_.read(sparse_, rows)) return false;
  const double absent = absent_value(kept_.opened());
  const std::optional<limpid::NarrowModel>& narrow = kept_.narrow();
  block.data = narrow ? narrow->rows(sparse_.data) : limpid::to_dense(sparse_.data, absent);
  block.schema = schema_;
  if (has_labels()) block.labels = sparse_.labels;
  block.weights = sparse_.weights;
  // Nobody asked for a file's qid, so it counts only for a model that can be a ranker.
  const limpid::Task task = kept_.opened().description().task;
  if (task == limpid::Task::ranking || task == limpid::Task::unknown) block.queries = sparse_.queries;
  return true;
}

}  // namespace explain
