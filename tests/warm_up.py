"""Compile the kernels and train the English model, so that test workers find them in the cache."""

import chainmander
from tests.sampling.exact import TERMS, case

if __name__ == "__main__":
    target = case().target(score=TERMS)
    for sampler in (chainmander.cycle_walk, chainmander.flip):
        sampler(target, steps=10)(target.random_plan(1), rng=1)
    chainmander.decode("Zvff Ubyzrf xrcg n fznyy oynpx png va gur xvgpura.")
