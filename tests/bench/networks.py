"""Exports a benchmark network with seeded weights: networks.py NAME OUTPUT.onnx."""

import sys
from collections.abc import Callable

import timm
import torch
import torchvision
from torch import Tensor, nn

from yolov3 import YoloV3

# How to build each network, and the side of its input image.
NETWORKS: dict[str, tuple[Callable[[], nn.Module], int]] = {
    "resnet18": (torchvision.models.resnet18, 224),
    "resnet50v2": (lambda: timm.create_model("resnetv2_50"), 224),
    "vgg16": (torchvision.models.vgg16, 224),
    "squeezenet1_1": (torchvision.models.squeezenet1_1, 224),
    "mobilenetv2": (torchvision.models.mobilenet_v2, 224),
    "yolov3": (lambda: YoloV3(416), 416),
}


def fit_statistics(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    """Gives a batch norm uneven statistics of its input's scale.

    Exact statistics would make a random network chaotic: rounding errors would grow at every layer.
    """
    power = inputs[0].square().mean()
    norm.running_mean.normal_(0, 0.2).mul_(power.sqrt())
    norm.running_var.uniform_(0.75, 1.5).mul_(power)


@torch.no_grad()
def seed_weights(network: nn.Module, image: Tensor) -> None:
    hooks = []
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
        elif isinstance(layer, nn.BatchNorm2d):
            layer.weight.uniform_(0.5, 1.25)
            hooks.append(layer.register_forward_pre_hook(fit_statistics))
        else:
            continue
        if layer.bias is not None:
            layer.bias.normal_(0, 0.1)
    network(image)
    for hook in hooks:
        hook.remove()


def seeded_network(name: str) -> tuple[nn.Module, Tensor]:
    build, side = NETWORKS[name]
    torch.manual_seed(0)
    network, image = build().eval(), torch.randn(1, 3, side, side)
    seed_weights(network, image)
    return network, image


if __name__ == "__main__":
    network, image = seeded_network(sys.argv[1])
    torch.onnx.export(network, (image,), sys.argv[2], input_names=["image"], verbose=False)
