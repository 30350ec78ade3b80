"""A recipe's values as strict JSON. What JSON has no way to write is wrapped as {"$": kind, "value": …}."""

import math
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

import msgspec
import numpy as np

_KIND = "$"
_READERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
    "pairs": lambda pairs: dict(from_json(pairs)),
}


def plain(value: Any) -> Any:
    """With only dicts, lists, text, numbers, truth values, dates, times and None."""
    return msgspec.to_builtins(value, builtin_types=(date, datetime, time), enc_hook=_from_numpy)


def _from_numpy(value: np.generic | np.ndarray) -> Any:
    return value.tolist()


def to_json(value: Any) -> Any:
    """`value` must be plain."""
    if isinstance(value, dict):
        if _KIND in value or not all(isinstance(key, str) for key in value):
            return {_KIND: "pairs", "value": to_json(list(value.items()))}
        return {key: to_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(inner) for inner in value]
    if isinstance(value, date | time):
        return {_KIND: type(value).__name__, "value": value.isoformat()}
    if isinstance(value, float) and not math.isfinite(value):
        return {_KIND: "float", "value": repr(value)}
    return value


def from_json(value: Any) -> Any:
    if isinstance(value, dict):
        if _KIND in value:
            return _READERS[value[_KIND]](value["value"])
        return {key: from_json(inner) for key, inner in value.items()}
    return [from_json(inner) for inner in value] if isinstance(value, list) else value
