"""PyMC models in our notation. The text is read by Python's parser, and never run."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence

from engine.analyses.custom.foreign.vectors import indexed
from engine.model.parser import quote_name
from engine.tables.table import Table

MARK = re.compile(r"\b(?:pm|pymc3?)\.\w|^\s*import pymc")
_GENERAL = ["mu ~ Normal(0, 10)", "sigma ~ HalfNormal(5)", "y ~ Normal(mu, sigma)"]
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
_FUNCTIONS = {"sigmoid": "invlogit", "expit": "invlogit", "switch": "where", "std": "sd"}
_FUNCTIONS |= {"maximum": "max", "minimum": "min"}
_MODULES = ("pm", "pymc", "pymc3", "np", "numpy", "pt", "math")
_NOT_THE_MODEL = re.compile(r"\b(?:sample\w*|find_MAP|read_csv|az|arviz|plt|print)[.(]")


def translate(text: str, table: Table | None) -> list[str]:
    lengths: dict[str, str] = {}
    try:
        lines = [_line(statement, lengths) for statement in _statements(ast.parse(textwrap.dedent(text)).body)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _GENERAL
    return indexed(lines, lengths) or _GENERAL


def _statements(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.With):
            yield from _statements(statement.body)
        elif not isinstance(statement, ast.Import | ast.ImportFrom) and not _NOT_THE_MODEL.search(
            ast.unparse(statement)
        ):
            yield statement


def _line(statement: ast.stmt, lengths: dict[str, str]) -> str:
    """`lengths` gains the shape of each vector."""
    as_written = ast.unparse(statement)
    match statement:
        case ast.Assign([ast.Name(name)], value):
            pass
        case ast.Expr(ast.Call(_, [ast.Constant(str(name)), *_]) as value):
            pass
        case _:
            return as_written
    if not (isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute) and value.args):
        return f"{quote_name(name)} = {_formula(value)}"
    kind = value.func.attr
    given = {keyword.arg or "": _formula(keyword.value) for keyword in value.keywords}
    arguments = [_formula(argument) for argument in value.args[1:]]
    if kind not in (*_DISTRIBUTIONS, "Deterministic"):
        return f"{quote_name(name)} = {_formula(value)}"
    shapes = [given.pop(key) for key in ("dims", "shape", "size") if key in given]
    if shapes and "observed" not in given:
        lengths[name] = shapes[0]
    if kind == "Deterministic":
        return f"{quote_name(name)} = {arguments[0]}" if arguments else as_written
    target = given.pop("observed", quote_name(name))
    distribution = _distribution(kind, arguments, given)
    return f"{target} ~ {distribution}" if distribution else as_written


def _distribution(kind: str, arguments: list[str], given: dict[str, str]) -> str | None:
    """None if it is given a parameter that ours does not have, such as a precision."""
    ours, defaults = _DISTRIBUTIONS[kind]
    given.pop("initval", None)
    if "sd" in given:
        given["sigma"] = given.pop("sd")
    if "logit_p" in given:
        given["p"] = f"invlogit({given.pop('logit_p')})"
    parameters = defaults | dict(zip(defaults, arguments, strict=False)) | given
    if parameters.keys() != defaults.keys() or len(arguments) > len(defaults) or not all(parameters.values()):
        return None
    return f"{ours}({', '.join(parameters.values())})"


class _InOurWords(ast.NodeTransformer):
    """Columns lose their table, as in df["x"].values, and functions their module."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            return ast.Name(quote_name(node.slice.value))
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return self.visit(node.value) if node.attr == "values" else ast.Name(node.attr)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not isinstance(node.func, ast.Attribute):
            return self.generic_visit(node)
        owner, name = node.func.value, node.func.attr
        if name == "to_numpy":
            return self.visit(owner)
        is_method = ast.unparse(owner).split(".")[0] not in _MODULES
        arguments = [self.visit(part) for part in ([owner] if is_method else []) + node.args]
        return ast.Call(ast.Name(_FUNCTIONS.get(name, name)), arguments, node.keywords)


def _formula(expression: ast.expr) -> str:
    return ast.unparse(_InOurWords().visit(expression)).replace(" ** ", "^")
