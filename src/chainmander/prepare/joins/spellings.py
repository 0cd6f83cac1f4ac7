"""The one test of whether labels are a name spelled in two ways, as "St. Clair" and "St Clair" are.

Regions that are alike by it are merged: they are places within one study. A `where` setting stops
and asks instead, since it may test any column of any file, and a wrong guess adds or loses rows.
"""

from unicodedata import normalize

import pandas as pd
import regex

from chainmander.prepare.joins.ids import plain

_SHORT_FORMS = {"&": "and", "saint": "st"}
# A sign or a mark within a number is part of it: 1.5 is not 15, nor is -1 the same as 1.
_DECORATION = regex.compile(
    r"(?:^-(?=\d)|(?<=\d)[\p{P}\s]+(?=\d))(*SKIP)(*FAIL)|[\p{P}\p{Cf}\s\u0300-\u036f]"
)


def bare(keys: pd.Series) -> pd.Series:
    """Return `keys`, as `ids.plain` gives them, without accents, punctuation or spaces.

    Names of places that are then equal are nearly always one name. IDs need not be.
    A label that is all punctuation is left as it is.
    """
    worded = keys[~keys.str.isdigit()]
    return keys.mask(~keys.str.isdigit(), plain(worded.map(_bare).astype("str")))


def _bare(key: str) -> str:
    words = (_SHORT_FORMS.get(word, word) for word in normalize("NFKD", key).casefold().split())
    return _DECORATION.sub("", " ".join(words)) or key
