"""Compiles models that people deploy with no flags, checks and times them, and tries them at other sizes."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from bench import describe_machine, print_rows
from command import hone_json
from field_feeds import decoder_feed, minilm_feed, noise
from hone_library import TOLERANCE, Session, relative_error
from model_cache import exported_model, say
from peers import PEER, bind_feed, open_peer, openvino_engine
from speech import check_speech
from timing import time_interleaved

MODELS = [
    "minilm_32",
    "minilm_fp16",
    "minilm_int8",
    "minilm_q4",
    "minilm_optimised",
    "piper",
    "kokoro",
    "whisper_encoder",
    "wav2vec2",
    "detr",
    "smollm2_decode",
    "smollm2_prefill",
    "smollm2_q4_decode",
    "distilgpt2_decode",
    "unet",
    "lstm",
]
# These amplify rounding, so Hone may be a few times as far from ONNX Runtime as that is from itself.
AMPLIFYING = ("kokoro", "minilm_int8", "minilm_fp16")
AMPLIFYING_LEEWAY = 3
# These wait on memory, whatever the engine, and stay out of the mean.
SINGLE_STEPS = ("smollm2_decode", "smollm2_q4_decode", "distilgpt2_decode")


def smollm2_feed(past, new):
    return decoder_feed(past, new, layers=30, heads=3, size=64)


def with_real_cache(peer, feed):
    """Noise in a long cache makes a step so sensitive that its input's last bit shows in the fourth digit."""
    names = [name for name in feed if name.startswith("past_key_values")]
    if not names or not (past := feed[names[0]].shape[2]):
        return feed
    return feed | dict(zip(names, peer.run(None, smollm2_feed(0, past))[1:], strict=True))


@dataclass
class Sweep:
    model: str
    feeds: dict  # By the size's name: a function that makes the inputs.
    samples: tuple  # For each of those, the position of the one that its sampled library is planned for.


SWEEPS = {
    "wav2vec2": Sweep(
        "wav2vec2", {f"{n} samples": lambda n=n: {"x": noise(1, n)} for n in (8000, 48000, 160000)}, (2, 0, 0)
    ),
    "lstm": Sweep(
        "lstm", {f"{n} steps": lambda n=n: {"x": noise(n, 1, 128)} for n in (4, 100, 2000)}, (2, 0, 0)
    ),
    "minilm": Sweep(
        "minilm_32",
        {
            f"{b}x{n} tokens": lambda b=b, n=n: minilm_feed(b, n)
            for b, n in ((1, 6), (1, 60), (1, 512), (16, 21))
        },
        (2, 0, 0, 0),
    ),
    "smollm2": Sweep(
        "smollm2_decode",
        {
            **{f"step after {n}": lambda n=n: smollm2_feed(n, 1) for n in (8, 256, 2000)},
            **{f"prompt of {n}": lambda n=n: smollm2_feed(0, n) for n in (6, 60, 500)},
        },
        (4, 4, 4, 1, 1, 1),
    ),
}


class Bench:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.threads = options.threads or sorted({1, len(os.sched_getaffinity(0))})
        self.faults = []
        self.speeds = {threads: [] for threads in self.threads}

    def export(self, name):
        return exported_model(name, self.options.models, ("field_models.py", "field_feeds.py"))

    def compile(self, model, name, *flags):
        library = self.folder / f"{name}.so"
        hone_json(self.options.hone, "compile", model, "-o", library, *flags)
        return library

    def medians(self, engines):
        timings = time_interleaved(engines, self.options.rounds, self.options.turn)
        return {name: timing.median_ms for name, timing in timings.items()}

    def checked_error(self, label, session, feed, references, allowed=TOLERANCE):
        error = max(map(relative_error, session.run(inputs_of(session, feed)), references))
        if error > allowed:
            self.faults.append(f"{label}: an error of {error:.1e}, where {allowed:.1e} is allowed")
        return error

    def rows_of_model(self, name):
        say(f"{name}: compiling")
        model = self.export(name)
        feed = dict(np.load(model.with_name("feed.npz")))
        start = time.perf_counter()
        try:
            library = self.compile(model, "plain")
        except RuntimeError as refusal:
            say(str(refusal))
            return [[name, "", "refused", *[""] * 5]]
        seconds = time.perf_counter() - start
        rows = []
        for threads in self.threads:
            peer = open_peer(model, threads)
            references = peer.run(None, feed)
            allowed = TOLERANCE
            if name in AMPLIFYING:
                allowed = max(
                    allowed, AMPLIFYING_LEEWAY * distance_without_optimiser(model, feed, references)
                )
            with Session(library, threads) as session:
                error = self.checked_error(name, session, feed, references, allowed)
                engines = peer_engines(model, threads, peer, feed)
                ms = self.medians({**engines, "hone": session.bind(inputs_of(session, feed))})
            speed = min(ms[each] for each in engines) / ms["hone"]
            if name not in SINGLE_STEPS:
                self.speeds[threads].append(speed)
            times = [f"{ms[each]:.2f}" if each in ms else "refused" for each in (PEER, "openvino", "hone")]
            rows.append([name, str(threads), f"{seconds:.1f}", *times, f"{speed:.2f}x", f"{error:.1e}"])
        if name == "piper":
            is_right, heard = check_speech(library)
            say(f"piper: Whisper hears {heard!r}")
            if not is_right:
                self.faults.append("piper: that is not what it was asked to say")
        return rows

    def rows_of_sweep(self, name):
        sweep = SWEEPS[name]
        model = self.export(sweep.model)
        peer = open_peer(model, max(self.threads))
        feeds = [with_real_cache(peer, make()) for make in sweep.feeds.values()]
        sampled = {}
        for position in set(sweep.samples):
            np.savez(self.folder / "sample.npz", **feeds[position])
            sampled[position] = self.compile(
                model, f"sampled{position}", "--samples", self.folder / "sample.npz"
            )
        plain = self.compile(model, "plain")
        rows = []
        for size, feed, sample in zip(sweep.feeds, feeds, sweep.samples, strict=True):
            say(f"{name}: {size}")
            shapes = " ".join(f"{key}:[{','.join(map(str, array.shape))}]" for key, array in feed.items())
            fixed = self.compile(model, "fixed", "--input-shapes", shapes)
            references = peer.run(None, feed)
            for threads in self.threads:
                with ExitStack() as stack:
                    engines = {}
                    for kind, library in {"fixed": fixed, "plain": plain, "sampled": sampled[sample]}.items():
                        session = stack.enter_context(Session(library, threads))
                        self.checked_error(f"{name}, {size}, {kind}", session, feed, references)
                        engines[kind] = session.bind(inputs_of(session, feed))
                    ms = self.medians(engines)
                ratios = [f"{ms[kind] / ms['fixed']:.2f}" for kind in ("plain", "sampled")]
                rows.append(
                    [name, size, str(threads), f"{ms['fixed']:.2f}", *ratios, list(sweep.feeds)[sample]]
                )
        return rows


def peer_engines(model, threads, peer, feed):
    engines = {PEER: bind_feed(peer, feed)}
    try:
        other = openvino_engine(model, threads, feed)
        other()
    except RuntimeError as refusal:
        say(f"OpenVINO cannot run {model.name}: {str(refusal).strip().splitlines()[-1]}")
        return engines
    return {**engines, "openvino": other}


def inputs_of(session, feed):
    return [feed[port["name"]] for port in session.description["inputs"]]


def distance_without_optimiser(model, feed, references):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return max(map(relative_error, onnxruntime.InferenceSession(model, options).run(None, feed), references))


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev bench field", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    add("--networks", nargs="*", choices=MODELS, default=MODELS, metavar="NAME", help="%(choices)s")
    add("--sizes", nargs="*", choices=SWEEPS, default=list(SWEEPS), metavar="NAME", help="%(choices)s")
    add("--threads", nargs="+", type=int, metavar="N", help="default: 1, and every core")
    add("--rounds", type=int, default=5, metavar="N", help="turns for each engine (default: %(default)s)")
    add("--turn", type=float, default=0.15, metavar="SECONDS", help="length of a turn (default: %(default)s)")
    return parser.parse_args()


def main():
    options = parse_options()
    print(", ".join(f"{name}: {value}" for name, value in describe_machine(options.hone).items()))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        if rows := [row for name in options.networks for row in bench.rows_of_model(name)]:
            print_rows(
                ["Model", "Threads", "Compiling, s", "ONNX Runtime", "OpenVINO", "Hone", "Speed", "Error"],
                rows,
            )
        for threads, speeds in bench.speeds.items():
            if speeds:
                print(f"Geometric mean at {threads} thread(s): {statistics.geometric_mean(speeds):.2f}x")
        if rows := [row for name in options.sizes for row in bench.rows_of_sweep(name)]:
            print_rows(
                ["Model", "Size", "Threads", "Fixed shape", "No flag", "With a sample", "Of the size"], rows
            )
    print("\nTimes are medians in ms. Speed is the faster peer's time over Hone's.")
    print("The columns after the fixed shape's time are times over that.")
    for fault in bench.faults:
        say(fault)
    return 1 if bench.faults else 0


if __name__ == "__main__":
    sys.exit(main())
