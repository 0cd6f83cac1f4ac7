"""What every pipeline job shares: a record, a log, one thread, and errors without a traceback."""

import gc
import logging
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chainmander import garbage
from chainmander.errors import InputError, some
from chainmander.pipeline.provenance.records import recording

log = logging.getLogger("chainmander")

# The pools that do not follow OMP_NUM_THREADS, which is how a job is told its share.
_POOLS = ("ARROW_IO_THREADS", "RAYON_NUM_THREADS")


@contextmanager
def job(rule: Any) -> Iterator[list[str]]:
    """Log and record the work of one job. Every script of the workflow runs inside this.

    Args:
        rule: The script's `snakemake` object, which has an `input`, `output`, `params` and `log`.

    Yields:
        A list, to which the job adds any files beyond its `input` that it turns out to read.
    """
    with logged(rule.log[0]), recording(rule) as others:
        yield others


@contextmanager
def logged(log_file: str | Path) -> Iterator[None]:
    """Send logging and warnings to `log_file`, and end on bad input with its message alone."""
    os.environ.update(dict.fromkeys(_POOLS, os.environ.get("OMP_NUM_THREADS", "1")))
    garbage.after_imports()
    logging.raiseExceptions = False  # a full disk takes no log either
    try:
        form = "%(asctime)s %(message)s"
        logging.basicConfig(
            filename=log_file, filemode="w", encoding="utf-8", format=form, force=True
        )
        logging.captureWarnings(True)
        log.setLevel(logging.INFO)
        yield
    except (InputError, OSError) as error:
        print(f"\nError: {error}\n", file=sys.stderr)
        if log.hasHandlers():
            log.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        log.exception("Error: The job failed.")
        raise
    import resource  # which Windows lacks, and the pipeline has refused Windows by now

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    log.info("Used %.1f CPU-seconds and %.0f MB.", time.process_time(), megabytes)
    gc.freeze()  # or Python looks through it all for garbage as it exits


def failures(logs: Path, since: float) -> str:
    """The errors in the folder `logs` since the Unix time `since`, each once, with its logs."""
    found: dict[str, list[Path]] = {}
    for path in sorted(logs.rglob("*.log")):
        if path.stat().st_mtime >= since:
            text = path.read_text(encoding="utf-8", errors="replace")
            if error := re.search(r"^\S+ \S+ (Error: .*)", text, re.MULTILINE | re.DOTALL):
                found.setdefault(error[1].strip(), []).append(path)
    return "\n".join(f"\n{message}\n(From {some(paths, 3)})" for message, paths in found.items())
