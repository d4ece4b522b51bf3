"""RNN, GRU and LSTM against ONNX Runtime."""

import numpy as np
import pytest
from onnx import helper, numpy_helper

from hone_library import Session
from oracle import assert_same, model_from_text, reference_outputs
from program import assert_refused, compile_model, hone, hone_json, save_model

FEATURES, HIDDEN = 5, 11
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
OPERANDS = ["X", "W", "R", "B", "lengths", "h", "c", "P"]
BOTH = "bidirectional"


def tensors_of(op, given, steps, batch, directions):
    random = np.random.default_rng(0)
    width, state = GATES[op] * HIDDEN, (directions, batch, HIDDEN)
    shapes = {
        "W": (directions, width, FEATURES),
        "R": (directions, width, HIDDEN),
        "B": (directions, 2 * width),
        "P": (directions, 3 * HIDDEN),
        "X": (steps, batch, FEATURES),
        "h": state,
        "c": state,
    }
    tensors = {name: 0.4 * random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    tensors["lengths"] = np.resize(np.array([steps, 1, 0, steps - 1], np.int32), batch)
    return {name: tensors[name] for name in OPERANDS if name in f"X W R {given}".split()}


def layer(op, given, attributes, steps, batch):
    """A function that gives inputs for some sizes, and the model. A size that is a string stays open."""
    directions = 2 if attributes.get("direction") == BOTH else 1
    state = [batch, directions, HIDDEN] if attributes.get("layout") else [directions, batch, HIDDEN]
    x = [batch, steps, FEATURES] if attributes.get("layout") else [steps, batch, FEATURES]
    shapes = {"X": x, "lengths": [batch], "h": state, "c": state}
    tensors = tensors_of(op, given, 1, 1, directions)
    outputs = ["Y", "Y_h", "Y_c"][: 3 if op == "LSTM" else 2]
    operands = [name if name in tensors else "" for name in OPERANDS[: 8 if op == "LSTM" else 6]]
    graph = helper.make_graph(
        [helper.make_node(op, operands, outputs, hidden_size=HIDDEN, **attributes)],
        "layer",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), shapes[name])
            for name, array in tensors.items()
            if name in shapes
        ],
        list(map(helper.make_empty_tensor_value_info, outputs)),
        [numpy_helper.from_array(array, name) for name, array in tensors.items() if name not in shapes],
    )

    def inputs(steps, batch):
        return {n: a for n, a in tensors_of(op, given, steps, batch, directions).items() if n in shapes}

    return inputs, helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])


CASES = [
    ("RNN", "", {}),
    ("RNN", "B lengths h", {"direction": BOTH, "activations": ["Relu", "Softsign"], "clip": 0.6}),
    ("RNN", "h", {"activations": ["ScaledTanh"], "activation_alpha": [0.7], "activation_beta": [1.5]}),
    ("GRU", "B h", {"direction": "reverse", "clip": 0.5}),
    ("GRU", "B lengths h", {"direction": BOTH, "linear_before_reset": 1}),
    (
        "GRU",
        "B",
        {
            "direction": BOTH,
            "activations": ["HardSigmoid", "LeakyRelu", "Sigmoid", "Affine"],
            "activation_alpha": [0.3, 0.1, 0.5],
            "activation_beta": [0.4, 0.2],
        },
    ),
    ("LSTM", "c", {"activations": ["Sigmoid", "Elu", "Softplus"], "activation_alpha": [0.8]}),
    ("LSTM", "B lengths h c P", {"direction": BOTH, "clip": 0.7}),
    ("LSTM", "B h", {"direction": "reverse", "input_forget": 1}),
]


@pytest.mark.parametrize(("op", "given", "attributes"), CASES, ids=str)
def test_one_library_for_any_length_and_batch(tmp_path, op, given, attributes):
    inputs, model = layer(op, given, attributes, "steps", "batch")
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        for sizes in [(6, 4), (1, 1), (23, 2)]:
            assert_same(session.run(list(inputs(*sizes).values())), reference_outputs(model, inputs(*sizes)))


@pytest.mark.parametrize("op", GATES)
@pytest.mark.parametrize("steps", [1, 4])
def test_fixed_sizes_and_a_single_step_without_a_loop(tmp_path, op, steps):
    inputs, model = layer(op, "B h", {}, steps, 3)
    file, arrays = save_model(tmp_path, model), inputs(steps, 3)
    assert ("= Loop(" in hone("inspect", file, "--after", "plan-memory").stdout) == (steps > 1)
    with Session(compile_model(tmp_path, file)) as session:
        assert_same(session.run(list(arrays.values())), reference_outputs(model, arrays))


def test_the_batch_may_come_first(tmp_path):
    """ONNX Runtime lacks this layout, so the reference is the other one, transposed."""
    inputs, usual = layer("LSTM", "B h c", {"direction": BOTH}, 4, 3)
    y, *states = reference_outputs(usual, inputs(4, 3))
    _, model = layer("LSTM", "B h c", {"direction": BOTH, "layout": 1}, 4, 3)
    with Session(compile_model(tmp_path, save_model(tmp_path, model))) as session:
        outputs = session.run([array.swapaxes(0, 1).copy() for array in inputs(4, 3).values()])
    assert_same(outputs, [y.transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in states)])


def test_a_length_beyond_the_sequence_is_an_error(tmp_path):
    inputs, model = layer("RNN", "lengths", {}, 3, 1)
    with (
        Session(compile_model(tmp_path, save_model(tmp_path, model))) as session,
        pytest.raises(RuntimeError, match="sequence_lens"),
    ):
        session.run([inputs(3, 1)["X"], np.array([4], np.int32)])


@pytest.mark.parametrize(
    ("attributes", "word"),
    [
        ({"direction": "up"}, "'up'"),
        ({"activations": ["Sigmoid", "Wave"]}, "'Wave'"),
        ({"clip": -1.0}, "clip"),
    ],
)
def test_refusals(tmp_path, attributes, word):
    _, model = layer("GRU", "", attributes, 2, 1)
    assert_refused("inspect", save_model(tmp_path, model), naming=["GRU", word])


def test_the_steps_of_an_unrolled_network_share_small_kernels(tmp_path):
    steps = range(1, 201)
    nodes = " ".join(
        f"i{t} = Constant<value_int={t - 1}>() x{t} = Gather<axis=1>(x, i{t}) "
        f"p{t} = MatMul(h{t - 1}, w) s{t} = Add(p{t}, x{t}) h{t} = Tanh(s{t})"
        for t in steps
    )
    joined = ", ".join(f"h{t}" for t in steps)
    model = model_from_text(
        f"g (float[n,200,3] x, float[n,3] h0, float[3,3] w) => (y) {{ {nodes} y = Concat<axis=0>({joined}) }}"
    )
    random = np.random.default_rng(0)
    shapes = {"x": (2, 200, 3), "h0": (2, 3), "w": (3, 3)}
    inputs = {name: random.standard_normal(shape, np.float32) / 4 for name, shape in shapes.items()}
    file = save_model(tmp_path, model)
    lines = hone("inspect", file, "--after", "plan-memory").stdout.splitlines()
    assert max(line.count("%") for line in lines) <= 128
    assert hone_json("compile", file, "-o", tmp_path / "model.so")["kernels"] < 10
    with Session(tmp_path / "model.so") as session:
        assert_same(session.run(list(inputs.values())), reference_outputs(model, inputs))
