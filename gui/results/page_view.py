"""The content of the tab that is showing."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from engine.contract.cards import Input
from engine.contract.finding import HELD_RANGE, ZOOM, Page
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.sheet import SELECTED
from engine.figures.zoom import time_axis
from engine.running.live import Reply
from gui.editors.group import EditorGroup
from gui.plots.figure_view import FigureView
from gui.results.controls import ControlBar
from gui.results.sheet_view import SheetView
from gui.results.zoom_bar import ZoomBar
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.widgets.basics import column, label, show_text
from gui.widgets.drag import Drag

_FEW_ROWS = 4  # under a figure: they are all in view, and leave it the rest of the room
_WIDEST_SHEET = 0.7  # beside a figure, as a share of the page
_LEAST_LINES = 9  # of text, as the height of a plot or a table
_LEAST_STACKED_LINES = 13  # of plots one above another
_GAP = 6  # pixels
_SCROLL_BAR = 24  # pixels
_REFUSED = "The bars come back once that is mended."


class PageView(QWidget):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace = workspace
        self._results = results
        self._drag: tuple[Callable[[float], Recipe], Drag] | None = None
        self._editors = EditorGroup(workspace)
        self._controls = ControlBar()
        self.figure_view = FigureView()
        self.zoom_bar = ZoomBar(self.figure_view.zooming)  # the pane gives it a place
        self.sheet_view = SheetView()
        self._caption = label(look="muted", wrap=True)
        self._progress = QProgressBar(maximum=100, textVisible=False)
        self._progress.setAccessibleName("Progress of this tab")
        self._view = ""
        self._body = column(self.figure_view, self.sheet_view, spacing=_GAP)
        search = self.sheet_view.search
        layout = column(self._editors, self._controls, self._progress, search, self._body, self._caption, spacing=_GAP)
        layout.setStretchFactor(self._body, 1)
        layout.addStretch(0)  # for what a short table leaves
        self._caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._layout = layout
        self.setLayout(layout)
        self.sheet_view.selected.connect(lambda names: results.pick(SELECTED, names))
        self._controls.moved.connect(results.pick)
        self.figure_view.zooming.changed.connect(lambda zoom: results.pick(ZOOM, zoom))
        self.figure_view.grabbed.connect(self._grab)
        self.figure_view.dragged.connect(self._move)
        self.figure_view.released.connect(self._release)

    def show_reply(self, reply: Reply | None) -> None:
        if reply is None:
            self._show(Page(), (), None)
        else:
            self._show(reply.page, reply.finding.view(reply.view).inputs, reply.error, reply.view, reply.progress)

    def least_height(self, width: int) -> int:
        """With less, what it shows could no longer be read."""
        parts = (self._editors, self._controls, self.sheet_view.search)
        heights = [part.minimumSizeHint().height() for part in parts if not part.isHidden()]
        if not self._caption.isHidden():
            heights.append(self._caption.heightForWidth(width))
        figure = self.figure_view.figure
        stacked = figure is not None and len(figure.row_heights) > 1
        lines = _LEAST_STACKED_LINES if stacked else _LEAST_LINES
        return sum(height + _GAP for height in heights) + lines * self.fontMetrics().height()

    def clear_editors(self) -> None:
        self._editors.show_inputs(())

    def show_refused(self, canvas: Input, error: InputError) -> None:
        """In place of any tab, so that the fault can be seen and mended where it is."""
        self._show(Page(caption=_REFUSED), [canvas], error)

    def _show(
        self,
        page: Page,
        inputs: Sequence[Input],
        error: InputError | None,
        view: str = "",
        progress: float | None = None,
    ) -> None:
        if page.printed_only:
            page = replace(page, figure=None)
        self._editors.show_inputs(inputs)
        self._editors.setVisible(bool(inputs))
        placed = self._editors.show_error(error)
        if progress is None or view != self._view:  # the control that was moved stays while its page is worked out
            self._controls.show_controls(page.controls)
        self._view = view
        self._progress.setVisible(progress is not None)
        self._progress.setValue(round(100 * (progress or 0)))
        self.figure_view.setVisible(page.figure is not None or not (page.sheet or page.caption))
        self.figure_view.show_figure(page.figure, page.drags)
        self._show_zoom(page)
        self.sheet_view.setVisible(page.sheet is not None)
        self._arrange(page, any(given.fills_tab for given in inputs))
        if page.sheet is not None:
            under_figure = page.figure is not None and not (page.sheet.names or page.beside)
            self.sheet_view.show_sheet(page.sheet, whole=under_figure and len(page.sheet.rows) <= _FEW_ROWS)
            if page.beside:
                self._share_width()
        show_text(self._caption, error.message if error and not placed else f"{page.caption} {page.hint}".strip())

    def _show_zoom(self, page: Page) -> None:
        axis, recipe = time_axis(page.figure), self._workspace.recipe
        picks = self._results.picks_for(recipe).get(self._view, {}) if recipe else {}
        self.figure_view.zooming.follow(axis, picks.get(ZOOM))
        self.figure_view.setFocusPolicy(Qt.FocusPolicy.TabFocus if axis else Qt.FocusPolicy.NoFocus)
        self.zoom_bar.show_axis(axis)

    def _arrange(self, page: Page, filled: bool) -> None:
        """A sheet to select from comes first, and gets more room than the figure of what is selected."""
        sheet_leads = page.sheet is not None and bool(page.sheet.names)
        directions = self._body.Direction
        stacked = directions.BottomToTop if sheet_leads else directions.TopToBottom
        self.sheet_view.search.setVisible(sheet_leads)
        self._body.setDirection(directions.RightToLeft if page.beside else stacked)
        self._body.setStretchFactor(self.figure_view, 3)
        self._body.setStretchFactor(self.sheet_view, 6 if sheet_leads else 2)
        bare = self.figure_view.isHidden() and self.sheet_view.isHidden()
        self._layout.setStretchFactor(self._editors, filled)
        self._layout.setStretchFactor(self._caption, bare and not filled)

    def _share_width(self) -> None:
        """The sheet gets what its columns need, as long as that leaves room for the figure."""
        needed = (self.sheet_view.natural_width() + _SCROLL_BAR) / max(self.width(), 1)
        share = round(100 * min(needed, _WIDEST_SHEET))
        self._body.setStretchFactor(self.sheet_view, share)
        self._body.setStretchFactor(self.figure_view, 100 - share)

    def _grab(self, key: str, axis: Axis) -> None:
        if (reply := self._results.current) is not None:
            self._drag = reply.page.drags[key], Drag()
            self._results.pick(HELD_RANGE, (axis.low, axis.high))

    def _move(self, value: float) -> None:
        if self._drag is not None:
            recipe_at, gesture = self._drag
            self._workspace.edit(recipe_at(value), gesture)

    def _release(self) -> None:
        self._drag = None
        self._results.pick(HELD_RANGE, None)
