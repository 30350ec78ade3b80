"""What goes with what? The joint, marginal and conditional shares of two labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.analyses.joint.fit import JointProblem, outcomes, read_problem, shares
from engine.analyses.joint.inputs import (
    SOURCE,
    TEXT,
    asked_words,
    from_text,
    observations_input,
    side_names,
)
from engine.analyses.joint.passage import PassageInput
from engine.analyses.joint.sentences import commonest_words, key_figures, link_words, warnings
from engine.analyses.joint.views import CrossViews
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.finding import Finding
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.inputs.fields import SettingsInput, WordsInput
from engine.wording.nouns import Noun

_MOST_WITH_FIGURES = 12  # rows; a taller table needs the room


class Joint(Analysis[JointProblem, None]):
    title = "Joint table"
    question = "What goes with what?"
    icon = "grid"
    roles = ("x", "y", "count", "rows")
    settings = (SOURCE, TEXT)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        if from_text(recipe):
            source = replace(SOURCE, choices=dict(reversed(list(SOURCE.choices.items()))))  # the first is the default
            return [Card("Observations", [SettingsInput([source]), PassageInput(TEXT, {SOURCE.key: "text"})])]
        return [
            Card("Observations", [SettingsInput([SOURCE]), observations_input(recipe), WordsInput(asked_words(recipe))])
        ]

    def check(self, recipe: Recipe) -> JointProblem:
        return read_problem(recipe)

    def fit(self, problem: JointProblem) -> None:
        """The shares are those of the table itself."""

    def present(self, recipe: Recipe, problem: JointProblem, fit: Fit[None]) -> Finding:
        table = problem.table
        names = ("First letter", "Next letter") if problem.letters else side_names(recipe)
        data = Noun.of("pair" if problem.letters else "observation").counted(float(table.counts.sum()), 12)
        link = table.strongest_link()
        commonest = divmod(int(table.counts.argmax()), len(table.ys))
        return Finding(
            headline=link_words(problem, *link) if link else "Knowing one label tells you nothing about the other.",
            detail=commonest_words(problem, *commonest, data),
            key_figures=key_figures(problem, *link) if link and len(table.xs) <= _MOST_WITH_FIGURES else [],
            views=CrossViews(table, names, link or commonest, problem.letters).views(),
            warnings=warnings(problem, link),
            posterior=Posterior(outcomes=outcomes(table)),
            values=partial(shares, table),
            model="Shares of a table of counts",
            priors="none, as these are the shares of the table itself",
            data=data,
            method="enumeration",
            rows_used=problem.rows_used,
            rows_skipped=problem.rows_skipped,
        )


ANALYSIS = Joint()
