"""Compile the kernels and unpack the English model, so that test workers find them in the cache."""

from concurrent.futures import ProcessPoolExecutor

import chainmander
from tests.sampling.exact import TERMS, case


def step(sampler, target):
    sampler(target, steps=10)(target.random_plan(1), rng=1)


def walks():
    step(chainmander.cycle_walk, case().target())
    step(chainmander.cycle_walk, case().target(hierarchy="county"))


def terms_and_flips():
    step(chainmander.flip, case().target(score=TERMS))


def decoder():
    chainmander.decode("Zvff Ubyzrf xrcg n fznyy oynpx png va gur xvgpura.")


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        for job in [pool.submit(each) for each in (walks, decoder, terms_and_flips)]:
            job.result()
