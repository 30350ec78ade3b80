"""What can be ranked: rates, counts, measurements and ratings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from engine.beliefs.distribution import Distribution, number_text
from engine.beliefs.families import LogFlat, Pareto, truncate
from engine.contract.recipe import Recipe
from engine.errors import blaming
from engine.estimators.within_groups import GroupCells
from engine.exact.conjugate.components import BETAS, POSITIVE_MEANS
from engine.exact.hierarchical.families import POOLINGS
from engine.figures.marks import Values
from engine.observations.binomial import BINOMIAL
from engine.observations.departures.group_shapes import examine_long_tails, examine_wild_values
from engine.observations.departures.many_groups import OF_DEPENDENCE, GroupExamination, examine_shared_days
from engine.observations.departures.rare_events import Rare, examine_rare_totals
from engine.observations.events import EventObservations
from engine.observations.grouped import EventRows, GroupedRows, MeasuredRows, RatedRows
from engine.observations.kind import Observations
from engine.observations.normal import NORMAL
from engine.observations.observed import Observed
from engine.observations.poisson import POISSON
from engine.observations.ratings import Ratings
from engine.tables.row_caches import row_cache
from engine.wording.chances import quoted
from engine.wording.nouns import Noun
from engine.wording.numbers import plain

_FEWEST_EXPECTED = 3
_FEWEST_SEEN = 5
_FAR_APART = 2  # sds of single values, between the means of groups
_ALMOST_NOTHING = 1e-9
_EFFECTIVE = "# Each group has the independent events that say as much as its rows. A Gamma allows for fractions."
Priors = dict[str, Distribution]
ModelPart = tuple[list[str], Mapping[str, Values]]  # lines of a model, and the columns that they name


@dataclass(frozen=True)
class Ranked(ABC):
    """`noun` is what each group has. `pooling_priors` are the keys of the pooling's place and its agreement."""

    observations: Observations

    noun = "average"
    row_noun = "value"  # empty if a row is usually a group's totals
    pooling_priors = ("typical", "concentration")
    loosest = "0.01"  # the least concentration by default, at which groups differ by 10 sds
    few_tip = f"There are fewer than {_FEWEST_SEEN}."

    @property
    def examinations(self) -> tuple[GroupExamination, ...]:
        return examine_shared_days, *OF_DEPENDENCE

    @abstractmethod
    def grouped(self, observed: Observed, names: list[str], cells: GroupCells) -> GroupedRows: ...

    @abstractmethod
    def size_noun(self, recipe: Recipe) -> Noun: ...

    @abstractmethod
    def model(self, rows: GroupedRows, pooled: bool) -> ModelPart:
        """Of each group's effective totals, given the priors."""

    @abstractmethod
    def likelihood_words(self) -> str: ...

    def label(self, recipe: Recipe) -> str:
        return self.observations.label(recipe)

    def simple_prior(self, family: str) -> str:
        """What to do when there are too many groups for any other prior."""
        return f"the prior must be a {family}. Give it as a range or a guess"

    def suited(self, priors: Priors, stated: Collection[str], rows: GroupedRows) -> Priors:
        """The priors, for the rows as the remedies leave them."""
        return priors

    def rare_events(self, rows: GroupedRows) -> Rare | None:
        """The check of the default prior of groups that are not pooled."""
        return None

    def data_words(self, recipe: Recipe, rows: GroupedRows) -> str:
        return self.size_noun(recipe).counted(rows.totals[1].sum())

    def overall_words(self, rows: GroupedRows) -> str:
        return self.observations.unit.estimate(rows.overall, float(rows.levels.std()))

    def seen_words(self, recipe: Recipe) -> str:
        return f"the number of {self.size_noun(recipe).many}"

    def seen(self, events: float, size: float, noun: Noun) -> str:
        return noun.counted(size)

    def few(self, rows: GroupedRows) -> np.ndarray:
        """Which groups have too little data to tell."""
        return rows.totals[1] < _FEWEST_SEEN


def _effective_counts(rate: str, events: Values, exposures: Values) -> ModelPart:
    """The exposure that so many events take has the Poisson likelihood, and holds for a fraction of an event too."""
    columns = {"count": np.maximum(events, _ALMOST_NOTHING), "exposure": np.maximum(exposures, _ALMOST_NOTHING)}
    return [_EFFECTIVE, f"exposure ~ Gamma(count, {rate})"], columns


def _effective_trials(rate: str, successes: Values, trials: Values) -> ModelPart:
    """Likewise, the trials that the successes take and those that the failures take have the binomial likelihood."""
    columns = {"successes": successes, "failures": trials - successes, "trials": trials, "same_trials": trials}
    lines = [_EFFECTIVE, f"trials ~ Gamma(successes, {rate})", f"same_trials ~ Gamma(failures, 1 - {rate})"]
    return lines, {name: np.maximum(column, _ALMOST_NOTHING) for name, column in columns.items()}


@dataclass(frozen=True)
class _RankedEvents(Ranked):
    observations: EventObservations

    noun = "rate"
    row_noun = ""
    pooling_priors = ("mean", "concentration")
    loosest = "1"
    few_tip = (
        f"At the overall rate, fewer than {_FEWEST_EXPECTED} events would be expected in so little data, "
        f"and fewer than {_FEWEST_SEEN} were seen."
    )

    def grouped(self, observed: Observed, names: list[str], cells: GroupCells) -> GroupedRows:
        return EventRows(self.observations, observed, names, cells, self.observations.family)

    def size_noun(self, recipe: Recipe) -> Noun:
        return self.observations.nouns(recipe)[1]

    def model(self, rows: GroupedRows, pooled: bool) -> ModelPart:
        kind = self.observations
        lines = [f"rate[group] ~ {POOLINGS[kind.family].text}"] if pooled else []
        events, sizes = rows.effective()
        if np.any(rows.design_effects != 1) or (events % 1).any():
            effective = _effective_trials if kind.family is BETAS else _effective_counts
            observed, columns = effective("rate[group]", events, sizes)
            return lines + observed, columns
        return [*lines, kind.model_line("rate[group]")], dict(zip(kind.columns, (events, sizes), strict=True))

    def likelihood_words(self) -> str:
        return f"{self.observations.distributions[0]} likelihood"

    def rare_events(self, rows: GroupedRows) -> Rare | None:
        events, sizes = rows.effective()
        names = [quoted(rows.names[place], 30) for place in np.flatnonzero(sizes).tolist()]
        return examine_rare_totals(self.observations, events[sizes > 0], sizes[sizes > 0], names, "rare events")

    def label(self, recipe: Recipe) -> str:
        return self.observations.rate_words(recipe)

    def data_words(self, recipe: Recipe, rows: GroupedRows) -> str:
        outcome, size = self.observations.nouns(recipe)
        return f"{outcome.counted(rows.totals[0].sum())} in {size.counted(rows.totals[1].sum(), 12)}"

    def overall_words(self, rows: GroupedRows) -> str:
        return self.observations.unit.exact(rows.overall, 3)

    def seen_words(self, recipe: Recipe) -> str:
        return " and ".join(noun.many for noun in self.observations.nouns(recipe))

    def seen(self, events: float, size: float, noun: Noun) -> str:
        return f"{plain(events, 15)} {self.observations.joint.removeprefix('out ')} {plain(size, 12)}"

    def few(self, rows: GroupedRows) -> np.ndarray:
        """Of successes and failures, the rarer is the event."""
        events, sizes = rows.totals
        failures = rows.overall > rows.family.support[1] / 2
        seen, rate = (sizes - events, 1 - rows.overall) if failures else (events, rows.overall)
        return (sizes * rate < _FEWEST_EXPECTED) & (seen < _FEWEST_SEEN)


class _RankedCounts(_RankedEvents):
    pooling_priors = ("inverse_scale", "shape")
    loosest = "0.1"


class _RankedMeasurements(Ranked):
    @property
    def examinations(self) -> tuple[GroupExamination, ...]:
        return examine_wild_values, examine_shared_days, examine_long_tails, *OF_DEPENDENCE

    def grouped(self, observed: Observed, names: list[str], cells: GroupCells) -> GroupedRows:
        if observed.roles and "below" in observed.extras:
            remedy = "A ranking cannot use a value that is only known to be below a limit. Enter a number for it."
            observed.roles.refuse("value", observed.rows, observed.extras["below"] > 0, remedy)
        return MeasuredRows(self.observations, observed, names, cells)

    def size_noun(self, recipe: Recipe) -> Noun:
        return Noun("value", "values")

    def suited(self, priors: Priors, stated: Collection[str], rows: GroupedRows) -> Priors:
        """Groups that lie many sds apart need a looser default, and the means of skewed values stay above 0."""
        suited = dict(priors)
        if rows.family.standard is POSITIVE_MEANS:
            for key in priors.keys() & {"typical", "mean"}:
                with blaming(f"priors.{key}"):
                    by_default = key == "typical" and key not in stated  # a flat prior would let it run away
                    suited[key] = LogFlat() if by_default else truncate(priors[key], 0.0)
        elif "concentration" in priors and "concentration" not in stated:
            apart = float(rows.levels.std()) / rows.family.width
            if apart > _FAR_APART:
                suited["concentration"] = Pareto(0.5, 10.0 ** -math.ceil(2 * math.log10(5 * apart)))
        return suited

    def model(self, rows: GroupedRows, pooled: bool) -> ModelPart:
        totals, sizes = rows.effective()
        width = number_text(rows.family.width, None)
        if rows.family.standard is POSITIVE_MEANS:
            population = f"Gamma(typical * concentration / {width}, concentration / {width})"
            lines, columns = _effective_counts("mean[group]", totals / rows.family.width, sizes / rows.family.width)
        else:
            population = f"Normal(typical, {width} / sqrt(concentration))"
            lines = ["average ~ Normal(mean[group], error)  # each group's average, and its standard error"]
            columns = {"average": totals / sizes, "error": rows.family.width / np.sqrt(sizes)}
        return [f"mean[group] ~ {population}", *lines] if pooled else lines, columns

    def likelihood_words(self) -> str:
        return "Quasi-likelihood for each group's average, with variances that are partly pooled"


class _RankedRatings(Ranked):
    noun = "result"
    row_noun = "rating"
    loosest = "1"

    def grouped(self, observed: Observed, names: list[str], cells: GroupCells) -> GroupedRows:
        if self.observations.unit.percent:
            return EventRows(self.observations, observed, names, cells, BETAS, in_batches=False)
        return RatedRows(self.observations, observed, names, cells)

    def size_noun(self, recipe: Recipe) -> Noun:
        return Noun("rating", "ratings")

    def model(self, rows: GroupedRows, pooled: bool) -> ModelPart:
        family = rows.family
        totals, sizes = rows.effective()
        low, width = number_text(family.origin, None), number_text(family.width, None)
        lines = [f"share[group] = (mean[group] - ({low})) / {width}"]
        if pooled:
            lines = [
                f"typical_share = (typical - ({low})) / {width}",
                "share[group] ~ Beta(typical_share * concentration, (1 - typical_share) * concentration)",
                f"mean[group] = {low} + {width} * share[group]",
            ]
        observed, columns = _effective_trials("share[group]", family.standard_events(totals, sizes), sizes)
        return lines + observed, columns

    def simple_prior(self, family: str) -> str:
        return "ratings that are not pooled take no prior. Remove it, or pool them"

    def likelihood_words(self) -> str:
        return "Quasi-binomial likelihood for each group's score, as a share of the scale"


_FIXED: Mapping[str, Ranked] = {
    "rate": _RankedEvents(BINOMIAL),
    "counts": _RankedCounts(POISSON),
    "measurement": _RankedMeasurements(NORMAL),
}


def ranked_kind(key: str, recipe: Recipe) -> Ranked:
    return _FIXED.get(key) or _RankedRatings(Ratings.of(recipe))


@row_cache(maxsize=4)
def grouped(ranked: Ranked, observed: Observed) -> GroupedRows:
    """The groups are in their natural order."""
    observed, codes, names = observed.labelled("group")
    assert observed.roles is not None
    shown = observed.roles.order(observed.roles.column("group")).indices(names)
    cells = GroupCells(np.argsort(shown)[codes], observed.values, observed.sizes)
    return ranked.grouped(observed, [names[place] for place in shown], cells)
