"""PyMC models in our notation. The text is read by Python's parser, and never run."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence

from engine.analyses.custom.foreign.drafts import SUMMARY, DraftLine, UntranslatableError, finished, whole_vectors
from engine.analyses.custom.foreign.expressions import formula
from engine.model.data import ROW
from engine.model.parser import quote_name
from engine.model.signatures import USAGES
from engine.tables.table import Table

MARK = re.compile(r"\b(?:pm|pymc3?)\.\w|^\s*import pymc")
# Our name, and PyMC's parameters in our order, each with its default.
_DISTRIBUTIONS: dict[str, tuple[str, dict[str, str]]] = {
    "Normal": ("Normal", {"mu": "0", "sigma": "1"}),
    "LogNormal": ("LogNormal", {"mu": "0", "sigma": "1"}),
    "HalfNormal": ("HalfNormal", {"sigma": "1"}),
    "StudentT": ("StudentT", {"nu": "", "mu": "0", "sigma": "1"}),
    "Cauchy": ("Cauchy", {"alpha": "", "beta": ""}),
    "HalfCauchy": ("HalfCauchy", {"beta": ""}),
    "Laplace": ("Laplace", {"mu": "", "b": ""}),
    "Exponential": ("Exponential", {"lam": "1"}),
    "Uniform": ("Uniform", {"lower": "0", "upper": "1"}),
    "DiscreteUniform": ("DiscreteUniform", {"lower": "", "upper": ""}),
    "Bernoulli": ("Bernoulli", {"p": ""}),
    "Binomial": ("Binomial", {"n": "", "p": ""}),
    "Poisson": ("Poisson", {"mu": ""}),
    "NegativeBinomial": ("NegativeBinomial", {"mu": "", "alpha": ""}),
    "Flat": ("Flat", {}),
} | {name: (name, {"alpha": "", "beta": ""}) for name in ("Beta", "Gamma", "InverseGamma", "Weibull")}
_SHAPES = ("dims", "shape", "size")
_CONTAINERS = ("Data", "MutableData", "ConstantData")
_IN_THE_MODEL = re.compile(r"\b(?:pm|pymc3?)\.(?!Model\b)[A-Z]")
_INFERENCE = re.compile(r"\b(?:(?:pm|pymc3?)\.(?:sample\w*|find_MAP|fit|NUTS|Metropolis|Slice)\(|az\.|plt\.)")
_MADE_UP = re.compile(r"\b(?:random|rng|linspace|arange)\b|(?:= |array\()\[")
_ONE_NAME = re.compile(r"[^\W\d]\w*|`[^`]+`|factorize\([^()]+\)")
_NOTEBOOK_LINE = re.compile(r"^[%!].*", re.MULTILINE)


def translate(text: str, table: Table | None) -> list[str]:
    """Nothing, if it is not whole Python."""
    reader = _Reader(table)
    try:
        statements = list(_statements(ast.parse(textwrap.dedent(_NOTEBOOK_LINE.sub("", text))).body))
        lines = [line for statement in _needed(statements, table) for line in reader.lines(statement)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return finished(lines, reader.lengths, table)


def _statements(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.With):
            yield from _statements(statement.body)
        elif not _INFERENCE.search(ast.unparse(statement)):
            yield statement


def _mentioned(statement: ast.stmt, context: type[ast.expr_context]) -> set[str]:
    """The names and the columns, as in df["x"], that it reads or that it sets."""
    found = set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, how) | ast.Attribute(_, name, how) | ast.Subscript(_, ast.Constant(str(name)), how):
                found |= {name} if isinstance(how, context) else set()
    return found


def _needed(statements: Sequence[ast.stmt], table: Table | None) -> list[ast.stmt]:
    """Those of the model, and what they rest on. The table stands in for data that are read, typed in or simulated."""
    columns = set() if table is None else set(table.names)
    wanted: set[str] = set()
    needed = []
    for statement in reversed(statements):
        source, made = ast.unparse(statement), _mentioned(statement, ast.Store)
        if not _IN_THE_MODEL.search(source):
            supplied = ".read_" in source or "DataFrame(" in source or (made <= columns and _MADE_UP.search(source))
            if supplied or not made & wanted:
                continue
        sizes = [node for node in ast.walk(statement) if isinstance(node, ast.keyword) and node.arg in _SHAPES]
        wanted = (wanted - made) | (_mentioned(statement, ast.Load) - {ast.unparse(size.value) for size in sizes})
        needed.append(statement)
    return needed[::-1]


class _Reader:
    def __init__(self, table: Table | None) -> None:
        self.lengths: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._all_rows = "" if table is None else str(table.rows)

    def lines(self, statement: ast.stmt) -> list[DraftLine]:
        name = ""
        try:
            match statement:
                case ast.Assign([ast.Name(name)], value):
                    return self._named(name, value)
                case ast.Assign([ast.Tuple([ast.Name(name), _])], ast.Call(ast.Attribute(_, "factorize")) as value):
                    return self._named(name, value)
                case ast.Expr(ast.Call(_, [ast.Constant(str(name)), *_]) as value):
                    aliases = dict(self._aliases)  # Python knows no such name, so it stands for nothing later
                    lines = self._named(quote_name(name), value)
                    self._aliases = aliases
                    return lines
            raise UntranslatableError
        except UntranslatableError as error:
            return [DraftLine(" ".join(ast.unparse(statement).split()), doubt=str(error))]

    def _named(self, name: str, value: ast.expr) -> list[DraftLine]:
        match value:
            case ast.Call(ast.Attribute(_, kind), [_, inner]) if kind in (*_CONTAINERS, "Deterministic"):
                return self._defined(name, inner)
            case ast.Call(ast.Attribute(_, kind), [_, *arguments], keywords) if kind in _DISTRIBUTIONS:
                return self._distributed(name, kind, arguments, {each.arg or "": each.value for each in keywords})
            case _ if _IN_THE_MODEL.search(ast.unparse(value)):
                raise UntranslatableError
        return self._defined(name, value)

    def _defined(self, name: str, value: ast.expr) -> list[DraftLine]:
        written = formula(value, self._aliases)
        if _ONE_NAME.fullmatch(written):
            self._aliases[name] = written
            return []
        self._aliases.pop(name, None)
        self._inherit(name, written)
        return [DraftLine(f"{name} = {written}", name)]

    def _inherit(self, name: str, written: str) -> None:
        if vectors := whole_vectors(SUMMARY.sub("", written), self.lengths):
            self.lengths.setdefault(name, self.lengths[vectors[0]])

    def _distributed(
        self, name: str, kind: str, arguments: list[ast.expr], given: dict[str, ast.expr]
    ) -> list[DraftLine]:
        shapes = [given.pop(key) for key in _SHAPES if key in given]
        observed = given.pop("observed", None)
        keywords = {key: formula(value, self._aliases) for key, value in given.items() if key != "initval"}
        distribution = _distribution(kind, [formula(each, self._aliases) for each in arguments], keywords)
        if observed is not None:
            self._rows_have(shapes, distribution)
            defined = self._defined(name, observed)
            target = name if defined else self._aliases[name]
            return [*defined, DraftLine(f"{target} ~ {distribution}", observes=target)]
        if shapes and (length := _length(shapes[0])) not in ("1", ""):
            self.lengths[name] = ROW if length == self._all_rows else length
        self._aliases.pop(name, None)
        self._inherit(name, distribution)
        return [DraftLine(f"{name} ~ {distribution}", name)]

    def _rows_have(self, shapes: list[ast.expr], distribution: str) -> None:
        """Python combines vectors member by member, so one that meets the data whole is as long as they are."""
        vectors = whole_vectors(SUMMARY.sub("", distribution), self.lengths)
        alike = {*map(_length, shapes), *(self.lengths[name] for name in vectors)}
        self.lengths |= {name: ROW for name, length in self.lengths.items() if length in alike and not length.isdigit()}


def _length(shape: ast.expr) -> str:
    sides = shape.elts if isinstance(shape, ast.Tuple | ast.List) else [shape]
    if len(sides) > 1:
        raise UntranslatableError("Here an unknown runs over one column at most.")
    return "".join(map(ast.unparse, sides))


def _distribution(kind: str, arguments: list[str], given: dict[str, str]) -> str:
    ours, defaults = _DISTRIBUTIONS[kind]
    if "sd" in given:
        given["sigma"] = given.pop("sd")
    if "tau" in given:
        given["sigma"] = f"1 / sqrt({given.pop('tau')})"
    if "logit_p" in given:
        given["p"] = f"invlogit({given.pop('logit_p')})"
    parameters = defaults | dict(zip(defaults, arguments, strict=False)) | given
    if parameters.keys() != defaults.keys() or len(arguments) > len(defaults) or not all(parameters.values()):
        raise UntranslatableError(f"Here it is written {USAGES[ours]}.")
    return f"{ours}({', '.join(parameters.values())})"
