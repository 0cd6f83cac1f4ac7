"""Some rows of a long table, with what is needed to group them and to name them in a message."""

import json
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from chainmander.config.sources import as_list
from chainmander.errors import some
from chainmander.prepare.elections.long_tables.column_roles import ColumnRoles
from chainmander.prepare.elections.long_tables.keywords import by_value
from chainmander.prepare.joins.ids import plain


@dataclass(frozen=True)
class LongRows:
    """Frames with one index, which follows the file's order.

    `text` is the cells as written, and `labels` the same without case or leading zeros. `facts`
    has `id`; `unit`, a number for each ID; `area`, one for its county or else its unit; `race`;
    `line` and `candidate`, the two titles by which an election can name the row; `person`, as
    `wording.person` gives it; `votes` (NaN if blank); and, once they are known, the `party` and
    its `title` that the row counts for ("" if none).
    """

    file: str
    roles: ColumnRoles
    text: pd.DataFrame
    facts: pd.DataFrame
    labels: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __len__(self) -> int:
        return len(self.facts)

    def __getitem__(self, kept: pd.Series | np.ndarray) -> "LongRows":
        labels = self.labels[kept] if self.labels.columns.size else self.labels
        return replace(self, text=self.text[kept], labels=labels, facts=self.facts[kept])

    def with_labels(self) -> "LongRows":
        """The same rows with their `labels`, which a whole large table is spared."""
        columns = {column: by_value(cells, plain) for column, cells in self.text.items()}
        return replace(self, labels=pd.DataFrame(columns))

    def with_facts(self, **facts: object) -> "LongRows":
        """The same rows with more facts."""
        return replace(self, facts=self.facts.assign(**facts))

    @property
    def votes(self) -> pd.Series:
        return self.facts["votes"]

    def group(self, facts: list[str], columns: list[str]) -> pd.Series:
        """A number for each row, shared by those that agree in these facts and columns."""
        keys = [self.facts[fact] for fact in facts] + [self.labels[column] for column in columns]
        return self.facts.groupby(keys, sort=False).ngroup()

    def found_in(self, other: "LongRows", columns: list[str]) -> np.ndarray:
        """Whether `other` has a row of the same unit with the same labels in these columns."""
        own, theirs = (
            pd.MultiIndex.from_arrays([rows.facts["unit"], *(rows.labels[c] for c in columns)])
            for rows in (self, other)
        )
        return own.isin(theirs)

    def listed(self, most: int = 4) -> str:
        """The first few rows, each by its ID, smallest place, way of voting, line and count."""
        roles, first = self.roles, self.facts.index[:most]
        places = [column for column in roles.place if column not in roles.district][-1:]
        shown = list(dict.fromkeys(places + roles.mode + roles.added))
        names = []
        for at, row in self.facts.loc[first].iterrows():
            labels = dict.fromkeys([row["id"], *self.text.loc[at, shown], row["line"]])
            count = "blank" if np.isnan(row["votes"]) else f"{row['votes']:,.12g}"
            names.append(f"\n    {' / '.join(filter(None, labels))}: {count}")
        rest = f"\n    and {len(self) - most:,} more" if len(self) > most else ""
        return "".join(names) + rest + "\n  "

    def values(self, column: str) -> list[str]:
        """A column's distinct values, each as first written."""
        return self.text[column].groupby(self.labels[column], sort=False).first().tolist()

    def note(self, kind: str) -> list[dict[str, object]]:
        """A line for the data check on what was done with these rows, if there are any."""
        if not len(self):
            return []
        ids = some(self.facts["id"].unique())
        votes = round(float(self.votes.sum()), 4)
        return [{"kind": kind, "rows": len(self), "votes": votes, "of": ids}]


def quoted(values: str | list[str]) -> str:
    """Text, or a list of it, as it must be typed in a config."""
    one = values[0] if isinstance(values, list) and len(values) == 1 else values
    return json.dumps(one, ensure_ascii=False)


def where_advice(roles: ColumnRoles, column: str, values: list[str]) -> str:
    """The setting that leaves out rows with these values, and all that it did before."""
    before = roles.filters.get(column, {"not": []})
    if isinstance(before, dict):
        rule = f"{{not: {quoted(as_list(before['not']) + values)}}}"
    else:
        kept = pd.Series(as_list(before), dtype="str")
        rule = quoted(kept[~plain(kept).isin(plain(pd.Series(values, dtype="str")))].tolist())
    return f"`where: {{{quoted(column)}: {rule}}}`"


def add_advice(roles: ColumnRoles, columns: list[str]) -> str:
    """The setting that declares more columns to be parts of one contest."""
    return f"`long: {{add: {quoted(roles.added + columns)}}}`"
