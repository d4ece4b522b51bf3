"""Has a compiled Piper voice say a sentence, and Whisper write down what it hears."""

import json
import re
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from hone_library import Session

VOICE = ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx.json")
LISTENER = "openai/whisper-tiny"
SENTENCE = "The little boat came home before the rain began."
PHONEMES = "ðə lˈɪɾəl bˈoʊt kˈeɪm hˈoʊm bᵻfˌoːɹ ðə ɹˈeɪn bɪɡˈæn."  # noqa: RUF001


def spoken(library: Path) -> tuple[np.ndarray, int]:
    """The sound, with the voice's usual noise, and its samples a second."""
    voice = json.loads(Path(hf_hub_download(*VOICE)).read_text())
    # Piper marks the start and the end, and puts a pause after each symbol but the last.
    symbols = "_".join(f"^{PHONEMES}$")
    ids = [number for symbol in symbols for number in voice["phoneme_id_map"][symbol]]
    scales = [voice["inference"][name] for name in ("noise_scale", "length_scale", "noise_w")]
    with Session(library) as session:
        session.seed(0)
        (sound,) = session.run([np.array([ids]), np.array([len(ids)]), np.array(scales, np.float32)])
    return sound.ravel(), voice["audio"]["sample_rate"]


def transcribed(sound: np.ndarray, rate: int) -> str:
    processor = WhisperProcessor.from_pretrained(LISTENER)
    wanted_rate = processor.feature_extractor.sampling_rate
    length = len(sound) * wanted_rate // rate
    resampled = np.fft.irfft(np.fft.rfft(sound), length) * length / len(sound)
    features = processor(resampled, sampling_rate=wanted_rate, return_tensors="pt").input_features
    with torch.no_grad():
        tokens = WhisperForConditionalGeneration.from_pretrained(LISTENER).generate(features, language="en")
    return str(processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()


def check_speech(library: Path) -> tuple[bool, str]:
    """Whether the words that are heard are the sentence's, and what is heard."""
    heard = transcribed(*spoken(library))
    return re.findall(r"\w+", heard.lower()) == re.findall(r"\w+", SENTENCE.lower()), heard
