"""results/store, which keeps drawn plans so that no later run draws them again."""
