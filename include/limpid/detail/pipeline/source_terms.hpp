#pragma once
#include <limpid/detail/linear/terms.hpp>
#include <limpid/detail/pipeline/stages.hpp>

// Rewrites a model's additive terms as one term for each source, so that SHAP has a closed form in the user's columns.
// encoder.hpp defines the words. A *part* is a slot of at most one source, whose term is added to that source's.
//
// A term of any shape is a part if its column has one source. A term that is a slope times its column can also be
// passed back through weighted sums and affine maps, as in a derivative, until it arrives at parts.
namespace limpid::detail::pipeline {

LIMPID_DEFERRED
class SourceTerms {
 public:
  /// Returns the terms of `model` behind `front`, before any output steps, or null if that is no such sum. There
  /// must be input steps, the model must have `additive`, and `read` lists the columns that it may read.
  [[nodiscard]] static std::shared_ptr<const AdditiveTerms> of(const std::shared_ptr<const Front>& front,
                                                               const ModelRef& model, const List<Index>& read) {
    const auto made = std::make_shared<SourceTerms>(front, model);
    const auto terms = std::make_shared<AdditiveTerms>();
    terms->intercepts = made->inner_->intercepts;
    const bool is_sum = made->has_slopes() ? made->pass_slopes_back(*terms) : made->has_only_parts(read);
    if (!is_sum) return nullptr;
    terms->fill = [made](const Matrix& rows, Matrix& out) { made->fill(rows, out); };
    return terms;
  }

  SourceTerms(const std::shared_ptr<const Front>& front, const ModelRef& model)
      : parts_(*front),
        whole_(front, model, {}),
        inner_(model.description().additive),
        outputs_(inner_->intercepts.size()) {}

 private:
  [[nodiscard]] bool has_slopes() const { return inner_->slopes.size() > 0; }

  [[nodiscard]] bool has_only_parts(const List<Index>& read) const {
    const auto is_mixed = [this](Index column) { return parts_.encoder->column(column).source == several_sources; };
    return std::none_of(read.begin(), read.end(), is_mixed);
  }

  [[nodiscard]] static bool is_affine(const Slot& slot) {
    const auto is_affine_map = [](const ValueMap& map) { return map.kind == MapKind::affine; };
    return !slot.function && std::all_of(slot.maps.begin(), slot.maps.end(), is_affine_map);
  }

  /// Finds the parts and their slopes, and moves the constants into the intercepts. Returns false if a slot of several
  /// sources is in the way.
  [[nodiscard]] bool pass_slopes_back(AdditiveTerms& terms) {
    const Encoder<>& encoder = *parts_.encoder;
    List<List<double>> slopes(encoder.all_slots().size());  // A slot that counts has one for each output.
    const auto add_slope = [&](Index slot, Index output, double slope) {
      slopes[slot].resize(outputs_);
      slopes[slot][output] += slope;
    };
    for (Index k = 0; k < outputs_; ++k) {
      for (Index column = 0; column < encoder.columns(); ++column) {
        if (inner_->slopes(k, column) != 0) add_slope(encoder.slot_of(column), k, inner_->slopes(k, column));
      }
    }

    List<Index> parts;
    for (Index number = slopes.size() - 1; number >= 0; --number) {
      const Slot& slot = encoder.all_slots()[number];
      if (slopes[number].empty()) continue;
      if (number < encoder.sources() || !is_affine(slot)) {
        if (slot.source == several_sources) return false;
        parts.push_back(number);
        slopes_.insert(slopes_.end(), slopes[number].begin(), slopes[number].end());
        continue;
      }
      for (Index k = 0; k < outputs_; ++k) {
        terms.intercepts[k] += slopes[number][k] * maps::mapped(slot.maps, 0.0);
        const double slope = slopes[number][k] * linear::slope_of(slot.maps);
        for (Index i = 0; i < slot.inputs.size(); ++i) {
          add_slope(slot.inputs[i], k, slot.weights.empty() ? slope : slope * slot.weights[i]);
        }
      }
    }
    if (parts.empty() || parts[0] < encoder.sources()) terms.slopes = slopes_of_sources(parts);
    if (parts.empty()) return true;
    parts_.encoder = std::make_shared<const Encoder<>>(encoder.sources(), encoder.all_slots(), parts);
    return true;
  }

  /// Every part must be a source.
  [[nodiscard]] Matrix slopes_of_sources(const List<Index>& parts) const {
    Matrix slopes = Matrix::Zero(outputs_, parts_.encoder->sources());
    for (Index i = 0; i < slopes_.size(); ++i) slopes(i % outputs_, parts[i / outputs_]) = slopes_[i];
    return slopes;
  }

  /// Where a term cannot be had, the pipeline is asked for its own answer, since its error speaks of the sources.
  void fill(const Matrix& rows, Matrix& terms) const {
    Matrix answers;
    try {
      fill_in_blocks(rows, terms);
    } catch (const Error&) {
      whole_.predict(rows, answers);
      throw;
    }
    if (!terms.allFinite()) whole_.predict(rows, answers);
  }

  void fill_in_blocks(const Matrix& rows, Matrix& terms) const {
    constexpr Index most_values = Index{1} << 16;  // A one-hot encoding can be wide, so it is made 512 KB at a time.
    const Index step = ceil_div(most_values, parts_.encoder->columns());
    terms.setZero(rows.rows(), outputs_ * rows.cols());
    Matrix parts;
    Matrix inner_terms;
    for (Index first = 0; first < rows.rows(); first += step) {
      encode(class_name, parts_, DataView(rows).slice(first, std::min(step, rows.rows() - first)), parts);
      double* const out = terms.data() + first * terms.cols();
      if (has_slopes()) {
        const auto term = [&](Index row, Index k, Index part) {
          return slopes_[part * outputs_ + k] * parts(row, part);
        };
        add_by_source(parts.rows(), slopes_.size() / outputs_, term, out);
      } else {
        linear::fill_terms(class_name, *inner_, parts, inner_terms);
        const auto term = [&](Index row, Index k, Index part) { return inner_terms(row, k * parts.cols() + part); };
        add_by_source(parts.rows(), parts.cols(), term, out);
      }
    }
  }

  /// The term of a column that is constant or not read does not vary, so any source may take it.
  template <class Term>
  void add_by_source(Index rows, Index parts, const Term& term, double* out) const {
    const Encoder<>& encoder = *parts_.encoder;
    for (Index part = 0; part < parts; ++part) {
      const Index source = std::max<Index>(0, encoder.column(part).source);
      for (Index row = 0; row < rows; ++row) {
        for (Index k = 0; k < outputs_; ++k) {
          out[(row * outputs_ + k) * encoder.sources() + source] += term(row, k, part);
        }
      }
    }
  }

  Front parts_;  // Its encoder makes the parts.
  Stages<> whole_;
  std::shared_ptr<const AdditiveTerms> inner_;
  Index outputs_;
  List<double> slopes_;  // If the model has slopes, each part's for all outputs, part after part.
};

}  // namespace limpid::detail::pipeline
