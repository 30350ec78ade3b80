"""The tabs of an analysis of categories."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.analyses.categories.counts import Categories
from engine.beliefs.families import Beta, BetaBinomial
from engine.contract.finding import Page, Pick, Picks, Toggle, View
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import INTERVAL, Number
from engine.exact.classical import classical, equal_shares_test
from engine.exact.conjugate.categories import Shares, update_shares
from engine.exact.likelihoods import BinomialLikelihood
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, Points, Role, Segments, Texts
from engine.inputs.fields import SettingsInput, Word
from engine.inputs.log import LogField, LogInput
from engine.inputs.question import Question, QuestionInput
from engine.observations.timeline import Timeline
from engine.views.density import overlay_axis, overlay_panel
from engine.views.evidence import EVIDENCE, Evidence, Null
from engine.views.forest import MOST_ROWS, Forest, ForestRow, target_rules
from engine.views.history import HISTORY, History
from engine.views.paging import page_of
from engine.views.sensitivity import SENSITIVITY, Outlook, Tipping, sensitivity_page
from engine.views.summary import Summary
from engine.wording.chances import quoted, share, shortened
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, WHOLE, plain

UNIT = Word("unit", "Each observation is one", "observation")
QUESTION = QuestionInput("its share", PERCENT, (0, 1))
FUTURE = Number("future", "How many more to predict", default=20, unit=WHOLE, low=1, high=1e6, refits=False)
_LOG = LogInput([LogField("category", "Category", numeric=False), LogField("count", "Seen", 1, 1, whole=True)])
_MOST_SERIES = 6
_PRIOR_SHIFT = -0.3  # in rows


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

    def _page_of(self, picks: Picks, most: int) -> tuple[list[int], list[Pick]]:
        """A few categories stay in their own order. Many are shown a page at a time, the commonest first."""
        count = len(self.given.names)
        order = np.argsort(-self.shares.counts, kind="stable") if count > most else np.arange(count)
        shown, controls = page_of(count, picks, most)
        return order[shown].tolist(), controls

    def _belief(self, picks: Picks) -> Page:
        curves = bool(picks.get("curves", False))
        places, controls = self._page_of(picks, _MOST_SERIES if curves else MOST_ROWS)
        summaries = [self.summary(at).named(self.given.names[at]) for at in places]
        if curves:
            panel = overlay_panel(summaries, overlay_axis(summaries, "Share"))
            caption = "The higher a curve, the more believable that share."
        else:
            panel = self._forest(places, summaries)
            caption = f"Each dot is a best estimate, and each line a {summaries[0].interval_name}."
            caption += " A ring marks the share in the data alone." if self.given.counts.any() else ""
        figure = Figure([panel], "The belief about the share of each category.")
        return Page(figure, caption=caption, controls=[Toggle("curves", "Show as curves", curves), *controls])

    def _targets(self) -> list[float]:
        question = QUESTION.read(self.recipe)
        return [at for at in (question.threshold, question.upper) if at <= 1] if question else []

    def _forest(self, places: list[int], summaries: list[Summary]) -> Panel:
        counts = self.given.counts
        targets = self._targets()
        forest = Forest("Share", PERCENT, references=target_rules(targets, PERCENT))
        rows = [
            ForestRow.of(each)._replace(note=f"Seen: {counts[at]:,.0f}")
            for at, each in zip(places, summaries, strict=True)
        ]
        levels = np.arange(len(places), dtype=float)
        name = "After" if counts.any() else "Prior (no observations yet)"
        extras: list[Mark] = [Points("label", np.array([rows[0].estimate]), levels[:1], 10, label=name)]
        if not counts.any():
            return forest.panel(rows, extras, [0, *targets])
        priors = [Summary(Quantity("", self.before.beliefs[at]), summaries[0].interval) for at in places]
        level, low, high = np.array(
            [(k + _PRIOR_SHIFT, *part) for k, each in enumerate(priors) for part in each.region]
        ).T
        medians = np.array([each.median for each in priors])
        top = min(high.max(), 2 * max(targets + [row.region[-1][1] for row in rows]))  # a vague prior runs off
        shown = medians <= top
        seen = counts[places] / counts.sum()
        extras += [
            Segments("prior intervals", low.clip(max=top), level, high.clip(max=top), level, role=Role.PRIOR),
            Points("prior", medians[shown], levels[shown] + _PRIOR_SHIFT, role=Role.PRIOR),
            Points(
                "prior label", medians[shown][:1], levels[shown][:1] + _PRIOR_SHIFT, role=Role.PRIOR, label="Before"
            ),
            Points("seen", seen, levels, 9, hollow=True, role=Role.DATA),
        ]
        return forest.panel(rows, extras, [0, top, *targets, *seen])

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
        places, controls = self._page_of(picks, MOST_ROWS)
        future = FUTURE.read(self.recipe)
        counts = self.shares.counts
        beliefs = [BetaBinomial(future, counts[at], np.delete(counts, at).sum()) for at in places]
        summaries = [Summary(Quantity("", belief, WHOLE), INTERVAL.read(self.recipe)) for belief in beliefs]
        rows = [*map(ForestRow.of, summaries, [self.given.names[at] for at in places])]
        several = Forest("How many", WHOLE, width=0.55).panel(rows, held=[0, 1])
        levels = np.arange(len(places), dtype=float)
        chances = counts[places] / counts.sum()
        likeliest = float(chances.max())
        single = [
            Bars("next", levels, chances, 0.55, horizontal=True),
            Texts("chances", chances + likeliest / 40, levels, [share(each) for each in chances], (0, 0.5)),
        ]
        across = Axis(0, min(likeliest * 1.3, 1.19), "Chance", PERCENT)
        panels = [
            Panel(across, several.y, single, f"The next {self.noun.one}"),
            replace(several, title=f"In the next {self.noun.counted(future)}"),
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
