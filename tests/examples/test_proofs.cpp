#include "support/programs.hpp"

namespace proof_commands {
namespace {

using nlohmann::json;

/// A model of 0.125, plus 0.25 if the debt is above 100 and the age above 70, plus 0.5 if the home is "rent". A missing
/// age counts as above 70. Nobody in the table is that old.
class Loans {
 public:
  Loans() {
    limpid::Tree old_debt;
    old_debt.nodes = {{.feature = 0, .threshold = 100, .left = 1, .right = 2},
                      {},
                      {.feature = 2, .threshold = 70, .left = 3, .right = 4},
                      {},
                      {}};
    old_debt.values = {0, 0, 0, 0, 0.25};
    limpid::Tree home;
    home.nodes = {{.feature = 1, .threshold = 0.5, .left = 1, .right = 2}, {}, {}};
    home.values = {0, 0, 0.5};
    limpid::EnsembleParts parts;
    parts.trees = {old_debt, home};
    parts.features = 3;
    parts.base = {0.125};
    parts.schema = limpid::Schema(
        {{"debt"}, {.name = "home", .kind = limpid::Kind::categorical, .labels = {"own", "rent"}}, {"age"}});
    limpid::save_model(limpid::TreeEnsemble(std::move(parts)), folder_.path() / "model.json");
  }

  [[nodiscard]] Outcome run(const std::string& command) const {
    return run_program("explain", command + " --model" + in_shell_quotes(folder_.path() / "model.json") + "--data" +
                                      in_shell_quotes(rows_));
  }

  [[nodiscard]] json saved(const std::string& command) const { return run(command + " --format json").json(); }

 private:
  TemporaryFolder folder_;
  std::string rows_ = folder_.add("rows.csv", "debt,home,age\n50,own,30\n200,rent,69\n150,own,45\n0,rent,20\n");
};

}  // namespace

TEST_CASE("explain verify is about all rows, unless its box is limited", "[examples]") {
  const Loans loans;
  CHECK(loans.saved("verify --feature debt --direction rising")["status"] == "holds");
  const std::string falls = "verify --feature debt --direction falling ";
  const json failure = loans.saved(falls);
  CHECK(failure["status"] == "fails");
  CHECK(failure["settings"]["box"] == "all rows");
  const Matrix witness = to_matrix(failure["witness"]);
  REQUIRE(witness.rows() == 2);
  CHECK(witness(0, 0) <= 100);
  CHECK(witness(1, 0) > 100);
  CHECK(witness(0, 2) > 70);
  CHECK(witness(0, 2) == witness(1, 2));

  const auto status_with = [&](const std::string& box) { return loans.saved(falls + box)["status"]; };
  CHECK(status_with("--within-data") == "holds");
  CHECK(status_with("--within-data --limit age 18..") == "fails");
  CHECK(status_with("--limit age ..70") == "holds");
  CHECK(status_with("--limit age ..70,missing") == "fails");
  CHECK(status_with("--limit age missing") == "fails");
  CHECK(status_with("--limit age 20,70") == "holds");
  CHECK(status_with("--limit debt -5..100 --limit home own,rent") == "holds");
  CHECK_THAT(loans.run(falls + "--limit age 18..65").out,
             says("box: all rows with age from 18 to 65") && says("holds"));
}

TEST_CASE("explain verify --strict turns the verdict into an exit status", "[examples]") {
  const Loans loans;
  CHECK(loans.run("verify --feature debt --direction rising --strict").status == 0);
  CHECK_THAT(loans.run("verify --feature debt --direction rising --format csv").out, says("It holds."));
  const Outcome failure = loans.run("verify --feature debt --direction falling --strict");
  CHECK(failure.status == 3);
  CHECK_THAT(failure.out, says("FAILS"));
  const Outcome open = explain_tumours("verify", "--feature 'worst area' --direction falling --effort 1 --strict");
  CHECK(open.status == 3);
  CHECK_THAT(open.out, says("UNKNOWN"));
  CHECK_THAT(open.err, says("--effort"));
}

TEST_CASE("The commands that prove refuse what they cannot read or use", "[examples]") {
  const Loans loans;
  const auto [options, words] = GENERATE(table<std::string, std::string>({{"--limit age old", "'old'"},
                                                                          {"--limit age 1..2,5..6", "one range"},
                                                                          {"--limit age 1,", "empty"},
                                                                          {"--limit age 1 --limit age 2", "twice"},
                                                                          {"--limit age 65..18", "65, 18"},
                                                                          {"--limit home castle", "castle"},
                                                                          {"--rows 1", "--within-data"},
                                                                          {"--effort 0", "effort"}}));
  const Outcome outcome = loans.run("verify --feature debt --direction rising " + options);
  CHECK(outcome.status != 0);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, says(words));
}

TEST_CASE("A proof names what keeps it from a model or a feature", "[examples]") {
  CHECK_THAT(Loans().run("verify --feature home --direction rising").err, says("largest-effect"));
  CHECK_THAT(explain_case("output-range", "lgb-linear/model.txt").err, says("linear leaves"));
}

TEST_CASE("explain gives ranges, largest effects and sufficient reasons", "[examples]") {
  const Loans loans;
  CHECK(loans.saved("output-range")["bounds"] == json::parse(R"({"lower": 0.125, "upper": 0.875})"));
  CHECK(loans.saved("output-range --within-data")["bounds"]["upper"] == 0.625);
  const json around = loans.saved("output-range --around 0.02 --rows 0,1")["results"];
  CHECK(around[0]["bounds"] == json::parse(R"({"lower": 0.125, "upper": 0.125})"));
  CHECK(around[1]["bounds"] == json::parse(R"({"lower": 0.625, "upper": 0.875})"));

  CHECK(loans.saved("largest-effect --feature age")["effect"] == 0.25);
  CHECK(loans.saved("largest-effect --feature age,home")["effect"] == 0.75);

  const auto premises = [&](const std::string& box) {
    return loans.saved("sufficient-reason --cutoff 0.75 --rows 1 " + box)["results"][0]["premises"];
  };
  REQUIRE(premises("").size() == 1);
  CHECK(premises("")[0]["text"] == "age is 69");
  CHECK(premises("--within-data").empty());
}

TEST_CASE("explain counterfactual reports costs, bounds and what is impossible", "[examples]") {
  const Loans loans;
  const auto answer = [&](const std::string& options) {
    return loans.saved("counterfactual --rows 0 --cutoff 0.5 " + options)["results"][0];
  };
  // The only way is another home, at a distance of 1.
  const json found = answer("--change-cost 2.5");
  CHECK(found["status"] == "found");
  CHECK(found["cost"] == 3.5);
  CHECK_THAT(found["lower_bound"].get<double>(), WithinAbs(3.5, 1e-9));
  CHECK(found["is_optimal"] == true);
  CHECK(answer("--change-cost 0")["cost"] == 1);
  CHECK(answer("--effort 0")["is_optimal"] == false);
  CHECK(answer("--fixed home")["status"] == "impossible");
  CHECK(answer("--fixed home --effort 0")["status"] == "not_found");
  CHECK_THAT(loans.run("counterfactual --cutoff 0.5 --change-cost -1").err, says("--change-cost"));
}

}  // namespace proof_commands
