"""Trees: nested tuples, namedtuples, lists, dicts and registered classes, with None as an empty
one. Anything else is a leaf."""

from __future__ import annotations

import collections
import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

from cotan import _core
from cotan._paths import (
    DictKey,
    FlattenedIndexKey,
    GetAttrKey,
    IsLeaf,
    KeyPath,
    SequenceKey,
    key_rules,
    keystr,
    paths,
)

__all__ = [
    "DictKey",
    "FlattenedIndexKey",
    "GetAttrKey",
    "KeyPath",
    "Partial",
    "PyTreeDef",
    "SequenceKey",
    "keystr",
    "register_dataclass",
    "register_pytree_node",
    "register_pytree_node_class",
    "register_pytree_with_keys",
    "register_pytree_with_keys_class",
    "register_static",
    "tree_all",
    "tree_flatten",
    "tree_flatten_with_path",
    "tree_leaves",
    "tree_leaves_with_path",
    "tree_map",
    "tree_map_with_path",
    "tree_reduce",
    "tree_structure",
    "tree_transpose",
    "tree_unflatten",
]

T = TypeVar("T")
_Node: TypeAlias = tuple[Any, int, Any]

_NODE_SIZE = 3
_BUILTIN_NODES = (tuple, list, dict, type(None))


@dataclasses.dataclass(frozen=True, repr=False)
class PyTreeDef:
    """A tree without its leaves."""

    _structure: _core.Structure

    def _nodes(self) -> Iterator[_Node]:
        items = iter(self._structure)
        return zip(items, items, items, strict=True)

    @property
    def num_leaves(self) -> int:
        return self._structure[::_NODE_SIZE].count(None)

    @property
    def num_nodes(self) -> int:
        return len(self._structure) // _NODE_SIZE

    def unflatten(self, leaves: Iterable[Any]) -> Any:
        leaves = list(leaves)
        if len(leaves) != self.num_leaves:
            raise ValueError(f"{self} has {self.num_leaves} leaves, not {len(leaves)}")
        return _core.unflatten(self._structure, leaves)

    def flatten_up_to(self, tree: Any) -> list[Any]:
        """The parts of a tree that lie where this structure has leaves."""
        kinds = iter(self._structure[::_NODE_SIZE])
        parts, found = _core.flatten(tree, lambda _: next(kinds, None) is None)
        if found != self._structure:
            raise ValueError(f"the trees differ: {self} and {tree_structure(tree)}")
        return parts

    def __repr__(self) -> str:
        return f"PyTreeDef({_spell(self._nodes())})"


def _spell(nodes: Iterator[_Node]) -> str:
    kind, count, data = next(nodes)
    children = [_spell(nodes) for _ in range(count)]
    if kind is dict:
        return f"{{{', '.join(f'{key!r}: {x}' for key, x in zip(data, children, strict=True))}}}"
    inside = ", ".join(children)
    plain = {
        None: "*",
        type(None): "None",
        list: f"[{inside}]",
        tuple: f"({inside}{',' * (count == 1)})",
    }
    return plain.get(kind) or f"{kind.__name__}{'' if data is None else [data]}({inside})"


def tree_flatten(tree: Any, is_leaf: IsLeaf = None) -> tuple[list[Any], PyTreeDef]:
    leaves, structure = _core.flatten(tree, is_leaf)
    return leaves, PyTreeDef(structure)


def tree_unflatten(treedef: PyTreeDef, leaves: Iterable[Any]) -> Any:
    return treedef.unflatten(leaves)


def tree_leaves(tree: Any, is_leaf: IsLeaf = None) -> list[Any]:
    return _core.flatten(tree, is_leaf)[0]


def tree_structure(tree: Any, is_leaf: IsLeaf = None) -> PyTreeDef:
    return tree_flatten(tree, is_leaf)[1]


def tree_map(f: Callable[..., Any], tree: Any, *rest: Any, is_leaf: IsLeaf = None) -> Any:
    """Applies `f` to each leaf of `tree`, and the parts of the other trees at the same place."""
    leaves, treedef = tree_flatten(tree, is_leaf)
    return treedef.unflatten(map(f, leaves, *map(treedef.flatten_up_to, rest)))


def tree_flatten_with_path(
    tree: Any, is_leaf: IsLeaf = None
) -> tuple[list[tuple[KeyPath, Any]], PyTreeDef]:
    leaves, treedef = tree_flatten(tree, is_leaf)
    return list(zip(paths(tree, is_leaf), leaves, strict=True)), treedef


def tree_leaves_with_path(tree: Any, is_leaf: IsLeaf = None) -> list[tuple[KeyPath, Any]]:
    return tree_flatten_with_path(tree, is_leaf)[0]


def tree_map_with_path(f: Callable[..., Any], tree: Any, *rest: Any, is_leaf: IsLeaf = None) -> Any:
    """As tree_map, with each leaf's path as the first argument of `f`."""
    places = paths(tree, is_leaf)
    return tree_map(lambda *parts: f(next(places), *parts), tree, *rest, is_leaf=is_leaf)


_NO_INITIALIZER = object()


def tree_reduce(
    function: Callable[[Any, Any], Any],
    tree: Any,
    initializer: Any = _NO_INITIALIZER,
    is_leaf: IsLeaf = None,
) -> Any:
    first = [] if initializer is _NO_INITIALIZER else [initializer]
    return functools.reduce(function, first + tree_leaves(tree, is_leaf))


def tree_all(tree: Any, *, is_leaf: IsLeaf = None) -> bool:
    return all(tree_leaves(tree, is_leaf))


def tree_transpose(outer_treedef: PyTreeDef, inner_treedef: PyTreeDef | None, tree: Any) -> Any:
    """Turns a tree of trees inside out: a list of dicts becomes a dict of lists."""
    parts = outer_treedef.flatten_up_to(tree)
    inner = inner_treedef or tree_structure(parts[0])
    rows = [inner.flatten_up_to(part) for part in parts]
    return inner.unflatten(
        outer_treedef.unflatten(row[i] for row in rows) for i in range(inner.num_leaves)
    )


def register_pytree_node(
    nodetype: type[T],
    flatten_func: Callable[[T], tuple[Iterable[Any], Hashable]],
    unflatten_func: Callable[[Any, Any], T],
) -> None:
    """Makes a class a container. `flatten_func` gives (children, data), and `unflatten_func` takes
    (data, children). jit compiles once for each value of the data."""
    if nodetype in _core.registry or nodetype in _BUILTIN_NODES:
        raise ValueError(f"{nodetype} is already a node of trees")
    _core.registry[nodetype] = flatten_func, unflatten_func


def register_pytree_node_class(cls: type[T]) -> type[T]:
    """Registers a class by its method tree_flatten and its classmethod tree_unflatten."""
    rules: Any = cls
    register_pytree_node(cls, rules.tree_flatten, rules.tree_unflatten)
    return cls


def register_pytree_with_keys(
    nodetype: type[T],
    flatten_with_keys: Callable[[T], tuple[Iterable[tuple[Any, Any]], Hashable]],
    unflatten_func: Callable[[Any, Any], T],
    flatten_func: Callable[[T], tuple[Iterable[Any], Hashable]] | None = None,
) -> None:
    """As register_pytree_node, with a pair (key, child) for each child."""

    def without_keys(x: T) -> tuple[list[Any], Hashable]:
        pairs, data = flatten_with_keys(x)
        return [child for _, child in pairs], data

    register_pytree_node(nodetype, flatten_func or without_keys, unflatten_func)
    key_rules[nodetype] = lambda x: [key for key, _ in flatten_with_keys(x)[0]]


def register_pytree_with_keys_class(cls: type[T]) -> type[T]:
    """Registers a class by its method tree_flatten_with_keys and its classmethod tree_unflatten."""
    rules: Any = cls
    register_pytree_with_keys(cls, rules.tree_flatten_with_keys, rules.tree_unflatten)
    return cls


def register_dataclass(
    nodetype: type[T],
    data_fields: Sequence[str] | None = None,
    meta_fields: Sequence[str] | None = None,
) -> type[T]:
    """Registers a dataclass. By default a field is a child unless its metadata has static=True."""
    if (data_fields is None) != (meta_fields is None):
        raise TypeError("give both data_fields and meta_fields, or neither")
    if data_fields is None or meta_fields is None:
        fields = [f for f in dataclasses.fields(nodetype) if f.init]  # type: ignore[arg-type]
        data_fields = [f.name for f in fields if not f.metadata.get("static")]
        meta_fields = [f.name for f in fields if f.metadata.get("static")]
    names = [*meta_fields, *data_fields]
    register_pytree_node(
        nodetype,
        lambda x: (
            [getattr(x, name) for name in data_fields],
            tuple(getattr(x, name) for name in meta_fields),
        ),
        lambda meta, children: nodetype(**dict(zip(names, [*meta, *children], strict=True))),
    )
    key_rules[nodetype] = lambda _: map(GetAttrKey, data_fields)
    return nodetype


def register_static(cls: type[T]) -> type[T]:
    """Registers a hashable class as a node with no children."""
    register_pytree_node(cls, lambda x: ((), x), lambda x, _: x)
    return cls


class Partial(functools.partial[Any]):
    """functools.partial as a tree, whose leaves are those of its arguments."""


register_pytree_node(
    Partial,
    lambda p: ((p.args, p.keywords), p.func),
    lambda function, children: Partial(function, *children[0], **children[1]),
)
register_pytree_node(
    collections.OrderedDict,
    lambda d: (d.values(), tuple(d)),
    lambda keys, values: collections.OrderedDict(zip(keys, values, strict=True)),
)
register_pytree_node(
    collections.defaultdict,
    lambda d: ([d[key] for key in sorted(d)], (d.default_factory, tuple(sorted(d)))),
    lambda data, values: collections.defaultdict(data[0], zip(data[1], values, strict=True)),
)
