"""Decode substitution ciphers, and make them. `solver.decode` is the way in."""
