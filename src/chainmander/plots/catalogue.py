"""Every figure of a study by name, for the report and for notebooks.

To add one, write a function that returns a `Chart`, and list it in `FIGURES`. It takes the study
and then, by these names, whichever of `ensemble`, `election`, `group` and `plan` it needs. To show
it in the report, add `{{ figure(draw("name")) }}` to report/templates/study.html.
"""

from collections.abc import Callable, Collection
from inspect import Parameter, signature
from typing import Any

from matplotlib.figure import Figure

from chainmander.ensemble.ensemble import Ensemble
from chainmander.errors import InputError, suggestion
from chainmander.plots import convergence, histograms, maps, ranked_shares, swing
from chainmander.plots.style import Chart
from chainmander.study import Study

FIGURES: dict[str, Callable[..., Chart]] = {
    "seats": histograms.seats_figure,
    "shares": ranked_shares.shares_figure,
    "swing": swing.swing_figure,
    "measures": histograms.measures_figure,
    "minority": ranked_shares.minority_figure,
    "map": maps.plan_map,
    "voters": maps.voters_map,
    "sample-maps": maps.sample_maps,
    "convergence": convergence.convergence_figure,
}


def plot(
    study: Study,
    figure: str,
    *,
    ensemble: str | Ensemble | None = None,
    election: str | None = None,
    group: str | None = None,
    plan: str | None = None,
) -> Figure:
    """Draw one of the report's figures, to restyle or save.

    Args:
        study: An opened study.
        figure: "seats", "shares", "swing", "measures", "minority", "map", "voters", "sample-maps"
            or "convergence".
        ensemble: An ensemble or its name. By default, the one that the report leads with.
        election: The election's name. By default the study's first, as are the next two.
        group: The minority group, for "minority".
        plan: The given plan, for "map" and "voters". The other figures mark the first five.

    Returns:
        A Matplotlib figure. Nothing is written until you call its `savefig`.
    """
    return chart(study, figure, ensemble=ensemble, election=election, group=group, plan=plan).figure


def chart(study: Study, figure: str, **choices: Any) -> Chart:
    """Draw a figure as `plot` does, and keep its words and numbers.

    Args:
        study: An opened study.
        figure: A name in `FIGURES`.
        choices: The `ensemble`, `election`, `group` or `plan`, as `plot` takes them.

    Returns:
        The figure, with its title, caption and data.

    Raises:
        InputError: If a name is unknown, the figure takes no such choice, or the study lacks what
            the figure needs.
    """
    if not isinstance(study, Study):
        raise InputError('Give the study first, as in plot(study, "seats", ensemble=ensemble).')
    if figure not in FIGURES:
        raise InputError(f"There is no figure {figure!r}. {suggestion(figure, FIGURES)}")
    _, *needs = signature(FIGURES[figure]).parameters.values()
    given = {kind: choice for kind, choice in choices.items() if choice is not None}
    if unused := sorted(given.keys() - {need.name for need in needs}):
        raise InputError(f"The figure {figure!r} takes no {unused[0]}.")
    chosen = {need.name: _choose(study, need.name, given.get(need.name)) for need in needs}
    for need in needs:
        if chosen[need.name] is None and need.default is Parameter.empty:
            raise InputError(f"The figure {figure!r} needs a study that has some {need.name}.")
    return FIGURES[figure](study, **chosen)


def _choose(study: Study, kind: str, choice: Any) -> Any:
    if kind == "ensemble" and choice is None:
        return study.main
    if kind == "ensemble" and isinstance(choice, Ensemble) and choice.is_of(study):
        return choice
    if not isinstance(choice, str | None):
        raise InputError(f"`{kind}` must be one of this study's own, by name.")
    known: dict[str, Collection[str]] = {
        "ensemble": study.settings.ensembles,
        "election": study.elections,
        "group": study.groups,
        "plan": study.compared,
    }
    if choice is None:
        return next(iter(known[kind]), None)
    if choice not in known[kind]:
        raise InputError(f"The study has no {kind} {choice!r}. {suggestion(choice, known[kind])}")
    return study.ensembles[choice] if kind == "ensemble" else choice
