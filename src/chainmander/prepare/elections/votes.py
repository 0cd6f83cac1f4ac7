"""Building a study's table of votes, by unit, election and party."""

from pathlib import Path
from typing import Any

import pandas as pd

from chainmander.config.geography import Election, Geography
from chainmander.errors import InputError
from chainmander.io.atomic import atomic, write_json
from chainmander.prepare.elections.turnout import refuse_impossible, turnout
from chainmander.prepare.elections.uncontested import (
    impute_votes,
    refuse_uncontested,
    refuse_unreported,
)
from chainmander.prepare.graph.files import describe_sources, open_catalog, read_edges
from chainmander.prepare.joins.catalog import ColumnCatalog
from chainmander.prepare.plans.given_plan import Assignment, assign_units

_COLUMNS = {"id": "str", "election": "str", "party": "str", "votes": "float64"}


def build_votes(study: Geography, folder: str | Path) -> None:
    """Count, check, impute and average a study's elections.

    It writes votes.parquet, with the columns `id`, `election`, `party` and `votes`, and
    checks/votes.json.

    Args:
        study: The study's files and elections.
        folder: The study's folder, in which the graph has been built.

    Raises:
        InputError: An election does not fit the units, is implausible, or has uncontested races
            that the config does not provide for.
    """
    folder = Path(folder)
    catalog, edges = open_catalog(folder, study), read_edges(folder)
    ids, population, plans = catalog.units.ids, catalog.population, study.races()
    assert population is not None
    areas = pd.read_parquet(folder / "units.parquet", columns=["id", *study.units.regions])
    votes = {
        name: _as_cast(name, election, catalog, areas, study.district_count)
        for name, election in study.elections.items()
        if election.parties
    }

    turnouts = {name: turnout(cast.sum(axis=1), population, areas) for name, cast in votes.items()}

    races: dict[str, Assignment] = {}  # by plan, which several elections may share
    imputations: dict[str, Any] = {}
    for name, cast in list(votes.items()):
        election = study.elections[name]
        if settings := election.impute:
            key = plans[name].model_dump_json()
            if key not in races:
                compared = settings.districts in list(study.compared_plans)
                count = study.district_count if compared else None
                races[key] = assign_units(
                    plans[name], catalog, edges, f"elections.{name}.impute", count
                )
            guide = votes[settings.using]
            votes[name], imputations[name] = impute_votes(name, cast, guide, races[key], settings)
        if not election.as_cast:
            estimated = (votes[name] != cast).any(axis=1).to_numpy()
            refuse_uncontested(name, cast, estimated, ids, edges, study.district_count)
            refuse_unreported(name, votes[name], population, ids, edges, study.district_count)
    for name, election in study.elections.items():
        if parts := [votes[part] for part in election.average]:
            votes[name] = sum(part[parts[0].columns] for part in parts) / len(parts)

    frames = [
        pd.DataFrame({"id": ids, "election": name, "party": party, "votes": column.to_numpy()})
        for name in study.elections
        for party, column in votes[name].items()
    ]
    table = pd.concat(frames or [pd.DataFrame(columns=list(_COLUMNS))]).astype(_COLUMNS)
    with atomic(folder / "votes.parquet") as scratch:
        table.to_parquet(scratch, index=False)
    elections = [
        {
            "election": name,
            "totals": votes[name].sum().round(2).to_dict(),
            "average": election.average,
            "as_cast": election.as_cast,
            "turnout": turnouts.get(name),
            "check_turnout": election.check_turnout,
            "imputation": imputations.get(name),
        }
        for name, election in study.elections.items()
    ]
    sources = describe_sources(study.vote_files())
    check = {
        "elections": elections,
        "members": study.members,
        "regions": list(study.units.regions),
        "joins": catalog.records(),
        "sources": sources,
    }
    write_json(check, folder / "checks" / "votes.json")


def _as_cast(
    name: str, election: Election, catalog: ColumnCatalog, areas: pd.DataFrame, districts: int
) -> pd.DataFrame:
    votes = catalog.votes(election, f"elections.{name}")
    if not votes.any(axis=None):
        raise InputError(f"The election {name!r} has no votes in any unit.")
    if election.check_turnout:
        assert catalog.population is not None
        refuse_impossible(name, votes.sum(axis=1), catalog.population, areas, districts)
    return votes
