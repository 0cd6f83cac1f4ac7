"""Holding a long table's rows, grouping them, and naming them and their remedies in messages."""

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
    """Some rows of a long table, as frames with one index that follows the file's order.

    Indexing with a mask gives the rows that it marks.

    Attributes:
        file: What messages call the file.
        roles: What each column means.
        text: The cells as written.
        facts: What is known of each row: `id`; `unit`, a number for each ID; `area`, one for its
            county or else its unit; `race`; `line` and `candidate`, the two titles by which an
            election can name the row; `person`, as `keywords.person` gives it; and, once they are
            known, `votes` (NaN if blank) and the `party` and `title` that the row counts for ("" if
            none).
        labels: The cells without case or leading zeros. It is empty until `with_labels` fills it.
    """

    file: str
    roles: ColumnRoles
    text: pd.DataFrame
    facts: pd.DataFrame
    labels: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __len__(self) -> int:
        return len(self.facts)

    def __getitem__(self, kept: pd.Series | np.ndarray) -> LongRows:
        labels = self.labels[kept] if self.labels.columns.size else self.labels
        return replace(self, text=self.text[kept], labels=labels, facts=self.facts[kept])

    def with_labels(self) -> LongRows:
        """The same rows with their `labels`, which are too costly to make for a whole table."""
        text, size = self.text, len(self)
        cells = by_value(pd.concat([text[name] for name in text], ignore_index=True), plain).array
        columns = {name: cells[at * size : (at + 1) * size] for at, name in enumerate(text)}
        return replace(self, labels=pd.DataFrame(columns, text.index))

    def with_facts(self, **facts: object) -> LongRows:
        """Return the same rows, with the keyword arguments as further columns of `facts`."""
        return replace(self, facts=self.facts.assign(**facts))

    @property
    def votes(self) -> pd.Series:
        """Each row's count, or NaN if it is blank or withheld."""
        return self.facts["votes"]

    def group(self, facts: list[str], columns: list[str]) -> pd.Series:
        """Return a number for each row, shared by those that agree in `facts` and in `columns`."""
        keys = [self.facts[fact] for fact in facts] + [self.labels[column] for column in columns]
        numbers = np.zeros(len(self), np.int64)
        for key in keys:  # `groupby` takes several times as long
            codes, values = pd.factorize(key.array, use_na_sentinel=False)
            numbers = pd.factorize(numbers * len(values) + codes)[0]
        return pd.Series(numbers, self.facts.index)

    def found_in(self, other: LongRows, columns: list[str]) -> np.ndarray:
        """Return whether each row has one in `other` of the same unit and labels in `columns`."""
        own, theirs = (
            pd.MultiIndex.from_arrays([rows.facts["unit"], *(rows.labels[c] for c in columns)])
            for rows in (self, other)
        )
        return own.isin(theirs)

    def listed(self, most: int = 4) -> str:
        """Return indented lines for a message, which show the first `most` rows.

        Each has the row's ID, smallest place, way of voting, party line and count.
        """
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
        """Return the distinct values in `column`, each as first written."""
        return self.text[column].groupby(self.labels[column], sort=False).first().tolist()

    def note(self, kind: str) -> list[dict[str, object]]:
        """Return a list of one note for the data check on these rows, or none if there are none.

        `kind` says what was done with them, such as "subtotals" or "withheld".
        """
        if not len(self):
            return []
        ids = some(self.facts["id"].unique())
        votes = round(float(self.votes.sum()), 4)
        return [{"kind": kind, "rows": len(self), "votes": votes, "of": ids}]


def quoted(values: str | list[str]) -> str:
    """Return `values`, text or a list of it, as it must be typed in a config."""
    one = values[0] if isinstance(values, list) and len(values) == 1 else values
    return json.dumps(one, ensure_ascii=False)


def where_advice(roles: ColumnRoles, column: str, values: list[str]) -> str:
    """Write the `where` setting that leaves out some rows, for a message.

    Args:
        roles: The table's columns, with its present `where`.
        column: The column to filter by.
        values: The values to leave out, besides those that are left out already.

    Returns:
        The setting as YAML, in backticks.
    """
    before = roles.filters.get(column, {"not": []})
    if isinstance(before, dict):
        rule = f"{{not: {quoted(as_list(before['not']) + values)}}}"
    else:
        kept = pd.Series(as_list(before), dtype="str")
        rule = quoted(kept[~plain(kept).isin(plain(pd.Series(values, dtype="str")))].tolist())
    return f"`where: {{{quoted(column)}: {rule}}}`"


def add_advice(roles: ColumnRoles, columns: list[str]) -> str:
    """Write the `long.add` setting that declares columns to be parts of one contest, for a message.

    Args:
        roles: The table's columns, with those that are declared already.
        columns: The further columns.

    Returns:
        The setting as YAML, in backticks.
    """
    return f"`long: {{add: {quoted(roles.added + columns)}}}`"
