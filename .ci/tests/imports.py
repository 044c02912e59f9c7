"""Holds the import of random URDF and MJCF models to what MuJoCo makes of them."""

import tempfile
import unittest
from pathlib import Path

import mujoco
import numpy as np

from exchange import mech, readings

RANDOM = np.random.default_rng(1)


def numbers(count: int, low: float = -1.0, high: float = 1.0) -> str:
    return " ".join(f"{value:.4f}" for value in RANDOM.uniform(low, high, count))


def turn() -> str:
    name, count = [("quat", 4), ("euler", 3), ("axisangle", 4), ("xyaxes", 6), ("zaxis", 3)][RANDOM.integers(5)]
    return f'{name}="{numbers(count, -3, 3)}"'


def mjcf() -> str:
    body = ""
    for index in range(4):
        joints = "".join(
            f'<joint name="q{index}{k}" type="{RANDOM.choice(["hinge", "slide"])}" pos="{numbers(3)}" axis="{numbers(3)}" ref="{numbers(1)}"/>'
            for k in range(RANDOM.integers(3))
        )
        shapes = f'<geom type="capsule" fromto="{numbers(6)}"/><frame {turn()}><geom class="block" size="0.2" pos="{numbers(3)}"/></frame>'
        body = f'<frame pos="{numbers(3)}" {turn()}><body name="b{index}" pos="{numbers(3)}" {turn()}>{joints}{shapes}{body}</body></frame>'
    compiler = f'<compiler angle="{RANDOM.choice(["degree", "radian"])}" eulerseq="{RANDOM.choice(["xyz", "ZYX", "zXz"])}"/>'
    defaults = f'<default><joint range="-1.5 2"/><geom size="0.1 0.3 0.4"/><default class="block"><geom type="box" {turn()}/></default></default>'
    return f"<mujoco>{compiler}{defaults}<worldbody>{body}</worldbody></mujoco>"


def urdf() -> str:
    def origin() -> str:
        return f'<origin xyz="{numbers(3)}" rpy="{numbers(3, -3, 3)}"/>'

    text = '<mujoco><compiler fusestatic="false"/></mujoco><link name="base"/>'
    for index in range(4):
        inertia = '<mass value="2"/><inertia ixx="3" iyy="4" izz="5" ixy="0.2" ixz="0" iyz="0.1"/>'
        shape = '<geometry><cylinder radius="0.1" length="0.7"/></geometry>'
        text += f'<link name="b{index}"><inertial>{origin()}{inertia}</inertial><collision>{origin()}{shape}</collision></link>'
        kind, parent = RANDOM.choice(["revolute", "prismatic", "fixed"]), RANDOM.choice(["base", *(f"b{k}" for k in range(index))])
        ends = f'<parent link="{parent}"/><child link="b{index}"/><limit lower="-1" upper="2"/>'
        text += f'<joint name="q{index}" type="{kind}">{origin()}{ends}<axis xyz="{numbers(3)}"/></joint>'
    return f'<robot name="random">{text}</robot>'


def top(model, data, geom: int) -> float:
    rise, size = np.abs(data.geom_xmat[geom][6:]), model.geom_size[geom]
    reach = {mujoco.mjtGeom.mjGEOM_BOX: rise @ size, mujoco.mjtGeom.mjGEOM_CAPSULE: size[0] + rise[2] * size[1]}
    return data.geom_xpos[geom][2] + reach.get(mujoco.mjtGeom(model.geom_type[geom]), size[0] * np.hypot(*rise[:2]) + rise[2] * size[1])


class Robots(unittest.TestCase):
    def test_bodies_shapes_and_masses_are_where_mujoco_has_them(self):
        for write in [mjcf, urdf] * 8:
            text = write()
            with self.subTest(text), tempfile.TemporaryDirectory() as folder:
                (path := Path(folder) / "robot.xml").write_text(text)
                model = mujoco.MjModel.from_xml_path(str(path))
                data, lines = mujoco.MjData(model), mech("import", str(path)).splitlines()
                data.qpos = RANDOM.uniform(*model.jnt_range.T)
                mujoco.mj_forward(model, data)
                for joint in range(model.njnt):
                    line = next(k for k, line in enumerate(lines) if line.startswith(f"drive {model.joint(joint).name} "))
                    value = f"{data.qpos[joint]} {'m' if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE else 'rad'}"
                    lines[line] = f"{lines[line].split(' in ')[0]} in {value} .. {value}"
                wanted = []
                for index in range(4):
                    body = data.body(f"b{index}")
                    measures = [f"b{index}{axis}.{part}" for axis in ("", ".xaxis", ".axis") for part in "xyz"] + [f"extent(b{index}, z)"]
                    lines += [f"report r{index}_{k} = {measure}" for k, measure in enumerate(measures)]
                    highest = max(top(model, data, geom) for geom in np.flatnonzero(model.geom_bodyid == body.id))
                    wanted += [*body.xpos, *body.xmat[0::3], *body.xmat[2::3], highest]
                self.assertLess(np.abs(np.subtract(readings("\n".join(lines)), wanted)).max(), 1e-9)
                back = mujoco.MjModel.from_xml_string(mech("export", "-", "--to", "mjcf", text=mech("import", str(path))))
                for own, other in ((model.body(f"b{index}"), back.body(f"b{index}")) for index in range(4)):
                    if own.weldid != 0:
                        np.testing.assert_allclose([*own.mass, *sorted(own.inertia)], [*other.mass, *sorted(other.inertia)], 1e-6)


if __name__ == "__main__":
    unittest.main()
