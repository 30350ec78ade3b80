"""What is common to the analyses that update a belief about one number."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.analyses.contract.analysis import Analysis, Fit
from engine.analyses.contract.finding import Finding, KeyFigure, Quantity, View
from engine.analyses.contract.inputs import Card, SettingsInput, WordsInput
from engine.analyses.contract.observations import ObservationsInput
from engine.analyses.contract.priors import PriorInput
from engine.analyses.contract.question import QuestionInput
from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.sampling import sampler_card
from engine.analyses.contract.settings import INTERVAL, SAMPLER
from engine.analyses.views.summary import Summary
from engine.analyses.views.updating import UpdatingView
from engine.beliefs.families import Distribution
from engine.beliefs.sampled import Sampled
from engine.errors import InputError, blaming
from engine.exact.likelihoods import Likelihood
from engine.exact.update import Update, update
from engine.mcmc.sampler import Sampler
from engine.tables.table import Table
from engine.wording.nouns import capitalised


@dataclass(frozen=True, eq=False)
class Observed:
    """The data, reduced to their likelihood. `line` with `totals` says the same in the model language."""

    likelihood: Likelihood
    line: str = ""
    totals: Table | None = None
    rows_used: int = 0
    rows_skipped: int = 0
    note: str = ""  # how the cells were read, where that needs saying


class Problem(NamedTuple):
    prior: Distribution
    observed: Observed
    sampled: bool


class Phrases(NamedTuple):
    """`estimate` is the words before and after the value in the headline."""

    quantity: str
    estimate: tuple[str, str]
    data: str


class OneUnknown(Analysis[Problem, Update]):
    unknown = "rate"
    model: str
    question_input: QuestionInput

    @abstractmethod
    def prior_input(self, recipe: Recipe) -> PriorInput: ...

    @abstractmethod
    def words_input(self, recipe: Recipe) -> WordsInput: ...

    @abstractmethod
    def observations_input(self, recipe: Recipe) -> ObservationsInput: ...

    @abstractmethod
    def observe(self, recipe: Recipe) -> Observed:
        """Must not cost more for a large table than a small one, once the table has been read."""

    @abstractmethod
    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases: ...

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        return [
            Card("Before the data", [self.prior_input(recipe)]),
            Card("Observations", [self.observations_input(recipe), self.words_input(recipe)]),
            Card("Your question", [self.question_input, SettingsInput([INTERVAL])]),
            sampler_card(exact=True),
        ]

    def check(self, recipe: Recipe) -> Problem:
        prior_input = self.prior_input(recipe)
        prior, observed = prior_input.read(recipe), self.observe(recipe)
        if observed.likelihood.empty and not prior.proper:
            message = "There is nothing to go on yet. Add observations, or give a prior: a range that you find likely."
            raise InputError(message, field=prior_input.field)
        return Problem(prior, observed, SAMPLER.read(recipe) != "auto")

    def fit(self, problem: Problem, sampler: Sampler) -> Iterator[Fit[Update]]:
        with blaming(f"priors.{self.unknown}"):
            exact = update(problem.prior, problem.observed.likelihood)
        if not problem.sampled:
            yield Fit(exact)
            return
        from engine.model.build import build_model  # not needed for the first plot

        text = f"{self.unknown} ~ {problem.prior.text()}\n{problem.observed.line}"
        for run in sampler.sample(build_model(text, problem.observed.totals)):
            yield Fit(exact, run)

    def present(self, recipe: Recipe, problem: Problem, fit: Fit[Update]) -> Finding:
        prior, observed, exact = problem.prior, problem.observed, fit.result.posterior
        run, phrases = fit.sampling, self.phrases(recipe, observed)
        belief = exact if run is None else Sampled(run.draws(self.unknown), support=exact.support)
        quantity = Quantity(capitalised(phrases.quantity), belief, self.question_input.unit)
        summary, question = Summary(quantity, INTERVAL.read(recipe)), self.question_input.read(recipe)
        key_figures = summary.key_figures()
        if question:
            key_figures.append(KeyFigure(f"Chance {question.words}", capitalised(question.answer(belief))))
        view = UpdatingView(
            recipe,
            self.prior_input(recipe),
            self.question_input,
            prior,
            None if observed.likelihood.empty else observed.likelihood.normalised(),
            summary,
            exact if run else None,
        )
        evidence = {} if fit.result.log_evidence is None else {"log_evidence": fit.result.log_evidence}
        start, end = phrases.estimate
        return Finding(
            headline=f"{start} {summary.about}{end}, {summary.likely}.",
            detail=f"{_movement(problem, summary, phrases.data)} {observed.note}".strip(),
            key_figures=key_figures,
            views=[View("Belief", view.page)],
            quantities={self.unknown: quantity},
            exact={self.unknown: exact} if run else {},
            values=lambda: evidence | (question.values(belief) if question else {}),
            model=self.model,
            priors=f"{prior.text(4)} on the {phrases.quantity}",
            data="no observations" if observed.likelihood.empty else phrases.data,
            method=fit.result.method,
            rows_used=observed.rows_used,
            rows_skipped=observed.rows_skipped,
        )


def _movement(problem: Problem, posterior: Summary, data: str) -> str:
    if problem.observed.likelihood.empty:
        return "This is your prior. Add observations to update it."
    if not problem.prior.proper:
        return f"This rests on {data} alone."
    prior = Summary(posterior.quantity._replace(belief=problem.prior), posterior.interval)
    if posterior.roughly(prior.median) == posterior.roughly(posterior.median):
        return f"Seeing {data} left your estimate about where it was."
    direction = "up" if posterior.median > prior.median else "down"
    before = prior.roughly(prior.median)
    if abs(posterior.median - prior.median) < prior.spread / 2:
        before = posterior.roughly(prior.median)  # the prior's own few digits could hide the move, or reverse it
    return f"Seeing {data} moved your estimate {direction} from {before}."
