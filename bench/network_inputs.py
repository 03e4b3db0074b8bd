"""The texts and the photographs of `bench/run networks`, and the two networks as the peers and the judge call them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import skimage
import transformers
from matplotlib import cbook
from PIL import Image, ImageOps
from scipy.special import softmax
from sklearn.datasets import load_sample_image

# A language model wrote these for the benchmark, before any method had run.
TEXTS = [
    "The plot is thin and the jokes are old, but the two leads are so charming that I left the cinema smiling.",
    "I wanted to love this novel, yet the middle drags for two hundred pages and the ending explains nothing at all.",
    "Our room was spotless, the breakfast was generous, and the staff went out of their way to find us a taxi at dawn.",
    "The battery died after three weeks, support never answered my messages, and the refund took two months to arrive.",
    "It is not a perfect album, and a few songs run too long, but the best moments are among the most beautiful "
    "that the band has ever recorded.",
    "Despite a lavish budget and a famous cast, the film feels lifeless, as though nobody involved had read the script "
    "before the cameras started rolling.",
    "We waited an hour for a table, and then the soup came cold, though the waiter did apologise politely.",
    "A quiet, patient documentary that trusts its audience and rewards them with a final scene of astonishing warmth.",
    "The update was supposed to make the app faster, but now it crashes whenever I open a photo, and the new menus "
    "hide every feature that I used to rely on each day.",
    "I expected a dull lecture about bridges and instead got a funny, clear and surprisingly moving story about the "
    "people who built them, which my children still talk about.",
]

SIDE = 224


def photographs() -> dict[str, np.ndarray]:
    """Returns the middle square of each, with rows, columns and channels from 0 to 1."""
    names = ["astronaut", "camera", "chelsea", "clock", "coffee", "coins", "rocket"]
    pictures = {name: Image.fromarray(getattr(skimage.data, name)()) for name in names}
    pictures |= {name: Image.fromarray(load_sample_image(f"{name}.jpg")) for name in ("china", "flower")}
    pictures["hopper"] = Image.open(str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))
    return {name: np.asarray(ImageOps.fit(one.convert("RGB"), (SIDE, SIDE))) / 255 for name, one in pictures.items()}


class Network:
    """Gives the probabilities of the classes on one thread, and counts the inputs that it is given."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options)
        self.calls = 0

    def run(self, **inputs: np.ndarray) -> np.ndarray:
        logits = self._session.run(None, inputs)[0]
        self.calls += len(logits)
        return softmax(logits.astype(np.float64), axis=1)


class PictureNetwork(Network):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "pictures.onnx")

    def __call__(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        return np.vstack([self.run(pixels=one.transpose(2, 0, 1)[None].astype(np.float32)) for one in pictures])


class SentimentNetwork(Network):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "sentiment.onnx")
        pieces = (folder / "vocabulary.txt").read_text(encoding="utf-8").split("\n")[:-1]
        self.tokenizer = transformers.BertTokenizer(vocab={piece: k for k, piece in enumerate(pieces)})

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        size = 16
        batches = (list(map(str, texts[first : first + size])) for first in range(0, len(texts), size))
        encoded = (self.tokenizer(batch, padding=True, return_tensors="np") for batch in batches)
        return np.vstack([self.run(input_ids=e["input_ids"], attention_mask=e["attention_mask"]) for e in encoded])
