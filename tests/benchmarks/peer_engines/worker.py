"""One timed run of one peer, in the peers' own Python and an empty folder: worker.py PEER MODEL SEED.

It reads data.npz and writes draws.npz and times.json. Runs have 4 chains on 2 cores and the peer's default warm-up.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

HERE, PEERS_DIR = Path(__file__).resolve().parent, Path(os.environ["PEERS_DIR"])
CHAINS, CORES, DRAWS = 4, 2, 1000
JAGS_DRAWS = {"radon": 2000}  # R-hat was above 1.01 with 1000


def timed(action):
    """The result, and the wall and CPU seconds. CPU includes children such as compilers."""

    def clocks():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])

    start = clocks()
    return action(), clocks() - start


def pymc_model(name, data):
    import pymc
    import pymc_models

    with pymc.Model() as model:
        getattr(pymc_models, name.replace("-", "_"))(data)
    return model


def unpack(trace):
    draws = {name: array.values for name, array in trace.posterior.data_vars.items()}
    if (log_odds := draws.get("switch_log_odds")) is not None:  # draw the day that was summed out
        draws["switch_day"] = (log_odds + np.random.default_rng(0).gumbel(size=log_odds.shape)).argmax(axis=-1)
    return draws


# Each `prepare` builds a model and gives a function of the seed, and of whether to take almost no draws.


def prepare_pymc(name, data, _):
    import pymc

    quiet = {"progressbar": False, "compute_convergence_checks": False}
    sample = partial(
        pymc.sample, model=pymc_model(name, data), nuts_sampler="pymc", chains=CHAINS, cores=CORES, **quiet
    )
    return lambda seed, tiny: unpack(sample(2 if tiny else DRAWS, tune=2 if tiny else None, random_seed=seed))


def prepare_nutpie(name, data, _, adaptation="diag"):
    import nutpie

    compiled = nutpie.compile_pymc_model(pymc_model(name.replace("messages", "messages_summed"), data))
    sample = partial(nutpie.sample, compiled, draws=DRAWS, chains=CHAINS, cores=CORES, adaptation=adaptation)
    return lambda seed, _: unpack(sample(seed=seed, progress_bar=False, save_warmup=False))


def prepare_stan(name, data, variables):
    import cmdstanpy

    # Stock CmdStan uses a precompiled header, which conda-forge's build turns off.
    source = shutil.copy(HERE / f"{name}.stan", Path.cwd())
    compiled = cmdstanpy.CmdStanModel(stan_file=source, cpp_options={"PRECOMPILED_HEADERS": "true"})

    def sample(seed, _):
        fit = compiled.sample(data, chains=CHAINS, parallel_chains=CORES, seed=seed, show_progress=False)
        return {variable: fit.stan_variable(variable).reshape(CHAINS, DRAWS, -1) for variable in variables}

    return sample


def prepare_jags(name, data, variables):
    with Path("data.R").open("w") as file:
        for key, value in data.items():
            text = f"c({','.join(map(repr, np.ravel(value, order='F').tolist()))})"
            print(f"{key} <-", f"structure({text}, .Dim=c{value.shape})" if np.ndim(value) == 2 else text, file=file)

    def chain(seed, warm_up, draws, c):
        Path(f"{c}.R").write_text(f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {seed * CHAINS + c}\n')
        script = ["load glm", f'model in "{HERE / name}.jags"', 'data in "data.R"', "compile"]
        script += [f'parameters in "{c}.R"', "initialize", f"update {warm_up}"]
        script += [*(f"monitor {v}" for v in variables), f"update {draws}", f"coda *, stem(c{c})", "exit\n"]
        Path(f"{c}.cmd").write_text("\n".join(script))
        subprocess.run([PEERS_DIR / "jags/bin/jags", f"{c}.cmd"], check=True)
        owners = np.array(re.findall(r"^\w+", Path(f"c{c}index.txt").read_text(), re.MULTILINE))
        values = np.loadtxt(f"c{c}chain1.txt", usecols=1).reshape(len(owners), draws)
        return {variable: values[owners == variable].T for variable in variables}

    def sample(seed, tiny):
        lengths = (0, 1) if tiny else (1000, JAGS_DRAWS.get(name, DRAWS))
        with ThreadPoolExecutor(CORES) as pool:
            chains = list(pool.map(partial(chain, seed, *lengths), range(CHAINS)))
        return {variable: np.stack([each[variable] for each in chains]) for variable in variables}

    return sample


# How to build a model, and what to import before the clock starts.
PEERS = {
    "nutpie": (prepare_nutpie, ["pymc", "numba", "nutpie"]),
    "nutpie-lowrank": (partial(prepare_nutpie, adaptation="low_rank"), ["pymc", "numba", "nutpie"]),
    "stan": (prepare_stan, ["cmdstanpy"]),
    "pymc": (prepare_pymc, ["pymc", "numba"]),
    "jags": (prepare_jags, []),
}


def warm(peer):
    """An unrelated model warms the process and PyTensor's cache, as an earlier edit would have."""
    primed = PEERS_DIR / f"primed-{peer}"
    if primed.exists():
        shutil.copytree(primed, "cache")
    prepare, packages = PEERS[peer]
    for package in packages:
        import_module(package)
    if "pymc" in packages:
        prepare("primer", {}, [])(1, True)
        if not primed.exists():
            shutil.copytree("cache", primed)


def main(peer, name, seed):
    data = {key: value if value.ndim else value.item() for key, value in np.load("data.npz").items()}
    variables = data.pop("variables").tolist()
    warm(peer)
    prepare = partial(PEERS[peer][0], name, data, variables)
    sampler, building = timed(prepare)
    draws, sampling = timed(partial(sampler, int(seed), False))
    wall = building[0] + sampling[0]
    if peer in ("pymc", "jags"):  # these compile inside the call that samples
        sampling -= timed(partial(prepare(), int(seed), True))[1]
    np.savez("draws.npz", **{name: draws[name].reshape(*draws[name].shape[:2], -1) for name in variables})
    Path("times.json").write_text(json.dumps({"wall": wall, "sampling_cpu": sampling[1]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
