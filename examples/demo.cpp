// Every method on the Wisconsin tumours: first a forest trained here, then the reference forest from scikit-learn.
// Writes a report to the path given, or to build/tumours.html.
#include <iomanip>
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

namespace {

using limpid::Index;
using limpid::List;
using limpid::Matrix;
namespace metrics = limpid::metrics;

constexpr Index patient_row = 3;

/// Prints a number to three digits, with its trailing zeros if it is below 1, or a tiny one to two.
void print(double number) {
  constexpr double tiny = 0.01;
  const double size = std::abs(number);
  if (size < tiny) {
    std::cout << std::defaultfloat << std::setprecision(2) << number;
  } else {
    std::cout << (size < 1 ? std::fixed : std::defaultfloat) << std::setprecision(3) << number;
  }
}

void print(const auto& other) { std::cout << other; }

/// Prints a line of the walk-through.
void say(const auto&... parts) {
  (print(parts), ...);
  std::cout << '\n';
}

void heading(const char* title) { std::cout << "\n== " << title << '\n'; }

// A curve has one row for each point of its grid.
double start_of(const Matrix& curve) { return curve(0, 0); }
double end_of(const Matrix& curve) { return curve(curve.rows() - 1, 0); }

double largest_difference(const limpid::ShapValues& a, const limpid::ShapValues& b) {
  return (a.values - b.values).cwiseAbs().maxCoeff();
}

double rank_correlation(const List<double>& first, const List<double>& second) {
  Matrix columns(first.size(), 2);
  for (Index i = 0; i < first.size(); ++i) columns.row(i) << first[i], second[i];
  return limpid::correlations(columns, {.kind = limpid::Correlation::spearman})(0, 1);
}

long percent(double share) { return std::lround(100 * share); }

/// Each step prints its findings, and keeps for the report those that it has a picture for.
class WalkThrough {
 public:
  void train_a_forest() const {
    heading("A forest of 300 trees, trained just now");
    const auto own = fit(train_.data, names_);
    const Matrix p = own.predict(test_.data);
    say("On ", p.rows(), " unseen tumours: accuracy ", metrics::accuracy(test_.labels, p), ", AUC ",
        metrics::auc(test_.labels, p));
    say("One patient's probability of a benign tumour, and what makes it up:");
    std::cout << limpid::contribution_table(limpid::shap_values(own, patient_), 0, patient_, {}, /*top=*/6);
  }

  void quality() const {
    heading("The reference forest from scikit-learn, which the rest explains");
    const Matrix p = forest_.predict(test_.data);
    Index nodes = 0;
    for (const limpid::Tree& tree : forest_.trees()) nodes += tree.nodes.size();
    const double accuracy = metrics::accuracy(test_.labels, p);
    const double auc = metrics::auc(test_.labels, p);
    const long right = std::lround(accuracy * static_cast<double>(p.rows()));
    say(nodes, " nodes; ", right, " of ", p.rows(), " right; AUC ", auc, "; the patient ", p(patient_row, 0));
  }

  void importance() {
    heading("Which features matter? Permutation importance, as the loss of AUC");
    importance_ =
        limpid::permutation_importance(forest_, test_.data, test_.labels, metrics::auc, {.execution = all_cores_});
    say_largest(importance_.mean, 3);
    const auto conditional = limpid::permutation_importance(forest_, test_.data, test_.labels, metrics::auc,
                                                            {.conditional_bins = 10, .execution = all_cores_});
    say("Shuffled only among rows that are alike in the closest relative:");
    say_largest(conditional.mean, 3);
  }

  void correlations() const {
    Matrix all(train_.data.rows() + test_.data.rows(), names_.size());
    all << train_.data, test_.data;
    const limpid::Correlations found = limpid::correlations(all, {.schema = names_});
    const auto pairs = found.pairs_above(0.9);
    const Index all_pairs = names_.size() * (names_.size() - 1) / 2;
    say("The figures are small because features replace each other: ", pairs.size(), " of ", all_pairs,
        " pairs correlate above 0.9,");
    say("  ", names_.name(pairs[0].first), " and ", names_.name(pairs[0].second), " at ", pairs[0].correlation);
    const double alone = importance_of_first({"mean radius", "mean texture", "mean smoothness"});
    const double with_twin = importance_of_first({"mean radius", "mean texture", "mean smoothness", "mean perimeter"});
    say("In a forest of three features the radius has ", alone, "; beside its twin, the perimeter, ", with_twin);
  }

  void effects() const {
    heading("How does each act? Partial dependence and accumulated local effects");
    for (const char* name : {"worst concave points", "worst radius", "worst area"}) {
      const limpid::PartialDependence dependence = limpid::partial_dependence(forest_, test_.data, name);
      const limpid::AleCurve local = limpid::ale(forest_, test_.data, name);
      say("  ", name, ": the average goes from ", start_of(dependence.average), " to ", end_of(dependence.average),
          "; ALE falls by ", start_of(local.effects) - end_of(local.effects));
    }
    const auto strength = limpid::interaction_strength(forest_, test_.data, {.execution = all_cores_});
    say("Interactions make up at most ", strength.of_features.maxCoeff(),
        " of the variance for any one feature (Friedman's H squared)");
  }

  void exact_and_kernel_shap() const {
    heading("Why this prediction? Shapley values");
    const limpid::Game game(
        3, [](limpid::Row in) { return 0.30 + 0.25 * in[0] + 0.05 * in[1] + 0.18 * in[2] + 0.20 * in[0] * in[2]; });
    const auto shares = limpid::exact_shap(game);
    say("A game of three players, exactly: ", shares(0, 0), ", ", shares(0, 1), ", ", shares(0, 2));

    const limpid::Vector medians = background_.medians();
    const limpid::Vector other_patient = test_.data.row(59);
    const limpid::Masking four{
        .features = {"worst radius", "worst concave points", "worst texture", "mean smoothness"}};
    const auto exact = limpid::exact_shap(forest_, other_patient, medians, {.masking = four});
    say("Four features of test row 59 against the training medians, exactly:");
    for (const limpid::Contribution& part : limpid::top_contributions(exact, 0, 4)) {
      say("  ", part.name, ' ', part.value);
    }
    const auto complete = limpid::kernel_shap(forest_, other_patient, medians, {.coalitions = 16, .masking = four});
    say("Kernel SHAP with all 16 coalitions differs by ", largest_difference(complete, exact));
    const auto sampled = limpid::kernel_shap(forest_, patient_, medians, {.coalitions = 512});
    say("With 512 of the 2^30 for all features, its largest error is ",
        largest_difference(sampled, limpid::TreeShap(forest_, medians).explain(patient_)));
  }

  void tree_shap() const {
    say("TreeSHAP for the patient: base ", shap_.base_value(), ", sum ", shap_.total(patient_row) - shap_.base_value());
    say_largest(limpid::contributions(shap_, patient_row), 4);
    const List<double> sizes = limpid::mean_absolute(shap_);
    say("Mean absolute values, whose ranks correlate only ", rank_correlation(sizes, importance_.mean),
        " with the importances':");
    say_largest(sizes, 3);
  }

  void lime() const {
    heading("What happens nearby? LIME's slopes per SD");
    const auto with = [&](limpid::LimeSampling sampling) {
      return limpid::lime(forest_, patient_, background_, {.top = 6, .sampling = sampling});
    };
    const limpid::LimeResult nearby = with(limpid::LimeSampling::low_variance);
    const limpid::LimeResult typical = with(limpid::LimeSampling::around_mean);
    const limpid::LimeResult binned = with(limpid::LimeSampling::quartiles);
    say_largest(nearby.slopes, 6);
    say("R squared ", nearby.r2, "; with samples from the background ", typical.r2, " (slopes ",
        typical.slopes[typical.selected.front()], " to ", typical.slopes[typical.selected.back()],
        "); with quartile bins ", binned.r2);
  }

  void lime_beside_shap() const {
    constexpr Index every = 4;
    int rows = 0;
    double slopes_agree = 0;
    double contributions_agree = 0;
    for (Index row = 0; row < test_.data.rows(); row += every) {
      const List<double> shap = limpid::contributions(shap_, row);
      const auto local =
          limpid::lime(forest_, test_.data.row(row), background_, {.samples = 2000, .execution = {.first_row = row}});
      slopes_agree += limpid::agreement(shap, local.slopes).sign_agreement;
      contributions_agree += limpid::agreement(shap, local.contributions).sign_agreement;
      ++rows;
    }
    say("On ", rows, " rows, signs agree with SHAP for ", percent(slopes_agree / rows), "% of slopes, but ",
        percent(contributions_agree / rows), "% once they are contributions");
  }

  void counterfactuals() {
    heading("What would change the decision? Counterfactuals");
    using Search = limpid::CounterfactualSearch;
    const auto with = [&](const limpid::CounterfactualOptions& options) {
      return limpid::counterfactual(forest_, patient_, background_, options);
    };
    const auto walk = with({.search = Search::greedy, .candidates = leading_features(8), .labels = train_.labels});
    std::cout << "The greedy walk:";
    for (const double p : walk.trace) std::cout << ' ' << std::fixed << std::setprecision(3) << p;
    say(", changing ", walk.changes[0].name, " and ", walk.changes[1].name, "; distance ", walk.distance);
    say("Wachter's objective: distance ", with({.search = Search::wachter}).distance,
        "; the nearest unlike row: distance ", with({.search = Search::nearest_unlike}).distance);
    change_ = with({});
    say("The default search: distance ", change_.distance, "\n  ", change_.sentence());
  }

  void anchors() const {
    heading("What keeps it? Anchors");
    const Index rows = train_.data.rows();
    const auto greedy = limpid::anchor(forest_, patient_, background_,
                                       {.search = limpid::AnchorSearch::greedy, .candidates = leading_features(10)});
    say("Four quartiles fall short: precision ", greedy.precision, ", covering ", greedy.covered_rows, " of ", rows);
    const limpid::Anchor rule = limpid::anchor(forest_, patient_, background_);
    say("The default search: precision ", rule.precision, " on fresh samples, covering ", rule.covered_rows, " of ",
        rows, ", if");
    for (const limpid::Condition& condition : rule.conditions) say("  ", condition.text);
  }

  void proofs() const {
    heading("What is certain? Proofs");
    say("That counterfactual costs ", change_.cost, ", and none costs less than ", change_.lower_bound);
    const auto texture_alone =
        limpid::counterfactual(forest_, patient_, background_, {.fixed = all_but("worst texture")});
    say("With every feature fixed but worst texture:\n  ", texture_alone.sentence());
    say("Does a larger worst area always count against a tumour?\n  ",
        limpid::verify_monotone(forest_, "worst area", limpid::Direction::falling).sentence());
    const limpid::Box near_patient = limpid::Box::around(patient_, 0.02);
    say("What if each of the patient's measurements is off by up to 2%?\n  ",
        limpid::output_range(forest_, near_patient).sentence(), "\n  ",
        limpid::largest_effect(forest_, {"worst area"}, {.box = near_patient}).sentence());
    const auto reason = limpid::sufficient_reason(forest_, patient_);
    say("Whatever the others are, ", reason.premises.size(), " of the patient's ", patient_.size(),
        " values guarantee the decision");
  }

  void write_report(const std::filesystem::path& path) const {
    const limpid::ReportOptions options{
        .title = "A random forest on the Wisconsin tumours",
        .cases = List<Index>{patient_row},
        .background = train_.data,
        .facts = {{"Data", "426 tumours for training and 143 for this report"},
                  {"Source",
                   "Wolberg, Mangasarian, Street and Street (1993), UCI Machine Learning Repository, CC BY 4.0"}},
        .execution = all_cores_};
    limpid::ValidationReport report = limpid::validation_report(forest_, test_.data, test_.labels, options);
    report.cases[0].title = "The patient (test row 3)";
    limpid::write_file(path, report.html());
    say("\nThe report, with pictures: ", path.string());
  }

 private:
  [[nodiscard]] limpid::TreeEnsemble fit(const Matrix& rows, const limpid::Schema& schema) const {
    return limpid::fit_random_forest(
        rows, train_.labels, {.trees = 300, .min_leaf_rows = 2, .seed = 1, .schema = schema, .execution = all_cores_});
  }

  /// Trains a forest on these features alone, and returns the importance of the first.
  [[nodiscard]] double importance_of_first(const List<std::string>& features) const {
    const limpid::Schema few = limpid::Schema::named(features);
    const Matrix train = limpid::read_csv(folder_ / "train.csv", few).data;
    const Matrix test = limpid::read_csv(folder_ / "test.csv", few).data;
    return limpid::permutation_importance(fit(train, few), test, test_.labels, metrics::auc, {.repeats = 30}).mean[0];
  }

  [[nodiscard]] List<Index> leading_features(Index count) const {
    return limpid::largest(limpid::mean_absolute(shap_), count);
  }

  [[nodiscard]] limpid::FeatureList all_but(const std::string& name) const {
    limpid::FeatureList others;
    for (Index j = 0; j < names_.size(); ++j) {
      if (names_.name(j) != name) others.emplace_back(j);
    }
    return others;
  }

  void say_largest(const List<double>& values, Index count) const {
    for (const Index j : limpid::largest_by_size(values, count)) say("  ", names_.name(j), ' ', values[j]);
  }

  const std::filesystem::path folder_ = LIMPID_SOURCE_DIR "/examples/data/tumours";
  const limpid::TreeEnsemble forest_ = limpid::load_model(folder_ / "forest.json");
  const limpid::Schema& names_ = forest_.schema();
  const limpid::Table train_ = limpid::read_csv(folder_ / "train.csv", forest_, {.label = "benign"});
  const limpid::Table test_ = limpid::read_csv(folder_ / "test.csv", forest_, {.label = "benign"});
  const limpid::Background background_{train_.data};
  const limpid::Vector patient_ = test_.data.row(patient_row);
  const limpid::Execution all_cores_{.threads = 0};
  const limpid::ShapValues shap_ = limpid::shap_values(forest_, test_.data);
  limpid::Importance importance_;
  limpid::Counterfactual change_;
};

}  // namespace

int main(int argc, char** argv) try {
  WalkThrough tumours;
  tumours.train_a_forest();
  tumours.quality();
  tumours.importance();
  tumours.correlations();
  tumours.effects();
  tumours.exact_and_kernel_shap();
  tumours.tree_shap();
  tumours.lime();
  tumours.lime_beside_shap();
  tumours.counterfactuals();
  tumours.anchors();
  tumours.proofs();
  tumours.write_report(argc > 1 ? argv[1] : "build/tumours.html");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
