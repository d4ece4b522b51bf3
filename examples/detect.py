"""Prints the boxes that a Darknet YOLOv3 finds in a picture. It needs NumPy and Pillow.

hone compile yolov3.cfg --weights yolov3.weights -o model.so --python-loader
python3 detect.py model_loader.py yolov3.cfg dog.jpg
"""

import argparse
import re
import runpy
from pathlib import Path

import numpy as np
from PIL import Image

GREY = (128, 128, 128)
MOST_OVERLAP = 0.45


def anchors_of(config: Path) -> list[np.ndarray]:
    """For each yolo layer, its anchors' widths and heights in the network's pixels."""
    text = re.sub(r"[#;].*|[ \t]", "", config.read_text(encoding="utf-8-sig"))
    layers = []
    for section in text.split("[yolo]")[1:]:
        settings = dict(re.findall(r"(\w+)=(.*)", section.split("[")[0]))
        sizes = np.array(settings["anchors"].split(","), float).reshape(-1, 2)
        layers.append(sizes[np.array(settings["mask"].split(","), int)] if "mask" in settings else sizes)
    return layers


def decode(output: np.ndarray, anchors: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each box's corners in the network's pixels, and its score for each class."""
    _, _, rows, columns = output.shape
    fields = output.reshape(len(anchors), -1, rows, columns).transpose(2, 3, 0, 1)
    cells = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1)[:, :, None]
    centres = (cells + fields[..., :2]) * size / (columns, rows)
    halves = np.exp(fields[..., 2:4]) * anchors / 2
    corners = np.concatenate([centres - halves, centres + halves], -1)
    scores = fields[..., 4:5] * fields[..., 5:]
    return corners.reshape(-1, 4), scores.reshape(-1, scores.shape[-1])


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    shared = np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0))
    return float(shared / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("loader", help="the file that --python-loader wrote")
    parser.add_argument("config", type=Path)
    parser.add_argument("picture")
    parser.add_argument("--threshold", type=float, default=0.5)
    options = parser.parse_args()
    model = runpy.run_path(options.loader)["Model"]()

    # As in Darknet, the picture keeps its proportions, in the middle of a grey ground.
    size = np.array(model.inputs[0]["shape"][:1:-1])
    picture = Image.open(options.picture).convert("RGB")
    scale = min(size / picture.size)
    fitted = np.round(np.array(picture.size) * scale).astype(int)
    margin = (size - fitted) // 2
    ground = Image.new("RGB", tuple(size.tolist()), GREY)
    ground.paste(picture.resize(fitted.tolist(), Image.Resampling.BILINEAR), margin.tolist())
    outputs = model.run(np.asarray(ground).transpose(2, 0, 1)[None] / 255)

    heads = [decode(*head, size) for head in zip(outputs, anchors_of(options.config), strict=True)]
    corners, scores = (np.concatenate(part) for part in zip(*heads, strict=True))
    corners = (corners - np.tile(margin, 2)) / scale
    kept: list[tuple[int, np.ndarray]] = []
    for box, kind in sorted(np.argwhere(scores > options.threshold), key=lambda at: -scores[tuple(at)]):
        if all(kind != other or overlap(corners[box], better) <= MOST_OVERLAP for other, better in kept):
            kept.append((kind, corners[box]))
            left, top, right, bottom = corners[box]
            place = f"x {left:.0f} to {right:.0f}, y {top:.0f} to {bottom:.0f}"
            print(f"class {kind}: {scores[box, kind]:.0%} at {place}")


if __name__ == "__main__":
    main()
