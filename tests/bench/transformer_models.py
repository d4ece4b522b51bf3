"""Fetches or exports a pretrained model with open dimensions: transformer_models.py NAME OUTPUT.onnx."""

import shutil
import sys
from collections.abc import Callable

import huggingface_hub
import torch
import torchvision
import transformers
from torch import Tensor, nn

from networks import seed_weights


class Logits(nn.Module):
    """Gives a Hugging Face model plain tensors as its inputs and output."""

    def __init__(self, model: nn.Module, input_names: list[str]) -> None:
        super().__init__()
        self.model, self.input_names = model, input_names

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.model(**dict(zip(self.input_names, inputs, strict=True))).logits


def export(network: nn.Module, inputs: dict[str, Tensor], open_axes: dict[int, str], path: str) -> None:
    shapes = torch.export.ShapesCollection()
    dimensions = {axis: torch.export.Dim(name) for axis, name in open_axes.items()}
    for example in inputs.values():
        shapes[example] = dimensions
    torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["logits"],
        dynamic_shapes=shapes,
        verbose=False,
    )


def minilm(path: str) -> None:
    shutil.copyfile(huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path)


def vit(path: str) -> None:
    model = transformers.AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
    inputs = {"pixel_values": torch.randn(2, 3, 224, 224)}
    export(Logits(model, list(inputs)), inputs, {0: "batch"}, path)


def distilgpt2(path: str) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2", use_cache=False)
    inputs = {
        "input_ids": torch.randint(1000, (2, 16)),
        "attention_mask": torch.ones(2, 16, dtype=torch.int64),
    }
    export(Logits(model, list(inputs)), inputs, {0: "batch", 1: "tokens"}, path)


def resnet50(path: str) -> None:
    network, images = torchvision.models.resnet50().eval(), torch.randn(2, 3, 224, 224)
    seed_weights(network, images)
    export(network, {"image": images}, {0: "batch"}, path)


MODELS: dict[str, Callable[[str], None]] = {
    make.__name__: make for make in [minilm, vit, distilgpt2, resnet50]
}

if __name__ == "__main__":
    torch.manual_seed(0)
    MODELS[sys.argv[1]](sys.argv[2])
