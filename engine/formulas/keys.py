"""The name of a quantity or a value, with its index kept apart from it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")


class Key(NamedTuple):
    """`Key("rate", ("B",))` is written `rate[B]` for JSON, the screen and the sampler. Labels may hold any mark."""

    name: str
    labels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}[{','.join(self.labels)}]" if self.labels else self.name

    @classmethod
    def of(cls, name: str, *labels: object) -> "Key":
        return cls(name, tuple(map(str, labels)))

    @classmethod
    def typed(cls, text: str) -> "Key":
        """A key that a user typed in a recipe. All that stands in its brackets is one label."""
        name, bracket, label = text.partition("[")
        return cls(name, (label[:-1],)) if bracket and label.endswith("]") else cls(text)


def by_name(keyed: Mapping[Key, Value]) -> dict[str, Value]:
    """Under their written names. Where commas in labels would make two names alike, those labels are quoted."""
    found = {str(key): value for key, value in keyed.items()}
    if len(found) == len(keyed):
        return found
    uses = Counter(map(str, keyed))
    return {str(key if uses[str(key)] == 1 else _quoted(key)): value for key, value in keyed.items()}


def _quoted(key: Key) -> Key:
    return Key.of(key.name, *('"' + label.replace('"', '""') + '"' for label in key.labels))
