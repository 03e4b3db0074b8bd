#include <limpid/models/margin.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "support/enumeration.hpp"
#include "support/random_trees.hpp"

namespace {

/// Trees on five columns, each of which is the sum of the sines of some of the model's four.
struct BehindSines {
  List<List<Index>> sources;
  limpid::TreeEnsemble trees;

  static BehindSines make(const List<List<Index>>& sources, limpid::Link link = {}, Index outputs = 1) {
    limpid::EnsembleParts parts = random_ensemble(4, {.trees = 8, .outputs = outputs, .is_plain = true}).parts();
    parts.link = std::move(link);
    return {sources, limpid::TreeEnsemble(parts)};
  }

  [[nodiscard]] Matrix encode(const Matrix& rows) const {
    Matrix encoded = Matrix::Zero(rows.rows(), sources.size());
    for (Index j = 0; j < sources.size(); ++j) {
      for (const Index source : sources[j]) {
        for (Index i = 0; i < rows.rows(); ++i)
          encoded(i, j) += 2 * std::sin(static_cast<double>(j + 1) * rows(i, source));
      }
    }
    return encoded;
  }

  [[nodiscard]] Matrix predict(const Matrix& rows) const { return trees.predict(encode(rows)); }

  [[nodiscard]] limpid::ModelDescription facts() const {
    const auto encoded = std::make_shared<limpid::EncodedTrees>();
    encoded->trees = trees;
    encoded->encode = [self = *this](const Matrix& rows, Matrix& out) { out = self.encode(rows); };
    encoded->credited = sources;
    encoded->is_columnwise = std::ranges::all_of(sources, [](const List<Index>& list) { return list.size() == 1; });
    limpid::ModelDescription description{.features = 4};
    description.encoded = encoded;
    return description;
  }

  [[nodiscard]] limpid::ModelRef model() const { return limpid::described(*this, facts()); }
};

const List<List<Index>> one_source_each{{3}, {0}, {3}, {1}, {0}};  // Nothing is made from column 2.
const List<List<Index>> some_combined{{0}, {0, 1}, {3}, {0, 1}, {1, 2, 3}};

/// Returns the worths of the game whose players are the listed sets of the trees' columns.
Worths worths_of_teams(const List<unsigned>& teams, const std::function<double(unsigned)>& worth_of_columns) {
  return all_worths(teams.size(), [&](unsigned coalition) {
    unsigned known = 0;
    for (Index team = 0; team < teams.size(); ++team) known |= (coalition >> team & 1U) != 0 ? teams[team] : 0;
    return worth_of_columns(known);
  });
}

std::string credit_setting(const limpid::ShapValues& shap) {
  for (const limpid::Setting& setting : shap.about.settings) {
    if (setting.name == "credit") return setting.text;
  }
  return "";
}

}  // namespace

TEST_CASE("TreeSHAP behind a columnwise encoding equals enumeration over the model's own columns", "[shap]") {
  const BehindSines inner = BehindSines::make(one_source_each, {}, 2);
  const Matrix rows = normal_rows(3, 4, 1);
  const Matrix background = normal_rows(5, 4, 2);
  const List<double> weights{1, 0, 2, 3, 0.5};
  const limpid::Schema grouped(List<limpid::Feature>(4), {{.name = "pair", .features = {1, 3}}});
  const limpid::Schema schema = GENERATE_COPY(limpid::Schema(), grouped);

  const auto truth =
      limpid::exact_interactions(inner, rows, background, {.masking = {.weights = weights}, .schema = schema});
  const limpid::TreeShap explainer(inner.model(), background, {.weights = weights, .schema = schema});
  const limpid::ShapValues shap = explainer.explain(rows);
  CHECK(gap(shap.values, truth.shap.values) < 1e-12);
  CHECK(gap(shap.base_values, truth.shap.base_values) < 1e-12);
  CHECK(shap.players == truth.players);
  CHECK(credit_setting(shap).empty());
  CHECK(gap(explainer.interactions(rows).pair_values, truth.pair_values) < 1e-12);
  const auto chosen = explainer.interactions(rows, {.pairs = {{1, 0}, {0, 2}}});
  CHECK_THAT(chosen(2, 0, 1, 1), WithinAbs(truth(2, 0, 1, 1), 1e-12));
  CHECK(chosen(2, 0, 2, 1) == 0);

  const auto best =
      limpid::shap_values(inner.model(), rows, background, {.masking = {.weights = weights}, .schema = schema});
  CHECK(best.about.method == "TreeSHAP");
  CHECK(gap(best.values, truth.shap.values) < 1e-12);
}

TEST_CASE("Path-dependent Shapley and Banzhaf values join the columns that one source makes", "[shap]") {
  const BehindSines inner = BehindSines::make(one_source_each);
  const Matrix row = normal_rows(1, 4, 3);
  const Worths worths = worths_of_teams({0b10010, 0b01000, 0, 0b00101}, [&](unsigned known) {
    return path_dependent_worth(inner.trees, inner.encode(row), known, 0);
  });
  CHECK(gap(limpid::shap_values(inner.model(), row).values, as_row(enumerate_shapley(worths))) < 1e-12);
  const limpid::TreeShap banzhaf(inner.model(), {.attribution = limpid::Attribution::banzhaf});
  CHECK(gap(banzhaf.explain(row).values, as_row(enumerate_shapley(worths, true))) < 1e-12);
}

TEST_CASE("A combination of columns plays as one, and its value is divided equally", "[shap]") {
  const BehindSines inner = BehindSines::make(some_combined);
  const Matrix row = normal_rows(1, 4, 3);
  const Matrix background = normal_rows(5, 4, 2);
  const bool has_background = GENERATE(false, true);
  const List<double> teams =
      enumerate_shapley(worths_of_teams({0b00001, 0b01010, 0b00100, 0b10000}, [&](unsigned known) {
        return has_background ? interventional_worth(inner.trees, inner.encode(row), known, 0, inner.encode(background))
                              : path_dependent_worth(inner.trees, inner.encode(row), known, 0);
      }));
  const auto explainer = has_background ? limpid::TreeShap(inner.model(), background) : limpid::TreeShap(inner.model());
  const limpid::ShapValues shap = explainer.explain(row);
  const double third = teams[3] / 3;
  CHECK(gap(shap.values, Matrix{{teams[0] + teams[1] / 2, teams[1] / 2 + third, third, teams[2] + third}}) < 1e-12);
  CHECK_THAT(credit_setting(shap), says("divided equally"));
  CHECK_THROWS_WITH(explainer.interactions(row), says("combinations of columns"));
}

TEST_CASE("shap_values does not take shared credit for the columns' Shapley values", "[shap]") {
  const BehindSines inner = BehindSines::make(some_combined);
  const Matrix rows = normal_rows(2, 4, 3);
  const Matrix background = normal_rows(5, 4, 2);
  const limpid::ShapValues shap = limpid::shap_values(inner.model(), rows, background);
  CHECK(shap.about.method == "Exact SHAP");
  CHECK(gap(shap.values, limpid::exact_shap(inner, rows, background).values) < 1e-12);
  CHECK_THROWS_WITH(limpid::TreeShap(inner.model(), {.attribution = limpid::Attribution::banzhaf}), says("Banzhaf"));

  SECTION("but a combination within one group is that group's") {
    const BehindSines pairs = BehindSines::make({{0}, {0, 1}, {3}, {0, 1}, {2}});
    const limpid::Schema schema(List<limpid::Feature>(4), {{.name = "pair", .features = {0, 1}}});
    const auto found = limpid::TreeShap(pairs.model(), background, {.schema = schema}).interactions(rows);
    const auto truth = limpid::exact_interactions(pairs, rows, background, {.schema = schema});
    CHECK(gap(found.shap.values, truth.shap.values) < 1e-12);
    CHECK(gap(found.pair_values, truth.pair_values) < 1e-12);
  }
}

TEST_CASE("Every call and scale of TreeShap works behind an encoding", "[shap][threads]") {
  const BehindSines inner = BehindSines::make(some_combined, {limpid::LinkKind::sigmoid});
  const auto model = limpid::described(
      inner.model(), {.schema = limpid::Schema::named({"a", "b", "c", "d"}), .classes = {"no", "yes"}});
  const Matrix rows = normal_rows(600, 4, 3);
  const limpid::Scale scale = GENERATE(limpid::Scale::margin, limpid::Scale::prediction);
  const Matrix answers =
      scale == limpid::Scale::margin ? inner.trees.margin().predict(inner.encode(rows)) : inner.predict(rows);

  const limpid::TreeShap explainer(model, {.scale = scale});
  const limpid::ShapValues shap = explainer.explain(rows);
  CHECK(gap(shap.values.rowwise().sum().array() + shap.base_value(), answers) < 1e-12);
  CHECK(same(explainer.explain(rows, {.execution = {.threads = 3}}).values, shap.values));
  explainer.explain_blocks(
      rows, [&](Index /*first*/, const limpid::ShapValues& block) { CHECK(same(block.values, shap.values)); });
  List<double> one(4);
  explainer.explain_row(rows.row(599), one);
  CHECK(gap(as_row(one), shap.values.row(599)) < 1e-12);

  const limpid::ShapValues best = limpid::shap_values(model, rows, {.scale = scale});
  CHECK(gap(best.values, shap.values) < 1e-12);
  for (const limpid::ShapValues* result : {&shap, &best}) {
    CHECK(result->name(2) == "c");
    CHECK(result->about.scale == scale);
    CHECK(result->about.meaning.class_of(0, 1) == "yes");
  }
}

TEST_CASE("TreeShap explains the margin of a model that has trees only there", "[shap]") {
  const limpid::TreeEnsemble trees = random_ensemble(2, {.is_plain = true});
  const auto calibrated = [trees](const Matrix& rows) { return trees.predict(rows).array().tanh().matrix().eval(); };
  limpid::ModelDescription facts{.classes = {"no", "yes"}};
  facts.margin = std::make_shared<const limpid::ModelRef>(limpid::described(trees));
  const auto model = limpid::described(calibrated, facts);
  const Matrix rows = normal_rows(3, 5);
  const limpid::ShapValues shap = limpid::TreeShap(model).explain(rows);
  CHECK(same(shap.values, limpid::TreeShap(trees).explain(rows).values));
  CHECK(shap.about.scale == limpid::Scale::margin);
  CHECK(shap.about.meaning.classes == facts.classes);
  CHECK(same(limpid::shap_values(model, rows, {.scale = limpid::Scale::margin}).values, shap.values));
  CHECK_THROWS_WITH(limpid::TreeShap(model, {.scale = limpid::Scale::prediction}), says("only the model's margin"));
}

TEST_CASE("An encoding that does not fit its model is refused", "[shap]") {
  const BehindSines inner = BehindSines::make(some_combined, {limpid::LinkKind::sigmoid});
  const Matrix rows = normal_rows(3, 4);
  const auto halved =
      limpid::described([inner](const Matrix& x) { return (inner.predict(x) / 2).eval(); }, inner.facts());
  CHECK_THROWS_WITH(limpid::TreeShap(halved).explain(rows), says("leave `encoded` out"));
  CHECK_THROWS_WITH(limpid::TreeShap(halved, rows), says("leave `encoded` out"));
  CHECK_THROWS_WITH(limpid::margin_of(halved).predict(rows), says("leave `encoded` out"));
  CHECK_THROWS_WITH(limpid::TreeShap(inner.model()).explain(normal_rows(3, 5)), says("has 4 features"));

  const auto explain_with = [&](const std::function<void(limpid::EncodedTrees&)>& spoil) {
    limpid::ModelDescription facts = inner.facts();
    const auto encoded = std::make_shared<limpid::EncodedTrees>(*facts.encoded);
    spoil(*encoded);
    facts.encoded = encoded;
    return limpid::TreeShap(limpid::described(inner, facts)).explain(rows);
  };
  CHECK_THROWS_WITH(explain_with([](auto& encoded) { encoded.encode = {}; }), says("needs both"));
  CHECK_THROWS_WITH(explain_with([](auto& encoded) { encoded.credited.pop_back(); }), says("has 4 lists"));
  CHECK_THROWS_WITH(explain_with([](auto& encoded) { encoded.credited[0] = {}; }), says("lists nobody"));
  CHECK_THROWS_WITH(explain_with([](auto& encoded) { encoded.credited[0] = {4}; }), says("out of range"));
  CHECK_THROWS_WITH(explain_with([](auto& encoded) { encoded.is_columnwise = true; }), says("is_columnwise"));
  const auto copy = [](const Matrix& x, Matrix& out) { out = x; };
  CHECK_THROWS_WITH(explain_with([&](auto& encoded) { encoded.encode = copy; }), says("3 rows of 5 were due"));
}
