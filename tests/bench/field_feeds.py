"""Seeded inputs of any size for the models of field_models.py."""

import numpy as np

random = np.random.default_rng(0)


def noise(*shape):
    return random.standard_normal(shape, np.float32)


def ids(count, top=20000, batch=1):
    return random.integers(min(1000, top // 8), top, (batch, count))


def minilm_feed(batch, tokens):
    mask = np.ones((batch, tokens), np.int64)
    return {"input_ids": ids(tokens, batch=batch), "attention_mask": mask, "token_type_ids": 0 * mask}


def cache_names(layers):
    return [f"{layer}.{kind}" for layer in range(layers) for kind in ("key", "value")]


def decoder_feed(past, new, layers, heads, size):
    return {
        "input_ids": ids(new),
        "attention_mask": np.ones((1, past + new), np.int64),
        "position_ids": np.arange(past, past + new)[None],
        **{f"past_key_values.{name}": noise(1, heads, past, size) for name in cache_names(layers)},
    }
