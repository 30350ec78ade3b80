"""What the studies say together, in words."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.studies.fit import MEAN, NEW, POOLED, SPREAD, Pooled, Studies
from engine.analyses.studies.inputs import LEAVE_OUT, study_noun
from engine.beliefs.arrays import lazy
from engine.contract.finding import KeyFigure
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.inputs.priors import PROPORTION, bulk_of, worth_in_words
from engine.views.summary import Central, key_figure
from engine.wording.chances import quoted
from engine.wording.nouns import Noun, capitalised, listed
from engine.wording.numbers import chance

_FEW = 5  # studies; with fewer, the prior on the spread shapes the range for a new one
_NEXT_TO_NOTHING = 0.05  # of a study
_OBSERVATION = Noun.of("observation")


def _so_many(weight: float, noun: Noun) -> str:
    return capitalised(worth_in_words(weight, noun).removeprefix("worth "))


@dataclass(frozen=True, eq=False)
class Synthesis:
    """A fit with the user's words and interval. `posterior` holds draws if the user forced them."""

    recipe: Recipe
    fit: Pooled
    posterior: Posterior

    @property
    def studies(self) -> Studies:
        return self.fit.problem.studies

    @lazy
    def noun(self) -> Noun:
        return study_noun(self.recipe)

    @lazy
    def interval(self) -> float:
        return INTERVAL.read(self.recipe)

    @lazy
    def pooled(self) -> Central:
        marginals = self.posterior.marginals
        return Central(marginals[POOLED if POOLED in marginals else MEAN], self.interval)

    @lazy
    def new(self) -> Central:
        return Central(self.posterior.marginals[NEW], self.interval)

    @lazy
    def spread(self) -> Central:
        return Central(self.posterior.marginals[SPREAD], self.interval)

    @property
    def headline(self) -> str:
        count = len(self.studies.names)
        lead = f"Across {self.noun.counted(count)}" if count > 1 else f"Going by one {self.noun.one}"
        return f"{lead}, the average {self.fit.kind.noun} is {self.pooled.about}, {self.pooled.likely}."

    @property
    def detail(self) -> str:
        sentences = [f"For a new {self.noun.one}, the true {self.fit.kind.noun} is {self.new.likely}."]
        if (count := len(self.studies.names)) == 1:
            sentences.append(f"How much {self.noun.many} differ comes from your prior alone.")
        elif count < _FEW:
            sentences.append(
                f"With so few, it is unclear how much {self.noun.many} differ, so the prior on that matters."
            )
        if self.fit.kind.in_points:
            sentences.append("The table’s numbers are read as percentages, so 2 is 2%.")
        if left_out := LEAVE_OUT.read(self.recipe):
            sentences.append(f"Left out: {listed([quoted(name, 30) for name in left_out], 3)}.")
        return " ".join(sentences)

    def _worth(self) -> KeyFigure:
        label = "As a prior, worth"
        new = self.fit.new
        if new.support == PROPORTION.support:
            worth = _so_many(PROPORTION.weight(*bulk_of(new)), _OBSERVATION)
            return KeyFigure(label, worth, f"How many trials of a new {self.noun.one} would tell you as much.")
        _, width = bulk_of(self.fit.effects.new)
        share = (float(np.median(self.studies.likelihoods.errors)) / width) ** 2
        tip = f"Of the usual size among these. That much evidence on the new {self.noun.one} would say as much."
        if share < _NEXT_TO_NOTHING:
            return KeyFigure(label, "Next to nothing", tip, "They differ too much")
        return KeyFigure(label, _so_many(share, self.noun), tip, "Of the usual size here")

    def key_figures(self) -> list[KeyFigure]:
        kind = self.fit.kind
        new_tip = f"The true {kind.noun} in a further {self.noun.one} like these, before its own sampling error."
        figures = [key_figure(self.new, new_tip)]
        if kind.null is not None:
            above = self.new.quantity.belief.sf(float(kind.null))
            side = "above" if above >= 0.5 else "below"
            tip = f"The chance that the true {kind.noun} in a new {self.noun.one} is on that side."
            label = f"Chance it is {side} {kind.unit.exact(kind.null)}"
            figures.append(
                KeyFigure(label, capitalised(chance(max(above, 1 - above))), tip, f"In a new {self.noun.one}")
            )
        return [*figures, self._worth()]

    @property
    def axis_label(self) -> str:
        return capitalised(self.fit.kind.noun)
