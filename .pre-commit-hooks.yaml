- id: mech-check
  name: mech check
  description: Prove the assertions of every .mech file.
  language: rust
  # A change to one file can break another that uses it, so all of them are checked.
  entry: mech check
  args: [.]
  pass_filenames: false
  files: (?i)\.(mech|csv|dxf|svg|stl|obj|dae|gltf|glb|bin|3mf)$
- id: mech-fmt
  name: mech fmt
  description: Lay .mech files out in the standard style.
  language: rust
  entry: mech fmt
  files: (?i)\.mech$
