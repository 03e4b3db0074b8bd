// The core of a credit service: score an applicant, and for a refusal give reasons and a way to be accepted.
// The model is LightGBM's, trained on simulated applicants by data/make_examples.py.
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>

namespace {

/// Made once at start-up. `decide` is const, so any number of threads can serve requests.
class CreditService {
 public:
  static constexpr double highest_risk = 0.2;

  explicit CreditService(const std::filesystem::path& folder)
      : model_(limpid::load_model(folder / "model.txt")),
        customers_(limpid::read_csv(folder / "accepted.csv", model_).data),
        explainer_(model_, customers_) {}  // Applicants are compared with people who were accepted.

  void decide(const limpid::List<limpid::NamedValue>& application, std::ostream& out) const {
    const limpid::Vector applicant = model_.schema().row(application);
    const double risk = model_.predict(applicant)(0, 0);
    out << (risk <= highest_risk ? "Accepted" : "Refused") << ", at a risk of default of " << std::lround(100 * risk)
        << "%.\n";
    if (risk <= highest_risk) return;

    for (const limpid::Reason& reason :
         limpid::reasons(explainer_.explain(applicant), 0, applicant, wording_).reasons) {
      out << "  " << reason.code << ": " << reason.text << (reason.nearly_ties ? " (about as much as the next)" : "")
          << '\n';
    }
    for (const limpid::Counterfactual& way : limpid::counterfactuals(model_, applicant, background_, 2, recourse_)) {
      out << "  " << way.sentence() << '\n';
    }
  }

 private:
  [[nodiscard]] limpid::Index at(std::string_view name) const { return model_.schema().index(name); }

  limpid::TreeEnsemble model_;
  limpid::Matrix customers_;
  limpid::Background background_{customers_};
  limpid::TreeShap explainer_;

  limpid::ReasonOptions wording_{
      .top = 3,
      .codes = {{"D1", "Debt is high for the income", {at("income"), at("debt"), at("debt_ratio")}},
                {"H1", "Recent late payments", {at("late_payments")}},
                {"E1", "Short time in employment", {at("years_employed")}, "No employment record was given"},
                {"A1", "The amount asked for is large", {at("amount")}},
                {"R1", "Type of housing", {at("housing")}}}};

  limpid::CounterfactualOptions recourse_{
      .cutoff = highest_risk,
      .margin = 0.01,
      .fixed = {at("late_payments"), at("housing")},
      .constraints = {{.feature = at("income"), .direction = limpid::Direction::rising, .step = 500, .cost = 3},
                      {.feature = at("debt"), .direction = limpid::Direction::falling, .step = 100},
                      {.feature = at("amount"), .direction = limpid::Direction::falling, .step = 500},
                      {.feature = at("years_employed"), .direction = limpid::Direction::rising, .cost = 2}},
      .derived = {at("debt_ratio")},
      .derive = [this](std::span<double> row) {
        const auto cell = [&](const char* name) -> double& { return row[static_cast<std::size_t>(at(name))]; };
        cell("debt_ratio") = cell("debt") / cell("income");
      }};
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
