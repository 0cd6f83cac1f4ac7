"""Columns and plans as a notebook gives them, checked and put in the order of a study's units."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from chainmander.analysis.results import StudyFiles
from chainmander.analysis.study_data import GivenPlan
from chainmander.errors import InputError, some, suggestion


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
    given = by_unit(column, study.population.index, "The column")
    values = pd.to_numeric(given.astype(int) if given.dtype == bool else given, errors="coerce")
    if (bad := ~np.isfinite(values.to_numpy(float, na_value=np.nan))).any():
        raise InputError(f"The column is not a number for {some(values.index[bad])}.")
    return values.to_numpy(np.int64 if pd.api.types.is_integer_dtype(values) else float)


def as_plans(plans: Any, study: StudyFiles) -> dict[str, GivenPlan]:
    """One plan or several of `study` by name, from `plans` as `Ensemble.compare` takes them."""
    several = isinstance(plans, list) and len(plans) and all(_is_plan(p, study) for p in plans)
    found: dict[str, GivenPlan] = {}
    for number, plan in enumerate(plans if several else [plans], start=1):
        if isinstance(plan, str):
            if plan not in study.plans:
                raise InputError(f"No plan is named {plan!r}. {suggestion(plan, study.plans)}")
            plan = study.plans[plan]
        name = plan.name if isinstance(plan, pd.Series) and isinstance(plan.name, str) else "plan"
        name = f"{name} {number}" if name in found else name
        labels = by_unit(plan, study.population.index, f"The plan {name!r}")
        found[name] = GivenPlan.of(labels, study.districts, f"The plan {name!r}")
    return found


def _is_plan(item: Any, study: StudyFiles) -> bool:
    """Whether an item of a list is a whole plan, and not one unit's district."""
    return item in study.plans if isinstance(item, str) else not np.isscalar(item)


def by_unit(values: Any, ids: pd.Index, subject: str) -> pd.Series:
    """Values in the order of a study's units.

    Args:
        values: A Partition, a Series or mapping by unit ID, or a sequence in the order of `ids`.
        ids: The study's unit IDs.
        subject: What to call the values in an error.

    Raises:
        InputError: If a unit has no value, or several.
    """
    if hasattr(values, "assignment_vector"):
        from chainmander.model.dual_graph import node_ids  # slow to import

        values = pd.Series(values.assignment_vector, node_ids(values.graph))
    if isinstance(values, Mapping | pd.Series):
        series = pd.Series(values).rename(index=str)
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
