"""Trees."""

import collections
import dataclasses
import operator
from typing import Any, NamedTuple

import jax
import pytest

from cotan import tree, tree_util


class Point(NamedTuple):
    x: Any
    y: Any


@tree_util.register_pytree_node_class
class Box:
    def __init__(self, label: str, content: Any) -> None:
        self.label, self.content = label, content

    def tree_flatten(self) -> tuple[list[Any], str]:
        return [self.content], self.label

    @classmethod
    def tree_unflatten(cls, label: str, children: tuple[Any]) -> "Box":
        return cls(label, *children)


def test_leaves_come_in_order_and_go_back() -> None:
    ordered = collections.OrderedDict(z=5, a=6)
    given = {"b": [Point(3, (4,)), None, ordered], "a": collections.defaultdict(list, k=1, j=2)}
    leaves, structure = tree.flatten(given)
    assert (leaves, structure.num_leaves) == ([2, 1, 3, 4, 5, 6], 6)
    rebuilt = tree.unflatten(structure, leaves)
    assert rebuilt == given
    assert (type(rebuilt["b"][0]), rebuilt["a"].default_factory) == (Point, list)
    with pytest.raises(ValueError, match="has 6 leaves, not 1"):
        structure.unflatten([0])


def test_structures_compare_hash_and_print() -> None:
    structure = tree.structure({"a": (1,), "b": [None, Point(1, Box("tag", 2))]})
    assert repr(structure) == "PyTreeDef({'a': (*,), 'b': [None, Point(*, Box['tag'](*))]})"
    others = [(1, 2), (3, 4), [1, 2], Point(1, 2), Box("a", 1), Box("b", 1), 1, None]
    assert len({tree.structure(x) for x in others}) == len(others) - 1


def test_map_takes_later_trees_only_as_deep_as_the_first() -> None:
    assert tree.map(operator.mul, {"a": 2, "b": None}, {"a": [1], "b": None}) == {
        "a": [1, 1],
        "b": None,
    }
    assert tree.map(len, [(1, 2), [()]], is_leaf=lambda x: isinstance(x, tuple)) == [2, [0]]
    for other in ([1], [1, 2, 3], (1, 2), 1):
        with pytest.raises(ValueError, match="the trees differ"):
            tree.map(operator.add, [1, 2], other)


def test_reduce_all_transpose_and_partial() -> None:
    assert (tree.reduce(operator.add, [1, (2, 3)]), tree.reduce(operator.add, [], 7)) == (6, 7)
    assert (tree.all([1, {"a": True}]), tree.all([1, (0,)])) == (True, False)
    rows = [{"a": 1, "b": 2}, {"a": 3, "b": 4}]
    assert tree.transpose(tree.structure([0, 0]), None, rows) == {"a": [1, 3], "b": [2, 4]}
    assert tree.map(operator.neg, tree_util.Partial(operator.sub, 1))(2) == -3


def test_bad_trees_are_refused() -> None:
    cycle: list[Any] = []
    cycle.append(cycle)
    with pytest.raises(RecursionError):
        tree.leaves(cycle)
    with pytest.raises(TypeError, match="not supported between"):
        tree.leaves({1: 0, "a": 0})
    with pytest.raises(ValueError, match="already"):
        tree_util.register_pytree_node_class(Box)


@pytest.mark.parametrize("stop_at_lists", [False, True])
def test_paths_are_jaxs(stop_at_lists: bool) -> None:
    @dataclasses.dataclass
    class Fields:
        w: Any

    class Box:
        def __init__(self, item: Any) -> None:
            self.item = item

    class Named(Box): ...

    pair = collections.namedtuple("pair", "a b")
    tree = {
        "z": [1, None, (2, Fields(3))],
        "a": collections.OrderedDict(y=pair(4, Box(5)), x=Named(6)),
        "m": collections.defaultdict(int, q=7, p=[8]),
    }
    found = []
    for t in tree_util, jax.tree_util:
        t.register_dataclass(Fields)
        t.register_pytree_node(Box, lambda x: ([x.item], None), lambda _, xs: Box(*xs))
        key = t.GetAttrKey("item")
        t.register_pytree_with_keys(
            Named, lambda x, key=key: ([(key, x.item)], None), lambda _, xs: Named(*xs)
        )
        is_leaf = (lambda x: isinstance(x, list)) if stop_at_lists else None
        pairs = t.tree_leaves_with_path(tree, is_leaf)
        mapped = t.tree_map_with_path(lambda path, x, y: len(path) * x + y, tree, tree)
        names = [(t.keystr(p), t.keystr(p, simple=True, separator="/"), x) for p, x in pairs]
        found.append((names, t.tree_leaves(mapped)))
    assert found[0] == found[1]
