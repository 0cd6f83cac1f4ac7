"""Reading a given plan, and laying it on the units."""
