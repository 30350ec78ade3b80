"""The Export menu. Its commands act only on a result that matches the inputs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QObject, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from engine.errors import InputError
from engine.files import write_file
from engine.reports.progress import Progress
from engine.running.live import Reply
from gui.exports.copying import Copying
from gui.exports.jobs import ExportJobs
from gui.project.saving import Saving
from gui.results.page_view import PageView
from gui.session.commands import Commands
from gui.session.results import GRACE_MS, Results
from gui.session.workspace import Workspace
from gui.widgets.drag import Drag
from gui.widgets.file_dialogs import choose_to_save
from gui.widgets.messages import tell

if TYPE_CHECKING:
    from engine.figures.printing.plate import Plate, Style
    from engine.figures.retouching import Retouching
    from gui.exports.figure_dialog import FigureDialog
    from gui.exports.house_dialog import HouseDialog
    from gui.exports.report_dialog import ReportDialog
    from gui.exports.reporting import Order, ReportSource


class Exports(QObject):
    """What each command needs is imported on its first use, to keep it off the way to the first plot."""

    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        results: Results,
        saving: Saving,
        commands: Commands,
        page: PageView,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._results = results
        self._saving = saving
        self.jobs = ExportJobs(window)
        self._copying = Copying(commands, page, self.jobs, lambda: self._reply)
        self.copy_action = self._copying.button
        self._figure_dialog: FigureDialog | None = None
        self._report_dialog: ReportDialog | None = None
        self._house_dialog: HouseDialog | None = None
        self._folder: Path | None = None

        def add(text: str, run: Callable[[Reply], object], keys: str = "", glyph: str = "") -> QAction:
            return commands.add("Export", text, lambda: (reply := self._reply) and run(reply), keys, glyph)

        self._figure = add("Export figure…", self._offer_figure, "Ctrl+Shift+E", "image-outline")
        self._report = add("Report…", self._offer_report, "Ctrl+R", "file-document-outline")
        commands.add("Export", "House style…", self._offer_house_style)
        commands.menus["Export"].addSeparator()
        self._summaries = add("Summaries as CSV…", self._save_summaries)
        self._draws = add("Draws as CSV…", self._save_draws)
        commands.menus["Export"].addSeparator()
        commands.add("Export", "Picture of the window…", self._save_window)
        self._report.setIconText("Report…")  # Qt would drop the dots
        commands.put_on_toolbar(self._report, "outlined")
        commands.put_on_toolbar(self._copying.button, "primary")
        page.figure_view.addAction(self._figure)
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(self._refresh)
        results.changed.connect(self._follow)
        self._refresh()

    @property
    def _reply(self) -> Reply | None:
        recipe = self._workspace.recipe
        return self._results.answer_for(recipe) if recipe else None

    def _follow(self) -> None:
        """The buttons would otherwise blink at each step of a drag."""
        if self._reply is not None or not isinstance(self._workspace.gesture, Drag):
            self._refresh()
        elif not self._grace.isActive():
            self._grace.start()

    def _refresh(self) -> None:
        self._grace.stop()
        reply = self._reply
        self._copying.follow(reply)
        self._figure.setEnabled(bool(reply and (reply.page.figure or reply.page.sheet)))
        for action in (self._report, self._summaries, self._draws):
            action.setEnabled(reply is not None)

    def _save(
        self, what: str, ending: str, write: Callable[[Path, Progress], object], tail: str = "", name: str = ""
    ) -> None:
        """Asks where, then writes off the GUI thread. `write` may return sentences that the user must see."""

        def start(path: Path) -> None:
            self._folder = path.parent
            self.jobs.save(partial(write, path), partial(done, path), f"Saving the {what}")

        def done(path: Path, remarks: object) -> None:
            self.jobs.say(f"Saved the {what} as {path}")
            if remarks and isinstance(remarks, list):
                tell(self._window, f"The {what} was saved, with gaps", "\n\n".join(remarks))

        usual = self._saving.suggested(f"{tail}.{ending}", name)
        suggested = (self._folder or usual.parent) / usual.name
        choose_to_save(
            self._window, f"Save the {what}", suggested, f"{ending.upper()} file", start, self._saving.inputs()
        )

    def _offer_figure(self, reply: Reply) -> None:
        from engine.reports.house_file import saved_house
        from engine.reports.plates import plate_of, retouching_of
        from gui.exports.figure_dialog import FigureDialog

        if self._figure_dialog is None:
            self._figure_dialog = FigureDialog(self._window, self.jobs)
            self._figure_dialog.copy_asked.connect(self._copying.copy_plate)
            self._figure_dialog.save_asked.connect(self._save_figure)
            self._figure_dialog.retouched.connect(self._keep_retouching)
        recipe = reply.request.recipe
        try:
            plate = plate_of(reply.finding, reply.view, reply.page, recipe.analysis)
            self._figure_dialog.offer(plate, retouching_of(reply.page, recipe, reply.view), saved_house())
        except InputError as error:
            self.jobs.refuse(error)

    def _keep_retouching(self, retouching: "Retouching") -> None:
        from engine.reports.plates import with_retouching

        if (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(with_retouching(recipe, retouching))
            self.jobs.say("Copies, reports and slides of this figure will have your changes.")

    def _offer_house_style(self) -> None:
        from gui.exports.house_dialog import HouseDialog

        if self._house_dialog is None:
            self._house_dialog = HouseDialog(self._window, self.jobs)
            self._house_dialog.saved.connect(self._follow_house_style)
        report = self._report_dialog
        owner = report if report is not None and report.isVisible() else self._window
        self._house_dialog.setParent(owner, self._house_dialog.windowFlags())  # so that it lies above, and blocks it
        self._house_dialog.offer()

    def _follow_house_style(self) -> None:
        self.jobs.say("Saved the house style. Every export will use it.")
        if self._report_dialog is not None:
            self._report_dialog.redraw()

    def _save_figure(self, plate: "Plate", style: "Style", ending: str) -> None:
        from engine.reports.saving import save_figure

        self._save("figure", ending, lambda path, _: save_figure(plate, style, path))

    def _offer_report(self, reply: Reply) -> None:
        from gui.exports.report_dialog import ReportDialog
        from gui.exports.reporting import ReportSource

        if self._report_dialog is None:
            self._report_dialog = ReportDialog(self._window, self.jobs)
            self._report_dialog.save_asked.connect(self._save_report)
            self._report_dialog.house_asked.connect(self._offer_house_style)
        project_name = self._saving.name if self._saving.origin else "Findings"
        self._report_dialog.offer(ReportSource(self._workspace, self._results), project_name)

    def _save_report(self, source: "ReportSource", order: "Order") -> None:
        self._save("report", order.ending, partial(source.write, order), name=order.options.title)

    def _save_summaries(self, reply: Reply) -> None:
        from engine.reports.summaries import write_summaries

        self._save("summaries", "csv", lambda path, _: write_summaries(reply.finding, path), " summaries")

    def _save_draws(self, reply: Reply) -> None:
        from engine.reports.draws import write_draws

        self._save("draws", "csv", partial(write_draws, reply.request.recipe, reply.finding), " draws")

    def _save_window(self) -> None:
        picture = self._window.grab().toImage()  # now, before a dialog takes the focus from it

        def write(path: Path, _: Progress) -> None:
            png = QBuffer()
            picture.save(png, "PNG")  # type: ignore[call-overload]
            write_file(path, bytes(png.data().data()))

        self._save("picture of the window", "png", write, " window")
