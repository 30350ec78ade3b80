"""Sets the house style, beside a sample of it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from engine.errors import InputError
from engine.figures.house import NO_HOUSE_STYLE, HouseStyle
from engine.figures.printing.plate import Style
from engine.figures.printing.specimen import specimen
from engine.reports.house_file import read_house, read_logo, save_house, saved_house, write_house
from gui.exports.colour_field import ColourField
from gui.exports.jobs import ExportJobs
from gui.exports.preview import PreviewWidget, drawing
from gui.session.job import JobQueue
from gui.widgets.basics import button, column, holder, label, row, show_text
from gui.widgets.fields import ChoiceBox
from gui.widgets.file_dialogs import choose_to_open, choose_to_save

Result = TypeVar("Result")
_COLOURS = ("Main", "Second", "Third", "Fourth", "Fifth", "Sixth")
_SCOPE = "Used in every figure, copy, report and slide that you make on this computer."


class _FileRow(QWidget):
    """Says which file is in use, and lets it be changed or taken away."""

    def __init__(self, what: str, choose: Callable[[], object], remove: Callable[[], object]) -> None:
        super().__init__()
        self._name = label(wrap=True)
        self._remove = button("Remove", remove, look="quiet")
        self._remove.setAccessibleName(f"Remove the {what}")
        chooser = button("Choose…", choose)
        chooser.setAccessibleName(f"Choose a {what}")
        line = row(self._name, self._remove, chooser)
        line.setStretch(0, 1)
        self.setLayout(line)

    def show_name(self, name: str) -> None:
        self._name.setText(name or "None")
        self._remove.setVisible(bool(name))


class HouseDialog(QDialog):
    saved = Signal()

    def __init__(self, parent: QWidget, jobs: ExportJobs) -> None:
        super().__init__(parent)
        self.setWindowTitle("House style")
        self._house = NO_HOUSE_STYLE
        self._families: list[str] | None = None
        self._drawings = JobQueue(jobs)
        self._files = JobQueue(jobs)
        self._colours = [ColourField(f"{name} colour") for name in _COLOURS]
        for field in self._colours:
            field.edited.connect(self._take_colours)
        self._font = ChoiceBox("Font", narrow=True)
        self._font.chosen.connect(lambda font: self._change(replace(self._house, font=font)))
        self._logo = _FileRow("logo", self._choose_logo, lambda: self._change(replace(self._house, logo=b"")))
        self._template = _FileRow(
            "template", self._choose_template, lambda: self._change(replace(self._house, template=""))
        )
        self._message = label(look="wrong", wrap=True)
        self._save = button("Save", self._finish, look="primary")
        self._save.setDefault(True)
        self.preview = PreviewWidget()
        self._lay_out()

    def _lay_out(self) -> None:
        colours = QGridLayout()
        for at, (name, field) in enumerate(zip(_COLOURS, self._colours, strict=True)):
            line, pair = divmod(at, 2)
            colours.addWidget(label(name), line, 2 * pair)
            colours.addWidget(field, line, 2 * pair + 1)
        parts: dict[str, QWidget | QGridLayout] = {
            "Colours": colours,
            "Font": self._font,
            "Logo": self._logo,
            "PowerPoint template": self._template,
        }
        sections = [column(label(title, "muted"), part, spacing=4) for title, part in parts.items()]
        choices = holder(column(label(_SCOPE, wrap=True), *sections, self._message, None, spacing=14))
        choices.setFixedWidth(colours.sizeHint().width() + 30)
        body = row(choices, self.preview, spacing=16)
        body.setStretch(1, 1)
        others = [
            button("Open a style…", self._open, look="quiet"),
            button("Save a copy to share…", self._share, look="quiet"),
            button("Reset", lambda: self._show(NO_HOUSE_STYLE), look="quiet"),
        ]
        buttons = row(*others, None, button("Cancel", self.reject), self._save)
        self.setLayout(column(body, buttons, spacing=12, margin=16))
        self.resize(940, 460)

    def offer(self) -> None:
        """A saved style that cannot be read is said to be so, and can be replaced."""
        try:
            self._show(saved_house())
        except InputError as error:
            self._show(NO_HOUSE_STYLE)
            self._refuse(error)
        if self._families is None:
            self._run(_font_families, self._take_families)
        self.open()

    def _run(self, work: Callable[[], Result], done: Callable[[Result], object]) -> None:
        self._files.run(lambda _: work(), done, self._refuse)

    def _refuse(self, error: InputError) -> None:
        show_text(self._message, error.message)

    def _take_families(self, families: list[str]) -> None:
        self._families = families
        self._show_fonts()

    def _show_fonts(self) -> None:
        font = self._house.font
        choices = {"": "The usual one"} | {name: name for name in self._families or ()}
        if font not in choices:
            choices[font] = font if self._families is None else f"{font} (not on this computer)"
        self._font.show_choices(choices, font)

    def _show(self, house: HouseStyle) -> None:
        for at, field in enumerate(self._colours):
            field.show_colour(house.colours[at] if at < len(house.colours) else "")
        self._change(house)

    def _take_colours(self) -> None:
        """A gap before the last colour is filled with the usual one."""
        given = [*(field.colour for field in self._colours), *self._house.colours[len(_COLOURS) :]]
        while given and not given[-1]:
            given.pop()
        spare = iter(NO_HOUSE_STYLE.palette.series_after(list(filter(None, given)))[sum(map(bool, given)) :])
        self._change(replace(self._house, colours=tuple(colour or next(spare) for colour in given)))

    def _change(self, house: HouseStyle) -> None:
        self._house = house
        for field, usual in zip(self._colours, house.palette.series, strict=False):
            field.show_usual(usual)
        self._show_fonts()
        self._logo.show_name("Shown at the top right" if house.logo else "")
        self._template.show_name(Path(house.template).name)
        mistake = next(filter(None, (field.mistake for field in self._colours)), "")
        show_text(self._message, mistake)
        self._save.setEnabled(not mistake)
        self._drawings.run_newest(drawing(specimen(), Style(house=house)), self.preview.show_drawing, self._refuse)

    def _choose_logo(self) -> None:
        def read(path: Path) -> None:
            self._run(lambda: read_logo(path), lambda logo: self._change(replace(self._house, logo=logo)))

        choose_to_open(self, Path.home(), "Pictures (*.png *.jpg *.jpeg *.gif *.bmp *.tif *.tiff)", read)

    def _choose_template(self) -> None:
        def check(path: Path) -> None:
            self._run(lambda: _check_template(path), lambda _: self._change(replace(self._house, template=str(path))))

        choose_to_open(self, Path.home(), "PowerPoint files (*.potx *.pptx)", check)

    def _open(self) -> None:
        def take(house: HouseStyle) -> None:
            self._show(replace(house, template=house.template or self._house.template))

        choose_to_open(
            self, Path.home(), "House styles (*.toml)", lambda path: self._run(lambda: read_house(path), take)
        )

    def _share(self) -> None:
        """The place of the template means nothing on another computer."""
        house = replace(self._house, template="")

        def write(path: Path) -> None:
            self._run(lambda: write_house(house, path), lambda _: None)

        choose_to_save(
            self, "Save a copy of the house style", Path.home() / "house-style.toml", "House style", write, []
        )

    def _finish(self) -> None:
        try:
            save_house(self._house)
        except InputError as error:
            self._refuse(error)
            return
        self.accept()
        self.saved.emit()


def _font_families() -> list[str]:
    from engine.figures.printing.fonts import families_with_letters  # slow to load

    return families_with_letters()


def _check_template(path: Path) -> None:
    from engine.reports.slides.template import opened  # likewise

    opened(str(path))
