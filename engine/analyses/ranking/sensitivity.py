"""The Sensitivity tab of a ranking: where the leading groups would stand under other assumptions."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.analyses.ranking.fit import GroupEstimates
from engine.analyses.ranking.inputs import POOLING, pooled, read_problem
from engine.analyses.ranking.standings import Standings, ranks_of
from engine.contract.finding import Page
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.exact.hierarchical.group_rates import ConjugateRates
from engine.exact.hierarchical.pooling import RatePopulation
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Points, Values
from engine.figures.sheet import Heading, Sheet
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised
from engine.wording.numbers import WHOLE

_MOST_ROWS = 50
_MOST_LINES = 5
_FACTOR = 4
_MOST_EVEN = 10  # places on an evenly spaced axis, where each can be named


def _alternatives(recipe: Recipe, found: GroupEstimates, s: Standings) -> dict[Heading, Values]:
    """The scores under each."""
    family = s.problem.groups.family
    events, sizes = s.problem.groups.effective()
    scores = {}
    others = {
        Heading("No pooling" if pooled(recipe) else "Pooled"): POOLING.write(
            recipe, "none" if pooled(recipe) else "partial"
        )
    }
    if recipe.priors:
        others[Heading("Default prior")] = replace(recipe, priors={})
    for heading, other in others.items():
        with suppress(InputError):
            problem = read_problem(other)
            scores[heading._replace(tip="With the default priors.")] = problem.estimate().rates.quantiles(s.quantile)
    typical = family.pooled_rate(events.sum(), sizes.sum())
    strength = 0.0
    if found.pooling is not None:
        population = found.pooling.population
        typical = float(population.weights @ population.means)
        strength = float(np.exp(population.weights @ np.log(population.strengths)))
    strength = strength or np.median(sizes[sizes > 0])
    for name, worth in (("Less alike", strength / _FACTOR), ("More alike", strength * _FACTOR)):
        known = RatePopulation(family, np.ones(1), np.array([typical]), np.zeros(1), np.array([worth]))
        tip = f"A prior at the typical {s.words.ranked.noun}, worth {s.words.size.counted(float(worth), 2)}."
        scores[Heading(name, tip)] = ConjugateRates(known, events, sizes).quantiles(s.quantile)
    if s.quantile != 0.5:
        scores[Heading("By estimate", "Ranked by the median instead.")] = s.bounds[1]
    return scores


def _places(names: list[str], ranks: np.ndarray) -> list[str]:
    """Each rank down to the lowest reached, with the name whose line starts there."""
    return [
        "  ".join([*(name for name, first in zip(names, ranks[:, 0], strict=True) if first == rank), str(rank)])
        for rank in range(1, int(ranks.max()) + 1)
    ]


def sensitivity(recipe: Recipe, found: GroupEstimates, s: Standings) -> Page:
    others = _alternatives(recipe, found, s)
    headings = [Heading("Your ranking"), *others]
    ranks = np.array([s.ranks, *(ranks_of(scores, s.lowest) for scores in others.values())]).T[s.order[:_MOST_ROWS]]
    names = [s.groups.names[group] for group in s.order[:_MOST_ROWS]]
    rows = [[name, *(f"{rank:,}" for rank in own)] for name, own in zip(names, ranks, strict=True)]
    sheet = Sheet([Heading(capitalised(s.words.group.one), numeric=False), *headings], rows)
    across = np.arange(len(headings), dtype=float)
    leaders = ranks[:_MOST_LINES]
    labels = [shortened(name, 28) for name in names[:_MOST_LINES]]
    if leaders.max() > _MOST_EVEN:
        lines = np.log10(leaders)
        y = Axis(lines.max() * 1.08, -0.2, "Rank", WHOLE, powers=True)
    else:
        lines = leaders - 1.0
        y = Axis(lines.max() + 0.6, -0.6, "Rank", categories=_places(labels, leaders))
        labels = [""] * len(labels)
    marks: list[Mark] = []
    for k, (line, colour) in enumerate(zip(lines, s.colours(s.order[:_MOST_LINES].tolist()), strict=True)):
        marks.append(Curve(f"line {k}", across, line, role=MarkRole.SERIES, series=colour, label=labels[k]))
        marks.append(Points(f"dots {k}", across, line, role=MarkRole.SERIES, series=colour))
    x = Axis(-0.2, len(across) - 0.5, categories=[heading.text for heading in headings])
    panel = Panel(x, y, marks)
    return Page(
        Figure([panel], "The ranks of the leaders under other assumptions."), sheet, _verdict(s, names[0], ranks)
    )


def _verdict(s: Standings, first: str, ranks: np.ndarray) -> str:
    worst = int(ranks[0].max())
    top = min(s.top, len(ranks))
    lead = "stays first under all of these" if worst == 1 else f"falls as far as place {worst:,} under these"
    firm = int((ranks[:top].max(axis=1) <= s.top).sum())
    staying = f" {firm or 'Not one'} of your first {top} would always be {s.top_words}."
    return f'"{first}" {lead}.' + (staying if top > 1 else "")
