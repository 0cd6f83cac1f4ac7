"""The compiled moves of the samplers, and the searches for starting plans and for all plans.

`model.kernels` explains the arguments that all kernels share, and `model.kernels.arrays` defines
mass, resistance and directed edges. docs/sampling.md derives each acceptance probability.
"""
