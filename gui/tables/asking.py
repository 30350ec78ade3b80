"""Ask about this column: the questions that suit it, and the columns that may go with it."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy, QWidget

from engine.project.examples import starter
from engine.running.catalogue import analysis_named
from engine.running.column_questions import ColumnQuestion, Inquiry, inquire
from engine.running.leads import ColumnLead
from engine.running.sharing import observations_input, with_table
from engine.tables.table import Table
from engine.wording.chances import shortened
from gui.session.job import JobQueue
from gui.tables.column_heads import paint_bars
from gui.tables.importing import table_analyses
from gui.theme.icons import icon
from gui.theme.theme import THEME
from gui.widgets.basics import button, column, holder, label, literal, menu_button, row, tip
from gui.widgets.elided import ElidedLabel
from gui.widgets.tile_button import TileButton

_LOOKING = "Looking…"
_CARDS = 3
_CHIPS = 4
_MOST_LISTED = 20
_PICTURE = QSize(34, 16)
_LEADS_TIP = (
    "Leads, not findings: a quick look at each other column by itself, which chance or a third column may explain. "
    "Choose one to have it analysed."
)


def _picture(lead: ColumnLead, scale: float) -> QIcon:
    pixmap = QPixmap(_PICTURE * scale)
    pixmap.setDevicePixelRatio(scale)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        colour = QColor(THEME.colours["accent" if lead.stands_out else "disabled"])
        paint_bars(painter, QRectF(0, 0, _PICTURE.width(), _PICTURE.height()), lead.levels, colour)
    return QIcon(pixmap)


class AskPanel(QWidget):
    """`asked` carries a new recipe."""

    asked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobQueue(self)
        self._table = Table()
        self._rows = Table()  # its result
        self._place: int | None = None
        self._inquiry = Inquiry("", [], [])
        self._summary = ElidedLabel("muted")
        self._cards = [TileButton(partial(self._ask, at), "question") for at in range(_CARDS)]
        for card in self._cards:
            policy = card.sizePolicy()
            policy.setRetainSizeWhenHidden(True)  # or the rows above would jump at each change of column
            card.setSizePolicy(policy)
        self._chips = [button("", partial(self._follow, at), look="chip") for at in range(_CHIPS)]
        for chip in self._chips:
            chip.setIconSize(_PICTURE)
        self._caption = label(look="muted")
        self._caption.setToolTip(tip(_LEADS_TIP))
        self._more = menu_button("All leads", self._list_leads)
        self._leads = holder(row(self._caption, *self._chips, self._more, None))
        self._leads.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._fit_height()
        others = menu_button("Other questions", self._list_analyses)
        heading = row(label("Ask about this column", "title"), self._summary, others, spacing=10)
        heading.setStretch(1, 1)
        self._nothing = label(
            "No question suits this column by itself. Click another column's head.", "muted", wrap=True
        )
        cards = QGridLayout()
        cards.addLayout(row(*self._cards, spacing=10), 0, 0)
        cards.addWidget(self._nothing, 0, 0)
        self.setLayout(column(heading, cards, self._leads, spacing=6))
        THEME.changed.connect(self._redraw)
        THEME.zoomed.connect(self._fit_height)

    def _fit_height(self) -> None:
        self._leads.setFixedHeight(self.fontMetrics().height() + 12)

    def show_column(self, table: Table, place: int | None) -> None:
        """`place` is in its result. None stands for a column that the steps do not keep."""
        rows = table.reached
        if table is self._table and place == self._place:
            return
        if place is None:
            self._show(Inquiry("The steps do not keep this column." if rows.names else "", [], []))
        elif (rows.id, rows.names, place) != (self._rows.id, self._rows.names, self._place):
            self._show(Inquiry(_LOOKING, [], []))
        self._table = table
        self._rows = rows
        self._place = place
        self.jobs.cancel()
        if place is not None:
            self.jobs.run_newest(partial(inquire, rows, place), self._show, lambda _: None)

    def _show(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._redraw()

    def _redraw(self) -> None:
        inquiry = self._inquiry
        self._summary.show_text(inquiry.summary)
        self._nothing.setVisible(not inquiry.questions and inquiry.summary not in ("", _LOOKING))
        for at, card in enumerate(self._cards):
            card.setVisible(at < len(inquiry.questions))
        for card, question in zip(self._cards, inquiry.questions, strict=False):
            card.show_tile(question.icon, question.title, question.roles)
        for chip, (lead, question) in zip(self._chips, inquiry.leads, strict=False):
            chip.setText(literal(self._named(lead)))
            chip.setIcon(_picture(lead, self.devicePixelRatioF()))
            chip.setToolTip(tip(question.title) + tip(question.roles) + tip(_LEADS_TIP))
        self._fit_leads()

    def _named(self, lead: ColumnLead) -> str:
        name = self._rows.names[lead.place]
        return f"{shortened(self._rows.settings_of(name).title or name, 22)}: {lead.in_words}"

    def _fit_leads(self) -> None:
        leads = self._inquiry.leads
        promising = sum(lead.stands_out for lead, _ in leads)
        caption = "Leads to follow up" if promising else "No other column stands out as going with it."
        self._caption.setText(caption if leads else "")
        self._more.setVisible(bool(leads))
        room = self.width() - self._caption.sizeHint().width() - self._more.sizeHint().width() - 12
        for at, chip in enumerate(self._chips):
            room -= chip.sizeHint().width() + 6
            chip.setVisible(at < promising and room >= 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_leads()

    def _list_leads(self, menu: QMenu) -> None:
        for at, (lead, _) in enumerate(self._inquiry.leads[:_MOST_LISTED]):
            picture = _picture(lead, self.devicePixelRatioF())
            menu.addAction(picture, literal(self._named(lead)), partial(self._follow, at))

    def _list_analyses(self, menu: QMenu) -> None:
        for name in table_analyses():
            analysis = analysis_named(name)
            menu.addAction(icon(analysis.icon, "accent"), analysis.question, partial(self._begin, name))

    def _begin(self, analysis: str) -> None:
        recipe = starter(analysis)
        if (given := observations_input(recipe)) is not None:
            self.asked.emit(with_table(recipe, given, self._table))

    def _ask(self, at: int) -> None:
        self._start(self._inquiry.questions[at])

    def _follow(self, at: int) -> None:
        if at < len(self._inquiry.leads):
            self._start(self._inquiry.leads[at][1])

    def _start(self, question: ColumnQuestion) -> None:
        """The question may have been worked out before the latest edit of a cell."""
        self.asked.emit(question.about(self._table))
