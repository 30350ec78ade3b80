"""Simulation-based calibration at length. A sound sampler gives p-values that are not tiny.

Run `python -m tests.benchmarks.calibration [REPEATS]` from the project's folder. 1,000 repeats take about 15 minutes.
"""

import sys

from tests.engine.mcmc.calibration import STUDIES, calibrate, without_jacobian

if __name__ == "__main__":
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    for name, study in STUDIES.items():
        print(f"{name}: p = {calibrate(*study, repeats):.2g}", flush=True)
    with without_jacobian():
        print(f"Without the Jacobian: p = {calibrate(*STUDIES['NUTS, one spread'], repeats):.2g}")
