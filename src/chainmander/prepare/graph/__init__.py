"""The units of a study, and the dual graph that says which are neighbours.

- `build` is the pipeline's entry point, and `dual` the one for a GeoDataFrame in Python.
- `unit_table` reads the units file, and `attributes` the columns that nodes carry.
- `edges` holds, edits and bridges the edges. `given_graph` reads them from a graph or a list.
- `ground` is the graph of the units' parts, for contiguity on the ground.
- `files` writes the results, and reads them back for later jobs.
"""
