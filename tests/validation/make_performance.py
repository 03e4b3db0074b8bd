"""Writes performance.json: rows with ties and weights, and the figures of scikit-learn, SciPy and NumPy for them."""

import json
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

random = np.random.default_rng(1)
ROWS = 100
weights = random.integers(1, 5, ROWS)


def two_classes():
    p = random.uniform(0.03, 0.97, ROWS).round(1).clip(0.05, 0.95)
    y = (random.uniform(size=ROWS) < p**2).astype(int)
    w = {"sample_weight": weights}
    fpr, tpr, thresholds = metrics.roc_curve(y, p, drop_intermediate=False, **w)
    share = np.full(ROWS, np.average(y, weights=weights))
    # DeLong's variance, without weights, from all pairs.
    wins = (np.sign(p[y == 1][:, None] - p[y == 0]) + 1) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    given = p > 0.3
    recall = stats.binomtest(int((given & (y == 1)).sum()), int(y.sum())).proportion_ci(method="wilson")
    return {
        "p": p,
        "y": y,
        "roc": np.column_stack([fpr, tpr, thresholds])[1:],
        "figures": [
            metrics.roc_auc_score(y, p, **w),
            np.abs(tpr - fpr).max(),
            metrics.average_precision_score(y, p, **w),
            metrics.average_precision_score(1 - y, -p, **w),
            metrics.precision_score(y, given, **w),
            metrics.recall_score(y, given, **w),
            metrics.recall_score(y, given, pos_label=0, **w),
            metrics.precision_score(y, given, pos_label=0, **w),
        ],
        "confusion": metrics.confusion_matrix(y, given, **w),
        "constant": [
            metrics.accuracy_score(y, share > 0.5, **w),
            0.5,
            metrics.log_loss(y, share, **w),
            metrics.brier_score_loss(y, share, **w),
        ],
        "auc_error": np.sqrt(variance),
        "recall_ends": [recall.low, recall.high],
    }


def three_classes():
    p = random.dirichlet([1, 1, 1], ROWS).round(6)
    p[:, 2] = (1 - p[:, 0] - p[:, 1]).round(6)
    y = np.array([random.choice(3, p=row / row.sum()) for row in p])
    w = {"sample_weight": weights}
    shares = np.tile(np.bincount(y, weights) / weights.sum(), (ROWS, 1))
    return {
        "p": p,
        "y": y,
        "aucs": metrics.roc_auc_score(y, p, multi_class="ovr", average=None, **w),
        "precisions": metrics.precision_score(y, p.argmax(1), average=None, **w),
        "confusion": metrics.confusion_matrix(y, p.argmax(1), **w),
        "constant_brier": metrics.brier_score_loss(y, shares, **w),
        "calibration": np.column_stack(calibration_curve(y == 2, p[:, 2], n_bins=10, strategy="quantile")),
    }


def amounts():
    p = random.normal(10, 3, ROWS).round(3)
    y = (p + random.exponential(2, ROWS) - 1).round(3)
    w = {"sample_weight": weights}
    mean = np.full(ROWS, np.average(y, weights=weights))
    top = np.argsort(p)[-10:]
    return {
        "p": p,
        "y": y,
        "figures": [
            metrics.root_mean_squared_error(y, p, **w),
            metrics.mean_absolute_error(y, p, **w),
            metrics.r2_score(y, p, **w),
            np.average(y - p, weights=weights),
            metrics.mean_squared_error(y, mean, **w),
            metrics.mean_absolute_error(y, mean, **w),
        ],
        "quantiles": np.quantile(y - p, [0.05, 0.25, 0.5, 0.75, 0.95], weights=weights, method="inverted_cdf"),
        "histogram": np.histogram(y - p, bins=9)[0] / ROWS,
        "top_band": [p[top].mean(), y[top].mean(), *np.quantile((y - p)[top], [0.1, 0.9], method="inverted_cdf")],
        "bias_ends": list(stats.ttest_1samp(y - p, 0).confidence_interval()),
    }


def survival():
    risk = random.integers(0, 2, ROWS)
    event, end = np.ceil(random.exponential(8 / (1 + 2 * risk))), random.integers(1, 12, ROWS)
    time, is_seen = np.minimum(event, end), event <= end
    horizon = np.quantile(time[is_seen], 0.5, weights=weights[is_seen], method="inverted_cdf")

    def share_with_event(rows):
        data = stats.CensoredData.right_censored(time[rows].repeat(weights[rows]), ~is_seen[rows].repeat(weights[rows]))
        return float(stats.ecdf(data).cdf.evaluate(horizon))

    figures = [horizon, share_with_event(risk == 0), share_with_event(risk == 1)]
    return {"p": risk, "y": np.where(is_seen, time, -time), "figures": figures}


cases = {"weights": weights, "two": two_classes(), "three": three_classes(), "amounts": amounts(), "lives": survival()}
text = json.dumps(cases, default=lambda numbers: numbers.tolist(), separators=(",", ":"))
Path(__file__).with_name("performance.json").write_text(text + "\n")
