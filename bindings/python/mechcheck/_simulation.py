"""A run that a program steps and commands."""

from __future__ import annotations

from . import _native
from ._records import Energy, Event
from ._request import File, Values, request
from ._results import Error, Result, diagnostics_of


class Simulation(Result):
    """Holds the `simulate` named `study`, or else the first, open past its `duration`. All its numbers are SI.

    If the file has errors, it has not `passed`, and any use of it raises them.
    """

    def __init__(
        self, path: File, *, study: str | None = None, set: Values | None = None, budget: int | None = None
    ) -> None:
        notes, self._opened = request(path, set, budget).simulate(study)
        super().__init__(diagnostics_of(notes), notes[1] or f"a simulation with the inputs {self.inputs}")

    @property
    def _run(self) -> _native.Run:
        if self._opened is None:
            raise Error(f"the file has errors, so nothing runs\n{self}")
        return self._opened

    @property
    def elements(self) -> dict[str, str]:
        """The kind of each body, joint, shaft, transmission and other element."""
        return dict(self._run.elements())

    @property
    def inputs(self) -> list[str]:
        """The names that `set` takes, such as `band.command`."""
        return self._run.inputs()

    @property
    def time(self) -> float:
        """The seconds since the start."""
        return self._run.time()

    @property
    def speeds(self) -> dict[str, float]:
        """The speed of each shaft, joint, link and planar body."""
        return dict(self._run.speeds())

    @property
    def torques(self) -> dict[str, float]:
        """The `torque` of each element that has one."""
        return dict(self._run.torques())

    @property
    def energy(self) -> Energy:
        """The ledger so far."""
        return Energy(*self._run.energy())

    def set(self, name: str, value: float, *, ramp: float = 0.0) -> None:
        """Gives an input this value from now on. It gets there along a line, in `ramp` seconds."""
        self._run.set(name, value, ramp)

    def step(self, seconds: float) -> list[Event]:
        """Goes on for so long, and tells what has happened since the last step.

        Raises `Error` if the motion cannot be followed. After that, or Ctrl-C, the run stands where it has got to.
        """
        return [Event(*it) for it in self._run.step(seconds)]

    def read(self, measure: str) -> float:
        """The value now of a measure that is written as in the file, such as `speed(drum)`. A condition is 1 or 0."""
        return self._run.read(measure)
