"""The sampler on multilevel and tall models: processor time to a reliable answer, and the least ESS a second.

Run `python -m tests.benchmarks.multilevel [NAME …]` from the project's folder. Each figure is the median of three
seeds on one thread, from the built model to the judged draws. `million` takes minutes, and runs only if it is named.
"""

import sys
import time

import numpy as np
from scipy.special import expit

from engine.checks import work
from engine.checks.leave_one_out import leave_one_out
from engine.mcmc.compiling import load_kernels
from tests.engine.mcmc.harness import finish, model_of

EFFECTS = "a ~ Normal(0, 10); b ~ Normal(0, 5); s ~ HalfCauchy(2); t ~ HalfCauchy(2); u[g] ~ Normal(0, s); "


def small_crossed(rng):
    g, h = np.divmod(np.arange(40), 8)
    text = (
        "a ~ Normal(0, 10); b ~ Normal(0, 10); s ~ Uniform(0, 100); t ~ Uniform(0, 100); noise ~ Uniform(0, 100); "
        "u[g] ~ Normal(a, s); v[h] ~ Normal(b, t); y ~ Normal(u[g] + v[h], noise)"
    )
    return model_of(text, g=g, h=h, y=rng.normal(rng.normal(0, 0.1, 5)[g] + rng.normal(0, 1, 8)[h], 0.5))


def crossed_logistic(rng):
    g, h, x = rng.integers(4, size=1500), rng.integers(6, size=1500), rng.normal(size=1500)
    y = rng.binomial(1, expit(rng.normal(0, 0.3, 4)[g] + rng.normal(0, 0.5, 6)[h] + 0.5 * x))
    text = EFFECTS + "v[h] ~ Normal(0, t); y ~ Bernoulli(invlogit(a + u[g] + v[h] + b * x))"
    return model_of(text, g=g, h=h, x=x, y=y)


def nested_counts(rng):
    g, x = rng.integers(80, size=2000), rng.normal(size=2000)
    y = rng.poisson(np.exp(1 + rng.normal(0, 0.3, 80)[g] + rng.normal(0, 0.5, 8)[g // 10] + 0.2 * x))
    text = EFFECTS + "v[h] ~ Normal(0, t); y ~ Poisson(exp(a + u[g] + v[h] + b * x))"
    return model_of(text, g=g, h=g // 10, x=x, y=y)


def item_responses(rng):
    g, item = np.divmod(np.arange(2000), 20)
    y = rng.binomial(1, expit(rng.lognormal(0, 0.4, 20)[item] * (rng.normal(size=100)[g] - rng.normal(size=20)[item])))
    text = (
        "m ~ Normal(0, 5); r ~ HalfCauchy(2); s ~ HalfCauchy(2); t ~ HalfCauchy(2); u[g] ~ Normal(0, s); "
        "k[item] ~ LogNormal(0, r); d[item] ~ Normal(m, t); y ~ Bernoulli(invlogit(k[item] * (u[g] - d[item])))"
    )
    return model_of(text, g=g, item=item, y=y)


def tall(rng, rows=100_000):
    columns = {f"x{j}": rng.normal(size=rows).round(3) for j in range(10)}
    y = rng.binomial(1, expit(rng.normal(0, 0.4, 10) @ list(columns.values()) - 0.5))
    priors = "".join(f"b{j} ~ Normal(0, 2.5); " for j in range(11))
    terms = " + ".join(f"b{j} * x{j}" for j in range(10))
    return model_of(f"{priors}y ~ Bernoulli(invlogit(b10 + {terms}))", y=y, **columns)


def million(rng):
    return tall(rng, 1_000_000)


def timed(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def main():
    load_kernels()
    usual = (small_crossed, crossed_logistic, nested_counts, item_responses, tall)
    named = [make for make in (*usual, million) if make.__name__ in sys.argv]
    for make in named or usual:
        model = make(np.random.default_rng(1))
        runs, seconds = zip(*(timed(finish, model, seed=seed) for seed in (1, 2, 3)), strict=True)
        rate = np.median([run.worst.ess_bulk / run.sampling_cpu for run in runs])
        reliable = sum(run.converged for run in runs)
        print(
            f"{make.__name__}: {np.median(seconds):.2f} s, {rate:,.0f} ESS/s, reliable in {reliable} of 3", flush=True
        )
        if make is tall:
            print(f"  leave-one-out: {timed(work.finish, leave_one_out(model, runs[0]))[1]:.1f} s")


if __name__ == "__main__":
    main()
