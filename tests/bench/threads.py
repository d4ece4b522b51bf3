"""Times Hone and ONNX Runtime where threads are hard to use: small models, too many threads, busy cores."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench import print_rows
from hone_library import Session
from model_cache import exported_model
from oracle import with_weights
from peers import PEER, bind_peer, open_peer
from timing import time_interleaved

SMALL_LAYERS, SMALL_SHAPE = 50, (1, 32, 14, 14)


def small_model(file):
    """Each layer is some microseconds of work."""
    random, nodes, weights, last = np.random.default_rng(0), [], [], "image"
    for i in range(SMALL_LAYERS):
        filters = random.standard_normal((SMALL_SHAPE[1], SMALL_SHAPE[1], 1, 1), np.float32) / 4
        weights.append(numpy_helper.from_array(filters, f"w{i}"))
        nodes.append(helper.make_node("Conv", [last, f"w{i}"], [f"sums{i}"]))
        nodes.append(helper.make_node("Relu", [f"sums{i}"], [last := f"layer{i}"]))
    image, result = (
        helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, SMALL_SHAPE) for n in ("image", last)
    )
    graph = helper.make_graph(nodes, "small", [image], [result], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), file)
    return file


def towers_model(file):
    """Four independent towers of six small layers."""
    names = [(tower, layer) for tower in "abcd" for layer in range(6)]
    layers = " ".join(
        f"{t}{i}s = MatMul({f'{t}{i - 1}' if i else 'image'}, {t}{i}w) {t}{i} = Relu({t}{i}s)"
        for t, i in names
    )
    graph = f"g (float[8,128] image) => (float[8,512] y) {{ {layers} y = Concat<axis = 1>(a5, b5, c5, d5) }}"
    onnx.save(with_weights(graph, **{f"{t}{i}w": (128, 128) for t, i in names}), file)
    return file


def two_directions_model(file):
    graph = """g (float[200,1,32] image) => (float[200,2,1,64] y)
               { y = LSTM<hidden_size = 64, direction = "bidirectional">(image, w, r) }"""
    onnx.save(with_weights(graph, w=(2, 256, 32), r=(2, 256, 64)), file)
    return file


def time_both(model, library, threads, rivals):
    peer = open_peer(model, threads)
    image = np.random.default_rng(0).standard_normal(peer.get_inputs()[0].shape, np.float32)
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(rivals)]
    try:
        with Session(library, threads) as session:
            timings = time_interleaved({PEER: bind_peer(peer, image), "hone": session.bind([image])}, 3, 0.2)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    return [f"{timings[engine].mean_ms:.3f}" for engine in (PEER, "hone")]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench threads", description=__doc__)
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for model in (
            small_model(Path(folder) / "small.onnx"),
            towers_model(Path(folder) / "towers.onnx"),
            two_directions_model(Path(folder) / "two_directions.onnx"),
            exported_model("mobilenetv2", options.models),
        ):
            library = Path(folder) / f"{model.stem}.so"
            subprocess.run(
                [options.hone, "compile", model, "-o", library], check=True, stdout=subprocess.DEVNULL
            )
            for threads, rivals in ((1, 0), (cores, 0), (4 * cores, 0), (cores, 1), (cores, cores)):
                rows.append(
                    [model.stem, str(threads), str(rivals), *time_both(model, library, threads, rivals)]
                )
    print_rows(["Model", "Threads", "Busy processes", "ONNX Runtime, mean ms", "Hone, mean ms"], rows)
    return 0


if __name__ == "__main__":
    sys.exit(main())
