"""Write plans that arrive in any order of chains as the parts of a stored dataset."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from chainmander.sampling.dataset import assignments_of, chain_stem, encode_part, save_part
from chainmander.sampling.store.chain_store import LARGEST_PART

_LABELS_IN_A_PART = 2**22
_LABELS_HELD = 2**25  # over all chains

_Columns = dict[str, np.ndarray]


class PartWriter:
    """Gathers each chain's plans, and saves them a part at a time.

    Args:
        folder: Where the parts go.
        units: How many units a plan has.
        districts: How many districts.
    """

    def __init__(self, folder: Path, units: int, districts: int) -> None:
        self._folder, self._units = folder, units
        self._dtype = np.uint8 if districts <= 256 else np.uint16
        self._part_size = max(16, min(LARGEST_PART, _LABELS_IN_A_PART // units))
        self._held: dict[int, list[_Columns]] = defaultdict(list)
        self._waiting, self._draws, self._parts = Counter[int](), Counter[int](), Counter[int]()
        self._rows: dict[str, int] = {}

    def add(self, chains: np.ndarray, plans: np.ndarray, columns: _Columns) -> None:
        """Append (plan, unit) `plans` to their `chains`, with a value for each in `columns`."""
        columns = columns | {"assignment": plans.astype(self._dtype)}
        for chain in np.unique(chains).tolist():
            own = chains == chain
            self._held[chain].append({name: values[own] for name, values in columns.items()})
            self._waiting[chain] += int(own.sum())
            if self._waiting[chain] >= self._part_size:
                self._save(chain)
        while self._waiting.total() * self._units > _LABELS_HELD:
            self._save(self._waiting.most_common(1)[0][0])

    def finish(self, without: str | None = None) -> dict[str, int]:
        """Save what is left, and take the column `without` out of every part.

        Returns:
            The number of plans in each part by its name, in order of chain and draw.
        """
        for chain in list(self._held):
            self._save(chain)
        for name in list(self._rows) if without else ():
            table = pq.read_table(self._folder / name).drop_columns(without)
            (self._folder / name).unlink()
            del self._rows[name]
            columns = {title: table[title].to_numpy() for title in table.column_names[:-1]}
            self._write(name.rpartition("-")[0], columns, assignments_of(table, self._units))
        return dict(sorted(self._rows.items()))

    def _save(self, chain: int) -> None:
        held, count = self._held.pop(chain), self._waiting.pop(chain)
        columns: _Columns = {
            "chain": np.full(count, chain, np.int32),
            "draw": self._draws[chain] + np.arange(count),
            **{name: np.concatenate([piece[name] for piece in held]) for name in held[0]},
        }
        plans = columns.pop("assignment")
        self._write(f"{chain_stem(chain)}-part{self._parts[chain]:07d}", columns, plans)
        self._draws[chain] += count
        self._parts[chain] += 1

    def _write(self, stem: str, columns: _Columns, plans: np.ndarray) -> None:
        self._rows[save_part(encode_part(columns, plans), self._folder, stem).name] = len(plans)
