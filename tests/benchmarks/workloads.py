"""Six well-known models, written the natural way, with simulated data of the same shapes as the originals."""

import numpy as np
from scipy.special import expit


def text_messages(rng):
    model = """before ~ Exponential(1 / mean(texts))
        after ~ Exponential(1 / mean(texts))
        switch ~ DiscreteUniform(0, rows - 1)
        rate = where(day < switch, before, after)
        texts ~ Poisson(rate)"""
    return model, {"day": np.arange(74), "texts": rng.poisson(np.where(np.arange(74) < 45, 18, 24))}


def eight_schools(rng):
    model = """mu ~ Normal(0, 5)
        tau ~ HalfCauchy(5)
        theta[school] ~ Normal(mu, tau)
        y ~ Normal(theta[school], sigma)"""
    sigma = rng.integers(9, 19, 8)
    return model, {"school": list("ABCDEFGH"), "y": rng.normal(8, sigma).round(), "sigma": sigma}


def radon(rng, rows=919, groups=85):
    model = """mu ~ Flat()
        b ~ Flat()
        noise ~ Flat(lower=0)
        spread ~ Flat(lower=0)
        a[county] ~ Normal(mu, spread)
        log_radon ~ Normal(a[county] + b * floor, noise)"""
    more = rng.choice(groups, rows - groups, p=rng.dirichlet(np.full(groups, 0.6)))
    county, floor = np.sort(np.append(np.arange(groups), more)), rng.binomial(1, 0.17, rows)
    log_radon = rng.normal(rng.normal(1.46, 0.33, groups)[county] - 0.69 * floor, 0.76)
    return model, {"county": county, "floor": floor, "log_radon": log_radon}


def kidiq(rng):
    model = """b0 ~ Flat()
        b1 ~ Flat()
        noise ~ HalfCauchy(2.5)
        kid_score ~ Normal(b0 + b1 * mom_iq, noise)"""
    mom_iq = rng.normal(100, 15, 434)
    return model, {"mom_iq": mom_iq, "kid_score": rng.normal(26 + 0.6 * mom_iq, 18).round()}


def diamonds(rng):
    """Seven of the 24 predictors are almost the same column."""
    x = rng.normal(0, 0.4, (24, 5000))
    x[:7] = 1 + rng.normal(0, 0.3, 5000) + rng.normal(0, 0.007, (7, 5000))
    terms = " + ".join(f"b{k} * (x{k} - mean(x{k}))" for k in range(1, 25))
    lines = [f"b{k} ~ Normal(0, 1)" for k in range(1, 25)]
    lines += ["a ~ StudentT(3, 8, 10)", "noise ~ StudentT(3, 0, 10, lower=0)", f"y ~ Normal(a + {terms}, noise)"]
    y = rng.normal(8 + rng.normal(0, 0.5, 24) @ x, 0.12)
    return "\n".join(lines), {"y": y} | {f"x{k + 1}": column for k, column in enumerate(x)}


def wells(rng, rows=3020):
    model = """a ~ Flat()
        b ~ Flat()
        c ~ Flat()
        switched ~ Bernoulli(invlogit(a + b * dist100 + c * arsenic))"""
    dist100, arsenic = rng.gamma(1.6, 0.3, rows), 0.5 + rng.exponential(1.15, rows)
    switched = rng.binomial(1, expit(0.46 * arsenic - 0.9 * dist100))
    return model, {"switched": switched, "dist100": dist100, "arsenic": arsenic}


WORKLOADS = {
    make.__name__.replace("_", "-"): make for make in (text_messages, eight_schools, radon, kidiq, diamonds, wells)
}
