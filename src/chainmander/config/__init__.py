"""The settings of a config file, as pydantic models. Nothing here imports a numerical library.

- `project` is the whole config. Its parts are `geography` (units, elections and plans), `sources`
  (tables, overlays and blocks), `census`, `sampling`, `analysis` and `decoding`.
- `base`, `files` and `shares` have the types that those share.
- `yaml_file` checks the file itself, and `extends` lets one study inherit from another.
- `decoder_limits` has the decoder's limits, and `user_code` finds the user's own Python files.

The docstrings of the models and their fields become docs/config.md.
"""
