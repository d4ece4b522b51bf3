"""Real inputs for the precision benchmark. Each function gives the samples, and then the tests."""

import wave
from pathlib import Path

import numpy as np

from field_feeds import decoder_feed, ids, noise
from int8_models import CALIBRATION_PHOTOS, TEST_PHOTOS, crops, normalised

RECORDINGS = Path("/usr/share/pocketsphinx/test/data")
LICENCES = Path("/usr/share/common-licenses")
SAMPLES, TESTS, TOKENS, RATE = 8, 5, 128, 16000


def photographs(name, height, width=None, is_normalised=True):
    def feeds(photos, each, count):
        images = crops(photos, each, width or height)[:count, ..., :height, :]
        return [{name: np.ascontiguousarray(x)} for x in (normalised(images) if is_normalised else images)]

    return feeds(CALIBRATION_PHOTOS, 2, SAMPLES), feeds(TEST_PHOTOS, 1, len(TEST_PHOTOS))


def prose(tokenizer, feed_of):
    from transformers import AutoTokenizer

    def feeds(licence, count):
        words = " ".join((LICENCES / licence).read_text().split())
        tokens = np.array(AutoTokenizer.from_pretrained(tokenizer)(words, verbose=False).input_ids)
        return [feed_of(row[None]) for row in tokens[: count * TOKENS].reshape(count, TOKENS)]

    return feeds("GPL-3", SAMPLES), feeds("Apache-2.0", TESTS)


def minilm():
    def feed_of(row):
        return {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}

    return prose("sentence-transformers/all-MiniLM-L6-v2", feed_of)


def smollm2():
    empty = decoder_feed(0, TOKENS, layers=30, heads=3, size=64)
    return prose("HuggingFaceTB/SmolLM2-135M-Instruct", lambda row: empty | {"input_ids": row})


def recordings(folder):
    for file in sorted((RECORDINGS / folder).glob("*.wav")):
        with wave.open(str(file)) as sound:
            yield np.frombuffer(sound.readframes(sound.getnframes()), np.int16).astype(np.float32) / 32768


def speech(features_of):
    """Two speakers: the samples name playing cards, and the tests read from a novel."""
    return tuple(
        [{"x": features_of(sound)} for sound in recordings(folder)] for folder in ("cards", "librivox")
    )


def whisper():
    from transformers import WhisperFeatureExtractor

    extract = WhisperFeatureExtractor.from_pretrained("openai/whisper-tiny")
    return speech(lambda sound: extract(sound, sampling_rate=RATE, return_tensors="np").input_features)


def wav2vec2():
    def three_seconds(sound):
        sound = np.resize(sound, (1, 3 * RATE))
        return (sound - sound.mean()) / sound.std()

    return speech(three_seconds)


def seeded(make):
    return [make() for _ in range(SAMPLES)], [make() for _ in range(TESTS)]


def piper():
    rest = {"input_lengths": np.array([100]), "scales": np.array([0, 1, 0], np.float32)}
    return seeded(lambda: {"input": ids(100, 60), **rest})


def kokoro():
    return seeded(
        lambda: {"input_ids": ids(30, 60), "style": 0.1 * noise(1, 256), "speed": np.ones(1, np.float32)}
    )


INPUTS = {
    **dict.fromkeys(
        ("resnet18", "resnet50v2", "vgg16", "squeezenet1_1", "mobilenetv2", "resnet50"),
        lambda: photographs("image", 224),
    ),
    "yolov3": lambda: photographs("image", 416, is_normalised=False),
    "minilm_32": minilm,
    "whisper_encoder": whisper,
    "wav2vec2": wav2vec2,
    "detr": lambda: photographs("x", 480, 640),
    "smollm2_prefill": smollm2,
    "piper": piper,
    "kokoro": kokoro,
    "unet": lambda: photographs("x", 256),
    "lstm": lambda: seeded(lambda: {"x": noise(100, 1, 128)}),
}
