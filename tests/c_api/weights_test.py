"""A library's file holds each weight once, and its first session prepares the rest for the process."""

import ctypes
import mmap
import multiprocessing
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import compile_model, hone_json, save_model

CONVOLUTION = "g (float[1,256,28,28] x) => (float[1,256,28,28] y) { y = Conv<pads=[1,1,1,1]>(x, w) }"
TIED = """g (int64[24] x) => (float[24,5003] y) {
    e = Gather(w, x)
    t = Transpose(w)
    y = MatMul(e, t)
}"""
MAP_FIXED = 0x10
RANDOM = np.random.default_rng(0)
CASES = {
    "winograd": (CONVOLUTION, (256, 256, 3, 3), RANDOM.standard_normal((1, 256, 28, 28), np.float32)),
    "tied": (TIED, (5003, 128), RANDOM.integers(0, 5003, 24)),
}


class Subject:
    def __init__(self, folder, name, *flags):
        text, shape, self.x = CASES[name]
        model = model_from_text(text)
        weights = np.random.default_rng(1).standard_normal(shape, np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
        self.file = save_model(folder, model)
        self.expected = reference_outputs(model, {"x": self.x})
        self.library = compile_model(folder, self.file, *flags)

    def check(self, threads=2):
        with Session(self.library, threads) as session:
            assert_same(session.run([self.x]), self.expected)


def resident_bytes(kind):
    return int(re.findall(rf"{kind}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) * 1024


@pytest.mark.parametrize("name", CASES)
def test_the_file_is_the_size_of_the_model(tmp_path, name):
    subject = Subject(tmp_path, name)
    assert subject.library.stat().st_size <= 1.15 * subject.file.stat().st_size
    report = hone_json("compile", subject.file, "-o", subject.library)
    assert report["prepared_bytes"] >= 0.99 * subject.file.stat().st_size
    subject.check()


def test_sessions_share_what_the_first_prepared(tmp_path):
    subject = Subject(tmp_path, "winograd")
    before = resident_bytes("RssAnon"), resident_bytes("RssFile")
    with Session(subject.library, 1) as first:
        prepared = first.description["prepared_bytes"]
        after_first = resident_bytes("RssAnon")
        assert after_first - before[0] >= 0.9 * prepared
        assert resident_bytes("RssFile") - before[1] < subject.file.stat().st_size / 2
        with Session(subject.library, 1) as second:
            assert resident_bytes("RssAnon") - after_first < prepared / 2
            assert_same(second.run([subject.x]), subject.expected)


def test_weights_that_a_tool_moved_out_of_their_file_are_kept(tmp_path):
    subject = Subject(tmp_path, "tied")
    ctypes.CDLL(subject.library)
    mappings = [
        line for line in Path("/proc/self/maps").read_text().splitlines() if str(subject.library) in line
    ]
    start, end = (int(address, 16) for address in mappings[-1].split()[0].split("-"))
    weights = ctypes.string_at(start, end - start)
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_FIXED
    place, size, no_offset = ctypes.c_void_p(start), ctypes.c_size_t(len(weights)), ctypes.c_long(0)
    ctypes.CDLL(None).mmap(place, size, mmap.PROT_READ | mmap.PROT_WRITE, flags, -1, no_offset)
    ctypes.memmove(place, weights, len(weights))
    subject.check()


def test_threads_may_race_to_be_first(tmp_path):
    subject = Subject(tmp_path, "winograd")
    with ThreadPoolExecutor(4) as pool:
        for _ in range(5):
            for done in [pool.submit(subject.check, threads) for threads in (1, 2, 3, 1)]:
                done.result()


def test_a_child_forked_while_another_thread_prepares_begins_again(tmp_path):
    subject = Subject(tmp_path, "winograd")
    for _ in range(5):
        before = resident_bytes("RssAnon")
        first = threading.Thread(target=lambda: Session(subject.library, 2).close())
        first.start()
        while first.is_alive() and resident_bytes("RssAnon") < before + subject.file.stat().st_size:
            pass
        child = multiprocessing.get_context("fork").Process(target=subject.check, daemon=True)
        child.start()
        first.join()
        child.join(60)
        assert child.exitcode == 0
