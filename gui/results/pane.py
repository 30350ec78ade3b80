"""The right side of the window: the finding, the run and the tabs. It is dimmed while it is out of date."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.contract.finding import Finding
from engine.errors import InputError
from engine.running.live import Reply
from gui.results.finding_view import FindingView, keep_enough
from gui.results.offers import OfferButton
from gui.results.page_view import PageView
from gui.results.run_bar import RunBar
from gui.results.tabs import ViewTabs
from gui.session.results import GRACE_MS, Results
from gui.session.workspace import Workspace
from gui.theme.theme import THEME
from gui.widgets.basics import column, label, row, show_text
from gui.widgets.drag import Drag
from gui.widgets.tab_order import order_tabs, tab_stops

_SHORT_LINES = 20  # a pane is short if it has no room for so many lines of text
_PADDING = 370  # pixels around those lines
_NOTHING = Finding("")


class _Veil(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.message = label(look="banner", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        line = row(None, self.message, None)
        line.setStretch(1, 4)
        self.setLayout(column(None, line, None))

    def paintEvent(self, event: QPaintEvent) -> None:
        paper = QColor(THEME.palette.paper)
        paper.setAlphaF(0.75)
        QPainter(self).fillRect(self.rect(), paper)


class ResultPane(QWidget):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace = workspace
        self._results = results
        self._shown: Reply | None = None
        self.finding_view = FindingView(workspace, results)
        self.run_bar = RunBar(workspace, results)
        self.tabs = ViewTabs()
        self.page = PageView(workspace, results)
        self.tabs.chosen.connect(results.show_view)
        self._offers: list[OfferButton] = []
        self._offer_row = row()
        layout = column(self.finding_view, self.run_bar, self.tabs, self.page, row(None, self._offer_row))
        layout.setContentsMargins(20, 16, 20, 8)
        layout.setStretchFactor(self.page, 1)
        self.setLayout(layout)
        self.veil = _Veil(self)
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(lambda: self._dim("" if self._shown else "Working…"))
        self._show(None)

    def refresh(self) -> None:
        results = self._results
        reply = self._results.reply
        fresh = reply is not self._shown
        if fresh:
            self._show(reply)
        self.run_bar.show_run(reply.finding.sampling if reply else None)
        dragging = isinstance(self._workspace.gesture, Drag)
        if self._workspace.recipe is None:
            self._dim("No analysis is open. Choose New analysis to start one.")
        elif (error := results.error) is not None:
            self._dim(error.message if isinstance(error, InputError) else "This could not be computed.")
        elif results.current is not None:
            self._grace.stop()
            self.veil.hide()
        elif reply is not None and reply.finding.sampling is not None and not dragging:
            self._dim("")
        elif (fresh and dragging) or not self._grace.isActive():
            self._grace.start()

    def _show(self, reply: Reply | None) -> None:
        self._shown = reply
        finding = reply.finding if reply else _NOTHING
        self.finding_view.show_finding(finding)
        self.tabs.show_views([view.name for view in finding.views], reply.view if reply else "")
        self.page.show_reply(reply)
        make = partial(OfferButton, self._workspace, self._results)
        buttons = keep_enough(self._offers, len(finding.offers), make, self._offer_row)
        for offer_button, offer in zip(buttons, finding.offers, strict=True):
            offer_button.show_offer(offer)

    def _dim(self, message: str) -> None:
        self._grace.stop()
        show_text(self.veil.message, message)
        self.veil.show()
        self.veil.raise_()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """The controls of a tab come and go."""
        order_tabs(list(tab_stops(self)))
        return super().focusNextPrevChild(forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.setGeometry(self.rect())
        self.finding_view.set_short(self.height() < _SHORT_LINES * self.fontMetrics().height() + _PADDING)
