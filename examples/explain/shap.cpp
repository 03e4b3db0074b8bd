#include <limpid/detail/concat.hpp>
#include <limpid/detail/results/shap.hpp>

#include "shap_method.hpp"

namespace explain {
namespace {

namespace detail = limpid::detail;
using limpid::ShapInteractions;

class ShapWriter {
 public:
  explicit ShapWriter(Job& job) : job_(job), has_pairs_(job.arguments().interactions) {}

  void add(const ShapInteractions& result, const Rows& rows) {
    const limpid::ShapValues& shap = result.shap;
    if (!about_) start(shap);
    about_->model_rows += shap.about.model_rows;
    if (!job_.wants("json")) {
      const auto format = [&](std::string& out, Index row) {
        if (job_.wants("csv")) {
          append_csv(out, result, rows, row);
        } else {
          append_text(out, result, rows, row);
        }
      };
      return job_.format_rows(shap.rows(), format, [&](std::string_view text) { job_.write(text); });
    }
    values_->add(shap.rows(), [&](JsonWriter& json, Index row) {
      detail::results::write_shap_row(json, shap.values, shap.features(), row);
    });
    if (errors_) {
      errors_->add(shap.rows(), [&](JsonWriter& json, Index row) {
        detail::results::write_shap_row(json, shap.standard_errors, shap.features(), row);
      });
    }
    if (pairs_) {
      pairs_->add(shap.rows(),
                  [&](JsonWriter& json, Index row) { detail::results::write_interaction_row(json, result, row); });
    }
  }

  void close() {
    if (!job_.wants("json")) return;
    for (std::optional<JsonRows>* list : {&values_, &errors_, &pairs_}) {
      if (*list) (*list)->close();
    }
    std::string tail = ",\n";
    JsonWriter json(tail);
    detail::results::write_about(json, *about_);
    job_.write(tail + "}\n");
  }

 private:
  void start(const limpid::ShapValues& shap) {
    about_ = shap.about;
    about_->model_rows = 0;
    std::string head;
    if (job_.wants("json")) {
      JsonWriter json(head);
      job_.open_json(json, has_pairs_ ? "shap_interactions" : "shap");
      detail::results::write_shap_head(json, shap);
      values_.emplace(job_, "values", true);
      if (shap.standard_errors.size() > 0) errors_.emplace(job_, "standard_errors", false);
      if (has_pairs_) pairs_.emplace(job_, "interactions", false);
    } else if (job_.wants("csv")) {
      if (has_pairs_) {
        detail::append(head, detail::results::interaction_csv_header);
      } else {
        detail::results::append_shap_csv_header(head, shap);
      }
    } else {
      head = detail::results::caption(*about_) + '\n';
    }
    job_.write(head);
  }

  void append_csv(std::string& out, const ShapInteractions& result, const Rows& rows, Index row) const {
    const Index number = rows.execution.first_row + row;
    if (has_pairs_) {
      detail::results::append_interaction_csv(out, result, row, number);
    } else {
      detail::results::append_shap_csv(out, result.shap, row, number);
    }
  }

  void append_text(std::string& out, const ShapInteractions& result, const Rows& rows, Index row) const {
    const Index top = job_.arguments().top.value_or(10);
    for (Index k = 0; k < result.shap.outputs(); ++k) {
      out += '\n' + detail::results::row_title(rows.execution.first_row + row, k, result.shap.outputs()) + '\n';
      out += detail::results::aligned_text(
          detail::results::contribution_sheet(result.shap, row, k, top, rows.data.row(row), job_.schema()));
      if (has_pairs_) out += '\n' + detail::results::aligned_text(detail::results::pair_sheet(result, row, k, top));
    }
  }

  Job& job_;
  bool has_pairs_;
  std::optional<limpid::About> about_;
  std::optional<JsonRows> values_;
  std::optional<JsonRows> errors_;
  std::optional<JsonRows> pairs_;
};

}  // namespace

void shap(const Arguments& a) {
  Job job(a);
  const ShapMethod method = choose_shap_method(job, a, a.interactions);
  ShapWriter writer(job);
  const Index features = job.model().features();
  job.for_each_block(job.model().outputs() * features * (a.interactions ? features : 1),
                     [&](const Rows& rows) { writer.add(method(rows), rows); });
  writer.close();
  job.finish();
}

}  // namespace explain
