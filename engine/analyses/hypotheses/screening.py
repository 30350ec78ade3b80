"""The tabs of a test for one of two hypotheses: natural frequencies, and how good the test would have to be."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.analyses.hypotheses.inputs import TARGET, TESTED, ScreeningInput, ScreeningRate
from engine.analyses.hypotheses.table import Hypotheses
from engine.contract.finding import HELD_RANGE, Page, Pick, Picks, View
from engine.contract.recipe import Recipe
from engine.exact.hypotheses import Screening
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Handle, Mark, MarkRole, Points, Rule, Segments, Texts
from engine.inputs.fields import Word
from engine.wording.chances import quoted, share, shortened
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, significant

CASE = Word("unit", "Each case is a", "case")
_RATES = {"false_positive": "False positive rate", "true_positive": "True positive rate", "base": "Base rate"}
_MOST_DOTS = 1000
_LARGEST_CROWD = 12  # as a power of ten
_SMALLEST_RATE = 1e-100


def screening_views(recipe: Recipe, problem: Hypotheses) -> list[View]:
    """None unless there are just two hypotheses, and some evidence with a chance under both."""
    pieces = {piece.name: piece for piece in problem.pieces if not np.isnan(piece.chances).any()}
    if len(problem.codes) != 2 or not pieces:
        return []
    piece = pieces.get(TESTED.read(recipe)) or next(iter(pieces.values()))
    test = Screening(float(problem.weights[0] / problem.weights.sum()), *piece.chances.tolist())
    (first, second), name = map(quoted, problem.names), quoted(piece.name)
    tips = {
        "base": f"The chance of {first} before the evidence.",
        "true_positive": f"The chance of {name} given {first}: the test's sensitivity.",
        "false_positive": f"The chance of {name} given {second}: 100% less the test's specificity.",
    }
    rates = {
        key: ScreeningRate(_RATES[key], tips[key], significant(value, 14)) for key, value in test._asdict().items()
    }
    given = partial(ScreeningInput, rates, (int(problem.rows[0]), int(problem.rows[1])), piece.name, list(pieces))
    alone = " This leaves the other evidence aside." if len(pieces) > 1 else ""
    crowd = _Crowd(test, problem, piece.name, piece.state != "absent", recipe.noun(CASE.key, CASE.default), alone)
    what_if = _NeededRates(recipe, given(), test, f"chance of {first} after {name}", alone)
    return [View("Test", crowd.page, [given()]), View("What if", what_if.page, [given(with_target=True)])]


def natural_frequencies(test: Screening, seen: bool) -> list[int]:
    """`Screening.cells` as whole numbers, in the smallest round crowd that has ten or so of each kind that matters."""
    rarest = min((cell for cell in test.cells[not seen :: 2] if cell > 0), default=1.0)
    crowd = 10 ** min(max(math.ceil(math.log10(9.5) - math.log10(rarest)), 2), _LARGEST_CROWD)
    first = round(crowd * test.base)
    true, false = round(first * test.true_positive), round((crowd - first) * test.false_positive)
    return [true, first - true, false, crowd - first - false]


@dataclass(frozen=True)
class _Crowd:
    test: Screening
    problem: Hypotheses
    evidence: str
    seen: bool
    noun: Noun
    aside: str

    def page(self, _: Picks) -> Page:
        counts = natural_frequencies(self.test, self.seen)
        own, other = counts[not self.seen :: 2]
        true, false = self.test.cells[not self.seen :: 2]
        result = f"{'with' if self.seen else 'without'} {quoted(self.evidence, 24)}"
        caption = f"Of {self.noun.counted(sum(counts))}, expect {own + other:,} {result}."
        panels = [self._tree(counts)]
        if own + other:
            caption += f" {quoted(self.problem.names[0])} is true of {own:,} of those: {share(true / (true + false))}."
            panels.append(self._dots(own, other, f"The {own + other:,} {result}"))
        if own + other > _MOST_DOTS:
            caption += f" One dot is about {self.noun.counted((own + other) / _MOST_DOTS, 2)}."
        return Page(Figure(panels, caption, (3, 2)[: len(panels)]), caption=caption + self.aside)

    def _tree(self, counts: list[int]) -> Panel:
        """The crowd is split by hypothesis and then by result, from left to right."""
        names, evidence = [shortened(name, 16) for name in self.problem.names], quoted(self.evidence, 16)
        marks: list[Mark] = [_node("all", 0.4, 2, sum(counts), shortened(self.noun.many, 14), MarkRole.GUIDE)]
        links = []
        for side, role in enumerate((MarkRole.POSTERIOR, MarkRole.DATA)):
            middle, pair = 3 - 2 * side, counts[2 * side : 2 * side + 2]
            marks.append(_node(f"side {side}", 1.75, middle, sum(pair), names[side], role))
            links.append((0.85, 2.15 - 0.3 * side, 1.3, middle - 0.25 + 0.5 * side))
            for positive, number, rise in zip((True, False), pair, (0.5, -0.5), strict=True):
                words = f"{'with' if positive else 'without'} {evidence}"
                shade = role if positive == self.seen else MarkRole.PRIOR
                marks.append(_node(f"leaf {side} {positive}", 3.8, middle + rise, number, words, shade))
                links.append((2.3, middle + rise / 4, 2.8, middle + rise * 0.85))
        lines = Segments("links", *np.array(links, float).T, role=MarkRole.FAINT)
        return Panel(Axis(0, 4.7, hidden=True), Axis(0, 4, hidden=True), [lines, *marks])

    def _dots(self, own: int, other: int, title: str) -> Panel:
        """Each dot stands for one, or for an equal part of a crowd too large to draw."""
        dots = min(own + other, _MOST_DOTS)
        filled = round(dots * own / (own + other))
        across = math.ceil(math.sqrt(max(dots, 25)))
        y, x = (each.astype(float) for each in np.divmod(np.arange(dots), across))
        size, names = min(165 / across, 20), [shortened(name, 16) for name in self.problem.names]
        below = float(y[-1]) + 0.5 + across / 30
        marks = [
            Points("own", x[:filled], y[:filled], size * 1.1),
            Points("other", x[filled:], y[filled:], size * 0.8, role=MarkRole.DATA, opacity=0.55),
            Texts("own name", np.array([-0.5]), np.array([below]), [f"{own:,} {names[0]}"], (0, 1)),
            Texts(
                "name",
                np.array([across - 0.5]),
                np.array([below]),
                [f"{other:,} {names[1]}"],
                (1, 1),
                role=MarkRole.DATA,
            ),
        ]
        return Panel(Axis(-1, across, hidden=True), Axis(across * 1.13, -1, hidden=True), marks, title)


def _node(key: str, x: float, y: float, number: int, words: str, role: MarkRole) -> Texts:
    return Texts(key, np.array([x]), np.array([float(y)]), [f"{number:,}\n{words}"], role=role)


@dataclass(frozen=True)
class _NeededRates:
    recipe: Recipe
    given: ScreeningInput
    test: Screening
    subject: str  # such as "chance of “sick” after “positive”"
    aside: str

    @property
    def _open(self) -> bool:
        """Whether a positive leaves room for both hypotheses."""
        return min(self.test) > _SMALLEST_RATE and self.test.base < 1

    def page(self, picks: Picks) -> Page:
        key = next((key for key, name in _RATES.items() if name == picks.get("vary")), "false_positive")
        target, now = TARGET.read(self.recipe), getattr(self.test, key)
        needed = getattr(self.test.needed(target), key) if self._open else math.nan
        lowest = min((rate for rate in (now, needed) if rate > _SMALLEST_RATE), default=1.0)
        low, high = picks.get(HELD_RANGE) or (math.floor(math.log10(lowest) - 0.7), 0.0)
        x = np.linspace(low, high, 300)
        y = np.array([self._chance(key, power) for power in x.tolist()])
        marks: list[Mark] = [
            Rule("target", target, False, role=MarkRole.GUIDE, label=f"Target {PERCENT.exact(target)}")
        ]
        marks += [Curve("chance", x[~np.isnan(y)], y[~np.isnan(y)])] if not np.isnan(y).all() else []
        if 0 < needed <= 1:
            at = np.array([math.log10(needed)]), np.array([target])
            marks.append(Points("needed", *at, 10, role=MarkRole.DATA, label=f"Needed: {share(needed)}"))
        if now > _SMALLEST_RATE and not math.isnan(chance := self.test.after_positive):
            at = np.array([math.log10(now)]), np.array([chance])
            marks += [Points("now", *at, 10, label=f"Now: {share(now)}"), Handle("rate", at[0][0], chance)]
        across = Axis(low, high, f"{_RATES[key]} (log scale)", PERCENT, powers=True)
        panel = Panel(across, Axis(-0.03, 1.1, "Chance", PERCENT), marks, readout=partial(self._readout, key))
        return Page(
            Figure([panel], f"The {self.subject}, as the {_RATES[key].lower()} varies."),
            caption=self._answer(target) + self.aside,
            controls=[Pick("vary", "Rate to vary", _RATES[key], list(_RATES.values()))],
            drags={"rate": partial(self._dragged, key)} if self.given.editable(self.recipe) else {},
        )

    def _chance(self, key: str, power: float) -> float:
        return self.test._replace(**{key: 10 ** min(power, 0.0)}).after_positive

    def _readout(self, key: str, power: float, _: float) -> str:
        chance = self._chance(key, power)
        return "" if math.isnan(chance) else f"{_RATES[key]}: {share(10 ** min(power, 0))}\nChance: {share(chance)}"

    def _dragged(self, key: str, power: float) -> Recipe:
        return self.given.write(self.recipe, key, significant(10 ** min(power, 0.0), 2))

    def _answer(self, target: float) -> str:
        chance, goal = self.test.after_positive, PERCENT.exact(target)
        if math.isnan(chance):
            return "Neither hypothesis allows this evidence. Raise the true or the false positive rate."
        if not self._open:
            return f"The {self.subject} is {share(chance)}, because one of the three rates leaves no room for doubt."
        needed = self.test.needed(target)
        if chance >= target:
            room = "whatever the false positive rate"
            if needed.false_positive < 1:
                room = f"as long as the false positive rate is at most {share(needed.false_positive)}"
            return f"The {self.subject} already reaches {goal}, and does so {room}."
        ways = [f"a false positive rate of at most {share(needed.false_positive)}"]
        ways += [f"a true positive rate of {share(needed.true_positive)}"] if needed.true_positive <= 1 else []
        ways += [f"a base rate of {share(min(needed.base, 1 - 1e-16))}"]
        if repeats := self.test.positives_needed(target):
            ways.append(f"{repeats:,} such results in a row from independent tests")
        return f"For the {self.subject} to reach {goal}, you need {', or '.join(ways)}."
