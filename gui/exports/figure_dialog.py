"""Sets a figure up for print, beside a preview of the very picture that will be saved."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFrame,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from engine.figures.figure import Figure, Panel
from engine.figures.house import NO_HOUSE_STYLE, HouseStyle
from engine.figures.printing.plate import FORMATS, SIZES, AxisLabel, Plate, Style
from engine.figures.retouching import Retouching, retouch
from gui.exports.jobs import ExportJobs
from gui.exports.preview import Drawing, PreviewWidget, drawing
from gui.exports.retouching_form import RetouchingForm, can_retouch
from gui.widgets.basics import button, column, discard, holder, label, row, show_text
from gui.widgets.fields import ChoiceBox
from gui.widgets.segments import SegmentedControl

_RESOLUTIONS = {dpi: f"{dpi} dpi" for dpi in (96, 150, 200, 300, 400, 600)}
_POINTS = 72  # an inch
_HINT = "Click a point in the figure to pin a note to it. Range, colours and notes stay with the analysis."
_MOST_AXES = 4
_CENTIMETRES = 2.54


class FigureDialog(QDialog):
    """It is kept between uses, so that a series of figures shares one size and look."""

    copy_asked = Signal(object, object)  # a plate and a style
    save_asked = Signal(object, object, str)  # and the ending of a file
    retouched = Signal(object)  # the changes that are to stay with the analysis

    def __init__(self, parent: QWidget, jobs: ExportJobs) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self._jobs = jobs
        self._plate: Plate | None = None
        self._house = NO_HOUSE_STYLE
        self._retouching = Retouching("")
        self._form: RetouchingForm | None = None
        self._inches = (0.0, 0.0)
        self._axes: dict[AxisLabel, QLineEdit] = {}
        self._title = QPlainTextEdit(tabChangesFocus=True)
        self._title.setAccessibleName("Title")
        self._title.setMaximumHeight(76)
        self._title.textChanged.connect(self._redraw)
        self._axis_heading = label("Axis labels", "muted")
        self._axis_fields = column(self._axis_heading, spacing=4)
        self._size = ChoiceBox("Size")
        self._dpi = ChoiceBox("Resolution")
        self._size.show_choices({key: size.label for key, size in SIZES.items()}, "page")
        self._dpi.show_choices(_RESOLUTIONS, Style().dpi)
        self._format = SegmentedControl([each.upper() for each in FORMATS])
        self._subtitle = self._switch("Explanation under the title")
        self._footnote = self._switch("Footnote")
        self._grey = self._switch("Greyscale", False)
        self._transparent = self._switch("Transparent background", False)
        self._size.chosen.connect(self._redraw)
        self._dpi.chosen.connect(self._describe)
        self._format.chosen.connect(self._describe)
        self.preview = PreviewWidget()
        self.preview.pointed.connect(self._pin)
        self._hint = label(_HINT, "muted", wrap=True)
        self._mistake = label(look="wrong", wrap=True)
        self._pages = SegmentedControl(["Words and size", "Range, colours, notes"])
        self._pages.chosen.connect(self._turn_to)
        self._stack = QStackedWidget()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._measures = label(look="muted")
        self._lay_out()

    def _switch(self, text: str, on: bool = True) -> QCheckBox:
        box = QCheckBox(text)
        box.setChecked(on)
        box.toggled.connect(self._redraw)
        return box

    def _lay_out(self) -> None:
        def titled(text: str, widget: QWidget) -> QWidget:
            return holder(column(label(text, "muted"), widget, spacing=4))

        switches = column(self._subtitle, self._footnote, self._grey, self._transparent, spacing=4)
        sizes = row(titled("Size", self._size), titled("Resolution", self._dpi))
        choices = holder(
            column(
                titled("Title", self._title),
                self._axis_fields,
                sizes,
                titled("Format", self._format),
                switches,
                None,
                spacing=10,
            )
        )
        self._stack.addWidget(choices)
        self._stack.addWidget(self._scroll)
        side = holder(column(self._pages, self._stack, self._mistake, spacing=12))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 42)
        save = button("Save…", lambda: self._finish(copy=False), look="primary")
        save.setDefault(True)
        self._keep = button("Keep changes", self._close)
        self._keep.setToolTip("For later copies, reports and slides of this figure")
        self._finishers = [self._keep, button("Copy", lambda: self._finish(copy=True)), save]
        buttons = row(self._measures, None, button("Cancel", self.reject), *self._finishers)
        shown = column(self.preview, self._hint, spacing=6)
        shown.setStretch(0, 1)
        body = row(side, shown, spacing=16)
        body.setStretch(1, 1)
        self.setLayout(column(body, buttons, spacing=12, margin=16))
        self.resize(1040, 600)

    def offer(self, plate: Plate, retouching: Retouching, house: HouseStyle) -> None:
        """`plate` is as yet without the `retouching`."""
        self._plate = None
        self._house = house
        self._show_form(plate, retouching)
        self.preview.show_drawing(None)
        self._title.setPlainText(plate.title)
        for field in self._axes.values():
            discard(field)
        self._axes = {axis: QLineEdit(axis.text) for axis in plate.axis_labels()[:_MOST_AXES]}
        self._axis_heading.setVisible(bool(self._axes))
        before: QWidget = self._title
        for axis, field in self._axes.items():
            name = f"Label of the {'horizontal' if axis.side == 'x' else 'vertical'} axis"
            field.setAccessibleName(name)
            field.setPlaceholderText(name)
            field.setToolTip(name)
            field.textEdited.connect(self._redraw)
            self._axis_fields.addWidget(field)
            self.setTabOrder(before, field)
            before = field
        self._plate = plate
        self._redraw()
        self.open()

    def _show_form(self, plate: Plate, retouching: Retouching) -> None:
        self._retouching = retouching
        self._form = None
        if isinstance(plate.body, Figure) and can_retouch(plate.body):
            self._form = RetouchingForm(plate.body, retouching, self._house.palette)
            self._form.edited.connect(self._redraw)
            self._scroll.setWidget(self._form)
        self.preview.pointable = self._form is not None
        self._pages.setVisible(self._form is not None)
        self._hint.setVisible(self._form is not None)
        self._turn_to(0)

    def _edited(self, *, unwritten: bool = False) -> Plate:
        """The caution and the context cannot be taken off."""
        assert self._plate is not None
        plate = self._plate.relabelled({axis: field.text() for axis, field in self._axes.items()})
        if self._form is not None and isinstance(plate.body, Figure):
            plate = replace(plate, body=retouch(plate.body, self._form.retouching(unwritten=unwritten)))
        subtitle = plate.subtitle if self._subtitle.isChecked() else ""
        if not self._footnote.isChecked():
            plate = replace(plate, footnote="", plain_footnote="")
        return replace(plate, title=self._title.toPlainText(), subtitle=subtitle)

    def _style(self) -> Style:
        size = list(SIZES.values())[self._size.currentIndex()]
        dpi = list(_RESOLUTIONS)[self._dpi.currentIndex()]
        return Style(size, dpi, self._grey.isChecked(), self._transparent.isChecked(), self._house)

    def _redraw(self) -> None:
        """Edits made during a drawing are drawn together afterwards."""
        if self._plate is None:
            return
        mistake = self._form.mistake if self._form else ""
        show_text(self._mistake, mistake)
        for each in self._finishers:
            each.setEnabled(not mistake)
        self._keep.setVisible(self._form is not None and self._form.retouching() != self._retouching)
        self._jobs.previews.run_newest(
            drawing(self._edited(unwritten=True), self._style()), self._show, self._jobs.refuse
        )

    def _show(self, drawn: Drawing) -> None:
        self._inches = drawn.layout.width / _POINTS, drawn.layout.height / _POINTS
        self.preview.show_drawing(drawn)
        self._describe()

    def _pin(self, panel: Panel, number: int, x: float, y: float) -> None:
        if self._form is not None:
            self._turn_to(1)
            self._form.pin(panel, number, x, y)

    def _turn_to(self, page: int) -> None:
        self._pages.choose(page)
        self._stack.setCurrentIndex(page)

    def _describe(self) -> None:
        width, height = self._inches
        dpi = self._style().dpi
        pixels = FORMATS[self._format.index] == "png"
        self._dpi.setEnabled(pixels)
        detail = (
            f"{int(width * dpi):,} × {int(height * dpi):,} pixels" if pixels else "sharp at any size, with real text"
        )
        self._measures.setText(
            f"{width * _CENTIMETRES:.1f} × {height * _CENTIMETRES:.1f} cm ({width:.1f} × {height:.1f} in), {detail}"
        )

    def _close(self) -> None:
        self.accept()
        if self._form is not None and self._form.retouching() != self._retouching:
            self.retouched.emit(self._form.retouching())

    def _finish(self, copy: bool) -> None:
        self._close()
        if copy:
            self.copy_asked.emit(self._edited(), self._style())
        else:
            self.save_asked.emit(self._edited(), self._style(), FORMATS[self._format.index])
