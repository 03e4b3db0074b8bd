"""Prints the numbers that test_segments.cpp and test_intervals.cpp hold."""

import numpy as np
from scipy import stats
from sklearn import metrics

i = np.arange(300)
x0, x1, group = i * 37 % 101 / 101, i * 53 % 89 / 89, i % 7 // 3
p = 1 / (1 + np.exp(-(3 * x0 - 2 * x1 + 0.5 * group - 1)))
y = i * 71 % 97 / 97 < p
weights = 1 + i % 4

rows = group == 2
for w in (np.ones(rows.sum()), weights[rows]):
    truth, chance, decided = y[rows], p[rows], p[rows] > 0.4
    print(
        metrics.roc_auc_score(truth, chance, sample_weight=w),
        metrics.log_loss(truth, chance, sample_weight=w),
        np.average(chance, weights=w),
        np.average(truth, weights=w),
        np.average(decided, weights=w),
        metrics.recall_score(truth, decided, sample_weight=w),
        1 - metrics.recall_score(~truth, ~decided, sample_weight=w),
    )
print(stats.binomtest(int((p[rows] > 0.4).sum()), int(rows.sum())).proportion_ci(method="wilson"))
print(stats.ttest_ind(p[rows], p[group == 0], equal_var=False).confidence_interval())
print(stats.t.ppf(0.975, [2, 5, 30]), stats.norm.isf(0.025 / 20))
