"""Which plans are allowed (the problem), and how likely each is (the target)."""
