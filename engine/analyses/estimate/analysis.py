"""What does it add up to?"""

from dataclasses import replace
from functools import partial

from engine.analyses.estimate import inputs
from engine.analyses.estimate.fit import Estimated
from engine.analyses.estimate.model import is_writable, links_are_apart, model_text
from engine.analyses.estimate.outcome import outcome_page
from engine.analyses.estimate.premises import premises
from engine.analyses.estimate.sentences import EstimateWording, dependence, formulas_in_words, inputs_in_words
from engine.analyses.estimate.what_if import what_if_page
from engine.analyses.estimate.worth import InputWorth
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.cards import Card, Glance
from engine.contract.finding import Finding, Notice, View
from engine.contract.linked import ALIGNED_DRAWS
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.formulas.everyday import mentions
from engine.formulas.keys import Key
from engine.inputs.worksheet.glances import caution, glances, unit_caution
from engine.inputs.worksheet.reading import Worksheet, read_worksheet
from engine.inputs.worksheet.rows import Row
from engine.views.deciding import Deciding
from engine.wording.chances import quoted


class Estimate(Analysis[Estimated, Estimated]):
    title = "Estimate"
    question = "What does it add up to?"
    icon = "calculator-variant-outline"
    topic = Topic.REASONING
    known_as = "Monte Carlo simulation, business case, budget, ROI, NPV, Fermi, risk, what-if, tornado"
    settings = inputs.SETTINGS
    fits_inputs = True

    def cards(self, recipe: Recipe) -> list[Card]:
        return inputs.cards(recipe)

    def check(self, recipe: Recipe) -> Estimated:
        """Some faults show only in the draws, so those are made here."""
        return Estimated(read_worksheet(recipe), links_are_apart(recipe))

    def fit(self, problem: Estimated) -> Estimated:
        return problem

    def has_model(self, problem: Estimated) -> bool:
        return is_writable(problem)

    def as_model(self, problem: Estimated, result: Estimated) -> ModelText | None:
        return (model_text(problem), None) if is_writable(problem) else None

    def present(self, recipe: Recipe, problem: Estimated, fit: Fit[Estimated]) -> Finding:
        worksheet = problem.worksheet
        result = inputs.result_of(recipe, worksheet)
        wording = EstimateWording(problem.outcome(result), inputs.QUESTION.read(recipe), INTERVAL.read(recipe))
        rows = [result, *(row for row in worksheet.rows.values() if row.formula or not row.fixed)]
        quantities = {Key(row.name): row.quantity for row in rows}
        finding = Finding(
            wording.headline,
            wording.detail,
            wording.key_figures,
            advice=wording.advice,
            warnings=_warnings(worksheet, result),
            posterior=Posterior.of_aligned(quantities, {Key(row.name): row.draws for row in rows}),
            first_actions={"Go ahead": {"per": result.name, "gain": 1}, "Do nothing": {}},
            glances=_glances(recipe, worksheet),
            model=formulas_in_words(problem),
            priors=inputs_in_words(problem),
            premises=premises(worksheet, result),
            method=f"{ALIGNED_DRAWS:,} evenly spread draws",
            simulated=True,
            interval=wording.interval,
        )
        worth = InputWorth(wording, Deciding(recipe, finding))
        views = [View("Outcome", partial(outcome_page, wording, recipe, dependence(problem)))]
        if result.formula:
            related = bool(worksheet.pairs) or not problem.apart
            views.append(View("What if", lambda _: what_if_page(wording, recipe, related)))
        if result.formula and not result.fixed:
            views.append(View("Worth finding out", lambda _: worth.page(), advice=worth.advice))
        return replace(finding, views=views, values=partial(_values, wording, worth))


def _glances(recipe: Recipe, worksheet: Worksheet) -> dict[str, Glance]:
    """Once there is a formula, an input that nothing names is pointed out."""
    found = glances(worksheet.rows.values())
    used = {name for row in worksheet.rows.values() if row.formula for name in row.formula.names}
    if not used:
        return found
    used |= {each.name for each in mentions(str(list(recipe.actions.values())), worksheet.rows)}
    idle = (row.name for row in worksheet.rows.values() if not row.formula and row.name not in used)
    return found | {name: found[name]._replace(caution="No formula uses this yet.") for name in idle}


def _warnings(worksheet: Worksheet, result: Row) -> list[Notice]:
    others = (row for row in worksheet.behind([result.name]) if row is not result)
    texts = [*(unit_caution(row, quoted(row.label)) for row in others), caution(result, quoted(result.label))]
    return [Notice(text) for text in texts if text]


def _values(wording: EstimateWording, worth: InputWorth) -> dict[Key, float]:
    outcome = wording.outcome
    guesses = (row.name for row in outcome.worksheet.rows.values() if not (row.formula or row.fixed))
    values = {Key.of("importance", name): outcome.importance.get(name, 0.0) for name in guesses}
    if question := wording.question:
        values[Key("p_above")] = wording.row.belief.sf(question.threshold)
        values[Key(f"p_{question.side}")] = wording.probability(question)
        found = zip(outcome.inputs, outcome.break_even(outcome.inputs, question.threshold), strict=True)
        values |= {Key.of("break_even", row.name): value for row, value in found if value is not None}
    return values | {Key.of("value_of_observing", name): value for name, value in worth.values.items()}


ANALYSIS = Estimate()
