"""What stands for a sandbox's objects outside it. None holds any code. Shared with the child: standard library only."""

from typing import Any


class Opaque:
    """Stands for a value that cannot leave the sandbox, and equals nothing: `Opaque("function")`."""

    NESTING = 100
    """Containers that are nested deeper than this cannot leave it either."""

    def __init__(self, description: str) -> None:
        self.description = description

    def __repr__(self) -> str:
        return f"<{self.description}>"


class Record:
    """An object from the sandbox, as its class name and attributes: `Record("Tree", {"label": 1}).label` is 1."""

    __slots__ = ("attributes", "class_name", "constructor")

    def __init__(self, class_name: str, attributes: dict[str, Any]) -> None:
        self.class_name, self.attributes = class_name, attributes
        self.constructor: tuple[list[str], int] | None = None
        """The names of its parameters, and how many of them have no default. It serves only to show the object."""

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__ or name not in self.attributes:
            raise AttributeError(f"the object has no attribute {name!r}")
        return self.attributes[name]

    def __repr__(self) -> str:
        return f"<{self.class_name}>"


def arguments(record: Record) -> list[tuple[str, Any]]:
    """Each attribute with its `name=`, if it needs one. An empty one that the constructor fills in is left out."""
    if not record.constructor:
        return [("", value) for value in record.attributes.values()]
    parameters, required = record.constructor
    rest = {name.lstrip("_"): value for name, value in record.attributes.items()}
    names = list(rest) if len(rest) == len(parameters) and set(rest) != set(parameters) else parameters
    given = []
    for name in names:
        if name not in rest:
            break
        given.append(rest.pop(name))
    while len(given) > required and _is_empty(given[-1]):
        given.pop()
    return [("", value) for value in given] + [(f"{name}=", value) for name, value in rest.items() if value is not None]


def _is_empty(value: Any) -> bool:
    return value is None or (type(value) in (list, tuple) and not value)


class IteratorItems(list[Any]):
    """What a generator or other iterator gave: `IteratorItems([0, 1])` for `iter(range(2))`."""

    LIMIT = 10_000
    """How far an iterator is read."""

    cut = False
    """It had more than LIMIT."""
