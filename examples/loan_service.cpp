// Score, reasons and recourse in the words and units of a lender's table, from any kind of model. In data/loans, try
//     loan_service pipeline.json loans.csv applications.csv
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: loan_service MODEL CUSTOMERS.csv APPLICATIONS.csv");
  // LightGBM's and XGBoost's files lack the classes, and CatBoost's the words, which the tables supply.
  const limpid::Pipeline file = limpid::load_pipeline(argv[1], {.classes = {"bad", "good"}});
  const limpid::Table customers = limpid::read_csv(argv[2], file);
  const limpid::Table applications = limpid::read_csv(argv[3], customers.schema);
  const limpid::ModelRef model = limpid::described(file, {.schema = applications.schema});
  const limpid::Explainer explainer(model, customers.data);
  const limpid::Background typical(customers.data);
  limpid::CounterfactualOptions recourse{
      .margin = 0.01, .target_class = "good", .fixed = {"Age", "Marital", "Records"}};
  recourse.constraints = {{.feature = "Seniority", .direction = limpid::Direction::rising},
                          {.feature = "Income", .direction = limpid::Direction::rising},
                          {.feature = "Amount", .direction = limpid::Direction::falling, .step = 50}};

  for (limpid::Index i = 0; i < applications.data.rows(); ++i) {  // Any number of threads could share these requests.
    const limpid::Vector row = applications.data.row(i);
    const double score = model.predict(row)(0, 0);
    std::cout << (score > 0.5 ? "Accepted" : "Refused") << ", with a score of " << std::lround(100 * score) << "%.\n";
    if (score > 0.5) continue;
    const limpid::Reasons against = limpid::reasons(explainer.explain(row), 0, row, {.adverse_class = "bad"});
    for (const auto& reason : against.reasons) std::cout << "  " << reason.code << " is " << reason.value_text << '\n';
    std::cout << "  " << limpid::counterfactual(model, row, typical, recourse).sentence() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
