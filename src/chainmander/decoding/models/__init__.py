"""Language models: the built-in English corpus, training, and their cache."""
