"""Times `settle` and `simulate` against their targets. `benches/run` installs the peers and runs it.

Times are the least processor time of a few runs: for `mech` the whole process, and for Exudyn its solver alone.
"""

import json
import math
import os
import resource
import subprocess
import time
from pathlib import Path

import exudyn
from exudyn import itemInterface as items

ROOT = Path(__file__).resolve().parent.parent
MECH = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "mech"
FOUR_BAR = (ROOT / "tests/cases/springs/double_four_bar.mech").read_text()


def timed(*command: str | Path, text: str | None = None) -> tuple[float, str]:
    def once() -> tuple[float, str]:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output = subprocess.run(command, cwd=ROOT, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output

    return min(once() for _ in range(3))


def exact_tip() -> complex:
    """The linkage is a pendulum of 3 kg·m² and 3.5 kg·m. This follows it in 100,000 steps of fourth order."""
    angle, speed, step = math.pi / 2, -1.0, 1e-4

    def gain(at: float) -> float:
        return -3.5 * 9.81 / 3 * math.cos(at)

    for _ in range(100_000):
        first = gain(angle)
        middle = gain(angle + step * speed / 2 + step**2 * first / 8)
        last = gain(angle + step * speed + step**2 * middle / 2)
        angle += step * speed + step**2 * (first + 2 * middle) / 6
        speed += step * (first + 4 * middle + last) / 6
    return complex(math.cos(angle), math.sin(angle))


def mech_tip(tolerance: float) -> tuple[float, complex]:
    text = FOUR_BAR.replace("duration: 10 s", f"duration: 10 s, tolerance: {tolerance}")
    seconds, output = timed(MECH, "check", "--format", "json", "-", text=text)
    return seconds, complex(*(report["min"] for report in json.loads(output)["files"][0]["reports"]))


def exudyn_tip(steps: int) -> tuple[float, complex]:
    container = exudyn.SystemContainer()
    system = container.AddSystem()

    def bar(place: list[float], velocity: list[float]) -> list[exudyn.MarkerIndex]:
        node = system.AddNode(items.Rigid2D(referenceCoordinates=place, initialVelocities=velocity))
        body = system.AddObject(items.RigidBody2D(nodeNumber=node, mass=1, inertia=1 / 12))
        weight = system.AddMarker(items.MarkerBodyMass(bodyNumber=body))
        system.AddLoad(items.LoadMassProportional(markerNumber=weight, loadVector=[0, -9.81, 0]))
        return [system.AddMarker(items.MarkerBodyPosition(bodyNumber=body, localPosition=[x, 0, 0])) for x in (-0.5, 0.5)]

    ground = system.AddObject(items.ObjectGround())
    cranks = [bar([i, 0.5, math.pi / 2], [0.5, 0, -1]) for i in range(3)]
    tops = [bar([i + 0.5, 1, 0], [1, 0, 0]) for i in range(2)]
    feet = [system.AddMarker(items.MarkerBodyPosition(bodyNumber=ground, localPosition=[i, 0, 0])) for i in range(3)]
    hinges = [[feet[i], cranks[i][0]] for i in range(3)]
    hinges += [[tops[i][end], cranks[i + end][1]] for i in range(2) for end in range(2)]
    for markers in hinges:
        system.AddObject(items.RevoluteJoint2D(markerNumbers=markers))
    system.Assemble()

    settings = exudyn.SimulationSettings()
    settings.timeIntegration.endTime, settings.timeIntegration.numberOfSteps = 10, steps
    settings.timeIntegration.newton.useModifiedNewton = False
    settings.timeIntegration.adaptiveStep = False
    settings.timeIntegration.verboseMode = 0
    settings.solution.file.write = False
    start = time.process_time()
    exudyn.SolveDynamic(system, settings, solverType=exudyn.DynamicSolverType.GeneralizedAlpha)
    seconds = time.process_time() - start
    return seconds, complex(*system.GetMarkerOutput(cranks[0][1], exudyn.OutputVariableType.Position)[:2])


def main() -> None:
    for stages in (1000, 2000, 4000):
        seconds, _ = timed(MECH, "check", "benches/workloads/gear_train.mech", "--set", f"stages={stages}")
        print(f"10 s of a train of {stages} couplings: {seconds:.3f} s")
    exact = exact_tip()
    for tolerance in (1e-5, 1e-6, 1e-8):
        seconds, tip = mech_tip(tolerance)
        print(f"double four-bar, mech at {tolerance}: {seconds:.3f} s, off by {abs(tip - exact):.1e} m")
    for steps in (5_000, 20_000, 80_000):
        seconds, tip = exudyn_tip(steps)
        print(f"double four-bar, Exudyn in {steps} steps: {seconds:.3f} s, off by {abs(tip - exact):.1e} m")
    print(f"5 s of twenty boxes: {timed(MECH, 'check', 'benches/workloads/twenty_boxes.mech')[0]:.2f} s")
    print(f"a net of 10,224 springs settles: {timed(MECH, 'check', 'benches/workloads/spring_net.mech')[0]:.2f} s")


if __name__ == "__main__":
    main()
