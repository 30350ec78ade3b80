"""The list of a table's steps, and the steps that are offered for it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy

from engine.tables.steps.offers import StepOffer, step_offers
from engine.tables.steps.step import Step
from engine.tables.table import Table
from gui.session.job import JobQueue
from gui.session.workspace import Workspace
from gui.tables.preview import size_in_words
from gui.tables.steps.dialog import FORMS, StepDialog
from gui.theme.icons import icon
from gui.theme.theme import THEME, set_look
from gui.widgets.basics import button, column, discard, label, menu_button, row, tip
from gui.widgets.elided import ElidedLabel

_BADGE = 22
_INDENT = 8
_LONGEST_OFFER = 34  # characters on a button


class _StepRow(QPushButton):
    """Number 0 is the reading of the file. Choosing a row shows the table as it stands after that step."""

    def __init__(self, number: int, edit: Callable[[], object], remove: Callable[[], object]) -> None:
        super().__init__()
        set_look(self, "entry")
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._number = number
        self._failed = False
        self.is_last = False
        self._title = ElidedLabel("strong")
        self._outcome = ElidedLabel("small")
        self.edit = button("", edit, "pencil-outline", "quiet")
        self._remove = button("", remove, "trash-can-outline", "quiet")
        for each, verb in ((self.edit, "Edit"), (self._remove, "Remove")):
            each.setAccessibleName(f"{verb} step {number}")
            each.setToolTip(f"{verb} this step")
        self._layout = row(column(self._title, self._outcome, spacing=1), self.edit, self._remove, spacing=0)
        self._layout.setStretch(0, 1)
        self._layout.setContentsMargins(_BADGE + 2 * _INDENT + 2, 7, 4, 7)
        self.setLayout(self._layout)
        self.edit.setVisible(number > 0)
        self._remove.setVisible(number > 0)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def show_step(self, title: str, outcome: str, *, failed: bool = False) -> None:
        self._failed = failed
        self._title.show_text(title)
        self._outcome.show_text(outcome)
        set_look(self._outcome, "wrong" if failed else "small")
        self.setAccessibleName(title)
        self.setAccessibleDescription(outcome)
        self.setToolTip(tip(title) + tip(outcome))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours = {name: QColor(colour) for name, colour in THEME.colours.items()}
        badge = QRectF(_INDENT, (self.height() - _BADGE) / 2, _BADGE, _BADGE)
        filled = self._failed or self.isChecked()
        fill = colours["alert" if self._failed else "accent" if filled else "paper"]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colours["field"])
            top = 0 if self._number else badge.center().y()
            bottom = badge.center().y() if self.is_last else self.height()
            painter.drawLine(QPointF(badge.center().x(), top), QPointF(badge.center().x(), bottom))
            painter.setPen(fill if filled else colours["field"])
            painter.setBrush(fill)
            painter.drawEllipse(badge)
            ink = "on_accent" if filled else "muted"
            if self._number:
                painter.setPen(colours[ink])
                painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(self._number))
            else:
                icon("file-outline", ink).paint(painter, badge.adjusted(4, 4, -4, -4).toRect())


def _offered_as(step: Step) -> str:
    return f"{step.title if len(step.title) <= _LONGEST_OFFER else FORMS[step.kind].title}…"


class _OfferFrame(QFrame):
    def __init__(self, offer: StepOffer, take: Callable[[Step], object], decline: Callable[[], object]) -> None:
        super().__init__()
        set_look(self, "warning")
        close = button("", decline, "close", "quiet")
        close.setAccessibleName("Keep the table as it is")
        close.setToolTip("Keep the table as it is")
        heading = row(label(offer.reason, wrap=True), column(close, None))
        heading.setStretch(0, 1)
        choices = [button(_offered_as(step), partial(take, step)) for step in offer.steps]
        self.setLayout(column(heading, *choices, spacing=4, margin=8))


class StepsCard(QFrame):
    stage_chosen = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        set_look(self, "card")
        self._workspace = workspace
        self._table = Table()
        self.jobs = JobQueue(self)
        self._rows: list[_StepRow] = []
        self._offers: list[_OfferFrame] = []
        self._offered: list[StepOffer] = []
        self._declined: set[tuple[str, str]] = set()
        self._list = column(spacing=0)
        self._add = menu_button("Add step", self._list_kinds, "plus")
        heading = column(label("Steps", "title"), label("They run again whenever the rows change.", "muted", wrap=True))
        heading.setSpacing(2)
        heading.setContentsMargins(6, 6, 6, 4)
        self._layout = column(heading, self._list, row(self._add, None, margin=4), spacing=4, margin=6)
        self.setLayout(self._layout)

    def show_table(self, table: Table, stage: int) -> None:
        """Its steps have been run."""
        stages, failure = table.replay
        while len(self._rows) > len(table.steps) + 1:
            discard(self._rows.pop())
        while len(self._rows) <= len(table.steps):
            self._add_row(len(self._rows))
        path = table.source.path if table.source else None
        several = table.files.appended or table.files.added
        read = "Read several files" if several else f"Read {path.name}" if path else "The rows as entered"
        self._rows[0].show_step(read, size_in_words(table))
        for number, step in enumerate(table.steps, 1):
            if number < len(stages):
                self._rows[number].show_step(step.title, stages[number].outcome)
            elif failure is not None and number == len(stages):
                self._rows[number].show_step(step.title, "It fails, so the table stops here", failed=True)
            else:
                self._rows[number].show_step(step.title, "Waits for the step that fails")
        for number, each in enumerate(self._rows):
            each.is_last = number == len(table.steps)
            each.setChecked(number == stage)
            each.edit.setEnabled(number <= len(stages))
        self._add.setEnabled(failure is None and bool(table.reached.names))
        if table is not self._table:
            if (table.id, table.steps) != (self._table.id, self._table.steps):
                self._show_offers([])
            self._table = table
            self.jobs.run_newest(lambda _: step_offers(table), self._show_offers, lambda _: self._show_offers([]))

    def _add_row(self, number: int) -> None:
        made = _StepRow(number, partial(self._edit, number - 1), partial(self._remove, number - 1))
        made.clicked.connect(lambda: self.stage_chosen.emit(number))
        self._rows.append(made)
        self._list.addWidget(made)

    def _show_offers(self, offers: list[StepOffer]) -> None:
        offers = [offer for offer in offers if (self._table.id, offer.steps[0].title) not in self._declined]
        if offers != self._offered:
            self._offered = offers
            while self._offers:
                discard(self._offers.pop())
            for offer in offers:
                self._offers.append(_OfferFrame(offer, self._take, partial(self._decline, offer)))
                self._layout.addWidget(self._offers[-1])

    def _decline(self, offer: StepOffer) -> None:
        self._declined.add((self._table.id, offer.steps[0].title))
        self._show_offers(self._offered)

    def _list_kinds(self, menu: QMenu) -> None:
        menu.setToolTipsVisible(True)
        for kind, form in FORMS.items():
            opening = partial(self._open, kind, len(self._table.steps), None)
            menu.addAction(icon(form.glyph), f"{form.title}…", opening).setToolTip(tip(form.about))

    def _take(self, step: Step) -> None:
        self._open(step.kind, len(self._table.steps), step)

    def _edit(self, at: int) -> None:
        self._open(self._table.steps[at].kind, at, self._table.steps[at])

    def _open(self, kind: str, at: int, step: Step | None) -> None:
        if self._workspace.table is self._table:
            StepDialog(self, self._workspace, kind, at, step).open()

    def _remove(self, at: int) -> None:
        self._workspace.keep_table(self._table.without_step(at))
