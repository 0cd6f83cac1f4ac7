"""One chain's plans in the store, which outlives the pipeline's outputs.

A finished part holds a fixed number of draws and never changes. A checkpoint holds the draws
since then, followed by the chain's present plan. Whatever fails its checksum is drawn again.

There is no lock, which some file systems lack and a killed job leaves behind. Two jobs that draw
one chain write the same files, each whole and named after its checksum.
"""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow.parquet as pq

from chainmander.digests import digest
from chainmander.errors import InputError
from chainmander.io.atomic import link, write_json
from chainmander.sampling.dataset import (
    DRAWN_BY,
    assignments_of,
    chain_stem,
    encode_part,
    open_part,
    save_part,
)

log = logging.getLogger(__name__)

LARGEST_PART = 2048  # draws; a part of a large graph has fewer, to hold about 8 million labels
ABANDONED_SECONDS = 600
_FITTED = ("weights", "region_weights", "burst", "steps", "burn_in")
_OPTIONAL = ("hierarchy", "effort", "exempt_oversize")


class ChainStore:
    """Appends draws to a chain's folder, after those that are there already. Call `resume` first.

    Args:
        folder: The chain's folder in the store.
        chain: The chain's number, from 0.
        units: How many units a plan has.
        districts: How many districts it has.
        terms: The names of the score's terms, whose values are stored with each plan.
    """

    def __init__(
        self, folder: Path, chain: int, units: int, districts: int, terms: Sequence[str]
    ) -> None:
        self.folder, self.chain = folder, chain
        self.part_size = max(16, min(LARGEST_PART, 2**23 // units))
        self._columns = ["cut_edges", *(f"score_{term}" for term in terms)]
        self._plans = np.zeros((self.part_size, units), np.uint8 if districts <= 256 else np.uint16)
        self._values = np.zeros((len(self._columns), self.part_size))
        self._parts: list[Path] = []
        self._rows = 0

    @classmethod
    def of(cls, fitted: Mapping[str, Any], chain: int, store: Path) -> Self:
        """Chain number `chain` of the ensemble whose pilot gave `fitted`, in the folder `store`."""
        # The pilot's result is in the name too: plans at another thinning are another chain's.
        more = [*fitted.get("ends", ()), *filter(None, map(fitted.get, _OPTIONAL))]
        pilot = digest([*(fitted[name] for name in _FITTED), *more])[:8]
        folder = store / fitted["key"] / f"{chain_stem(chain)}-{pilot}"
        return cls(folder, chain, fitted["units"], fitted["districts"], list(fitted["weights"]))

    @property
    def draws(self) -> int:
        """How many draws the chain has so far."""
        return len(self._parts) * self.part_size + self._rows

    def resume(self) -> tuple[np.ndarray | None, int | None]:
        """Take up what the folder holds, and delete any file of it that is damaged.

        Returns:
            The last plan stored, or None; and the calls of the proposal that led to that plan, or
            None if it is the last draw.
        """
        for scratch in self.folder.glob(".*.parquet"):
            with suppress(FileNotFoundError):
                if time.time() - scratch.stat().st_mtime > ABANDONED_SECONDS:
                    scratch.unlink()
        last = None
        for path in sorted(self.folder.glob("chain*.parquet")):
            if path.name.startswith(self._stem(len(self._parts))) and (part := self._open(path)):
                self._parts.append(path)
                last = part
        for path in sorted(self.folder.glob(f"checkpoint{len(self._parts):07d}-*"), reverse=True):
            if part := self._open(path):
                self._rows = self._load(part) - 1
                calls = part.schema_arrow.metadata.get(b"calls")
                return self._plans[self._rows].copy(), int(calls) if calls else None
        return (self._plans[self._load(last) - 1].copy() if last else None), None

    def append(self, plan: np.ndarray, values: Sequence[float]) -> None:
        """Add the next draw, `plan`, with `values`: its cut edges and then each term."""
        self._plans[self._rows], self._values[:, self._rows] = plan, values
        self._rows += 1
        if self._rows == self.part_size:
            index = len(self._parts)
            data = self._encode(index, self._rows)
            self._parts.append(save_part(data, self.folder, self._stem(index)))
            self._rows = 0
            self._drop_checkpoints()

    def checkpoint(self, plan: np.ndarray, calls: int | None) -> None:
        """Keep the unfinished part, and the plan that `calls` calls of the proposal led to.

        Without `calls`, the plan is the last draw.
        """
        self._plans[self._rows] = plan
        notes = {} if calls is None else {"calls": str(calls)}
        data = self._encode(len(self._parts), self._rows + 1, notes)
        stem = f"checkpoint{len(self._parts):07d}-{calls or 0:015d}"
        self._drop_checkpoints(keep=save_part(data, self.folder, stem))

    def sign(self, release: str, first: int | None = None) -> None:
        """Note that `release` draws the plans from here on, or from the draw `first`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"from{self.draws if first is None else first}-by-{release}").touch()

    def export(self, draws: int, folder: Path) -> None:
        """Put the first `draws` draws in a folder. The store takes no more draws after this."""
        whole, rest = divmod(draws, self.part_size)
        for path in self._parts[:whole]:
            link(path, folder)
        if rest and whole < len(self._parts):
            if (part := self._open(self._parts[whole])) is None:
                raise InputError(f"{self._parts[whole]} changed during the run. Run again.")
            self._load(part)
        if rest:
            save_part(self._encode(whole, rest), folder, self._stem(whole))
        write_json(releases_in(self.folder, draws), folder / DRAWN_BY)

    def _stem(self, part: int) -> str:
        return f"{chain_stem(self.chain)}-part{part:07d}"

    def _open(self, path: Path) -> pq.ParquetFile | None:
        part = open_part(path)
        if part is None:
            log.warning("%s is damaged, and its plans will be drawn again.", path)
            path.unlink(missing_ok=True)
        return part

    def _load(self, part: pq.ParquetFile) -> int:
        table = part.read(use_threads=False)
        self._plans[: len(table)] = assignments_of(table, self._plans.shape[1])
        self._values[:, : len(table)] = [table[name] for name in self._columns]
        return len(table)

    def _encode(self, part: int, rows: int, notes: dict[str, str] | None = None) -> bytes:
        columns = {
            "chain": np.full(rows, self.chain, np.int32),
            "draw": part * self.part_size + np.arange(rows),
            **dict(zip(self._columns, self._values[:, :rows], strict=True)),
            "cut_edges": self._values[0, :rows].astype(np.int32),
        }
        return encode_part(columns, self._plans[:rows], notes)

    def _drop_checkpoints(self, keep: Path | None = None) -> None:
        for path in self.folder.glob("checkpoint*"):
            if path != keep:
                path.unlink(missing_ok=True)


def releases_in(folder: Path, draws: float = float("inf")) -> list[str]:
    """The releases that drew the first `draws` plans of the chains in or below `folder`."""
    signed = [path.name.removeprefix("from").split("-by-") for path in folder.rglob("from*-by-*")]
    return sorted({release for first, release in signed if int(first) < draws})
