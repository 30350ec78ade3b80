"""The help pages, in a window that can stay open beside the work."""

from pathlib import PurePosixPath

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QFrame, QListWidget, QTextBrowser, QWidget

from engine.project.help_pages import help_page, help_titles
from gui.learning.page_text import set_page
from gui.theme.theme import THEME, set_look
from gui.widgets.basics import row


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Priorwise help")
        titles, line = help_titles(), self.fontMetrics().height()
        self._names = list(titles)
        self.contents = QListWidget()
        set_look(self.contents, "side")
        self.contents.setAccessibleName("Help pages")
        self.contents.addItems(list(titles.values()))
        self._fit_contents()
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._show_page)
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("Help page")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.anchorClicked.connect(self._follow)
        self.setLayout(row(self.contents, self.text, spacing=0))
        self.resize(QSize(54 * line, 41 * line).boundedTo(self.screen().availableSize() * 0.9))
        THEME.changed.connect(self._show_page)
        THEME.zoomed.connect(self._fit_contents)

    def _fit_contents(self) -> None:
        self.contents.setFixedWidth(12 * self.fontMetrics().height())

    def open_at(self, name: str) -> None:
        self.show()
        self.contents.doItemsLayout()  # its rows were measured before the style sheet gave them padding
        self.contents.setCurrentRow(self._names.index(name))
        self.raise_()
        self.activateWindow()
        self.text.setFocus()

    def _follow(self, link: QUrl) -> None:
        """Pages link only to each other."""
        self.open_at(PurePosixPath(link.path()).stem)

    def _show_page(self) -> None:
        set_page(self.text.document(), help_page(self._names[self.contents.currentRow()]))
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.verticalScrollBar().setValue(0)
