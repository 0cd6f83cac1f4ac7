"""Columns and plans as a notebook gives them, checked and put in the order of a study's units."""

from collections.abc import Mapping
from typing import Any

import gerrychain
import numpy as np
import pandas as pd
from gerrychain.graph import FrozenGraph
from gerrychain.partition.assignment import Assignment

from chainmander.analysis.results import StudyFiles
from chainmander.analysis.study_data import GivenPlan
from chainmander.errors import InputError, some, suggestion
from chainmander.model.dual_graph import node_ids
from chainmander.prepare.plans.members import require_clear_members


def as_column(column: Any, study: StudyFiles) -> np.ndarray:
    """A number for each unit of `study`, from a `column` as `Ensemble.tally` takes it."""
    if isinstance(column, str):
        if column not in study.units:
            raise InputError(
                f"The units have no column {column!r}. {suggestion(column, study.units.columns)} "
                "For votes, give (election, party). For any other column, give a Series by unit ID."
            )
        column = study.units[column]
    elif isinstance(column, tuple) and len(column) == 2 and isinstance(column[0], str):
        if column not in list(study.votes.columns):
            raise InputError(f"There are no votes {column}. {suggestion(column, study.votes)}")
        column = study.votes[column]
    given = by_unit(with_ids(column, ids := study.population.index), ids, "The column")
    values = pd.to_numeric(given.astype(int) if given.dtype == bool else given, errors="coerce")
    if (bad := ~np.isfinite(values.to_numpy(float, na_value=np.nan))).any():
        raise InputError(f"The column is not a number for {some(values.index[bad])}.")
    return values.to_numpy(np.int64 if pd.api.types.is_integer_dtype(values) else float)


def as_plans(plans: Any, study: StudyFiles) -> dict[str, GivenPlan]:
    """One plan or several of `study` by name, from `plans` as `Ensemble.compare` takes them."""
    if isinstance(plans, dict) and plans and not any(map(np.isscalar, plans.values())):
        named = list(plans.items())
    else:
        several = isinstance(plans, list) and plans and all(_is_plan(p, study) for p in plans)
        named = [(_name_of(plan), plan) for plan in (plans if several else [plans])]
    found: dict[str, GivenPlan] = {}
    for number, (name, plan) in enumerate(named, start=1):
        if isinstance(plan, str):
            if plan not in study.plans:
                raise InputError(f"No plan is named {plan!r}. {suggestion(plan, study.plans)}")
            plan = study.plans[plan]
        name = f"{name} {number}" if name in found else str(name)
        ids, subject = study.population.index, f"The plan {name!r}"
        found[name] = GivenPlan.of(
            by_unit(with_ids(plan, ids), ids, subject), study.districts, subject
        )
        labels, assignment = found[name]
        require_clear_members(
            np.bincount(assignment, study.population),
            study.settings.members,
            labels.tolist(),
            f"the plan {name!r}",
            "If they may be in another order, give the plan as a Series by unit ID.",
        )
    return found


def _name_of(plan: Any) -> str:
    name = plan.name if isinstance(plan, pd.Series) else plan
    return name if isinstance(name, str) else "plan"


def with_ids(values: Any, ids: pd.Index) -> Any:
    """`values` as a Series by unit ID if they name their units, and otherwise as they are.

    A Partition's units are its nodes' IDs or, where those are not the study's `ids`, whichever
    attribute of the nodes is.
    """
    if isinstance(values, Assignment):
        raise InputError("An Assignment numbers its units by position. Pass its Partition.")
    if isinstance(values, gerrychain.Partition):
        return pd.Series(values.assignment_vector, _node_ids(values.graph, ids))
    return (
        pd.Series(values).rename(index=str) if isinstance(values, Mapping | pd.Series) else values
    )


_LAST_GRAPH: dict[str, Any] = {}  # the plans of a chain all have one graph


def _node_ids(graph: FrozenGraph, ids: pd.Index) -> pd.Index:
    if _LAST_GRAPH.get("graph") is not graph or _LAST_GRAPH["ids"] is not ids:
        nodes = pd.DataFrame([graph.node_data(node) for node in range(len(graph))], dtype=object)
        columns = [nodes[name] for name in nodes if name not in ("geometry", "__networkx_node__")]
        # An attribute comes first: a graph's own numbers may equal a study's IDs by chance.
        choices = [pd.Index(map(str, each)) for each in (*columns, node_ids(graph))]
        best = next((each for each in choices if ids.isin(each).all()), choices[-1])
        _LAST_GRAPH.update(graph=graph, ids=ids, found=best)
    return _LAST_GRAPH["found"]


def _is_plan(item: Any, study: StudyFiles) -> bool:
    """Whether an item of a list is a whole plan, and not one unit's district."""
    return item in study.plans if isinstance(item, str) else not np.isscalar(item)


def by_unit(values: Any, ids: pd.Index, subject: str) -> pd.Series:
    """Values in the order of a study's units.

    Args:
        values: A Series by unit ID, or a sequence in the order of `ids`.
        ids: The study's unit IDs.
        subject: What to call the values in an error.

    Raises:
        InputError: If a unit has no value, or several.
    """
    if isinstance(series := values, pd.Series):
        if series.index.equals(ids):
            return series
        if series.index.has_duplicates:
            raise InputError(f"{subject} repeats {some(series.index[series.index.duplicated()])}.")
        if len(missing := ids.difference(series.index)):
            raise InputError(
                f"{subject} has nothing for the units {some(missing)}. It must be indexed by unit "
                f"ID, and its index starts {some(series.index[:3])}."
            )
        return series.loc[ids]
    if np.ndim(values) != 1 or len(values) != len(ids):
        raise InputError(f"{subject} needs one value for each of the {len(ids):,} units.")
    return pd.Series(values, ids)
