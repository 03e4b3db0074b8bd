#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/files.hpp"
#include "support/gallery.hpp"

// Whole pages. tests/browser opens them too.
namespace whole_pages {

Index occurrences(const std::string& text, const std::string& part) {
  Index count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

double plain_sum(limpid::Row x) {
  double sum = 0;
  for (std::size_t j = 0; j < x.size(); ++j) sum += x[j] / static_cast<double>(j + 1);
  return sum;
}

TEST_CASE("The page of a credit pipeline has every part, and a panel for every feature", "[report]") {
  const limpid::Pipeline model = limpid::load_pipeline(source_file("examples/data/loans/pipeline.json"));
  const limpid::Table table =
      limpid::read_csv(source_file("examples/data/loans/loans.csv"), model, {.label = "Status"});
  const limpid::Labels labels(table.labels, table.classes);
  List<limpid::Feature> features = model.schema().features();
  features[model.schema().index("Marital")].sensitive = true;
  features[model.schema().index("Income")].monotone = limpid::Direction::rising;
  Matrix later = table.data;
  later.col(model.schema().index("Amount")) *= 1.3;
  const limpid::TreeEnsemble forest =
      limpid::fit_random_forest(table.data, table.labels, {.trees = 10, .min_leaf_rows = 40, .schema = model.schema()});

  const std::string page = limpid::validation_report(model, table.data, labels,
                                                     {.outcome = "Status",
                                                      .by = {"Marital"},
                                                      .later = {.data = later, .labels = labels},
                                                      .challenger = forest,
                                                      .schema = limpid::Schema(features)})
                               .html();
  for (const char* part :
       {"Quality", "Drivers", "Features", "Structure", "Segments", "Later period", "Challenger", "Cases", "About"}) {
    CHECK_THAT(page, says(std::string("<h2>") + part));
  }
  CHECK_THAT(page, says("the probability that Status is “good”"));
  CHECK(occurrences(page, "class=\"panel") == 13);
  CHECK(occurrences(page, ">Average effect</text>") == 13);
  CHECK_THAT(page.substr(page.find("<body>")), !says("margin"));
  keep_for_browser("credit.html", page);
}

TEST_CASE("Of many classes, each feature is shown on the one that it moves most", "[report]") {
  const Matrix rows = normal_rows(600, 3);
  const auto scores = [](limpid::Row x) {
    const Eigen::Array3d powers = Eigen::Array3d(3 * x[2], 2 * x[0], x[1]).exp();
    return Eigen::Vector3d(powers / powers.sum());
  };
  const auto model = limpid::described(
      scores, {.schema = limpid::Schema::named({"petal", "stem", "root"}), .classes = {"ash", "elm", "oak"}});
  limpid::Values labels;
  const Matrix blurred = model.predict((rows + 0.5 * normal_rows(600, 3, 2)).eval());
  for (Index row = 0; row < rows.rows(); ++row)
    labels.push_back(static_cast<double>(limpid::largest(limpid::Values(blurred.row(row)), 1)[0]));

  const std::string page = limpid::validation_report(model, rows, labels, {.budget = 300'000}).html();
  CHECK_THAT(page, says("chooses among 3 classes (ash, elm and oak)"));
  CHECK_THAT(page, says("<td>oak</td><td>root, ") || says("<td>oak</td><td>stem, "));
  CHECK_THAT(page, says("<td>ash</td><td>root, "));
  CHECK_THAT(page, says("most on the probability of elm"));
  keep_for_browser("classes.html", page);
  const std::string of_one = limpid::validation_report(model, rows, labels, {.output = 2, .budget = 100'000}).html();
  CHECK_THAT(of_one, says("This page shows the probability of oak") && !says("most on the probability"));
}

TEST_CASE("Every name and label on the page stays text", "[report]") {
  const std::string hostile = "</script><img src=x onerror=alert(1)>\"'&amp; ";
  List<limpid::Feature> features(16);
  for (Index j = 0; j < features.size(); ++j) features[j].name = hostile + std::to_string(j);
  features[1].kind = limpid::Kind::categorical;
  features[1].labels = {hostile + "a", hostile + "b"};
  features[1].sensitive = true;
  features[0].monotone = limpid::Direction::falling;
  Matrix rows = normal_rows(400, 16);
  rows.col(1) = (rows.col(1).array() > 0).cast<double>();
  rows.col(15) = rows.col(14);
  const auto risk = [](limpid::Row x) { return 1 / (1 + std::exp(-3 * plain_sum(x) + 2 * x[0] * x[1])); };
  const auto model =
      limpid::described(risk, {.schema = limpid::Schema(features), .classes = {hostile + "no", hostile + "yes"}});
  const limpid::Values labels = ((rows.col(0) + normal_rows(400, 1, 3)).array() > 0).cast<double>();
  Matrix later = rows;
  later.col(2).array() += 1;
  const auto plainer = [](limpid::Row x) { return 1 / (1 + std::exp(-1.7 * x[0])); };
  const std::string page =
      limpid::validation_report(model, rows, labels,
                                {.title = hostile,
                                 .outcome = hostile,
                                 .by = {1, {hostile, limpid::Labels(rows.col(1), features[1].labels)}},
                                 .later = {.data = later},
                                 .challenger = plainer,
                                 .budget = 600'000,
                                 .facts = {{hostile, hostile}},
                                 .date = hostile})
          .html();
  CHECK(occurrences(page, "<img") == 0);
  CHECK(occurrences(page, "</script>") == 1);
  CHECK(occurrences(page, "'&amp;") == 0);
  keep_for_browser("hostile.html", page);
}

TEST_CASE("The page holds the values of its cases and of no other row", "[report]") {
  // Each value has six digits, as the page writes a case's, and those of row 7 lie at no end of their columns.
  Matrix rows = (normal_rows(300, 3) * 20'000).array().round() + 500'000;
  rows.row(7) << 512'347, 487'651, 503'219;
  const auto page_with = [&](const List<Index>& cases) {
    return limpid::validation_report(plain_sum, rows, {.cases = cases, .budget = 400'000}).html();
  };
  CHECK_THAT(page_with({7}), says("512347") && says("487651") && says("503219") && says("the one row that is told"));

  limpid::ValidationReport report =
      limpid::validation_report(plain_sum, rows, {.cases = List<Index>(), .budget = 4'000'000});
  const std::string page = report.html();
  CHECK_THAT(page, says("It holds no row of the data"));
  for (Index row = 0; row < rows.rows(); ++row) {
    const auto is_there = [&](Index j) { return page.find(limpid::format_number(rows(row, j))) != std::string::npos; };
    CHECK_FALSE((is_there(0) && is_there(1) && is_there(2)));
  }

  // No picture can tell the order of the rows, if another order gives the same page.
  REQUIRE(report.explained_rows.rows() == rows.rows());
  report.explained_rows.colwise().reverseInPlace();
  report.shap->values.colwise().reverseInPlace();
  CHECK((report.html() == page));
}

TEST_CASE("A page of very many features lists them all, and stays under 5 MB", "[report][slow]") {
  constexpr Index features = 1500;
  const limpid::LinearModel model({.coefficients = normal_rows(1, features)});
  const std::string page = limpid::validation_report(model, normal_rows(150, features), {.budget = 200'000}).html();
  CHECK(occurrences(page, "<tr><td><a href=\"#feature-") == features + 6);  // The summary has six too.
  CHECK(page.size() < 5'000'000);
  CHECK_THAT(page, says("no room for its pictures"));
}

}  // namespace whole_pages
