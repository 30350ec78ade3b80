"""The line under the headline that says what was checked and allowed for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from engine.contract.assumptions import ChecksLine
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.theme.theme import THEME, set_look
from gui.widgets.basics import button, column, label, row

if TYPE_CHECKING:
    from gui.results.checks_dialog import ChecksDialog

_NARROWEST_REST = 28  # characters


class ChecksBar(QFrame):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace = workspace
        self._results = results
        self._line: ChecksLine | None = None
        self._dialog: ChecksDialog | None = None
        self._mark = label()
        self._lead = label(look="strong")
        self._rest = label(look="muted", wrap=True)
        self._under = label(look="muted", wrap=True)  # in place of `_rest`, where that would be a narrow column
        self._details = details = button("Details", self._show_details, look="link")
        details.setAccessibleName("Details of the checks")
        details.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        layout = row(self._mark, self._lead, self._rest, details, None)
        layout.setStretchFactor(self._rest, 100)  # it takes all that it needs, and Details follows it
        for part in (self._mark, self._lead, self._rest):
            part.setAlignment(Qt.AlignmentFlag.AlignTop)
            part.setContentsMargins(0, 2, 0, 0)  # level with the text of the button
        layout.setAlignment(details, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(layout, self._under, spacing=0))
        THEME.zoomed.connect(self._place_rest)

    def show_line(self, line: ChecksLine | None) -> None:
        self.setVisible(line is not None)
        if line is None or line == self._line:
            return
        self._line = line
        self._mark.setText("✓" if line.sound else "!")
        set_look(self._mark, "good" if line.sound else "alarm")
        set_look(self._lead, "strong" if line.sound else "alarm")
        self._lead.setText(line.lead)
        self._rest.setText(f"·  {line.rest}")
        self._under.setText(line.rest)
        self._place_rest()

    def _place_rest(self) -> None:
        self._rest.setMaximumWidth(self.fontMetrics().horizontalAdvance(self._rest.text()) + 4)
        room = self.width() - sum(part.sizeHint().width() for part in (self._mark, self._lead, self._details))
        beside = room >= _NARROWEST_REST * self.fontMetrics().horizontalAdvance("0")
        self._rest.setVisible(beside)
        self._under.setVisible(not beside)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_rest()

    def _show_details(self) -> None:
        from gui.results.checks_dialog import ChecksDialog  # not needed for the first plot

        self._dialog = self._dialog or ChecksDialog(self, self._workspace, self._results)
        self._dialog.show()
        self._dialog.raise_()
        self._dialog.activateWindow()
