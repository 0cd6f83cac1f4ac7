"""Settings that turn a study's files into a dual graph, votes and given plans."""

from chainmander.config.geography.elections import Election, Imputation
from chainmander.config.geography.inputs import Inputs
from chainmander.config.geography.plans import Plan
from chainmander.config.geography.study_data import Geography
from chainmander.config.geography.units import Group, Units

__all__ = ["Election", "Geography", "Group", "Imputation", "Inputs", "Plan", "Units"]
