"""The engines that Hone is timed beside, each set up as its makers advise for low latency."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from timing import Engines

PEER = "onnxruntime"


def open_peer(model: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def bind_feed(peer: onnxruntime.InferenceSession, feed: dict[str, np.ndarray]) -> Callable[[], object]:
    """Binding spares the peer the conversion of arrays on each call, which Hone is spared too."""
    binding = peer.io_binding()
    for name, array in feed.items():
        binding.bind_cpu_input(name, array)
    for output in peer.get_outputs():
        binding.bind_output(output.name)
    return lambda: peer.run_with_iobinding(binding)


def bind_peer(peer: onnxruntime.InferenceSession, image: np.ndarray) -> Callable[[], object]:
    return bind_feed(peer, {"image": image})


def openvino_request(model: Path, threads: int, precision: str | None = "f32") -> Any:
    """With no precision it takes its default, which is bfloat16 where the CPU has that."""
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino  # Here, since its threads have no place in the other studies.

    settings: dict[str, object] = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
    if precision:
        settings["INFERENCE_PRECISION_HINT"] = precision
    return openvino.Core().compile_model(model, "CPU", settings).create_infer_request()


def bind_request(request: Any, feed: dict[str, np.ndarray]) -> Callable[[], object]:
    import openvino  # As above.

    for name, array in feed.items():
        request.set_tensor(name, openvino.Tensor(array, shared_memory=True))
    return lambda: request.infer(share_outputs=True)


def openvino_engine(model: Path, threads: int, feed: dict[str, np.ndarray]) -> Callable[[], object]:
    return bind_request(openvino_request(model, threads), feed)


def pytorch_engines(network: str, threads: int) -> Engines:
    """As it comes, and with its batch norms folded and its channels last."""
    import torch  # As above.
    from torch.fx.experimental.optimization import fuse

    from networks import seeded_network

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    eager, image = seeded_network(network)
    folded = fuse(eager)
    for layer in folded.modules():
        if isinstance(layer, torch.nn.Conv2d):  # A network's other tensors may have any rank.
            layer.to(memory_format=torch.channels_last)
    pixels = image.contiguous(memory_format=torch.channels_last)
    return {"PyTorch": lambda: eager(image), "PyTorch, channels last": lambda: folded(pixels)}
