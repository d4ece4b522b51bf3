"""Times --max-error beside Hone's float32 and the peers' precisions, with errors on unseen inputs."""

import argparse
import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bench import NETWORKS, describe_machine, print_rows
from command import hone_json
from field import inputs_of
from hone_library import Session, relative_error
from int8 import Subject, quantized_by_peer
from model_cache import exported_model, say
from peers import bind_feed, bind_request, open_peer, openvino_request
from precision_inputs import INPUTS
from speech import LISTENER, check_speech
from timing import time_interleaved

UNTRAINED = {*NETWORKS, "unet", "lstm"}
FLOAT, OPENVINO_DEFAULT = "Hone float32", "OpenVINO default"


def export(name, cache):
    if name in NETWORKS:
        return exported_model(name, cache)
    scripts = ("int8_models.py",) if name == "resnet50" else ("field_models.py", "field_feeds.py")
    return exported_model(name, cache, scripts)


def error_of(results, references):
    pairs = [pair for outputs in zip(results, references, strict=True) for pair in zip(*outputs, strict=True)]
    return max(relative_error(a, b) if a.shape == b.shape else np.inf for a, b in pairs)


def int8_file(name, model, samples, file):
    """Calibrated for images, and else with scales found at run time, as ONNX Runtime advises."""
    from onnxruntime import quantization

    if "image" in samples[0] or name in ("detr", "unet"):
        stacked = {key: np.array([sample[key] for sample in samples]) for key in samples[0]}
        return quantized_by_peer(Subject(name, model, stacked), file)
    quantization.quantize_dynamic(model, file, ["MatMul", "LSTM"], per_channel=True)
    return file


def heard_by_whisper(results):
    import torch
    from transformers import WhisperForConditionalGeneration
    from transformers.modeling_outputs import BaseModelOutput

    states = BaseModelOutput(torch.from_numpy(np.concatenate([outputs[0] for outputs in results])))
    decoder = WhisperForConditionalGeneration.from_pretrained(LISTENER)
    return decoder.generate(encoder_outputs=states, language="en").tolist()


def heard_by_wav2vec2(results):
    """Repeats of a letter are one, and 0 is the blank."""
    letters = [outputs[0][0].argmax(-1) for outputs in results]
    return [row[(row != 0) & (np.diff(row, prepend=-1) != 0)].tolist() for row in letters]


TRANSCRIBERS = {"whisper_encoder": heard_by_whisper, "wav2vec2": heard_by_wav2vec2}


class Trial:
    """One model in every engine. Each engine's error is from its own float32."""

    def __init__(self, name, options, stack):
        self.name, self.options, self.stack = name, options, stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.model = export(name, options.models)
        self.samples, self.tests = INPUTS[name]()
        self.engines, self.errors, self.seconds, self.faults = {}, {}, {}, []

    def add_hone(self):
        flags = ["--threads", self.options.threads, *(["--target", "znver3"] if self.options.avx2 else [])]
        for number, sample in enumerate(self.samples):
            np.savez(self.folder / f"{number}.npz", **sample)
            flags += ["--samples", self.folder / f"{number}.npz"]
        for bound in (None, *self.options.bounds):
            label, library = f"Hone {bound}" if bound else FLOAT, self.folder / f"{bound}.so"
            say(f"{self.name}: {label}")
            command = [
                "compile",
                self.model,
                "-o",
                library,
                *flags,
                *(["--max-error", bound] if bound else []),
            ]
            self.seconds[bound] = hone_json(self.options.hone, *command)["seconds"]
            session = self.stack.enter_context(Session(library, self.options.threads))
            results = [[y.copy() for y in session.run(inputs_of(session, feed))] for feed in self.tests]
            self.engines[label] = session.bind(inputs_of(session, self.tests[0]))
            if not bound:
                exact = results
            self.errors[label] = error_of(results, exact)
            if bound and not self.errors[label] <= bound:
                self.faults.append(f"{self.name}: an error of {self.errors[label]:.1e} is over {bound}")
            if bound and not self.says_the_same(library, results, exact):
                self.faults.append(f"{self.name}: at {bound}, the words are not the same")

    def says_the_same(self, library, results, exact):
        if self.name in TRANSCRIBERS:
            return TRANSCRIBERS[self.name](results) == TRANSCRIBERS[self.name](exact)
        return self.name != "piper" or check_speech(library)[0]

    def add_peers(self):
        say(f"{self.name}: the peers")
        threads = self.options.threads
        files = {
            "float32": self.model,
            "int8": int8_file(self.name, self.model, self.samples, self.folder / "8.onnx"),
        }
        exact = {}
        for kind, file in files.items():
            peer = open_peer(file, threads)
            results = [peer.run(None, feed) for feed in self.tests]
            self.errors[f"ONNX Runtime {kind}"] = error_of(results, exact.setdefault("ort", results))
            self.engines[f"ONNX Runtime {kind}"] = bind_feed(peer, self.tests[0])
        for kind, precision in (("float32", "f32"), ("default", None), ("int8", "f32")):
            try:
                request = openvino_request(files.get(kind, self.model), threads, precision)
                results = [list(request.infer(feed).values()) for feed in self.tests]
            except RuntimeError as refusal:
                say(f"OpenVINO cannot run it in {kind}: {str(refusal).strip().splitlines()[-1]}")
                continue
            self.errors[f"OpenVINO {kind}"] = error_of(results, exact.setdefault("openvino", results))
            self.engines[f"OpenVINO {kind}"] = bind_request(request, self.tests[0])

    def speeds(self, ms, bound):
        """Over Hone's float32, over the fastest peer within the bound, and over OpenVINO's default."""
        within = [ms[each] for each in ms if not each.startswith("Hone") and self.errors[each] <= bound]
        others = ms[FLOAT], min(within, default=None), ms.get(OPENVINO_DEFAULT)
        return [other and other / ms[f"Hone {bound}"] for other in others]


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev bench precision", description=__doc__)
    add = parser.add_argument
    add("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    add("--models", type=Path, required=True, help=argparse.SUPPRESS)
    add("--networks", nargs="+", choices=INPUTS, default=list(INPUTS), metavar="NAME", help="%(choices)s")
    add("--bounds", nargs="+", type=float, default=[0.002, 0.01], metavar="E", help="default: %(default)s")
    add("--threads", type=int, default=1, metavar="N")
    add("--avx2", action="store_true", help="hold Hone to AVX2, and leave out the peers")
    return parser.parse_args()


def times_text(speeds):
    return [f"{speed:.2f}x" if speed else "" for speed in speeds]


def main():
    options = parse_options()
    print(", ".join(f"{name}: {value}" for name, value in describe_machine(options.hone).items()))
    rows, faults, speeds = [], [], {}
    for name in options.networks:
        with ExitStack() as stack:
            trial = Trial(name, options, stack)
            trial.add_hone()
            if not options.avx2:
                trial.add_peers()
            ms = {label: time.median_ms for label, time in time_interleaved(trial.engines, 4, 0.15).items()}
        cells = (f"{label} {ms[label]:.2f} ms, {trial.errors[label]:.1e}" for label in ms)
        print(" | ".join([name, *cells]), flush=True)
        for bound in options.bounds:
            speeds[name, bound] = trial.speeds(ms, bound)
            figures = [f"{trial.seconds[bound]:.0f}", f"{trial.errors[f'Hone {bound}']:.1e}"]
            rows.append([name, str(bound), *figures, *times_text(speeds[name, bound])])
        faults += trial.faults
    for bound in options.bounds:
        for title, names in (("all", options.networks), ("trained", set(options.networks) - UNTRAINED)):
            columns = ([speeds[name, bound][i] for name in names if speeds[name, bound][i]] for i in range(3))
            means = [column and statistics.geometric_mean(column) for column in columns]
            rows.append([f"Geometric mean, {title}", str(bound), "", "", *times_text(means)])
    titles = ["Over float32", "Over the fastest peer within it", "Over OpenVINO's default"]
    print_rows(["Model", "Bound", "Choosing, s", "Error", *titles], rows)
    for fault in faults:
        say(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
