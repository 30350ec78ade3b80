"""The brief of one analysis: what a decision-maker needs of it, as plain data for a page or a slide."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from engine.checks.work import Resumable
from engine.contract.assumptions import Seen, checks_line
from engine.contract.finding import ALONE, Finding, KeyFigure, Page, Picks, View
from engine.errors import InputError
from engine.reports.chapter import Chapter
from engine.reports.guides import Guide, guide_to
from engine.reports.methods import caution, plain_footnote
from engine.reports.plates import caption
from engine.reports.progress import Progress, unwatched
from engine.wording.printable import one_line, printable

_UNRELIABLE = "Do not act on this result: it is not reliable as it stands. Have the analysis put right first."
_UNFINISHED = "Wait for the analysis to finish before you act on it."
_TERMS = {
    "Prior": "Prior is the starting belief.",
    "Likelihood": "Likelihood is what the data alone say.",
    "Posterior": "Posterior is the belief now.",
}


@dataclass(frozen=True, eq=False)
class Brief:
    """All text is plain, never markup, and free of the model's notation."""

    name: str
    question: str
    headline: str
    detail: str
    key_figures: Sequence[KeyFigure]
    view: str  # the name of the one that `page` is from
    page: Page  # has the best figure, or else a sheet, or nothing
    caption: str
    advice: Sequence[str]  # what to do
    caution: str  # why it should not be relied on, if so; it must be shown prominently
    caveats: Sequence[str]  # the gravest first
    basis: str  # the data and the method, for a footnote
    notes: str  # the user's own, which may have several lines


def featured_page(chapter: Chapter, progress: Progress = unwatched) -> tuple[str, Page]:
    """The view that the user chose, or else the one that bears the headline out. One that is empty is passed over."""
    finding = chapter.finding
    names = [view.name for view in finding.views]
    wanted = [name for name in (chapter.featured, finding.best_view, names[0]) if name in names]
    for name in dict.fromkeys(wanted):
        try:
            page = chapter.page(name, progress, {ALONE: True})
        except InputError:
            continue
        if page.figure or page.sheet:
            return name, page
    return names[0], Page()


def is_blank(view: View, picks: Picks) -> bool:
    """Whether it has nothing that a brief could show. One that sets to work in steps is taken to have something."""
    picks = {**picks, ALONE: True}
    try:
        if view.steps is None:
            page = view.build(picks)
        else:
            work = Resumable(view.steps(picks))
            if next(work.steps(), None) is not None:
                return False
            page = work.result
    except InputError:
        return True
    return not (page.figure or page.sheet)


def _views_advice(finding: Finding) -> Iterator[str]:
    for view in finding.views:
        try:
            yield view.advice()
        except InputError:
            yield f"The inputs under {view.name} have a mistake, so its advice is left out."


def _advice(finding: Finding, guide: Guide) -> list[str]:
    """Advice that rests on the user's own actions and payoffs outranks the finding's, and that outranks the guide's."""
    if finding.sampling and not finding.sampling.final:
        return [_UNFINISHED]
    if finding.caveat:
        return [_UNRELIABLE]
    usual = (guide.advice_if_claimed if finding.claims else "") or guide.advice
    return _lines(_views_advice(finding)) or _lines([finding.advice or usual])


def _caveats(finding: Finding, guide: Guide) -> Iterator[str]:
    yield from (notice.text for notice in finding.warnings if not notice.of_chains)
    yield finding.premises
    if finding.selection not in finding.detail:
        yield finding.selection
    if finding.prior_tests:
        yield "The result rests on a stated starting belief (a prior) as well as on the data."
    yield guide.limits
    if _in_doubt(finding):
        yield _checked(finding)


def _in_doubt(finding: Finding) -> bool:
    """Whether the model leaves out something that the data may have."""
    return any(check.seen is Seen.UNSURE and not check.allowed for check in finding.checks)


def _checked(finding: Finding) -> str:
    """Empty if a check failed, as that is in the caution."""
    line = checks_line(finding.checks)
    return str(line) if line and line.sound else ""


def _basis(finding: Finding, guide: Guide) -> str:
    reassurance = "" if _in_doubt(finding) else _checked(finding)
    return plain_footnote(finding, f"{guide.method} {reassurance}".strip())


def _caption(page: Page) -> str:
    """With the meaning of any technical term that labels a curve."""
    panels = filter(None, page.figure.panels if page.figure else ())
    labels = {mark.label for panel in panels for mark in panel.marks}
    return " ".join([caption(page), *(meaning for term, meaning in _TERMS.items() if term in labels)])


def _lines(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(one_line(text) for text in texts if text))


def brief_of(chapter: Chapter, progress: Progress = unwatched) -> Brief:
    finding = chapter.finding
    guide = guide_to(chapter.recipe.analysis)
    view, page = featured_page(chapter, progress)
    return Brief(
        name=chapter.name,
        question=chapter.question,
        headline=one_line(finding.headline),
        detail=one_line(finding.detail),
        key_figures=[KeyFigure(*map(one_line, figure)) for figure in finding.key_figures],
        view=view,
        page=page,
        caption=one_line(_caption(page)),
        advice=_advice(finding, guide),
        caution=one_line(caution(finding)),
        caveats=_lines(_caveats(finding, guide)),
        basis=_basis(finding, guide),
        notes=printable(chapter.recipe.notes).strip(),
    )
