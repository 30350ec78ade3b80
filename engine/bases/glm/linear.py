"""A generalised linear model: given priors, and written in the model language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from engine.bases.glm.design import Design
from engine.bases.glm.families import SD, Family
from engine.bases.glm.predictors import Factor, Settings, Term
from engine.bases.sampled.base import Written
from engine.bases.sampled.priors import Priors, Slot, normal_around, positive, wide
from engine.bases.sampled.script import Script, plus
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.figures.marks import Values
from engine.formulas.parser import quote_name, quote_text
from engine.wording.printable import one_line

GROUP_SD = positive("group_sd", "Spread of groups", "How far groups typically lie from the average group.")
PRIOR_KEYS = ("intercept", "slope", "slope[]", "sd", "df", "shape")
_OWN = ("typical", "intercept", "slope", "sd", "df", "shape", "group_sd", "group_effect", "linear", "effect")


def intercept_slot(family: Family) -> Slot:
    scale = f", in {family.link.scale}" if family.link.scale else ""
    tip = f"The outcome where all predictors are 0{scale}. The default applies at the predictors' means instead."
    return Slot("intercept", "Intercept, at predictors of 0", tip)


def slope_slot(source: str, family: Family) -> Slot:
    change = f"the {family.link.scale}" if family.link.scale else "the outcome"
    tip = f"The change in {change} for 1 more, or for each label against the first."
    return Slot(f"slope[{source}]", f"Slope of {source}", tip) if source else Slot("slope", "Every slope", tip)


def varying_slot(name: str) -> Slot:
    return positive(f"group_sd[{name}]", f"Spread of slopes of {name}", "How much the slope differs between groups.")


def slots(recipe: Recipe, family: Family, sources: Sequence[str]) -> list[Slot]:
    """A slope with no prior of its own shows the one for every slope, if there is that."""
    every = slope_slot("", family)
    each = [slope_slot(source, family)._replace(fixed=every.typed(recipe)) for source in sources]
    shared = [every] if every.key in recipe.priors else []
    return [intercept_slot(family), *shared, *each, *family.slots]


@dataclass(frozen=True, eq=False)
class Linear(Written):
    """The linear predictor is `level` plus each slope times its term less that term's `offset`."""

    design: Design
    centres: Mapping[str, float]
    level: str
    offsets: Sequence[float]

    def columns(self, settings: Settings) -> list[Values]:
        """What each slope multiplies, in rows that have these settings."""
        return [term.at(settings, self.centres) - at for term, at in zip(self.design.terms, self.offsets, strict=True)]


def _tidy(value: float) -> float:
    """Without the last digits that arithmetic leaves, which would clutter the text."""
    return float(f"{value:.15g}")


class Writer:
    """Writes the model at once. More can be added to its `script` before `finish`."""

    def __init__(self, recipe: Recipe, roles: Roles, design: Design) -> None:
        self.design = design
        self._family = design.outcome.family
        groups = design.groups
        own = [*_OWN, *(groups.family(factor) for factor in groups.varying)] if groups else _OWN
        self.script = Script(roles.table, design.rows, own)
        self._priors = Priors(recipe, len(design.rows.used))
        self._on: list[tuple[str, str]] = []
        self._center, self._spread = design.outcome.level(design.rows)
        size = design.outcome.size_column
        self._subject = one_line(f"{self._family.link.scale} {design.outcome.success or design.outcome.column.name}")
        self._subject += f" per {one_line(size.name)}" if size else ""
        self._write()

    def _write(self) -> None:
        design = self.design
        script = self.script
        family = self._family
        priors = [self._level(), *self._slopes()]
        for slot in family.slots:
            priors.append(self._half_normal(slot, 1.0, self._subject) if slot is SD else self._fixed(slot))
        script.section("Priors", priors)
        added = self._groups()
        if self._name != "intercept":
            gaps = zip(self._terms_at(dict.fromkeys(self._centres, 0.0)), self._offsets, design.terms, strict=True)
            back = "".join(plus(_tidy(zero - mean), quote_name(term.slope)) for zero, mean, term in gaps)
            script.section("typical is at the predictors' means, and intercept at 0", [f"intercept = typical{back}"])
        linear = self._name
        outcome = design.outcome
        for term, offset in zip(design.terms, self._offsets, strict=True):
            linear += f" + {quote_name(term.slope)} * {self._term(term, offset)}"
        arose = family.text.format(
            mean=family.link.text.format("linear"), size=self.size, expected=self.expected("linear")
        )
        observed = script.numbers(outcome.column, outcome.values, "as 0 or 1")
        script.section("How the data arose", [f"linear = {linear}{added}", f"{observed} ~ {arose}"])

    def _terms_at(self, settings: Mapping[str, float]) -> list[float]:
        return [_tidy(float(term.at(settings, self._centres))) for term in self.design.terms]

    @property
    def size(self) -> str:
        outcome = self.design.outcome
        return self.script.numbers(outcome.size_column, outcome.sizes, "as a number") if outcome.size_column else ""

    def expected(self, linear: str) -> str:
        return f"{self.size} * " * bool(self.size) + self._family.link.text.format(linear)

    def _level(self) -> str:
        design = self.design
        slot = intercept_slot(self._family)
        to = f"{self._subject}, at the means of {', '.join(each.name for each in design.predictors)}"
        prior = self._priors.scaled(slot, to, self._spread, partial(normal_around, self._center))
        self._centres = self._priors.anchors(slot.key, design.means)
        centred = bool(design.terms) and not self._priors.states(slot.key)
        self._name = "typical" if centred else "intercept"
        self._offsets = self._terms_at(self._centres if centred else dict.fromkeys(self._centres, 0.0))
        self._on.append((slot.key, self._name))
        return f"{self._name} ~ {prior.text()}"

    def _slopes(self) -> list[str]:
        design = self.design
        lines = []
        priors = self._priors
        alike: dict[str, list[int]] = {}
        for place, term in enumerate(design.terms):
            alike.setdefault(term.source, []).append(place)
        for source, places in alike.items():
            terms = [design.terms[place] for place in places]
            spread = self._spread / min(float(design.columns[place].std(ddof=1)) for place in places)
            for term in terms:
                choices = [slope_slot(name, self._family) for name in (term.name, source, "")]
                slot = next((slot for slot in choices if priors.states(slot.key)), choices[1])
                if slot.key not in priors.used:
                    priors.scaled(slot, f"{self._subject}, by {source}", spread, partial(normal_around, 0))
                self._on.append((slot.key, term.slope))
                lines.append(f"{quote_name(term.slope)} ~ {priors.used[slot.key].prior.text()}")
        return lines

    def _fixed(self, slot: Slot) -> str:
        if self._priors.states(slot.key):
            self._on.append((slot.key, slot.key))
        return f"{slot.key} ~ {self._priors.fixed(slot).text()}"

    def _half_normal(self, slot: Slot, per: float, to: str) -> str:
        prior = self._priors.scaled(slot, to, self._spread / per, lambda spread: f"HalfNormal({wide(spread)})")
        self._on.append((slot.key, slot.key))
        return f"{quote_name(slot.key)} ~ {prior.text()}"

    def _groups(self) -> str:
        """Gives what they add to the linear predictor."""
        if (groups := self.design.groups) is None:
            return ""
        index = self.script.labels(groups.column)
        lines = []
        added = ""
        for factor in (None, *groups.varying):
            member = f"{quote_name(groups.family(factor))}[{index}]"
            if factor is None:
                lines.append(self._half_normal(GROUP_SD, 1.0, self._subject))
            else:
                per = float(self.design.settings[factor.name].std(ddof=1))
                slot = varying_slot(factor.predictor.name)
                lines.append(self._half_normal(slot, per, f"{self._subject}, by {factor.name}"))
            lines.append(f"{member} ~ Normal(0, {quote_name(groups.spread(factor))})")
            added += f" + {member}" + (f" * {self._factor(factor, self._centres[factor.name])}" if factor else "")
        self.script.section("Groups are alike, but not the same", lines)
        return added

    def _factor(self, factor: Factor, less: float) -> str:
        predictor = factor.predictor
        if factor.level:
            text = f"({self.script.labels(predictor.column)} == {quote_text(predictor.levels[factor.level])})"
        else:
            meaning = "in days" if predictor.kind == "date" else "as 0 or 1"
            text = self.script.numbers(predictor.column, predictor.everywhere, meaning)
        return f"({text}{plus(-less)})" if less else text

    def _term(self, term: Term, offset: float) -> str:
        if len(term.factors) == 1:
            return self._factor(term.factors[0], offset)
        text = " * ".join(self._factor(factor, term.origin(factor, self._centres)) for factor in term.factors)
        return f"({text}{plus(-offset)})"

    def finish(self) -> Linear:
        self._priors.refuse_unused(spare=["slope"])
        design = self.design
        model = self.script.build()
        return Linear(model, design.rows, self._priors, self._on, design, self._centres, self._name, self._offsets)
