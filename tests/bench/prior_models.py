"""Exports a family that the cost models' prior learns from: prior_models.py NAME OUTPUT.onnx.

Only the shapes matter, so the weights are random and repeated blocks are few.
None is among field_models.py's.
"""

import sys

import timm
import torch
import torchvision
from torch import nn


def image_network(make, side=224, batch=1):
    return lambda: (make(), torch.randn(batch, 3, side, side))


def temporal_network():
    widths, layers = (40, 96, 96, 192, 192, 320), []
    for i, (taps, stride, dilation) in enumerate(((5, 2, 1), (3, 1, 4), (9, 1, 1), (1, 1, 1), (4, 2, 1))):
        layers += [nn.Conv1d(widths[i], widths[i + 1], taps, stride, taps // 2, dilation), nn.PReLU()]
    return nn.Sequential(*layers, nn.Conv1d(320, 320, 15, groups=320)), torch.randn(1, 40, 900)


def perceptron(rows):
    widths = (512, 2048, 640, 1000, 256, 3000)
    layers = [
        layer for a, b in zip(widths, widths[1:], strict=False) for layer in (nn.Linear(a, b), nn.GELU())
    ]
    return lambda: (nn.Sequential(*layers, nn.LayerNorm(3000), nn.Softmax(-1)), torch.randn(rows, 512))


def generator():
    layers = []
    for width in (192, 96, 48):
        layers += [nn.ConvTranspose2d(width, width // 2, 4, 2, 1), nn.GroupNorm(8, width // 2), nn.SiLU()]
    return nn.Sequential(*layers, nn.Conv2d(24, 3, 7, padding=3), nn.Tanh()), torch.randn(1, 192, 12, 12)


def video_network():
    layers = []
    for before, after, taps in ((3, 24, (1, 5, 5)), (24, 48, (3, 1, 1)), (48, 48, 3), (48, 96, (1, 3, 3))):
        layers += [nn.Conv3d(before, after, taps, padding="same"), nn.ReLU()]
    return nn.Sequential(*layers, nn.MaxPool3d(2)), torch.randn(1, 3, 8, 36, 36)


FAMILIES = {
    "mobilenet_v3": image_network(torchvision.models.mobilenet_v3_large),
    "shufflenet": image_network(torchvision.models.shufflenet_v2_x1_0, 160, batch=3),
    "googlenet": image_network(lambda: torchvision.models.googlenet(aux_logits=False, init_weights=False)),
    "regnet": image_network(torchvision.models.regnet_x_800mf),
    "resnet": image_network(lambda: timm.create_model("resnet14t"), 192),
    "convnext": image_network(lambda: timm.create_model("convnext_tiny", depths=(1, 1, 1, 1)), 160),
    "vit": image_network(lambda: timm.create_model("vit_small_patch16_224", depth=1)),
    "swin": image_network(lambda: timm.create_model("swin_tiny_patch4_window7_224", depths=(1, 1, 1, 1))),
    "temporal": temporal_network,
    "perceptron_1": perceptron(1),
    "perceptron_40": perceptron(40),
    "generator": generator,
    "video": video_network,
}

if __name__ == "__main__":
    torch.manual_seed(0)
    network, example = FAMILIES[sys.argv[1]]()
    torch.onnx.export(network.eval(), (example,), sys.argv[2], dynamo=False)
