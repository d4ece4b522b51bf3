"""Seeded weights for a Darknet .cfg file."""

import struct
from pathlib import Path

import numpy as np


def read_sections(text: str) -> list[dict[str, str]]:
    """Each has its kind under the key "kind"."""
    sections: list[dict[str, str]] = []
    for whole in text.splitlines():
        line = "".join(whole.split("#")[0].split())
        if line.startswith("["):
            sections.append({"kind": line[1:-1]})
        elif "=" in line:
            key, value = line.split("=")
            sections[-1][key] = value
    return sections


def write_weights(config: str, file: Path, minor_version: int = 2) -> dict[int, list[np.ndarray]]:
    """Returns each convolution's arrays by its layer's number. Activations keep a size near 1."""
    net, *layers = read_sections(config)
    random = np.random.default_rng(0)
    channels = [int(net["channels"])]
    arrays: dict[int, list[np.ndarray]] = {}
    for number, layer in enumerate(layers):
        if layer["kind"] == "route":
            sources = [int(source) for source in layer["layers"].split(",")]
            total = sum(channels[source if source < 0 else source + 1] for source in sources)
            channels.append(total // int(layer.get("groups", 1)))
            continue
        if layer["kind"] != "convolutional":
            channels.append(channels[-1])
            continue
        filters, size = int(layer["filters"]), int(layer["size"])
        shape = (filters, channels[-1] // int(layer.get("groups", 1)), size, size)
        is_residual = number + 1 < len(layers) and layers[number + 1]["kind"] == "shortcut"
        own = [random.normal(0, 0.1, filters)]
        if layer.get("batch_normalize") == "1":
            scale = random.uniform(0.8, 1.2, filters) * (0.3 if is_residual else 1)
            own += [scale, random.normal(0, 0.1, filters), random.uniform(0.7, 1.3, filters)]
        own.append(random.standard_normal(shape, np.float32) * np.sqrt(1.9 / np.prod(shape[1:])))
        arrays[number] = [array.astype(np.float32) for array in own]
        channels.append(filters)
    with file.open("wb") as stream:
        stream.write(struct.pack("<iiiq" if minor_version >= 2 else "<iiii", 0, minor_version, 0, 12345))
        for own in arrays.values():
            stream.writelines(array.tobytes() for array in own)
    return arrays
