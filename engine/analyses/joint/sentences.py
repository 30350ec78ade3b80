"""A joint table in words."""

from engine.analyses.joint.fit import JointProblem
from engine.contract.finding import KeyFigure, Notice
from engine.exact.joint import SPACE
from engine.wording.chances import quoted, share
from engine.wording.nouns import Noun, capitalised

_FEW = 10  # observations behind a conditional share


def _label(problem: JointProblem, label: str, longest: int = 40) -> str:
    return "a space" if problem.letters and label == SPACE else quoted(label, longest)


def link_words(problem: JointProblem, x: int, y: int) -> str:
    table = problem.table
    given = _label(problem, table.xs[x])
    then = _label(problem, table.ys[y])
    start = f"After {given} comes {then}" if problem.letters else f"{given} goes with {then}"
    return f"{start} {share(table.y_given_x[x, y])} of the time, against {share(table.transposed.p_x[y])} overall."


def commonest_words(problem: JointProblem, x: int, y: int, data: str) -> str:
    table = problem.table
    tied = int((table.counts == table.counts[x, y]).sum()) > 1
    pair = f"{_label(problem, table.xs[x])} {'then' if problem.letters else 'with'} {_label(problem, table.ys[y])}"
    return f"{'One commonest' if tied else 'The commonest'} pair is {pair}: {share(table.joint[x, y])} of {data}."


def key_figures(problem: JointProblem, x: int, y: int) -> list[KeyFigure]:
    table = problem.table
    first, second = _label(problem, table.xs[x], 16), _label(problem, table.ys[y], 16)
    return [
        KeyFigure(f"{first} and {second}", share(table.joint[x, y]), "The joint share: both, out of everything."),
        KeyFigure(f"{second} given {first}", share(table.y_given_x[x, y]), "Its share of this row alone."),
        KeyFigure(
            f"{first} given {second}", share(table.transposed.y_given_x[y, x]), "Its share of this column alone."
        ),
    ]


def warnings(problem: JointProblem, link: tuple[int, int] | None) -> list[Notice]:
    counts = problem.table.counts
    if link is None or (seen := counts[link[0]].sum()) >= _FEW or (counts != counts.round()).any():
        return []
    given = capitalised(_label(problem, problem.table.xs[link[0]]))
    return [Notice(f"{given} was seen only {Noun.of('time').counted(seen)}, so this may well be chance.")]
