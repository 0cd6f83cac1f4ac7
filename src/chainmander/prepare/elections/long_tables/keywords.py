"""Recognising officials' words for columns, totals and ways of voting, and comparing names."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from unicodedata import normalize

import numpy as np
import pandas as pd

from chainmander.io.columns import BLANKS

# Names of columns, in lower case with single spaces.
_SUFFIX = r"( ?(name|id|code|fips|fp|number|num|nbr|no|abbrv|label|desc|description))?"
CANDIDATE_COLUMN = r"(candidate|cand|choice|nominee)( ?(full )?name)?|ballot name|name on ballot"
PARTY_COLUMN = r".*party.*|write ?in"
MODE_COLUMN = r"mode|method|(vot(e|ing)|ballot|count(ing)?) ?(mode|method|type|group)"
DISTRICT_COLUMN = "(district|dist)" + _SUFFIX
COUNTY_COLUMN = "(county|parish|borough)" + _SUFFIX
PLACE_COLUMN = (
    "(precinct|precinct split|ward|vtd|county|parish|borough|town|township|city|municipality"
    f"|jurisdiction|locality|polling place|election district|reporting unit|fips|geoid){_SUFFIX}"
)
CONTEST_COLUMN = (
    r"(is )?(special|runoff|recount)( election)?|(election )?(stage|year|date|round)"
    r"|election( ?(type|name|id))?|(office|contest|race|seat|term)( ?(type|name|title))?"
)

# Cells, in lower case.
_WAY_OF_VOTING = (
    r"absentee|early|advance|mail|provisional|election.?day|in.?person|polls|polling|one.?stop"
    r"|curbside|overseas|uocava|affidavit|same.?day"
)
_TOTAL = (
    r"total|cumulative|(county|city|town) ?wide$|all (precincts|wards|modes|methods|votes|ballots)$"
    r"|^(all|sum|summary|overall|combined|aggregate)$"
)
_PART_S_TOTAL = rf"^(?!.*\b(incl\w*|with|plus)\b).*({_WAY_OF_VOTING})"  # "Total absentee"
PLAIN_WORDS = r"\b(sub|grand|county|city|township|town|of|precincts?)\b"
RECOUNT = r"re-?count|run-?off"
OTHER_CONTEST = rf"{RECOUNT}|\bspecial\b|unexpired|partial term"
CONTEST = r"^(regular|general|primary)( election)?$|^(19|20)\d\d$"
NO_PARTY = r"^(other|others|independent|ind|nonpartisan|unaffiliated|write.?ins?|)$"
USUAL_CONTEST = r"^(false|f|no|n|0|gen|general|regular)( election)?$"
ADJUSTMENT = r"adjust|correction"
_NOBODY = (
    r"write.?ins?\b|scatter|\btotals?\b|(over|under).?votes?|(ballots|votes) cast|cast votes"
    r"|straight (party|ticket)|^(all )?(others?|blanks?|void|unknown|unresolved|rejected|yes|no)$"
)


def by_value(cells: pd.Series, function: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Return `function` of the text column `cells`, worked out once for each distinct value."""
    codes, values = pd.factorize(cells)
    return function(pd.Series(values, dtype="str")).take(codes).set_axis(cells.index)


def mentions(labels: pd.DataFrame, pattern: str) -> np.ndarray:
    """Return whether any cell in each row of `labels` has the regular expression `pattern` in it.

    Case is ignored.
    """
    found, search = np.zeros(len(labels), dtype=bool), re.compile(pattern, re.I).search
    for _, cells in labels.items():
        codes, values = pd.factorize(cells)
        found |= np.array([bool(search(value)) for value in values.tolist()], dtype=bool)[codes]
    return found


def is_way_of_voting(labels: pd.DataFrame) -> np.ndarray:
    """Return whether each row of `labels` is called absentee, early, election-day or the like."""
    return mentions(labels, _WAY_OF_VOTING)


def is_total(labels: pd.DataFrame) -> np.ndarray:
    """Return whether each row of `labels` is called a total.

    "Total absentee" is usually a part, so it is not.
    """
    found = np.zeros(len(labels), dtype=bool)
    for column in labels:
        found |= mentions(labels[[column]], _TOTAL) & ~mentions(labels[[column]], _PART_S_TOTAL)
    return found


def naming_words(label: str) -> set[str]:
    """Return the words of a lower-case `label` that name a place: "avon" in "avon town total"."""
    return set(re.findall(r"\w+", re.sub(rf"{PLAIN_WORDS}|\w*({_TOTAL})\w*", " ", label)))


def person(name: str) -> str:
    """Return a candidate's `name` without case, accents, punctuation or word order.

    It is "" for a label that names nobody, such as "Write-in".
    """
    if name.lower() in BLANKS or re.search(_NOBODY, name, re.I):
        return ""
    letters = re.sub("['\N{RIGHT SINGLE QUOTATION MARK}\u0300-\u036f]", "", normalize("NFKD", name))
    return " ".join(sorted(re.findall(r"\b(?!and\b)\w+", letters.casefold())))


def same_person(first: str, second: str) -> bool:
    """Return whether the names `first` and `second`, as `person` gives them, may be one person's.

    They share a word, and the shorter's other words start alike, as Joe and Joseph do.
    """
    short, long = sorted((first.split(), second.split()), key=len)
    if not any(len(word) > 2 and word in long for word in short):
        return False
    for word in sorted(short, key=lambda word: word not in long):
        near = [other for other in long if other == word] or [
            other
            for other in long
            if (word + other).isalpha() and (word[:2] == other[:2] or alike(word, other, 0.8))
        ]
        if not near:
            return False
        long.remove(near[0])
    return True


def alike(first: str, second: str, least: float = 0.85) -> bool:
    """Compare two labels, ignoring case and punctuation.

    Args:
        first: One label.
        second: The other.
        least: The similarity, from 0 to 1, above which they are nearly the same.

    Returns:
        Whether one is the start of the other, as R is of Republican, or they are nearly the same.
    """
    short, long = sorted(
        (re.sub(r"\W", "", normalize("NFKC", n).casefold()) for n in (first, second)), key=len
    )
    return bool(short and long.startswith(short)) or (
        SequenceMatcher(None, short, long).ratio() > least
    )
