"""Asks what a report should hold, beside a preview of its pages."""

from functools import partial

from PySide6.QtCore import QLocale, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QLineEdit, QWidget

from engine.errors import InputError
from engine.reports.chapter import name_of, usual_title
from engine.reports.options import FORMS, PAPER_SIZES, ReportOptions
from engine.reports.saving import REPORT_FORMATS, SLIDES, ReportPreview
from engine.wording.chances import shortened
from engine.wording.nouns import Noun
from gui.exports.chapter_list import ChapterList
from gui.exports.jobs import ExportJobs
from gui.exports.page_stack import PageStack
from gui.exports.reporting import Order, ReportSource
from gui.exports.view_choices import ViewChoices
from gui.session.job import JobQueue
from gui.session.remembered import remember_choices, remembered_choice
from gui.widgets.basics import button, column, holder, label, row, show_text, tip
from gui.widgets.segments import SegmentedControl

_PAGE = Noun("page", "pages")
_SLIDE = Noun("slide", "slides")
_SLIDES_ABOUT = "A slide for each finding, with its method in the notes. Your own template goes under House style."
_PAUSE_MS = 150  # after an edit, in case another follows
_PREVIEW_DPI = 100
_CHOICES_WIDTH = 24  # lines of text
_LETTER_LANDS = ("US", "CA", "MX", "PH", "CL", "CO", "VE", "CR", "GT", "PA", "SV", "NI", "PR", "BZ")


def _usual_paper() -> str:
    return "letter" if QLocale.territoryToCode(QLocale().territory()) in _LETTER_LANDS else "a4"


class _Choice(SegmentedControl):
    """One of some keys, which is remembered from one start to the next."""

    def __init__(self, name: str, labels: dict[str, str], default: str) -> None:
        super().__init__(list(labels.values()))
        self.name = f"report/{name}"
        self._keys = list(labels)
        self.choose(self._keys.index(remembered_choice(self.name, self._keys, default)))

    @property
    def key(self) -> str:
        return self._keys[self.index]


def _titled(text: str, *parts: QWidget | QLayout) -> QWidget:
    return holder(column(label(text, "muted"), *parts, spacing=4))


class ReportDialog(QDialog):
    """It is kept between uses, so that it opens with the choices last made."""

    save_asked = Signal(object, object)  # the source and the order
    house_asked = Signal()

    def __init__(self, parent: QWidget, jobs: ExportJobs) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self._previews = JobQueue(jobs)
        self._source: ReportSource | None = None
        self._project_name = ""
        self._usual_title = ""
        self._rearranged = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._draw)
        self._form = _Choice("form", {key: each.label for key, each in FORMS.items()}, "brief")
        self._format = _Choice("format", {key: each.label for key, each in REPORT_FORMATS.items()}, "pdf")
        self._paper = _Choice("paper", {key: each.label for key, each in PAPER_SIZES.items()}, _usual_paper())
        self._about = label(look="muted", wrap=True)
        self._title = QLineEdit()
        self._title.setAccessibleName("Title of the report")
        self._list = ChapterList()
        self._all = button("Tick all", self._tick_all, look="quiet")
        self._up = button("Move up", partial(self._list.move_current, -1), look="quiet")
        self._down = button("Move down", partial(self._list.move_current, 1), look="quiet")
        self._views = ViewChoices()
        self._notes = QCheckBox("Include my notes")
        self._notes.setChecked(remembered_choice("report/notes", ["yes", "no"], "yes") == "yes")
        self.preview = PageStack()
        self._wide = QCheckBox("Zoom in")
        self._status = label(look="muted")
        self._remarks = label(look="note", wrap=True)
        self._save = button("Save…", self._finish, look="primary")
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        self._up.setToolTip(tip("Or drag it, or press Alt+Up"))
        self._down.setToolTip(tip("Or drag it, or press Alt+Down"))
        self._list.setMinimumHeight(4 * self.fontMetrics().height())
        self._analyses = _titled("Analyses", self._list, row(self._all, None, self._up, self._down, spacing=0))
        parts = column(
            _titled("Format", self._format),
            _titled("Form", self._form, self._about),
            self._analyses,
            self._views,
            _titled("Title", self._title),
            row(self._notes, None, self._paper),
            None,
            spacing=10,
        )
        parts.setStretchFactor(self._analyses, 100)
        choices = holder(parts)
        choices.setFixedWidth(_CHOICES_WIDTH * self.fontMetrics().height())
        self._paper.setFixedWidth(choices.width() * 2 // 5)
        pages = column(self.preview, self._remarks, spacing=6)
        pages.setStretch(0, 1)
        body = row(choices, pages, spacing=16)
        body.setStretch(1, 1)
        house = button("House style…", self.house_asked.emit)
        house.setToolTip(tip("Your colours, font, logo and PowerPoint template"))
        buttons = row(house, None, self._status, self._wide, button("Cancel", self.reject), self._save, spacing=10)
        self.setLayout(column(body, buttons, spacing=12, margin=16))
        self._save.setDefault(True)
        room = self.screen().availableSize()
        self.resize(min(1060, room.width() - 40), min(860, room.height() - 60))

    def _connect(self) -> None:
        for choice in (self._form, self._format, self._paper):
            choice.chosen.connect(self.redraw)
        for changed in (self._title.textEdited, self._notes.toggled, self._list.edited, self._views.edited):
            changed.connect(self.redraw)
        self._list.currentRowChanged.connect(self._follow)
        self._list.currentRowChanged.connect(self._drop_blank_figures)
        self._list.model().rowsMoved.connect(self._keep_order)
        self._wide.toggled.connect(self.preview.fit_width)
        self._previews.advanced.connect(self._tell_step)

    def offer(self, source: ReportSource, project_name: str) -> None:
        """It opens on the analysis in view, unless the last report had that one among others."""
        before = [key for key in self._list.ticked if key in source.recipes]
        kept = [key for key in self._list.order if key in source.recipes and self._rearranged]
        names = {key: name_of(source.recipes[key]) for key in (*kept, *source.recipes)}
        self._source = source
        self._project_name = project_name
        self._analyses.setVisible(len(names) > 1)
        self.preview.show_pages([], "Laying out the pages…")
        show_text(self._remarks, "")
        self._list.show_analyses(names, before if source.selected in before else [source.selected], source.selected)
        self._title.setFocus()
        self._title.selectAll()
        self.open()

    def _keep_order(self) -> None:
        self._rearranged = True

    def _tick_all(self) -> None:
        """Or, once all are ticked, only the one that is chosen."""
        everything = self._list.order
        self._list.tick([self._list.current] if self._list.ticked == everything else everything)

    @property
    def _shown(self) -> str:
        """The analysis whose figure or tabs are being chosen."""
        ticked, current = self._list.ticked, self._list.current
        return current if current in ticked else next(iter(ticked), current)

    def _follow(self) -> None:
        """Brings the controls into line with each other."""
        if self._source is None:
            return
        recipes = self._source.recipes
        ticked = self._list.ticked
        usual = usual_title(recipes[ticked[0]]) if len(ticked) == 1 else self._project_name
        if usual != self._usual_title and not (self._title.isModified() and self.isVisible()):
            self._title.setText(usual)  # a typed title lasts until the dialog opens on another subject
        self._usual_title = usual
        slides = self._format.key == SLIDES
        self._form.setEnabled(not slides)
        self._paper.setEnabled(not slides)
        self._about.setText(_SLIDES_ABOUT if slides else FORMS[self._form.key].about)
        self._all.setText("Only this one" if len(ticked) == len(recipes) else "Tick all")
        self._up.setEnabled(self._list.currentRow() > 0)
        self._down.setEnabled(self._list.currentRow() < len(recipes) - 1)
        shown = self._shown
        name = name_of(recipes[shown]) if len(recipes) > 1 else ""
        whole = self._form.key == "full" and not slides
        self._views.show_for(
            shown, name, self._source.findings.get(shown), self._source.blank_views(shown), whole=whole
        )
        self._save.setEnabled(bool(ticked))

    def _order(self) -> Order:
        options = ReportOptions(self._title.text(), self._form.key, self._paper.key, notes=self._notes.isChecked())
        return Order(
            options, self._format.key, self._list.ticked, dict(self._views.featured), dict(self._views.without)
        )

    def redraw(self) -> None:
        self._follow()
        self._previews.cancel()
        self.preview.dim()
        self._pause.start()

    def _draw(self) -> None:
        if self._source is None:
            return
        order = self._order()
        if not order.analyses:
            self._show_instead("Tick at least one analysis.")
            return
        draw = partial(self._source.preview, order, _PREVIEW_DPI * min(self.devicePixelRatioF(), 1.6))
        self._previews.run_newest(draw, self._show, self._refuse)

    def _tell_step(self, _: float, step: str) -> None:
        if self.preview.stale:
            self._status.setText(f"{shortened(step, 50)}…")

    def _show(self, preview: ReportPreview) -> None:
        self.preview.show_pages(preview.pages)
        remarks = preview.remarks
        noun = _SLIDE if self._format.key == SLIDES else _PAGE
        self._status.setText(noun.counted(len(preview.pages)))
        more = " There is more to tell on saving." if remarks[1:] else ""
        show_text(self._remarks, "".join(remarks[:1]) + more)
        self._follow()
        self._drop_blank_figures()

    def _drop_blank_figures(self) -> None:
        """It never takes the place of a preview that is on its way."""
        if self._source is not None and self.preview.pages and not self.preview.stale:
            look = partial(self._source.look_for_blanks, self._shown)
            self._previews.run_newest(look, lambda _: self._follow(), self._refuse)

    def _refuse(self, error: InputError) -> None:
        self._show_instead(error.message)

    def _show_instead(self, message: str) -> None:
        self.preview.show_pages([], message)
        self._status.clear()
        show_text(self._remarks, "")

    def _finish(self) -> None:
        source = self._source
        order = self._order()
        self.accept()
        self.save_asked.emit(source, order)

    def done(self, result: int) -> None:
        self._pause.stop()
        self._previews.cancel()
        self._source = None
        self.preview.show_pages([])
        choices = {each.name: each.key for each in (self._form, self._format, self._paper)}
        remember_choices({**choices, "report/notes": "yes" if self._notes.isChecked() else "no"})
        super().done(result)
