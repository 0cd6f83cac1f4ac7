"""The samplers that draw plans from a target, the pilot that tunes them, and stored ensembles."""
