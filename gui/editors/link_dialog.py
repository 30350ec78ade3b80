"""From another analysis…: chooses an analysis, and one of its quantities."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QWidget

from engine.beliefs.belief import Belief
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.batch import compute
from engine.running.finished import Finished
from engine.views.linking import MOST_OFFERED, Offered, offered_quantities
from gui.session.job import JobQueue, Report
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, row
from gui.widgets.dialog import Dialog

_ABOUT = "A link is live: when that analysis changes, this one follows."


def _quantities(
    recipe: Recipe, finished: Mapping[str, Finished], suits: Callable[[Belief], bool], report: Report
) -> list[Offered]:
    posterior = compute(recipe, lambda run: report(run.progress), finished).posterior
    return list(islice((each for each in offered_quantities(posterior) if suits(each.belief)), MOST_OFFERED))


class LinkDialog(Dialog):
    """It offers only quantities whose belief `suits`."""

    chosen = Signal(object, str)  # the link, and the words for its quantity

    def __init__(self, parent: QWidget, workspace: Workspace, suits: Callable[[Belief], bool] = lambda _: True) -> None:
        super().__init__(parent, "From another analysis")
        self._workspace = workspace
        self._suits = suits
        self._offered: list[Offered] = []
        document, user = workspace.document, workspace.recipe
        self._sources = [each for each in document.recipes if user and document.may_link(user, each)]
        self.jobs = JobQueue(self)
        self._analyses = QListWidget()
        self._analyses.setAccessibleName("Analysis to link to")
        self._analyses.addItems([each.name for each in self._sources])
        self._quantities = QListWidget()
        self._quantities.setAccessibleName("Quantity to link to")
        for listing in (self._analyses, self._quantities):
            set_look(listing, "side")
        self._status = label(look="muted", wrap=True)
        self._link = button("Link", self._accept, look="primary")
        self._link.setDefault(True)
        lists = row(column(label("Analysis"), self._analyses), column(label("Quantity"), self._quantities), spacing=12)
        lists.setStretch(0, 2)
        lists.setStretch(1, 3)
        self.setLayout(column(lists, self._status, row(None, button("Cancel", self.reject), self._link), margin=16))
        self.resize(640, 380)
        self.finished.connect(self.jobs.cancel)
        self._quantities.itemDoubleClicked.connect(self._accept)
        self._analyses.currentRowChanged.connect(self._look_into)
        self._list([], "There is no other analysis that this one could rest on. Add one first.")
        self._analyses.setCurrentRow(0)

    def _look_into(self, place: int) -> None:
        self._list([], "Working…")
        work = partial(_quantities, self._sources[place], self._workspace.project.finished, self._suits)
        self.jobs.run_newest(work, self._found, self._refused)

    def _found(self, offered: list[Offered]) -> None:
        self._list(offered, _ABOUT if offered else "None of its quantities is of a kind that can go here.")

    def _refused(self, error: InputError) -> None:
        self._list([], f"That analysis has no result yet. {error.message}")

    def _list(self, offered: list[Offered], status: str) -> None:
        self._offered = offered
        self._quantities.clear()
        self._quantities.addItems([each.reading for each in offered])
        self._quantities.setCurrentRow(0)
        self._status.setText(status)
        self._link.setEnabled(bool(offered))

    def _accept(self) -> None:
        if self._offered:
            offered = self._offered[max(self._quantities.currentRow(), 0)]
            self.accept()
            self.chosen.emit(Link(self._sources[self._analyses.currentRow()].id, offered.name), offered.label)
