"""Spreads work over the processor's cores."""

import os
import time
from collections.abc import Callable, Sequence
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadPool:
    """The calling thread, with more for the length of a call. Unlike an executor's, these never hold up an exit."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or available_cores()
        self.extra_cpu = 0.0  # seconds used by threads other than the caller's

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        waiting = iter(list(enumerate(items)))
        results: dict[int, Result] = {}
        errors: list[Exception] = []
        times: list[float] = []

        def work(extra: bool) -> None:
            try:
                for place, item in waiting:
                    results[place] = function(item)
            except Exception as error:
                errors.append(error)
            times.append(time.thread_time() if extra else 0.0)

        extras = [Thread(target=work, args=(True,), daemon=True) for _ in range(min(self.threads, len(items)) - 1)]
        for thread in extras:
            thread.start()
        work(False)
        for thread in extras:
            thread.join()
        self.extra_cpu += sum(times)
        if errors:
            raise errors[0]
        return [results[place] for place in range(len(items))]
