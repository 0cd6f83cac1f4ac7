"""Polygons: projecting, repairing and measuring them, and finding which ones touch."""
