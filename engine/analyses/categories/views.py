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
from engine.figures.marks import Bars, Mark, MarkRole, Points, Segments, Texts
from engine.inputs.fields import SettingsInput, Word
from engine.inputs.log import LogField, LogInput
from engine.inputs.priors import PROPORTION
from engine.inputs.question import QuestionInput
from engine.observations.timeline import Timeline
from engine.views.density import overlay_axis, overlay_panel
from engine.views.evidence import EvidenceView, Null
from engine.views.forest import MOST_ROWS, Forest, ForestRow, target_rules
from engine.views.history import HistoryView
from engine.views.outlooks import Outlooks
from engine.views.paging import page_of
from engine.views.summary import Summary
from engine.views.tab_names import EVIDENCE, HISTORY, SENSITIVITY
from engine.wording.chances import quoted, share, shortened
from engine.wording.names import named
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, WHOLE

UNIT = Word("unit", "Each one is a", "observation")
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

    def _colours(self, places: Sequence[int]) -> list[int]:
        return self.given.order.colours([self.given.names[at] for at in places])

    def views(self) -> list[View]:
        views = [View("Belief", self._belief)]
        if len(self.given.observed.codes) or self.recipe.table is not None:
            series = self._colours(self._followed)
            interval = INTERVAL.read(self.recipe)
            label = "Share" if len(series) > 1 else f"Share of {named(self.given.names[self.focus], 20)}"
            history = HistoryView(lambda: self._timeline, self._after, interval, label, most=40, series=series)
            views.append(View(HISTORY, history.page, [_LOG] if self.recipe.data is None else []))
        views.append(View("Prediction", self._prediction, [SettingsInput([FUTURE])]))
        if self.given.counts.any():
            views += [View(SENSITIVITY, self._sensitivity), View(EVIDENCE, self._evidence)]
        return views

    @cached_property
    def log_bf_uneven(self) -> float:
        """The log Bayes factor for the prior against exactly equal shares."""
        counts = self.given.effective_counts
        return update_shares(self.given.prior, counts).log_evidence + float(counts.sum()) * math.log(len(counts))

    @property
    def _focused(self) -> Quantity:
        return self.quantities[self.focus]._replace(label=f"Share of {quoted(self.given.names[self.focus], 24)}")

    @property
    def _likelihood(self) -> BinomialLikelihood:
        counts = self.given.effective_counts
        return BinomialLikelihood(float(counts[self.focus]), float(counts.sum()))

    def _evidence(self, _: Picks) -> Page:
        """The estimates are of the focus, and the tests of all the shares at once."""
        counts = self.given.effective_counts
        interval = INTERVAL.read(self.recipe)
        found = classical(self._likelihood, interval)
        log_p, test = equal_shares_test(counts)
        null = Null(1 / len(counts), "Equal shares", "an even split", "all the shares are equal")
        found = found and replace(found, log_p_value=log_p)
        return EvidenceView(Summary(self._focused, interval), null, self.log_bf_uneven, found, test).page()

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
            named = [each.named(shortened(each.quantity.label, 20)) for each in summaries]
            panel = overlay_panel(named, overlay_axis(summaries, "Share"), series=self._colours(places))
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
            Segments("prior intervals", low.clip(max=top), level, high.clip(max=top), level, role=MarkRole.PRIOR),
            Points("prior", medians[shown], levels[shown] + _PRIOR_SHIFT, role=MarkRole.PRIOR),
            Points(
                "prior label", medians[shown][:1], levels[shown][:1] + _PRIOR_SHIFT, role=MarkRole.PRIOR, label="Before"
            ),
            Points("seen", seen, levels, 9, hollow=True, role=MarkRole.DATA),
        ]
        return forest.panel(rows, extras, [0, top, *targets, *seen])

    @cached_property
    def _timeline(self) -> Timeline:
        observed = self.given.observed
        totals = bool((observed.counts > 1).any())
        timeline = Timeline.of(Roles.of(self.recipe), observed.rows.used, by_day=totals)
        return timeline.in_tallies(observed.codes) if totals and not timeline.dated else timeline

    @cached_property
    def _followed(self) -> list[int]:
        """The focus and the commonest categories. After a single tally, the others would only repeat Belief."""
        observed = self.given.observed
        if len(observed.codes) <= len(observed.names) and (observed.counts > 1).any():
            return [self.focus]
        leading = dict.fromkeys([self.focus, *np.argsort(-self.shares.counts, kind="stable")[:_MOST_SERIES].tolist()])
        return sorted(list(leading)[:_MOST_SERIES])

    def _after(self, rows: int) -> list[Quantity]:
        observed = self.given.observed
        first = self._timeline.order[:rows]
        sums = np.bincount(observed.codes[first], observed.counts[first], len(observed.names)).astype(float)
        beliefs = Shares(self.given.prior + self.given.spread(sums) / self.given.design_effect, 0.0).beliefs
        return [Quantity(shortened(self.given.names[at], 20), beliefs[at], PERCENT) for at in self._followed]

    def _prediction(self, picks: Picks) -> Page:
        places, controls = self._page_of(picks, MOST_ROWS)
        future = FUTURE.read(self.recipe)
        counts = self.shares.ahead(future, self.given.design_effect)
        beliefs = [BetaBinomial(future, counts[at], np.delete(counts, at).sum()) for at in places]
        summaries = [Summary(Quantity("", belief, WHOLE), INTERVAL.read(self.recipe)) for belief in beliefs]
        rows = [*map(ForestRow.of, summaries, [self.given.names[at] for at in places])]
        several = Forest("How many", WHOLE).panel(rows, held=[0, 1])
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

    def _sensitivity(self, picks: Picks) -> Page:
        """The focus against all the rest is a rate, whose neutral prior is that of equal shares."""
        prior = self.given.prior
        own = Beta(prior[self.focus], np.delete(prior, self.focus).sum())
        scale = PROPORTION._replace(default=f"Beta(1, {len(prior) - 1})")
        posterior = Summary(self._focused, INTERVAL.read(self.recipe))
        return Outlooks(scale, self.noun, own, self._likelihood, posterior, QUESTION.read(self.recipe)).page(picks)
