"""One analysis as it goes into a report, and its pages as the user left them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from engine.checks.work import Resumable
from engine.contract.finding import Finding, Page, Picks
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.project.examples import starter
from engine.reports.plates import retouched
from engine.reports.progress import Progress, unwatched
from engine.running.catalogue import analysis_named
from engine.wording.printable import one_line

ESTIMATES = "Table"  # the view that every full report has


def _is_called(recipe: Recipe, name: str) -> bool:
    """With or without the number that keeps it apart from another of that name."""
    return re.fullmatch(rf"{re.escape(name)}( \d+)?", recipe.name) is not None


def _has_starters_name(recipe: Recipe) -> bool:
    return recipe.name.startswith("New ") and _is_called(recipe, starter(recipe.analysis).name)


def is_unnamed(recipe: Recipe) -> bool:
    """Whether it is still called such as "New experiment", or after its file. Neither tells a reader anything."""
    path = recipe.data.source.path if recipe.data is not None and recipe.data.source else None
    return _has_starters_name(recipe) or (path is not None and _is_called(recipe, path.stem))


def name_of(recipe: Recipe) -> str:
    """For the author, who knows it by its file's name."""
    return one_line(recipe.name) or analysis_named(recipe.analysis).title


def usual_title(recipe: Recipe) -> str:
    """For a reader."""
    return analysis_named(recipe.analysis).question if is_unnamed(recipe) else name_of(recipe)


@dataclass(frozen=True)
class Chapter:
    """`views` are those of a full report. `picks` are the controls that the user has moved, by view.

    `featured` is the view whose figure a shorter form is to have, if the user chose one.
    """

    recipe: Recipe
    finding: Finding
    views: Sequence[str] = ()
    picks: Mapping[str, Picks] = field(default_factory=dict)
    featured: str = ""
    _pages: dict[object, Page] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def name(self) -> str:
        return usual_title(self.recipe)

    def name_among(self, chapters: Sequence["Chapter"]) -> str:
        """Where several go by the same question, their own names tell them apart."""
        name = self.name
        shared = is_unnamed(self.recipe) and sum(each.name == name for each in chapters) > 1
        return f"{name} ({name_of(self.recipe)})" if shared else name

    @property
    def question(self) -> str:
        return analysis_named(self.recipe.analysis).question

    def page(self, name: str, progress: Progress = unwatched, moved: Mapping[str, object] = {}) -> Page:
        """With any further controls `moved`. It is kept, as a preview asks for it again after every edit."""
        key = name, *moved.items()
        if key not in self._pages:
            self._pages[key] = self._built(name, {**self.picks.get(name, {}), **moved}, progress)
        return self._pages[key]

    def _built(self, name: str, picks: Picks, progress: Progress) -> Page:
        view = self.finding.view(name)
        step = f"{self.name}: {name}"
        progress(0, step)
        if view.steps is None:
            return retouched(view.build(picks).in_view(picks), self.recipe, view.name)
        work = Resumable(view.steps(picks))
        for share in work.steps():
            progress(share, step)
        return retouched(work.result.in_view(picks), self.recipe, view.name)


def optional_views(finding: Finding) -> list[str]:
    return [view.name for view in finding.views if view.for_reports and view.name != ESTIMATES]


@contextmanager
def naming(recipe: Recipe, among_others: bool) -> Iterator[None]:
    """Says which analysis an input error belongs to, where that is in doubt."""
    try:
        yield
    except InputError as error:
        if not among_others:
            raise
        raise InputError(f'The analysis "{recipe.name}" has no result to report. {error.message}') from error
