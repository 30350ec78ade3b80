"""Revenue for each visitor: the chance of buying times the mean amount of a purchase."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.compare.groups import Group, Split, own_priors, split
from engine.analyses.compare.kinds import ComparedKind, blaming_group
from engine.beliefs.combined import Product
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import Beta, InverseGamma, LogFlat, Normal
from engine.contract.assumptions import Policy
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError
from engine.exact.likelihoods import BinomialLikelihood, MeanWaitLikelihood, PoissonLikelihood
from engine.exact.update import QUADRATURE, Update
from engine.figures.marks import Values
from engine.inputs.column_words import heading_of
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.observations import Layout
from engine.inputs.priors import MEAN_WAIT, PriorInput
from engine.inputs.role import SPENT, Role
from engine.inputs.scaled import Scaled, kept_default, rescaled, scaled_default
from engine.observations.binomial import BinomialObservations
from engine.observations.departures.autocorrelation import examine_autocorrelation
from engine.observations.departures.blocks import Grouped, blocked
from engine.observations.departures.checking import Groups, checked
from engine.observations.departures.clusters import examine_clusters
from engine.observations.kind import Naming, ParameterProblem, Phrases
from engine.observations.observed import Observed
from engine.observations.poisson import POISSON
from engine.observations.waits import MeanWaits
from engine.tables.row_caches import row_cache
from engine.wording.numbers import PLAIN, WHOLE, plain, significant

_FEWEST_PURCHASES = 5  # for a group's amounts to speak for themselves
_BORROWED_ROWS = 10  # the weight of all groups' scatter in the estimate of one group's
_ALMOST_NOTHING = 1e-9


def _buying(amounts: Values, visitors: Values) -> BinomialLikelihood:
    return BinomialLikelihood(float(visitors @ (amounts > 0)), float(visitors.sum()))


@row_cache(maxsize=8)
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


@row_cache(maxsize=8)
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


@row_cache(maxsize=8)
def _takings(found: Split) -> Groups:
    return tuple(replace(each, values=each.values * each.sizes) for each in found.observed)


@row_cache(maxsize=256)
def _discounted(observed: Observed, design_effect: float) -> Observed:
    return observed.discounted(design_effect) if design_effect > 1 else observed


def _mean_amount(shapes: Values, scaled: Values) -> MeanWaitLikelihood:
    return MeanWaitLikelihood(PoissonLikelihood(float(shapes.sum()), float(scaled.sum())))


class _Buying(BinomialObservations):
    """Whether each visitor bought, from rows of amounts."""

    words = (Word("outcome", "Outcome", "purchase"), Word("unit", "Out of each", "visitor"))

    def typed(self, recipe: Recipe) -> list[GridColumn]:
        return [GridColumn("value", "Amount (or 0)", PLAIN), GridColumn("repeats", "How many", WHOLE, optional=True)]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        amount, repeats = self.typed(recipe)
        roles = [Role(amount.role, amount.label, own_hint=SPENT), Role(repeats.role, repeats.label, optional=True)]
        return [Layout(f"One row for each {self.nouns(recipe)[1].one}", roles)]

    def observe(self, recipe: Recipe) -> Observed:
        roles = Roles.of(recipe)
        return Observed(_buying) if roles is None else _read(roles)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return replace(super().prior_input(recipe), title=f"The {self.label(recipe)}")

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        purchases, visitors = self.totals_of(observed.likelihood)
        return {"successes": np.array([purchases]), "trials": np.array([visitors])}


class _Amounts(MeanWaits):
    """Gamma amounts have the likelihood of so many waits as their shapes add up to."""

    unknown = "amount"
    words = _Buying.words

    def prior_input(self, recipe: Recipe) -> PriorInput:
        purchase = self.nouns(recipe)[0]
        return PriorInput("amount", MEAN_WAIT, purchase, f"The average amount of one {purchase.one}", "amount")

    def unknown_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        return [f"{name('amount')} ~ {problem.prior.text()}", f"{name('mean')} = {name('rate')} * {name('amount')}"]

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        remark = "shape is purchases / CV², or next to 0 if there are none"
        return [f"average ~ Gamma(shape, shape / {name('amount')})  # {remark}"]

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        likelihood = observed.likelihood
        assert isinstance(likelihood, MeanWaitLikelihood)
        shape, scaled = POISSON.totals_of(likelihood.rates)
        return {"average": np.array([scaled / shape if shape else 1.0]), "shape": np.array([shape or _ALMOST_NOTHING])}


_AMOUNTS = _Amounts()


class Revenue(ComparedKind):
    observations = _Buying()
    title = "Revenue per visitor"
    quantity = "mean"
    unit = PLAIN
    support = (0.0, math.inf)
    priors = ("rate", "amount")
    randomised = True

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        return [self.observations.prior_input(recipe), _AMOUNTS.prior_input(recipe)]

    def in_order(self, roles: Roles) -> bool:
        return roles.has("date") or not roles.has("repeats")  # a tally of amounts is sorted by amount

    def label(self, recipe: Recipe) -> str:
        return f"revenue per {self.noun(recipe).one}"

    def outcome_name(self, recipe: Recipe) -> str:
        """The amounts may be refunds or costs, though they are worded as revenue."""
        return heading_of(recipe, "value") or self.what(recipe)

    def phrases(self, recipe: Recipe, group: Group) -> Phrases:
        purchase, visitor = self.observations.nouns(recipe)
        count, total, _ = _purchases(group.observed)
        average = f" of {plain(total / count, 3)} on average" if count else ""
        data = f"{purchase.counted(count)}{average} from {visitor.counted(self.size(group))}"
        model = "Binomial likelihood for buying, times a Gamma likelihood for the amount"
        return super().phrases(recipe, group)._replace(data=data, model=model)

    def seen(self, recipe: Recipe, group: Group) -> str:
        return f"{_purchases(group.observed)[0]:,.0f} of {self.size(group):,.0f} bought"

    def prior_words(self, recipe: Recipe, group: Group) -> str:
        rate, amount = (part.prior.text(4) for part in group.parts)
        scaled = " (a default scaled to the data)" if group.default else ""
        return f"{rate} on the {self.observations.label(recipe)} and {amount} on the average amount{scaled}"

    def _checked_takings(self, recipe: Recipe, found: Split) -> tuple[Split, list[float]]:
        """With each group's design effect. Takings are examined as counts are: both are a total for each visitor."""
        takings = _takings(found)
        policy = Policy.of(recipe)
        step = float(np.nan_to_num(_amounts(found)[2]))  # one usual purchase
        within = blocked(Grouped(POISSON, takings, tuple(found.names), counted=False, step=step), policy)
        if within.blocks is not None:
            return replace(found, checks=within.checks, blocked=within), [1.0] * len(takings)
        remedied, checks = checked(POISSON, takings, policy, (examine_clusters, examine_autocorrelation))
        return replace(found, checks=(*within.checks, *checks)), [each.design_effect for each in remedied]

    def prior_on_quantity(self, group: Group) -> Distribution | None:
        """The normal prior that would move and narrow the group's own belief as its two priors do."""
        buying, spending = group.parts
        if not has_few_purchases(group):
            spending = spending._replace(prior=LogFlat())
        neutral = group._replace(parts=[buying._replace(prior=Beta(1, 1)), spending]).belief()
        stated = group.belief()
        if not (stated.sd and neutral.sd and stated.mean and neutral.mean) or stated.sd > 0.995 * neutral.sd:
            return None
        gain = stated.sd**-2 - neutral.sd**-2
        return Normal((stated.mean / stated.sd**2 - neutral.mean / neutral.sd**2) / gain, gain**-0.5)

    def read(self, recipe: Recipe) -> tuple[Split, list[Group]]:
        whole = split(self.observations.observe(recipe))
        amounts, purchases, usual = _amounts(whole)
        found, effects = self._checked_takings(recipe, whole)
        amount = _AMOUNTS.prior_input(recipe)
        owned = own_priors(rescaled(recipe), self.priors, found.names)
        needed = any(
            count < _FEWEST_PURCHASES for count, keys in zip(purchases, owned, strict=True) if "amount" not in keys
        )
        default = _default(recipe, amount, found.roles, usual, needed)
        groups = []
        for place, keys in enumerate(owned):
            own = replace(recipe, priors={shared: recipe.priors[key] for shared, key in keys.items()})
            scaled = None if "amount" in keys else default
            with blaming_group(found.names[place], keys):
                buying = self.observations.problem(own, _discounted(found.observed[place], effects[place]))
                spent = _discounted(amounts[place], effects[place])
                spending = ParameterProblem(_AMOUNTS, scaled.prior if scaled else amount.read(own), spent)
                if not spending.prior.proper and purchases[place] < _FEWEST_PURCHASES:
                    raise _unknown_amount(f"There are too few {amount.worth.many} for a prior that takes no view")
            groups.append(Group(found.names[place], [buying, spending], scaled))
        return found, groups

    def learn(self, group: Group) -> Update:
        return Update(Product(*(part.kind.learn(part).posterior for part in group.parts)), None, QUADRATURE)


def _default(recipe: Recipe, amount: PriorInput, roles: Roles, usual: float, needed: bool) -> Scaled | None:
    """The widest InverseGamma with the usual mean and a whole shape. Once it is `needed`, it holds for all groups."""
    to = roles.column("value").name
    if not (needed or kept_default(amount, recipe, to)):
        return None
    today = None if math.isnan(usual) else InverseGamma(2, significant(usual, 3)).text()
    if (default := scaled_default(amount, recipe, to, today)) is None:
        raise _unknown_amount(f"No group has any {amount.worth.many} yet")
    return default


def _unknown_amount(cause: str) -> InputError:
    message = f"{cause}, so their amount could be anything. Give a range that you find likely for the average amount."
    return InputError(message, field="priors.amount")
