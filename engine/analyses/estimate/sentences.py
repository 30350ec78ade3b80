"""What an estimate says: its headline, its key figures, and its inputs in words."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.analyses.estimate.fit import Estimated, WorksheetOutcome
from engine.beliefs.arrays import lazy
from engine.beliefs.distribution import Distribution
from engine.beliefs.sampled import Sampled
from engine.contract.finding import KeyFigure
from engine.inputs.direction import is_unwelcome, is_welcome
from engine.inputs.question import Question
from engine.inputs.worksheet.editing import MOST_ROWS, label_of
from engine.inputs.worksheet.guesses import Range
from engine.inputs.worksheet.rows import Row
from engine.views.summary import MEDIAN_TIP, Central
from engine.wording.advice import plan_on
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import listed, lower_first
from engine.wording.numbers import PERCENT, chance

_LONGEST_NAME = 40
_FEWEST_DRAWS = 30  # to say how large a loss would be
_LEADS_BY = 1.25
_ROUGHEST = 0.15  # the relative error of simulation beyond which an average is not given


def spoken(row: Row) -> str:
    """Within a sentence. A name such as "VAT" or "New York sales" keeps its capitals."""
    label = shortened(row.label, _LONGEST_NAME)
    return lower_first(label) if len(label) > 1 and label[1:].islower() else label


def write(row: Row, value: float) -> str:
    """A value that the row might have."""
    if row.is_chance:
        return "yes" if value else "no"
    low, high = row.belief.eti(0.9)
    return row.unit.exact(value, 3) if low == high else row.unit.estimate(value, (high - low) / 2)


def _a(written_chance: str) -> str:
    if not written_chance[0].isdigit():
        return written_chance.replace("than ", "than a ")
    return f"{'an' if written_chance.startswith(('8', '11', '18')) else 'a'} {written_chance}"


@dataclass(frozen=True, eq=False)
class EstimateWording:
    """`stated` is the user's question, if there is a target."""

    outcome: WorksheetOutcome
    stated: Question | None
    interval: float

    @property
    def row(self) -> Row:
        return self.outcome.row

    @lazy
    def summary(self) -> Central:
        return Central(self.row.quantity, self.interval)

    @lazy
    def usual(self) -> float | None:
        """The one value that it takes at least half the time, as the cost of a rare mishap does, if there is one."""
        middle = self.summary.median
        if self.row.belief.discrete and not self.row.formula:
            return None
        return middle if np.mean(self.row.values == middle) >= 0.5 else None

    @lazy
    def average(self) -> str:
        """Empty if there is none, or if the draws cannot tell it."""
        if (mean := self.row.belief.mean) is None:
            return ""
        if self.usual is None and not self.outcome.by_rank:
            return self.amount(mean)
        error = float(self.row.draws.std()) / len(self.row.draws) ** 0.5
        if error > _ROUGHEST * abs(mean):
            return ""
        return self.row.unit.estimate(mean, max(4 * error, abs(mean) / 20), 1)

    @lazy
    def question(self) -> Question | None:
        """With no target, a result that could fall on either side of 0 is held against that."""
        if self.stated is not None:
            return self.stated._replace(unit=self.row.unit)
        either_side = 0.001 < self.row.belief.cdf(-math.ulp(0)) < 0.999
        return Question("below", 0.0, math.inf, self.row.unit) if either_side else None

    @lazy
    def more_is_better(self) -> bool | None:
        name = self.row.label
        if is_unwelcome(name) or any(word in name.lower() for word in ("cost", "loss", "spend", "expense", "debt")):
            return False
        return True if is_welcome(name) or "profit" in name.lower() else None

    @property
    def of_loss(self) -> bool:
        """Whether the target is where a gain turns into a loss."""
        question = self.question
        gain = self.more_is_better or (self.more_is_better is None and self.row.unit.currency)
        return bool(gain) and question is not None and question.threshold == 0 and question.side != "between"

    @property
    def breaks_even(self) -> bool:
        return self.question is not None and self.question.threshold == 0

    @lazy
    def p_loss(self) -> float:
        return self.row.belief.cdf(-math.ulp(0))

    def probability(self, question: Question) -> float:
        """A result that lands on the target is neither below it nor above it."""
        if question.side == "below":
            return self.row.belief.cdf(math.nextafter(question.threshold, -math.inf))
        return question.probability(self.row.belief)

    def amount(self, value: float) -> str:
        return self.summary.write(value)

    @property
    def headline(self) -> str:
        row, question = self.row, self.question
        name = shortened(row.label, _LONGEST_NAME)
        if row.fixed:
            return f"{name} comes to {row.unit.exact(float(row.values), 9)}."
        if row.is_chance:
            return f"{name} has {_a(chance(row.belief.sf(0.0)))} chance."
        start = f"{name} should be about {self.amount(self.summary.median)}"
        if self.usual is not None:
            start = f"{name} will most likely be {row.unit.exact(self.usual, 6)}"
        if question is None and self.usual is not None:
            typical = self.otherwise.write(self.otherwise.median)
            return f"{start}. Otherwise ({_a(chance(self.p_otherwise))} chance) it is about {typical}."
        if question is None:
            return f"{start}, {self.summary.likely}."
        if self.of_loss:
            return f"{start}, with {_a(chance(self.p_loss))} chance of a loss."
        return f"{start}, with {_a(chance(self.probability(question)))} chance of being {question.words}."

    @property
    def advice(self) -> str:
        if self.row.fixed:
            return "Before you rely on it, give a range for each input that you are not sure of."
        if self.row.is_chance or self.usual is not None:
            return "Plan for the likeliest outcome, and decide now what you would do otherwise."
        plan = plan_on(f"about {self.amount(self.summary.median)}", self.summary.likely)
        return self._whether_to_go_ahead() or plan

    def _whether_to_go_ahead(self) -> str:
        """By the average, as the chance of a loss leaves out how large gains and losses are."""
        mean = self.row.belief.mean
        if not self.of_loss or mean is None or not self.average or not 0.001 < self.p_loss < 0.999:
            return ""
        if mean < 0:
            loss = self.amount(-mean)
            return f"Do not go ahead on these figures: averaged over all outcomes, it loses about {loss}."
        gain = f"On these figures it is worth doing: averaged over all outcomes, it gains about {self.average}."
        bad_case = float(self.row.belief.quantile(0.05))
        if bad_case >= 0:
            return gain
        loss = self.row.unit.exact(-bad_case, 2)
        return f"{gain} Go ahead only if you can bear a 1 in 20 chance of losing {loss} or more."

    @lazy
    def otherwise(self) -> Central:
        """Of the outcomes other than the usual one."""
        rest = Sampled(self.row.values[self.row.values != self.usual], support=self.row.belief.support)
        return Central(self.row.quantity._replace(belief=rest), self.interval)

    @property
    def p_otherwise(self) -> float:
        return float(np.mean(self.row.values != self.usual))

    @property
    def detail(self) -> str:
        outcome = self.outcome
        if (lead := outcome.lead) is None:
            return (
                "Nothing in it is in doubt. Give an input as a range, such as 30 to 70, to see how far off it could be."
            )
        if self.row.formula is None:
            return "To combine inputs, add a formula."
        if len(outcome.doubts) == 1:
            return f"All of the doubt is about {spoken(lead)}."
        shares = outcome.importance
        close = [name for name, share in shares.items() if share * _LEADS_BY >= shares[lead.name]]
        if len(close) > 1:
            names = listed([spoken(outcome.worksheet.rows[name]) for name in close], 4)
            return f"No one input stands out: {names} add about as much doubt as each other."
        part = "Most" if shares[lead.name] > 0.5 else "The largest part"
        if lead.is_chance:
            return f"{part} of the doubt is whether {spoken(lead)} happens at all."
        return f"{part} of the doubt is about {spoken(lead)}, so that is the figure to pin down first."

    @property
    def key_figures(self) -> list[KeyFigure]:
        if self.row.fixed or self.row.is_chance:
            return []
        summary = self.summary if self.usual is None else self.otherwise
        likely = f"{PERCENT.exact(self.interval)} range: {summary.write_region()}"
        label = f"{shortened(self.row.label, _LONGEST_NAME)}, middle estimate"
        if self.usual is not None:
            label = f"If it is not {self.row.unit.exact(self.usual, 6)}"
        middle = KeyFigure(label, summary.write(summary.median), f"{MEDIAN_TIP} {summary.interval_tip}", likely)
        return list(filter(None, [middle, self._loss() or self._average(), self._break_even()]))

    def _loss(self) -> KeyFigure | None:
        if not self.of_loss or self.row.belief.mean is None:
            return None
        losses = -self.row.values[self.row.values < 0]
        if len(losses) < _FEWEST_DRAWS:
            return None
        mean, worst = float(losses.mean()), float(np.quantile(losses, 0.95))
        tip = "Among the outcomes that are a loss. Only 1 in 20 of those is beyond the second figure."
        write = self.row.unit.exact
        return KeyFigure("Average loss, if there is one", write(mean, 2), tip, f"Rarely more than {write(worst, 2)}")

    def _average(self) -> KeyFigure | None:
        if not self.average:
            return None
        return KeyFigure("Average", self.average, "The mean of all outcomes.", "Use this to add up or to budget")

    def _break_even(self) -> KeyFigure | None:
        outcome, question = self.outcome, self.question
        if question is None or (lead := outcome.lead) is None or self.row.formula is None:
            return None
        (value,) = outcome.break_even([lead], question.threshold)
        if value is None:
            return None
        aim = "break even" if self.breaks_even else f"reach {self.row.unit.exact(question.threshold, 6)}"
        others = "With the rest at their middles" if len(outcome.doubts) > 1 else ""
        label = f"{shortened(lead.label, _LONGEST_NAME)} to {aim}"
        return KeyFigure(label, write(lead, value), "What if has the same for every input.", others)


def dependence(estimated: Estimated) -> str:
    pairs = [
        f"{label_of(first)} and {label_of(second)} move {'together' if correlation >= 0 else 'in opposite ways'}."
        for first, second, correlation in estimated.worksheet.pairs
    ]
    said = pairs if len(pairs) < 3 else [f"{len(pairs)} pairs of guesses move together."]
    if not estimated.apart:
        said.append("Links that share a source move together as they do there.")
    return " ".join(said) or "The inputs are taken to be unrelated."


@lru_cache(maxsize=2 * MOST_ROWS)  # every frame of a drag asks for all of them
def _guess_in_words(belief: Distribution, stated: Range | None) -> str:
    return f"{stated.text}, as {belief.text(4)}" if stated else belief.text(4)


def inputs_in_words(estimated: Estimated) -> str:
    def in_words(row: Row) -> str:
        if row.linked:
            return f"{row.label} is {row.linked.link.quantity} in {quoted(row.linked.source.name)}"
        if isinstance(row.belief, Distribution):
            return f"{row.label} is {_guess_in_words(row.belief, row.stated)}"
        return f"{row.label} is {row.unit.exact(float(row.values))}"

    worksheet = estimated.worksheet
    parts = [in_words(row) for row in worksheet.rows.values() if row.formula is None]
    parts += [f"{a} and {b} have a Gaussian copula with a correlation of {r:g}" for a, b, r in worksheet.pairs]
    return "; ".join(parts)


def formulas_in_words(estimated: Estimated) -> str:
    formulas = (row for row in estimated.worksheet.rows.values() if row.formula)
    return "; ".join(f"{row.label} = {row.text.replace('`', '')}" for row in formulas)
