"""Fetches two pretrained networks from Hugging Face, and converts them to ONNX for the programs in this folder.

    pip install -r examples/networks/requirements.txt
    python examples/networks/fetch.py FOLDER

It writes 315 MB. Both networks are under the Apache License 2.0.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import timm
import torch
import transformers

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
PICTURES = "timm/resnet18.a1_in1k"


class Standardised(torch.nn.Module):
    """Takes planes of red, green and blue from 0 to 1, and gives the network what it saw in training."""

    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network
        self.mean = torch.tensor(network.pretrained_cfg["mean"]).view(3, 1, 1)
        self.spread = torch.tensor(network.pretrained_cfg["std"]).view(3, 1, 1)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.network((pixels - self.mean) / self.spread)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def export(network: torch.nn.Module, path: Path, inputs: dict[str, torch.Tensor], open_axes: dict[int, str]) -> None:
    torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["logits"],
        dynamic_shapes=[open_axes] * len(inputs),
        external_data=False,
        verbose=False,
    )


def fetch_sentiment(folder: Path) -> None:
    """The network takes the numbers of a text's tokens, and a mask that is 0 for padding."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SENTIMENT)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(SENTIMENT)
    batch = tokenizer(["Two texts of different lengths.", "Padded."], padding=True, return_tensors="pt")
    inputs = {name: batch[name] for name in ("input_ids", "attention_mask")}
    export(network, folder / "sentiment.onnx", inputs, {0: "batch", 1: "length"})
    write_lines(folder / "vocabulary.txt", tokenizer.convert_ids_to_tokens(range(tokenizer.vocab_size)))
    write_lines(folder / "sentiment_classes.txt", (network.config.id2label[k].lower() for k in (0, 1)))


def fetch_pictures(folder: Path) -> None:
    resnet = timm.create_model(f"hf-hub:{PICTURES}", pretrained=True)
    inputs = {"pixels": torch.rand(2, *resnet.pretrained_cfg["input_size"])}
    export(Standardised(resnet), folder / "pictures.onnx", inputs, {0: "batch"})
    imagenet = timm.data.ImageNetInfo()
    names = [imagenet.index_to_description(k) for k in range(resnet.num_classes)]
    # A class has several names, of which the first will do unless another class shares it.
    firsts = [name.split(",")[0] for name in names]
    labels = (name if firsts.count(name) == 1 else f"{name} ({k})" for k, name in enumerate(firsts))
    write_lines(folder / "picture_classes.txt", labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    target = parser.parse_args().folder
    target.mkdir(parents=True, exist_ok=True)
    fetch_pictures(target)
    fetch_sentiment(target)
