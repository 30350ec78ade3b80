"""The formulas of brms, lme4 and R in our notation, with wide priors."""

import re
from typing import NamedTuple

from engine.tables.table import Table

MARK = re.compile(r"\b(?:brm|bf|g?lmer|g?lm|stan_g?lm(?:er)?)\s*\(|^[\w. ]+~[\w. +*:]*\([\w. +]+\|[\w. ]+\)")
_FORMULA = re.compile(r"(?<![\w.])(?P<outcome>\w+) *~(?P<terms>(?:\([^()]*\)|[^(),\n]|(?<=\+)\n)*)")
_FAMILY = re.compile(r"family *= *[\"']?(\w+)")
_TERM = re.compile(r"(?:\([^()]*\)|[^+])+")
_VARYING = re.compile(r"\((?P<terms>[\w +]+)\| *(?P<group>\w+) *\)")
_PRODUCT = re.compile(r"\w+(?: *: *\w+)*")
_CROSSED = re.compile(r"(\w+) *\* *(\w+)")


class _Family(NamedTuple):
    distribution: str  # of the outcome, with {} for the sum of the terms
    own: tuple[str, ...] = ()
    linked: bool = True  # if not, the terms are in the outcome's own units


_FAMILIES = {
    "gaussian": _Family("Normal({}, noise)", ("noise ~ HalfNormal({scale})",), linked=False),
    "student": _Family("StudentT(df, {}, noise)", ("noise ~ HalfNormal({scale})", "df ~ Gamma(2, 0.1)"), linked=False),
    "lognormal": _Family("LogNormal({}, noise)", ("noise ~ HalfNormal({scale})",)),
    "bernoulli": _Family("Bernoulli(invlogit({}))"),
    "binomial": _Family("Bernoulli(invlogit({}))"),
    "poisson": _Family("Poisson(exp({}))"),
    "negbinomial": _Family("NegativeBinomial(exp({}), shape)", ("shape ~ Exponential(0.1)",)),
}


def translate(text: str, table: Table | None) -> list[str]:
    formula = _FORMULA.search(text)
    outcome, terms = (formula["outcome"], formula["terms"]) if formula else ("y", "x")
    named = found[1] if (found := _FAMILY.search(text)) else "gaussian"
    family = _FAMILIES.get(named, _Family(f"{named}({{}})"))
    scale = "2.5" if family.linked else f"2.5 * sd({outcome})"
    lines = [
        "intercept ~ Normal(0, 20)" if family.linked else f"intercept ~ Normal(mean({outcome}), 20 * sd({outcome}))"
    ]
    summed = ["intercept"]
    for term in (each.strip() for each in _TERM.findall(_CROSSED.sub(r"\1 + \2 + \1:\2", terms))):
        if varying := _VARYING.fullmatch(term):
            group = varying["group"]
            slopes = [each for each in varying["terms"].replace("+", " ").split() if not each.isdigit()]
            for column in ("", *slopes) if "0" not in varying["terms"].split() else slopes:
                name = f"{column or 'level'}_by_{group}"
                width = f"{scale} / sd({column})" if column else scale
                lines += [f"sd_{name} ~ HalfNormal({width})", f"{name}[{group}] ~ Normal(0, sd_{name})"]
                summed.append(f"{name}[{group}]" + (f" * {column}" if column else ""))
        elif _holds_labels(term, table):
            lines.append(f"by_{term}[{term}] ~ Normal(0, {scale})")
            summed.append(f"by_{term}[{term}]")
        elif _PRODUCT.fullmatch(term) and not term.isdigit():
            columns = term.replace(":", " ").split()
            name = "_".join(["slope", *columns])
            lines.append(f"{name} ~ Normal(0, {scale} / sd({' * '.join(columns)}))")
            summed.append(" * ".join([name, *columns]))
        elif term not in ("", "1"):
            summed.append(f"({term})?")  # not understood, and so left to be marked as a fault
    own = [line.format(scale=scale) for line in family.own]
    return [*lines, *own, f"linear = {' + '.join(summed)}", f"{outcome} ~ {family.distribution.format('linear')}"]


def _holds_labels(name: str, table: Table | None) -> bool:
    return table is not None and name in table.names and table.column(name).kind == "text"
