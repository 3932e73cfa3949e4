"""IR out of Python and into it, and its graph."""

import re
import shutil
from pathlib import Path
from typing import Any

import numpy
import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np

EXAMPLE = Path(__file__).parents[2] / "docs/examples/loss.mlir"
W, X = normal(3, 2), normal(5, 3)
GRADIENT = X.T @ (1 - numpy.tanh(X @ W) ** 2)


def loss(w: Any, x: Any) -> Any:
    return np.sum(np.tanh(x @ w))


def test_text_compiles_to_the_same_function() -> None:
    lowered = ct.jit(ct.value_and_grad(loss)).lower(W, ct.ShapeDtypeStruct((None, 3), "float32"))
    assert "tensor<?x3xf32>" in lowered.as_text()
    assert "test_stages.py" in lowered.as_text(debug_info=True)
    for f in (lowered.compile(), ct.compile(lowered.as_text())):
        assert_close(f(W, X), (numpy.tanh(X @ W).sum(), GRADIENT))


def test_a_file_compiles_and_differentiates() -> None:
    f = ct.compile(EXAMPLE, "loss")
    assert_close(f(W, X), numpy.tanh(X @ W).sum())
    assert_close(ct.jit(ct.grad(lambda w: f(w, X) + f(w, X)))(W), 2 * GRADIENT)
    with pytest.raises(TypeError, match=r"expected tensor<3x2xf32>, got tensor<5x3xf32>"):
        f(X, X)
    with pytest.raises(TypeError, match=r"of the form \(\('\*', '\*'\), \{\}\)"):
        f(W)


def test_imported_functions_keep_their_own_callees() -> None:
    text = """
    func.func private @inner(%x: tensor<f64>) -> tensor<f64> {
      %y = ct.OP %x : tensor<f64>
      return %y : tensor<f64>
    }
    func.func @main(%x: tensor<f64>) -> tensor<f64> {
      %y = ct.grad %x {callee = @inner} : tensor<f64>
      return %y : tensor<f64>
    }"""
    f, g = (ct.compile(text.replace("OP", op)) for op in ("square", "log"))

    def main(x: Any) -> Any:
        return f(x), g(x)

    assert ct.jit(main)(4.0) == (8, 0.25)


def test_bad_text_is_explained(tmp_path: Path) -> None:
    with pytest.raises(ValueError, match=r"<text>:1:\d+: "):
        ct.compile("func.func @f( {")
    with pytest.raises(OSError, match=r"missing\.mlir: No such file"):
        ct.compile(tmp_path / "missing.mlir")
    with pytest.raises(ValueError, match="no function @other; it has @loss"):
        ct.compile(EXAMPLE, "other")
    with pytest.raises(ValueError, match=r"the public ones are \['f', 'g'\]"):
        ct.compile("func.func @f() { return }\nfunc.func @g() { return }")


def test_eval_shape() -> None:
    shapes = ct.eval_shape(lambda x: {"y": x @ W > 0}, ct.ShapeDtypeStruct((7, 3), "float32"))
    assert shapes == {"y": ct.ShapeDtypeStruct((7, 2), bool)}


def test_the_graph_tells_the_adjoint_from_the_function() -> None:
    dot = ct.jit(ct.value_and_grad(loss)).lower(W, X).graph().dot
    nodes = re.findall(r'(n\d+) \[fillcolor="(.*?)", label="(\w+)', dot)
    colors = {op: {color for _, color, each in nodes if each == op} for _, _, op in nodes}
    assert len(colors["dot"]) == 2
    assert colors["tanh"] == colors["sum"] < colors["dot"]
    ends = {end for edge in re.findall(r"(\S+) -> (\S+);", dot) for end in edge}
    assert ends == {name for name, _, _ in nodes}


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_a_notebook_draws_loops() -> None:
    def f(x: Any) -> Any:
        return ct.lax.scan(lambda c, i: (np.tanh(c) * x[i], None), x[0], np.arange(3))[0]

    svg = ct.jit(ct.value_and_grad(f)).lower(normal(3)).graph()._repr_svg_()
    assert svg is not None
    assert svg.count('class="cluster"') == 2
