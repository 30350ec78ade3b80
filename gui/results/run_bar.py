"""The progress of the chains, their checks, and the buttons that control them."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from engine.inputs.sampling import with_more_draws
from engine.mcmc.snapshot import Snapshot
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.theme.icons import icon
from gui.widgets.basics import button, column, holder, label, row, tip

_REPLAY_FRAMES = 100
_FRAME_MS = 50
_FIRST_DRAWS = 5
_STATES = {"compiling": "Preparing the sampler", "warming": "Warming up", "stopping": "Stopping"}


class RunBar(QWidget):
    """It shows while chains run or are replayed. The buttons for `afterwards` are for the owner to lay out."""

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace = workspace
        self._results = results
        self._run: Snapshot | None = None
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self._progress.setAccessibleName("Sampling progress")
        self._count = label(look="muted")
        self._checks = [label(look="muted") for _ in range(3)]
        self._pause = button("Pause", self._pause_or_resume, "pause")
        self._stop = button("Stop and keep", lambda: results.control_chains("stop"), "stop")
        self._more = button("Draw more", self._draw_more, "plus", "quiet")
        self._replay = button("Replay", self._start_replay, "replay", "quiet")
        self._end = button("End replay", self._end_replay, "stop")
        self.afterwards = holder(row(self._more, self._replay))
        self._more.setToolTip(tip("Continue the same chains to twice as many draws."))
        self._replay.setToolTip(tip("Watch this run again, slowly."))
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._next_frame)
        self._frame = 0
        self._replayed_draws = 0
        state = column(self._progress, row(self._count, None, *self._checks, spacing=12), spacing=3)
        layout = row(state, self._pause, self._stop, self._end)
        layout.insertSpacing(1, 8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_run(self, run: Snapshot | None) -> None:
        self._run = run
        replaying = self._results.replaying
        ended = run is not None and run.final and not replaying
        self.setVisible(run is not None and not ended)
        self.afterwards.setVisible(ended)
        if not replaying:
            self._timer.stop()
        if run is None:
            return
        current = self._results.current is not None
        self._more.setEnabled(current)
        self._replay.setEnabled(current and run.count > _FIRST_DRAWS)
        if ended:
            return
        self._progress.setValue(round(run.progress * 1000))
        state = "stopping" if self._results.stopping and not run.final else run.state
        self._count.setText(_STATES.get(state) or _draws(run))
        from engine.views.diagnostics import run_checks  # not needed for the first plot

        for shown, check in zip(self._checks, run_checks(run), strict=True):
            shown.setText(f"{check.label} {check.value}" if run.count else "")
            shown.setToolTip(tip(check.tip))
        running = not run.final and not replaying
        paused = run.state == "paused"
        for pressed in (self._pause, self._stop):
            pressed.setVisible(running)
            pressed.setEnabled(state not in ("compiling", "stopping"))
        if self._pause.text() != (text := "Resume" if paused else "Pause"):
            self._pause.setText(text)
            self._pause.setIcon(icon("play" if paused else "pause"))
        self._end.setVisible(replaying)

    def _pause_or_resume(self) -> None:
        self._results.control_chains("resume" if self._run and self._run.state == "paused" else "pause")

    def _draw_more(self) -> None:
        if self._run is not None and (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(with_more_draws(recipe, self._run))

    def _start_replay(self) -> None:
        if self._run is not None:
            self._frame = 0
            self._replayed_draws = self._run.count
            self._next_frame()
            self._timer.start()

    def _next_frame(self) -> None:
        """Starts slowly, as the first draws change the picture most."""
        share = (self._frame / _REPLAY_FRAMES) ** 2
        self._frame = self._frame + 1
        draws = _FIRST_DRAWS + int(share * (self._replayed_draws - _FIRST_DRAWS))
        if share < 1:
            self._results.replay(draws)
        else:
            self._end_replay()

    def _end_replay(self) -> None:
        self._timer.stop()  # at once, or a frame that is due before the reply would start the replay again
        self._results.replay(None)


def _draws(run: Snapshot) -> str:
    drawn = run.count * run.settings.chains
    target = run.target * run.settings.chains
    return f"{drawn:,} draws" if run.state == "done" else f"{drawn:,} of {target:,} draws"
