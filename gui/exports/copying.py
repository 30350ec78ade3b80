"""The commands that copy the figure, the table or the whole finding."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence

from engine.contract.finding import Page
from engine.running.live import Reply
from engine.wording.printable import font_remarks
from gui.exports.jobs import ExportJobs
from gui.results.page_view import PageView
from gui.session.commands import Commands
from gui.theme.icons import icon
from gui.widgets.messages import tell

if TYPE_CHECKING:
    from engine.figures.printing.plate import Plate, Style

Content = TypeVar("Content")


def _printed(reply: Reply) -> Page:
    from engine.reports.plates import retouched

    return retouched(reply.page, reply.request.recipe, reply.view)


class Copying:
    def __init__(
        self, commands: Commands, page: PageView, jobs: ExportJobs, current: Callable[[], Reply | None]
    ) -> None:
        self._sheet_view = page.sheet_view
        self._jobs = jobs
        self._current = current
        commands.menus["Edit"].addSeparator()
        self.button = commands.add("Edit", "Copy figure", self._copy_view, "Ctrl+Shift+C")
        self.button.setIcon(icon("content-copy", "on_accent"))
        self.button.setIconVisibleInMenu(False)
        self._finding = commands.add("Edit", "Copy finding", self._copy_finding, "Ctrl+Shift+F")
        self._table = commands.add("Edit", "Copy table", self._copy_cells)
        selection = QAction("Copy", page.sheet_view)
        selection.setShortcuts(QKeySequence.StandardKey.Copy)
        selection.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        selection.triggered.connect(lambda: self._copy_cells(selected=True))
        page.sheet_view.addActions([selection, self._table, self._finding])
        page.figure_view.addActions([self.button, self._finding])
        for view in (page.sheet_view, page.figure_view):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def follow(self, reply: Reply | None) -> None:
        """On a tab that has only a table, the button and its shortcut copy that."""
        figure, sheet = (reply.page.figure, reply.page.sheet) if reply else (None, None)
        if reply is not None:
            self.button.setIconText("Copy table" if sheet and not figure else "Copy figure")
        self.button.setEnabled(bool(figure or sheet))
        self._table.setEnabled(sheet is not None)
        self._finding.setEnabled(reply is not None)

    def _copy_view(self) -> None:
        from engine.reports.plates import plate_of

        if (reply := self._current()) is not None and reply.page.figure is not None:
            self.copy_plate(plate_of(reply.finding, reply.view, _printed(reply)))
        else:
            self._copy_cells()

    def copy_plate(self, plate: "Plate", style: "Style | None" = None) -> None:
        """With no `style`, at the width of a page and in the house style."""
        from gui.exports.clipboard import Bitmap, bitmap_of, copy_picture

        def draw() -> tuple[Bitmap, str]:
            from engine.figures.printing.plate import Style
            from engine.figures.printing.render import render
            from engine.reports.house_file import saved_house

            picture = render(plate, style or Style(house=saved_house()), "png")
            return bitmap_of(picture.data), picture.fontless

        self._copy("figure", draw, copy_picture)

    def _copy_finding(self) -> None:
        from engine.reports.cells import Clipping
        from gui.exports.clipboard import copy_clipping

        def write(reply: Reply) -> tuple[Clipping, str]:
            from engine.reports.excerpt import excerpt
            from engine.reports.house_file import saved_house

            clipping = excerpt(reply.finding, _printed(reply), reply.request.recipe.analysis, saved_house())
            return clipping, clipping.fontless

        if (shown := self._current()) is not None:
            self._copy("finding", lambda: write(shown), copy_clipping)

    def _copy(self, what: str, make: Callable[[], tuple[Content, str]], put: Callable[[Content], None]) -> None:
        """`make` also gives the characters that it had no font for. A slow copy must not replace a later one."""

        def done(content: Content, fontless: str) -> None:
            put(content)
            self._jobs.say(f"Copied the {what}. Paste it into a document, a slide or a mail.")
            for remark in font_remarks(fontless):
                tell(self._sheet_view, f"The {what} was copied, with gaps", remark)

        self._jobs.say(f"Copying the {what}…", lasting=True)
        self._jobs.copies.run_newest(lambda _: make(), lambda made: done(*made), self._jobs.refuse)

    def _copy_cells(self, selected: bool = False) -> None:
        from engine.reports.methods import caution, context
        from gui.exports.clipboard import copy_cells

        if (reply := self._current()) is not None and reply.page.sheet is not None:
            self._jobs.copies.cancel()
            note = f"{caution(reply.finding)} {context(reply.finding, checks=False)}".strip()
            copy_cells(self._sheet_view, selected=selected, note=note)
            self._jobs.say("Copied the cells. Paste them into a spreadsheet.")
