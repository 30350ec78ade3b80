"""The right side of the window: the finding, the run and the tabs. It is dimmed while it is out of date."""

from collections.abc import Callable
from itertools import zip_longest
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.asking import OpenQuestion, UnansweredError
from engine.running.catalogue import analysis_named
from engine.running.live import Reply
from gui.results.finding_view import FindingView
from gui.results.offers import OfferButton
from gui.results.page_view import PageView
from gui.results.run_bar import RunBar
from gui.results.scrolling import Scrolling
from gui.results.tabs import ViewTabs
from gui.session.results import GRACE_MS, Results
from gui.session.workspace import Workspace
from gui.theme.theme import THEME
from gui.widgets.basics import button, column, holder, label, row, show_text, tip
from gui.widgets.drag import Drag
from gui.widgets.tab_order import order_tabs, tab_stops
from gui.widgets.wrapping_row import WrappingRow

if TYPE_CHECKING:
    from gui.results.question_view import QuestionView

_SHORT_LINES = 20  # a pane is short if it has no room for so many lines of text
_PADDING = 370  # pixels around those lines
_CRAMPED_LINES = 34
_SIDE = 20  # pixels of margin
_GAP = 6
_ROOM_FOR_REFUSAL = 130  # pixels above a canvas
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
        self._drawing = False  # the inputs are refused, and their canvas is left clear of the veil
        self.finding_view = FindingView(workspace, results)
        self.run_bar = RunBar(workspace, results)
        self.tabs = ViewTabs()
        self.page = PageView(workspace, results)
        self.tabs.chosen.connect(results.show_view)
        self._offers: list[OfferButton] = []
        self._use = button("Use in…", self.offer_use, "link-variant", "quiet")
        self._use.setAccessibleName("Use in…")
        self._use.setToolTip(tip("Makes one of these quantities a prior or an input of another analysis."))
        self.finding_view.use_wanted.connect(self.offer_use)
        self._foot = WrappingRow([self.page.zoom_bar, self.run_bar.afterwards], [self._use])
        upper = column(self.finding_view, self.tabs, self.page, spacing=_GAP)
        upper.setContentsMargins(_SIDE, 2 * _GAP, _SIDE, 0)
        upper.setStretchFactor(self.page, 1)
        self.scrolling = Scrolling(upper, self._least_height)
        lower = column(self.run_bar, self._foot, spacing=_GAP)
        lower.setContentsMargins(_SIDE, 0, _SIDE, _GAP)
        whole = column(self.scrolling, lower, spacing=_GAP)
        whole.setStretchFactor(self.scrolling, 1)
        self._finding = holder(whole)
        self._question_view: QuestionView | None = None
        self._layout = column(self._finding)
        self.setLayout(self._layout)
        self.veil = _Veil(self)
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(lambda: self._dim("" if self._shown and not self.asking else "Working…"))
        self._show(None)

    def _least_height(self, width: int) -> int:
        inner = width - 2 * _SIDE
        header = max(self.finding_view.heightForWidth(inner), self.finding_view.minimumHeight())
        return header + self.tabs.sizeHint().height() + self.page.least_height(inner) + 4 * _GAP

    def refresh(self) -> None:
        results = self._results
        reply = self._results.reply
        fresh = reply is not self._shown
        canvas = self._refused_canvas()
        if fresh or (self._drawing and canvas is None):
            self._show(reply)
        self._drawing = canvas is not None
        self.finding_view.setMinimumHeight(_ROOM_FOR_REFUSAL if self._drawing and reply is None else 0)
        if canvas is not None and isinstance(results.error, InputError):
            self.page.show_refused(canvas, results.error)
        self.run_bar.show_run(reply.finding.sampling if reply else None)
        self._foot.arrange()
        dragging = isinstance(self._workspace.gesture, Drag)
        error = results.error
        self._ask(error.question if isinstance(error, UnansweredError) else None)
        if self._workspace.recipe is None:
            self._dim("No analysis is open. Choose New analysis to start one.")
        elif self.asking and not results.settled:
            self._grace.start()
        elif self.asking:
            self._grace.stop()
            self.veil.hide()
        elif error is not None:
            self._dim(error.message if isinstance(error, InputError) else "This could not be computed.")
        elif results.current is not None:
            self._grace.stop()
            self.veil.hide()
        elif reply is not None and reply.finding.sampling is not None and not dragging:
            self._dim("")
        elif (fresh and dragging) or not self._grace.isActive():
            self._grace.start()

    def rebuild(self) -> None:
        """For a new size of text. `refresh` must follow."""
        self.page.clear_editors()
        if self._question_view is not None:
            self._question_view.forget()
        self._show(self._shown)
        self._fit_header()

    def _refused_canvas(self) -> Input | None:
        recipe = self._workspace.recipe
        refused = isinstance(self._results.error, InputError)
        return analysis_named(recipe.analysis).canvas if recipe and refused else None

    @property
    def asking(self) -> bool:
        """Whether a question stands in place of the finding."""
        return self._finding.isHidden()

    @property
    def question_view(self) -> "QuestionView":
        if self._question_view is None:
            from gui.results.question_view import QuestionView  # not needed for the first plot

            self._question_view = QuestionView()
            self._question_view.answered.connect(self._answer)
            self._layout.addWidget(self._question_view)
        return self._question_view

    def _ask(self, question: OpenQuestion | None) -> None:
        if question is not None:
            self._finding.hide()
            self.question_view.show()
            self.question_view.ask(question)
        elif self.asking:
            self._finding.show()
            self.question_view.hide()
            self.question_view.forget()

    def _answer(self, answered: Callable[[], Recipe]) -> None:
        """A question about earlier inputs would put those back."""
        if self._results.settled:
            self._workspace.edit(answered())

    def _show(self, reply: Reply | None) -> None:
        self._shown = reply
        finding = reply.finding if reply else _NOTHING
        self.finding_view.show_finding(finding)
        self.tabs.show_views([view.name for view in finding.views], reply.view if reply else "")
        self.page.show_reply(reply)
        while len(self._offers) < len(finding.offers):
            self._offers.append(OfferButton(self._workspace, self._results))
            self._foot.insert_before(self._use, self._offers[-1])
        for offer_button, offer in zip_longest(self._offers, finding.offers):
            offer_button.show_offer(offer)
        self._use.setVisible(bool(finding.posterior.marginals or finding.posterior.events))

    def offer_use(self, first: str = "") -> None:
        """`first` is the label of the quantity that the user pointed at."""
        from gui.results.use_dialog import UseDialog  # not needed for the first plot

        if (reply := self._results.current) is not None and reply.finding.posterior.keys:
            UseDialog(self, self._workspace, reply.request.recipe, reply.finding.posterior, first).open()

    def _dim(self, message: str) -> None:
        self._grace.stop()
        show_text(self.veil.message, message)
        self._place_veil()
        self.veil.show()
        self.veil.raise_()

    def _place_veil(self) -> None:
        area = self.rect()
        if self._drawing:
            for part in (self._finding, self.scrolling.widget()):
                if part and (layout := part.layout()):
                    layout.activate()
            area.setBottom(self.page.mapTo(self, QPoint()).y() - 1)
        self.veil.setGeometry(area)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """The controls of a tab come and go."""
        order_tabs(list(tab_stops(self)))
        return super().focusNextPrevChild(forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_veil()
        self._fit_header()

    def _fit_header(self) -> None:
        line = self.fontMetrics().height()
        short = self.height() < _SHORT_LINES * line + _PADDING
        self.finding_view.set_room(short=short, cramped=self.height() < _CRAMPED_LINES * line)
