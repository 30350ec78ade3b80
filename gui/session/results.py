"""Asks the engine for the selected analysis after every edit, and keeps only answers that still apply."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.live import Failure, Live, Reply, Request
from gui.session.workspace import Workspace
from gui.widgets.drag import Drag

GRACE_MS = 150  # an exact answer comes sooner than this, and waiting for it should not make the window flicker


@dataclass
class _State:
    """Of one analysis. Replies to requests before `oldest` are late."""

    live: Live
    recipe: Recipe | None = None
    gesture: object = None
    oldest: int = 0
    asked: int = 0
    answered: int = 0
    view: str | None = None
    picks: dict[str, dict[str, Any]] = field(default_factory=dict)
    replay: int | None = None
    reply: Reply | None = None
    failure: Failure | None = None


class Results(QObject):
    changed = Signal()
    failed = Signal(object)  # an exception that is not the user's doing
    _arrived = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._numbers = count(1)
        self._states: dict[str, _State] = {}
        self._closing: list[Live] = []
        self._state: _State | None = None
        self._newest: dict[str, Reply | Failure] = {}
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def reply(self) -> Reply | None:
        """The latest for the selected analysis, which may be for earlier inputs."""
        return self._state.reply if self._state else None

    @property
    def error(self) -> Exception | None:
        return self._state.failure.error if self._state and self._state.failure else None

    @property
    def current(self) -> Reply | None:
        """The reply, if it is for the inputs as they are now."""
        reply = self.reply
        return reply if reply and not self.error and reply.request.recipe is self._workspace.recipe else None

    @property
    def finding(self) -> Finding | None:
        return reply.finding if (reply := self.current) else None

    @property
    def settled(self) -> bool:
        """Whether the latest request has been answered."""
        return self._state is None or self._state.answered == self._state.asked

    @property
    def replaying(self) -> bool:
        return self._state is not None and self._state.replay is not None

    @property
    def stopping(self) -> bool:
        """The chains halt at once, and a reply that says so takes longer."""
        return bool(self._state and (sampler := self._state.live.sampler) and sampler.stopping)

    def answer_for(self, recipe: Recipe) -> Reply | None:
        """The reply for any analysis, if it is for the inputs as they are now and any chains have draws."""
        state = self._states.get(recipe.id)
        reply = state.reply if state and not state.failure else None
        if reply is None or reply.request.recipe is not recipe:
            return None
        return reply if reply.finding.sampling is None or reply.finding.method else None

    def picks_for(self, recipe: Recipe) -> dict[str, dict[str, Any]]:
        """The controls that the user has moved, by view."""
        return dict(state.picks) if (state := self._states.get(recipe.id)) else {}

    def refresh(self) -> None:
        """Follows a change of the document or the selection."""
        for gone in [key for key in self._states if self._workspace.document.find(key) is None]:
            self._close(gone)
        recipe = self._workspace.recipe
        gesture = self._workspace.gesture
        if recipe is not None and recipe.id not in self._states:
            self._states[recipe.id] = _State(Live(self._post))
        self._state = state = None if recipe is None else self._states[recipe.id]
        if state is not None and recipe is not state.recipe:
            state.recipe = recipe
            state.replay = None
            self._ask(state, continuing=isinstance(gesture, Drag) and gesture is state.gesture)
            state.gesture = gesture
        self.changed.emit()

    def show_view(self, name: str) -> None:
        if self._state is not None:
            self._state.view = name
            self._ask(self._state)

    def pick(self, key: str, value: Any) -> None:
        """Moves a control of the tab that is showing. None puts it back."""
        if (state := self._state) is not None and state.reply is not None:
            state.view = state.reply.view
            picks = {**state.picks.get(state.view, {}), key: value}
            state.picks[state.view] = {name: kept for name, kept in picks.items() if kept is not None}
            self._ask(state, continuing=True)

    def replay(self, draws: int | None) -> None:
        """Shows the run as it stood at so many draws, or with None as it is."""
        if self._state is not None:
            self._state.replay = draws
            self._ask(self._state, continuing=True)

    def control_chains(self, action: str) -> None:
        """`action` is "pause", "resume" or "stop"."""
        if self._state is not None and (sampler := self._state.live.sampler) is not None:
            getattr(sampler, action)()
            self._state.live.hurry()
            self.changed.emit()

    def shut_down(self) -> None:
        for key in list(self._states):
            self._close(key)
        self._state = None
        for live in self._closing:
            live.join()

    def _close(self, key: str) -> None:
        live = self._states.pop(key).live
        live.close()
        self._closing = [each for each in (*self._closing, live) if each.running]

    def _ask(self, state: _State, continuing: bool = False) -> None:
        assert state.recipe is not None
        state.asked = number = next(self._numbers)
        state.oldest = state.oldest if continuing else number
        picks = state.picks.get(state.view or "", {})
        finished = self._workspace.project.finished
        state.live.request(Request(number, state.recipe, state.view, picks, state.replay, finished))

    def _post(self, answer: Reply | Failure) -> None:
        """On a worker. Answers that come faster than the window can show them replace each other."""
        self._newest[answer.request.recipe.id] = answer
        self._arrived.emit(answer.request.recipe.id)

    def _receive(self, key: str) -> None:
        answer = self._newest.pop(key, None)
        state = self._states.get(key)
        if answer is None or state is None or answer.request.number < state.oldest:
            return
        if isinstance(answer, Failure) or answer.progress is None:
            state.answered = answer.request.number
        if isinstance(answer, Reply):
            state.reply = answer
            state.failure = None
            self._workspace.keep_run(answer.request.recipe, answer.finding.sampling)
            if answer.settled is not None:
                self._workspace.amend(answer.request.recipe, answer.settled)
        else:
            state.failure = answer
            if not isinstance(answer.error, InputError):
                self.failed.emit(answer.error)
        if state is self._state:
            self.changed.emit()
