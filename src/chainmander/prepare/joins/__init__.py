"""Bringing the columns of tables and overlays to the units."""
