#pragma once
#include <array>
#include <limpid/core/description.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/detail/csv/numbers.hpp>

namespace limpid::detail::csv {

/// A *side column* tells something about a row, and is no feature. These are the positions in a `Sides`.
inline constexpr std::size_t label_side = 0;
inline constexpr std::size_t weight_side = 1;
inline constexpr std::size_t offset_side = 2;
inline constexpr std::size_t query_side = 3;
inline constexpr std::size_t side_count = 4;

/// One value for each kind of side column.
template <class Value>
using Sides = std::array<Value, side_count>;

inline constexpr Sides<std::string_view> side_words{"label", "weight", "offset", "query"};

/// What is known about the outcomes before the table is read.
struct Outcomes {
  List<std::string> classes{};  ///< In the order of the model's outputs. It is empty if they are not known.
  Index class_count = 0;        ///< How many classes the model has, or 0 if that is not known.
  bool are_quantities = false;  ///< The model has no classes, so words are faults.
  Index questions = 0;  ///< How many label columns the model could take: 1, or one for each output; 0 if not known.
};

/// How to read a table. `CsvOptions` documents the members.
struct Settings {
  Sides<std::string> side_names{};  ///< A name is empty if there is no such column.
  Outcomes outcomes{};
  char decimal_mark = no_mark;
  Execution execution{};
  bool names_optional = false;
  List<std::string> categorical{};
  std::optional<bool> has_header{};
  bool allow_all_unseen = false;
  List<std::string> extra{};
  bool allow_absent = false;
  const TreeEnsemble* trees = nullptr;  ///< The model's, if it has any. They are needed only while the table is opened.
};

}  // namespace limpid::detail::csv
