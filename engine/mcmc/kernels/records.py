"""The records through which Python and the kernels share a chain's state."""

import numpy as np

MAX_DEPTH = 10
TREE_VECTORS = 19 + 3 * MAX_DEPTH  # scratch vectors that one NUTS transition needs

NUTS, METROPOLIS, INDEPENDENT = 0, 1, 2  # Chain.method
WEIGHTED, ENUMERATED, WALKED = 0, 1, 2  # Step.kind

_ADDRESS = _WHOLE = np.int64

CHAIN = np.dtype(
    [
        # Tapes, and where they read and write
        ("gradient_tape", _ADDRESS),
        ("density_tape", _ADDRESS),
        ("report_tape", _ADDRESS),
        ("position", _ADDRESS),
        ("gradient", _ADDRESS),
        ("density", _ADDRESS),  # two numbers: the log density, and how many conditions of the model are broken
        ("report", _ADDRESS),
        ("coordinates", _WHOLE),
        ("dimension", _WHOLE),  # the first coordinates, which have a gradient
        ("quantities", _WHOLE),
        ("steps", _ADDRESS),
        ("step_count", _WHOLE),
        # The metric
        ("metric", _ADDRESS),  # a NORMAL
        ("loadings", _ADDRESS),  # room for one number a direction
        ("frequency", np.float64),  # of the swing about the centre that the integrator follows exactly
        # Transitions
        ("method", _WHOLE),
        ("max_depth", _WHOLE),
        ("step_size", np.float64),
        ("longest_step", np.float64),
        ("tolerance", np.float64),  # of the change in energy within a step
        ("most_halvings", _WHOLE),
        ("cosine", np.float64),  # of one step's swing
        ("sine", np.float64),  # divided by the frequency
        ("random", np.uint64),
        ("scratch", _ADDRESS),
        ("start", _ADDRESS),  # room for the position at which a transition began
        ("log_density", np.float64),
        ("acceptance", np.float64),
        ("diverged", _WHOLE),
        ("leaps", _WHOLE),
        ("weight", np.float64),
        ("proposed_density", np.float64),
        ("end_energy", np.float64),  # after the latest step
        ("end_density", np.float64),
        ("refined", _WHOLE),  # whether that step had to be halved
        # Independent proposals
        ("lanes", _ADDRESS),  # workspaces, end to end
        ("lane_count", _WHOLE),
        ("lane_spacing", _WHOLE),
        ("lanes_tape", _ADDRESS),  # the density tape for all of them at once
        ("waiting", _WHOLE),  # proposals that have been weighed and not yet used
        ("log_weight", np.float64),  # of the current point
        ("nuts_every", _WHOLE),
        # Jumps
        ("peaks", _ADDRESS),  # a NORMAL for each
        ("peak_count", _WHOLE),
        # Dual averaging, which is off while `target_acceptance` is 0
        ("target_acceptance", np.float64),
        ("adapted", _WHOLE),
        ("mean_shortfall", np.float64),
        ("first_log_step", np.float64),
        ("mean_log_step", np.float64),
        # Output
        ("draws", _ADDRESS),
        ("draw_spacing", _WHOLE),  # from one quantity to the next
        ("divergent", _ADDRESS),
        ("positions", _ADDRESS),  # 0 when they are not kept
        ("count", _WHOLE),
        ("evaluations", _WHOLE),
        ("halt", _ADDRESS),
    ],
    align=True,
)

# A `Metric` with a centre.
NORMAL = np.dtype(
    [
        ("centre", _ADDRESS),
        ("scales", _ADDRESS),
        ("directions", _ADDRESS),
        ("stretches", _ADDRESS),
        ("rank", _WHOLE),
        ("log_volume", np.float64),
    ],
    align=True,
)

# An update of unknowns that a gradient cannot move. Its members are independent given everything else.
STEP = np.dtype(
    [
        ("kind", _WHOLE),
        ("first", _WHOLE),
        ("members", _WHOLE),
        ("whole", _WHOLE),
        ("low", np.float64),
        ("high", np.float64),
        ("reach", np.float64),  # the longest move of a walk
        ("tape", _ADDRESS),
        ("result", _ADDRESS),
        ("scratch", _ADDRESS),  # two numbers a member
    ],
    align=True,
)
