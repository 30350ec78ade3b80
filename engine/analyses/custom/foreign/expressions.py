"""Arithmetic in Python's or Stan's spelling, put into ours. It is read by Python's parser, and never run."""

import ast
from collections.abc import Mapping

from engine.analyses.custom.foreign.drafts import UntranslatableError, column

_RENAMED = {"sigmoid": "invlogit", "expit": "invlogit", "inv_logit": "invlogit", "switch": "where", "std": "sd"}
_RENAMED |= {"maximum": "max", "fmax": "max", "minimum": "min", "fmin": "min", "fabs": "abs", "lgamma": "log_gamma"}
_RENAMED |= {"Phi": "normal_cdf", "invprobit": "normal_cdf"}
_POWERS = {"square": 2, "sqr": 2, "inv": -1}
_SUMMARIES = ("mean", "std", "sum", "min", "max")
_MODULES = ("pm", "pymc", "pymc3", "np", "numpy", "pt", "at", "tt", "math", "pd", "scipy", "special")
_SAME_VALUES = ("values", "to_numpy", "to_vector", "asarray")
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)


def formula(expression: ast.expr, aliases: Mapping[str, str]) -> str:
    """`aliases` are names that stand for a column."""
    return ast.unparse(_ours(expression, aliases)).replace(" ** ", "^")


def _ours(node: ast.expr, aliases: Mapping[str, str]) -> ast.expr:
    match node:
        case ast.Name(name):
            return ast.Name(aliases.get(name, name))
        case ast.Constant(int() | float() | str()):
            return node
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return ast.UnaryOp(sign, _ours(operand, aliases))
        case ast.BinOp(left, operator, right) if isinstance(operator, _OPERATORS):
            return ast.BinOp(_ours(left, aliases), operator, _ours(right, aliases))
        case ast.Compare(left, [comparison], [right]):
            return ast.Compare(_ours(left, aliases), [comparison], [_ours(right, aliases)])
        case ast.Subscript(_, ast.Constant(str(name))):
            return ast.Name(column(name))
        case ast.Subscript(vector, index):
            return ast.Subscript(_ours(vector, aliases), _index(index, aliases))
        case ast.Attribute(owner, name) if name in _SAME_VALUES:
            return _ours(owner, aliases)
        case ast.Attribute(ast.Name(owner), name):
            return ast.Name(name if owner in _MODULES else column(name))
        case ast.Call(ast.Name(name), arguments, []):
            return _call(name, [_ours(each, aliases) for each in arguments])
        case ast.Call(ast.Attribute(owner, name), arguments, []):
            is_method = ast.unparse(owner).split(".")[0] not in _MODULES
            arguments = [owner, *arguments] if is_method else arguments
            if name not in _SUMMARIES or len(arguments) == 1:  # a second value would be an axis
                return _call(name, [_ours(each, aliases) for each in arguments])
    raise UntranslatableError


def _index(node: ast.expr, aliases: Mapping[str, str]) -> ast.expr:
    """The codes of a column's labels index a vector as the labels do."""
    while isinstance(node, ast.Attribute) and node.attr in ("codes", "cat", "values"):
        node = node.value
    index = ast.unparse(_ours(node, aliases))
    if index.startswith("factorize("):
        return ast.Name(index.removeprefix("factorize(").removesuffix(")"))
    return ast.Name(index)


def _call(name: str, arguments: list[ast.expr]) -> ast.expr:
    match arguments:
        case [value] if name in _SAME_VALUES:
            return value
        case [value] if name in _POWERS:
            return ast.BinOp(value, ast.Pow(), ast.Constant(_POWERS[name]))
        case [value, power] if name in ("pow", "power"):
            return ast.BinOp(value, ast.Pow(), power)
    return ast.Call(ast.Name(_RENAMED.get(name, name)), arguments, [])
