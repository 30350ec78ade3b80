"""A line above the finding on how the answer moved when its table got new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QFrame

from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.project.document import Document
from engine.running.batch import compute
from engine.running.finished import Finished
from engine.running.keys import fit_key
from engine.running.movement import movement
from engine.tables.table import Table
from gui.session.job import JobQueue, Report
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, label, row


@dataclass
class _Renewal:
    """Of one analysis's table."""

    old: Table
    new: Table
    recipe: Recipe  # as it was when the rows came
    before: Finding | None  # None if it is still to be worked out
    text: str = ""


def _is_final(finding: Finding) -> bool:
    return finding.sampling is None or finding.sampling.final


def _earlier_finding(recipe: Recipe, finished: Mapping[str, Finished], report: Report) -> Finding:
    return compute(recipe, lambda _: report(0), finished)


class MovementLine(QFrame):
    """It stays until it is closed, or the user changes what the answer rests on."""

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        set_look(self, "advice")
        self._workspace = workspace
        self._results = results
        self._renewals: dict[str, _Renewal] = {}
        self._working_on: _Renewal | None = None
        self.jobs = JobQueue(self)
        self.text = label(wrap=True)
        close = button("", self._dismiss, "close", "quiet")
        close.setAccessibleName("Close the line on new rows")
        layout = row(self.text, close)
        layout.setContentsMargins(20, 4, 12, 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        results.changed.connect(self._refresh)

    def note(self, document: Document) -> None:
        """Before it takes the place of the present one."""
        for recipe in self._workspace.document.recipes:
            renewed = document.find(recipe.id)
            if recipe.data and renewed and renewed.data and renewed.data.key != recipe.data.key:
                reply = self._results.answer_for(recipe)
                before = reply.finding if reply and _is_final(reply.finding) else None
                self._renewals[recipe.id] = _Renewal(recipe.data, renewed.data, recipe, before)

    def _dismiss(self) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._renewals.pop(recipe.id, None)
        self.hide()

    def _refresh(self) -> None:
        recipe = self._workspace.recipe
        text = self._text_for(recipe) if recipe else ""
        self.text.setText(text)
        self.setVisible(bool(text))

    def _text_for(self, recipe: Recipe) -> str:
        renewal = self._renewals.get(recipe.id)
        if renewal is None or recipe.data is None or recipe.data.key != renewal.new.key:
            return ""
        earlier = replace(recipe, data=renewal.old)
        if fit_key(earlier) != fit_key(renewal.recipe) or earlier.options != renewal.recipe.options:
            if renewal.text:
                return ""
            renewal.recipe = earlier  # its defaults have since been scaled to the data
            renewal.before = None
        after = self._results.finding
        if not renewal.text and after is not None and _is_final(after):
            if renewal.before is None:
                self._work_out(renewal)
            else:
                renewal.text = movement(renewal.before, after, renewal.old, renewal.new)
        return renewal.text

    def _work_out(self, renewal: _Renewal) -> None:
        """For an analysis that had not been opened. One that had no answer has nothing to compare with."""
        if renewal is not self._working_on:
            self._working_on = renewal
            recipe = renewal.recipe
            work = partial(_earlier_finding, recipe, self._workspace.project.finished)
            self.jobs.run_newest(work, partial(self._worked_out, renewal, recipe), lambda _: None)

    def _worked_out(self, renewal: _Renewal, recipe: Recipe, before: Finding) -> None:
        self._working_on = None
        if renewal.recipe is recipe:
            renewal.before = before
        self._refresh()
