"""What a given plan shows about the units that `units.where` leaves out of a study."""

from typing import Any

import numpy as np
import pandas as pd

from chainmander.prepare.geometry.overlaps import plurality
from chainmander.prepare.joins.catalog import ColumnCatalog
from chainmander.prepare.plans.district_names import zero_means_none

MOST_UNASSIGNED = 0.01  # of the people, in a plan that still counts as covering the file
MOST_UNEQUAL = 1.5  # the largest district over the smallest, if all elect as many members


def whole_file_record(
    unit: np.ndarray, district: np.ndarray, weight: np.ndarray, catalog: ColumnCatalog
) -> dict[str, Any] | None:
    """Describe a plan on every unit of the units file, for the data check.

    Args:
        unit: For each part of a unit, its position in `StudyUnits.known`, or -1.
        district: The label of each part's district, or "".
        weight: Each part's size.
        catalog: The study's units and their people.

    Returns:
        None if the plan assigns no unit that `where` leaves out. Otherwise how many such `units` it
        assigns, the districts that are `cut` because they have people on both sides, and the number
        of `districts` in the whole file. That is None unless they cover it and are alike in size.
    """
    units, people = catalog.units, catalog.known_people
    assert people is not None
    placed = (unit >= 0) & (district != "")
    if not units.is_beyond[unit[placed]].any():
        return None
    codes, names = pd.factorize(district[placed], sort=True)
    labels = np.append(names, "")[plurality(len(people), unit[placed], codes, weight[placed])]
    people = np.nan_to_num(people)
    if zero_means_none(labels, people, None):
        labels[labels == "0"] = ""
    counted = (labels != "") & (people > 0)
    sizes = pd.Series(people[counted]).groupby(labels[counted]).sum()
    covers = sizes.sum() >= (1 - MOST_UNASSIGNED) * people.sum()
    cut = set(labels[counted & units.is_beyond]) & set(labels[counted & ~units.is_beyond])
    return {
        "units": int((labels[units.is_beyond] != "").sum()),
        "cut": sorted(cut, key=lambda label: label.zfill(20)),
        "districts": len(sizes) if covers and sizes.max() <= MOST_UNEQUAL * sizes.min() else None,
    }
