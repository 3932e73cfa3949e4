"""Where each leaf lies in a tree: a key for each level."""

import itertools
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from cotan import _core

KeyPath: TypeAlias = tuple[Any, ...]
IsLeaf: TypeAlias = Callable[[Any], bool] | None


@dataclass(frozen=True)
class SequenceKey:
    idx: int

    def __str__(self) -> str:
        return f"[{self.idx}]"


@dataclass(frozen=True)
class DictKey:
    key: Hashable

    def __str__(self) -> str:
        return f"[{self.key!r}]"


@dataclass(frozen=True)
class GetAttrKey:
    name: str

    def __str__(self) -> str:
        return f".{self.name}"


@dataclass(frozen=True)
class FlattenedIndexKey:
    """For a child of a class that was registered without keys."""

    key: int

    def __str__(self) -> str:
        return f"[<flat index {self.key}>]"


# By a container's type: the keys of its children.
key_rules: dict[type, Callable[[Any], Iterable[Any]]] = {
    **dict.fromkeys((tuple, list), lambda x: map(SequenceKey, range(len(x)))),
    **dict.fromkeys((dict, defaultdict), lambda x: map(DictKey, sorted(x))),
    OrderedDict: lambda x: map(DictKey, x),
}


def _keys(node: Any) -> Iterable[Any]:
    if rule := key_rules.get(type(node)):
        return rule(node)
    if node is None or type(node) in _core.registry:
        return map(FlattenedIndexKey, itertools.count())
    return map(GetAttrKey, node._fields)


def paths(tree: Any, is_leaf: IsLeaf, prefix: KeyPath = ()) -> Iterator[KeyPath]:
    depth = itertools.count()
    children, structure = _core.flatten(
        tree, lambda x: next(depth) > 0 or bool(is_leaf and is_leaf(x))
    )
    if structure[0] is None:
        yield prefix
        return
    for key, child in zip(_keys(tree), children, strict=False):
        yield from paths(child, is_leaf, (*prefix, key))


def keystr(keys: KeyPath, *, simple: bool = False, separator: str = "") -> str:
    """A path as Python would spell it, or if `simple`, its bare names and positions."""
    own = SequenceKey | DictKey | GetAttrKey | FlattenedIndexKey
    parts = (next(iter(vars(k).values())) if simple and isinstance(k, own) else k for k in keys)
    return separator.join(map(str, parts))
