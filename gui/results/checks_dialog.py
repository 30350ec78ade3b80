"""The checks of a finding, each with a picture and a switch. It stays open beside the window, and follows it."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QFrame, QScrollArea, QWidget

from engine.contract.assumptions import Check, Policy, Seen, switched
from engine.contract.settings import ASSUMPTIONS
from gui.plots.figure_view import FigureView
from gui.results.finding_view import keep_enough
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, holder, label, row, show_text, tip

_PICTURE = (330, 150)
_ANSWERS = {Seen.YES: "Yes.", Seen.NO: "No.", Seen.UNSURE: "Perhaps."}
_INTRO = "Real data often depart from the plain model. These were checked, and the finding allows for those ticked."
_TEXTBOOK_TIP = "For teaching, and for matching published figures. The checks still run, but change nothing."


class _CheckCard(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        set_look(self, "card")
        self._workspace = workspace
        self._check: Check | None = None
        self._question = label(look="strong", wrap=True)
        self._says = label(wrap=True)
        self._key = label(look="muted", wrap=True)
        self._switch = QCheckBox("Allow for it")
        self._switch.clicked.connect(self._switched)
        self._picture = FigureView()
        self._picture.setFixedSize(*_PICTURE)
        words = column(self._question, self._says, self._key, None, self._switch, spacing=4)
        self.setLayout(row(words, self._picture, spacing=14, margin=12))

    def show_check(self, check: Check) -> None:
        self._switch.setChecked(check.allowed)
        if check is self._check:
            return
        self._check = check
        self._question.setText(check.departure.question)
        self._says.setText(f"{_ANSWERS[check.seen]} {check.says}")
        self._switch.setAccessibleName(f"Allow for {check.departure.term}")
        self._switch.setToolTip(tip(f"When this is ticked, {check.remedy}."))
        self._switch.setVisible(bool(check.remedy))
        figure = check.picture()
        self._picture.setVisible(figure is not None)
        self._picture.show_figure(figure)
        show_text(self._key, figure.description if figure else "")

    def _switched(self, allow: bool) -> None:
        if self._check is not None and (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(switched(recipe, self._check, allow))


class ChecksDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, results: Results) -> None:
        super().__init__(parent)
        self.setWindowTitle("Checks on the data")
        self._workspace = workspace
        self._results = results
        self._cards: list[_CheckCard] = []
        self._intro = label(wrap=True)
        self._list = column()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setAccessibleName("Checks")
        scroll.setWidget(holder(column(self._list, None)))
        self._textbook = QCheckBox("Use the textbook model")
        self._textbook.setToolTip(tip(_TEXTBOOK_TIP))
        self._textbook.clicked.connect(self._use_textbook)
        foot = row(self._textbook, None, button("Close", self.accept, look="primary"))
        self.setLayout(column(self._intro, scroll, foot, margin=16))
        results.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        shown = sum(not card.isHidden() for card in self._cards)
        self.resize(800, min(shown, 3) * (_PICTURE[1] + 34) + 110)
        super().showEvent(event)

    def _follow(self) -> None:
        """While a new answer is on its way, the last one's checks stay. With wrong inputs there are none."""
        finding, recipe = self._results.finding, self._workspace.recipe
        if not self.isVisible() or (finding is None and recipe is not None and not self._results.error):
            return
        checks = sorted(finding.checks, key=lambda check: check.seen is Seen.NO) if finding else []
        self._intro.setText(_INTRO if checks else "There is nothing to check in this analysis as it stands.")
        cards = keep_enough(self._cards, len(checks), lambda: _CheckCard(self._workspace), self._list)
        for card, check in zip(cards, checks, strict=True):
            card.show_check(check)
        self._textbook.setEnabled(bool(checks))
        self._textbook.setChecked(bool(checks and recipe and Policy.of(recipe).textbook))

    def _use_textbook(self, textbook: bool) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(ASSUMPTIONS.write(recipe, "textbook" if textbook else None))
