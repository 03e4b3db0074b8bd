"""Prints the numbers that test_periods.cpp holds from scipy."""

from scipy import stats

print(stats.chi2_contingency([[50, 30, 20], [60, 40, 100]]).pvalue)
# The last two of these categories are too rare alone, and are tested as one.
print(stats.chi2_contingency([[50, 43, 4 + 3], [90, 95, 8 + 7]]).pvalue)
for x, freedom in [(0.3, 1), (7.5, 2), (20, 9), (2100, 2000)]:
    print(x, freedom, stats.chi2.sf(x, freedom))
