"""Whether an ensemble may be trusted, and what to change when it may not."""

import math
from typing import Any

import pandas as pd

from chainmander.analysis.contest import Key
from chainmander.analysis.diagnostics.reach import Reach, too_short
from chainmander.analysis.inference.draws import ESS_LIMIT, RHAT_LIMIT, RHAT_NOTED
from chainmander.analysis.tables import FORMAT_VERSION
from chainmander.errors import some
from chainmander.sampling.adaptation.changes import in_words, rules, to_cycle_walk

# What is wrong, and what to change.
Faults = tuple[list[str], list[str]]


def assess(
    diagnostics: pd.DataFrame,
    diversity: pd.DataFrame,
    info: dict[str, Any],
    reach: Reach | None,
    exploratory: bool,
) -> dict[str, Any]:
    """The contents of convergence.json.

    `info` describes how the ensemble was drawn. `reach` is None where the statistics are those
    of every valid plan, so that no chain has to converge.
    """
    gated = diagnostics[diagnostics["gated"]]
    chains, whole = diversity.iloc[:-1], diversity.iloc[-1]
    problems, advice = ([], []) if reach is None else _faults(gated, diversity, info, reach)
    if problems and not exploratory:
        advice.append("To look at this ensemble without verdicts, set `exploratory: true`.")
    status = "exploratory" if exploratory else "failed" if problems else "passed"
    return {
        "format_version": FORMAT_VERSION,
        "status": status,
        "converged": not problems,
        "withheld": status != "passed",
        "problems": problems,
        "advice": advice,
        "notes": [] if reach is None else _notes(diagnostics, len(chains)) + reach.notes,
        "listed": info["listed"] if reach is None else None,
        "plans": int(whole["plans"]),
        "chains": len(chains),
        "distinct_plans": int(whole["distinct_plans"]),
        "worst_rhat": _finite(gated["rhat"].max()),
        "least_ess": _finite(gated["ess"].min()),
        "least_tail_ess": _finite(gated["tail_ess"].min()),
        "limits": {"rhat": RHAT_LIMIT, "rhat_noted": RHAT_NOTED, "ess": ESS_LIMIT},
    }


def usual_ess(diagnostics: pd.DataFrame) -> float:
    """The effective size of the ensemble's statistics in general; NaN when none varies."""
    return float(diagnostics.loc[diagnostics["gated"], "ess"].astype(float).median())


def least_ess(diagnostics: pd.DataFrame) -> float:
    """The least bulk or tail effective size of the gated statistics; NaN when none varies."""
    sizes = diagnostics.loc[diagnostics["gated"], ["ess", "tail_ess"]].astype(float)
    return float(sizes.min().min())


def _faults(
    gated: pd.DataFrame, diversity: pd.DataFrame, info: dict[str, Any], reach: Reach
) -> Faults:
    """More steps cannot cure chains that are cut off, so that advice gives way."""
    chains, whole = diversity.iloc[:-1], diversity.iloc[-1]
    if reach.complete and whole["distinct_plans"] == 1:
        return [], []
    problems, advice = _stuck(chains, info) or _unmixed(gated, int(whole["plans"]), info)
    problems += reach.problems
    advice = list(reach.advice) if problems and reach.advice else advice
    if problems and info["sampler"] == "flip" and (change := to_cycle_walk(info)):
        advice.append(
            "Flips mix slowly, and may not reach every plan. The cycle walk needs far fewer steps. "
            f"{in_words(change)}, which keeps the target."
        )
    return problems, advice


def _ease(info: dict[str, Any]) -> str:
    return f"ease a rule, which makes another target. The rules are: {'; '.join(rules(info))}."


def _stuck(chains: pd.DataFrame, info: dict[str, Any]) -> Faults | None:
    """Faults that leave the diagnostics without meaning."""
    total = chains["plans"].sum()
    if too_short(chains["plans"].to_numpy()):
        problem = (
            f"The chains are too short: {total:,} plans in all are too few for an effective "
            f"sample size of {ESS_LIMIT}."
        )
        return [problem], [f"Raise `plans` to {max(10 * ESS_LIMIT, 100 * len(chains))} or more."]
    if len(frozen := chains.loc[chains["distinct_plans"] == 1, "chain"]):
        which = f"Chain {some(frozen)}" if len(frozen) == 1 else f"Chains {some(frozen)}"
        cure = f"Raise `steps` (now {info['steps']}), or {_ease(info)}"
        return [f"{which} never changed plan."], [cure]
    return None


def _unmixed(gated: pd.DataFrame, plans: int, info: dict[str, Any]) -> Faults:
    problems, advice, factor, steps = [], [], 1, info["steps"]
    least = gated[["ess", "tail_ess"]].astype(float).min(axis=1)
    if short := int((least < ESS_LIMIT).sum()):
        problems.append(
            f"The effective sample size is below {ESS_LIMIT} for {short} of {len(gated)} "
            f"statistics, and falls to {math.floor(least.min())} for "
            f"{_name(gated.loc[least.idxmin()])}."
        )
        factor = math.ceil(1.5 * ESS_LIMIT / least.min())
        advice = [
            f"Raise `plans` from {plans} to {factor * plans}, or `steps` from {steps} to "
            f"{factor * steps}."
        ]
    if len(apart := gated[gated["rhat"] > RHAT_LIMIT]):
        worst, more = apart.loc[apart["rhat"].idxmax()], max(factor, 10) * steps
        problems.append(
            f"The chains disagree: R-hat is above {RHAT_LIMIT} for {len(apart)} of {len(gated)} "
            f"statistics, and reaches {worst['rhat']:.3f} for {_name(worst)}."
        )
        advice = [
            f"Raise `steps` from {steps} to {more}, and `burn_in` from {info['burn_in']} to "
            f"{max(10 * info['burn_in'], 100 * more)}.",
            f"If the chains still disagree, {_ease(info)}",
        ]
    return problems, advice


def _notes(diagnostics: pd.DataFrame, chains: int) -> list[str]:
    notes = []
    gated, other = diagnostics[diagnostics["gated"]], diagnostics[~diagnostics["gated"]]
    if len(noted := gated[gated["status"] == "noted"]):
        worst = noted.loc[noted["rhat"].idxmax()]
        notes.append(
            f"R-hat is between {RHAT_NOTED} and {RHAT_LIMIT} for {len(noted)} of {len(gated)} "
            f"statistics: {worst['rhat']:.3f} for {_name(worst)}."
        )
    if len(failed := other[other["status"] == "failed"]):
        names = some((_name(row) for _, row in failed.iterrows()), 4)
        notes.append(f"These statistics have not converged, and get no verdict: {names}.")
    if chains == 1:
        notes.append("With one chain, R-hat can compare only its first half with its second.")
    return notes


def _name(row: pd.Series) -> str:
    rank = None if pd.isna(row["rank"]) else int(row["rank"])
    return str(Key(row["election"], row["party"], row["group"], row["statistic"], rank))


def _finite(value: float) -> float | None:
    """A number that JSON can hold. Chains that are stuck apart have an infinite R-hat."""
    return None if pd.isna(value) else float(f"{min(value, 1e9):.6g}")
