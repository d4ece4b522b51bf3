"""Retakes the manual's pictures of the window, by working the real program under Xvfb."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from model_cache import HERE, exported_model, say
from precision_inputs import SAMPLES, photographs

IMAGES = HERE.parents[1] / "docs" / "images"
WINDOW_SIZE = (1366, 740)
NETWORK = "resnet18.a1_in1k"  # Trained, so that the Run dialog recognises its photograph.
QUIET_SECONDS = 2
PATIENCE_SECONDS = 600


def xdotool(*arguments: object) -> str:
    command = ["xdotool", *map(str, arguments)]
    return subprocess.check_output(command, text=True, timeout=PATIENCE_SECONDS).strip()


class Studio:
    """A running hone-studio. Each action returns once the window has finished what the action began."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.window = ""
        self.focus("Hone")
        xdotool("windowmove", self.window, 0, 0, "windowsize", self.window, *WINDOW_SIZE)
        self.wait()

    def focus(self, title: str) -> None:
        """There is no window manager to do it."""
        search = ("search", "--sync", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", title)
        self.window = xdotool(*search)
        xdotool("windowfocus", "--sync", self.window)

    def press(self, *keys: str) -> None:
        xdotool("key", *keys)
        self.wait()

    def click(self, x: int, y: int) -> None:
        xdotool("mousemove", "--window", self.window, x, y, "click", 1)
        xdotool("mousemove", 0, WINDOW_SIZE[1])  # Off the window, so that no tool tip opens.
        self.wait()

    def wait(self) -> None:
        """Until the program and its worker have been idle for a while, but for a blinking cursor."""
        last_busy = start = time.monotonic()
        while time.monotonic() - last_busy < QUIET_SECONDS:
            if self.process.poll() is not None or time.monotonic() - start > PATIENCE_SECONDS:
                raise RuntimeError("hone-studio ended, or never came to rest")
            before = self.cpu_ticks()
            time.sleep(0.5)
            if abs(self.cpu_ticks() - before) > 2:
                last_busy = time.monotonic()

    def cpu_ticks(self) -> int:
        ticks = 0
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):  # That process has just ended.
                fields = stat.read_text().rpartition(")")[2].split()
                if self.process.pid in (int(stat.parent.name), int(fields[1])):
                    ticks += int(fields[11]) + int(fields[12])
        return ticks

    def save(self, file: Path) -> None:
        lines = xdotool("getwindowgeometry", "--shell", self.window).splitlines()
        geometry = {name: int(value) for name, _, value in (line.partition("=") for line in lines)}
        left, top = geometry["X"], geometry["Y"]
        ImageGrab.grab((left, top, left + geometry["WIDTH"], top + geometry["HEIGHT"])).save(
            file, optimize=True
        )


class Photographer:
    """Each public method takes the picture of its name."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.samples: Path = options.studio.resolve().parents[1] / "samples"

    def shell(self, file: Path) -> None:
        with self._open() as studio:
            studio.save(file)

    def graph(self, file: Path) -> None:
        with self._open("resnet18", model=self._network()) as studio:
            studio.press("End", "Up")  # Fusion is the last pass but one.
            studio.click(140, 555)  # Its second rewrite.
            studio.save(file)

    def kernels(self, file: Path) -> None:
        """The layer that docs/architecture.md follows. With a fixed target, its lines stay where they are."""
        with self._open("sample", model=str(self.samples / "sample.onnx"), target="x86-64-v3") as studio:
            studio.press("ctrl+2")
            studio.click(120, 211)  # conv_leakyrelu, in the table.
            studio.click(500, 562)  # The loop over the reduction.
            studio.save(file)

    def tuning(self, file: Path) -> None:
        """On one thread, which the window's own drawing cannot hold up."""
        model = shutil.copy(self.samples / "convolution.hk", self.folder)
        settings = {"threads": 1, "tuning_records": "convolution.db", "tuning_budget": {"trials": 200}}
        with self._open("convolution", model=str(model), **settings) as studio:
            studio.press("ctrl+3", "F5")
            studio.press("Escape")  # Dismisses the strip that says the run has finished.
            studio.save(file)

    def run(self, file: Path) -> None:
        import skimage
        from timm.data import ImageNetInfo

        shutil.copy(Path(skimage.__file__).with_name("data") / "chelsea.png", self.folder)
        (self.folder / "labels.txt").write_text("\n".join(ImageNetInfo().label_descriptions()) + "\n")
        request = {
            "source": "picture",
            "picture": {"file": "chelsea.png"},
            "labels": "labels.txt",
            "timing": False,
        }
        with self._open("resnet18", model=self._network(), run_input=request) as studio:
            studio.press("F9")
            studio.focus("Run Model")
            studio.press("Return")
            studio.save(file)

    def precision(self, file: Path) -> None:
        samples = [f"photo-{number}.npz" for number in range(SAMPLES)]
        for name, feed in zip(samples, photographs("image", 224)[0], strict=True):
            np.savez(self.folder / name, **feed)
        with self._open("resnet18", model=self._network(), samples=samples, threads=1) as studio:
            studio.press("ctrl+F9")
            studio.focus("Precision")
            studio.press("Return")
            studio.save(file)

    def _network(self) -> str:
        """A copy, so that it lies beside the files that the Run dialog names."""
        model = exported_model(NETWORK, self.options.models, ("other_networks.py", "networks.py"))
        shutil.copytree(model.parent, self.folder, dirs_exist_ok=True)
        return model.name

    @contextmanager
    def _open(self, project: str = "", **fields: object) -> Iterator[Studio]:
        """Starts the window with no settings of the user's, on a project with these fields if it is named."""
        command = [self.options.studio]
        if project:
            command.append(self.folder / f"{project}.hone")
            command[-1].write_text(json.dumps({"hone_project": 2, **fields}))
        homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(self.folder))
        environment = os.environ | homes | {"QT_QPA_PLATFORM": "xcb", "LC_ALL": "C.UTF-8", "LANGUAGE": "en"}
        with subprocess.Popen(command, env=environment) as process:
            try:
                yield Studio(process)
            finally:
                process.kill()


def main() -> None:
    names = [name for name in vars(Photographer) if not name.startswith("_")]
    parser = argparse.ArgumentParser(prog="./dev pictures", description=__doc__)
    parser.add_argument("--studio", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the pictures to retake")
    options = parser.parse_args()

    for name in options.only:
        file = IMAGES / f"{name}.png"
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "my-models"  # The end of its path shows in a picture.
            folder.mkdir(mode=0o700)
            getattr(Photographer(options, folder), name)(file)
        say(f"wrote {file}")


if __name__ == "__main__":
    main()
