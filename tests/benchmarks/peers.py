"""Priorwise against nutpie, Stan, PyMC and JAGS on six models, as a Markdown table.

Run `sh tests/benchmarks/peer_engines/setup.sh` once, then `python -m tests.benchmarks.peers`. One seed takes about ten
minutes, or two with `--peers nutpie`. Each peer gets the form that an expert would write: non-centred, rotated or with
the switch summed out. Priorwise gets the natural one. Every run is a fresh process, timed after its imports.

Edit to answer is the wall time from model text to draws, and for Priorwise to the finished JSON with its diagnostics.
ESS per CPU second is the least bulk ESS over the CPU time of warm-up and sampling. It leaves out the peers' compiling.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomli_w
from scipy.stats import gmean

from engine.mcmc.diagnostics import diagnose
from engine.project.recipe_file import read_recipe
from tests.benchmarks.workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
PEERS_DIR = Path(os.environ.get("PEERS_DIR") or Path(tempfile.gettempdir()) / "peers").resolve()
TIME_LIMIT = 240  # seconds

# The outcome, the predictors, and the peers' variables in the order in which Priorwise reports them.
SHAPES = {
    "text-messages": ("texts", [], ["before", "after", "switch_day"]),
    "eight-schools": ("y", [], ["mu", "tau", "theta"]),
    "radon": ("log_radon", ["floor"], ["mu", "b", "noise", "spread", "a"]),
    "kidiq": ("kid_score", ["mom_iq"], ["a", "b", "noise"]),
    "diamonds": ("y", [f"x{k}" for k in range(1, 25)], ["b", "a", "noise"]),
    "wells": ("switched", ["dist100", "arsenic"], ["a", "b"]),
}


class Outcome(NamedTuple):
    wall: float
    rate: float  # ESS per CPU second
    means: np.ndarray
    errors: np.ndarray


def write_recipe(name, folder):
    model, columns = WORKLOADS[name](np.random.default_rng(1))
    table = {key: np.asarray(column).tolist() for key, column in columns.items()}
    path = folder / f"{name}.toml"
    path.write_text(tomli_w.dumps({"analysis": "custom", "table": table, "options": {"model": model}}))
    return path


def peer_data(name, table, rotate):
    outcome, predictors, variables = SHAPES[name]
    y = table.column(outcome).numbers()
    data = {"variables": variables, "N": len(y), "y": y.astype(int) if name in ("wells", "text-messages") else y}
    if not predictors:
        return data | ({"sigma": table.column("sigma").numbers()} if table.has("sigma") else {"mean_y": y.mean()})
    x = np.column_stack([table.column(predictor).numbers() for predictor in predictors])
    if name == "radon":
        codes, counties = table.column("county").labels()
        return data | {"J": len(counties), "county": codes.astype(int) + 1, "X": x}
    shift, count = x.mean(axis=0), len(predictors)
    back = np.linalg.inv(np.linalg.qr(x - shift, mode="r") / np.sqrt(len(y) - 1)) if rotate else np.eye(count)
    return data | {"K": count, "X": np.asfortranarray((x - shift) @ back), "back": back, "shift": shift}


def run_priorwise(path):
    command = [sys.executable, HERE.parent.parent / "main.py", "run", path, "--timing"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert result["converged"], path
    found = np.array(
        [[each[key] for key in ("mean", "mcse_mean", "ess_bulk")] for each in result["quantities"].values()]
    )
    return Outcome(result["timing"]["wall"], found[:, 2].min() / result["timing"]["sampling_cpu"], *found.T[:2])


def run_peer(peer, name, path, seed):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    environment |= {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}
    activate = ["micromamba", "run", "-p", PEERS_DIR / "stan"] if peer == "stan" else []
    worker = [PEERS_DIR / "python/bin/python", HERE / "peer_engines/worker.py", peer, name, str(seed)]
    data = peer_data(name, read_recipe(path).observations, rotate=(peer, name) != ("jags", "diamonds"))
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "data.npz"), **data)
        environment |= {"PEERS_DIR": str(PEERS_DIR), "PYTENSOR_FLAGS": f"base_compiledir={folder}/cache"}
        command = ["timeout", str(TIME_LIMIT), *activate, *worker]
        ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if ended.returncode:
            print(f"{peer} failed or ran out of time on {name}. {ended.stderr[-2000:]}", file=sys.stderr)
            return None
        times = json.loads(Path(folder, "times.json").read_text())
        draws = np.concatenate(list(np.load(Path(folder, "draws.npz")).values()), axis=-1).transpose(2, 0, 1)
    table = diagnose(draws.astype(float))
    return Outcome(times["wall"], np.nanmin(table[:, 1]) / times["sampling_cpu"], draws.mean(axis=(1, 2)), table[:, 3])


def compare(name, path, peers, repeats):
    """The median wall time and rate of each engine."""
    runs = {"Priorwise": [run_priorwise(path) for _ in range(max(repeats, 3))]}
    runs |= {peer: [run for seed in range(repeats) if (run := run_peer(peer, name, path, seed + 1))] for peer in peers}
    ours, medians = runs["Priorwise"][0], {}
    for engine, outcomes in runs.items():
        if outcomes:
            medians[engine] = wall, rate = np.median([outcome[:2] for outcome in outcomes], axis=0)
            gap = np.nanmax(abs(outcomes[0].means - ours.means) / np.hypot(outcomes[0].errors, ours.errors))
            print(f"{name}, {engine}: {wall:.3f} s, {rate:,.0f} ESS/s, means within {gap:.1f} errors", file=sys.stderr)
    return medians


def print_table(results):
    print("| Model | Edit to answer | nutpie | Fastest peer | ESS per CPU second | Best peer |\n" + "|---" * 6 + "|")
    ratios = []
    for name, medians in results.items():
        (wall, rate), nutpie = medians.pop("Priorwise"), medians.get("nutpie", [np.nan])[0]
        fastest, best = min(medians, key=lambda peer: medians[peer][0]), max(medians, key=lambda peer: medians[peer][1])
        ratios.append(times := (nutpie / wall, medians[fastest][0] / wall, rate / medians[best][1]))
        print(
            f"| {name} | {wall:.3f} s | {nutpie:.1f} s ({times[0]:.0f}×) | {medians[fastest][0]:.2f} s, {fastest} "
            f"({times[1]:.1f}×) | {rate:,.0f} | {medians[best][1]:,.0f}, {best} ({times[2]:.1f}×) |"
        )
    print("| Geometric mean | | {:.0f}× | {:.1f}× | | {:.1f}× |".format(*gmean(ratios)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", default="nutpie,stan,pymc,jags", help="any of these, and nutpie-lowrank")
    parser.add_argument("--models", default=",".join(SHAPES))
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--recipes", type=Path, nargs="*", default=[], help="NAME.toml files with the original data")
    arguments = parser.parse_args()
    if not (PEERS_DIR / "python").exists():
        parser.error(f"There are no peers in {PEERS_DIR}. Run peer_engines/setup.sh, or set PEERS_DIR.")
    given, peers = {path.stem: path for path in arguments.recipes}, arguments.peers.split(",")
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: given.get(name) or write_recipe(name, Path(folder)) for name in arguments.models.split(",")}
        print_table({name: compare(name, path, peers, arguments.repeats) for name, path in paths.items()})


if __name__ == "__main__":
    main()
