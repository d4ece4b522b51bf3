"""Times int8 beside Hone's float32, ONNX Runtime's int8 and Darknet, and measures its cost in accuracy."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from command import hone_json
from darknet_files import write_weights
from hone_library import Session, relative_error
from int8_models import CALIBRATION_PHOTOS, TEST_PHOTOS, crops, normalised, token_samples
from model_cache import exported_model, say
from native_peers import DARKNET_FILES, Darknet, hide_all_beyond_avx2
from timing import Engines, time_interleaved

STUDIES = ["darknet", "yolov3", "mobilenetv2", "resnet50", "minilm", "accuracy"]
OPSET_OF_CHANNEL_SCALES = 13
Samples = dict[str, np.ndarray]


@dataclass
class Subject:
    name: str
    model: Path
    samples: Samples

    def first_sample(self) -> Samples:
        return {name: array[0] for name, array in self.samples.items()}

    def shape_flags(self) -> list[str]:
        return [
            "--input-shapes",
            " ".join(f"{name}:{list(array.shape)}" for name, array in self.first_sample().items()),
        ]


def quantized_by_peer(subject: Subject, file: Path, method: str = "MinMax", seven_bits: bool = False) -> Path:
    """QDQ, u8 by i8 and per channel. Of a transformer, only the products with weights are quantised."""
    from onnxruntime import quantization

    samples = iter(zip(*subject.samples.values(), strict=True))

    class Reader(quantization.CalibrationDataReader):
        def get_next(self) -> Samples | None:
            return next((dict(zip(subject.samples, sample, strict=True)) for sample in samples), None)

    prepared = file.with_suffix(".prepared.onnx")
    model = onnx.load(subject.model)
    if model.opset_import[0].version < OPSET_OF_CHANNEL_SCALES:
        model = onnx.version_converter.convert_version(model, OPSET_OF_CHANNEL_SCALES)
    onnx.save(model, prepared)  # In one file, since the next step loses external data.
    quantization.quant_pre_process(prepared, prepared, skip_symbolic_shape=True)
    graph = onnx.load(prepared).graph
    weights = {tensor.name for tensor in graph.initializer}
    quantization.quantize_static(
        prepared,
        file,
        Reader(),
        per_channel=True,
        reduce_range=seven_bits,
        activation_type=quantization.QuantType.QUInt8,
        calibrate_method=quantization.CalibrationMethod[method],
        op_types_to_quantize=["MatMul", "Gemm"] if "input_ids" in subject.samples else None,
        nodes_to_exclude=[
            node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] not in weights
        ],
    )
    return file


class Study:
    def __init__(self, options: argparse.Namespace, stack: ExitStack) -> None:
        self.options, self.stack = options, stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.flags = ["--threads", options.threads, *(["--target", "znver3"] if options.avx2 else [])]
        self.records = options.records or self.folder / "records.db"
        self.sizes: dict[Session, int] = {}
        self.failed = False

    def darknet_network(self, name: str) -> Subject:
        text = re.sub(
            r"(?m)^(width|height)=.*", r"\1=416", (DARKNET_FILES / "cfg" / f"{name}.cfg").read_text()
        )
        config = self.folder / f"{name}.cfg"
        config.write_text(re.sub(r"(?m)^(batch|subdivisions)=.*", r"\1=1", text))
        write_weights(text, config.with_suffix(".weights"))
        return Subject(name, config, {"image": crops(CALIBRATION_PHOTOS, 1, 416)})

    def subject(self, name: str) -> Subject:
        if name == "yolov3":
            return self.darknet_network(name)
        if name == "minilm":
            return Subject(
                name, exported_model(name, self.options.models, ("transformer_models.py",)), token_samples(8)
            )
        scripts = ("int8_models.py",) if name == "resnet50" else ("networks.py", "yolov3.py")
        images = normalised(crops(CALIBRATION_PHOTOS, 8))
        return Subject(name, exported_model(name, self.options.models, scripts), {"image": images})

    def open(self, subject: Subject, model: Path, *flags: object, tunes: bool = True) -> Session:
        """Kernels that an earlier run tuned keep their records, and only the rest are tuned."""
        library = Path(tempfile.mkdtemp(dir=self.folder), "model.so")
        common = [model, *subject.shape_flags(), *self.flags, *flags]
        compile_model = partial(hone_json, self.options.hone, "compile", *common, "-o", library)
        report = compile_model(*self.records_flags())
        untuned = [
            schedule["kernel"] for schedule in report["schedules"] if schedule["source"] == "no_record"
        ]
        if tunes and self.options.tune > 0 and untuned:
            say(f"{model.name}: tuning {len(untuned)} kernels")
            limits = ["--time", self.options.tune, "--tasks", ",".join(untuned)]
            hone_json(self.options.hone, "tune", *common, "-o", self.records, *limits)
            report = compile_model(*self.records_flags())
        session = self.stack.enter_context(Session(library, self.options.threads))
        self.sizes[session] = report["library_bytes"]
        return session

    def records_flags(self) -> list[object]:
        return ["--tuning-records", self.records] if self.records.exists() else []

    def quantize(self, subject: Subject, *flags: object, tunes: bool = True) -> tuple[Session, str]:
        np.savez(self.folder / "samples.npz", **subject.samples)
        plan = self.folder / "plan.json"
        command = [
            "compile",
            subject.model,
            *subject.shape_flags(),
            *self.flags,
            "-o",
            self.folder / "unused.so",
        ]
        command += [
            "--quantize",
            "int8",
            "--calibration",
            self.folder / "samples.npz",
            "--save-quantization",
            plan,
        ]
        report = hone_json(self.options.hone, *command, *self.records_flags(), *flags)["quantization"]
        chosen = sum(layer["choice"] == "int8" for layer in report["layers"])
        session = self.open(subject, subject.model, "--quantization", plan, tunes=tunes)
        return session, f"{chosen} of {len(report['layers'])} layers, {report['snr_db']:.0f} dB"

    def peer(self, model: Path) -> Any:
        from peers import open_peer  # Only once the CPU's features are hidden.

        return open_peer(model, self.options.threads)

    def compare_with_darknet(self) -> None:
        for name in ("yolov3", "yolov3-tiny"):
            subject = self.darknet_network(name)
            image = subject.first_sample()["image"]
            session, peer = (
                self.open(subject, subject.model),
                Darknet(subject.model, subject.model.with_suffix(".weights")),
            )
            peer.run(image)
            error = max(
                np.abs(output - peer.output(i, output.shape)).max()
                for i, output in enumerate(session.run([image]))
            )
            self.failed |= not error <= 1e-3
            times = time_interleaved(
                {"Hone": session.bind([image]), "Darknet": partial(peer.run, image)}, 2, 1
            )
            ours, theirs = times["Hone"].median_ms, times["Darknet"].median_ms
            print(
                f"{name}-416 | {ours:.1f} ms | {theirs / ours:.1f}x Darknet, {error:.1e} from it at most",
                flush=True,
            )

    def compare_speeds(self, name: str) -> None:
        subject = self.subject(name)
        sample = subject.first_sample()
        sessions, notes, peers = {"float32": self.open(subject, subject.model)}, {}, {}
        for bits in [8, 7] if self.options.avx2 else [8]:
            file_label, own_label = f"QDQ file, {bits} bits", f"--quantize, {bits} bits"
            if name in ("resnet50", "minilm"):
                file = quantized_by_peer(subject, self.folder / f"{name}-{bits}.onnx", seven_bits=bits == 7)
                sessions[file_label], peers[file_label] = self.open(subject, file), self.peer(file)
            if not (peers and self.options.avx2):
                sessions[own_label], notes[own_label] = self.quantize(subject, "--weight-bits", bits)
        engines: Engines = {label: session.bind(list(sample.values())) for label, session in sessions.items()}
        engines |= {f"peer {label}": partial(peer.run, None, sample) for label, peer in peers.items()}
        times = {label: timing.median_ms for label, timing in time_interleaved(engines, 7, 0.2).items()}
        for label, session in sessions.items():
            cells = [
                name,
                label,
                f"{times[label]:.2f} ms",
                f"{times['float32'] / times[label]:.2f}x float32",
                f"{self.sizes[session] / 1e6:.1f} MB",
            ]
            if label in peers:
                difference = relative_error(
                    session.run(list(sample.values()))[0], peers[label].run(None, sample)[0]
                )
                cells.append(
                    f"{times[f'peer {label}'] / times[label]:.2f}x ONNX Runtime, "
                    f"{difference:.3f} from its outputs"
                )
            print(" | ".join(cells), notes.get(label, ""), flush=True)

    def compare_accuracy(self) -> None:
        subject = self.subject("resnet50")
        images = normalised(crops(TEST_PHOTOS, 64))

        def classes_by(run: Callable[[np.ndarray], list[np.ndarray]]) -> np.ndarray:
            return np.array([run(image)[0].argmax() for image in images])

        def in_hone(session: Session) -> np.ndarray:
            return classes_by(lambda image: session.run([image]))

        exact = in_hone(self.open(subject, subject.model, tunes=False))
        print(f"Top-1 agreement with float32 on {len(images)} crops of {len(TEST_PHOTOS)} photographs:")
        for method in ("MinMax", "Percentile", "Entropy"):
            peer = self.peer(quantized_by_peer(subject, self.folder / f"{method}.onnx", method))
            classes = classes_by(lambda image, peer=peer: peer.run(None, {"image": image}))
            print(f"ONNX Runtime, {method} | {np.mean(classes == exact):.1%}", flush=True)
        for method in ("minmax", "percentile", "kl"):
            session, note = self.quantize(
                subject, "--calibration-method", method, "--no-layer-timing", tunes=False
            )
            print(f"Hone, {method} | {np.mean(in_hone(session) == exact):.1%} | {note}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench int8", description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=f"of {', '.join(STUDIES)} (default: all)")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--tune", type=float, default=60, metavar="SECONDS", help="for each library; 0 for none"
    )
    parser.add_argument(
        "--records", type=Path, metavar="DB", help="keep the records here, and use those that are there"
    )
    parser.add_argument("--avx2", action="store_true", help="hold both engines to AVX2")
    parser.add_argument("--hone", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"there is no study called {unknown.pop()}")
    if options.avx2:
        hide_all_beyond_avx2()
    with ExitStack() as stack:
        study = Study(options, stack)
        others = {"darknet": study.compare_with_darknet, "accuracy": study.compare_accuracy}
        for name in options.studies or STUDIES:
            others.get(name, partial(study.compare_speeds, name))()
    return int(study.failed)


if __name__ == "__main__":
    sys.exit(main())
