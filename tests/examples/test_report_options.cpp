// What explain report makes of its options. The page must be the one that the library makes of the same rows.
#include <limpid/models/offset.hpp>
#include <limpid/report/validation_report.hpp>
#include <sstream>

#include "support/programs.hpp"

namespace {

/// The rows of a situation, as lines that a test may change before the program reads them.
struct ReportFiles {
  explicit ReportFiles(const std::string& situation, const std::string& model_name = "model.txt")
      : model_file(situation_folder(situation) / model_name) {
    std::istringstream text(read_text(situation_folder(situation) / "rows.csv"));
    for (std::string line; std::getline(text, line);) lines.push_back(line);
  }

  void add_column(const std::string& name, const List<std::string>& cycle) {
    lines[0] += ',' + name;
    for (Index i = 1; i < lines.size(); ++i) lines[i] += ',' + cycle[(i - 1) % cycle.size()];
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const std::string& line : lines) all += line + '\n';
    return all;
  }

  [[nodiscard]] std::string arguments(const std::string& options) const {
    return "report --out" + in_shell_quotes(page_file) + "--model" + in_shell_quotes(model_file) + options;
  }

  [[nodiscard]] Outcome run(const std::string& options) const {
    return run_program("explain", arguments(options) + " --data " + folder.add("rows.csv", text()));
  }

  /// Returns the page, on a small budget and without cases.
  [[nodiscard]] std::string page(const std::string& options) const {
    const Outcome outcome = run("--budget 3000 --no-cases --title Risk " + options);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return read_text(page_file);
  }

  /// Returns the library's report for what `page` asks. `options` has the facts that follow those of the two files.
  [[nodiscard]] limpid::ValidationReport expected(const limpid::ModelRef& model, const Matrix& data,
                                                  const limpid::Labels& labels, limpid::ReportOptions options) const {
    options.title = "Risk";
    options.budget = 3000;
    options.cases = List<Index>();
    options.facts.insert(options.facts.begin(),
                         {{"Model file", model_file.filename().string()}, {"Data file", "rows.csv"}});
    return limpid::validation_report(model, data, labels, options);
  }

  TemporaryFolder folder;
  std::filesystem::path page_file = folder.path() / "report.html";
  std::filesystem::path model_file;
  List<std::string> lines;
};

/// A classifier of the words bad and good in the column y, with the features a, b and c.
struct WordsReport : ReportFiles {
  WordsReport() : ReportFiles("classes-words") {}

  [[nodiscard]] limpid::ValidationReport expected(limpid::ReportOptions options) const {
    options.outcome = "y";
    return ReportFiles::expected(limpid::described(model), table.data, {table.labels, table.classes}, options);
  }

  limpid::TreeEnsemble model = limpid::load_model(model_file, {.classes = {"bad", "good"}});
  limpid::Table table = limpid::read_csv(model_file.parent_path() / "rows.csv", model, {.label = "y"});
};

/// Pages are too long for a failed test to print.
bool is_page_of(const limpid::ValidationReport& report, const std::string& page) { return report.html() == page; }

void check_report_refused(const Outcome& outcome, int status, const std::string& words) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, says(words));
}

}  // namespace

TEST_CASE("explain report divides the rows by features and by other columns, also from a pipe", "[examples]") {
  WordsReport files;
  files.add_column("Branch Name", {"west", "east", ""});
  files.add_column("year", {"2025", "2026"});
  List<std::string> branches;
  List<double> years;
  for (Index row = 0; row < files.table.data.rows(); ++row) {
    branches.emplace_back(std::array{"west", "east", ""}[static_cast<std::size_t>(row % 3)]);
    years.push_back(row % 2 == 0 ? 2025 : 2026);
  }
  const std::string options = "--label y --by branch_name --by B --by year";
  const std::string page = files.page(options);
  CHECK(is_page_of(files.expected({.by = {{"Branch Name", branches}, "b", {"year", years}}}), page));

#ifndef _WIN32
  const std::string piped =
      "cat" + in_shell_quotes(files.folder.path() / "rows.csv") + '|' +
      in_shell_quotes(std::filesystem::path(LIMPID_PROGRAM_DIR) / "explain") +
      files.arguments(options + " --budget 3000 --no-cases --title Risk --data /dev/stdin 2>/dev/null");
  REQUIRE(std::system(piped.c_str()) == 0);  // NOLINT(concurrency-mt-unsafe)
  const bool is_same_but_for_name = replaced(read_text(files.page_file), "stdin", "rows.csv") == page;
  CHECK(is_same_but_for_name);
#endif

  check_report_refused(files.run("--by city"), 1, "no column \"city\"");
  check_report_refused(files.run("--by a --by A"), 2, "--by names a twice");
  check_report_refused(files.run("--by year --by Year"), 1, "--by names \"Year\" twice");
}

TEST_CASE("explain report reads a later period with the classes of the first, or without labels", "[examples]") {
  const WordsReport files;
  // Alone, the word good would have the number 0. The columns have another order, too.
  const std::string later = files.folder.add("later.csv", "y,c,b,a\ngood,1,2,3\ngood,4,5,6\ngood,7,8,9\n");
  const Matrix rows{{3, 2, 1}, {6, 5, 4}, {9, 8, 7}};
  limpid::ReportOptions options{.later = {.data = rows, .labels = {limpid::Values{1, 1, 1}, {"bad", "good"}}},
                                .facts = {{"Later file", "later.csv"}}};
  CHECK(is_page_of(files.expected(options), files.page("--label y --compare " + later)));

  options.later.labels = limpid::Labels();
  const std::string unlabelled = files.folder.add("later.csv", "a,b,c\n3,2,1\n6,5,4\n9,8,7\n");
  CHECK(is_page_of(files.expected(options), files.page("--label y --compare " + unlabelled)));

  check_report_refused(files.run("--compare " + files.folder.add("short.csv", "a,b\n1,2\n")), 1, "short.csv");
  check_report_refused(files.run("--label y --compare " + files.folder.add("new.csv", "a,b,c,y\n1,2,3,fair\n")), 1,
                       "\"fair\" is not one of the classes");
  check_report_refused(files.run("--compare " + files.folder.add("later.svm", "1 0:1 2:3\n")), 1, "both be CSV");
}

TEST_CASE("explain report names a hashed label that only the later period has", "[examples]") {
  const TemporaryFolder folder;
  const std::filesystem::path rows = source_file("tests/data/catboost/rows.csv");
  std::string later = "income,job,owner,age,city,planet,amount\n0.14,pilot,yes,69,Kyiv,Earth,0.61\n";
  for (int i = 0; i < 99; ++i) later += "0.14,pilot,yes,69,Atlantis,Earth,0.61\n";
  const Outcome outcome =
      run_program("explain", "report --no-cases --budget 3000 --out /dev/stdout --data" + in_shell_quotes(rows) +
                                 "--model" + in_shell_quotes(rows.parent_path() / "single-columns.cbm") + "--compare " +
                                 folder.add("later.csv", later));
  CHECK(outcome.err.empty());
  const bool names_label = outcome.out.find("Atlantis") != std::string::npos;
  CHECK(names_label);
}

TEST_CASE("explain report takes a challenger that reads the model's columns, and names any others", "[examples]") {
  const WordsReport files;
  const limpid::Tree step{.nodes = {{.feature = 1, .threshold = 0, .left = 1, .right = 2}, {}, {}},
                          .values = {0, -1, 1}};
  limpid::EnsembleParts parts{
      .features = 2, .trees = {step}, .link = {limpid::LinkKind::sigmoid}, .schema = limpid::Schema::named({"c", "a"})};
  parts.meaning = files.model.meaning();
  const std::filesystem::path path = files.folder.path() / "other.json";
  limpid::save_model(limpid::TreeEnsemble(parts), path);
  const std::string option = "--label y --compare-model" + in_shell_quotes(path);
  CHECK(is_page_of(
      files.expected({.challenger = limpid::TreeEnsemble(parts), .facts = {{"Challenger file", "other.json"}}}),
      files.page(option)));

  parts.schema = limpid::Schema::named({"bureau", "score"});
  limpid::save_model(limpid::TreeEnsemble(parts), path);
  CHECK_THAT(files.run(option).err, says("it reads 'score'") && says("as --model"));  // No split reads bureau.
}

TEST_CASE("explain report gives the offset to the challenger too", "[examples]") {
  const ReportFiles files("exposure", "model.json");
  const limpid::TreeEnsemble plain = limpid::load_model(files.model_file);
  const limpid::TreeEnsemble model = limpid::with_offset(plain, "log_exposure");
  const Matrix rows = limpid::read_csv(files.model_file.parent_path() / "rows.csv", model).data;
  const limpid::ReportOptions options{.challenger = model,
                                      .facts = {{"Challenger file", "model.json"}, {"Offset", "log_exposure"}}};
  CHECK(is_page_of(files.expected(limpid::described(model), rows, {}, options),
                   files.page("--offset log_exposure --compare-model" + in_shell_quotes(files.model_file))));
}

TEST_CASE("explain report prints its findings, among them a sensitive feature", "[examples]") {
  const WordsReport files;
  List<limpid::Feature> features = files.model.schema().features();
  features[0].sensitive = true;
  const limpid::ValidationReport report = files.expected({.schema = limpid::Schema(features)});
  const List<limpid::Finding> findings = report.findings();
  const auto is_sensitive = [](const limpid::Finding& finding) {
    return finding.kind == limpid::FindingKind::sensitive;
  };
  REQUIRE(std::any_of(findings.begin(), findings.end(), is_sensitive));
  std::string lines;
  for (const limpid::Finding& finding : findings) lines += finding.text + '\n';

  const std::string options = "--label y --sensitive A --budget 3000 --no-cases --title Risk";
  CHECK(files.run(options).err == lines);
  CHECK(is_page_of(report, read_text(files.page_file)));
#ifndef _WIN32
  CHECK(explain_situation("report", "classes-words", options + " --out /dev/stdout").err.empty());
#endif
  check_report_refused(files.run("--sensitive y"), 1, "--sensitive y is no feature");
}

TEST_CASE("explain takes a column of labels for each output", "[examples]") {
  ReportFiles files("multilabel", "model.json");
  files.add_column("\"late, twice\"", {"yes", "no", "no"});
  const limpid::TreeEnsemble model = limpid::load_model(files.model_file);
  const limpid::Table table = limpid::read_csv(files.model_file.parent_path() / "rows.csv", model, {.label = "y"});
  Matrix labels(table.data.rows(), 2);
  for (Index row = 0; row < labels.rows(); ++row) labels.row(row) << (row % 3 == 0 ? 1 : 0), table.labels[row];
  const std::string both = "--label 'late, twice,y'";
  CHECK(is_page_of(files.expected(limpid::described(model), table.data, labels, {}), files.page(both)));

  const std::string data = files.folder.add("rows.csv", files.text());
  const auto quality = [&](const std::string& options) {
    return explain_situation("quality", "multilabel", options, data);
  };
  CHECK(quality(both + " --output 1 --rows 5-99 --format json").json() ==
        quality("--label y --output 1 --rows 5-99 --format json").json());
  CHECK(quality("--label 'late, twice' --output 0").status == 0);
  check_report_refused(quality(both), 2, "say with --output or --class");
  check_report_refused(files.run("--label y,z"), 1, "no label column \"z\"");
  check_report_refused(WordsReport().run("--label y,c"), 1, "--label names 2 columns");
}

TEST_CASE("A report that fails leaves the page as it was", "[examples]") {
  const WordsReport files;
  const std::string before = files.folder.add("report.html", "before");
  check_report_refused(files.run("--budget 10"), 1, "--budget");
  check_report_refused(files.run("--budget 0"), 2, "--budget");
  check_report_refused(files.run("--rows 0-50"), 1, "50");
  check_report_refused(files.run("--rows 300"), 1, "has rows 0 to 299");
  check_report_refused(files.run("--rows 1 --no-cases"), 2, "--no-cases");
  check_report_refused(files.run("--label y --adverse fair"), 1, "fair");
  check_report_refused(files.run("--compare " + before), 1, "--out would replace the input file");
  check_report_refused(files.run("--compare-model absent.json"), 1, "absent.json");
  CHECK(read_text(before) == "before");
}

TEST_CASE("explain report tells the cases of a regression that has an offset", "[examples]") {
  const ReportFiles files("exposure", "model.json");
  const Outcome outcome = files.run("--offset log_exposure --budget 20000");
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(read_text(files.page_file), says("the highest prediction"));
}

TEST_CASE("explain report takes a schema file's constraints for a page without cases", "[examples]") {
  const WordsReport files;
  const std::string schema = files.folder.add("schema.json", R"({"features": {"a": {"fixed": true}}})");
  CHECK_THAT(files.page("--label y --schema " + schema), says("It holds no row of the data."));
}

TEST_CASE("explain report pools many dates into quarters", "[examples]") {
  WordsReport files;
  const List<std::string> rows(files.lines.begin() + 1, files.lines.end());
  while (files.lines.size() < 200) files.lines.insert(files.lines.end(), rows.begin(), rows.end());
  List<std::string> days{"2025-01-31 10:00"};
  for (int month = 1; month <= 12; ++month)
    days.push_back((month < 10 ? "2024-0" : "2024-") + std::to_string(month) + "-15");
  files.add_column("day", days);
  const std::string page = files.page("--label y --by day");
  for (const char* quarter : {"2024 Q1", "2024 Q4"}) CHECK(page.find(quarter) != std::string::npos);
  CHECK(page.find("2024-03") == std::string::npos);
}
