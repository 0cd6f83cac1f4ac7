"""The decoder's compiled code, and the arrays that it reads."""
