#pragma once
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/findings/usage.hpp>
#include <limpid/detail/html/drivers_part.hpp>
#include <limpid/detail/html/profile_summary.hpp>
#include <limpid/report/plot/curves.hpp>
#include <limpid/report/plot/distribution.hpp>
#include <limpid/report/plot/scatter.hpp>
#include <map>

// The table of all features, and a *panel* of pictures for each. page.hpp says how the page is made.
namespace limpid::detail::html {

/// A column of the table. Its bars begin at `empty`, and are longest at `full` or at the largest figure.
struct FigureColumn {
  std::string name;
  std::function<double(const FeatureFacts&)> figure;
  bool is_share = false;
  double empty = 0;
  double full = 0;
};

/// Returns a figure with as many decimals as give the column's largest three digits, so that the points line up.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string aligned_figure(double figure, double largest) {
  constexpr int most_decimals = 6;
  constexpr double longest_whole = 1e12;
  if (std::isnan(figure)) return "";
  const int decimals = largest > 0 ? results::plain_digits - static_cast<int>(std::ceil(std::log10(largest))) : 0;
  if (decimals > most_decimals || largest > longest_whole) return text::rounded(figure, results::plain_digits);
  const double scale = std::pow(10.0, std::max(0, decimals));
  std::array<char, 32> digits{};
  return {digits.data(),
          write_number(digits.data(), digits.data() + digits.size(), std::round(figure * scale) / scale + 0.0,
                       std::chars_format::fixed, std::max(0, decimals))
              .ptr};
}

/// Adds a column, unless no feature has its figure.
LIMPID_DEFERRED
LIMPID_COLD void add_column(Table& content, const List<FeatureFacts>& ranked, const FigureColumn& column) {
  constexpr double least_shown_share = 0.0005;
  List<double> figures;
  for (const FeatureFacts& facts : ranked) figures.push_back(column.figure(facts));
  const List<double> known = math::finite_values(figures);
  if (known.empty()) return;
  double full = column.full;
  for (const double figure : known) full = std::max(full, std::abs(figure));
  content.header.push_back(column.name);
  for (Index i = 0; i < figures.size(); ++i) {
    const double figure = figures[i];
    std::string shown = figure == 0 ? "0" : aligned_figure(figure, full);
    if (column.is_share && figure > 0)
      shown = figure < least_shown_share ? "<0.1%" : aligned_figure(100 * figure, 100) + '%';
    content.rows[i].push_back(with_bar({figure, shown}, std::max(0.0, figure - column.empty) / (full - column.empty)));
  }
}

/// Returns a setting's value, or "".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string setting_of(const About& about, std::string_view name) {
  for (const Setting& setting : about.settings) {
    if (setting.name == name) return results::shown_value(setting);
  }
  return "";
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<FigureColumn> figure_columns(const ValidationReport& report) {
  constexpr double large_shift = 0.25;
  const std::string alone_metric = report.profiles.empty() ? "" : report.profiles[0].alone_metric;
  // Rival classes are scored together. Of other outputs, the labels are held against one.
  const bool scores_one = report.covers_all_outputs && report.meaning.task != Task::multiclass;
  const std::string label = report.meaning.class_of(report.output, report.outputs);
  const std::string end =
      !scores_one ? ")" : concat(" of ", label.empty() ? concat("output ", report.output) : label, ')');
  return {{"Missing", [](const FeatureFacts& f) { return f.profile ? f.profile->missing_share : missing; }, true, 0, 1},
          {concat("Mean contribution (", report.shap ? unit_in_words(report.shap->about) : "", ')'),
           &FeatureFacts::contribution},
          {concat("Loss if shuffled (",
                  report.importance ? results::metric_title(setting_of(report.importance->about, "metric")) : "", end),
           &FeatureFacts::importance},
          {concat("Alone (", alone_metric, end),
           [](const FeatureFacts& f) { return f.profile ? f.profile->alone : missing; }, false,
           alone_metric == "AUC" ? 0.5 : 0, 1},
          {"Interaction", &FeatureFacts::interaction, true},
          {"Drift (PSI)", [](const FeatureFacts& f) { return f.drift ? f.drift->values.psi : missing; }, false, 0,
           large_shift}};
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string remark_on(const ValidationReport& report, const FeatureFacts& facts) {
  if (facts.is_unused) return facts.is_idle ? "none seen" : "unused";
  std::string remark = report.covers_all_outputs ? "" : findings::trend_of(facts, report.schema);
  if (report.covers_all_outputs && facts.contribution > 0)
    remark = "most on the " + shown_quantity(report, facts.output);
  if (facts.direction != nullptr)
    remark += concat(remark.empty() ? "" : "; ", "direction ", verdict_word(*facts.direction));
  if (!facts.group.empty()) remark += concat(remark.empty() ? "" : "; ", "figures of all of ", facts.group);
  return remark;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string feature_table(const ValidationReport& report, const List<FeatureFacts>& ranked) {
  constexpr Index fewest_to_filter = 15;
  Table content{.header = {"Feature"}, .is_sortable = true};
  if (!report.profiles.empty()) content.header.emplace_back("Holds");
  for (const FeatureFacts& facts : ranked) {
    List<Entry>& row = content.rows.emplace_back();
    row.emplace_back(linked_name(facts), std::nullopt);
    if (!report.profiles.empty()) row.emplace_back(Cell(facts.profile ? facts.profile->holds : ""));
  }
  for (const FigureColumn& column : figure_columns(report)) add_column(content, ranked, column);
  content.header.emplace_back("Effect");
  for (Index i = 0; i < ranked.size(); ++i) content.rows[i].emplace_back(Cell(remark_on(report, ranked[i])));
  const char* const filter =
      R"(<input id="feature-filter" type="search" placeholder="Find a feature" aria-label="Find a feature">)";
  return (ranked.size() >= fewest_to_filter ? filter : "") + around("div", table(content), "", "feature-table");
}

/// Draws the panels. Those of the leading features are the richest, and the last go without pictures if need be, so
/// that the page stays small for any number of features. The report must outlive it.
LIMPID_DEFERRED
class Panels {
 public:
  explicit Panels(const ValidationReport& report) : report_(report) {
    if (!report.shap || report.explained_rows.size() == 0) return;
    many_ = some_rows(dots_of_leaders);
    few_ = some_rows(dots_of_others);
  }

  LIMPID_COLD [[nodiscard]] std::string of(const List<FeatureFacts>& ranked, std::size_t room) {
    std::string markup;
    for (Index rank = 0; rank < ranked.size(); ++rank) {
      const FeatureFacts& facts = ranked[rank];
      const std::size_t room_for_rest = static_cast<std::size_t>(ranked.size() - rank) * bytes_without_pictures;
      std::string panel =
          around("h3", svg::escaped(facts.variable.name) + (facts.is_sensitive ? badge("sensitive") : ""));
      if (facts.profile != nullptr) panel += paragraph(profile_summary(*facts.profile));
      if (facts.is_unused) panel += paragraph(findings::unused_sentence("it", facts.is_idle));
      panel += markup.size() + room_for_rest < room ? side_by_side(Across::four, pictures(facts, rank < leaders))
                                                    : note("The page has no room for its pictures.");
      markup +=
          around("div", panel, rank < leaders ? "panel card" : "panel card minor", feature_id(facts.column())) + '\n';
    }
    if (ranked.size() > leaders) {
      markup +=
          element("p", concat("On paper, the ", leaders, " leading features have their pictures."), "note on-paper");
    }
    return markup;
  }

 private:
  static constexpr Index leaders = 40;
  static constexpr Index dots_of_leaders = 600;
  static constexpr Index dots_of_others = 120;
  static constexpr std::size_t bytes_without_pictures = 300;

  struct Dots {
    ShapValues shap{};
    Matrix rows{};
  };

  [[nodiscard]] Dots some_rows(Index count) const {
    const ShapValues& all = *report_.shap;
    const List<Index> rows = math::spread_rows(all.rows(), count);
    return {.shap = {.values = DataView(all.values).gather(rows),
                     .base_values = all.base_values,
                     .players = all.players,
                     .about = all.about},
            .rows = DataView(report_.explained_rows).gather(rows)};
  }

  /// One search finds the partners of all features for an output.
  LIMPID_COLD [[nodiscard]] std::optional<FeatureKey> partner_of(const FeatureFacts& facts) {
    List<std::optional<Index>>& partners = partners_by_output_[facts.output];
    if (partners.empty()) {
      partners = plot::strongest_partners(many_.shap, many_.rows, {.output = facts.output, .schema = report_.schema});
    }
    return partners[many_.shap.players.holding(facts.column())];
  }

  LIMPID_COLD [[nodiscard]] List<std::string> pictures(const FeatureFacts& facts, bool is_leader) {
    const auto titled = [&](const char* title) {
      return sized(Across::four, {.title = title, .output = facts.output, .schema = report_.schema});
    };
    const ValidationReport::Effect* const effect = facts.is_unused ? nullptr : facts.effect;
    List<std::string> all;
    if (effect != nullptr && effect->ale)
      all.push_back(plot::ale(*effect->ale, effect->dependence, titled("Average effect")));
    if (many_.rows.size() > 0 && facts.contribution > 0 && facts.group.empty() &&
        (facts.variable.one_hot || facts.variable.features.size() == 1)) {
      const Dots& dots = is_leader ? many_ : few_;
      all.push_back(plot::shap_dependence(dots.shap, dots.rows, facts.column(), titled("Contribution in each row"),
                                          partner_of(facts)));
    }
    if (facts.profile != nullptr) {
      all.push_back(plot::distribution(*facts.profile, sized(Across::four, {.title = "Distribution"})));
    }
    if (effect != nullptr && (is_leader || !effect->ale)) {
      all.push_back(plot::partial_dependence(effect->dependence, titled("Effect on single rows")));
    }
    return all;
  }

  const ValidationReport& report_;
  Dots many_;
  Dots few_;
  std::map<Index, List<std::optional<Index>>> partners_by_output_;
};

/// `room` is the most bytes that the part should take.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string features_part(const ValidationReport& report, const List<FeatureFacts>& ranked,
                                                    std::size_t room) {
  if (ranked.empty()) return "";
  const std::string top = paragraph("Choose a feature to see its pictures.") + feature_table(report, ranked);
  return top + Panels<>(report).of(ranked, room - std::min(room, top.size())) +
         note(
             "The contribution is the mean size of the feature's SHAP values. “Alone” is how well the feature "
             "predicts the outcome with no model, out of fold. “Interaction” is the share of the output's variance "
             "that comes from its acting with others. Of the two curves of the average effect, the accumulated local "
             "effect stays nearer the data, and the partial dependence is the steadier where rows are few.");
}

}  // namespace limpid::detail::html
