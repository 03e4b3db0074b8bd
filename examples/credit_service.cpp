// The core of a credit service: score an applicant, and for a refusal give reasons and a way to be accepted.
// The model is LightGBM's, trained on simulated applicants by data/make_examples.py.
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>

namespace {

constexpr double highest_risk = 0.2;

/// Returns the lender's own words for what can count against an applicant.
limpid::ReasonOptions wording() {
  return {.top = 3,
          .codes = {{"D1", "Debt is high for the income", {"income", "debt", "debt_ratio"}},
                    {"H1", "Recent late payments", {"late_payments"}},
                    {"E1", "Short time in employment", {"years_employed"}, "No employment record was given"},
                    {"A1", "The amount asked for is large", {"amount"}},
                    {"R1", "Type of housing", {"housing"}}}};
}

/// Returns what an applicant can change, in which steps, and how hard that is.
limpid::CounterfactualOptions recourse(const limpid::Schema& schema) {
  using limpid::Direction;
  const auto column = [&](const char* name) { return static_cast<std::size_t>(schema.index(name)); };
  const std::size_t debt = column("debt");
  const std::size_t income = column("income");
  const std::size_t debt_ratio = column("debt_ratio");
  return {.cutoff = highest_risk,
          .margin = 0.01,
          .fixed = {"late_payments", "housing"},
          .constraints = {{.feature = "income", .direction = Direction::rising, .step = 500, .cost = 3},
                          {.feature = "debt", .direction = Direction::falling, .step = 100},
                          {.feature = "amount", .direction = Direction::falling, .step = 500},
                          {.feature = "years_employed", .direction = Direction::rising, .cost = 2}},
          .derived = {"debt_ratio"},
          .derive = [=](std::span<double> row) { row[debt_ratio] = row[debt] / row[income]; }};
}

/// Make one at start-up. `decide` is const, so any number of threads can serve requests.
class CreditService {
 public:
  explicit CreditService(const std::filesystem::path& folder)
      : model_(limpid::load_model(folder / "model.txt")),
        customers_(limpid::read_csv(folder / "accepted.csv", model_).data),
        explainer_(model_, customers_.rows()),
        wording_(wording()),
        recourse_(recourse(model_.schema())) {}

  void decide(const limpid::List<limpid::NamedValue>& application, std::ostream& out) const {
    const limpid::Vector applicant = model_.schema().row(application);
    const double risk = model_.predict(applicant)(0, 0);
    const bool is_accepted = risk <= highest_risk;
    out << (is_accepted ? "Accepted" : "Refused") << ", at a risk of default of " << std::lround(100 * risk) << "%.\n";
    if (is_accepted) return;

    const limpid::ShapValues shap = explainer_.explain(applicant);
    for (const limpid::Reason& reason : limpid::reasons(shap, 0, applicant, wording_).reasons) {
      out << "  " << reason.code << ": " << reason.text;
      out << (reason.nearly_ties ? " (about as much as the next)\n" : "\n");
    }
    constexpr limpid::Index ways = 2;
    for (const limpid::Counterfactual& way : limpid::counterfactuals(model_, applicant, customers_, ways, recourse_)) {
      out << "  " << way.sentence() << '\n';
    }
  }

 private:
  limpid::TreeEnsemble model_;
  limpid::Background customers_;  // Applicants are compared with people who were accepted.
  limpid::TreeShap explainer_;
  limpid::ReasonOptions wording_;
  limpid::CounterfactualOptions recourse_;
};

}  // namespace

int main() try {
  const CreditService service(LIMPID_SOURCE_DIR "/examples/data/credit");
  service.decide({{"income", 64'000},
                  {"debt", 8'000},
                  {"debt_ratio", 0.125},
                  {"amount", 9'000},
                  {"late_payments", 0},
                  {"years_employed", 7},
                  {"housing", "own"}},
                 std::cout);
  service.decide({{"income", 36'000},
                  {"debt", 18'000},
                  {"debt_ratio", 0.5},
                  {"amount", 15'000},
                  {"late_payments", 1},
                  {"years_employed", limpid::missing},
                  {"housing", "rent"}},
                 std::cout);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
