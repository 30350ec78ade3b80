"""A view of a finding, with the words that it needs once it has left the window."""

from collections.abc import Sequence
from dataclasses import replace

from engine.contract.finding import Finding, Page, Pick
from engine.contract.recipe import Recipe
from engine.errors import InputError, suggestion
from engine.figures.printing.plate import Plate
from engine.figures.retouching import Retouching, retouch
from engine.reports.guides import guide_to
from engine.reports.methods import caution, context, footnote, plain_footnote, sentence
from engine.views.paging import PART


def check_views(findings: Sequence[Finding], asked: Sequence[str]) -> list[str]:
    """The names of the views that were asked for, in any case. Each must belong to one of the findings."""
    known = {view.name.casefold(): view.name for finding in findings for view in finding.views}
    for name in asked:
        if name.casefold() not in known:
            raise InputError(f'There is no tab "{name}". {suggestion(name, known.values())}')
    return [known[name.casefold()] for name in asked]


def part_of(page: Page) -> Pick | None:
    """The control of a view that shows a long list a few at a time."""
    return next((each for each in page.controls if isinstance(each, Pick) and each.key == PART), None)


def caption(page: Page, *, whole: bool = False) -> str:
    """What is drawn and what it says, then the choices that it was drawn with unless those words give them.

    One part of a long figure says which it is, unless the others follow to make it `whole`.
    """
    drawn = page.figure.description if page.figure else ""
    parts = ["" if drawn in page.caption else drawn, page.caption]
    picks = [each for each in page.controls if isinstance(each, Pick) and page.figure and each.key != PART]
    if not any(pick.value.casefold() in " ".join(parts).casefold() for pick in picks):
        parts += [f"{'Shown' if pick.label == 'Show' else pick.label}: {pick.value}" for pick in picks]
    if not whole and (part := part_of(page)):
        parts.append(f"Shown: {part.value}, out of a longer list")
    return " ".join(map(sentence, filter(None, parts)))


def retouching_of(page: Page, recipe: Recipe, view: str) -> Retouching:
    """The user's changes to this figure, which may be none. Another choice on the same tab draws another figure."""
    shown = {each.key: each.value for each in page.controls if isinstance(each, Pick)}
    suits = (each for each in recipe.figures if each.tab.casefold() == view.casefold())
    return next((each for each in suits if each.shown.items() <= shown.items()), Retouching(view, shown))


def with_retouching(recipe: Recipe, retouching: Retouching) -> Recipe:
    """In place of any earlier changes to the same figure."""
    others = [each for each in recipe.figures if (each.tab, each.shown) != (retouching.tab, retouching.shown)]
    return replace(recipe, figures=tuple(others if retouching.is_empty else [*others, retouching]))


def retouched(page: Page, recipe: Recipe, view: str) -> Page:
    """As it is printed: with the ranges, colours and notes that the user gave its figure."""
    retouching = retouching_of(page, recipe, view)
    return (
        page if page.figure is None or retouching.is_empty else replace(page, figure=retouch(page.figure, retouching))
    )


def plate_of(finding: Finding, view: str, page: Page, analysis: str = "") -> Plate:
    """A page with both a figure and a table gives its figure. The key figures go with the first view."""
    body = page.figure or page.sheet
    if body is None:
        raise InputError(f'The tab "{view}" has nothing to show yet. Fill in its inputs, or choose another tab.')
    lines = [caption(page)]
    if view == finding.views[0].name:
        lines.append("  ·  ".join(map(str, finding.key_figures)))
    subtitle = "\n".join(filter(None, lines))
    plain = plain_footnote(finding, guide_to(analysis).method)
    return Plate(body, finding.headline, subtitle, footnote(finding), caution(finding), context(finding), plain)
