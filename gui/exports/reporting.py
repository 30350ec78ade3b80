"""Gathers what a report needs from the window, so that it can be written on another thread."""

from collections.abc import Callable, Sequence
from pathlib import Path

from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.reports.chapter import Chapter, naming, optional_views
from engine.reports.house_file import saved_house
from engine.reports.options import ReportOptions
from engine.reports.progress import Progress
from engine.reports.saving import save_report
from engine.running.batch import compute
from gui.exports.report_dialog import Order
from gui.session.results import Results
from gui.session.workspace import Workspace


def report_writer(order: Order, workspace: Workspace, results: Results) -> Callable[[Path, Progress], Sequence[str]]:
    """An analysis goes in as the window shows it, a stopped run included. One that was never shown is computed."""
    project = workspace.project
    recipes = [recipe for recipe in project.document.recipes if order.everything or recipe.id == project.selected]
    shown = {recipe.id: (results.answer_for(recipe), results.picks_for(recipe)) for recipe in recipes}

    def computed(recipe: Recipe, progress: Progress) -> Finding:
        step = f"Computing {recipe.name}"
        progress(0, step)
        with naming(recipe, order.everything):
            return compute(recipe, lambda run: progress(run.progress, step), project.finished)

    def write(path: Path, progress: Progress) -> Sequence[str]:
        chapters = []
        for recipe in recipes:
            reply, picks = shown[recipe.id]
            finding = reply.finding if reply else computed(recipe, progress)
            views = [name for name in optional_views(finding) if name not in order.without]
            chapters.append(Chapter(recipe, finding, views, picks))
        return save_report(chapters, ReportOptions(order.title, house=saved_house()), path, progress)

    return write
