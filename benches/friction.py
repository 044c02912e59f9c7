"""Compares two scenes with friction against MuJoCo, and prints the table of docs/contact.md. See `benches/run`."""

import json
import subprocess

import mujoco
from compare import MECH

TOSS = """
gravity { acceleration: (0, 0, -9.81 m/s^2) }
box floor at (0, 0, -0.5) { size: (20, 20, 1) }
body thing near (0, 0, 0.05) { mass: 1 kg, inertia: (INERTIA) * 1 kg*m^2, SHAPE }
contact(thing, floor) { stiffness: 1e6 N/m, damping: 2000 N*s/m, friction: 0.3 }
simulate run {
  duration: 1 s
  start(thing) { velocity: (2 m/s, 0, 0), spin: (SPIN) * 1 rad/s }
  report x = thing.x where time == 1 s
  report y = thing.y where time == 1 s
}
"""


def ours(shape: str, inertia: str, spin: list[float]) -> complex:
    text = TOSS.replace("SHAPE", shape).replace("INERTIA", inertia).replace("SPIN", ", ".join(map(str, spin)))
    run = subprocess.run([MECH, "check", "--format", "json", "-"], input=f"units m\n{text}", text=True, stdout=subprocess.PIPE, check=True)
    return complex(*(report["min"] for report in json.loads(run.stdout)["files"][0]["reports"]))


def theirs(geom: str, spin: list[float]) -> complex:
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><option timestep="2e-5" cone="elliptic" integrator="implicit"/>
        <default><geom friction="0.3" solref="0.002 1" solimp="0.99 0.99 0.001"/></default>
        <worldbody><geom type="plane" size="10 10 1"/>
        <body pos="0 0 0.05"><freejoint/><geom {geom} mass="1"/></body></worldbody></mujoco>""")
    data = mujoco.MjData(model)
    data.qvel[:] = [2, 0, 0, *spin]
    mujoco.mj_step(model, data, nstep=50_000)
    return complex(data.qpos[0], data.qpos[1])


def main() -> None:
    scenes: list[tuple[str, str, str, str, list[float]]] = [
        ("a box slides to a stop", "box { size: (0.2, 0.2, 0.1) }", "1/240, 1/240, 1/150", 'type="box" size="0.1 0.1 0.05"', [0, 0, 0]),
        ("a ball with side spin curves, and then rolls", "ball { radius: 0.05 }", "0.001, 0.001, 0.001", 'size="0.05"', [30, 0, 0]),
    ]
    print("| scene | mech, x and y after 1 s | MuJoCo is off by |\n| --- | --- | --- |")
    for name, shape, inertia, geom, spin in scenes:
        place = ours(shape, inertia, spin)
        print(f"| {name} | {1e3 * place.real:.2f}, {1e3 * place.imag:.2f} mm | {1e3 * abs(place - theirs(geom, spin)):.2f} mm |")


if __name__ == "__main__":
    main()
