"""The finding of an impact analysis in words."""

from dataclasses import dataclass
from functools import cached_property

from engine.analyses.impact.counterfactual import Counterfactual
from engine.analyses.impact.fit import Impact, ImpactProblem
from engine.analyses.impact.inputs import UNTREATED
from engine.bases.series.calendar import Calendar
from engine.bases.series.flows import names_reading
from engine.bases.series.speech import Speech
from engine.beliefs.sampled import Sampled
from engine.contract.finding import KeyFigure
from engine.contract.posterior import Quantity
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.arms import spoken_group
from engine.views.summary import Central, Summary
from engine.wording.amounts import amount, priced
from engine.wording.chances import quoted
from engine.wording.names import named, spaced
from engine.wording.nouns import Noun, capitalised, listed
from engine.wording.numbers import LIFT, MINUS, PERCENT

EFFECT, TOTAL, LIFT_KEY = Key("effect"), Key("total_effect"), Key("lift")
_EARLIER_DATE = Noun.of("earlier date")
_ARMS = ("test", "treated", "treatment", "pilot", "exposed", *UNTREATED)
_MOST_NAMED = 3
_SHORTLY = 14  # points


def signed(text: str) -> str:
    return text if text.startswith(MINUS) or not text.strip("0.%") else f"+{text}"


@dataclass(frozen=True, eq=False)
class ImpactWording:
    problem: ImpactProblem
    impact: Impact
    speech: Speech
    interval: float
    group: Noun
    action: str

    @property
    def calendar(self) -> Calendar:
        return self.problem.panel.series.calendar

    @property
    def times(self) -> Values:
        """Of the points that count."""
        return self.problem.panel.series.times[self.impact.outcome.points]

    @cached_property
    def quantities(self) -> dict[Key, Quantity]:
        outcome = self.impact.outcome
        found = {
            EFFECT: Quantity(f"Effect{self.speech.per or ' on the level'}", Sampled(outcome.effect)),
            TOTAL: Quantity(f"Total over {self.calendar.stretch(outcome.weights.sum())}", Sampled(outcome.total)),
        }
        return found if outcome.lift is None else found | {LIFT_KEY: Quantity("Change", Sampled(outcome.lift), LIFT)}

    @cached_property
    def summaries(self) -> dict[Key, Summary]:
        return {key: Central(quantity, self.interval) for key, quantity in self.quantities.items()}

    @property
    def relative(self) -> bool:
        """Whether the effect is best told as a percentage."""
        return self.speech.relative and all(
            each.lift is not None for each in [self.impact.outcome, *self.impact.readings]
        )

    @property
    def leading(self) -> Summary:
        return self.summaries[LIFT_KEY if self.relative else EFFECT]

    def summary_of(self, outcome: Counterfactual, interval: float | None = None) -> Summary:
        draws = outcome.lift if self.relative and outcome.lift is not None else outcome.effect
        return Central(self.leading.quantity._replace(belief=Sampled(draws)), interval or self.interval)

    def written(self, summary: Summary, value: float) -> str:
        return signed(priced(summary.roughly(value), self.speech.measured_in))

    def _range(self, summary: Summary, joint: str = "to") -> str:
        return f" {joint} ".join(self.written(summary, end) for end in summary.quantity.belief.eti(self.interval))

    def _size(self, summary: Summary) -> str:
        """Without its sign, such as "8%" or "12 a day"."""
        text = summary.roughly(abs(summary.median))
        return text if summary.quantity.unit.percent else amount(text, self.speech.measured_in) + self.speech.per

    def _spoken(self, label: str, longest: int = 30) -> str:
        """Such as "North", "region 3" or "the test group"."""
        if label.lower() in _ARMS:
            return f"the {label.lower()} {self.group.one}"
        return spoken_group(label, self.group.one, longest)

    def names(self, places: tuple[int, ...] | list[int]) -> str:
        panel = self.problem.panel
        names = [panel.names[at] for at in places]
        if names == ["controls"]:  # as typed rows have it
            return "the control"
        said = [self._spoken(name) if panel.treated else named(spaced(name), 30) for name in names]
        return listed(said, _MOST_NAMED + 1)

    @property
    def subject(self) -> str:
        treated = [self._spoken(name, 24) for name in self.problem.panel.treated]
        if not treated:
            return self.speech.subject
        where = listed(treated) if len(treated) <= _MOST_NAMED else self.group.counted(len(treated))
        return f"{self.speech.subject} in {where}"

    @property
    def hangs_on_controls(self) -> bool:
        """Whether one reading finds an effect and the other does not, or they lie far apart."""
        if len(self.impact.readings) == 1:
            return False
        fair, unfair = (self.summary_of(each).quantity.belief for each in self.impact.readings)
        return not 0.025 < fair.cdf(unfair.median) < 0.975 and not 0.16 < unfair.cdf(fair.median) < 0.84

    @property
    def _the_action(self) -> str:
        return f"the {self.action.removeprefix('the ')}"

    def headline(self) -> str:
        start, leading = self.calendar.name(self.times[0]), self.leading
        up = leading.median > 0
        action = self._the_action
        doubtful = self.names(self.problem.controls.suspects.doubtful)
        if self.hangs_on_controls and not self.impact.claimed:
            return f"The answer depends on whether {action} also affected {doubtful}, which changed at the same time."
        if self.impact.claimed:
            were = "were" if self.speech.plural else "was"
            size = "" if self.hangs_on_controls else f"about {self._size(leading)} "
            side = "higher" if up else "lower"
            return f"From {start}, {self.subject} {were} {size}{side} than without {action}."
        if self.impact.outcome.beyond_chance:
            moved = "raised" if up else "lowered"
            return f"{capitalised(action)} may have {moved} {self.subject} from {start}, but that could be chance."
        return f"There is no clear sign that {action} changed {self.subject} from {start}."

    def _how_much(self) -> str:
        if self.hangs_on_controls:
            summaries = map(self.summary_of, self.impact.readings)
            fair, unfair = (f"{self.written(each, each.median)} ({self._range(each)})" for each in summaries)
            doubtful = self.names(self.problem.controls.suspects.doubtful)
            return f"If it did not affect {doubtful}, the effect is {fair}. If it did, it is {unfair}."
        sure = "very likely" if self.interval >= 0.9 else f"{PERCENT.exact(self.interval)} likely to be"
        between = f"{sure} between {self._range(self.leading, 'and')}{'' if self.relative else self.speech.per}"
        return f"{'The' if self.impact.claimed else 'Any'} effect is {between}."

    @property
    def against(self) -> str:
        """What the series is compared with."""
        used = self.impact.model.comparison.used
        if self.problem.panel.treated and len(used) > _MOST_NAMED:
            return f"the {len(used):,} other {self.group.many}"
        return self.names(used)

    def _basis(self) -> str:
        if self.against:
            return f"That is judged against {self.against}."
        return "With no control, anything else that changed at the same time would count as the effect."

    def _unused(self) -> str:
        controls = self.problem.controls
        skipped = {*controls.in_full.used, *controls.flat}
        spare = [at for at in range(len(controls.panel.names)) if at not in skipped]
        sentences = []
        if controls.flat:
            sentences.append(f"Not used, for never varying before the start: {self.names(controls.flat)}.")
        if spare:
            sentences.append(f"There are too few earlier rows to use {self.names(spare)} as well.")
        if rivals := listed([quoted(name, 30) for name in self.problem.rival_events], _MOST_NAMED):
            sentences.append(f"Dates that {rivals} touched are not counted, as no earlier rows show what it does.")
        return " ".join(sentences)

    def _reach(self) -> str:
        controls = self.problem.controls
        far = controls.stop - controls.first > controls.first
        return "It looks further ahead than there are rows before the start, so read it with care." if far else ""

    def _early_step(self) -> str:
        """A wrong start, or an outage just before it, would show so."""
        if self.problem.sketch:
            return ""
        first = self.problem.controls.first
        rows = [each.row for each in self.impact.before.incidents if each.kind == "step"]
        if not rows or first - rows[-1] > min(_SHORTLY, first / 4):
            return ""
        when = self.calendar.at(self.problem.panel.series.times[rows[-1]])
        return f"The level had already jumped {when}. If that was a one-off, mark it under Other events."

    def placebo_sentence(self) -> str:
        tests = self.impact.placebos
        if not tests:
            return "There are too few rows before the start to try the same test at earlier dates."
        false = sum(test.beyond_chance for test in tests)
        tried = f"At {_EARLIER_DATE.counted(len(tests))} when nothing was done, the same test"
        if not false:
            return f"{tried} saw no effect."
        return f"{tried} saw an effect {'once' if false == 1 else f'{false} times'}."

    def detail(self) -> str:
        sentences = [self._how_much(), "" if self.hangs_on_controls else self._basis(), self._early_step()]
        return " ".join(filter(None, [*sentences, self._unused(), self._reach(), self.problem.panel.series.note]))

    def advice(self) -> str:
        if self.hangs_on_controls:
            return f"Find out whether it also reached {self.names(self.problem.controls.suspects.doubtful)}."
        if not self.impact.claimed:
            more = "More time" if self.against else "More time, or a comparison group that it did not reach,"
            return f"Do not credit or blame {self._the_action} on this evidence. {more} would give a sharper answer."
        ends = self._range(self.leading, "and") + ("" if self.relative else self.speech.per)
        return (
            f"Check that nothing else changed around {self.calendar.name(self.times[0])}. "
            f"Then weigh the effect against any cost, at both ends of its range: {ends}."
        )

    def key_figures(self) -> list[KeyFigure]:
        tips = {
            LIFT_KEY: "As a share of what it would have been without it.",
            EFFECT: "What was seen, less what it would have been without it, on average.",
            TOTAL: f"The effect added up from {self.calendar.span(self.times[0], self.times[-1])}.",
        }
        adds_up = self.problem.panel.series.added or not names_reading(self.speech.subject)
        shown = {LIFT_KEY: self.relative, EFFECT: True, TOTAL: adds_up}
        figures = []
        for key, tip in tips.items():
            if shown[key]:
                summary = self.summaries[key]
                value = "Unclear" if self.hangs_on_controls else self.written(summary, summary.median)
                explained = f"{tip} Below it is the central {summary.interval_name}."
                figures.append(KeyFigure(summary.quantity.label, value, explained, self._range(summary)))
        if tests := self.impact.placebos:
            false = sum(test.beyond_chance for test in tests)
            tip = capitalised(self.placebo_sentence())
            figures.append(KeyFigure("False alarms", f"{false} of {len(tests)}", tip, "At earlier dates"))
        return figures
