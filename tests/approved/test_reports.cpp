// The report's page for each task. The plots have tests of their own, so only their words are kept here.
#include "approval.hpp"
#include "scenes.hpp"

namespace {

/// Calls `replace` with each element of this name, and puts what it returns in the element's place.
template <class Replace>
std::string with_elements_replaced(const std::string& page, const std::string& name, const Replace& replace) {
  std::string changed;
  std::size_t done = 0;
  for (std::size_t start = 0; (start = page.find('<' + name, done)) != std::string::npos;) {
    const std::size_t end = page.find('>', page.find("</" + name, start)) + 1;
    changed += page.substr(done, start - done) + replace(page.substr(start, end - start));
    done = end;
  }
  return changed + page.substr(done);
}

/// Returns a picture's first tag, which has its size, and the texts that are more than a number.
std::string words_of_picture(const std::string& picture) {
  const std::size_t size = picture.find("viewBox");
  std::string words = "\n[" + picture.substr(size, picture.find('"', size + 9) + 1 - size);
  static_cast<void>(with_elements_replaced(picture, "text", [&](const std::string& text) {
    const std::size_t start = text.find('>') + 1;
    const std::string own = text.substr(start, text.rfind('<') - start);
    if (own.find_first_of("aeiou") != std::string::npos) words += " | " + own;
    return std::string();
  }));
  return words + "]\n";
}

void check_page(const std::string& name, limpid::ValidationReport report) {
  report.date = "2027-01-31";
  report.model_fingerprint = "0123456789abcdef";  // It follows the last bits of the answers.
  std::string page = replaced(report.html(), std::string("limpid ") + std::string(limpid::version), "limpid");
  for (const char* const part : {"style", "script"}) {
    page = with_elements_replaced(page, part, [](const std::string&) { return std::string(); });
  }
  check_approved(name + ".html", with_elements_replaced(page, "svg", words_of_picture));
}

}  // namespace

TEST_CASE("The report on a forest, with every part, is as approved", "[approved]") {
  const auto& [forest, challenger, opaque, test, later] = scenes::loan_scene();
  check_page("loans", limpid::validation_report(forest, test.data, test.labels,
                                                {.outcome = "Status",
                                                 .by = {"home", "age"},
                                                 .later = {.data = later.data, .labels = later.labels},
                                                 .challenger = challenger,
                                                 .adverse_class = "defaulted",
                                                 .budget = 600'000}));
}

TEST_CASE("The report on a small budget, without labels, is as approved", "[approved]") {
  const auto& [forest, challenger, opaque, test, later] = scenes::loan_scene();
  check_page("loans-unlabelled",
             limpid::validation_report(
                 opaque, test.data,
                 {.by = {"region"}, .later = {.data = later.data}, .challenger = challenger, .budget = 9000}));
}

TEST_CASE("The report on amounts is as approved", "[approved]") {
  const scenes::Rows rows = scenes::houses(400, 1);
  const scenes::Rows later = scenes::houses(300, 2, 1.2);
  const limpid::ModelRef model = scenes::house_model();
  const auto better =
      limpid::described([](Row x) { return scenes::house_price(x) * (x[4] < 1925 ? 1.25 : 1); }, model.description());
  check_page("houses", limpid::validation_report(model, rows.data, rows.labels,
                                                 {.outcome = "price",
                                                  .weights = rows.weights,
                                                  .by = {"year built"},
                                                  .later = {.data = later.data, .labels = later.labels},
                                                  .challenger = better,
                                                  .budget = 300'000}));
}

TEST_CASE("The report on three classes is as approved", "[approved]") {
  const scenes::Rows rows = scenes::flowers(500, 1);
  const scenes::Rows later = scenes::flowers(300, 2, 0.7);
  check_page("flowers", limpid::validation_report(scenes::flower_model(), rows.data, rows.labels,
                                                  {.by = {"stem"},
                                                   .later = {.data = later.data, .labels = later.labels},
                                                   .challenger = scenes::flower_model(2),
                                                   .budget = 200'000}));
}

TEST_CASE("The reports on the rarer tasks are as approved", "[approved]") {
  using namespace limpid;
  const Matrix data = scenes::flowers(240, 1).data;
  const Matrix noise = scenes::bells(240, 3, 2);
  const auto check_task = [&](const std::string& name, const auto& model, ModelDescription meaning,
                              const Labels& labels, const Values& queries = {}) {
    meaning.schema = scenes::flower_schema();
    check_page(name, validation_report(described(model, meaning), data, labels,
                                       {.queries = queries, .cases = List<Index>{1}, .budget = 30'000}));
  };
  const auto three = [](Row x) { return scenes::flower_scores(x); };
  const auto one = [](Row x) { return x[0] + x[1] * x[2] / 4; };
  const Matrix blurred = data + noise;
  const Vector signal = blurred.col(0);

  check_task("multilabel", three,
             {.task = Task::multilabel, .classes = {"red", "tall", "wild"}, .unit = OutputUnit::probability},
             Matrix((blurred.array() > 0.5).cast<double>()));
  check_task("several-amounts", three, {.task = Task::regression, .unit = OutputUnit::target}, blurred);
  check_task("anomaly", one, {.task = Task::anomaly, .unit = OutputUnit::score},
             Vector(2 * (signal.array() > -1.5).cast<double>() - 1));
  const Vector times = (noise.col(1).array() > 0.6).select(signal.array() - 10, 10 - signal.array());
  check_task("survival", one, {.task = Task::survival, .unit = OutputUnit::score}, times);
  const Vector queries = (Vector::LinSpaced(240, 0.5, 239.5).array() / 8).floor();
  check_task("ranking", one, {.task = Task::ranking, .unit = OutputUnit::score},
             Vector(signal.array().max(0).min(3).floor()), queries);
}

TEST_CASE("The report on many features, some in a group, is as approved", "[approved]") {
  using namespace limpid;
  const Matrix data = scenes::bells(300, 34, 1);
  List<Feature> features(34);
  const Schema schema(features, {{.name = "size", .features = {2, 3}}});
  Matrix slopes = Vector::LinSpaced(34, 2, 0.02).reshaped(1, 34);
  slopes.rightCols(5).setZero();
  const LinearModel model({.coefficients = slopes,
                           .link = {.kind = LinkKind::exp, .scale = 1.0 / 16},
                           .schema = schema,
                           .meaning = {.task = Task::regression, .unit = OutputUnit::target},
                           .source = "a test"});
  const Vector counts = (model.predict(data) + scenes::bells(300, 1, 2) / 2).col(0).array().round().max(0);
  check_page("wide", validation_report(model, data, counts, {.cutoff = 3, .cases = List<Index>{0}, .budget = 150'000}));
}

TEST_CASE("The report on a model that deserves every warning is as approved", "[approved]") {
  using namespace limpid;
  Matrix data = scenes::bells(400, 7, 1);
  const Vector labels = (data.col(0).array() > 1).cast<double>();
  for (Index i = 0; i < data.rows(); ++i) {
    data(i, 0) = labels[i] == 1 ? data(i, 0) : missing;
    data(i, 2) = 2 * data(i, 1) + data(i, 2) / 8;
    data(i, 3) = static_cast<double>(i);
    data(i, 4) = data(i, 4) > 0 ? 1 : 0;
  }
  const Schema schema({{.name = "written off"},
                       {.name = "length"},
                       {.name = "length in feet", .monotone = Direction::rising},
                       {.name = "customer id"},
                       {.name = "sex", .kind = Kind::categorical, .labels = {"female", "male"}, .sensitive = true},
                       {.name = "height"},
                       {.name = "width"}});
  const auto risk = [](Row x) { return scenes::squashed(x[1] - x[2] / 4 + x[3] / 200 + x[4] - 1); };
  const ModelRef model = described(risk, {.schema = schema, .task = Task::binary, .unit = OutputUnit::probability});
  check_page("warnings", validation_report(model, data, labels, {.by = {"sex"}, .budget = 100'000}));
}
