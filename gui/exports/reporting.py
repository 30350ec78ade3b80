"""Gathers what a report needs from the window, so that it can be previewed and written on another thread."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from engine.contract.finding import Finding
from engine.reports.brief import is_blank
from engine.reports.chapter import Chapter, naming, optional_views
from engine.reports.house_file import saved_house
from engine.reports.options import ReportOptions
from engine.reports.progress import Progress
from engine.reports.saving import ReportPreview, preview_pages, save_report
from engine.running.batch import compute
from gui.session.results import Results
from gui.session.workspace import Workspace


class Order(NamedTuple):
    """Analyses are named by id. The house style of `options` is left to be read from its file."""

    options: ReportOptions
    ending: str
    analyses: Sequence[str]
    featured: Mapping[str, str]  # the view whose figure a shorter form has
    without: Mapping[str, Collection[str]]  # the views that a full report leaves out


class ReportSource:
    """The project as it stood when the dialog opened. What a preview has worked out is kept for the file.

    An analysis goes in as the window shows it, a stopped run included. One that was never shown is computed.
    """

    def __init__(self, workspace: Workspace, results: Results) -> None:
        project = workspace.project
        self.recipes = {recipe.id: recipe for recipe in project.document.recipes}
        self.selected = str(project.selected)
        self._finished = project.finished
        self._picks = {key: results.picks_for(recipe) for key, recipe in self.recipes.items()}
        replies = {key: results.answer_for(recipe) for key, recipe in self.recipes.items()}
        self.findings = {key: reply.finding for key, reply in replies.items() if reply}
        self._blank: dict[str, dict[str, bool]] = {key: {} for key in self.recipes}
        self._chapters: dict[str, Chapter] = {}

    def _finding(self, key: str, progress: Progress) -> Finding:
        if key not in self.findings:
            recipe = self.recipes[key]
            step = f"Computing {recipe.name}"
            progress(0, step)
            with naming(recipe, True):
                self.findings[key] = compute(recipe, lambda run: progress(run.progress, step), self._finished)
        return self.findings[key]

    def _chapter(self, key: str, order: Order, progress: Progress) -> Chapter:
        """The last one is used again if nothing of it has changed, since it has its pages built."""
        finding = self._finding(key, progress)
        views = [name for name in optional_views(finding) if name not in order.without.get(key, ())]
        wanted = Chapter(self.recipes[key], finding, views, self._picks[key], order.featured.get(key, ""))
        kept = self._chapters.setdefault(key, wanted)
        if (kept.views, kept.featured) != (wanted.views, wanted.featured):
            kept = self._chapters[key] = wanted
        return kept

    def _gathered(self, order: Order, progress: Progress) -> tuple[list[Chapter], ReportOptions]:
        options = replace(order.options, house=saved_house())
        return [self._chapter(key, order, progress) for key in order.analyses], options

    def preview(self, order: Order, dpi: float, progress: Progress) -> ReportPreview:
        return preview_pages(*self._gathered(order, progress), order.ending, dpi, progress)

    def look_for_blanks(self, key: str, progress: Progress) -> None:
        """It builds each view once, so it is left until the preview shows."""
        finding, known = self._finding(key, progress), self._blank[key]
        for name in optional_views(finding):
            progress(0, name)
            if name not in known:
                known[name] = is_blank(finding.view(name), self._picks[key].get(name, {}))

    def blank_views(self, key: str) -> list[str]:
        """Those found so far to have nothing to draw."""
        return [name for name, blank in self._blank[key].copy().items() if blank]

    def write(self, order: Order, path: Path, progress: Progress) -> Sequence[str]:
        return save_report(*self._gathered(order, progress), path, progress)
