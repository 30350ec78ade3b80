"""Sets a figure up for print, beside a preview of the very picture that will be saved."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

from engine.figures.printing.plate import FORMATS, SIZES, AxisLabel, Plate, Style
from gui.exports.jobs import ExportJobs
from gui.theme.theme import THEME
from gui.widgets.basics import button, column, discard, holder, label, row
from gui.widgets.fields import ChoiceBox
from gui.widgets.segments import Segments

_RESOLUTIONS = {dpi: f"{dpi} dpi" for dpi in (96, 150, 200, 300, 400, 600)}
_PREVIEW_PIXELS = 1300
_MOST_AXES = 4
_CENTIMETRES = 2.54


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 300)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        room = self.rect().adjusted(12, 12, -12, -12)
        painter.fillRect(self.rect(), QColor(THEME.colours["border"]))
        if self.image.isNull():
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "Drawing…")
            return
        ratio = self.devicePixelRatioF()
        fitted = self.image.scaled(
            room.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        fitted.setDevicePixelRatio(ratio)
        place = QRectF(0, 0, fitted.width() / ratio, fitted.height() / ratio).toRect()
        place.moveCenter(room.center())
        painter.fillRect(place, QColor("white"))
        painter.fillRect(place, QBrush(QColor("#d5dae3"), Qt.BrushStyle.DiagCrossPattern))  # seen where it is clear
        painter.drawImage(place.topLeft(), fitted)


class FigureDialog(QDialog):
    """It is kept between uses, so that a series of figures shares one size and look."""

    copy_asked = Signal(object, object)  # a plate and a style
    save_asked = Signal(object, object, str)  # and the ending of a file

    def __init__(self, parent: QWidget, jobs: ExportJobs) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self._jobs = jobs
        self._plate: Plate | None = None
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
        self._format = Segments([each.upper() for each in FORMATS])
        self._subtitle = self._switch("Explanation under the title")
        self._footnote = self._switch("Footnote")
        self._grey = self._switch("Greyscale", False)
        self._transparent = self._switch("Transparent background", False)
        self._size.chosen.connect(self._redraw)
        self._dpi.chosen.connect(self._describe)
        self._format.chosen.connect(self._describe)
        self.preview = Preview()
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
        choices.setFixedWidth(300)
        save = button("Save…", lambda: self._finish(copy=False), look="primary")
        save.setDefault(True)
        buttons = row(
            self._measures, None, button("Cancel", self.reject), button("Copy", lambda: self._finish(copy=True)), save
        )
        body = row(choices, self.preview, spacing=16)
        body.setStretch(1, 1)
        self.setLayout(column(body, buttons, spacing=12, margin=16))
        self.resize(1040, 600)

    def offer(self, plate: Plate) -> None:
        self._plate = None
        self.preview.show_image(QImage())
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

    def _edited(self) -> Plate:
        """The caution and the context cannot be taken off."""
        assert self._plate is not None
        plate = self._plate.relabelled({axis: field.text() for axis, field in self._axes.items()})
        subtitle = plate.subtitle if self._subtitle.isChecked() else ""
        footnote = plate.footnote if self._footnote.isChecked() else ""
        return replace(plate, title=self._title.toPlainText(), subtitle=subtitle, footnote=footnote)

    def _style(self) -> Style:
        size = list(SIZES.values())[self._size.currentIndex()]
        dpi = list(_RESOLUTIONS)[self._dpi.currentIndex()]
        return Style(size, dpi, self._grey.isChecked(), self._transparent.isChecked())

    def _redraw(self) -> None:
        """Edits made during a drawing are drawn together afterwards."""
        if self._plate is None:
            return
        plate = self._edited()
        style = self._style()

        def draw(progress: object) -> tuple[QImage, float, float]:
            from engine.figures.printing.render import render

            png, width, height, _ = render(plate, replace(style, dpi=int(_PREVIEW_PIXELS / style.size.width)), "png")
            return QImage.fromData(png), width, height

        self._jobs.previews.run_newest(draw, lambda drawn: self._show(*drawn), self._jobs.refuse)

    def _show(self, image: QImage, width: float, height: float) -> None:
        self._inches = width, height
        self.preview.show_image(image)
        self._describe()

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

    def _finish(self, copy: bool) -> None:
        self.accept()
        if copy:
            self.copy_asked.emit(self._edited(), self._style())
        else:
            self.save_asked.emit(self._edited(), self._style(), FORMATS[self._format.index])
