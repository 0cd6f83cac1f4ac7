"""Whether an ensemble may be trusted, and what to change when it may not."""

import math
from typing import Any

import pandas as pd

from chainmander.analysis.contest import Key
from chainmander.analysis.diagnostics.reach import Reach, too_short
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import ESS_LIMIT, FEWEST_DRAWS, RHAT_LIMIT, RHAT_NOTED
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
    most_effective: float = math.inf,
) -> dict[str, Any]:
    """Decide whether an ensemble has converged.

    Args:
        diagnostics: A row for each statistic, as in diagnostics.csv.
        diversity: A row for each chain and one for all, as in diversity.csv.
        info: The ensemble's ensemble.json.
        reach: What is known of plans that the chains missed. It is None if another tool drew
            them, or if the statistics are those of every valid plan, so that no chain matters.
        exploratory: Whether the config withholds its verdicts in any case.
        most_effective: The effective size that copies of plans leave, if another tool drew them.

    Returns:
        The contents of convergence.json.
    """
    gated = diagnostics[diagnostics["gated"]]
    chains, whole = diversity.iloc[:-1], diversity.iloc[-1]
    imported = "imported" in info
    listed = None if reach or imported else info["listed"]
    problems, advice = _faults(gated, diversity, info, reach) if reach else ([], [])
    if problems and not exploratory:
        advice.append("To look at this ensemble without verdicts, set `exploratory: true`.")
    if imported:  # whose settings are not the user's to change
        problems = _too_short(chains) or _frozen(chains) or _too_few(gated) + _disagreeing(gated)
        problems = problems or _mostly_copies(most_effective)
    status = "exploratory" if exploratory else "failed" if problems else "passed"
    return {
        "format_version": FORMAT_VERSION,
        "status": status,
        "converged": not problems,
        "withheld": status != "passed",
        "problems": problems,
        "advice": advice,
        "notes": []
        if listed
        else _notes(diagnostics, len(chains)) + (reach.notes if reach else []),
        "listed": listed,
        "imported": imported,
        "ess_given_copies": _finite(most_effective) if imported else None,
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
    if problems := _too_short(chains):
        return problems, [f"Raise `plans` to {max(10 * ESS_LIMIT, 100 * len(chains))} or more."]
    if problems := _frozen(chains):
        return problems, [f"Raise `steps` (now {info['steps']}), or {_ease(info)}"]
    return None


def _unmixed(gated: pd.DataFrame, plans: int, info: dict[str, Any]) -> Faults:
    few, apart = _too_few(gated), _disagreeing(gated)
    advice, factor, steps = [], 1, info["steps"]
    if few:
        factor = math.ceil(1.5 * ESS_LIMIT / least_ess(gated))
        advice = [
            f"Raise `plans` from {plans} to {factor * plans}, or `steps` from {steps} to "
            f"{factor * steps}."
        ]
    if apart:
        more = max(factor, 10) * steps
        advice = [
            f"Raise `steps` from {steps} to {more}, and `burn_in` from {info['burn_in']} to "
            f"{max(10 * info['burn_in'], 100 * more)}.",
            f"If the chains still disagree, {_ease(info)}",
        ]
    return few + apart, advice


def _too_short(chains: pd.DataFrame) -> list[str]:
    if not too_short(lengths := chains["plans"].to_numpy()):
        return []
    cause = (
        f"{lengths.sum():,} plans in all are too few for an effective sample size of {ESS_LIMIT}"
        if lengths.sum() < ESS_LIMIT
        else f"one has only {lengths.min()} of the {FEWEST_DRAWS} plans that R-hat needs"
    )
    return [f"The chains are too short: {cause}."]


def _mostly_copies(size: float) -> list[str]:
    """Copies widen every interval. They fail an ensemble if not even an empty tail would tell."""
    if tails.interval(0.0, size)[1] <= tails.OUTLIER:
        return []
    return [
        f"So many plans are copies that all are worth about {size:,.0f} independent ones, which is "
        "too few to show that any plan is an outlier."
    ]


def _frozen(chains: pd.DataFrame) -> list[str]:
    frozen = chains.loc[chains["distinct_plans"] == 1, "chain"]
    which = f"Chain {some(frozen)}" if len(frozen) == 1 else f"Chains {some(frozen)}"
    return [f"{which} never changed plan."] if len(frozen) else []


def _too_few(gated: pd.DataFrame) -> list[str]:
    least = gated[["ess", "tail_ess"]].astype(float).min(axis=1)
    if not (short := int((least < ESS_LIMIT).sum())):
        return []
    return [
        f"The effective sample size is below {ESS_LIMIT} for {short} of {len(gated)} statistics, "
        f"and falls to {math.floor(least.min())} for {_name(gated.loc[least.idxmin()])}."
    ]


def _disagreeing(gated: pd.DataFrame) -> list[str]:
    if not len(apart := gated[gated["rhat"] > RHAT_LIMIT]):
        return []
    worst = apart.loc[apart["rhat"].idxmax()]
    return [
        f"The chains disagree: R-hat is above {RHAT_LIMIT} for {len(apart)} of {len(gated)} "
        f"statistics, and reaches {worst['rhat']:.3f} for {_name(worst)}."
    ]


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
