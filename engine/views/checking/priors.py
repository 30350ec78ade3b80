"""The Sensitivity tab of a sampled model: the answer under weaker and stronger priors, with no refit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import central_levels
from engine.beliefs.sampled import Sampled
from engine.checks.power_scaling import SENSITIVE, PowerWeights, nudged, scaled, sensitivities, stated_priors, terms
from engine.checks.work import Steps, between
from engine.contract.finding import Page, Picks
from engine.contract.posterior import Posterior, Quantity
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.figures.sheet import Heading, Sheet
from engine.formulas.keys import Key
from engine.views.checking.scores import CheckedRun
from engine.views.forest import Forest, ForestRow
from engine.views.naming import by_label
from engine.views.paging import one_of
from engine.views.sensitivity import first_stressed
from engine.wording.chances import shortened
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, plain

_ALL = "All the priors"
_MOST_CHOICES = 30
_LIMIT = f"From {SENSITIVE} on, it matters."
_HEADINGS = (
    Heading("Quantity", numeric=False),
    Heading("Verdict", numeric=False),
    Heading("By the prior", f"How far the belief moves when the prior's strength is doubled. {_LIMIT}"),
    Heading("By the data", f"How far the belief moves when the data's weight is doubled. {_LIMIT}"),
)


class _Moved(NamedTuple):
    quantity: Quantity
    draws: Values
    by_prior: float
    by_data: float

    @property
    def verdict(self) -> str:
        if self.by_prior < SENSITIVE:
            return "Hardly depends on the prior"
        return "Prior and data both pull on it" if self.by_data >= SENSITIVE else "Rests on the prior"


def priors_page(checked: CheckedRun, posterior: Posterior, interval: float, picks: Picks) -> Steps[Page]:
    stated = [checked.model.keys.get(name, Key(name)) for name in stated_priors(checked.model)]
    if not (names := by_label(stated, posterior)):
        return Page(caption="Every prior is flat, so none can be made weaker or stronger. State one to see its effect.")
    prior = one_of("prior", "Change", [_ALL, *(names if len(names) > 1 else [])], picks)
    found = yield from between(0, 0.8, checked.check(terms))
    logs = np.sum(list(found.priors.values()), axis=0) if prior.value == _ALL else found.priors[names[prior.value]]
    nudges = [nudged(logs), nudged(found.likelihood)]
    moved = []
    for at, quantity in enumerate(posterior.marginals.values()):
        belief = quantity.belief
        if isinstance(belief, Sampled) and belief.as_drawn.size == checked.run.divergent.size:
            draws = belief.as_drawn.flat[found.places]
            moved += [_Moved(quantity, draws, *sensitivities(draws, nudges))] if np.isfinite(draws).all() else []
        yield 0.8 + 0.2 * at / len(posterior.marginals)
    if not moved:
        return Page(caption="No quantity has draws that could be reweighted.")
    moved.sort(key=lambda each: -each.by_prior)
    labelled = {each.quantity.label: each for each in moved[:_MOST_CHOICES]}
    shown = one_of("quantity", "Show", list(labelled), picks)
    weights = scaled(logs)
    rows = [
        [shortened(each.quantity.label, 36), each.verdict, f"{each.by_prior:.2f}", f"{each.by_data:.2f}"]
        for each in moved
    ]
    figure = None if weights is None else _figure(labelled[shown.value], weights, interval)
    words = _words(moved, "the priors" if prior.value == _ALL else f"the prior on “{prior.value}”")
    if weights is None:
        words += " Other strengths lie too far from these draws to be drawn. Edit the priors to see them."
    offered = [prior, shown] if figure else [prior]
    controls = [each for each in offered if len(each.choices) > 1]
    return Page(figure, Sheet(_HEADINGS, rows), words, controls)


def _figure(moved: _Moved, weights: PowerWeights, interval: float) -> Figure:
    label, _, unit = moved.quantity
    levels = central_levels(interval)
    names = ["As stated", *(f"{plain(power, 3)} × as strong" for power in (1 / weights.power, weights.power))]
    rows = []
    for name, each in zip(names, (None, weights.weaker, weights.stronger), strict=True):
        low, middle, high = np.quantile(moved.draws, levels, weights=each, method="inverted_cdf")
        rows.append(ForestRow.between(name, low, middle, high, unit))
    level = PERCENT.exact(interval)
    description = f"{label}: the estimate and central {level} interval as the prior's strength varies."
    return Figure([Forest(label, unit).panel(first_stressed(rows))], description)


def _words(moved: Sequence[_Moved], priors: str) -> str:
    sensitive = [each for each in moved if each.by_prior >= SENSITIVE]
    if not sensitive:
        return f"The answer hardly depends on {priors}: the data decide it."
    pulled = [each.quantity.label for each in sensitive if each.by_data >= SENSITIVE]
    resting = [each.quantity.label for each in sensitive if not each.by_data >= SENSITIVE]
    parts = [f"The answer depends on the strength of {priors}."]
    parts += [f"Prior and data may disagree about {listed(pulled, 3)}."] if pulled else []
    parts += [f"The data say little about {listed(resting, 3)}."] if resting else []
    return " ".join([*parts, "That is sound only if you stand by the prior."])
