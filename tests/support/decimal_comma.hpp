#pragma once
#include <clocale>
#include <locale>
#include <string>

/// Gives streams a decimal comma while it lives, and C's functions too where the system has a German locale.
class DecimalComma {
 public:
  DecimalComma() {
    std::locale::global(std::locale(std::locale::classic(), new Marks));
    static_cast<void>(std::setlocale(LC_ALL, "de_DE.UTF-8"));  // NOLINT(concurrency-mt-unsafe)
  }
  DecimalComma(const DecimalComma&) = delete;
  DecimalComma& operator=(const DecimalComma&) = delete;
  ~DecimalComma() { std::locale::global(std::locale::classic()); }

 private:
  struct Marks : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
};
