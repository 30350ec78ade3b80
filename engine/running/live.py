"""Keeps one analysis computed while its recipe is edited, on threads of its own."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from engine.checks.work import Resumable
from engine.contract.analysis import Fit
from engine.contract.cards import Outline
from engine.contract.finding import HELD_RANGE, ZOOM, Finding, Page, Picks, View
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.figure import Figure
from engine.mcmc.sampler import Sampler
from engine.running.catalogue import analysis_named
from engine.running.finished import Finished, sampler_for
from engine.running.keys import fit_key
from engine.running.steps import check, check_settings, fits, present
from engine.running.upstream import Upstream, rivals_of
from engine.views.tab_names import TRACES

_REPORT_SECONDS = 0.15  # between two reports on a page that takes long


@dataclass(frozen=True)
class Request:
    """`view` is the tab that the user picked, if any. With `replay`, a run is shown as it stood at that draw."""

    number: int
    recipe: Recipe
    view: str | None = None
    picks: Picks = field(default_factory=dict)
    replay: int | None = None
    finished: Mapping[str, Finished] = field(default_factory=dict)  # by id, to use instead of sampling if they suit


@dataclass(frozen=True)
class Reply:
    """An `error` here spoils only this view, not the finding. `settled` is the recipe with its defaults written in."""

    request: Request
    finding: Finding
    view: str
    page: Page
    preview: Figure | None
    outline: Outline | None
    error: InputError | None = None
    settled: Recipe | None = None
    progress: float | None = None  # the share that is done of a page that is still to come


@dataclass(frozen=True)
class Failure:
    """`error` is an InputError, or else a fault in Priorwise."""

    request: Request
    error: Exception


class _Fitting:
    """The fit for one key. An exact one is complete at once; chains report from a thread of their own."""

    def __init__(self, recipe: Recipe, sampler: Sampler, changed: Callable[[bool], None], dragging: bool) -> None:
        self._analysis = analysis_named(recipe.analysis)
        self._changed = changed
        problem = check(recipe)
        sketch = self._analysis.sketched(problem) if dragging else None
        self.problem = problem if sketch is None else sketch
        self.is_sketch = sketch is not None
        self.keys: set[Hashable] = {fit_key(recipe), fit_key(self.settled(recipe))}
        self.sampler = sampler
        self.draws = sampler.settings.draws
        self.error: Exception | None = None
        self.preview: Figure | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._following = self._again = False
        states = fits(self._analysis, self.problem, self.sampler)
        self.latest: Fit[Any] = next(states)
        if self.latest.sampling is not None:
            self._follow(states)

    @cached_property
    def outline(self) -> Outline | None:
        return self._analysis.outline(self.problem)

    def settled(self, recipe: Recipe) -> Recipe:
        return self._analysis.settled(recipe, self.problem)

    def extend(self, draws: int) -> bool:
        """Says whether these chains can give what a fresh run of so many draws would."""
        if not self.sampler.extend(draws):
            return False
        self.draws = draws
        with self._lock:
            self._again = self._following
            if self._following:
                return True
        states = fits(self._analysis, self.problem, self.sampler)
        self.latest = next(states)
        self._follow(states)
        return True

    def _follow(self, states: Iterator[Fit[Any]]) -> None:
        self._following = True
        self._thread = threading.Thread(target=self._stream, args=(states,), name="chains")
        self._thread.start()

    def _stream(self, states: Iterator[Fit[Any]]) -> None:
        try:
            while True:
                for fit in states:
                    before = self.latest.sampling
                    self.latest = fit
                    self._changed(bool(before and fit.sampling and before.state != fit.sampling.state))
                with self._lock:
                    # More draws may have been asked for just as the chains finished.
                    run = self.latest.sampling
                    again = self._again
                    self._again = False
                    if not (again and run is not None and run.state == "done" and run.count < self.draws):
                        self._following = False
                        return
                states = fits(self._analysis, self.problem, self.sampler)
        except Exception as error:
            self.error = error
            self._changed(True)

    def cancel(self) -> None:
        self.sampler.cancel()

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def join(self) -> None:
        if self._thread is not None:
            self._thread.join()


class Live:
    """Only the newest request is worked on. `deliver` is called on the worker, again each time the chains advance."""

    def __init__(self, deliver: Callable[[Reply | Failure], None]) -> None:
        self._deliver = deliver
        self._request: Request | None = None
        self._upstream = Upstream({})
        self._fitting: _Fitting | None = None
        self._cancelled: list[_Fitting] = []
        self._presented: tuple[object, Finding] | None = None
        self._building: tuple[object, Resumable[Page]] | None = None
        self._wake = threading.Event()
        self._asked = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="analysis")
        self._thread.start()

    def request(self, request: Request) -> None:
        self._request = request
        self.hurry()

    @property
    def sampler(self) -> Sampler | None:
        """For pausing and stopping."""
        fitting = self._fitting
        return fitting.sampler if fitting else None

    def hurry(self) -> None:
        """Cuts short the rest between two updates of a long run."""
        self._asked.set()
        self._wake.set()

    def close(self) -> None:
        """Cancels any chains. `join` then waits for the threads."""
        self._closed = True
        self.hurry()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def join(self) -> None:
        self._thread.join()

    def _work(self) -> None:
        while self._wake.wait() and not self._closed:
            self._wake.clear()
            self._asked.clear()
            if (request := self._request) is None:
                continue
            started = time.perf_counter()
            try:
                reply: Reply | Failure | None = self._answer(request)
            except Exception as error:
                reply = Failure(request, error)
            if reply is not None and not self._closed:
                self._deliver(reply)
            if isinstance(reply, Reply) and (run := reply.finding.sampling) and run.state == "sampling":
                # However many draws there are, showing them leaves most of the processor to the chains.
                self._asked.wait(min(3 * (time.perf_counter() - started), 0.06))
        self._upstream.keep_only_for(None)
        self._retire()
        for fitting in self._cancelled:
            fitting.join()

    def _hear(self, new_state: bool) -> None:
        """From the chains. More of the same can wait for the end of a rest."""
        if new_state:
            self.hurry()
        else:
            self._wake.set()

    def _retire(self) -> None:
        if self._fitting is not None:
            self._fitting.cancel()
            self._cancelled = [old for old in (*self._cancelled, self._fitting) if old.running]
        self._fitting = self._presented = self._building = None

    def _fitted(self, recipe: Recipe, finished: Finished | None, dragging: bool) -> _Fitting:
        kept = self._fitting
        if kept is not None and (fit_key(recipe) not in kept.keys or (kept.is_sketch and not dragging)):
            self._retire()
        settings = check_settings(recipe)
        fitting = self._fitting
        draws = settings.draws
        if fitting is not None and fitting.latest.sampling and draws != fitting.draws and not fitting.extend(draws):
            self._retire()
        self._fitting = self._fitting or _Fitting(recipe, sampler_for(recipe, settings, finished), self._hear, dragging)
        if self._fitting.error is not None:
            raise self._fitting.error
        return self._fitting

    def _received(self, request: Request) -> Recipe | None:
        """None if a newer request comes while a source is being sampled."""
        self._upstream.finished = request.finished
        self._upstream.keep_only_for(request.recipe)
        work = Resumable(self._upstream.received(request.recipe))
        for _ in work.steps():
            if self._request is not request or self._closed:
                return None
        return work.result

    def _answer(self, request: Request) -> Reply | None:
        if (recipe := self._received(request)) is None:
            return None
        fitting = self._fitted(recipe, request.finished.get(recipe.id), bool(request.picks.get(HELD_RANGE)))
        fit = fitting.latest
        run = fitting.latest.sampling
        if run is not None and run.state == "warming" and not run.warmup(run.names[0]).size:
            return None  # there is nothing to show yet, and soon will be
        inputs = recipe, fit, request.replay
        if self._presented is None or self._presented[0] != inputs:
            shown = fit if run is None or request.replay is None else replace(fit, sampling=run.head(request.replay))
            self._presented = inputs, present(recipe, fitting.problem, shown, rivals_of(recipe, request.finished))
        finding = self._presented[1]
        if finding.sampling is not None and finding.sampling.count:
            _ = finding.sampling.worst  # worked out here, or the GUI thread would have to
        fitting.preview = fitting.preview or finding.preview()
        view = finding.view(request.view or (TRACES if run and finding.traces_first else None))
        settled = fitting.settled(request.recipe)
        try:
            page, progress = self._page(view, request.picks)
            page = page.in_view(request.picks)
            error = None
        except InputError as refusal:
            page = Page()
            progress = None
            error = refusal
        return Reply(request, finding, view.name, page, fitting.preview, fitting.outline, error, settled, progress)

    def _page(self, view: View, picks: Picks) -> tuple[Page, float | None]:
        """A long page is built a little at a time, so that it gives way to the next request."""
        if view.steps is None:
            return view.build(picks), None
        picks = {key: value for key, value in picks.items() if key != ZOOM}  # zooming must not start it again
        if self._building is None or self._building[0] != (view, picks):
            self._building = (view, picks), Resumable(view.steps(picks))
        work = self._building[1]
        until = time.perf_counter() + _REPORT_SECONDS
        for progress in work.steps():
            if self._asked.is_set() or time.perf_counter() > until:
                self._wake.set()
                return Page(), progress
        return work.result, None
