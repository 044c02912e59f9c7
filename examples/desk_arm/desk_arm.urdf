<?xml version="1.0"?>
<!-- A small arm on a post: it swings, lifts, bends and tilts its tool. -->
<robot name="desk_arm">
  <link name="base">
    <collision>
      <origin xyz="0 0 0.02"/>
      <geometry><box size="0.2 0.2 0.04"/></geometry>
    </collision>
  </link>
  <link name="post">
    <collision>
      <origin xyz="0 0 0.13"/>
      <geometry><cylinder radius="0.035" length="0.26"/></geometry>
    </collision>
  </link>
  <link name="upper">
    <collision>
      <origin xyz="0.1 0 0"/>
      <geometry><box size="0.24 0.04 0.04"/></geometry>
    </collision>
  </link>
  <link name="fore">
    <collision>
      <origin xyz="0.07 0 0"/>
      <geometry><box size="0.16 0.03 0.03"/></geometry>
    </collision>
  </link>
  <link name="tool">
    <collision>
      <origin xyz="0.03 0 0"/>
      <geometry><mesh filename="package://desk_arm/tool.obj"/></geometry>
    </collision>
  </link>
  <joint name="swing" type="continuous">
    <parent link="base"/>
    <child link="post"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="lift" type="revolute">
    <parent link="post"/>
    <child link="upper"/>
    <origin xyz="0 0 0.26"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="1.5"/>
  </joint>
  <joint name="bend" type="revolute">
    <parent link="upper"/>
    <child link="fore"/>
    <origin xyz="0.2 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.1" upper="0"/>
  </joint>
  <joint name="tilt" type="revolute">
    <parent link="fore"/>
    <child link="tool"/>
    <origin xyz="0.15 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-1.5" upper="1.5"/>
  </joint>
</robot>
