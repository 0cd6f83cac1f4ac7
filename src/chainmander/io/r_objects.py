"""Any R object in an .rds file, with its long vectors left on disk."""

import bz2
import gzip
import lzma
import shutil
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType
from rdata.parser._xdr import ParserXDR

from chainmander.errors import InputError

LONG_VECTOR = 2**22
"""A vector with more numbers than this is a `numpy.memmap`, in which NA is not masked."""

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}


class _Parser(ParserXDR):
    """rdata's own parser holds a file in memory four times over. This one reads it in place."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(
            memoryview(b""), expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP
        )
        self.file: Any = file

    def parse_nullable_int_array(self, **options: Any) -> Any:
        mapped = self._mapped(">i4")
        return super().parse_nullable_int_array(**options) if mapped is None else mapped

    def parse_double_array(self) -> Any:
        mapped = self._mapped(">f8")
        return super().parse_double_array() if mapped is None else mapped

    def _mapped(self, dtype: str) -> np.ndarray | None:
        """Step over the next vector and map it, if it is long."""
        start, length = self.file.tell(), self.parse_int()
        if length <= LONG_VECTOR:
            self.file.seek(start)
            return None
        vector = np.memmap(self.file.name, dtype, "r", self.file.tell(), (length,))
        self.file.seek(vector.nbytes, 1)
        return vector


def read_r_object(path: Path, scratch: Path) -> RObject:
    """Parse an .rds file.

    Args:
        path: A file that R's `saveRDS` wrote.
        scratch: A folder for the uncompressed file, which must outlast the result.

    Returns:
        The object as rdata's parser gives it, but see `LONG_VECTOR`.
    """
    with path.open("rb") as file:
        decompress = _COMPRESSIONS.get(file.read(2))
    if decompress:
        with decompress(path) as packed, (path := scratch / "object").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if file.read(2) != b"X\n":
            raise InputError(
                "it is not an R object in the usual form. Write it with saveRDS(plans, file), "
                "leaving the other arguments as they are."
            )
        return _Parser(file).parse_all().object


def attributes(item: RObject) -> dict[str, RObject]:
    """The attributes of an R `item`, by name."""
    found, pair = {}, item.attributes
    while pair is not None and pair.info.type is RObjectType.LIST:
        assert pair.tag is not None
        name = (pair.tag.referenced_object or pair.tag).value.value.decode()
        found[name], pair = pair.value
    return found


def texts(vector: RObject) -> list[str]:
    """The items of an R character `vector`. NA is "", and NULL has no items."""
    return [(item.value or b"").decode(errors="replace") for item in vector.value or ()]


def stretch(vector: np.ndarray, start: int, stop: int) -> np.ndarray:
    """The numbers of a `vector` from `start` up to `stop`, in memory. An integer NA is negative."""
    if isinstance(vector, np.memmap):  # pages read through the map would stay in memory
        offset = vector.offset + start * vector.itemsize
        part = np.fromfile(str(vector.filename), vector.dtype, stop - start, offset=offset)
        return part.astype(part.dtype.newbyteorder("="))
    return np.ma.filled(vector[start:stop], -1)
