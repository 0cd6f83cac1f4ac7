"""The hard limits of an ensemble's terms, read from its config to check its plans."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from chainmander.config.shares import as_fraction
from chainmander.pipeline.provenance.term_values import MEASURES, Measure, Options, StudyMap

HIGHER_IS_BETTER = {
    *("competitiveness", "core_retention", "effective", "opportunity", "polsby_popper", "reock")
}
_ROUNDING = 1e-8  # of a limit, or of 1 if that is more: the sampler adds up in another order


class Limit(NamedTuple):
    """A term's hard limit.

    Attributes:
        term: The term's name in the score.
        value: The worst value that a plan may have.
        sign: 1 if lower values are better, and else -1.
        measure: What works the term out, or None if the values stored with the plans must serve.
    """

    term: str
    value: float
    sign: int
    measure: Measure | None

    @property
    def fault(self) -> str:
        """What it is to break the limit."""
        return f"beyond the limit of {self.value:g} on {self.term}"

    def excess(self, values: Any) -> Any:
        """How much worse `values` are than the limit, in units of what rounding can explain."""
        return self.sign * (values - self.value) / (_ROUNDING * max(1, abs(self.value)))

    def broken(self, plans: np.ndarray, stored: Mapping[str, np.ndarray]) -> np.ndarray:
        """Which of the (plan, unit) assignments `plans` break it. `stored` has their columns."""
        values = self.measure(plans) if self.measure else stored[f"score_{self.term}"]
        return ~(self.excess(values) <= 1)  # so NaN breaks it


def terms_of(ensemble: Mapping[str, Any]) -> Iterator[tuple[str, str, Options]]:
    """The name, kind and options of each term of `ensemble`, which is its manifest's settings."""
    for name, entry in ensemble.get("score", {}).items():
        options = entry if isinstance(entry, dict) else {}
        yield name, options.get("term", "python" if "function" in options else name), options


def stated_limits(info: Mapping[str, Any]) -> dict[str, float]:
    """Each limit that an ensemble.json, `info`, reports, by its term's name."""
    return {t["name"]: t["limit"] for t in info.get("terms", []) if t["limit"] is not None}


def read_limits(
    study: StudyMap, ensemble: Mapping[str, Any], info: Mapping[str, Any]
) -> list[Limit]:
    """The limits in an ensemble's score.

    Args:
        study: What its terms read.
        ensemble: Its settings in the manifest.
        info: Its ensemble.json, for a given plan's value on a term that is not worked out here.
    """
    limits = []
    for name, kind, options in terms_of(ensemble):
        if (limit := options.get("limit")) is None:
            continue
        measure = MEASURES[kind](study, options) if kind in MEASURES else None
        if not isinstance(limit, dict):
            value = as_fraction(limit)
        elif measure:
            value = measure(study.given(str(limit["plan"]))[None])[0] + float(limit.get("plus", 0))
        else:
            value = stated_limits(info)[name]
        higher = kind in HIGHER_IS_BETTER or options.get("prefer") == "higher"
        limits.append(Limit(name, float(value), -1 if higher else 1, measure))
    return limits
