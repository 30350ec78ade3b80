"""Revenue for each visitor: the chance of buying times the mean amount of a purchase."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from engine.analyses.compare.groups import Group, Split, own_priors, split
from engine.analyses.compare.kinds import Kind, Statement, blaming_group
from engine.bases.one_parameter.base import ParameterProblem
from engine.beliefs.combined import Product
from engine.beliefs.families import InverseGamma
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError, blaming
from engine.exact.likelihoods import BinomialLikelihood, MeanWaitLikelihood, PoissonLikelihood
from engine.exact.update import QUADRATURE, Update, update
from engine.figures.marks import Values
from engine.inputs.entries import DATE, Layout, Role
from engine.inputs.fields import Word, WordsInput
from engine.inputs.priors import MEAN_WAIT, PROPORTION, PriorInput
from engine.inputs.scaled import ScalablePriorInput, Scaled, rescaled
from engine.observations.observed import Observed
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit, plain

_PURCHASE, _VISITOR = Word("outcome", "Outcome", "purchase"), Word("unit", "Out of each", "visitor")
_FEWEST_PURCHASES = 5  # for a group's amounts to speak for themselves
_BORROWED_ROWS = 10  # the weight of all groups' scatter in the estimate of one group's
_ALMOST_NOTHING = 1e-9


def _nouns(recipe: Recipe) -> tuple[Noun, Noun]:
    return recipe.noun(_PURCHASE.key, _PURCHASE.default), recipe.noun(_VISITOR.key, _VISITOR.default)


def _buying(amounts: Values, visitors: Values) -> BinomialLikelihood:
    return BinomialLikelihood(float(visitors @ (amounts > 0)), float(visitors.sum()))


@lru_cache(maxsize=8)
def _read(roles: Roles) -> Observed:
    """A row stands for as many visitors as its repeats, which saves typing every one who bought nothing."""
    counts = roles.numbers("repeats") if roles.has("repeats") else np.ones(roles.table.rows)
    rows = roles.rows(roles.numbers("value"), counts)
    amounts = roles.numbers("value")[rows.used]
    roles.refuse("value", rows, amounts < 0, "An amount is 0 or more. To count refunds, compare Measurements instead.")
    return Observed(
        _buying, roles, rows, amounts, roles.counts("repeats", rows) if roles.has("repeats") else counts[rows.used]
    )


def _purchases(observed: Observed) -> tuple[float, float, float]:
    """How many there are, their total, and the sum of their squared relative distances from their mean."""
    weights = observed.sizes * (observed.values > 0)
    count, total = float(weights.sum()), float(weights @ observed.values)
    return count, total, float(weights @ (observed.values * count / total - 1) ** 2) if count else 0.0


def has_few_purchases(group: Group) -> bool:
    return _purchases(group.observed)[0] < _FEWEST_PURCHASES


@lru_cache(maxsize=8)
def _amounts(found: Split) -> tuple[list[Observed], list[float], float]:
    """Each group's amounts and number of purchases, and the mean purchase of all groups.

    Amounts are Gamma with the shape 1 / CV², which gives their mean the right variance whatever their real shape.
    """
    counts, totals, squares = np.array([_purchases(each) for each in found.observed]).T
    freedom = np.maximum(counts - 1, 0)
    shared = (1 + squares.sum()) / (1 + freedom.sum())
    shapes = (_BORROWED_ROWS + freedom) / (_BORROWED_ROWS * shared + squares)
    amounts = [
        replace(each, reduce=_mean_amount, values=weights * (each.values > 0), sizes=weights * each.values)
        for each, shape in zip(found.observed, shapes, strict=True)
        for weights in [shape * each.sizes]
    ]
    return amounts, counts.tolist(), totals.sum() / counts.sum() if counts.any() else math.nan


def _mean_amount(shapes: Values, scaled: Values) -> MeanWaitLikelihood:
    return MeanWaitLikelihood(PoissonLikelihood(float(shapes.sum()), float(scaled.sum())))


class Revenue(Kind):
    title, quantity, priors, optional, randomised = "Revenue per visitor", "mean", ("rate", "amount"), "repeats", True
    typed = {"value": PLAIN, "repeats": WHOLE}  # noqa: RUF012

    @property
    def part_units(self) -> Sequence[Unit]:
        return PERCENT, PLAIN

    def _inputs(self, recipe: Recipe) -> tuple[PriorInput, ScalablePriorInput]:
        purchase, visitor = _nouns(recipe)
        return (
            PriorInput("rate", PROPORTION, visitor, f"The {purchase.one} rate"),
            ScalablePriorInput("amount", MEAN_WAIT, purchase, f"The average amount of one {purchase.one}", "amount"),
        )

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        return self._inputs(recipe)

    def words_input(self, recipe: Recipe) -> WordsInput:
        return WordsInput([_PURCHASE, _VISITOR])

    def layouts(self, recipe: Recipe) -> Sequence[Layout]:
        visitor = _nouns(recipe)[1]
        roles = [Role("value", "Amount (or 0)"), Role("repeats", "How many", optional=True), DATE]
        return [Layout(f"One row for each {visitor.one}", roles)]

    def noun(self, recipe: Recipe) -> Noun:
        return _nouns(recipe)[1]

    def in_order(self, roles: Roles) -> bool:
        return roles.has("date") or not roles.has("repeats")  # a tally of amounts is sorted by amount

    def label(self, recipe: Recipe, group: Group) -> str:
        return f"revenue per {self.noun(recipe).one}"

    def seen(self, recipe: Recipe, group: Group) -> str:
        (purchase, visitor), buying = _nouns(recipe), group.observed.likelihood
        assert isinstance(buying, BinomialLikelihood)
        shapes, scaled = group.parts[1].observed.totals
        average = f" of {plain(scaled / shapes, 3)} on average" if shapes else ""
        return f"{purchase.counted(buying.successes)}{average} from {visitor.counted(buying.trials)}"

    def model(self, recipe: Recipe, group: Group) -> str:
        return "Binomial likelihood for buying, times a Gamma likelihood for the amount"

    def prior_words(self, recipe: Recipe, group: Group) -> str:
        rate, amount = (part.prior.text(4) for part in group.parts)
        scaled = " (a default scaled to the data)" * bool(group.default)
        return f"{rate} on the {_nouns(recipe)[0].one} rate and {amount} on the average amount{scaled}"

    def read(self, recipe: Recipe) -> tuple[Split, list[Group]]:
        roles, (rate, amount) = Roles.of(recipe), self._inputs(recipe)
        found = split(Observed(_buying) if roles is None else _read(roles))
        (amounts, purchases, usual), stated = _amounts(found), rescaled(recipe)
        owned = own_priors(stated, self.priors, found.names)
        needed = any(
            count < _FEWEST_PURCHASES for count, keys in zip(purchases, owned, strict=True) if "amount" not in keys
        )
        default, groups = _default(recipe, amount, found.roles, usual, needed), []
        for place, keys in enumerate(owned):
            own = replace(recipe, priors={shared: recipe.priors[key] for shared, key in keys.items()})
            scaled = None if "amount" in keys else default
            with blaming_group(found.names[place], keys):
                buying = ParameterProblem("rate", rate.read(own), found.observed[place], False)
                spending = ParameterProblem(
                    "amount", scaled.prior if scaled else amount.read(own), amounts[place], False
                )
                if not spending.prior.proper and purchases[place] < _FEWEST_PURCHASES:
                    raise _unknown_amount(f"There are too few {amount.worth.many} for a prior that takes no view")
            groups.append(Group(found.names[place], [buying, spending], scaled))
        return found, groups

    def learn(self, group: Group) -> Update:
        factors = []
        for part in group.parts:
            with blaming(f"priors.{part.unknown}"):
                factors.append(update(part.prior, part.observed.likelihood).posterior)
        return Update(Product(*factors), None, QUADRATURE)

    def statement(self, group: Group, dispersed: bool) -> Statement:
        buying, (shape, scaled) = group.observed.likelihood, group.parts[1].observed.totals
        assert isinstance(buying, BinomialLikelihood)
        return Statement(
            [*(f"{part.unknown} ~ {part.prior.text()}" for part in group.parts), "mean = rate * amount"],
            [
                "purchases ~ Binomial(visitors, rate)",
                "average ~ Gamma(shape, shape / amount)  # shape is purchases / CV², or next to 0 if there are none",
            ],
            {
                "purchases": [buying.successes],
                "visitors": [buying.trials],
                "average": [scaled / shape if shape else group.parts[1].prior.median],
                "shape": [shape or _ALMOST_NOTHING],
            },
        )


def _default(recipe: Recipe, amount: ScalablePriorInput, roles: Roles, usual: float, needed: bool) -> Scaled | None:
    """The widest InverseGamma with the usual mean and a whole shape. Once it is `needed`, it holds for all groups."""
    to, today = roles.column("value").name, None if math.isnan(usual) else InverseGamma(2, float(f"{usual:.3g}"))
    if not amount.kept(recipe, to):
        if not needed:
            return None
        if today is None:
            raise _unknown_amount(f"No group has any {amount.worth.many} yet")
    return amount.scaled(recipe, to, today)


def _unknown_amount(cause: str) -> InputError:
    message = f"{cause}, so their amount could be anything. Give a range that you find likely for the average amount."
    return InputError(message, field="priors.amount")
