"""The models of brms, lme4 and R in our notation. Where no prior is stated, it is a wide one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.foreign.brms_terms import BrmsRegressor, BrmsTerms, arithmetic, plain_name
from engine.analyses.custom.foreign.drafts import NO_COUNTERPART, DraftLine, UntranslatableError, column, finished
from engine.analyses.custom.foreign.r_syntax import NAME, RCall, inside, split, unquoted
from engine.analyses.custom.foreign.stan import distribution_of
from engine.tables.table import Table

_FIT = re.compile(r"\b(brm|g?lmer|g?lm|stan_g?lm(?:er)?)\s*\(")
MARK = re.compile(rf"{_FIT.pattern}|\bbf\s*\(|^[\w. ]+~[\w. +*:]*\([\w. +]+\|+[\w. /:]+\)")
_CHANGES_DATA = re.compile(r"\$[\w.]+ *(?:<-|=(?!=))|\b(?:mutate|transform|subset|filter) *\(")
_CHANGE_THE_TABLE = "This changes the data. Make the same change in the table, or in a definition."
_ORDER = {"brm": ("formula", "data", "family", "prior"), "glmer": ("formula", "data", "family")}
_ORDER |= dict.fromkeys(("glm", "stan_glm"), ("formula", "family", "data")) | {"stan_glmer": _ORDER["glmer"]}
_NOT_THE_MODEL = {"data", "chains", "iter", "warmup", "thin", "cores", "threads", "seed", "init", "control", "backend"}
_NOT_THE_MODEL |= {"file", "file_refit", "refresh", "silent", "save_pars", "REML", "nAGQ", "adapt_delta"}
_LINKS = {"identity": "{}", "log": "exp({})", "logit": "invlogit({})", "probit": "normal_cdf({})"}
_MOST_RATINGS = 20


class _Family(NamedTuple):
    distribution: str
    links: tuple[str, ...]  # the first is the default
    own: tuple[tuple[str, str], ...] = ()  # each further parameter, with its default prior


_SIGMA, _SHAPE = ("sigma", "HalfNormal({scale})"), ("shape", "Exponential(0.1)")
_EXTRA_ZEROS, _ZI = "zi * Exactly(0) + (1 - zi) * ", ("zi", "Beta(1, 1)")
_FAMILIES = {
    "gaussian": _Family("Normal({mean}, sigma)", ("identity",), (_SIGMA,)),
    "student": _Family("StudentT(nu, {mean}, sigma)", ("identity",), (_SIGMA, ("nu", "Gamma(2, 0.1, lower=1)"))),
    "lognormal": _Family("LogNormal({mean}, sigma)", ("identity",), (_SIGMA,)),
    "bernoulli": _Family("Bernoulli({mean})", ("logit", "probit")),
    "binomial": _Family("Binomial({trials}, {mean})", ("logit", "probit")),
    "poisson": _Family("Poisson({mean})", ("log",)),
    "negbinomial": _Family("NegativeBinomial({mean}, shape)", ("log",), (_SHAPE,)),
    "Gamma": _Family("Gamma(shape, shape / {mean})", ("", "log"), (_SHAPE,)),
    "zero_inflated_poisson": _Family(_EXTRA_ZEROS + "Poisson({mean})", ("log",), (_ZI,)),
    "zero_inflated_negbinomial": _Family(_EXTRA_ZEROS + "NegativeBinomial({mean}, shape)", ("log",), (_ZI, _SHAPE)),
    "cumulative": _Family("Ordinal(linear, {cuts})", ("logit",)),
}


def translate(text: str, table: Table | None) -> list[str]:
    """Nothing, unless it holds a formula. Of several fits, the first is taken."""
    lines = [line.partition("#")[0] for line in text.splitlines()]
    source = " ".join(" ".join(lines).split())
    try:
        if fit := _FIT.search(source):
            given = RCall(fit[1], split(inside(source[fit.end() :]), ",")).matched(_ORDER.get(fit[1], _ORDER["glmer"]))
        else:
            given = {"formula": re.sub(r"^[\w.]+ *(?:<-|=)", "", source).strip()}
        changes = [DraftLine(line.strip(), doubt=_CHANGE_THE_TABLE) for line in lines if _CHANGES_DATA.search(line)]
        return finished([*changes, *_Writer(table).model(given)], {}, table)
    except (UntranslatableError, RecursionError):
        return []


class _Writer:
    def __init__(self, table: Table | None) -> None:
        self._table = table
        self._lines: list[DraftLine] = []
        self._summed: list[str] = []
        self._priors: dict[tuple[str, str], str] = {}  # by class and coefficient
        self._used: set[tuple[str, str]] = set()
        self._scale = "2.5"

    def model(self, given: dict[str, str]) -> list[DraftLine]:
        formula = given.pop("formula", "")
        if (wrapped := RCall.of(formula)).name == "bf":
            formula, *others = wrapped.arguments
            self._lines += [DraftLine(other, doubt=NO_COUNTERPART) for other in others]
        if len(sides := split(formula, "~")) != 2:
            raise UntranslatableError
        family, stated = given.pop("family", "gaussian"), given.pop("prior", "")
        ignored = (f"{key} = {value}" for key, value in given.items() if key not in _NOT_THE_MODEL)
        self._lines += [DraftLine(argument, doubt=NO_COUNTERPART) for argument in ignored]
        self._read_priors(stated)
        self._describe(sides[0], BrmsTerms.of(sides[1]), family)
        unused = (text for key, text in self._priors.items() if key not in self._used)
        return [
            *self._lines,
            *(DraftLine(f"prior = {text}", doubt="No unknown here takes this prior.") for text in unused),
        ]

    @contextmanager
    def _reading(self, text: str) -> Iterator[None]:
        try:
            yield
        except UntranslatableError as error:
            self._lines.append(DraftLine(text, doubt=str(error)))

    def _read_priors(self, text: str) -> None:
        listed = RCall.of(text)
        for each in filter(None, listed.arguments if listed.name == "c" else split(text, "+")):
            with self._reading(each):
                call = RCall.of(each)
                given = {key: unquoted(value) for key, value in call.matched(("prior", "class", "coef")).items()}
                key = (given.pop("class", "b"), plain_name(given.pop("coef", "")))
                if call.name not in ("prior", "set_prior") or list(given) != ["prior"]:
                    raise UntranslatableError
                lkj = RCall.of(given["prior"])
                self._priors[key] = "".join(lkj.arguments) if lkj.name == "lkj" else distribution_of(given["prior"])

    def _prior(self, kind: str, coefficient: str = "") -> str:
        keys = [key for key in ((kind, coefficient), (kind, "")) if key in self._priors]
        self._used.update(keys)
        return self._priors[keys[0]] if keys else ""

    def _unknown(self, name: str, prior: str) -> None:
        self._lines.append(DraftLine(f"{name} ~ {prior}", name))

    def _positive(self, name: str, stated: str, default: str) -> None:
        self._unknown(name, f"{stated[:-1]}, lower={int(name == 'nu')})" if stated else default)

    def _describe(self, left: str, terms: BrmsTerms, family_text: str) -> None:
        outcome, additions = self._outcome(left)
        call = RCall.of(family_text)
        name = call.name or unquoted(family_text)
        name = "bernoulli" if name == "binomial" and "trials" not in additions else name
        family = _FAMILIES.get(name, _Family(f"{name}({{mean}})", ("",)))
        options = call.matched(("link",))
        link = unquoted(options.pop("link", family.links[0]))
        in_own_units = name in ("gaussian", "student")
        self._scale = f"2.5 * sd({outcome})" if in_own_units else "2.5"
        cuts = self._cuts(outcome) if name == "cumulative" else []
        if terms.intercept and not cuts:
            wide = f"Normal(mean({outcome}), {self._scale})" if in_own_units else "Normal(0, 10)"
            note = "  # where each predictor is at its average" if terms.products else ""
            self._unknown("Intercept", (self._prior("Intercept") or wide) + note)
            self._summed.append("Intercept")
        self._add_terms(terms)
        for parameter, default in family.own:
            self._positive(parameter, self._prior(parameter), default.format(scale=self._scale))
        self._lines.append(DraftLine(f"linear = {' + '.join(self._summed) or '0'}", "linear"))
        mean, trials = _LINKS.get(link, "{}").format("linear"), additions.pop("trials", "")
        distribution = family.distribution.format(mean=mean, trials=trials, cuts=", ".join(cuts))
        if censored := additions.pop("cens", ""):
            distribution = f"{distribution[:-1]}, censored={censored})"
        understood = link and link in family.links and not options and bool(trials) == (name == "binomial")
        doubt = "" if understood else f"The family {family_text} has no exact counterpart here."
        self._lines.append(DraftLine(f"{outcome} ~ {distribution}", observes=outcome, doubt=doubt))

    def _outcome(self, left: str) -> tuple[str, dict[str, str]]:
        """With what is added to it, as in y | trials(n)."""
        response, *added = split(left, "|")
        additions = {}
        for text in (each for part in added for each in split(part, "+")):
            with self._reading(text):
                if (call := RCall.of(text)).name not in ("trials", "cens") or len(call.arguments) != 1:
                    raise UntranslatableError
                additions[call.name] = arithmetic(call.arguments[0])
        if (call := RCall.of(response)).name == "cbind" and len(call.arguments) == 2:
            response, additions["trials"] = call.arguments[0], arithmetic(" + ".join(call.arguments))
        if NAME.fullmatch(response):
            return column(unquoted(response)), additions
        name = plain_name(response)
        self._lines.append(DraftLine(f"{name} = {arithmetic(response)}", name))
        return name, additions

    def _cuts(self, outcome: str) -> list[str]:
        name, table = unquoted(outcome), self._table
        known = table is not None and name in table.names and table.column(name).kind == "number"
        highest = np.fmax.reduce(table.column(name).numbers(), initial=2) if table is not None and known else 3
        cuts = [f"cut{step}" for step in range(1, int(min(highest, _MOST_RATINGS)))]
        for cut in cuts:
            self._unknown(cut, self._prior("Intercept") or "Normal(0, 4)")
        return cuts

    def _width(self, regressor: BrmsRegressor) -> str:
        return f"{self._scale} / sd({regressor.formula})" if regressor.numeric else self._scale

    def _add_terms(self, terms: BrmsTerms) -> None:
        """Predictors are centred, as brms does it, so that the intercept's prior does not pull on the slopes."""
        for term in terms.products:
            with self._reading(":".join(term)):
                for each in terms.regressors(term, self._table):
                    self._unknown(f"b_{each.name}", self._prior("b", each.name) or f"Normal(0, {self._width(each)})")
                    centred = f"({each.formula} - mean({each.formula}))" if terms.intercept else each.formula
                    self._summed.append(f"b_{each.name} * {centred}")
        for group in terms.groups:
            with self._reading(f"({group})"):
                self._add_group(*split(group, "|"))
        self._summed += terms.offsets

    def _add_group(self, *parts: str) -> None:
        """`parts` are what the bars divide, and two bars together leave the correlations out."""
        varying, *between, group = parts
        terms = BrmsTerms.of(varying)
        if not NAME.fullmatch(group) or any(between) or terms.groups or terms.offsets:
            raise UntranslatableError(
                "Here a group is one column. For nested groups, give each inner one its own label."
            )
        regressors = [BrmsRegressor("Intercept", "", numeric=False)] if terms.intercept else []
        regressors += [each for term in terms.products for each in terms.regressors(term, self._table)]
        names = [f"{each.name}_by_{plain_name(group)}" for each in regressors]
        for name, each in zip(names, regressors, strict=True):
            member = f"{name}[{column(unquoted(group))}]"
            self._positive(f"sd_{name}", self._prior("sd"), f"HalfNormal({self._width(each)})")
            self._lines.append(DraftLine(f"{member} ~ Normal(0, sd_{name})", name))
            self._summed.append(" * ".join(filter(None, [member, each.formula])))
        if len(names) > 1 and not between:
            self._unknown(
                f"cor_{plain_name(group)}", f"Correlated({', '.join(names)}, shape={self._prior('cor') or 1})"
            )
