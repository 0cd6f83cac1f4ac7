"""The units of a study, and the dual graph that says which are neighbours."""
