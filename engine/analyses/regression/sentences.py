"""A regression's effects, in sentences and key figures."""

from collections.abc import Iterable, Sequence

from engine.bases.glm.curve import mean_name
from engine.bases.glm.families import LOGIT
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.predictors import Term
from engine.beliefs.sampled import Sampled
from engine.contract.claims import Claim
from engine.contract.finding import KeyFigure
from engine.contract.posterior import Quantity
from engine.formulas.keys import Key
from engine.views.summary import Central, Summary, key_figure
from engine.wording.amounts import amount, priced
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT


def by_strength(fitted: Fitted) -> list[Term]:
    """The surest first."""
    slopes = {term: fitted.run.draws(term.slope) for term in fitted.design.terms}
    return sorted(slopes, key=lambda term: -abs(slopes[term].mean()) / (slopes[term].std() or 1))


def _is_clear(fitted: Fitted, term: Term) -> bool:
    return abs(2 * fitted.chance_positive(term) - 1) >= fitted.interval


def claims(fitted: Fitted, ranked: Sequence[Term]) -> list[Claim]:
    sources = dict.fromkeys(term.source for term in ranked if _is_clear(fitted, term))
    return [Claim("link", (source,)) for source in sources]


def typical_outcome(fitted: Fitted) -> Summary:
    label, unit = mean_name(fitted.design)
    means = fitted.mean(fitted.run.draws(fitted.problem.level))
    return Central(Quantity(label if unit is PERCENT else f"Average {label}", Sampled(means), unit), fitted.interval)


def _statement(fitted: Fitted, term: Term) -> str:
    outcome = fitted.design.outcome
    change = fitted.change(term)
    clause = term.factors[0].clause
    if outcome.family.link.ratio:
        subject = (
            f"The odds of {outcome.name} are" if outcome.family.link is LOGIT else f"The rate of {outcome.name} is"
        )
        return f"{subject} multiplied by {change.about} {clause}, {change.likely}."
    falls = change.median < 0
    size = Central(Quantity("", Sampled(fitted.run.draws(term.slope) * term.step * (-1) ** falls)), fitted.interval)
    about = amount(size.about, outcome.column.unit)
    likely = priced(size.likely, outcome.column.unit)
    return f"{outcome.name} is {about} {'lower' if falls else 'higher'} {clause}, {likely}."


def _where(fitted: Fitted, lead: Term) -> str:
    """An effect that interacts holds only at one value of its partners."""
    own = lead.factors[0]
    partners = dict.fromkeys(f.predictor for term in fitted.design.terms if own in term.factors for f in term.factors)
    places = [
        f"{quoted(each.title)} is {each.choices[0] if each.choices else 'average'}"
        for each in partners
        if each is not own.predictor
    ]
    return f"That is where {listed(places)}." if places else ""


def _naming(words: str, terms: Iterable[Term]) -> str:
    sources = [shortened(source, 40) for source in dict.fromkeys(term.title for term in terms)]
    return f"{words}: {listed(sources, 4)}." if sources else ""


def sentences(fitted: Fitted, ranked: Sequence[Term]) -> tuple[str, str]:
    if not ranked:
        typical = typical_outcome(fitted)
        return f"{typical.quantity.label} is {typical.about}, {typical.likely}.", ""
    design = fitted.design
    clear = [term for term in ranked if _is_clear(fitted, term)]
    if lead := next((term for term in clear if len(term.factors) == 1), None):
        headline = _statement(fitted, lead)
        others = (term for term in clear if term.source != lead.source)
        detail = [_where(fitted, lead), _naming("Also clearly linked", others)]
    else:
        headline = f"No predictor{' by itself' if clear else ''} is clearly linked with {design.outcome.name}."
        detail = [_naming("Clearly linked", clear)]
    if sure := {claim.labels[0] for claim in claims(fitted, ranked)}:
        detail.append(_naming("Unclear", (term for term in ranked if term.source not in sure)))
    else:
        detail.append("There may still be links that more rows would show.")
    if len(design.predictors) > 1:
        detail.append("Each effect holds the other predictors fixed.")
    if sure:
        detail.append("A link need not be a cause.")
    return headline, " ".join(filter(None, detail))


def key_figures(fitted: Fitted, ranked: Sequence[Term]) -> list[KeyFigure]:
    link = fitted.design.outcome.family.link
    spreads = [key for key in (Key("group_sd"), Key("sd")) if key in fitted.quantities]
    tip = f"The {link.ratio or 'difference in the outcome'} for this change."
    figures = [key_figure(fitted.change(term), tip) for term in ranked[: max(3 - len(spreads), 1)]]
    figures = [
        each._replace(label=f"{capitalised(link.ratio)}, {each.label}") if link.ratio else each for each in figures
    ]
    figures += [
        key_figure(Summary(fitted.quantities[key], fitted.interval), "A standard deviation.") for key in spreads
    ]
    return figures if ranked else [key_figure(typical_outcome(fitted)), *figures]
