"""Files -> units -> dual graph, with the votes and given plans that go with it."""
