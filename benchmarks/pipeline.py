"""What a run costs, job by job: CPU time, peak memory and bytes for each stored plan.

python benchmarks/pipeline.py default FOLDER            the default config, with nothing compiled
python benchmarks/pipeline.py study FOLDER NAME...      `neutral` ensembles of config/article.yaml
python benchmarks/pipeline.py california FOLDER         25,607 block groups in 52 districts
python benchmarks/pipeline.py imported FOLDER           10,000 plans of New Jersey, drawn by redist
python benchmarks/pipeline.py synthetic FOLDER          250,000 units in 36 districts
python benchmarks/pipeline.py blocks FOLDER             250,000 in 14 at 0.1%, with a county goal
python benchmarks/pipeline.py config FOLDER FILE NAME... studies of any config, by absolute paths
python benchmarks/pipeline.py million FOLDER            a million North Carolina plans
python benchmarks/pipeline.py grids FOLDER              growth with units and districts

All but `default`, `synthetic`, `blocks` and `grids` download, unless CHAINMANDER_MIRROR has the
files.
A second call with the same FOLDER resumes, and reports the jobs' latest logs.
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from chainmander.config.extends import extended
from chainmander.io.r_data import PARSED

GRIDS = [(25, 8), (50, 8), (100, 8), (50, 4), (50, 32)]  # side, districts
BASELINE = (
    "https://raw.githubusercontent.com/alecramsay/baseline/64cae37bb1e998c8f8334e4cdfa21e5bcc0fb1c2"
)
CALIFORNIA = {
    "districts": 52,
    "units": {
        "file": {
            "url": f"{BASELINE}/data/CA/CA_2020_bg_data.csv",
            "sha256": "8c7e4fdfd15f0a60734aaef80e1f592ab8b7ee12ced821a219b70e8d9f83ec22",
            "credit": "Alec Ramsay, from the US Census Bureau (MIT)",
        },
        "edges": {
            "url": f"{BASELINE}/data/CA/CA_2020_bg_adjacencies.csv",
            "sha256": "559a68d290664ff1e9f7a8eeff08620633ff9217c2dfc440bd7184b58b5179a3",
        },
        "id": "GEOID",
        "population": "POP",
    },
    "ensembles": {"neutral": {"tolerance": 0.005}},
}
HARM = (
    "https://raw.githubusercontent.com/CoryMcCartan/harm-redistricting/"
    "cc34538940f2669eb976b3a9ae2c0b428f117b43/data"
)
HARM_CREDIT = "McCartan & Kenny; ALARM Project; US Census Bureau; VEST"
NEW_JERSEY = {
    "districts": 12,
    "units": {
        "file": {
            "url": f"{HARM}/NJ_cd_final_vtd_20.rds",
            "sha256": "89b7f672b3c35be1d3e8b30bcd32b45a537e4a1ccd8890e9b36a654494abd912",
            "credit": HARM_CREDIT,
        },
        "id": "GEOID20",
        "population": "pop",
        "regions": {"county": "county"},
        "groups": {"black": {"count": "vap_black", "total": "vap"}},
    },
    "elections": {"average": {"Democratic": "ndv", "Republican": "nrv"}},
    "plans": {name: {"column": name} for name in ("dem_comm", "rep_comm")},
    "ensembles": {
        "alarm": {
            "file": {
                "url": f"{HARM}/nj_sims.rds",
                "sha256": "f857f05a760b6bedfd19a2716a211e47408d031a55da64a226dfc0000b37b09f",
                "credit": HARM_CREDIT,
            },
            "tolerance": "1%",
        }
    },
}


def chainmander(folder: Path, *arguments: str) -> None:
    """Run a command, and print its time. A run may fail, as an unconverged one does at its end."""
    command = [sys.executable, "-c", "from chainmander.cli import main; main()", *arguments]
    began, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with (folder / "benchmark.log").open("a") as log:
        done = subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=False)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    elapsed = time.monotonic() - began
    print(f"{arguments[0]}: exit {done.returncode}, {elapsed:.0f} s, {used:.0f} CPU-s", flush=True)


def run_studies(folder: Path, studies: dict[str, Any], *arguments: str) -> None:
    config = yaml.safe_dump({"studies": studies}, sort_keys=False)
    (folder / "config/config.yaml").write_text(config, encoding="utf-8")
    chainmander(folder, "run", *arguments)


def grid(folder: Path, side: int, districts: int) -> dict[str, Any]:
    """A square grid of units that hold 500 to 1,500 people each."""
    ids = np.arange(side * side).reshape(side, side)
    people = np.random.default_rng(1).integers(500, 1501, ids.size)
    ends = {"a": [*ids[1:].flat, *ids[:, 1:].flat], "b": [*ids[:-1].flat, *ids[:, :-1].flat]}
    files = {"file": f"units-{side}.csv", "edges": f"edges-{side}.csv"}
    pd.DataFrame({"id": ids.ravel(), "people": people}).to_csv(folder / files["file"], index=False)
    pd.DataFrame(ends).to_csv(folder / files["edges"], index=False)
    return {
        "districts": districts,
        "units": files | {"id": "id", "population": "people"},
        "ensembles": {"neutral": {"tolerance": 0.01, "plans": 500, "chains": 1}},
    }


def blocks(folder: Path) -> dict[str, Any]:
    """A grid of 250,000 units in 100 square counties, written in `folder`, with a county goal."""
    study = grid(folder, 500, 14)
    units = pd.read_csv(path := folder / study["units"]["file"])
    units.assign(county=units["id"] // 25_000 * 10 + units["id"] % 500 // 50).to_csv(
        path, index=False
    )
    study["units"]["regions"] = {"county": "county"}
    score = {"splits": {"region": "county", "goal": 20}}
    return study | {"ensembles": {"counties": {"tolerance": 0.001, "plans": 2000, "score": score}}}


def job_costs(folder: Path) -> pd.DataFrame:
    rows = []
    for log in sorted((folder / "logs").rglob("*.log")):
        if used := re.search(r"Used (\S+) CPU-seconds and (\d+) MB", log.read_text("utf-8")):
            job = "/".join(log.relative_to(folder / "logs").with_suffix("").parts[:2])
            rows.append({"job": job, "cpu_s": float(used[1]), "mb": int(used[2])})
    sums = {"jobs": ("mb", "size"), "cpu_s": ("cpu_s", "sum"), "peak_mb": ("mb", "max")}
    return pd.DataFrame(rows).groupby("job").agg(**sums)


def plan_costs(folder: Path) -> pd.DataFrame:
    rows = {}
    for path in sorted(folder.glob("results/studies/*/*/ensemble.json")):
        info, name = json.loads(path.read_bytes()), "/".join(path.parts[-3:-1])
        logs = "".join(log.read_text("utf-8") for log in folder.glob(f"logs/chain/{name}/*.log"))
        took = np.array(re.findall(r"Took (\d+) steps in (\S+) CPU", logs), float).reshape(-1, 2)
        size = sum(part.stat().st_size for part in path.parent.glob("plans/*.parquet"))
        row = {key: info.get(key, 0) for key in ("units", "districts", "plans", "steps", "burn_in")}
        row["ms_a_plan"] = 1000 * row["steps"] * took[:, 1].sum() / max(took[:, 0].sum(), 1)
        rows[name] = row | {"bytes_a_plan": size / info["plans"]}
    return pd.DataFrame.from_dict(rows, orient="index")


def main() -> None:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument(
        "case",
        choices=[
            "default",
            "study",
            "california",
            "imported",
            "synthetic",
            "blocks",
            "config",
            "million",
            "grids",
        ],
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--cores", default="2")
    parser.add_argument("--plans", type=int, help="for `study`, in place of the config's")
    parser.add_argument("--verify", action="store_true", help="time `chainmander verify` too")
    options = parser.parse_args()
    folder, cores = options.folder.absolute(), f"--cores={options.cores}"
    if not folder.exists():
        folder.mkdir(parents=True)
        shutil.rmtree(PARSED, ignore_errors=True)  # so that R files are timed from raw
        chainmander(folder, "init", ".")
    article = yaml.safe_load((folder / "config/article.yaml").read_bytes())["studies"]
    if options.case == "default":
        os.environ["CHAINMANDER_CACHE"] = str(folder / "cache")
        chainmander(folder, "run", "--cores=8")
        chainmander(folder, "run", "--cores=8")
    elif options.case == "study":
        studies = {name: article[name] for name in options.names}
        for study in studies.values():
            neutral = study["ensembles"]["neutral"]
            study["ensembles"] = {"neutral": neutral | {"plans": options.plans or neutral["plans"]}}
        run_studies(folder, studies, cores)
    elif options.case == "california":
        run_studies(folder, {"california": CALIFORNIA}, cores)
    elif options.case == "imported":
        run_studies(folder, {"new-jersey": NEW_JERSEY}, cores)
    elif options.case == "synthetic":
        study = grid(folder, 500, 36)
        study["ensembles"] = {"neutral": {"tolerance": 0.01, "plans": 4000}}
        run_studies(folder, {"synthetic": study}, cores)
    elif options.case == "blocks":
        run_studies(folder, {"blocks": blocks(folder)}, cores)
    elif options.case == "config":
        studies = extended(yaml.safe_load(Path(options.names[0]).read_bytes())["studies"])
        chosen = {name: studies[name] | {"extends": None} for name in options.names[1:]}
        run_studies(folder, chosen, cores)
    elif options.case == "million":
        ensemble = {"tolerance": 0.01, "plans": 10**6, "steps": 20, "burn_in": 100_000}
        study = article["north-carolina-2010"] | {"ensembles": {"million": ensemble}}
        run_studies(folder, {"north-carolina-2010": study}, cores)
    else:
        grids = {f"grid-{side}-{k}": grid(folder, side, k) for side, k in GRIDS}
        targets = [f"results/studies/{name}/neutral/ensemble.json" for name in grids]
        run_studies(folder, grids, *targets, cores)
    print(job_costs(folder).round(1).to_string(), plan_costs(folder).round(1).to_string(), sep="\n")
    if options.verify:
        chainmander(folder, "verify")


if __name__ == "__main__":
    main()
