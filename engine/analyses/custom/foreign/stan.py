"""Stan programs in our notation."""

import re
from typing import NamedTuple

from engine.analyses.custom.foreign.vectors import indexed
from engine.tables.table import Table

MARK = re.compile(r"^\s*(?:data|parameters|model)\s*\{|~\s*[a-z]\w*\s*\([^;]*;|^\s*target\s*\+=")
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")
_BLOCK = re.compile(r"\b(functions|(?:transformed )?(?:data|parameters)|model|generated quantities)\s*\{")
_LOOP = re.compile(r"\bfor\s*\(\s*(\w+)\s+in\s+1\s*:\s*\w+\s*\)")
_DECLARATION = re.compile(
    r"(?:array ?\[(?P<array>\w+)\] ?)?(?:real|int|vector)\b ?(?:<(?P<bounds>[^>]*)>)? ?(?:\[(?P<length>\w+)\])? ?"
    r"(?P<name>\w+)(?:\[(?P<trailing>\w+)\])?(?: ?= ?(?P<value>.*))?"
)
_DISTRIBUTED = re.compile(r"(?P<target>(?P<name>\w+)(?:\[\w+\])?) ?~ ?(?P<distribution>\w+) ?\((?P<arguments>.*)\)")
_DISTRIBUTIONS = {
    "normal": "Normal({})",
    "std_normal": "Normal(0, 1{})",
    "student_t": "StudentT({})",
    "cauchy": "Cauchy({})",
    "double_exponential": "Laplace({})",
    "lognormal": "LogNormal({})",
    "exponential": "Exponential({})",
    "gamma": "Gamma({})",
    "inv_gamma": "InverseGamma({})",
    "weibull": "Weibull({})",
    "beta": "Beta({})",
    "uniform": "Uniform({})",
    "bernoulli": "Bernoulli({})",
    "bernoulli_logit": "Bernoulli(invlogit({}))",
    "binomial": "Binomial({})",
    "beta_binomial": "BetaBinomial({})",
    "poisson": "Poisson({})",
    "poisson_log": "Poisson(exp({}))",
    "neg_binomial_2": "NegativeBinomial({})",
}
_SPELLINGS = {".*": "*", "./": "/", "inv_logit": "invlogit"}


class _Parameter(NamedTuple):
    name: str
    bounds: str  # as in "lower=0, upper=1", which is how ours are written too


def translate(text: str, table: Table | None) -> list[str]:
    source = _COMMENT.sub("", text)
    parameters: list[_Parameter] = []
    lengths: dict[str, str] = {}
    statements = []
    parts = ["model", *_BLOCK.split(source)]
    for block, body in zip(parts[::2], parts[1::2], strict=True):
        for statement in _statements(body) if block != "data" else ():
            if not (declared := _DECLARATION.fullmatch(statement)):
                statements.append(statement)
                continue
            if length := declared["array"] or declared["length"] or declared["trailing"]:
                lengths[declared["name"]] = length
            if declared["value"]:
                statements.append(f"{declared['name']} = {declared['value']}")
            elif block == "parameters":
                parameters.append(_Parameter(declared["name"], declared["bounds"] or ""))
    with_priors = {found["name"] for found in map(_DISTRIBUTED.fullmatch, statements) if found}
    flat = [f"{name} ~ Flat({bounds})" for name, bounds in parameters if name not in with_priors]
    return indexed([*flat, *(_line(statement, dict(parameters)) for statement in statements)], lengths)


def _statements(body: str) -> list[str]:
    """A loop over whole vectors says the same without its counter."""
    for counter in set(_LOOP.findall(body)):
        body = body.replace(f"[{counter}]", "")
    body = re.sub(r"[{}]", " ", _LOOP.sub("", body))
    for theirs, ours in _SPELLINGS.items():
        body = body.replace(theirs, ours)
    return [" ".join(words) for statement in body.split(";") if (words := statement.split())]


def _line(statement: str, bounds: dict[str, str]) -> str:
    found = _DISTRIBUTED.fullmatch(statement)
    if found is None or found["distribution"] not in _DISTRIBUTIONS:
        return statement
    distribution = _DISTRIBUTIONS[found["distribution"]].format(found["arguments"])
    if limits := bounds.get(found["name"]):
        distribution = f"{distribution[:-1]}, {limits})"
    return f"{found['target']} ~ {distribution}"
