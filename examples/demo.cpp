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

/// Prints a line of the walk-through, with each number to two or three digits.
template <class... Parts>
void say(const Parts&... parts) {
  const auto print = []<class Part>(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      const double size = std::abs(part);
      std::cout << (size >= 0.01 && size < 1 ? std::fixed : std::defaultfloat)
                << std::setprecision(size < 0.01 ? 2 : 3);
    }
    std::cout << part;
  };
  (print(parts), ...);
  std::cout << '\n';
}

void heading(const char* title) { std::cout << "\n== " << title << '\n'; }

class WalkThrough {
 public:
  void train_a_forest() const {
    heading("A forest of 300 trees, trained just now");
    const auto own = fit(train_.data, names_);
    const Matrix p = own.predict(test_.data);
    say("On ", p.rows(), " unseen tumours: accuracy ", metrics::accuracy(test_.labels, p), ", AUC ",
        metrics::auc(test_.labels, p));
    say("One patient's probability of a benign tumour, and what makes it up:");
    std::cout << limpid::contribution_table(limpid::TreeShap(own).explain(patient_), 0, patient_, names_, 6);
  }

  void quality() {
    heading("The reference forest from scikit-learn, which the rest explains");
    const Matrix p = forest_.predict(test_.data);
    Index nodes = 0;
    for (const limpid::Tree& tree : forest_.trees()) nodes += tree.nodes.size();
    const double accuracy = metrics::accuracy(test_.labels, p);
    say(nodes, " nodes; ", std::lround(accuracy * 143), " of 143 right; AUC ", metrics::auc(test_.labels, p),
        "; the patient ", p(patient_row, 0));
    report_.quality = {{"accuracy", accuracy},
                       {"AUC", metrics::auc(test_.labels, p)},
                       {"log loss", metrics::log_loss(test_.labels, p)}};
    report_.predictions = p;
    report_.labels = test_.labels;
  }

  void importance() {
    heading("Which features matter? Permutation importance, as the loss of AUC");
    report_.importance =
        limpid::permutation_importance(forest_, test_.data, test_.labels, metrics::auc, {.execution = all_cores_});
    say_largest(report_.importance->mean, 3);
    const auto conditional = limpid::permutation_importance(forest_, test_.data, test_.labels, metrics::auc,
                                                            {.conditional_bins = 10, .execution = all_cores_});
    say("Shuffled only among rows that are alike in the closest relative:");
    say_largest(conditional.mean, 3);

    const Matrix all = (Matrix(569, 30) << train_.data, test_.data).finished();
    report_.correlations = limpid::correlations(all, {.schema = names_});
    const auto pairs = report_.correlations->pairs_above(0.9);
    say("The figures are small because features replace each other: ", pairs.size(),
        " of 435 pairs correlate above 0.9,");
    say("  ", names_.name(pairs[0].first), " and ", names_.name(pairs[0].second), " at ", pairs[0].correlation);
    say("In a forest of three features the radius has ", radius_importance({0, 1, 4}),
        "; beside its twin, the perimeter, ", radius_importance({0, 1, 4, 2}));
  }

  void effects() {
    heading("How does each act? Partial dependence and accumulated local effects");
    for (const char* name : {"worst concave points", "worst radius", "worst area"}) {
      const Index feature = names_.index(name);
      const auto& effect = report_.effects.emplace_back(limpid::ValidationReport::Effect{
          limpid::partial_dependence(forest_, test_.data, feature), limpid::ale(forest_, test_.data, feature)});
      const Matrix& local = effect.ale->effects;
      say("  ", name, ": the average goes from ", effect.dependence.average(0, 0), " to ",
          effect.dependence.average(99, 0), "; ALE falls by ", local(0, 0) - local(local.rows() - 1, 0));
    }
    const auto strength = limpid::interaction_strength(forest_, test_.data, {.execution = all_cores_});
    say("Interactions make up at most ", strength.of_features.maxCoeff(),
        " of the variance for any one feature (Friedman's H squared)");
  }

  void shapley() {
    heading("Why this prediction? Shapley values");
    const limpid::Game game(
        3, [](limpid::Row in) { return 0.30 + 0.25 * in[0] + 0.05 * in[1] + 0.18 * in[2] + 0.20 * in[0] * in[2]; });
    const auto shares = limpid::exact_shap(game);
    say("A game of three players, exactly: ", shares(0, 0), ", ", shares(0, 1), ", ", shares(0, 2));

    const limpid::Vector medians = background_.medians();
    const limpid::Masking four{
        .features = features({"worst radius", "worst concave points", "worst texture", "mean smoothness"})};
    const auto exact = limpid::exact_shap(forest_, test_.data.row(59), medians, {.masking = four});
    say("Four features of test row 59 against the training medians, exactly:");
    for (const limpid::Contribution& part : limpid::top_contributions(exact, 0, 4)) {
      say("  ", part.name, ' ', part.value);
    }
    const auto all_coalitions =
        limpid::kernel_shap(forest_, test_.data.row(59), medians, {.coalitions = 16, .masking = four});
    say("Kernel SHAP with all 16 coalitions differs by ", (all_coalitions.values - exact.values).cwiseAbs().maxCoeff());
    const auto sampled = limpid::kernel_shap(forest_, patient_, medians, {.coalitions = 512});
    say("With 512 of the 2^30 for all features, its largest error is ",
        (sampled.values - limpid::TreeShap(forest_, medians).explain(patient_).values).cwiseAbs().maxCoeff());

    const limpid::ShapValues& shap = report_.shap.emplace(limpid::TreeShap(forest_).explain(test_.data));
    report_.explained_rows = test_.data;
    say("TreeSHAP for the patient: base ", shap.base_value(), ", sum ", shap.total(patient_row) - shap.base_value());
    say_largest(limpid::contributions(shap, patient_row), 4);
    const auto column = [](const List<double>& values) {
      return limpid::Vector::Map(values.data(), values.size()).eval();
    };
    const Matrix both =
        (Matrix(30, 2) << column(limpid::mean_absolute(shap)), column(report_.importance->mean)).finished();
    say("Mean absolute values, whose ranks correlate only ",
        limpid::correlations(both, {.kind = limpid::Correlation::spearman}).values(0, 1), " with the importances':");
    say_largest(limpid::mean_absolute(shap), 3);
  }

  void lime() const {
    heading("What happens nearby? LIME's slopes per SD");
    const auto with = [&](limpid::LimeSampling sampling) {
      return limpid::lime(forest_, patient_, background_, {.top = 6, .sampling = sampling});
    };
    const limpid::LimeResult near = with(limpid::LimeSampling::low_variance);
    say_largest(near.slopes, 6);
    const limpid::LimeResult typical = with(limpid::LimeSampling::around_mean);
    say("R squared ", near.r2, "; with samples from the background ", typical.r2, " (slopes ",
        typical.slopes[typical.selected.front()], " to ", typical.slopes[typical.selected.back()],
        "); with quartile bins ", with(limpid::LimeSampling::quartiles).r2);
    double raw = 0;
    double converted = 0;
    for (Index row = 0; row < 143; row += 4) {
      const auto local =
          limpid::lime(forest_, test_.data.row(row), background_, {.samples = 2000, .execution = {.first_row = row}});
      raw += limpid::agreement(limpid::contributions(*report_.shap, row), local.slopes).sign_agreement / 36;
      converted +=
          limpid::agreement(limpid::contributions(*report_.shap, row), local.contributions).sign_agreement / 36;
    }
    say("On 36 rows, signs agree with SHAP for ", std::lround(100 * raw), "% of slopes, but ",
        std::lround(100 * converted), "% once they are contributions");
  }

  void decisions() {
    heading("What would change the decision? Counterfactuals");
    const auto leaders = [&](Index count) { return limpid::largest(limpid::mean_absolute(*report_.shap), count); };
    const auto walk = limpid::counterfactual(
        forest_, patient_, background_,
        {.search = limpid::CounterfactualSearch::greedy, .candidates = leaders(8), .labels = train_.labels});
    std::cout << "The greedy walk:";
    for (const double p : walk.trace) std::cout << ' ' << std::fixed << std::setprecision(3) << p;
    say(", changing ", walk.changes[0].name, " and ", walk.changes[1].name, "; distance ", walk.distance);
    say("Wachter's objective: distance ",
        limpid::counterfactual(forest_, patient_, background_, {.search = limpid::CounterfactualSearch::wachter})
            .distance,
        "; the nearest unlike row: distance ",
        limpid::counterfactual(forest_, patient_, background_, {.search = limpid::CounterfactualSearch::nearest_unlike})
            .distance);
    const limpid::Counterfactual change = limpid::counterfactual(forest_, patient_, background_);
    say("The default search: distance ", change.distance, "\n  ", change.sentence());

    heading("What keeps it? Anchors");
    const auto greedy = limpid::anchor(forest_, patient_, background_,
                                       {.search = limpid::AnchorSearch::greedy, .candidates = leaders(10)});
    say("Four quartiles fall short: precision ", greedy.precision, ", covering ", greedy.covered_rows, " of 426");
    const limpid::Anchor rule = limpid::anchor(forest_, patient_, background_);
    say("The default search: precision ", rule.precision, " on fresh samples, covering ", rule.covered_rows,
        " of 426, if");
    for (const limpid::Condition& condition : rule.conditions) say("  ", condition.text);
    report_.cases.push_back(
        {"The patient (test row 3)", patient_, limpid::TreeShap(forest_).explain(patient_), 0, change, rule});
  }

  void write_report(const std::filesystem::path& path) {
    report_.title = "A random forest on the Wisconsin tumours";
    report_.schema = names_;
    report_.facts = {
        {"Model", "300 trees; the probability that a tumour is benign"},
        {"Data", "426 tumours for training and 143 for this report"},
        {"Source", "Wolberg, Mangasarian, Street and Street (1993), UCI Machine Learning Repository, CC BY 4.0"}};
    limpid::write_file(path, report_.html());
    say("\nThe report, with pictures: ", path.string());
  }

 private:
  [[nodiscard]] limpid::TreeEnsemble fit(const Matrix& rows, const limpid::Schema& schema = {}) const {
    return limpid::fit_random_forest(
        rows, train_.labels, {.trees = 300, .min_leaf_rows = 2, .seed = 1, .schema = schema, .execution = all_cores_});
  }

  [[nodiscard]] double radius_importance(const std::vector<Index>& columns) const {
    const auto chosen = [&](const Matrix& rows) { return Matrix(rows(Eigen::seqN(0, rows.rows()), columns)); };
    return limpid::permutation_importance(fit(chosen(train_.data)), chosen(test_.data), test_.labels, metrics::auc,
                                          {.repeats = 30})
        .mean[0];
  }

  [[nodiscard]] List<Index> features(const List<std::string>& names) const {
    List<Index> found;
    for (const std::string& name : names) found.push_back(names_.index(name));
    return found;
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
  limpid::ValidationReport report_;
};

}  // namespace

int main(int argc, char** argv) try {
  WalkThrough tumours;
  tumours.train_a_forest();
  tumours.quality();
  tumours.importance();
  tumours.effects();
  tumours.shapley();
  tumours.lime();
  tumours.decisions();
  tumours.write_report(argc > 1 ? argv[1] : "build/tumours.html");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
