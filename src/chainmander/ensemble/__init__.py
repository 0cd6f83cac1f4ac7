"""A set of plans, wherever they came from, and the formats of other tools."""
