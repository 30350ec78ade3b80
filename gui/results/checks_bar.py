"""The line under the headline that says what was checked and allowed for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from engine.contract.assumptions import ChecksLine
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, label, row

if TYPE_CHECKING:
    from gui.results.checks_dialog import ChecksDialog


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
        details = button("Details", self._show_details, look="link")
        details.setAccessibleName("Details of the checks")
        details.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        layout = row(self._mark, self._lead, self._rest, details, None)
        layout.setStretchFactor(self._rest, 100)  # it takes all that it needs, and Details follows it
        for part in (self._mark, self._lead, self._rest):
            part.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout.setAlignment(details, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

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
        self._fit()

    def _fit(self) -> None:
        self._rest.setMaximumWidth(self.fontMetrics().horizontalAdvance(self._rest.text()) + 4)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        super().changeEvent(event)

    def _show_details(self) -> None:
        from gui.results.checks_dialog import ChecksDialog  # not needed for the first plot

        self._dialog = self._dialog or ChecksDialog(self, self._workspace, self._results)
        self._dialog.show()
        self._dialog.raise_()
        self._dialog.activateWindow()
