"""A user who does exactly what each error message says first, until the run goes on."""

import copy
import re

import yaml

from chainmander import InputError

REMEDY = re.compile(
    r"`(?P<setting>(?:long|where): \{.*?\}|missing: zero|withheld: .*?)`"
    r'|list (?P<titles>\[.*?\]|".*?") under `elections\.\w+\.(?P<party>\w+)`'
    r"|Remove `(?P<column>\w+)` from `where`"
)


def listed(value):
    return value if isinstance(value, list) else [value]


def following_advice(attempt, table, election):
    """The result of `attempt(table, election)`, and the advice that it took to get one."""
    table, election, taken = copy.deepcopy(table), copy.deepcopy(election), []
    while True:
        try:
            return attempt(table, election), taken
        except InputError as error:
            remedy = REMEDY.search(str(error))
            if not remedy or remedy[0] in taken:
                raise AssertionError(f"after {taken}, this is no help: {error}") from error
        taken.append(remedy[0])
        if remedy["column"]:
            del table["where"][remedy["column"]]
        elif party := remedy["party"]:
            election[party] = listed(election[party]) + listed(yaml.safe_load(remedy["titles"]))
        else:
            ((key, value),) = yaml.safe_load(remedy["setting"]).items()
            table[key] = table.get(key, {}) | value if isinstance(value, dict) else value
