"""Times awkward kinds of convolution, and recurrent layers, beside ONNX Runtime, untuned."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench import print_rows
from hone_library import TOLERANCE, Session, relative_error
from peers import PEER, bind_peer, open_peer
from timing import time_interleaved


class Convolution(NamedTuple):
    side: int
    inputs: int
    outputs: int
    taps: int
    stride: int
    dilation: int
    groups: int
    rank: int = 2
    op: str = "Conv"


# The fields of a Convolution.
LAYERS = {
    "groups of 4": (56, 128, 128, 3, 1, 1, 32),
    "groups of 8": (28, 104, 104, 3, 1, 1, 13),
    "groups of 8, stride 2": (56, 256, 256, 3, 2, 1, 32),
    "groups of 16": (14, 512, 512, 3, 1, 1, 32),
    "groups of 24": (28, 168, 168, 3, 1, 1, 7),
    "two groups, 5x5": (27, 96, 256, 5, 1, 1, 2),
    "dilated by 2": (28, 256, 256, 3, 1, 2, 1),
    "dilated by 12": (33, 256, 128, 3, 1, 12, 1),
    "stride 2": (56, 64, 128, 3, 2, 1, 1),
    "58 channels": (28, 58, 58, 1, 1, 1, 1),
    "255 filters": (26, 256, 255, 1, 1, 1, 1),
    "21 filters": (65, 256, 21, 1, 1, 1, 1),
    "3 filters": (128, 32, 3, 3, 1, 1, 1),
    "1 filter": (128, 32, 1, 3, 1, 1, 1),
    "5x5": (14, 32, 96, 5, 1, 1, 1),
    "depthwise, 58 channels": (28, 58, 58, 3, 1, 1, 58),
    "depthwise 5x5": (14, 480, 480, 5, 1, 1, 480),
    "depthwise 5x5, stride 2": (56, 144, 144, 5, 2, 1, 144),
    "depthwise 7x7": (28, 192, 192, 7, 1, 1, 192),
    "depthwise, multiplier 2": (56, 32, 64, 3, 1, 1, 32),
    "1-D, 3 taps": (1000, 256, 256, 3, 1, 1, 1, 1),
    "1-D, 7 taps, dilated by 3": (4000, 128, 128, 7, 1, 3, 1, 1),
    "1-D, 11 taps": (16000, 32, 32, 11, 1, 1, 1, 1),
    "1-D, stride 2": (2000, 256, 256, 3, 2, 1, 1, 1),
    "1-D, depthwise 31 taps": (500, 256, 256, 31, 1, 1, 256, 1),
    "3-D": (24, 32, 32, 3, 1, 1, 1, 3),
    "3-D, stride 2": (24, 32, 64, 3, 2, 1, 1, 3),
    "transposed 2x2": (32, 128, 64, 2, 2, 1, 1, 2, "ConvTranspose"),
    "transposed 3x3": (32, 128, 64, 3, 2, 1, 1, 2, "ConvTranspose"),
    "transposed 4x4, 3 filters": (64, 64, 3, 4, 2, 1, 1, 2, "ConvTranspose"),
    "transposed, depthwise": (32, 64, 64, 4, 2, 1, 64, 2, "ConvTranspose"),
    "transposed 1-D, stride 8": (200, 256, 128, 16, 8, 1, 1, 1, "ConvTranspose"),
    "transposed 3-D": (12, 64, 32, 2, 2, 1, 1, 3, "ConvTranspose"),
}
# Operator, gates, steps, batch, hidden size, directions.
RECURRENT = {
    "LSTM": ("LSTM", 4, 100, 1, 128, 1),
    "LSTM, both directions": ("LSTM", 4, 50, 1, 256, 2),
    "LSTM, batch of 8": ("LSTM", 4, 30, 8, 256, 1),
    "GRU": ("GRU", 3, 100, 1, 256, 1),
    "RNN": ("RNN", 1, 100, 1, 256, 1),
}
OUTER_CHANNELS = 8


def model_of(nodes, input_shape, weight_shapes, scale=1.0):
    random = np.random.default_rng(0)
    weights = [
        numpy_helper.from_array(scale * random.standard_normal(shape, np.float32), f"w{i}")
        for i, shape in enumerate(weight_shapes)
    ]
    image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, input_shape)
    result = helper.make_tensor_value_info("result", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "layer", [image], [result], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def convolution_model(layer):
    """The narrow convolutions around it give each engine's own layout to the layer's input and result."""
    side, inputs, outputs, taps, stride, dilation, groups, rank, op = layer
    is_transposed = op == "ConvTranspose"
    channels = (inputs, outputs // groups) if is_transposed else (outputs, inputs // groups)
    pad = (taps - stride + 1) // 2 if is_transposed else taps // 2 * dilation
    window = {"strides": [stride] * rank, "dilations": [dilation] * rank, "pads": [pad] * 2 * rank}
    nodes = [
        helper.make_node("Conv", ["image", "w0"], ["wide"]),
        helper.make_node(op, ["wide", "w1"], ["sums"], group=groups, **window),
        helper.make_node("Relu", ["sums"], ["active"]),
        helper.make_node("Conv", ["active", "w2"], ["result"]),
    ]
    ones = [1] * rank
    shapes = [(inputs, OUTER_CHANNELS, *ones), (*channels, *[taps] * rank), (OUTER_CHANNELS, outputs, *ones)]
    return model_of(nodes, [1, OUTER_CHANNELS, *[side] * rank], shapes)


def recurrent_model(op, gates, steps, batch, size, directions):
    direction = "forward" if directions == 1 else "bidirectional"
    node = helper.make_node(op, ["image", "w0", "w1"], ["result"], hidden_size=size, direction=direction)
    return model_of([node], [steps, batch, size], [(directions, gates * size, size)] * 2, 0.5 / size**0.5)


def layer_model(name):
    return (
        recurrent_model(*RECURRENT[name])
        if name in RECURRENT
        else convolution_model(Convolution(*LAYERS[name]))
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench layers", description=__doc__)
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="default: %(default)s")
    parser.add_argument("--only", default="", metavar="TEXT", help="the layers with this in their names")
    options = parser.parse_args()
    rows, worst = [], 0.0
    for name in filter(lambda name: options.only in name, [*LAYERS, *RECURRENT]):
        with tempfile.TemporaryDirectory() as folder:
            model, library = Path(folder) / "layer.onnx", Path(folder) / "layer.so"
            onnx.save(layer_model(name), model)
            subprocess.run(
                [options.hone, "compile", model, "-o", library], check=True, stdout=subprocess.DEVNULL
            )
            peer = open_peer(model, options.threads)
            image = np.random.default_rng(1).standard_normal(peer.get_inputs()[0].shape, np.float32)
            with Session(library, options.threads) as session:
                worst = max(
                    worst, relative_error(session.run([image])[0], peer.run(None, {"image": image})[0])
                )
                timings = time_interleaved(
                    {PEER: bind_peer(peer, image), "hone": session.bind([image])}, 3, 0.04
                )
        peer_ms, hone_ms = timings[PEER].median_ms, timings["hone"].median_ms
        rows.append([name, f"{peer_ms:.3f}", f"{hone_ms:.3f}", f"{peer_ms / hone_ms:.2f}x"])
    print_rows(["Layer", "ONNX Runtime, ms", "Hone, ms", "Speed"], rows)
    print(f"\nLargest error: {worst:.1e}")
    return 1 if worst > TOLERANCE else 0


if __name__ == "__main__":
    sys.exit(main())
