"""A tape: the instructions that the sampler's kernels run. `tape_writer` makes one from a graph.

Tapes work in one float buffer a chain, the workspace. They point into it by offsets, which `Tape.bound` turns into
addresses. Constants stay where they are, shared by all chains.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.model.arithmetic import Array
from engine.model.graph import Node
from engine.model.opcodes import INSTRUCTION, Op

WORKSPACE = 1 << 60  # above every real address: marks an offset


@dataclass(frozen=True)
class WorkspaceLayout:
    """A workspace starts with the position, then the gradient, two results and the tapes' own room."""

    starts: Mapping[Node, int]  # of each variable within the position
    coordinates: int
    dimension: int  # the first coordinates, which have a gradient

    @property
    def gradient(self) -> int:
        return self.coordinates

    @property
    def results(self) -> int:
        return self.coordinates + self.dimension


@dataclass(frozen=True)
class Tape:
    instructions: Array
    result: int  # where in the workspace it leaves its result
    room: int  # the length of workspace that it needs
    cost: int  # a rough count of nanoseconds, the unit in which work is budgeted
    arrays: tuple[Array, ...]  # all that the instructions point to

    def bound(self, workspace: Array) -> Array:
        shift = workspace.ctypes.data - WORKSPACE
        return np.where(self.instructions >= WORKSPACE, self.instructions + shift, self.instructions)

    def interleaved(self, workspaces: Sequence[Array]) -> Array:
        """Bound to several workspaces, which take turns at each instruction, or at each whole loop."""
        starts_turn = np.ones(len(self.instructions), bool)
        fields = self.instructions.view(INSTRUCTION)[:, 0]
        for end in np.flatnonzero(fields["op"] == Op.REPEAT):
            starts_turn[end - fields["b"][end] + 2 : end + 1] = False
        order = np.argsort(np.tile(starts_turn.cumsum(), len(workspaces)), kind="stable")
        return np.concatenate([self.bound(workspace) for workspace in workspaces])[order]
