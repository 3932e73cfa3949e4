"""Branches that compile to native control flow. Only the chosen one runs."""

from collections.abc import Callable, Sequence
from typing import Any

from cotan import errors
from cotan._blocks import run_blocks
from cotan._trace import as_array

__all__ = ["cond", "switch"]

_ABSENT = object()


def cond(
    pred: Any,
    true_fun: Callable[..., Any],
    false_fun: Callable[..., Any],
    *operands: Any,
    operand: Any = _ABSENT,
) -> Any:
    """`true_fun(*operands)` if the scalar `pred` is true or not zero, else `false_fun`'s.

    The branch not taken adds exactly zero to every derivative. A single operand may be named.
    """
    operands += () if operand is _ABSENT else (operand,)
    pred = as_array(pred)
    return run_blocks(
        "cond", [pred if pred.dtype == bool else pred != 0], [true_fun, false_fun], operands
    )


def switch(index: Any, branches: Sequence[Callable[..., Any]], *operands: Any) -> Any:
    """`branches[index](*operands)`, with the index clamped."""
    if not branches:
        raise ValueError(errors.placed("switch needs a branch"))
    return run_blocks("switch", [index], branches, operands)
