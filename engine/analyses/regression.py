"""How an outcome goes with other columns, perhaps within groups."""

from collections.abc import Mapping, Sequence
from functools import partial

from engine.analyses.contract.checks import CHECK_SETTINGS
from engine.analyses.contract.finding import Finding, KeyFigure, Page, Picks, Quantity, View
from engine.analyses.contract.inputs import Card, Input, SettingsInput
from engine.analyses.contract.observations import Layout, ObservationsInput, Role
from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.settings import INTERVAL
from engine.analyses.guided.base import Central, Guided, TicksInput, key_figure, method_card
from engine.analyses.guided.cautions import cautions
from engine.analyses.guided.curve import curve_page, data_preview, mean_name
from engine.analyses.guided.design import VARYING, chosen_names, design_of
from engine.analyses.guided.families import FAMILY, LOGIT
from engine.analyses.guided.fitted import Fitted, unaided_estimates
from engine.analyses.guided.forest import forest_page
from engine.analyses.guided.groups import groups_page
from engine.analyses.guided.linear import GROUP_SD, PRIOR_KEYS, Linear, Writer, slots, varying_slot
from engine.analyses.guided.outcome import SUCCESS, likely_family, outcome_roles, read_outcome
from engine.analyses.guided.predictors import INTERACTIONS, Term, pair_names
from engine.analyses.guided.priors import priors_card
from engine.analyses.guided.script import roles_of
from engine.analyses.guided.what_if import WHAT_IF, WhatIf, what_if_input
from engine.analyses.views.density import density_panel
from engine.analyses.views.summary import Summary
from engine.beliefs.sampled import Sampled
from engine.figures.figure import Figure
from engine.mcmc.snapshot import Snapshot
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import ROW, Noun, capitalised, listed
from engine.wording.numbers import PERCENT

_PREDICTORS = Role("predictors", "Predictors", ("number", "yes_no", "text"), several=True)
_GROUP = Role("group", "Group", ("text",), optional=True)
_GROUPS = Noun("group", "groups")
_MOST_PAIRED = 25  # predictors whose interactions are offered


class Regression(Guided[Linear]):
    title = "Regression"
    question = "What drives an outcome?"
    icon = "chart-scatter-plot"
    roles = ("outcome", "predictors", "group", "trials", "exposure")
    priors = (*PRIOR_KEYS, "group_sd", "group_sd[]")
    settings = (FAMILY, SUCCESS, INTERACTIONS, VARYING, WHAT_IF, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names, grouped = chosen_names(recipe, "predictors"), bool(chosen_names(recipe, "group"))
        pairs, varying = INTERACTIONS.read(recipe) or (), VARYING.read(recipe) or ()
        shape: list[Input] = [SettingsInput([FAMILY])]
        shape += [TicksInput(INTERACTIONS, pair_names(names[:_MOST_PAIRED]))] * (len(names) > 1 or bool(pairs))
        shape += [TicksInput(VARYING, names)] * bool((grouped and names) or varying)
        listed_slots = slots(recipe, likely_family(recipe), [*names, *(pair.replace(" × ", ":") for pair in pairs)])
        listed_slots += [GROUP_SD, *map(varying_slot, varying)] * grouped
        layout = Layout("One row for each observation", [*outcome_roles(recipe), _PREDICTORS, _GROUP])
        return [
            Card("Observations", [ObservationsInput(layouts=[layout])]),
            Card("Model", shape),
            priors_card(recipe, listed_slots),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> Linear:
        roles = roles_of(recipe)
        outcome, group = read_outcome(recipe, roles), roles.column("group") if roles.has("group") else None
        if "group" not in recipe.columns and group in (outcome.column, *roles.columns("predictors")):
            group = None  # it only happens to have that name
        pairs, varying = INTERACTIONS.read(recipe) or (), VARYING.read(recipe) or ()
        return Writer(recipe, roles, design_of(roles, outcome, "predictors", (), pairs, group, varying)).finish()

    def unaided(self, problem: Linear, run: Snapshot) -> Mapping[str, tuple[float, float]]:
        return unaided_estimates(problem, run)

    def describe(self, recipe: Recipe, problem: Linear, run: Snapshot) -> Finding:
        fitted, design = Fitted(problem, run, INTERVAL.read(recipe)), problem.design
        ranked, what_if = _by_strength(fitted), WhatIf(recipe, fitted, what_if_input(design))
        views = [View("Effects", partial(_effects, fitted))]
        if ranked:
            along = [term.factors[0].predictor for term in ranked]
            first = next((each for each in along if each.continuous), along[0])
            views.append(View("Fitted curve", partial(curve_page, fitted, first)))
        views += [View("Groups", partial(groups_page, fitted))] * (design.groups is not None)
        headline, detail = _sentences(fitted, ranked)
        return Finding(
            headline,
            detail,
            _key_figures(fitted, ranked),
            [*views, what_if.view()],
            cautions(recipe, fitted),
            quantities=fitted.quantities,
            values=what_if.values,
            preview=partial(data_preview, design),
            model=_method(fitted),
            data=f"{ROW.counted(len(design.rows.used))} of {design.outcome.column.name}",
        )


def _by_strength(fitted: Fitted) -> list[Term]:
    """The surest first."""
    slopes = {term: fitted.run.draws(term.slope) for term in fitted.design.terms}
    return sorted(slopes, key=lambda term: -abs(slopes[term].mean()) / (slopes[term].std() or 1))


def _is_clear(fitted: Fitted, term: Term) -> bool:
    return abs(2 * fitted.chance_positive(term) - 1) >= fitted.interval


def _typical(fitted: Fitted) -> Summary:
    label, unit = mean_name(fitted.design)
    means = fitted.mean(fitted.run.draws(fitted.problem.level))
    return Central(Quantity(label if unit is PERCENT else f"Average {label}", Sampled(means), unit), fitted.interval)


def _statement(fitted: Fitted, term: Term) -> str:
    outcome, change, clause = fitted.design.outcome, fitted.change(term), term.factors[0].clause
    if outcome.family.link.ratio:
        subject = (
            f"The odds of {outcome.name} are" if outcome.family.link is LOGIT else f"The rate of {outcome.name} is"
        )
        return f"{subject} multiplied by {change.about} {clause}, {change.likely}."
    falls = change.median < 0
    size = Central(Quantity("", Sampled(fitted.run.draws(term.slope) * term.step * (-1) ** falls)), fitted.interval)
    return f"{outcome.name} is {size.about} {'lower' if falls else 'higher'} {clause}, {size.likely}."


def _sentences(fitted: Fitted, ranked: Sequence[Term]) -> tuple[str, str]:
    design, detail = fitted.design, []
    clear = [term for term in ranked if _is_clear(fitted, term)]
    lead = next((term for term in clear if len(term.factors) == 1), None)
    partners = [
        f for term in ranked for f in term.factors if lead and len(term.factors) > 1 and lead.factors[0] in term.factors
    ]
    if lead is not None:
        headline = _statement(fitted, lead)
        held = {each.predictor for each in partners} - {lead.factors[0].predictor}
        where = [
            f"{quoted(p.name)} is {p.choices[0] if p.choices else 'average'}" for p in design.predictors if p in held
        ]
        detail += [f"That is where {listed(where)}."] * bool(where)
    elif ranked:
        alone = " by itself" * bool(clear)
        headline = f"No predictor{alone} is clearly linked with {design.outcome.name}."
    else:
        headline = f"{_typical(fitted).quantity.label} is {_typical(fitted).about}, {_typical(fitted).likely}."
    sure = dict.fromkeys(term.source for term in ([lead] if lead else []) + clear)
    unsure = dict.fromkeys(term.source for term in ranked if term.source not in sure)
    for words, sources in (
        ("Also clearly linked" if lead else "Clearly linked", list(sure)[bool(lead) :]),
        ("Unclear", unsure),
    ):
        detail += [f"{words}: {listed([shortened(source, 40) for source in sources], 4)}."] * bool(sources and clear)
    if ranked:
        detail.append(
            "Each effect holds the other predictors fixed. " * (len(design.predictors) > 1)
            + "A link need not be a cause."
        )
    return headline, " ".join(detail)


def _key_figures(fitted: Fitted, ranked: Sequence[Term]) -> list[KeyFigure]:
    link, spreads = (
        fitted.design.outcome.family.link,
        [name for name in ("group_sd", "sd") if name in fitted.quantities],
    )
    tip = f"The {link.ratio or 'difference in the outcome'} for this change."
    figures = [key_figure(fitted.change(term), tip) for term in ranked[: max(3 - len(spreads), 1)]]
    figures = [
        each._replace(label=f"{capitalised(link.ratio)}, {each.label}") if link.ratio else each for each in figures
    ]
    figures += [
        key_figure(Summary(fitted.quantities[name], fitted.interval), "A standard deviation.") for name in spreads
    ]
    return figures if ranked else [key_figure(_typical(fitted)), *figures]


def _effects(fitted: Fitted, picks: Picks) -> Page:
    design, level = fitted.design, PERCENT.exact(fitted.interval)
    if not design.terms:
        caption, typical = "Choose predictors to see what the outcome goes with.", _typical(fitted)
        return Page(Figure([density_panel(typical, typical.quantity.label)], caption), caption=caption)
    ratio, name = design.outcome.family.link.ratio, shortened(design.outcome.success or design.outcome.column.name, 40)
    caption = f"The effect of each change, with its central {level} interval. A hollow dot may be no effect at all."
    if any(len(term.factors) > 1 for term in design.terms):
        caption += " A pair shows how much one's effect changes with the other."
    label = f"{capitalised(ratio)} of {name}" if ratio else f"Difference in {name}"
    return forest_page([*map(fitted.change, design.terms)], label, 1 if ratio else 0, caption, picks)


def _method(fitted: Fitted) -> str:
    design, groups = fitted.design, fitted.design.groups
    sources = list(dict.fromkeys(term.source for term in design.terms))
    text = f"{design.outcome.family.method} of {design.outcome.success or design.outcome.column.name}"
    text += f" on {listed(sources, 30)}" * bool(sources)
    if groups is not None:
        slopes = f" and slopes of {listed([each.name for each in groups.varying])}" * bool(groups.varying)
        text += (
            f", with varying intercepts{slopes} for {_GROUPS.counted(len(groups.labels.names))} of {groups.column.name}"
        )
    return text


ANALYSIS = Regression()
