"""Exports a network beyond the usual six: other_networks.py NAME[-BATCH] OUTPUT.onnx.

NAME is any of torchvision's classifiers, with seeded weights, or timm's name for trained ones, as in
resnet50.a1_in1k.
"""

import sys

import timm
import torch
import torchvision

from networks import seed_weights

if __name__ == "__main__":
    name, _, batch = sys.argv[1].partition("-")
    torch.manual_seed(0)
    image = torch.randn(int(batch or 1), 3, 224, 224)
    if "." in name:
        network = timm.create_model(name, pretrained=True).eval()
    else:
        network = torchvision.models.get_model(name).eval()
        seed_weights(network, image)
    torch.onnx.export(network, (image,), sys.argv[2], input_names=["image"], verbose=False)
