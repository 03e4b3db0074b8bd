#pragma once
#include <limpid/detail/partition/division.hpp>
#include <limpid/detail/partition/ledger.hpp>

namespace limpid::detail::partition {

/// A node inherits this share of its parent's activity, times the root of its share of the parent's size.
inline constexpr double inheritance = 0.6;

/// What is known of a node, for one output. Amounts are in the descent's `unit`.
struct Account {
  Signs mean{};          ///< Over all its contexts, open or not. `mean.gain` is its credit.
  double variance = 0;   ///< That of the credit.
  double chance = 1;     ///< That of each of its contexts.
  List<Signs> contexts;  ///< The open ones, in the ledger's order.
  Division division{};
};

/// Hands one output's credit down a binary tree, by all that a ledger holds. Its time is linear in the ledger's size.
LIMPID_DEFERRED
class Descent {
 public:
  /// No group's unrest is taken to be below `least_unrest`, which must be above 0.
  Descent(const Ledger<>& ledger, Index output, double least_unrest)
      : ledger_(ledger), tree_(ledger.tree()), output_(output), accounts_(tree_.nodes.size()) {
    for (Index entry = 1; entry < ledger.entries(); ++entry) {
      unit_ = std::max(unit_, std::abs(ledger.worth(entry, output) - ledger.worth(0, output)));
    }
    if (!std::isnormal(unit_)) unit_ = 1;
    const List<double> unrest = unrest_of_groups();
    accounts_.back().mean = {.gain = gain_of(Context()), .inherited = inheritance};
    for (Index node = tree_.root(); node >= tree_.order.size(); --node) {
      weigh_contexts(node);
      divide(node, std::max(unrest[node], least_unrest));
    }
  }

  /// Returns the largest difference of a worth from the empty coalition's, by which no square can overflow.
  [[nodiscard]] double unit() const { return unit_; }

  [[nodiscard]] const Account& operator[](Index node) const { return accounts_[node]; }

  /// Returns the first member's share of a group by size.
  [[nodiscard]] double size_share(Index node) const { return part_of_parent(tree_.nodes[node].members[0]); }

 private:
  [[nodiscard]] double rise(Index from, Index to) const {
    return (ledger_.worth(to, output_) - ledger_.worth(from, output_)) / unit_;
  }

  [[nodiscard]] double gain_of(const Context& context) const { return rise(context.without, context.with); }

  [[nodiscard]] double part_of_parent(Index node) const {
    const Node& part = tree_.nodes[node];
    return part.size / tree_.nodes[part.parent].size;
  }

  /// Returns, for each group, how much its members' gains vary between their contexts, as a share of their squares.
  /// A group with few cuts is taken to be like the others.
  [[nodiscard]] List<double> unrest_of_groups() const {
    constexpr double pooled_cuts = 3;  // The others count as much as this many of its own.
    List<double> seen(tree_.nodes.size(), 0.0);
    List<double> freedom(tree_.nodes.size(), 0.0);
    double pooled = 0;
    double pooled_weight = 0;
    for (Index node = tree_.order.size(); node < tree_.nodes.size(); ++node) {
      const auto cuts = static_cast<double>(ledger_.contexts(tree_.nodes[node].members[0]).size());
      if (cuts < 2) continue;
      double squares = 0;
      double deviations = 0;
      for (const Index member : tree_.nodes[node].members) {
        double mean = 0;
        for (const Context& context : ledger_.contexts(member)) mean += gain_of(context) / cuts;
        for (const Context& context : ledger_.contexts(member)) {
          const double gain = gain_of(context);
          squares += gain * gain / cuts;
          deviations += (gain - mean) * (gain - mean);
        }
      }
      if (!std::isnormal(squares)) continue;
      freedom[node] = cuts - 1;
      seen[node] = deviations / squares;
      pooled += seen[node] * std::sqrt(squares);
      pooled_weight += freedom[node] * std::sqrt(squares);
    }
    const double usual = pooled_weight > 0 ? pooled / pooled_weight : 1;
    for (Index node = 0; node < seen.size(); ++node) {
      seen[node] = (seen[node] + pooled_cuts * usual) / (freedom[node] + pooled_cuts);
    }
    return seen;
  }

  /// Fills in the signs of a group's open contexts, and its mean activity.
  void weigh_contexts(Index node) {
    constexpr double from_mean = 0.05;         // Even a quiet context inherits this share of what the mean one does.
    constexpr double least_inherited = 1e-12;  // It keeps every variance above 0, however deep the tree.
    Account& account = accounts_[node];
    account.mean.inherited = std::max(account.mean.inherited, least_inherited);
    Signs unopened = account.mean;
    account.contexts.reserve(ledger_.contexts(node).size());
    for (const Context& context : ledger_.contexts(node)) {
      Signs signs{.gain = gain_of(context), .inherited = account.mean.inherited};
      if (context.outer.node >= 0) {
        const Account& outer = accounts_[context.outer.node];
        signs.inherited *=
            from_mean + (1 - from_mean) * outer.contexts[context.outer.context].activity / outer.mean.activity;
      }
      signs.activity = std::sqrt(signs.gain * signs.gain + signs.inherited * signs.inherited);
      unopened.gain -= account.chance * signs.gain;
      unopened.inherited -= account.chance * signs.inherited;
      account.mean.activity += account.chance * signs.activity;
      account.contexts.push_back(signs);
    }
    account.mean.activity +=
        std::sqrt(unopened.gain * unopened.gain + unopened.inherited * unopened.inherited + account.variance);
  }

  void divide(Index node, double unrest) {
    constexpr double halving_variance = 0.25;  // For the orders that halving leaves out, on the scale of the noise.
    Account& account = accounts_[node];
    const double share = size_share(node);
    account.division = Division(account.mean, account.chance / 2, unrest);
    for (Index c = 0; c < account.contexts.size(); ++c) {
      const Context& context = ledger_.contexts(node)[c];
      for (const std::size_t leader : {0U, 1U}) {
        const Index cut = context.cuts[leader];
        if (cut < 0) continue;
        const double of_first = leader == 0 ? rise(context.without, cut) : rise(cut, context.with);
        account.division.add(account.contexts[c], leader, of_first - share * account.contexts[c].gain);
      }
    }

    double variance = account.division.variance();
    if (tree_.nodes[node].is_halving)
      variance += halving_variance * unrest * account.mean.activity * account.mean.activity;
    variance *= share * (1 - share);
    const double credit = share * account.mean.gain + account.division.excess();
    const double lean = share + account.division.lean();
    const List<Index>& members = tree_.nodes[node].members;
    hand_down(members[0], credit, variance + lean * lean * account.variance);
    hand_down(members[1], account.mean.gain - credit, variance + (1 - lean) * (1 - lean) * account.variance);
  }

  void hand_down(Index node, double credit, double variance) {
    const Account& outer = accounts_[tree_.nodes[node].parent];
    Account& account = accounts_[node];
    account.mean = {.gain = credit, .inherited = inheritance * std::sqrt(part_of_parent(node)) * outer.mean.activity};
    account.variance = variance;
    account.chance = outer.chance / 2;
  }

  const Ledger<>& ledger_;
  const Tree& tree_;
  Index output_;
  double unit_ = 0;
  List<Account> accounts_;
};

}  // namespace limpid::detail::partition
