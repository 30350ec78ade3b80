"""Long computations in short steps, so that they can show progress, give way to other work, and go on later."""

import threading
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from typing import Generic, TypeVar, cast

Result = TypeVar("Result")
Steps = Generator[float, None, Result]  # yields the share that is done, and returns the result


class Resumable(Generic[Result]):
    """Each step is taken once, by whichever thread asks for it."""

    def __init__(self, steps: Steps[Result]) -> None:
        self._steps = steps
        self._lock = threading.Lock()
        self._outcome: Future[Result] = Future()

    def steps(self) -> Steps[Result]:
        """The steps that remain. Leaving off early loses nothing."""
        while (share := self._step()) is not None:
            yield share
        return self._outcome.result()

    @property
    def result(self) -> Result:
        while not self._outcome.done():
            self._step()
        return self._outcome.result()

    def close(self) -> None:
        """Gives up the steps that remain. Nobody may ask for them afterwards."""
        with self._lock:
            self._steps.close()

    def _step(self) -> float | None:
        with self._lock:
            try:
                return None if self._outcome.done() else next(self._steps)
            except StopIteration as end:
                self._outcome.set_result(end.value)
            except Exception as error:
                self._outcome.set_exception(error)
            return None


def finish(steps: Steps[Result]) -> Result:
    return Resumable(steps).result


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
