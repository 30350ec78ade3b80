"""Long computations in short steps, so that they can show progress, give way to other work, and go on later."""

import threading
from collections.abc import Generator, Iterator
from typing import Generic, TypeVar, cast

Result = TypeVar("Result")
Steps = Generator[float, None, Result]  # yields the share that is done, and returns the result


class Resumable(Generic[Result]):
    """Each step is taken once, by whichever thread asks for it."""

    def __init__(self, steps: Steps[Result]) -> None:
        self._steps = steps
        self._lock = threading.Lock()
        self._done = False
        self._result: Result | None = None
        self._error: Exception | None = None

    def steps(self) -> Steps[Result]:
        """The steps that remain. Leaving off early loses nothing."""
        while (share := self._step()) is not None:
            yield share
        if self._error is not None:
            raise self._error
        return cast(Result, self._result)

    @property
    def result(self) -> Result:
        return finish(self.steps())

    def _step(self) -> float | None:
        with self._lock:
            if self._done:
                return None
            try:
                return next(self._steps)
            except StopIteration as end:
                self._result = end.value
            except Exception as error:
                self._error = error
            self._done = True
            return None


def finish(steps: Steps[Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(Result, end.value)


def between(start: float, end: float, steps: Steps[Result]) -> Steps[Result]:
    """The same steps as one part of a longer computation."""
    try:
        while True:
            yield start + (end - start) * next(steps)
    except StopIteration as last:
        return cast(Result, last.value)


def runs(count: int, cost: float) -> Iterator[slice]:
    """Splits `count` items, each of `cost` numbers, into runs that take a few milliseconds."""
    length = max(2, int(250_000 / max(cost, 1)))
    return (slice(start, min(start + length, count)) for start in range(0, count, length))
