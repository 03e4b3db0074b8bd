// Expect: need the static functions present and write_json, or by_row
#include <limpid/report/results.hpp>

struct Drift {
  limpid::About about;
  limpid::Players players;
};

template <>
struct limpid::ResultTraits<Drift> {
  static constexpr std::string_view type = "drift";
};

std::string save(const Drift& drift) { return limpid::to_json(drift); }
