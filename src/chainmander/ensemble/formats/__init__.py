"""File formats that hold many plans. To add one, write a module and list it in `FORMATS`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from chainmander.ensemble.formats import ben, csv_matrix, json_lines, parquet, redist
from chainmander.ensemble.formats._base import Batch, Format, Incoming, PlanFile
from chainmander.errors import InputError, some
from chainmander.io.archive import unpacked
from chainmander.prepare.graph.unit_table import StudyUnits

FORMATS: list[Format] = [
    redist.FORMAT,
    json_lines.FORMAT,
    *ben.FORMATS,
    csv_matrix.FORMAT,
    parquet.FORMAT,
]
READERS = {suffix: each.read for each in FORMATS for suffix in each.suffixes}
WRITERS = {each.suffixes[0]: each for each in FORMATS if each.write}


@contextmanager
def open_plans(path: Path, units: StudyUnits, layer: str | None = None) -> Iterator[PlanFile]:
    """Open a file of plans in any format, compressed or not.

    Args:
        path: The file, whose name tells its format, or a folder of Parquet files.
        units: The study's units, by which a reader recognises their IDs.
        layer: Which member of an archive to read, if it has several.

    Yields:
        The plans, whose batches can be read once, inside the `with` block.

    Raises:
        InputError: The file is in no known format, or is damaged.
    """
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    with ExitStack() as stack:
        with _blaming(path):
            kinds = [READERS.keys() - {".json", ".txt"}, READERS.keys()]
            file, _ = stack.enter_context(unpacked(path, layer, kinds))
            suffix = ".parquet" if file.is_dir() else file.suffix.lower()
            if suffix not in READERS:
                raise InputError(f"its name must end in one of {some(READERS, 20)}.")
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            plans = READERS[suffix](Incoming(file, units, scratch))
        yield replace(plans, batches=_guarded(plans.batches, path))


def _guarded(batches: Iterator[Batch], path: Path) -> Iterator[Batch]:
    with _blaming(path):
        yield from batches


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong as it is read."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read plans from {path}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # each format's library has its own errors for a damaged file
        raise InputError(
            f"Cannot read plans from {path}, which may be cut short or not what its name says: "
            f"{str(error).rstrip('.') or type(error).__name__}."
        ) from error
