"""The trained ResNet-50 and the inputs of the int8 benchmark. As a program, it exports that network."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from native_peers import DARKNET_FILES

MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# Photographs that come with scikit-image and with Darknet. None is in both lists.
CALIBRATION_PHOTOS = ["astronaut.png", "coffee.png", "rocket.jpg", "dog.jpg", "giraffe.jpg"]
TEST_PHOTOS = [
    "chelsea.png",
    "motorcycle_left.png",
    "camera.png",
    "coins.png",
    "eagle.jpg",
    "horses.jpg",
    "kite.jpg",
    "person.jpg",
]


def crops(photos: list[str], each: int, side: int = 224) -> np.ndarray:
    """Seeded squares of half of a photograph's shorter side or more, half of them mirrored; from 0 to 1."""
    import skimage

    random, images = np.random.default_rng(0), []
    for name in photos:
        folders = (Path(skimage.__file__).with_name("data"), DARKNET_FILES / "data")
        photo = Image.open(next(folder / name for folder in folders if (folder / name).exists())).convert(
            "RGB"
        )
        for number in range(each):
            size = min(photo.size) * random.uniform(0.5, 1)
            left, top = (random.uniform(0, extent - size) for extent in photo.size)
            crop = np.asarray(
                photo.resize((side, side), Image.Resampling.BICUBIC, (left, top, left + size, top + size))
            )
            images.append((crop[:, ::-1] if number % 2 else crop).transpose(2, 0, 1)[None] / 255)
    return np.array(images, np.float32)


def normalised(images: np.ndarray) -> np.ndarray:
    return ((images - MEAN[:, None, None]) / DEVIATION[:, None, None]).astype(np.float32)


def token_samples(count: int, length: int = 128) -> dict[str, np.ndarray]:
    ids = np.random.default_rng(0).integers(1000, 20000, (count, 1, length))
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}


if __name__ == "__main__":
    import timm
    import torch

    network = timm.create_model("hf_hub:timm/resnet50.a1_in1k", pretrained=True).eval()
    torch.onnx.export(
        network, (torch.randn(1, 3, 224, 224),), sys.argv[2], input_names=["image"], verbose=False
    )
