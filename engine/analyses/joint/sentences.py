"""A joint table in words."""

import math

import numpy as np

from engine.analyses.joint.fit import JointProblem
from engine.contract.claims import Claim
from engine.contract.finding import KeyFigure, Notice
from engine.exact.association import LinkEvidence
from engine.exact.joint import SPACE
from engine.views.summary import range_line
from engine.wording.chances import large, quoted, share
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import plain

LINK = Claim("link")
_FEW = 10  # observations behind a conditional share
_OVERWHELMING = math.log(1e6)
_EVIDENCE_TIP = "The odds that the two are really linked, from even odds before the data. A link needs 10 to 1."


def _label(problem: JointProblem, label: str, longest: int = 40) -> str:
    return "a space" if problem.letters and label == SPACE else quoted(label, longest)


def _link_words(problem: JointProblem, x: int, y: int) -> str:
    table = problem.table
    given = _label(problem, table.xs[x])
    then = _label(problem, table.ys[y])
    start = f"After {given} comes {then}" if problem.letters else f"{given} goes with {then}"
    return f"{start} {share(table.y_given_x[x, y])} of the time, against {share(table.transposed.p_x[y])} overall."


def _commonest_words(problem: JointProblem, x: int, y: int, data: str) -> str:
    table = problem.table
    tied = int((table.counts == table.counts[x, y]).sum()) > 1
    pair = f"{_label(problem, table.xs[x])} {'then' if problem.letters else 'with'} {_label(problem, table.ys[y])}"
    return f"{'One commonest' if tied else 'The commonest'} pair is {pair}: {share(table.joint[x, y])} of {data}."


def _share_figures(problem: JointProblem, x: int, y: int) -> list[KeyFigure]:
    table = problem.table
    first = _label(problem, table.xs[x], 26)
    second = _label(problem, table.ys[y], 26)
    return [
        KeyFigure(f"{first} and {second}", share(table.joint[x, y]), "The joint share: both, out of everything."),
        KeyFigure(f"{second} given {first}", share(table.y_given_x[x, y]), "Its share of this row alone."),
        KeyFigure(
            f"{first} given {second}", share(table.transposed.y_given_x[y, x]), "Its share of this column alone."
        ),
    ]


def headline_and_detail(
    problem: JointProblem, evidence: LinkEvidence | None, sides: tuple[str, str], data: str
) -> tuple[str, str]:
    """The strongest pattern is told as a fact only where the link is clear, or the table has no sampling error."""
    table = problem.table
    link = table.strongest_link()
    commonest = _commonest_words(problem, *table.commonest, data)
    if evidence is None:
        return _link_words(
            problem, *link
        ) if link else "Knowing one label tells you nothing about the other.", commonest
    if link and evidence.clear:
        return _link_words(problem, *link), f"The link is too strong to be chance. {commonest}"
    headline = f"No clear link between {sides[0]} and {sides[1]}."
    if link is None:
        return headline, f"In these data, knowing one tells you nothing about the other. {commonest}"
    return headline, f"{_link_words(problem, *link)} With {data}, that could be chance."


def evidence_figure(log_odds: float) -> KeyFigure:
    odds = "Over a million" if abs(log_odds) > _OVERWHELMING else large(abs(log_odds))
    value = "Even" if odds == "1" else f"{odds} to 1 {'for' if log_odds > 0 else 'against'}"
    return KeyFigure("Evidence of a link", value, _EVIDENCE_TIP)


def _odds_ratio_figure(problem: JointProblem, x: int, y: int, quantiles: np.ndarray, interval: float) -> KeyFigure:
    """Of the cell that the finding speaks of."""
    table = problem.table
    middle, low, high = (plain(value, 2) for value in (quantiles if x == y else 1 / quantiles[[0, 2, 1]]))
    given, other, then = (_label(problem, name, 24) for name in (table.xs[x], table.xs[1 - x], table.ys[y]))
    tip = f"The odds of {then} given {given}, over its odds given {other}. With no link it would be 1."
    return KeyFigure("Odds ratio", middle, tip, range_line(f"{low} to {high}", interval))


def key_figures(
    problem: JointProblem, evidence: LinkEvidence | None, odds_ratio: np.ndarray | None, interval: float
) -> list[KeyFigure]:
    link = problem.table.strongest_link()
    figures = _share_figures(problem, *link) if link else []
    if evidence is None:
        return figures
    figures = figures[1:]
    if odds_ratio is not None:
        figures = [*figures[:1], _odds_ratio_figure(problem, *(link or (0, 0)), odds_ratio, interval)]
    return [*figures, evidence_figure(evidence.log_odds)]


def warnings(problem: JointProblem, evidence: LinkEvidence | None) -> list[Notice]:
    link = problem.table.strongest_link()
    if link is None or evidence is None or not evidence.clear or (seen := problem.table.counts[link[0]].sum()) >= _FEW:
        return []
    given = capitalised(_label(problem, problem.table.xs[link[0]]))
    return [Notice(f"{given} was seen only {Noun.of('time').counted(seen)}, so its shares are rough.")]
