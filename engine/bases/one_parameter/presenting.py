"""Puts together the finding of an analysis with one unknown: its words, tabs, values and offers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.bases.one_parameter.base import Draws, OneParameter, Updated
from engine.bases.one_parameter.over_time import NowWords, as_written, course_check
from engine.bases.one_parameter.updating import UpdatingView
from engine.beliefs.arrays import lazy
from engine.beliefs.sampled import Sampled
from engine.contract.analysis import Fit
from engine.contract.assumptions import AUTOCORRELATION, Seen
from engine.contract.finding import Finding, KeyFigure, Page, Picks, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.exact.update import CLOSED_FORM, Update
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.fields import SettingsInput
from engine.inputs.priors import PriorInput
from engine.observations.kind import ParameterProblem
from engine.views.summary import Summary
from engine.views.tab_names import EVIDENCE, HISTORY, PREDICTION, SENSITIVITY
from engine.wording.advice import PRIOR_ONLY, plan_on
from engine.wording.amounts import amount, priced
from engine.wording.chances import quoted
from engine.wording.nouns import capitalised
from engine.wording.numbers import plain

if TYPE_CHECKING:
    from engine.views.history import HistoryView

_RARE = 0.002
_NOW = "now"
Ahead = Mapping[str, Sampled]  # the quantities that follow the course of dated rows


def _joint(
    analysis: OneParameter, updated: Updated, ahead: Ahead, _: Sequence[Key], count: int, rng: np.random.Generator
) -> dict[Key, Values]:
    """As a method it would close a cycle, which would keep an old finding's rows until the next full collection."""
    draws = analysis.draw(updated, count, rng)
    derived = _derived(analysis, updated, ahead, draws, rng)
    return {Key(name): values for name, values in {**derived, **draws}.items()}


def _derived(analysis: OneParameter, updated: Updated, ahead: Ahead, draws: Draws, rng: np.random.Generator) -> Draws:
    derived = dict(analysis.derive(updated, draws, rng))
    if ahead:
        chosen = rng.integers(
            min(each.as_drawn.size for each in ahead.values()), size=draws[updated.problem.unknown].shape
        )
        derived |= {name: belief.as_drawn[chosen] for name, belief in ahead.items()}
    return derived


class Presenting:
    def __init__(self, analysis: OneParameter, recipe: Recipe, problem: ParameterProblem, fit: Fit[Update]) -> None:
        self._analysis = analysis
        self._recipe = recipe
        self._problem = problem
        self._run = fit.sampling
        self._phrases = problem.kind.phrases(recipe, problem.observed)
        self._asking = analysis.question_input(recipe)
        self._likelihood = problem.observed.likelihood
        self._interval = INTERVAL.read(recipe)
        exact = Quantity(capitalised(self._phrases.quantity), fit.result.posterior, self._asking.unit)
        self._updated = Updated(recipe, problem, fit.result, exact, self._asking.read(recipe))
        self._forecast = replace(analysis.forecast(self._updated), checks=problem.checks)
        quantities = {problem.unknown: exact, **self._follow_course(exact)}
        quantities |= analysis.others(self._updated, self._forecast)
        followed = [name for name in (_NOW, "next", "future") if name in quantities and self._updated.course]
        self._ahead = {name: each for name in followed if isinstance(each := quantities[name].belief, Sampled)}
        self._posterior = self._believed(quantities)
        self._summary = Summary(self._posterior.marginals[Key(problem.unknown)], self._interval)
        first = problem.kind.prior_inputs(recipe)[0]
        self._prior_input = first if isinstance(first, PriorInput) else None

    def _follow_course(self, overall: Quantity) -> dict[str, Quantity]:
        """Shows the course beside the prediction, and gives the level now if it drifts."""
        if (course := self._updated.course) is None:
            return {}
        size = self._analysis.future(self._recipe).read(self._recipe)
        check = partial(course_check, course, overall.label, self._interval, size)
        self._forecast = replace(self._forecast, check=check, dated=True)
        return {_NOW: overall._replace(label=f"{overall.label} now", belief=course.now)} if course.drifts else {}

    @lazy
    def _now(self) -> NowWords | None:
        course = self._updated.course
        if course is None or not course.drifts:
            return None
        now = Summary(self._updated.quantity._replace(belief=course.now), self._interval)
        return NowWords(course, self._summary, now, self._phrases)

    def finding(self) -> Finding:
        problem = self._problem
        phrases = self._phrases
        summary = self._summary
        observed = self._problem.observed
        stated = {key: key for key in self._recipe.priors}
        about = amount(summary.about, phrases.measured_in)
        likely = priced(summary.likely, phrases.measured_in)
        headline = f"{phrases.estimate[0]} {about}{phrases.estimate[1]}, {likely}."
        remarks = [self._movement(), self._over_time(), self._rarity()]
        if self._now:
            headline = self._now.headline() if self._now.clear else headline
            remarks = [self._now.detail(), self._movement()]
        remarks += [phrases.note, observed.note, self._fitted()]
        return Finding(
            headline=headline,
            detail=" ".join(filter(None, remarks)),
            key_figures=self._key_figures(),
            views=self._views(),
            prior_tests=problem.kind.prior_tests(problem, self._updated.quantity.label, stated),
            unit_errors=self._analysis.unit_errors(self._updated),
            prediction_lines=self._prediction_lines,
            as_prior=None if self._likelihood.empty else partial(self._analysis.carried_over, self._updated),
            checks=problem.checks,
            advice=self._advice(about + phrases.estimate[1], likely),
            posterior=self._posterior,
            further=self._analysis.further(self._updated),
            values=self._values,
            model=phrases.model,
            priors=self._problem.kind.prior_words(problem, phrases.quantity),
            data="no observations" if self._likelihood.empty else phrases.data,
            method=self._updated.result.method,
            rows_used=len(observed.values) + observed.set_aside,
            rows_skipped=observed.rows.skipped,
        )

    def _advice(self, about: str, likely: str) -> str:
        if self._likelihood.empty:
            return PRIOR_ONLY
        if self._now and self._now.clear:
            return "Plan on the level now, rather than the overall one, and check it again as new figures come in."
        return plan_on(about, likely)

    def _believed(self, quantities: dict[str, Quantity]) -> Posterior:
        joint = partial(_joint, self._analysis, self._updated, self._ahead)
        exact = Posterior({Key(name): quantity for name, quantity in quantities.items()}, joint)
        if (run := self._run) is None:
            return exact
        draws = {name: run.draws(name) for name in run.names}
        derived = _derived(self._analysis, self._updated, self._ahead, draws, np.random.default_rng(0))
        return exact.with_draws(run, derived)

    def _prediction_lines(self) -> list[str]:
        lines = self._analysis.predictions(self._updated)
        for name, belief in self._ahead.items():
            text = as_written(belief) if name == _NOW else self._analysis.written_ahead(self._updated, belief)
            lines[name] = f"{name} ~ {text}  # as the model of the dated rows gave it"
        return [line for name, line in lines.items() if Key(name) in self._posterior.marginals]

    def _key_figures(self) -> list[KeyFigure]:
        summaries = {name: Summary(quantity, self._interval) for name, quantity in self._posterior.named.items()}
        answers = self._analysis.answers(self._recipe, summaries)
        question = self._updated.question
        if self._now:
            figures = self._now.key_figures(self._asking, question) + answers
        else:
            if question:
                answer = question.answer(self._summary.quantity.belief)
                answers.insert(0, KeyFigure(self._asking.label(question), capitalised(answer)))
            figures = self._summary.key_figures() + (answers or self._analysis.more_figures(self._recipe, summaries))
        unit = self._phrases.measured_in
        return [each._replace(value=priced(each.value, unit), range=priced(each.range, unit)) for each in figures]

    def _movement(self) -> str:
        posterior = self._summary
        data = self._phrases.data
        if self._likelihood.empty:
            return "This is your prior. Add observations to update it, or see under Prediction what it expects."
        if not self._problem.prior.proper or not self._recipe.priors:  # the user had no estimate to move
            return f"This rests on {data}."
        prior = Summary(posterior.quantity._replace(belief=self._problem.prior), posterior.interval)
        if posterior.roughly(prior.median) == posterior.roughly(posterior.median):
            return f"Seeing {data} left your estimate about where it was."
        direction = "up" if posterior.median > prior.median else "down"
        before = prior.roughly(prior.median)
        if abs(posterior.median - prior.median) < min(prior.spread / 2, 30 * posterior.spread):
            before = posterior.roughly(prior.median)  # the prior's own few digits could hide the move, or reverse it
        return f"Seeing {data} moved your estimate {direction} from {before}."

    def _over_time(self) -> str:
        moving = any(check.departure is AUTOCORRELATION and check.seen is Seen.YES for check in self._problem.checks)
        return "It varies from date to date, so this is its average over the dates seen." if moving else ""

    def _rarity(self) -> str:
        """A percentage with many zeros is hard to take in."""
        median = self._summary.median
        rare = self._asking.unit.percent and 1e-15 < median < _RARE
        return f"It is now about 1 in {plain(1 / median, 2)}." if rare else ""

    def _fitted(self) -> str:
        given = [each for each in self._problem.kind.prior_inputs(self._recipe) if isinstance(each, PriorInput)]
        source = next(filter(None, (each.approximated(self._recipe) for each in given)), "")
        return source and f"The prior only approximates the result of {quoted(source)}."

    def _views(self) -> list[View]:
        analysis = self._analysis
        recipe = self._recipe
        views = [View("Belief", self._belief)]
        if self._problem.observed.roles is not None:
            log = analysis.observations_input(recipe).log
            views.append(
                View(HISTORY, lambda picks: self._history.page(picks), [log] if log and recipe.data is None else [])
            )
        views.append(View(PREDICTION, self._forecast.page, [SettingsInput([analysis.future(recipe)])]))
        if not self._likelihood.empty:
            null = replace(self._asking.null, default=self._null)
            views += [
                View(SENSITIVITY, self._sensitivity),
                View(EVIDENCE, self._evidence, [SettingsInput([null])]),
            ]
        return views

    def _belief(self, picks: Picks) -> Page:
        return UpdatingView(
            self._recipe,
            self._prior_input,
            self._asking,
            self._problem.prior,
            not self._likelihood.empty,
            self._likelihood.normalised(),
            self._summary,
            self._updated.result.posterior if self._run else None,
        ).page(picks)

    @lazy
    def _history(self) -> "HistoryView":
        updated = self._updated
        question = self._updated.question
        targets = [end for end in question.region if math.isfinite(end)] if question else []
        most = 12 if updated.observed.widen else 80 if updated.result.method == CLOSED_FORM else 24
        label = updated.quantity.label
        from engine.views.history import HistoryView  # not needed for the first plot

        return HistoryView(lambda: updated.observed.timeline, updated.after, self._interval, label, targets, most)

    def _sensitivity(self, picks: Picks) -> Page:
        updated = self._updated
        worth = self._problem.kind.prior_input(self._recipe).worth
        scale = self._analysis.weighing(updated)
        from engine.views.outlooks import Outlooks  # not needed for the first plot

        return Outlooks(scale, worth, self._problem.prior, self._likelihood, updated.summary, updated.question).page(
            picks
        )

    @property
    def _null(self) -> float | None:
        """The value to test, which is the target until another is given."""
        stated = self._asking.null.read(self._recipe)
        question = self._updated.question
        return question.threshold if stated is None and question else stated

    def _evidence(self, _: Picks) -> Page:
        from engine.views.evidence import EvidenceView  # not needed for the first plot

        view = EvidenceView.against_point(self._problem.prior, self._likelihood, self._updated.summary, self._null)
        return self._analysis.evidence(self._updated, view)

    def _values(self) -> dict[Key, float]:
        question = self._updated.question
        tested = self._asking.null.key in self._recipe.options
        from engine.views.evidence import point_log_factor  # not needed for the first plot

        values = {
            Key("log_evidence"): self._updated.result.log_evidence,
            Key("log_bf10"): point_log_factor(self._problem.prior, self._likelihood, self._null) if tested else None,
            **(question.values(self._summary.quantity.belief) if question else {}),
            **self._analysis.more_values(self._updated),
        }
        return {name: value for name, value in values.items() if value is not None}
