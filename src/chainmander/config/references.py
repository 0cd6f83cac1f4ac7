"""Check that the names in an ensemble's rules and terms are those of its study."""

from collections.abc import Iterable
from typing import Protocol

from chainmander.config.geography import Geography
from chainmander.config.rules import Rules
from chainmander.errors import InputError, suggestion


class _Term(Protocol):
    def plans(self) -> list[str]: ...

    def elections(self) -> list[str]: ...


def check_terms(study: Geography, rules: Rules, terms: Iterable[_Term]) -> None:
    """Refuse `terms` that name what `study` lacks, or read votes not declared in `rules`."""
    for term in terms:
        for plan in term.plans():
            _require("plan", plan, study.plans)
        for election in term.elections():
            _require("election", election, study.elections)
        if undeclared := [name for name in term.elections() if name not in rules.reads_votes]:
            names = ", ".join(dict.fromkeys([*rules.reads_votes, *undeclared]))
            raise InputError(
                f"A term reads the votes of {undeclared[0]!r}, so the plans would not be drawn "
                "blind to party. If the law calls for that, declare it beside `score`, with "
                f"`reads_votes: [{names}]`. The report then says so in its first paragraph."
            )


def check_rules(study: Geography, rules: Rules) -> None:
    """Raise InputError unless each name in `rules` means just one thing in `study`."""
    columns = [*study.units.regions, *study.units.columns]
    for name in rules.names_in_rules:
        _require("region or plan", name, [*columns, *study.plans])
        if name in columns and name in study.plans:
            raise InputError(f"{name!r} is both a region and a plan. Give one another name.")
    for election in rules.reads_votes:
        _require("election", election, study.elections)


def _require(kind: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        raise InputError(f"No {kind} is named {name!r}. {suggestion(name, known)}")
