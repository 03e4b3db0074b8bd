"""Deletion and insertion areas of limpid, shap and lime on two pretrained networks. See bench/README.md."""

from __future__ import annotations

import argparse
import hashlib
import json
import subprocess
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import numpy as np
from harness import BUILD, ROOT, print_head, print_row, print_setting, quiet
from network_cases import Case, PictureCase, TextCase, areas
from network_inputs import TEXTS, PictureNetwork, SentimentNetwork, photographs

LIMPID_CALLS = 250
SHAP_CALLS = 500
LIME_CALLS = 1000
RANDOM_ORDERS = 3
LIMPID_METHODS = ("partition_shap", "kernel_shap")

Score = list[float]  # The calls, the deletion area and the insertion area.


def score_of_limpid(case: Case, method: str, folder: Path) -> Score:
    request: dict[str, object] = {"folder": str(folder), "method": method, "calls": LIMPID_CALLS, "class": case.top}
    if isinstance(case, TextCase):
        request["text"] = case.input
    else:
        planes = {"picture": case.input, "fill": case.fill}
        request |= {key: pixels.transpose(2, 0, 1).ravel().tolist() for key, pixels in planes.items()}
    reply = json.loads(subprocess.check_output([BUILD / "bench_networks"], input=json.dumps(request), text=True))
    values = case.by_part(np.array(reply["parts"]), np.array(reply["values"]))
    # Of two classes, limpid explains the second.
    is_reversed = isinstance(case, TextCase) and case.top == 0
    return [reply["calls"], *areas(case, -values if is_reversed else values)]


def score_of_peer(case: Case, explain: Callable[[int], np.ndarray], budget: int) -> Score:
    before = case.network.calls
    np.random.seed(0)  # shap breaks ties with NumPy's global generator.
    with quiet():
        values = explain(budget)
    return [case.network.calls - before, *areas(case, values)]


def score_of_chance(case: Case) -> Score:
    generator = np.random.default_rng(0)
    return [0, *np.mean([areas(case, case.random(generator)) for _ in range(RANDOM_ORDERS)], axis=0)]


def cached(case: Case, package: str, budget: int, score: Callable[[], Score]) -> Score:
    """The peers take ten minutes, so their scores are kept for as long as the input and the version stay."""
    digest = hashlib.sha256(np.asarray(case.input).tobytes()).hexdigest()[:16]
    path = BUILD / "network_scores" / f"{package}-{metadata.version(package)}-{budget}-{digest}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(score()))
    return json.loads(path.read_text())


def scores_of_others(case: Case) -> dict[str, Score]:
    return {
        "shap, Partition": cached(case, "shap", SHAP_CALLS, lambda: score_of_peer(case, case.shap, SHAP_CALLS)),
        "lime": cached(case, "lime", LIME_CALLS, lambda: score_of_peer(case, case.lime, LIME_CALLS)),
        "A random order": cached(case, "numpy", RANDOM_ORDERS, lambda: score_of_chance(case)),
    }


def lead(gains: np.ndarray) -> str:
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return f"{gains.mean():+.3f} ± {error:.3f}, {(gains > 0).sum()} of {len(gains)}"


def compare(network: str, cases: list[Case], folder: Path) -> None:
    methods = {
        f"limpid, `{method}`": np.array([score_of_limpid(case, method, folder) for case in cases])
        for method in LIMPID_METHODS
    }
    ours = next(iter(methods.values()))
    others = [scores_of_others(case) for case in cases]
    methods |= {name: np.array([one[name] for one in others]) for name in others[0]}
    for name, scores in methods.items():
        calls, deletion, insertion = scores.mean(axis=0)
        leads = ["", ""] if scores is ours else [lead(scores[:, 1] - ours[:, 1]), lead(ours[:, 2] - scores[:, 2])]
        print_row([network, name, f"{calls:,.0f}", f"{deletion:.3f}", f"{insertion:.3f}", *leads])


def cases_of(network: str, folder: Path) -> list[Case]:
    if network == "DistilBERT":
        sentiment = SentimentNetwork(folder)
        return [TextCase(sentiment, text) for text in TEXTS]
    resnet = PictureNetwork(folder)
    return [PictureCase(resnet, picture) for picture in photographs().values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=BUILD / "networks", help="of the networks; filled if missing")
    parser.add_argument("--only", choices=["DistilBERT", "ResNet-18"])
    options = parser.parse_args()
    if not (options.folder / "sentiment_classes.txt").exists():
        fetch = ROOT / "examples" / "networks" / "fetch.py"
        subprocess.run([sys.executable, fetch, options.folder], stdout=sys.stderr, check=True)
    print_setting("onnxruntime")
    print_head(["Network", "Method", "Calls", "Deletion", "Insertion", "The first row's lead: deletion", "Insertion"])
    for network in [options.only] if options.only else ["DistilBERT", "ResNet-18"]:
        compare(network, cases_of(network, options.folder), options.folder)


if __name__ == "__main__":
    main()
