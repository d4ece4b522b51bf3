import pytest

from oracle import model_from_text
from program import compile_model, save_model


@pytest.fixture(scope="session")
def difference(tmp_path_factory):
    """A library that gives `left - right`, of shape [2, 3, 4]."""
    folder = tmp_path_factory.mktemp("difference")
    model = model_from_text(
        "g (float[2,3,4] left, float[4] right) => (float[2,3,4] y) { y = Sub(left, right) }"
    )
    return compile_model(folder, save_model(folder, model))
