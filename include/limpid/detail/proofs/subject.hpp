#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/boxes/staged_search.hpp>
#include <limpid/detail/proofs/box_text.hpp>
#include <limpid/detail/proofs/region.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/proofs/options.hpp>

// Each proof in this folder is a way of asking the search of detail/boxes, whose overview.hpp comes first. None trusts
// the search for a witness: its judge predicts every one with the model itself.
//
// Words, beside those of that engine and of detail/cases/explained_case.hpp
//   region    The rows that a proof is about.
//   gap       A missing value, or a marker for one.
//   contrast  A weighted sum of the trees' sums that must rise for a prediction to rise.
//   pair      Two rows that differ only in the *moved* columns. A search sees it as one row of twice the length: the
//             row that it goes *from*, and then the moved columns of the row that it goes *to*.
//   gain      How much a contrast, or one tree's part of it, rises over a pair.
//
// Files
//   region.hpp   From a caller's box to axes.
//   box_text.hpp A box in words.
//   subject.hpp  The model and the region of one call.
//   pairs.hpp    Trees that add up to the gain of a pair.
//   rise.hpp     What a link makes of a gain.
//   *_impl.hpp   One for each public header.
namespace limpid::detail::proofs {

/// The model and the region of one call. The model and the options must outlive it.
LIMPID_DEFERRED
class Subject {
 public:
  /// @throws InvalidArgument if nothing can be proved about the model, or an option does not fit it.
  Subject(const char* function, const ModelRef& model, const ProofOptions& options)
      : trees(trees_of(function, model.description())),
        schema(schema_of(function, model.description(), options.schema)),
        players(cases::players_of_variables(schema, trees.features())),
        variables(cases::variables_for(players, schema)),
        region(function, model.description(), schema, options.box),
        axes(all_axes()),
        link(trees),
        effort(options.effort, options.execution),
        some_rows_(spread_rows()),
        calls_(function, model, some_rows_, schema),
        execution_(options.execution),
        box_text_(box_text(options.box, schema, trees.features())) {
    require_at_least(function, "effort", options.effort, 1);
    check_cancel(options.execution);
  }

  // The calls point into the rows.
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  [[nodiscard]] const char* function() const { return calls_.function(); }
  [[nodiscard]] const call::ModelCalls<>& calls() const { return calls_; }
  [[nodiscard]] Index features() const { return trees.features(); }
  [[nodiscard]] OutputRules rules() const { return {calls_.description().meaning(), trees.outputs(), function()}; }

  /// Returns a row of the region, which has a gap only where it must.
  [[nodiscard]] cases::Point first_row() const { return {some_rows_.data(), some_rows_.data() + features()}; }

  [[nodiscard]] List<double> predict(const cases::Point& row) const {
    const Matrix answer = calls_.predict_all(row);
    return {answer.data(), answer.data() + answer.size()};
  }

  /// Returns an output's contrasts.
  /// @throws InvalidArgument if the link has none.
  [[nodiscard]] List<List<double>> contrasts(Index output) const {
    List<List<double>> found = link.contrasts(output);
    if (found.empty()) refuse_link();
    return found;
  }

  [[noreturn]] void refuse_link() const {
    fail(function(), "nothing can be proved through the model's link, which does not keep the order of its margins; ",
         "ask about margin() instead");
  }

  /// Returns the result's account of itself, and reports the end of the work.
  [[nodiscard]] About finish(std::string method, List<Setting> settings) const {
    if (execution_.progress) execution_.progress(1);
    settings.emplace_back("box", box_text_);
    settings.emplace_back("effort used", effort.used());
    return calls_.about(std::move(method), settings);
  }

  const TreeEnsemble& trees;
  const Schema schema;
  const Players players;
  const List<cases::Variable> variables;
  const Region<> region;
  const List<boxes::Axis> axes;  ///< One for each variable.
  const boxes::LinkShape<> link;
  boxes::Effort effort;

 private:
  [[nodiscard]] static const TreeEnsemble& trees_of(const char* function, const ModelDescription& model) {
    if (const char* const obstacle = boxes::obstacle_to_proofs(model)) {
      fail(function, "a proof needs trees with constant leaves that read the model's own columns, but ", obstacle);
    }
    return *model.trees.get();
  }

  [[nodiscard]] static Schema schema_of(const char* function, const ModelDescription& model, const Schema& given) {
    const Schema& schema = given.empty() ? model.schema : given;
    require_schema_fits(function, schema, model.trees.get()->features());
    return schema;
  }

  [[nodiscard]] List<boxes::Axis> all_axes() const {
    const boxes::Stretches<> stretches(trees.trees(), trees.parts().routing, trees.features());
    List<boxes::Axis> all;
    for (const cases::Variable& variable : variables) all.push_back(region.axis_of(variable, stretches));
    return all;
  }

  /// Returns a few rows from all over the region, on which a wrapper is compared with the trees that it claims.
  [[nodiscard]] Matrix spread_rows() const {
    constexpr Index count = 8;
    Matrix rows(count, features());
    for (Index a = 0; a < axes.size(); ++a) {
      const auto is_value = [](const boxes::Load& load) { return load.changes == 0; };
      const Index values = std::max<Index>(1, std::count_if(axes[a].loads.begin(), axes[a].loads.end(), is_value));
      for (Index row = 0; row < count; ++row) {
        const Index place = (count / 2 + row * (2 * a + 1)) % count;  // Each axis goes round at its own pace.
        axes[a].write(place * values / count, rows.data() + row * features());
      }
    }
    return rows;
  }

  Matrix some_rows_;
  call::ModelCalls<> calls_;
  const Execution& execution_;
  std::string box_text_;
};

/// Returns two rows as a result holds them.
[[nodiscard]] inline Matrix witness_of(const cases::Point& first, const cases::Point& second) {
  Matrix rows(2, first.size());
  std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), rows.data()));
  return rows;
}

/// Returns one column of a witness.
LIMPID_DEFERRED
[[nodiscard]] List<double> witness_column(const Matrix& witness, const Players& players, const FeatureKey& feature) {
  if (witness.rows() == 0) fail("witness_values", "this result has no witness; look at its status first");
  const Index j = find_column("witness_values", feature, players.schema(), witness.cols());
  return {witness(0, j), witness(1, j)};
}

/// Returns what a sentence calls an output.
LIMPID_DEFERRED
[[nodiscard]] std::string output_text(const About& about, Index output) {
  const char* const noun = about.scale == Scale::margin ? "margin" : "prediction";
  if (about.outputs <= 1) return concat("the ", noun);
  const List<std::string>& labels = about.meaning.classes;
  if (labels.size() == about.outputs) return concat("the ", noun, " for ", labels[output]);
  return concat("the ", noun, " for output ", output);
}

/// Returns "from 1 to 2", with enough digits to tell the two apart.
LIMPID_DEFERRED
[[nodiscard]] std::string from_to_text(double from, double to) {
  const int digits = text::digits_to_tell(from, to);
  return concat("from ", text::rounded(from, digits), " to ", text::rounded(to, digits));
}

/// Returns "a", "a and b" or "a, b and c".
LIMPID_DEFERRED
[[nodiscard]] std::string listed(const List<std::string>& items) {
  std::string text;
  for (Index i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

}  // namespace limpid::detail::proofs
