"""CPU time of the exact methods, each with the summaries and curves that a redraw asks for.

Run `python -m tests.benchmarks.exact_methods` from the project's folder.
"""

import statistics
import time
from dataclasses import replace
from functools import partial

import numpy as np

from engine.beliefs import families as f
from engine.beliefs.elicit import fit_range
from engine.beliefs.sampled import Sampled
from engine.contract.recipe import Recipe
from engine.exact.likelihoods import BinomialLikelihood, NormalStatistics, PoissonLikelihood
from engine.exact.measurement import update_separate
from engine.exact.update import update
from engine.observations.departures.checking import checked
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.tables.table import Table
from tests.engine.exact.overdispersed import counts_likelihood


def show(belief, *others):
    low, high = belief.span()
    return belief.median, belief.hdi(0.95), [each.curve(low, high) for each in (belief, *others)]


def one_unknown(prior, likelihood):
    return show(update(prior, likelihood).posterior, prior, likelihood.normalised())


def two_unknowns(mean_prior, sd_prior):
    result = update_separate(mean_prior, sd_prior, NormalStatistics(4, 25.25, 9.49))
    return show(result.mean), show(result.sd)


def redraw(tab, analysis, table, priors, **options):
    """From the recipe to the page of one tab. A table given as a function is new each time, so nothing is reused."""
    table = Table.from_columns(table()) if callable(table) else table
    return compute(Recipe(analysis, table=table, priors=priors, options=options)).view(tab).build({})


def tab_jobs(rng):
    def values():
        return {"value": rng.normal(24, 2, 9)}

    def counts():
        return {"count": rng.negative_binomial(2, 0.1, 100)}

    same_values, same_counts = Table.from_columns(values()), Table.from_columns(counts())
    both, cauchy = {"mean": "Normal(21, 3)", "sd": "HalfNormal(3)"}, {"mean": "Cauchy(21, 3)"}
    mixed, tailed = both | {"mean": "0.5 * Normal(21, 3) + 0.5 * Normal(30, 1)"}, cauchy | {"sd": "HalfCauchy(3)"}
    rate = {"rate": "Gamma(4, 0.2)"}
    return {
        "Two unknowns, Sensitivity": lambda: redraw("Sensitivity", "measurement", values, both, threshold=23),
        "  with a distant target": lambda: redraw("Sensitivity", "measurement", values, both, threshold=-1000),
        "Two unknowns, History, new data": lambda: redraw("History", "measurement", values, both),
        "Two unknowns, History, same data": lambda: redraw("History", "measurement", same_values, both),
        "  with a mixture prior, new data": lambda: redraw("History", "measurement", values, mixed),
        "Overdispersed History, new data": lambda: redraw("History", "counts", counts, rate),
        "Overdispersed History, same data": lambda: redraw("History", "counts", same_counts, rate),
        "Overdispersed Sensitivity": lambda: redraw("Sensitivity", "counts", counts, rate, threshold=17),
        "Cauchy mean, future, Belief": lambda: redraw("Belief", "measurement", values, cauchy, future=5),
        "Cauchy mean, future, Prediction": lambda: redraw("Prediction", "measurement", values, cauchy, future=5),
        "  with a HalfCauchy sd": lambda: redraw("Prediction", "measurement", values, tailed, future=5),
    }


def remedy_jobs(rng):
    """A drag states a new prior each time, on the same rows. A check meets new rows, which are already read."""

    def rows(size):
        lives, watched = 100 * rng.weibull(0.6, size), rng.uniform(0, 150, size)
        skewed = rng.lognormal(3, 0.8, size)
        return {
            "plain": {"value": rng.normal(25, 1, size)},
            "wild value": {"value": np.append(rng.normal(25, 1, size), 250)},
            "skewed": {"value": skewed},
            "skewed, zeros": {"value": skewed * (rng.random(size) < 0.4)},
            "changing risk": {"time": np.minimum(lives, watched), "event": 1 * (lives < watched)},
        }

    def recipe(columns):
        return Recipe("waiting" if "time" in columns else "measurement", table=Table.from_columns(columns))

    def drag(recipe, tab, key, center):
        priors = {key: f"LogNormal({np.log(center)}, {rng.uniform(0.3, 0.6)})"}
        return compute(replace(recipe, priors=priors)).view(tab).build({})

    def check(recipe):
        checked.cache_clear()
        kind = analysis_named(recipe.analysis).kind(recipe)
        return kind.checked(recipe, [kind.observe(recipe)])

    few = rows(40)
    few["below a limit"] = {"value": ["<12" if value < 12 else f"{value:.1f}" for value in few["skewed"]["value"]]}
    jobs = {}
    for name, columns in few.items():
        centers = {"rate": 0.007} if "time" in columns else {"mean": 25, "sd": 1 if name[0] in "pw" else 20}
        for tab in ("Belief", "Prediction"):
            for key, center in centers.items():
                jobs[f"Drag {key}, {name}, {tab}"] = partial(drag, recipe(columns), tab, key, center)
    return jobs | {f"Check 1,000,000, {name}": partial(check, recipe(each)) for name, each in rows(1_000_000).items()}


def main():
    rng = np.random.default_rng(0)
    counts, draws = rng.negative_binomial(2, 0.1, 1_000_000) * 1.0, rng.normal(size=2_000_000)
    jobs = {
        "Beta prior": lambda: one_unknown(f.Beta(2, 2), BinomialLikelihood(7, 10)),
        "Beta prior, 100 million trials": lambda: one_unknown(f.Beta(2, 2), BinomialLikelihood(3e7, 1e8)),
        "Gamma prior": lambda: one_unknown(f.Gamma(2, 2), PoissonLikelihood(196, 280)),
        "Fit a Beta to a range": lambda: fit_range.__wrapped__("Beta", 0.1, 0.3, 0.9, (0, 1)),
        "Mixture of two Betas": lambda: one_unknown(
            f.Mixture([1, 9], [f.Beta(1, 1), f.Beta(44, 8)]), BinomialLikelihood(20, 30)
        ),
        "LogNormal prior": lambda: one_unknown(f.LogNormal(0, 1), PoissonLikelihood(196, 280)),
        "Normal mean, HalfNormal sd": lambda: two_unknowns(f.Normal(20, 5), f.HalfNormal(3)),
        "StudentT mean, HalfCauchy sd": lambda: two_unknowns(f.StudentT(3, 20, 5), f.HalfCauchy(3)),
        "Overdispersed, 100 rows": lambda: one_unknown(f.LogFlat(), counts_likelihood(counts[:100], np.ones(100))),
        "Overdispersed, 1,000,000 rows": lambda: one_unknown(f.LogFlat(), counts_likelihood(counts, counts * 0 + 1)),
        "4,000 draws": lambda: show(Sampled(draws[:4000])),
        "2,000,000 draws": lambda: show(Sampled(draws)),
    }
    for name, job in (jobs | tab_jobs(rng) | remedy_jobs(rng)).items():
        times = []
        for _ in range(7):
            start = time.thread_time()
            job()
            times.append(time.thread_time() - start)
        print(f"{name:<40}{1000 * statistics.median(times):8.1f} ms")


if __name__ == "__main__":
    main()
