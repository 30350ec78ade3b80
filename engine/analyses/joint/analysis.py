"""What goes with what? The joint and conditional shares of two labels, or the correlation of two numbers."""

from collections.abc import Sequence
from dataclasses import replace

from engine.analyses.joint.fit import JointProblem, read_problem
from engine.analyses.joint.inputs import KIND, SOURCE, TEXT, asked_words, from_text, observations_input, of_numbers
from engine.analyses.joint.label_finding import label_finding
from engine.analyses.joint.number_finding import number_finding
from engine.analyses.joint.numbers import NumbersProblem, read_numbers
from engine.analyses.joint.passage import PassageInput
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.cards import Card
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.exact.association import LinkEvidence
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.sampling import sampler_card

Pairs = JointProblem | NumbersProblem


class Joint(Analysis[Pairs, LinkEvidence | None]):
    title = "Joint table"
    question = "What goes with what?"
    icon = "grid"
    topic = Topic.RELATION
    known_as = "correlation, Pearson, Spearman, chi-squared test, Fisher's exact, crosstab, contingency"
    roles = ("x", "y", "count", "rows", "unit", "date")
    settings = (KIND, SOURCE, TEXT)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        observations = [observations_input(recipe), WordsInput(asked_words(recipe))]
        if of_numbers(recipe):
            return [
                Card("Observations", [SettingsInput([KIND]), *observations]),
                Card("Your question", [SettingsInput([INTERVAL])]),
                sampler_card(exact=True),
            ]
        if from_text(recipe):
            source = replace(SOURCE, choices=dict(reversed(list(SOURCE.choices.items()))))  # the first is the default
            return [Card("Observations", [SettingsInput([source]), PassageInput(TEXT, {SOURCE.key: "text"})])]
        return [Card("Observations", [SettingsInput([KIND, SOURCE]), *observations])]

    def check(self, recipe: Recipe) -> Pairs:
        return read_numbers(recipe) if of_numbers(recipe) else read_problem(recipe)

    def fit(self, problem: Pairs) -> LinkEvidence | None:
        return problem.evidence()

    def as_model(self, problem: Pairs, result: LinkEvidence | None) -> ModelText | None:
        return problem.model()

    def present(self, recipe: Recipe, problem: Pairs, fit: Fit[LinkEvidence | None]) -> Finding:
        if isinstance(problem, JointProblem):
            return label_finding(recipe, problem, fit.result)
        assert fit.result is not None
        return number_finding(recipe, problem, fit.result, fit.sampling)


ANALYSIS = Joint()
