"""How a long export tells of its progress."""

from collections.abc import Callable

# Given the share that is done and the step under way. It may raise to call the export off.
Progress = Callable[[float, str], None]


def unwatched(share: float, step: str) -> None:
    pass


def part_way(progress: Progress, done: int, total: int) -> Progress:
    """For one of `total` equal steps, of which `done` came before."""
    return lambda share, step: progress((done + share) / total, step)
