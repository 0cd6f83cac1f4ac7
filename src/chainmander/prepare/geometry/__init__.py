"""Polygons: projecting, repairing and measuring them, and finding which ones touch.

- `coverage` takes a file's polygons through `projection`, `polygon_repair` and `borders`.
- `parts` takes units in several parts to pieces, and finds which of those touch.
- `overlaps` compares two sets of polygons, such as units and precincts.
- `measures` and `node_polygons` check the areas, lengths and polygons of a ready-made graph.
"""
