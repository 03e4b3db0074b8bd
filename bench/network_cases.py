"""One input of `bench/run networks`: how each peer explains it, and how the judge hides its parts.

An explanation is one number for each part, which is a word or a pixel.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
import shap
from lime.lime_image import LimeImageExplainer
from lime.lime_text import LimeTextExplainer
from network_inputs import SIDE, PictureNetwork, SentimentNetwork
from scipy.ndimage import uniform_filter

MASK = "[MASK]"
BLUR = 128  # The side of the box, as in the example of shap's manual for ImageNet.
PIXEL_STEPS = 20
RANDOM_SQUARE = 16  # Single pixels in a random order would be noise, which harms a network more than any region does.


class TextCase:
    def __init__(self, network: SentimentNetwork, text: str) -> None:
        self.network, self.input = network, text
        self.words = [match.span() for match in re.finditer(r"\w+", text)]
        self.steps = len(self.words)
        self.top = int(network([text]).argmax())

    def showing(self, shown: np.ndarray) -> str:
        flags = iter(shown)
        return re.sub(r"\w+", lambda word: word[0] if next(flags) else MASK, self.input)

    def chances(self, coalitions: list[np.ndarray]) -> np.ndarray:
        return self.network([self.showing(shown) for shown in coalitions])[:, self.top]

    def by_part(self, starts: Iterable[int], values: Iterable[float]) -> np.ndarray:
        """Gives each word the values of the tokens that start in it."""
        tokens = list(zip(starts, values, strict=True))
        return np.array([sum(value for at, value in tokens if start <= at < end) for start, end in self.words])

    def shap(self, calls: int) -> np.ndarray:
        explainer = shap.PartitionExplainer(self.network, shap.maskers.Text(self.network.tokenizer))
        values = explainer([self.input], max_evals=calls, silent=True).values[0, 1:-1, self.top]
        spans = self.network.tokenizer(self.input, return_offsets_mapping=True)["offset_mapping"][1:-1]
        return self.by_part((start for start, _ in spans), values)

    def lime(self, calls: int) -> np.ndarray:
        explainer = LimeTextExplainer(bow=False, mask_string=MASK, random_state=0)
        found = explainer.explain_instance(
            self.input, self.network, labels=[self.top], num_features=len(self.words), num_samples=calls
        )
        tokens, weights = zip(*found.local_exp[self.top], strict=True)
        return self.by_part((found.domain_mapper.indexed_string.string_position(k)[0] for k in tokens), weights)

    def random(self, generator: np.random.Generator) -> np.ndarray:
        return generator.random(len(self.words))


class PictureCase:
    steps = PIXEL_STEPS

    def __init__(self, network: PictureNetwork, picture: np.ndarray) -> None:
        self.network, self.input = network, picture
        self.fill = uniform_filter(picture, (BLUR, BLUR, 1), mode="mirror")
        self.top = int(network([picture]).argmax())

    def chances(self, coalitions: list[np.ndarray]) -> np.ndarray:
        pictures = [np.where(shown.reshape(SIDE, SIDE, 1), self.input, self.fill) for shown in coalitions]
        return self.network(pictures)[:, self.top]

    @staticmethod
    def by_part(segments: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Spreads each segment's value evenly over its pixels, as shap does itself."""
        segments = segments.ravel()
        return values[segments] / np.bincount(segments)[segments]

    def shap(self, calls: int) -> np.ndarray:
        explainer = shap.PartitionExplainer(self.network, shap.maskers.Image(self.fill))
        found = explainer(self.input[None], max_evals=calls, batch_size=50, outputs=[self.top], silent=True)
        return found.values[0, ..., 0].sum(axis=2).ravel()

    def lime(self, calls: int) -> np.ndarray:
        found = LimeImageExplainer(random_state=0).explain_instance(
            self.input, self.network, labels=[self.top], top_labels=None, hide_color=self.fill, num_samples=calls
        )
        return self.by_part(found.segments, np.array([weight for _, weight in sorted(found.local_exp[self.top])]))

    def random(self, generator: np.random.Generator) -> np.ndarray:
        squares = generator.random((SIDE // RANDOM_SQUARE, SIDE // RANDOM_SQUARE))
        return np.kron(squares, np.ones((RANDOM_SQUARE, RANDOM_SQUARE))).ravel()


Case = TextCase | PictureCase


def areas(case: Case, values: np.ndarray) -> list[float]:
    """Returns the mean probability of the case's class while the parts are hidden, and shown, from the highest down."""
    ranks = np.argsort(np.argsort(-values, kind="stable"))
    leading = [ranks < round(step * len(ranks) / case.steps) for step in range(case.steps + 1)]
    curves = case.chances([~parts for parts in leading]), case.chances(leading)
    return [float(np.trapezoid(curve) / case.steps) for curve in curves]
