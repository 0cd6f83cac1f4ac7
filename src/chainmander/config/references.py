"""Check that the names in an ensemble's rules and terms are those of its study."""

from collections.abc import Iterable
from typing import Protocol

from chainmander.config.base import require_named
from chainmander.config.geography import Geography
from chainmander.config.rules import Rules
from chainmander.errors import InputError


class _Term(Protocol):
    def plans(self) -> list[str]: ...

    def elections(self) -> list[str]: ...


def check_terms(study: Geography, rules: Rules, terms: Iterable[_Term]) -> None:
    """Refuse `terms` that name what `study` lacks, or read votes not declared in `rules`."""
    for term in terms:
        for plan in term.plans():
            require_named("plan", plan, study.plans)
        for election in term.elections():
            require_named("election", election, study.elections)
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
        require_named("region or plan", name, [*columns, *study.plans])
        if name in columns and name in study.plans:
            raise InputError(f"{name!r} is both a region and a plan. Give one another name.")
    for election in rules.reads_votes:
        require_named("election", election, study.elections)
