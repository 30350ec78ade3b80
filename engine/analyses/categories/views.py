"""The tabs of an analysis of categories."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.analyses.categories.counts import Categories
from engine.beliefs.families import Beta, BetaBinomial
from engine.contract.finding import Page, Pick, Picks, Quantity, Toggle, View
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import INTERVAL, Number
from engine.exact.classical import classical, equal_shares_test
from engine.exact.conjugate.categories import Shares, update_shares
from engine.exact.likelihoods import BinomialLikelihood
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, Points, Role, Rule, Segments, Texts
from engine.inputs.fields import SettingsInput, Word
from engine.inputs.log import LogField, LogInput
from engine.inputs.question import Question, QuestionInput
from engine.observations.timeline import Timeline
from engine.views.density import height_axis, plot_range
from engine.views.evidence import EVIDENCE, Evidence, Null
from engine.views.history import HISTORY, History
from engine.views.paging import some_of
from engine.views.sensitivity import SENSITIVITY, Outlook, Tipping, sensitivity_page
from engine.views.summary import Summary
from engine.wording.chances import quoted, share, shortened
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, WHOLE, plain

UNIT = Word("unit", "Each observation is one", "observation")
QUESTION = QuestionInput("its share", PERCENT, (0, 1))
FUTURE = Number("future", "How many more to predict", default=20, unit=WHOLE, low=1, high=1e6, refits=False)
_LOG = LogInput([LogField("category", "Category", numeric=False), LogField("count", "Seen", 1, 1, whole=True)])
_MOST_ROWS, _MOST_SERIES = 12, 6


def _intervals(key: str, summaries: Sequence[Summary], shift: float, role: Role, label: str) -> list[Mark]:
    """A row for each belief: its interval as a line, and its median as a dot. The first row is labelled."""
    parts = np.array([(*part, row + shift) for row, each in enumerate(summaries) for part in each.region], float)
    medians, rows = np.array([each.median for each in summaries]), np.arange(len(summaries), dtype=float) + shift
    strong = role is Role.POSTERIOR
    return [
        Segments(f"{key} intervals", parts[:, 0], parts[:, 2], parts[:, 1], parts[:, 2], 2 + 2 * strong, role=role),
        Points(key, medians, rows, 7 + 4 * strong, role=role),
        Points(f"{key} label", medians[:1], rows[:1], 7 + 4 * strong, role=role, label=label),
    ]


def _rows_axis(names: Sequence[str]) -> Axis:
    return Axis(len(names) - 0.5, -0.9, categories=names)


@dataclass(frozen=True)
class ShareViews:
    """`focus` is the category that the finding speaks of."""

    recipe: Recipe
    given: Categories
    shares: Shares
    quantities: Sequence[Quantity]
    focus: int

    @property
    def noun(self) -> Noun:
        return self.recipe.noun(UNIT.key, UNIT.default)

    @cached_property
    def before(self) -> Shares:
        return Shares(self.given.prior, 0.0)

    def summary(self, at: int) -> Summary:
        return Summary(self.quantities[at], INTERVAL.read(self.recipe))

    def views(self) -> list[View]:
        question = QUESTION.read(self.recipe)
        views = [View("Belief", self._belief)]
        if len(self.given.observed.codes) or self.recipe.table is not None:
            history = History(lambda: self._timeline, self._after, INTERVAL.read(self.recipe), "Share", most=40)
            views.append(View(HISTORY, history.page, [_LOG] if self.recipe.data is None else []))
        views.append(View("Prediction", self._prediction, [SettingsInput([FUTURE])]))
        if self.given.counts.any():
            views += [View(SENSITIVITY, lambda _: self._sensitivity(question)), View(EVIDENCE, self._evidence)]
        return views

    @cached_property
    def log_bf_uneven(self) -> float:
        """The log Bayes factor for the prior against exactly equal shares."""
        counts = self.given.counts
        return update_shares(self.given.prior, counts).log_evidence + float(counts.sum()) * math.log(len(counts))

    @property
    def _focused(self) -> Quantity:
        return self.quantities[self.focus]._replace(label=f"Share of {quoted(self.given.names[self.focus], 24)}")

    def _evidence(self, _: Picks) -> Page:
        """The estimates are of the focus, and the tests of all the shares at once."""
        counts, interval = self.given.counts, INTERVAL.read(self.recipe)
        found = classical(BinomialLikelihood(float(counts[self.focus]), float(counts.sum())), interval)
        log_p, test = equal_shares_test(counts)
        null = Null(1 / len(counts), "Equal shares", "an even split", "all the shares are equal")
        found = found and replace(found, log_p_value=log_p)
        return Evidence(Summary(self._focused, interval), null, self.log_bf_uneven, found, test).page()

    def _page_of(self, picks: Picks, most: int) -> tuple[list[int], list[str], list[Pick]]:
        """A few categories stay in their own order. Many are shown a page at a time, the commonest first."""
        names = self.given.names
        order = np.argsort(-self.shares.counts, kind="stable").tolist() if len(names) > most else range(len(names))
        shown, controls = some_of([names[at] for at in order], picks, most)
        return [names.index(name) for name in shown], list(shown), controls

    def _belief(self, picks: Picks) -> Page:
        curves = bool(picks.get("curves", False))
        places, names, controls = self._page_of(picks, _MOST_SERIES if curves else _MOST_ROWS)
        summaries, seen = [self.summary(at) for at in places], self.given.counts.any()
        if curves:
            panel, caption = self._curves(summaries), "The higher a curve, the more believable that share."
        else:
            panel = self._forest(places, names, summaries)
            caption = f"Each dot is a best estimate, and each line a {summaries[0].interval_name}."
            caption += " A ring marks the share in the data alone." if seen else ""
        figure = Figure([panel], "The belief about the share of each category.")
        return Page(figure, caption=caption, controls=[Toggle("curves", "Show as curves", curves), *controls])

    def _targets(self) -> list[float]:
        question = QUESTION.read(self.recipe)
        return [at for at in (question.threshold, question.upper) if at <= 1] if question else []

    def _forest(self, places: list[int], names: list[str], summaries: list[Summary]) -> Panel:
        counts, targets = self.given.counts, self._targets()
        top = max([each.region[-1][1] for each in summaries] + targets)
        marks: list[Mark] = [
            Rule(f"target {k}", at, role=Role.GUIDE, label=f"Target {PERCENT.exact(at)}")
            for k, at in enumerate(targets)
        ]
        if counts.any():
            priors = [Summary(Quantity("", self.before.beliefs[at]), summaries[0].interval) for at in places]
            seen = counts[places] / counts.sum()
            top = max(top, seen.max(), min(max(each.region[-1][1] for each in priors), 2 * top))
            marks += _intervals("prior", priors, -0.2, Role.PRIOR, "Before")
            marks += _intervals("posterior", summaries, 0.08, Role.POSTERIOR, "After")
            marks.append(
                Points("seen", seen, np.arange(len(places), dtype=float) + 0.08, 9, hollow=True, role=Role.DATA)
            )
        else:
            marks += _intervals("posterior", summaries, 0, Role.POSTERIOR, "Prior (no observations yet)")

        def read(_: float, y: float) -> str:
            row = min(max(round(y), 0), len(places) - 1)
            own = summaries[row]
            return f"{names[row]}: {own.write(own.median)} ({own.write_region()})\nSeen: {counts[places[row]]:,.0f}"

        return Panel(Axis(-top / 60, top * 1.05, "Share", PERCENT), _rows_axis(names), marks, readout=read)

    def _curves(self, summaries: list[Summary]) -> Panel:
        low, high = plot_range([each.quantity.belief for each in summaries])
        marks = [
            Curve(f"belief {k}", *belief.curve(low, high), role=Role.SERIES, series=k, label=shortened(name, 20))
            for k, (name, belief, _) in enumerate(each.quantity for each in summaries)
        ]
        return Panel(Axis(low, high, "Share", PERCENT), height_axis(marks, low, high), marks)

    @cached_property
    def _timeline(self) -> Timeline:
        observed = self.given.observed
        totals = bool((observed.counts > 1).any())
        timeline = Timeline.of(Roles.of(self.recipe), observed.rows.used, by_day=totals)
        return timeline.in_tallies(observed.codes) if totals and not timeline.dated else timeline

    def _after(self, rows: int) -> list[Quantity]:
        """The focus and the commonest categories, after some of the rows."""
        observed, first = self.given.observed, self._timeline.order[:rows]
        sums = np.bincount(observed.codes[first], observed.counts[first], len(observed.names)).astype(float)
        beliefs = Shares(self.given.prior + self.given.spread(sums), 0.0).beliefs
        leading = dict.fromkeys([self.focus, *np.argsort(-self.shares.counts, kind="stable")[:_MOST_SERIES].tolist()])
        shown = sorted(list(leading)[:_MOST_SERIES])
        return [Quantity(shortened(self.given.names[at], 20), beliefs[at], PERCENT) for at in shown]

    def _prediction(self, picks: Picks) -> Page:
        places, names, controls = self._page_of(picks, _MOST_ROWS)
        future, counts, interval = FUTURE.read(self.recipe), self.shares.counts, INTERVAL.read(self.recipe)
        beliefs = [BetaBinomial(future, counts[at], np.delete(counts, at).sum()) for at in places]
        summaries = [Summary(Quantity("", belief, WHOLE), interval) for belief in beliefs]
        title, top = f"In the next {self.noun.counted(future)}", max(each.region[-1][1] for each in summaries) or 1
        rows, down = np.arange(len(names), dtype=float), Axis(len(names) - 0.5, -0.7, categories=names)
        chances, middles = counts[places] / counts.sum(), np.array([each.median for each in summaries])
        likeliest = float(chances.max())
        single = [
            Bars("next", rows, chances, 0.55, horizontal=True),
            Texts("chances", chances + likeliest / 40, rows, [share(each) for each in chances], (0, 0.5)),
        ]
        several = _intervals("future", summaries, 0, Role.POSTERIOR, "")
        several.append(Texts("ranges", middles, rows - 0.12, [each.write_region() for each in summaries], (0.5, 0)))
        panels = [
            Panel(Axis(0, min(likeliest * 1.3, 1.19), "Chance", PERCENT), down, single, f"The next {self.noun.one}"),
            Panel(Axis.around(0, top, "How many", WHOLE), down, several, title),
        ]
        caption = f"Each line is a {summaries[0].interval_name}. It allows for luck, and for doubt about the share."
        return Page(Figure(panels, "What to expect of each category.", (2, 3)), None, caption, controls)

    def _under(self, own: float, rest: float) -> Beta:
        """The belief about the focus, under a prior that gives it and all the rest these pseudo-counts."""
        counts = self.given.counts
        return Beta(own + counts[self.focus], rest + np.delete(counts, self.focus).sum())

    def _sensitivity(self, question: Question | None) -> Page:
        prior, others, noun = self.given.prior, len(self.given.names) - 1, self.noun
        firm, even = max(float(prior.sum()), 10.0), 1 / (others + 1)
        expected = float(prior[self.focus] / prior.sum())
        priors = {
            "Yours": (expected, float(prior.sum())),
            "Sceptical": (expected / 2, firm),
            "Neutral": (even, others + 1.0),
            "Optimistic": (min(2 * expected, (1 + expected) / 2), firm),
        }
        outlooks = []
        for name, (mean, weight) in priors.items():
            belief = self._under(mean * weight, max(1 - mean, 1e-15) * weight)
            words = f"{share(mean)}, worth {plain(weight, 3)} {noun.one if weight == 1 else noun.many}"
            outlooks.append(Outlook(name, words, belief, question.probability(belief) if question else None))
        claim, tipping = (question.words, self._tipping(question)) if question else ("", None)
        return sensitivity_page(self._focused, outlooks, INTERVAL.read(self.recipe), claim, self._targets(), tipping)

    def _tipping(self, question: Question) -> Tipping | None:
        """The contrary prior expects a share a little beyond the target, on the side away from the estimate."""
        target, belief = question.threshold, self.shares.beliefs[self.focus]
        if question.side == "between" or not 0 < target < 1:
            return None
        room = min(target, 1 - target) / 5
        mean = target - room if belief.median > target else target + room
        return Tipping(
            lambda weight: question.probability(self._under(mean * weight, (1 - mean) * weight)),
            question.probability(belief) > 0.5,
            f"Someone who expects {share(mean)}",
            self.noun,
            float(self.given.counts.sum()),
        )
