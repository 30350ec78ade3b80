"""Stan programs in our notation."""

import ast
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.analyses.custom.foreign.drafts import NO_COUNTERPART, DraftLine, UntranslatableError, column, finished
from engine.analyses.custom.foreign.expressions import formula
from engine.model.data import ROW
from engine.tables.table import Table

MARK = re.compile(r"^\s*(?:data|parameters|model)\s*\{|~\s*[a-z]\w*\s*\([^;]*;|^\s*target\s*\+=")
_COMMENT = re.compile(r"(?://|#).*|/\*(?s:.*?)(?:\*/|\Z)")
_BLOCK = re.compile(r"\b(functions|(?:transformed )?(?:data|parameters)|model|generated quantities)\s*\{")
_PIECE = re.compile(r"\s*(?:(?P<control>(?:for|if|while)\s*\((?:[^()]|\([^()]*\))*\)|else\b)|[{}]|[^;{}]*;?)")
_LOOP = re.compile(r"for\s*\(\s*(?P<counter>\w+)\s+in\s+(?P<first>\d+)\s*:\s*(?P<last>\w+)\s*\)")
_DECLARATION = re.compile(
    r"(?:array ?\[(?P<array>\w+)\] ?)?(?:real|int|vector)\b ?(?:<(?P<bounds>[^>]*)>)? ?(?:\[(?P<length>\w+)\])? ?"
    r"(?P<name>\w+)(?:\[(?P<trailing>\w+)\])?(?: ?= ?(?P<value>.*))?"
)
_DEFINED = re.compile(r"(?P<name>\w+) ?(?:=|<-) ?(?P<value>.*)")
_DISTRIBUTED = re.compile(r"(?P<name>\w+) ?~ ?(?P<call>(?P<kind>\w+) ?\(.*\))(?: ?T ?\[(?P<ends>[^,]*,[^,]*)\])?")
_INCREMENT = re.compile(r"target ?\+= ?(\w+)_lu?p[dm]f ?\( ?(\w+(?:\[\w+\])?) ?\|(.*)\)")
_BOUND = re.compile(r"(lower|upper) ?= ?(.+?) ?(?=, ?(?:lower|upper)|$)")
_WHOLE_DIVISION = re.compile(r"(?<![\w.^*/-])(?<![*/^] )\d+ ?/ ?\d+(?![\w.])")
_KEYWORD = re.compile(rf"\b({'|'.join(keyword.kwlist)})\b")  # such as lambda; no name in Stan ends in two underscores
_SIMULATED = re.compile(r"_rng\b|_lp[dm]f\b")
_DISTRIBUTIONS = {
    "normal": "Normal({}, {})",
    "std_normal": "Normal(0, 1)",
    "student_t": "StudentT({}, {}, {})",
    "cauchy": "Cauchy({}, {})",
    "double_exponential": "Laplace({}, {})",
    "lognormal": "LogNormal({}, {})",
    "exponential": "Exponential({})",
    "gamma": "Gamma({}, {})",
    "inv_gamma": "InverseGamma({}, {})",
    "weibull": "Weibull({}, {})",
    "beta": "Beta({}, {})",
    "uniform": "Uniform({}, {})",
    "bernoulli": "Bernoulli({})",
    "bernoulli_logit": "Bernoulli(invlogit({}))",
    "binomial": "Binomial({}, {})",
    "binomial_logit": "Binomial({}, invlogit({}))",
    "beta_binomial": "BetaBinomial({}, {}, {})",
    "poisson": "Poisson({})",
    "poisson_log": "Poisson(exp({}))",
    "neg_binomial_2": "NegativeBinomial({}, {})",
    "neg_binomial_2_log": "NegativeBinomial(exp({}), {})",
}
_POSITIVE = ("lognormal", "exponential", "gamma", "inv_gamma", "weibull", "beta")
_CENTRED_ON_ZERO = re.compile(r"(?:(?:Normal|Cauchy|Laplace)\(|StudentT\([^,]*, )0(?:\.0)?,")
_ONCE_EACH = "Here a line describes every row, or every label, once."
_IN_ORDER = "For a value that follows the last, write level[row] ~ Normal(previous(level[row], start), step)."


class _Statement(NamedTuple):
    block: str
    text: str
    controls: tuple[str, ...]  # the loops and conditions that it stands in


def translate(text: str, table: Table | None) -> list[str]:
    parts = ["model", *_BLOCK.split(_COMMENT.sub("", text))]
    statements = [
        each for block, body in zip(parts[::2], parts[1::2], strict=True) for each in _statements(block, body)
    ]
    program = _Program(statements)
    lines = [line for statement in statements for line in program.lines(statement)]
    described = {line.name for line in lines}
    flat = [program.flat(name) for name in program.bounds if name not in described]
    return finished([*flat, *lines], program.vectors, table)


def _statements(block: str, body: str) -> Iterator[_Statement]:
    levels: list[list[str]] = [[], []]  # the controls of each open brace, and last those that await their statement
    for piece in _PIECE.finditer(body):
        words = " ".join(piece[0].removesuffix(";").split())
        if piece["control"]:
            levels[-1].append(words)
        elif words == "{":
            levels.append([])
        elif words == "}":
            levels = [*levels[:-2], []]
        elif words:
            yield _Statement(block, words, tuple(control for level in levels for control in level))
            levels[-1] = []


class _Program:
    def __init__(self, statements: list[_Statement]) -> None:
        self.bounds: dict[str, dict[str, str]] = {}  # of each parameter
        self._lengths: dict[str, str] = {}
        self._data: dict[str, str] = {}
        self._unknown: set[str] = set()
        for block, text, _ in statements:
            if declared := _DECLARATION.fullmatch(text):
                self._declare(block, declared)
        self._rows = {self._lengths[name] for name in self._observed(statements) if name in self._lengths}

    def _declare(self, block: str, declared: re.Match[str]) -> None:
        name = declared["name"]
        if length := declared["array"] or declared["length"] or declared["trailing"]:
            self._lengths[name] = length
        if block == "data":
            self._data[name] = column(name)
        elif block != "transformed data":
            self._unknown.add(name)
        if block == "parameters":
            self.bounds[name] = dict(_BOUND.findall(declared["bounds"] or ""))

    def _observed(self, statements: list[_Statement]) -> set[str]:
        targets = (re.search(r"(\w+)(?:\[\w+\])? ?[~|]", statement.text) for statement in statements)
        return {found[1] for found in targets if found} - self._unknown

    @property
    def vectors(self) -> dict[str, str]:
        """What is worked out from columns for each row needs no index."""
        lengths = {name: ROW if length in self._rows else length for name, length in self._lengths.items()}
        return {
            name: length
            for name, length in lengths.items()
            if name in self.bounds or (name in self._unknown and length != ROW)
        }

    def flat(self, name: str) -> DraftLine:
        doubt = NO_COUNTERPART if self._has_unknowns(*self.bounds[name].values()) else ""
        return DraftLine(f"{name} ~ Flat({_keywords(self.bounds[name])})", name, doubt=doubt)

    def lines(self, statement: _Statement) -> list[DraftLine]:
        block, text, controls = statement
        declared = _DECLARATION.fullmatch(text)
        if block == "data" or (declared and not declared["value"]):
            return []
        if block == "generated quantities" and _SIMULATED.search(text):
            return [DraftLine(f"# Not needed here: {text}")]
        try:
            text = f"{declared['name']} = {declared['value']}" if declared else text
            if increment := _INCREMENT.fullmatch(text):
                text = increment.expand(r"\2 ~ \1(\3)")
            if block == "functions" or len(controls) > 1:
                raise UntranslatableError
            return [self._line(self._without_loop(text, controls[0]) if controls else text)]
        except UntranslatableError as error:
            return [DraftLine(" ".join([*controls, statement.text]), doubt=str(error))]

    def _without_loop(self, text: str, control: str) -> str:
        """A loop over whole vectors says the same without its counter, and one from a later row takes lags."""
        if not (loop := _LOOP.fullmatch(control)):
            raise UntranslatableError("For a choice, write where(condition, if true, if false).")
        counter, over_rows = loop["counter"], loop["last"] in self._rows
        target = re.match(rf"(\w+)\[{counter}\]", text)
        if ("~" in text and not target) or (target and self._lengths.get(target[1], loop["last"]) != loop["last"]):
            raise UntranslatableError(_ONCE_EACH)
        lag = re.compile(rf"(\w+)\[{counter} ?- ?(\d+)\]")
        lags = lag.findall(text)
        if any(name not in self._data for name, _ in lags):
            raise UntranslatableError(_IN_ORDER)
        if int(loop["first"]) != 1 + max((int(back) for _, back in lags), default=0):
            raise UntranslatableError(_ONCE_EACH)
        text = lag.sub(r"previous(\1, \2)", text).replace(f"[{counter}]", "")
        if not over_rows and (lags or re.search(rf"\b{counter}\b", text)):
            raise UntranslatableError
        skipped = int(loop["first"]) - 1  # our row counts only those that are used
        return re.sub(rf"\b{counter}\b", f"({ROW} + {skipped})" if skipped else ROW, text)

    def _line(self, text: str) -> DraftLine:
        if defined := _DEFINED.fullmatch(text):
            return DraftLine(f"{defined['name']} = {_formula(_parsed(defined['value']), self._data)}", defined["name"])
        found = _DISTRIBUTED.fullmatch(text)
        if found is None:
            raise UntranslatableError
        name, distribution = found["name"], distribution_of(found["call"], self._data)
        ends = zip(("lower", "upper"), (found["ends"] or ",").split(","), strict=True)
        truncation = {side: _formula(_parsed(end), self._data) for side, end in ends if end.strip()}
        bounds = self.bounds.get(name, {})
        if found["kind"] in _POSITIVE:
            implied = [("lower", "0"), ("upper", "1" if found["kind"] == "beta" else "")]
            bounds = {side: end for side, end in bounds.items() if (side, end) not in implied}
        doubt = ""
        if not bounds.items() <= truncation.items() and self._renormalises(distribution, bounds):
            doubt = "Here a prior is renormalised between its bounds, as with T[ , ] in Stan, which changes the model."
        if limits := _keywords(bounds | truncation):
            distribution = f"{distribution[:-1]}, {limits})"
        if name in self._unknown or not (self._data or self.bounds):
            return DraftLine(f"{name} ~ {distribution}", name if name in self._unknown else "", doubt=doubt)
        target = self._data.get(name, name)
        return DraftLine(f"{target} ~ {distribution}", observes=target)

    def _renormalises(self, distribution: str, bounds: dict[str, str]) -> bool:
        """Whether the share of the distribution that lies between the bounds depends on an unknown."""
        halved = list(bounds.values()) == ["0"] and _CENTRED_ON_ZERO.match(distribution)
        return not halved and self._has_unknowns(distribution, *bounds.values())

    def _has_unknowns(self, *texts: str) -> bool:
        return not self._unknown.isdisjoint(re.findall(r"\w+", " ".join(texts)))


def distribution_of(source: str, columns: dict[str, str] | None = None) -> str:
    """Such as "Normal(0, 5)" for "normal(0, 5)"."""
    match _parsed(source):
        case ast.Call(ast.Name(kind), arguments, []) if kind in _DISTRIBUTIONS:
            if _DISTRIBUTIONS[kind].count("{}") == len(arguments):
                return _DISTRIBUTIONS[kind].format(*(_formula(each, columns or {}) for each in arguments))
    raise UntranslatableError


def _formula(expression: ast.expr, columns: dict[str, str]) -> str:
    written = re.sub(r"previous\(([^(),]+), (\d+)\)", r"previous(\1, back=\2)", formula(expression, columns))
    return written.replace(", back=1)", ")")


def _keywords(bounds: dict[str, str]) -> str:
    return ", ".join(f"{side}={end}" for side, end in bounds.items())


def _parsed(source: str) -> ast.expr:
    if _WHOLE_DIVISION.search(source):
        raise UntranslatableError(
            "Stan drops the remainder when it divides whole numbers. Write the value that you mean."
        )
    source = re.sub(r"\.([*/^])", r"\1", source).replace("^", "**")
    try:
        tree = ast.parse(_KEYWORD.sub(r"\1__", source.strip()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UntranslatableError from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = node.id.removesuffix("__")
    return tree
