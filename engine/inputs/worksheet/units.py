"""Whether a formula gives money, a percentage or a plain number."""

from collections.abc import Collection, Mapping

from engine.formulas.syntax import Binary, Call, Expression, Name, Unary, names_in, walk
from engine.inputs.worksheet.editing import label_of
from engine.wording.amounts import currency_in
from engine.wording.chances import quoted
from engine.wording.numbers import LIFT, PLAIN, Unit

_KEEP_THEIR_UNIT = ("min", "max", "abs", "mean", "sum", "sd")


def stated_unit(words: str, otherwise: Unit) -> Unit:
    """Words such as "£ a year" or "% of sales" say how a row is written."""
    if words.lstrip().startswith("%"):
        return otherwise if otherwise.percent else LIFT
    return Unit(currency=currency) if (currency := currency_in(words)) else otherwise


def unit_of(formula: Expression, units: Mapping[str, Unit]) -> Unit:
    match formula:
        case Name(name):
            return units.get(name, PLAIN)
        case Unary(_, operand):
            return _alike((operand,), units)
        case Binary("+" | "-", left, right) | Call("where", (_, left, right)):
            return _alike((left, right), units)
        case Call(name, arguments) if name in _KEEP_THEIR_UNIT:
            return _alike(arguments, units)
        case Binary("*", left, right):
            return _alike((left, right), units)
        case Binary("/", left, right):
            above, below = unit_of(left, units), unit_of(right, units)
            if below.currency or (above.percent and names_in(right)):
                return PLAIN
            return Unit(currency=above.currency) if not above.percent else LIFT
    return PLAIN


def _alike(parts: tuple[Expression, ...], units: Mapping[str, Unit]) -> Unit:
    """Money if any part is, and a percentage if all that are more than bare numbers are."""
    found = [unit_of(part, units) for part in parts]
    if currency := next((unit.currency for unit in found if unit.currency), ""):
        return Unit(currency=currency)
    others = (part for part, unit in zip(parts, found, strict=True) if not unit.percent)
    return LIFT if any(unit.percent for unit in found) and not any(map(names_in, others)) else PLAIN


def clash_in(formula: Expression, units: Mapping[str, Unit], inputs: Collection[str]) -> str:
    """What is wrong with a sum of unlike units. A product may be an exchange, so only `inputs` prove a currency."""
    for part in walk(formula):
        if not (isinstance(part, Binary) and part.operator in ("+", "-")):
            continue
        terms = _terms(part)
        named = [term.name for term in terms if isinstance(term, Name) and term.name in inputs]
        currencies = sorted({units[name].currency for name in named} - {""})
        if len(currencies) > 1:
            return f"adds {' to '.join(currencies[:2])} as if they were the same. Convert one of them first."
        shares = [quoted(label_of(name)) for name in named if units[name].percent]
        if shares and any(unit_of(term, units).currency for term in terms):
            return f"treats the percentage {shares[0]} as money. Multiply it by the amount that it is a share of."
    return ""


def _terms(formula: Expression) -> list[Expression]:
    match formula:
        case Binary("+" | "-", left, right):
            return [*_terms(left), *_terms(right)]
    return [formula]
