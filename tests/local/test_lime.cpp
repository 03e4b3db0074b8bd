#include <limpid/local/agreement.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/shap/text_masker.hpp>

#include "support/files.hpp"

using limpid::lime;
using limpid::LimeSampling;

TEST_CASE("LIME gives the lime package's figures on the reference forest", "[local]") {
  const Tumours& t = tumours();
  const auto setting = GENERATE(
      std::pair("around_case", LimeSampling::low_variance), std::pair("around_case", LimeSampling::around_case),
      std::pair("around_mean", LimeSampling::around_mean), std::pair("quartiles", LimeSampling::quartiles));
  const nlohmann::json& expected = t.expected["lime_20_seeds"][setting.first];
  // The package takes every column for continuous. Untying the rows that hold exactly 0 makes them so for us too.
  Matrix untied = t.train.data;
  for (Index row = 0; row < untied.rows(); ++row) untied.row(row).array() += 1e-12 * static_cast<double>(row);
  const limpid::Background background(untied);
  const auto explain = [&](Index top, std::uint64_t seed) {
    return lime(t.forest, t.test.data.row(3), background, {.top = top, .sampling = setting.second, .seed = seed});
  };
  double r2 = 0;
  const limpid::Stability six = limpid::stability(
      [&](std::uint64_t seed) {
        const limpid::LimeResult result = explain(6, seed);
        r2 += result.r2 / 20;
        return result.slopes;
      },
      20, 6);
  // The regressors are independent, so a slope is the same with all of them, and then no selection biases its mean.
  const limpid::Stability all = limpid::stability([&](std::uint64_t seed) { return explain(0, seed).slopes; }, 20, 6);
  CAPTURE(setting.first);
  CHECK_THAT(r2, WithinAbs(expected["r2"].get<double>(), 0.01));
  for (const auto& item : expected["weights_selected_in_every_run"].items()) {
    CAPTURE(item.key());
    const Index j = t.feature(item.key());
    const double error_of_a_run = setting.second == LimeSampling::quartiles ? 0.006 : 0.0015;
    CHECK(six.selected_share[j] > 0.5);
    CHECK_THAT(all.mean[j], WithinAbs(item.value().get<double>(), 3 * error_of_a_run * std::sqrt(2.0 / 20)));
  }
}

TEST_CASE("The default sampler has five times less variance than the textbook's", "[local]") {
  const Tumours& t = tumours();
  const limpid::Background background(t.train.data);
  const auto relative_variance = [&](LimeSampling sampling) {
    double total = 0;
    for (Index row = 0; row < 5; ++row) {
      const auto runs = limpid::stability(
          [&](std::uint64_t seed) {
            return lime(t.forest, t.test.data.row(row), background,
                        {.samples = 1000, .sampling = sampling, .seed = seed})
                .slopes;
          },
          20, 6);
      total += as_row(runs.sd).squaredNorm() / as_row(runs.mean).squaredNorm();
    }
    return total;
  };
  CHECK(5 * relative_variance(LimeSampling::low_variance) < relative_variance(LimeSampling::around_case));
}

TEST_CASE("Slopes come per unit and per SD, and a constant column is left alone", "[local]") {
  const Matrix background{{-100, 7, 0}, {100, 7, 2}};
  const auto model = [](Row x) { return x[1] == 7 ? 2 * x[0] - x[2] + 1 : missing; };
  const limpid::LimeResult result = lime(model, Vector{{30, 7, 5}}, background);
  CHECK(gap(result.slopes, {200, 0, -1}) < 1e-9);
  CHECK(gap(result.slopes_per_unit, {2, 0, -1}) < 1e-9);
  CHECK(gap(result.contributions, {60, 0, -4}) < 1e-9);
  CHECK_THAT(result.intercept, WithinAbs(56, 1e-9));
  CHECK_THAT(result.r2, WithinAbs(1, 1e-12));
  for (const auto selection : {limpid::LimeSelection::forward, limpid::LimeSelection::largest}) {
    CHECK(lime(model, Vector{{30, 7, 5}}, background, {.top = 1, .selection = selection}).selected == List<Index>{0});
  }
}

TEST_CASE("Samples lie around the case, under the kernel", "[local]") {
  const Matrix background{{-1}, {1}};
  CHECK(lime([](Row x) { return std::abs(x[0] - 1.5); }, Vector{{2.5}}, background).slopes[0] > 0.8);
  // Under a normal of variance v, the slope of sin at 0 is exp(-v / 2). The kernel 0.75 leaves v = 0.36.
  for (const auto sampling : {LimeSampling::low_variance, LimeSampling::around_case}) {
    CHECK_THAT(lime([](Row x) { return std::sin(x[0]); }, Vector{{0}}, background, {.sampling = sampling}).slopes[0],
               WithinAbs(std::exp(-0.18), 0.01));
  }
}

TEST_CASE("Categories, one-hot groups and missing values are states", "[local]") {
  Matrix background = normal_rows(300, 6);
  for (Index row = 0; row < 300; ++row) {
    background.row(row).head(4) << static_cast<double>(row % 2), Matrix::Identity(3, 3).row(row % 3);
  }
  background.col(5).head(100).setConstant(missing);
  List<limpid::Feature> features(6);
  features[0] = {"city", limpid::Kind::categorical, {"Oslo", "Lyon"}};
  const auto model = [](Row x) {
    const double last = std::isnan(x[5]) ? -4 : x[5];
    return x[1] + x[2] + x[3] == 1 ? 2 * x[0] + 3 * x[2] + (std::isnan(x[4]) ? 5 : 0) + last : missing;
  };
  const auto result = lime(model, Vector{{1, 0, 1, 0, missing, 0}}, background,
                           {.schema = limpid::Schema(features, {{"shape", {1, 2, 3}, true}})});
  CHECK(gap(result.slopes, {2, 3, 5, result.slopes[3]}) < 1e-9);
  CHECK(gap(result.contributions, {1, 2, 5, result.contributions[3]}) < 1e-9);
  CHECK(result.states == List<std::string>{"city is Lyon", "shape is f2", "f4 is missing", ""});
  CHECK_THAT(result.slope_per_unit(5), WithinAbs(1, 1e-9));
}

TEST_CASE("A quartile's effect is labelled, with edges that can be told apart", "[local]") {
  const Matrix background = Vector::LinSpaced(101, 1e-4, 1.00001e-4);
  const auto result =
      lime([](Row x) { return x[0]; }, Vector{{1.000004e-4}}, background, {.sampling = LimeSampling::quartiles});
  CHECK_THAT(result.states[0], says("0.000100000") && says("< f0 <= 0.0001000005"));
  CHECK(std::isnan(result.slopes_per_unit[0]));
}

TEST_CASE("A collapsed kernel is flagged, and the default sampler does not collapse", "[local]") {
  const Matrix background = normal_rows(100, 30);
  const auto model = [](Row x) { return x[0]; };
  const auto textbook =
      lime(model, background.row(0), background, {.sampling = LimeSampling::around_case, .kernel_width = 0.25});
  CHECK(textbook.is_collapsed);
  CHECK(textbook.effective_samples < 5);
  const auto even = lime(model, background.row(0), background, {.kernel_width = 0.25});
  CHECK_FALSE(even.is_collapsed);
  CHECK_THAT(even.slopes_per_unit[0], WithinAbs(1, 1e-9));
}

TEST_CASE("LIME depends on the seed and the row's number alone", "[local][threads]") {
  const Tumours& t = tumours();
  const auto slopes = [&](Index row, const limpid::Execution& execution) {
    return lime(t.forest, t.test.data.row(row), t.train.data, {.execution = execution}).slopes;
  };
  const List<double> first = slopes(3, {});
  CHECK(slopes(4, {}) != first);
  CHECK(slopes(3, {.threads = 3}) == first);
  CHECK(slopes(3, {.first_row = 1}) != first);
}

TEST_CASE("LIME on a text finds the word that counts", "[local]") {
  const auto result =
      lime(limpid::text_game([](const std::string& text) { return text.find("great") != std::string::npos; },
                             "what a great film"),
           {.top = 1});
  CHECK(result.names[result.selected[0]] == "great");
  CHECK(gap(result.slopes, {0, 0, 1, 0}) < 0.01);
}

TEST_CASE("Agreement compares ranks, leaders and signs", "[local]") {
  const limpid::Agreement result = limpid::agreement({4, -3, 2, 1}, {4, 2, 3, -1}, 2);
  CHECK_THAT(result.rank_correlation, WithinAbs(0.8, 1e-15));
  CHECK(result.top_overlap == 0.5);
  CHECK(result.sign_agreement == 0.5);
  CHECK_THROWS_WITH(limpid::agreement({1}, {1, 2}), says("1 and 2 values"));
}

TEST_CASE("Features that both explanations give 0 are no agreement", "[local]") {
  const limpid::Agreement apart = limpid::agreement({0, 0, 0, 5, 0}, {0, 0, 0, 0, 5}, 4);
  CHECK(apart.top_overlap == 0);
  CHECK(apart.sign_agreement == 0);
  CHECK(limpid::agreement({0, 2, 1}, {0, 3, 0}).top_overlap == 0.5);
  CHECK(limpid::agreement({0, 0}, {0, 0}).top_overlap == 1);
  CHECK(limpid::agreement({0, 0}, {0, 1}).sign_agreement == 0);
}

TEST_CASE("LIME explains the predicted class among rivals, and otherwise asks for the output", "[local]") {
  const Matrix background = normal_rows(50, 1);
  const auto chances = [](Row x) {
    const double p = 1 / (1 + std::exp(-x[0]));
    return std::array{1 - p, p};
  };
  const auto rivals = limpid::described(chances, {.classes = {"bad", "good"}});
  for (const Index predicted : {0, 1}) {
    const Vector row{{predicted == 1 ? 2.0 : -2.0}};
    const limpid::LimeResult result = lime(rivals, row, background, {.samples = 100});
    CHECK(result.output == predicted);
    CHECK(result.about.meaning.class_of(result.output, 2) == (predicted == 1 ? "good" : "bad"));
    CHECK(result.contributions[0] > 0);
    CHECK(lime(chances, row, background, {.samples = 100}).output == predicted);
  }
  CHECK(lime(limpid::Game(1, chances), {.samples = 100}).output == 1);

  const auto labels = limpid::described(chances, {.task = limpid::Task::multilabel});
  CHECK_THROWS_WITH(lime(labels, Vector{{2}}, background), says("`output`"));
  CHECK(lime(labels, Vector{{2}}, background, {.samples = 100, .output = 0}).slopes[0] < 0);
  CHECK_THROWS_WITH(lime([](Row x) { return std::array{x[0], x[0]}; }, Vector{{2}}, background), says("`output`"));
}

TEST_CASE("A row or two are not their own background, but a baseline row is one", "[local]") {
  const Matrix two{{1, 2}, {3, 5}};
  const auto model = [](Row x) { return x[0] + 10 * x[1]; };
  CHECK_THROWS_WITH(lime(model, two.row(0), two), says("`background`"));
  CHECK_THROWS_WITH(lime(model, two.row(0), two.row(0)), says("`background`"));
  CHECK(gap(lime(model, two.row(0), two.row(1), {.samples = 100}).contributions, {-2, -30}) < 1e-9);
}

TEST_CASE("Samples that all get the same answer explain nothing", "[local]") {
  const auto result = lime([](Row x) { return x[0] > 100; }, Vector{{0}}, normal_rows(50, 1), {.samples = 100});
  CHECK(result.is_flat);
  CHECK(result.r2 == 0);
}

TEST_CASE("Samples obey a schema's bounds and steps, and the chosen output is explained", "[local]") {
  const auto model = [](Row x) {
    return std::array{x[0], x[0] >= 0 && std::fmod(x[0], 0.5) == 0 ? -2 * x[0] : missing};
  };
  const auto result =
      lime(model, Vector{{1}}, Matrix{{0}, {4}}, {.output = 1, .schema = limpid::Schema({{.lower = 0, .step = 0.5}})});
  CHECK_THAT(result.slopes_per_unit[0], WithinAbs(-2, 1e-9));
}

TEST_CASE("The ridge and the effective samples follow the kernel's weights", "[local]") {
  // With h = 1 and standard normal draws, w has mean 2^-1/2, w^2 has mean 3^-1/2, and w x^2 has mean 2^-3/2.
  constexpr double samples = 20'000;
  const auto result = lime(
      [](Row x) { return x[0]; }, Vector{{0}}, Matrix{{-1}, {1}},
      {.samples = 20'000, .sampling = LimeSampling::around_case, .kernel_width = 1, .ridge = samples / std::sqrt(8)});
  CHECK_THAT(result.slopes[0], WithinAbs(0.5, 0.01));
  CHECK_THAT(result.effective_samples / samples, WithinAbs(std::sqrt(3) / 2, 0.01));
}
