"""The search for the key of a cipher."""
