#pragma once
#include <algorithm>
#include <cctype>
#include <cmath>
#include <limpid/validation/segments.hpp>
#include <set>
#include <string>
#include <string_view>

// A --by column of dates, whose single days are too many and too small to compare.
namespace explain {

/// Returns whether a text begins as 2024-03-15 does, or is a month such as 2024-03.
inline bool is_iso_date(std::string_view text) {
  const std::string_view form = text.size() == std::string_view("0000-00").size() ? "0000-00" : "0000-00-00";
  const auto fits = [](char wanted, unsigned char c) { return wanted == '0' ? std::isdigit(c) != 0 : c == '-'; };
  return text.size() >= form.size() && std::equal(form.begin(), form.end(), text.begin(), fits);
}

/// Returns the name of the calendar period of 1, 3, 12 or a multiple of 12 months that holds an ISO date.
inline std::string period_of(const std::string& date, int months) {
  const int year = std::stoi(date.substr(0, 4));
  if (months == 1) return date.substr(0, 7);
  if (months == 3) return std::to_string(year) + " Q" + std::to_string((std::stoi(date.substr(5, 2)) + 2) / 3);
  if (months == 12) return std::to_string(year);
  const int years = months / 12;
  const int first = year - year % years;
  return std::to_string(first) + " to " + std::to_string(first + years - 1);
}

/// If the labels are more dates than a comparison has groups, returns the shortest periods that are few enough, and
/// turns `codes` into their positions. Otherwise it returns the labels.
inline limpid::List<std::string> pool_dates(const limpid::List<std::string>& labels, limpid::Vector& codes) {
  const limpid::Index most = limpid::SegmentOptions().max_groups;
  if (labels.size() <= most || !std::all_of(labels.begin(), labels.end(), is_iso_date)) return labels;
  for (const int months : {1, 3, 12, 2 * 12, 5 * 12, 10 * 12}) {
    std::set<std::string> periods;
    for (const std::string& date : labels) periods.insert(period_of(date, months));
    if (std::ssize(periods) > most) continue;
    for (double& code : codes) {
      if (std::isnan(code)) continue;
      const auto period = periods.find(period_of(labels[static_cast<limpid::Index>(code)], months));
      code = static_cast<double>(std::distance(periods.begin(), period));
    }
    return {periods.begin(), periods.end()};
  }
  return labels;
}

}  // namespace explain
