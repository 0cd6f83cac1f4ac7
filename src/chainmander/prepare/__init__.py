"""Turning a study's input files into its units, dual graph, votes and given plans.

The pipeline calls `graph.build.build_graph` first, and then `elections.votes.build_votes` and
`plans.given_plan.build_plan`. They rest on `geometry`, which repairs and measures polygons, and
`joins`, which brings the columns of other files to the units.
"""
