"""Each check of a run is worked out once, however often the run is presented."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from engine.checks.work import Resumable, Steps
from engine.mcmc.snapshot import Snapshot
from engine.model.model import Model

Result = TypeVar("Result")
_WORKS: WeakKeyDictionary[Snapshot, dict[Hashable, Resumable[Any]]] = WeakKeyDictionary()


def check(compute: Callable[..., Steps[Result]], model: Model, run: Snapshot, *more: Hashable) -> Steps[Result]:
    """The steps that remain of `compute(model, run, *more)`."""
    # The work holds a copy of the snapshot, since holding the key itself would keep it for ever.
    return kept_with(run, (compute, *more), lambda: compute(model, replace(run), *more))


def kept_with(run: Snapshot, key: Hashable, start: Callable[[], Steps[Result]]) -> Steps[Result]:
    works = _WORKS.setdefault(run, {})
    return (works.get(key) or works.setdefault(key, Resumable(start()))).steps()
