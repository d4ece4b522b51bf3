"""Exports the benchmarks' models once, and keeps them until a script that makes them changes."""

import hashlib
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).resolve().parent


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def exported_model(
    network: str, cache: Path, scripts: tuple[str, ...] = ("networks.py", "yolov3.py")
) -> Path:
    """The first script makes the model; the others are those that it imports."""
    recipe = "".join((HERE / script).read_text() for script in scripts) + version("torch")
    folder = cache / hashlib.sha256(recipe.encode()).hexdigest()[:12] / network
    model = folder / f"{network}.onnx"
    if not model.exists():
        say(f"{network}: exporting to {model}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        unfinished = Path(tempfile.mkdtemp(dir=folder.parent))
        # In a process of its own, so that PyTorch's threads never share ours.
        command = [sys.executable, HERE / scripts[0], network, unfinished / model.name]
        subprocess.run(command, check=True, stdout=sys.stderr)
        unfinished.rename(folder)
    return model
