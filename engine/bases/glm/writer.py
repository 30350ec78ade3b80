"""Gives a design its priors, and writes it in the model language."""

from collections.abc import Mapping
from functools import partial

from engine.bases.glm.averages import ZERO, Averages, cut_names
from engine.bases.glm.departures.checking import CheckedDesign
from engine.bases.glm.departures.scatter import spread_prior
from engine.bases.glm.design import Carry, Regressor
from engine.bases.glm.families import CUMULATIVE, SD, SHAPE, ZERO_INFLATED
from engine.bases.glm.groups import Groups
from engine.bases.glm.inputs import GROUPS
from engine.bases.glm.linear import GROUP_SD, Linear, group_slot, intercept_slot, slope_priors
from engine.bases.glm.predictors import Factor, Term, rounded_mean
from engine.bases.glm.spelling import Spelling, number
from engine.bases.sampled.priors import WIDTH, Priors, Slot, normal_around, wide
from engine.bases.sampled.script import Script, plus
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.formulas.parser import quote_name
from engine.wording.numbers import significant
from engine.wording.printable import one_line

_IN_BOTH_PARTS = ("typical", "slope", "bend", "between", "group_sd", "linear", "part")
_OWN = (
    *_IN_BOTH_PARTS,
    *(ZERO + name for name in (*_IN_BOTH_PARTS, "share")),
    *("intercept", "sd", "df", "shape", "cut", "typical_cut", "scaled", "hinge", "spread", "sd_slope", "memory"),
    *("linear_before", "expected", "steepness", "average", "average_slope", "r_squared", "effect"),
)


def _tidy(value: float) -> float:
    """Without the last digits that arithmetic leaves, which would clutter the text."""
    return significant(value, 15)


class Writer:
    """Writes the model at once. More can be added to its `script` before `finish`."""

    def __init__(self, recipe: Recipe, roles: Roles, checked: CheckedDesign) -> None:
        self._checked = checked
        self._listed = isinstance(recipe.columns.get(GROUPS.key), list | tuple)
        self._design = design = checked.design
        self._family = design.family
        of_groups = [groups.family(factor) for groups in design.groups for factor in (None, *groups.varying)]
        of_groups += [*(ZERO + name for name in of_groups), *(groups.correlation for groups in design.groups)]
        self.script = Script(roles.table, design.modelled, [*_OWN, *of_groups])
        self._priors = Priors(recipe, len(design.modelled.used))
        self._on: list[tuple[str, str]] = []
        self._center, self._spread = design.outcome.level(design.modelled)
        size = design.outcome.size_column
        self._subject = one_line(f"{self._family.link.scale} {design.outcome.success or design.outcome.column.name}")
        self._subject += f" per {one_line(size.name)}" if size else ""
        self._write()

    def _write(self) -> None:
        design = self._design
        script = self.script
        levels, centres = self._cuts() if self._family.link is CUMULATIVE else self._intercept()
        self._spelling = Spelling(script, design, centres)
        self._offsets = self._offsets_at(centres if self._level != "intercept" else dict.fromkeys(centres, 0.0))
        script.section("Priors", [*levels, *self._slopes(), *self._own_priors()])
        self._group_means = {each.name: self._mean_in_groups(each) for each in design.regressors if each.groups}
        self._write_remedies()
        added = "".join(map(self._write_groups, design.groups))
        self._write_level_at_zero()
        if design.carry:
            added += self._write_carry(design.carry)
        linear = f"{self._level}{self._sum('', self._offsets)}{added}".removeprefix(" + ") or "0"
        lines = [f"linear = {linear}", *self._spread_lines(), *self._write_zeros()]
        script.section("How the data arose", [*lines, f"{self._spelling.observed} ~ {self._distribution()}"])
        self._averages = Averages(design, self._spelling)
        script.section("In the outcome's own units, averaged over the rows", self._averages.lines)
        definitions = self._spelling.definitions.items()
        script.section("The shapes that curves are made of", (f"{name} = {formula}" for name, formula in definitions))

    def _sd_of(self, term: Term) -> float:
        return float(self._design.column(term)[self._design.kept].std(ddof=1)) or 1.0

    def _offsets_at(self, settings: Mapping[str, float]) -> dict[str, float]:
        """What each regressor counts from. Hinges and the means of groups are centred wherever the level applies."""
        centres = self._spelling.centres
        offsets = {}
        for each in self._design.regressors:
            at = centres if each.groups else settings
            offsets[each.name] = 0.0 if each.spline else _tidy(float(each.term.at(at, centres)))
        return offsets

    def _sum(self, prefix: str, offsets: Mapping[str, float]) -> str:
        text = ""
        for each in self._design.regressors:
            offset = offsets[each.name]
            mean = self._group_means.get(each.name)
            column = f"({mean}{plus(-offset)})" if mean else self._spelling.term(each.term, offset)
            text += f" + {quote_name(prefix + each.name)} * {column}"
        return text

    def _intercept(self) -> tuple[list[str], Mapping[str, float]]:
        """Its prior, and the predictors' centres."""
        design = self._design
        slot = intercept_slot(self._family)
        to = f"{self._subject}, at the means of {', '.join(each.as_read for each in design.predictors)}"
        self._priors.scaled(slot, to, self._spread, partial(normal_around, self._center))
        centred = bool(design.terms) and not self._priors.states(slot.key)
        self._level = "typical" if centred else "intercept"
        self._on.append((slot.key, self._level))
        return [self._priors.line(slot.key, self._level)], self._priors.anchors(slot.key, design.means)

    def _cuts(self) -> tuple[list[str], Mapping[str, float]]:
        design = self._design
        self._level = ""
        cuts = zip(cut_names(design), design.outcome.cuts(design.modelled), strict=True)
        return [f"{name} ~ {normal_around(round(at, 2), 1.0)}" for name, at in cuts], design.means

    def _write_level_at_zero(self) -> None:
        if self._level == "intercept":
            return
        at_zero = self._offsets_at(dict.fromkeys(self._spelling.centres, 0.0))
        gaps = {quote_name(name): _tidy(at_zero[name] - offset) for name, offset in self._offsets.items()}
        if self._level:
            back = "".join(plus(gap, name) for name, gap in gaps.items())
            lines = [f"intercept = typical{back}"]
        else:
            back = "".join(plus(-gap, name) for name, gap in gaps.items())
            lines = [f"{name.replace('typical_', '')} = {name}{back}" for name in cut_names(self._design)]
        self.script.section("What is typical holds at the predictors' means, and this at 0", lines)

    def _slopes(self) -> list[str]:
        lines, on = slope_priors(self._family).written(
            self._priors, self._design.slopes, self._subject, lambda term: self._spread / self._sd_of(term)
        )
        self._on += on
        return lines

    def _own_priors(self) -> list[str]:
        lines = []
        for slot in self._family.slots:
            if slot is SD:
                lines.append(self._half_normal(slot, slot.key, 1.0, self._subject))
                continue
            if slot is SHAPE and self._design.shape:
                lines.append(f"shape = {number(self._design.shape, 3)}  # as the variance of the residuals implies")
                continue
            if self._priors.states(slot.key):
                self._on.append((slot.key, slot.key))
            self._priors.fixed(slot)
            lines.append(self._priors.line(slot.key, slot.key))
        return lines

    def _half_normal(self, slot: Slot, name: str, per: float, to: str) -> str:
        self._priors.scaled(slot, to, self._spread / per, lambda spread: f"HalfNormal({wide(spread)})")
        self._on.append((slot.key, name))
        return self._priors.line(slot.key, name)

    def _remedy_prior(self, regressor: Regressor, spread: float, prefix: str = "") -> str:
        if regressor.spline:
            sd = number(regressor.spline.sd * regressor.looseness, 3)
        else:
            sd = wide(spread / self._sd_of(regressor.term))
        return f"{quote_name(prefix + regressor.name)} ~ Normal(0, {sd})"

    def _write_remedies(self) -> None:
        regressors = self._design.regressors
        bends = (self._remedy_prior(each, self._spread) for each in regressors if each.spline)
        self.script.section("How far each curve bends, within a limit that was estimated from the data", bends)
        between = (self._remedy_prior(each, self._spread) for each in regressors if each.groups)
        self.script.section("How much steeper the link is between groups than within them", between)

    def _mean_in_groups(self, regressor: Regressor) -> str:
        groups = regressor.groups
        assert groups is not None
        means = groups.means(self._design.column(regressor.term), self._design.kept * 1.0)
        name = f"{regressor.term.name}, mean by {groups.name}"
        return self._spelling.derived(name, means[groups.labels.codes], means, groups)

    def _group_spread(self, groups: Groups, factor: Factor | None) -> str:
        slot = group_slot(groups.suffix, factor.predictor.name if factor else "")
        if factor is not None:
            return self._half_normal(slot, slot.key, self._sd_of(Term((factor,))), f"{self._subject}, by {factor.name}")
        shared = groups.origin == "stated" and self._priors.states(GROUP_SD.key) and not self._priors.states(slot.key)
        return self._half_normal(GROUP_SD if shared else slot, slot.key, 1.0, self._subject)

    def _write_groups(self, groups: Groups) -> str:
        """Gives what they add to the linear predictor."""
        spelling = self._spelling
        lines = []
        added = ""
        families = [quote_name(groups.family(factor)) for factor in (None, *groups.varying)]
        for factor, family in zip((None, *groups.varying), families, strict=True):
            member = f"{family}[{spelling.groups[groups]}]"
            lines += [self._group_spread(groups, factor), f"{member} ~ Normal(0, {quote_name(groups.spread(factor))})"]
            added += f" + {member}" + (f" * {spelling.factor(factor, spelling.centres[factor.name])}" if factor else "")
        if self._listed and not groups.suffix:  # a list names the spread after its column, however short it is
            lines.append(f"{quote_name(group_slot(groups.name).key)} = {groups.spread(None)}")
        if groups.varying:
            lines.append(f"{quote_name(groups.correlation)} ~ Correlated({', '.join(families)}, shape=1)")
        self.script.section(f"Each {groups.name} is like the others, but not the same", lines)
        return added

    def _write_carry(self, carry: Carry) -> str:
        """Gives what it adds to the linear predictor."""
        design = self._design
        derived = partial(self._spelling.derived, groups=carry.groups, by_date=True)
        before = self._level
        for each in design.regressors:
            recent = carry.past.means(design.values(each, self._spelling.centres) - self._offsets[each.name])
            before += f" + {quote_name(each.name)} * {derived(f'for {each.name}, recently', *recent)}"
        outcome = derived(f"{self._subject}, recently", carry.before, carry.latest)
        lines = ["memory ~ Beta(1, 0.5)", f"linear_before = {before.removeprefix(' + ') or 0}"]
        self.script.section("A share of how far recent rows lay from the fit carries over", lines)
        return f" + memory * ({outcome} - linear_before)"

    def _spread_lines(self) -> list[str]:
        design = self._design
        if design.spread is None:
            return []
        lines = []
        products = []
        for term in design.spread.terms:
            name = quote_name(f"sd_slope[{term.name}]")
            lines.append(f"{name} ~ Normal(0, {number(spread_prior(term))})")
            centre = round(rounded_mean(design.column(term)[design.kept]), 4)
            products.append(f"{name} * {self._spelling.term(term, centre)}")
        return [*lines, f"spread = exp({' + '.join(products)})"]

    def _write_zeros(self) -> list[str]:
        """Extra zeros among counts are hard to tell from the counts' own, so their slopes have a narrower prior."""
        if not self._family.zeros:
            return []
        design = self._design
        spread = 1 / WIDTH if self._family is ZERO_INFLATED else 1.0
        lines = [f"{ZERO}typical ~ {normal_around(0, 1.0)}"]
        lines += [self._remedy_prior(each, spread, ZERO) for each in design.regressors]
        added = ""
        for groups in design.groups:
            member = f"{quote_name(ZERO + groups.family(None))}[{self._spelling.groups[groups]}]"
            sd = quote_name(ZERO + groups.spread(None))
            lines += [f"{sd} ~ HalfNormal({wide(spread)})", f"{member} ~ Normal(0, {sd})"]
            added += f" + {member}"
        self.script.section("The log odds of a zero", lines)
        return [f"{ZERO}linear = {ZERO}typical{self._sum(ZERO, self._offsets_at(self._spelling.centres))}{added}"]

    def _distribution(self) -> str:
        """However the spread changes, the mean is as it would be with the typical one."""
        family = self._family
        size = self._spelling.size
        parts = {"sd": "sd", "shape": "shape", "log_median": "linear"}
        if self._design.spread:
            parts = {
                "sd": "sd * spread",
                "shape": "shape / spread^2",
                "log_median": "linear + sd^2 * (1 - spread^2) / 2",
            }
        mean = f"{size} * exp(linear)" if size else "exp(linear)"
        text = family.text.format(**parts, size=size, mean=mean, cuts=", ".join(cut_names(self._design)))
        if not family.zeros:
            return text
        return f"invlogit({ZERO}linear) * Exactly(0) + (1 - invlogit({ZERO}linear)) * {text}"

    def finish(self) -> Linear:
        """A prior on the shape of counts waits until they need one."""
        self._priors.refuse_unused(spare=["slope", *(["shape"] if self._family.widened else [])])
        design, checks, advice = self._checked
        written = self.script.build(), design.distinct, self._priors, self._on
        return Linear(
            *written, design, checks, advice, self._spelling, self._level, self._offsets, self._averages.changes
        )
