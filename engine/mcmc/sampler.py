"""Drives a run on a background thread, and streams snapshots of it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine.mcmc import compiling
from engine.mcmc.settings import Settings
from engine.mcmc.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.mcmc.run import Run
    from engine.model.model import Model

__all__ = ["Sampler", "Settings"]

_INTERVAL = 0.04  # seconds between snapshots


@dataclass
class _Stream:
    """One call of `sample`."""

    outcome: Snapshot | Exception | None = None
    closed: bool = False


class Sampler:
    """The controls may be used from any thread, at any time."""

    def __init__(self, settings: Settings, threads: int | None = None) -> None:
        self.settings = settings
        self._threads = threads
        self._run: Run | None = None
        self._stream: _Stream | None = None
        self._paused = self._stopping = self._cancelled = False
        self._changed = threading.Condition()
        self._driving = threading.Lock()

    def pause(self) -> None:
        self._control(_paused=True)

    def resume(self) -> None:
        self._control(_paused=False)

    def stop(self) -> None:
        """End early and keep the draws so far."""
        self._control(_stopping=True)

    @property
    def stopping(self) -> bool:
        """From the call of `stop` until the kept draws have been judged."""
        return self._stopping

    def cancel(self) -> None:
        """End for good, with no result."""
        self._control(_cancelled=True)

    def extend(self, draws: int) -> bool:
        """Aim at more draws a chain. If the run has ended, call `sample` again.

        False, with nothing changed, if the run has already aimed further: it would not end where a fresh one does.
        """
        with self._changed:
            if draws < max(self.settings.draws, self._run.furthest if self._run else 0):
                return False
            settings = replace(self.settings, draws=draws)
            if self._run:
                settings.check_memory(len(self._run.model.quantities))
                self._run.settings = settings
            self.settings = settings
            if self._run and not self._stream:
                self._paused = self._stopping = False
            return True

    def sample(self, model: Model) -> Iterator[Snapshot]:
        run, stream = self._open(model)
        try:
            if self._cancelled:
                return
            shown = self._view(run)
            threading.Thread(target=self._drive, args=(run, stream), name="sampler", daemon=True).start()
            while not shown.final:
                yield shown
                with self._changed:
                    self._changed.wait_for(lambda: self._has_news(run, stream, shown), _INTERVAL)  # noqa: B023
                    if self._cancelled:
                        return
                    shown = self._next(run, stream, shown)
            yield shown
        finally:
            self._close(run, stream)

    def _control(self, **flags: bool) -> None:
        with self._changed:
            vars(self).update(flags)
            if self._run and any(flags.values()):
                self._run.halt[0] = 1
            self._changed.notify_all()

    def _open(self, model: Model) -> tuple[Run, _Stream]:
        from engine.mcmc.run import Run  # with the model language behind it, this would slow the window's start

        with self._changed:
            self.settings.check_memory(len(model.quantities))
            if self._run and self._stream:
                self._close(self._run, self._stream)
            if not self._run or not _same(self._run.model, model):
                self._run = Run(model, self.settings, self._threads)
            self._stream = _Stream()
            return self._run, self._stream

    def _close(self, run: Run, stream: _Stream) -> None:
        with self._changed:
            if not stream.closed:
                stream.closed, run.halt[0], self._stream = True, 1, None
                self._changed.notify_all()

    def _view(self, run: Run) -> Snapshot:
        latest = replace(run.latest, settings=run.settings, target=run.target, table=None, problems=())
        if self._stopping or self._paused:
            return replace(latest, state="stopping" if self._stopping else "paused")
        if (progress := compiling.compiling_progress()) is not None:
            return replace(latest, state="compiling", progress=progress)
        return replace(latest, state="sampling", progress=latest.count / run.target) if latest.final else latest

    def _has_news(self, run: Run, stream: _Stream, shown: Snapshot) -> bool:
        first_draws = run.latest.warmup_values.size > 0 and not shown.warmup_values.size
        asked = "stopping" if self._stopping else "paused" if self._paused else None
        controlled = asked != (shown.state if shown.state in ("stopping", "paused") else None)
        return first_draws or controlled or self._cancelled or stream.outcome is not None

    def _next(self, run: Run, stream: _Stream, shown: Snapshot) -> Snapshot:
        outcome = stream.outcome
        if isinstance(outcome, Exception):
            self._run = None
            raise outcome
        if outcome is None or (outcome.state == "stopped" and shown.state != "stopping"):
            return self._view(run)
        if outcome.state == "done" and outcome.count < run.target and not self._stopping:  # extended just as it ended
            stream.outcome = None
            threading.Thread(target=self._drive, args=(run, stream), name="sampler", daemon=True).start()
            return self._view(run)
        self._paused = self._stopping = False
        self._close(run, stream)
        return replace(outcome, settings=run.settings)

    def _drive(self, run: Run, stream: _Stream) -> None:
        outcome: Snapshot | Exception | None
        try:
            with self._driving:
                outcome = self._work(run, stream)
        except compiling.CompilingCancelled:
            self.cancel()
            return
        except Exception as error:
            outcome = error
        with self._changed:
            stream.outcome = outcome
            self._changed.notify_all()

    def _work(self, run: Run, stream: _Stream) -> Snapshot | None:
        while not run.done and self._may_go_on(run, stream):
            if kernels := compiling.wait_for_kernels(0.02):
                run.step(kernels)
        if run.done:
            return run.latest
        judging = run.judge("stopped")
        try:
            while not (self._cancelled or stream.closed):
                next(judging)
        except StopIteration as judged:
            return judged.value
        return None

    def _may_go_on(self, run: Run, stream: _Stream) -> bool:
        with self._changed:
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._paused or self._stopping or self._cancelled or stream.closed)
            going = not (self._stopping or self._cancelled or stream.closed)
            run.halt[0] = not going
            return going


def _same(first: Model, second: Model) -> bool:
    return first is second or (first.text == second.text and first.data.table.key == second.data.table.key)
