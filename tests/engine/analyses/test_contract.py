"""What every analysis promises. A new one is held to it through its starter and its examples, with no change here."""

import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.contract.claims import Claim
from engine.errors import InputError
from engine.formulas.keys import Key
from engine.inputs.actions import written_name
from engine.project.examples import example, example_names, starter
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.running.catalogue import analysis_named, analysis_names

pytestmark = pytest.mark.usefixtures("kernels")

AS_MODEL, AS_PRIOR, LOOSEN = "Open as model", "Use this posterior as the prior", "Loosen the prior"
JSON_KEYS = {
    "method",
    "rows_used",
    "rows_skipped",
    "quantities",
    "values",
    "claims",
    "allowed_for",
    "summary",
    "warnings",
}
QUANTITY_KEYS = {"mean", "sd", "median", "q05", "q95", "eti", "hdi"}
LEVELS = np.array([0.1, 0.5, 0.9])
EXAMPLES = {
    analysis: [name for name in example_names() if example(name).analysis == analysis] for analysis in analysis_names()
}
AVERAGED = {"tracking", "impact", "changepoint"}  # over structures, which the model language cannot write
WITH_MODELS = [analysis for analysis in analysis_names() if analysis_named(analysis).writes_model]
# Priors that are not on one number: one that suits the first example, and one that does not.
OTHER_PRIORS = {"categories": ("shares", "Dirichlet(2)", {str(face): 500 if face == 1 else 5 for face in range(1, 7)})}
WITH_PRIORS = [analysis for analysis in analysis_names() if analysis_named(analysis).priors]
WITH_RANGES = [analysis for analysis in WITH_PRIORS if analysis not in OTHER_PRIORS]
every_analysis = pytest.mark.parametrize("analysis", analysis_names())


@cache
def found(name):
    return compute(example(name))


def writable(recipe):
    """Of the two models of a change point, only the textbook one can be written."""
    textbook = {"assumptions": "textbook", "dispersion": "auto"} if recipe.analysis in AVERAGED else {}
    return replace(recipe, options={**recipe.options, **textbook})


def offers(finding):
    return {offer.label: offer for offer in finding.offers}


def conflicts(finding):
    return [notice for notice in finding.warnings if "contradict" in notice.text]


def accepts(recipe, key, belief):
    """Some priors apply only under other options."""
    low, high = belief.eti(0.9)
    try:
        analysis_named(recipe.analysis).check(recipe.with_value("priors", key, {"low": low, "high": high}))
    except InputError:
        return False
    return True


@cache
def subject(analysis):
    """The first example, and of its priors that are named after a quantity, the one whose belief lies clearest of 0."""
    name = EXAMPLES[analysis][0]
    beliefs = {key.name: quantity.belief for key, quantity in reversed(found(name).posterior.marginals.items())}
    for key in sorted(beliefs, key=lambda key: np.ptp(beliefs[key].eti(0.5)) / abs(beliefs[key].median)):
        if key in analysis_named(analysis).priors and accepts(example(name), key, beliefs[key]):
            return example(name), key, beliefs[key]
    raise AssertionError("No prior is named after a quantity. Add the analysis to OTHER_PRIORS.")


def agreeing_and_contrary(analysis):
    if analysis in OTHER_PRIORS:
        return example(EXAMPLES[analysis][0]), *OTHER_PRIORS[analysis]
    recipe, key, belief = subject(analysis)
    middle = float(belief.median)
    low, high = sorted([middle / 3, min(3 * middle, (middle + belief.support[1]) / 2)])
    near, far = sorted([middle / 40, middle / 20])
    return recipe, key, {"low": low, "high": high}, {"low": near, "high": far}


@every_analysis
def test_its_starter_gives_a_finding_or_says_what_is_missing(analysis):
    recipe = starter(analysis)
    assert recipe.analysis == analysis and analysis_named(analysis).cards(recipe) and EXAMPLES[analysis]
    try:
        finding = compute(recipe)
    except InputError as error:
        assert error.field and error.message.endswith(".")
    else:
        assert finding.headline and not finding.claims and not conflicts(finding)


@every_analysis
def test_its_json_has_the_same_keys(analysis):
    for name in EXAMPLES[analysis]:
        finding = found(name)
        result = json.loads(json.dumps(result_object(finding), allow_nan=False))
        assert set(result) == JSON_KEYS | ({"converged", "divergences"} if finding.sampling else set())
        assert all(set(fields) >= QUANTITY_KEYS for fields in result["quantities"].values())
        assert all(type(key) is Key for key in (*finding.posterior.marginals, *finding.values()))
        assert all(type(claim) is Claim for claim in finding.claims)
        assert len(result["values"]) == len(finding.values())


@every_analysis
def test_it_offers_its_model_unless_it_is_one_averages_over_many_or_has_no_unknown_numbers(analysis):
    for name in EXAMPLES[analysis]:
        finding = found(name)
        written = analysis != "custom" and analysis not in AVERAGED
        assert (AS_MODEL in offers(finding)) == (bool(finding.posterior.marginals) and written)


@every_analysis
def test_a_posterior_is_carried_on_with_the_question_and_without_the_data(analysis):
    for name in EXAMPLES[analysis]:
        recipe = replace(example(name), notes="About these data", actions={"Wait": 0})
        if AS_PRIOR not in offers(found(name)):
            continue
        before = compute(recipe.with_value("options", "interval", 0.8))
        onward = offers(before)[AS_PRIOR].recipe()
        assert (onward.analysis, onward.words, onward.actions) == (analysis, recipe.words, recipe.actions)
        assert onward.id != recipe.id and onward.data is None and not onward.notes and not onward.columns
        after = compute(onward)
        assert after.interval == 0.8 and AS_PRIOR not in offers(after)
        if before.posterior.outcomes:
            assert after.posterior.outcomes.chances == pytest.approx(before.posterior.outcomes.chances)
        else:
            key, (_, belief, _) = next(iter(before.posterior.marginals.items()))
            assert after.posterior.marginals[key].belief.median == pytest.approx(belief.median, abs=0.1 * belief.sd)


def modelled(posterior):
    return {key: quantity for key, quantity in posterior.marginals.items() if key not in posterior.for_links}


@pytest.mark.parametrize("name", [name for analysis in WITH_MODELS for name in EXAMPLES[analysis]])
def test_it_opens_as_a_model_with_the_same_answer_settings_and_payoffs(name):
    if not (quantities := modelled(found(name).posterior)):
        pytest.skip("It has no unknown numbers.")
    settings = {"interval": 0.8, "chains": 3, "draws": 2000, "seed": 7}
    actions = {"Simple": {"gain": 2}, "Formula": f"{written_name(str(list(quantities)[-1]))} > 0"}
    recipe = writable(replace(example(name), options={**example(name).options, **settings}, actions=actions))
    guided = compute(recipe)
    model = offers(guided)[AS_MODEL].recipe()
    opened = compute(model)
    assert model.analysis == "custom" and model.id != recipe.id and settings.items() <= model.options.items()
    assert opened.sampling.converged and not conflicts(opened)
    for key, (_, belief, _) in modelled(guided.posterior).items():
        runs = [run for run in (opened.sampling, guided.sampling) if run is not None]
        # Antithetic chains have a bulk ESS far above their draws, which says little of the error of a tail's share.
        checked = [run.diagnostics(str(key)) for run in runs]
        error = math.sqrt(sum(0.25 / min(each.ess_bulk or math.inf, each.ess_tail or math.inf) for each in checked))
        at = belief.quantile(LEVELS)
        assert opened.posterior.named[str(key)].belief.cdf(at) == pytest.approx(belief.cdf(at), abs=4.5 * error), key
    spread = next(iter(quantities.values())).belief.sd
    for action, tolerance in (("Simple", 0.3 * spread), ("Formula", 0.05)):
        key = Key.of("expected_payoff", action)
        assert opened.values()[key] == pytest.approx(guided.values()[key], abs=tolerance)
    for view in opened.views:
        if view.name in ("Belief", "Groups", "By row", "Watch it sample"):
            assert view.build({}).figure.panels


@pytest.mark.parametrize("analysis", WITH_MODELS)
def test_forced_sampling_puts_draws_in_place_of_exact_beliefs(analysis):
    name = next(name for name in EXAMPLES[analysis] if found(name).posterior.marginals)
    exact = compute(writable(example(name))) if analysis in AVERAGED else found(name)
    if exact.sampling is None:
        sampled = compute(writable(example(name)).with_value("options", "sampler", "nuts"))
        assert sampled.sampling.converged and sampled.posterior.exact.keys() == exact.posterior.marginals.keys()
        for key, (_, belief, _) in sampled.posterior.marginals.items():
            truth = exact.posterior.marginals[key].belief
            assert belief.cdf(truth.median) == pytest.approx(truth.cdf(truth.median), abs=0.08)
    else:
        assert exact.posterior.run is exact.sampling and not exact.posterior.exact


@every_analysis
def test_no_example_contradicts_its_priors(analysis):
    assert not [name for name in EXAMPLES[analysis] if conflicts(found(name))]


@pytest.mark.parametrize("analysis", WITH_PRIORS)
def test_a_contradicted_prior_draws_one_warning_with_a_way_out(analysis):
    recipe, key, agreeing, contrary = agreeing_and_contrary(analysis)
    assert not conflicts(compute(recipe.with_value("priors", key, agreeing)))
    (notice,) = conflicts(compute(recipe.with_value("priors", key, contrary)))
    assert notice.text.startswith("The data contradict your prior on “") and notice.offer.label == LOOSEN
    assert not conflicts(compute(notice.offer.recipe()))


@pytest.mark.parametrize("analysis", [analysis for analysis in WITH_RANGES if analysis in WITH_MODELS])
def test_a_contradicted_prior_is_still_so_when_opened_as_a_model(analysis):
    recipe, key, _, contrary = agreeing_and_contrary(analysis)
    model = offers(compute(writable(recipe).with_value("priors", key, contrary)))[AS_MODEL].recipe()
    (notice,) = conflicts(compute(model))
    assert notice.offer.label == LOOSEN
    assert not conflicts(compute(notice.offer.recipe()))


@pytest.mark.parametrize("analysis", WITH_RANGES)
def test_a_prior_means_the_same_as_words_as_a_table_and_as_a_distribution(analysis):
    recipe, key, ends, _ = agreeing_and_contrary(analysis)

    def prior(stated):
        return compute(recipe.with_value("priors", key, stated)).prior_tests[0].prior

    table = prior(ends)
    assert table.eti(0.9) == pytest.approx((ends["low"], ends["high"]), rel=1e-3)
    for stated in (f"{ends['low']!r} to {ends['high']!r}", table.text()):
        assert prior(stated).eti(0.9) == pytest.approx(table.eti(0.9), rel=1e-3)
