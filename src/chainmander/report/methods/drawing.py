"""What the methods section says of an ensemble's rules, and of how its plans were drawn."""

from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import number, percent, plural, quoted
from chainmander.report.rules import allowed, stated
from chainmander.report.wording import Table
from chainmander.study import Study

_SAMPLERS = {
    "cycle_walk": (
        "the cycle walk of DeFord, Herschlag and Mattingly, with added moves of three districts at "
        "once, and merge-split moves"
    ),
    "merge_split": "merge-split, which joins two neighbouring districts and divides them anew",
    "flip": "the flip chain, which moves one unit across a boundary at a time",
    "recom": "ReCom, which joins two neighbouring districts and divides them anew",
}


def rules(study: Study, ensemble: Ensemble) -> str:
    """Sentences on which plans a sampled `ensemble` of `study` allows, and which it prefers."""
    info, sentences = ensemble.info, allowed(study, ensemble)
    if info["tree_weight"]:
        sentences.append(
            "Compact districts are preferred: a plan's probability is in proportion to the product "
            "of its districts' spanning-tree counts"
            + ("." if info["tree_weight"] == 1 else f", to the power {info['tree_weight']:g}.")
        )
        if "keep_whole" in stated(ensemble):
            sentences.append(
                "The trees are those of the graph in which whatever is kept whole is one node."
            )
    elif info["tree_weight"] == 0:
        sentences.append("Apart from any score below, all such plans are equally likely.")
    sentences += [
        f"Each {region} is {'more' if weight > 1 else 'less'} likely to be kept whole: an edge "
        f"inside one has weight {weight:.4g} in the spanning trees."
        for region, weight in info["region_weights"].items()
        if weight != 1
    ]
    sentences += [
        f"A {region} with more people than a district may have gets no such edge weight. Every "
        "plan must split it, and it still counts as split."
        for region in info.get("exempt_oversize", ())
    ]
    if region := info.get("hierarchy"):
        sentences.append(
            f"The trees are hierarchical: each spans its district's part of a {region} before it "
            "leaves it. The ways to link them into one tree are counted too. So the splits that "
            "equal populations need are not held against a plan, and districts that happen to be "
            "made of whole ones are rarer than under that weight alone."
        )
    sentences += [
        f"The pilot chose the weight for {quoted(region)}, because few plans would meet the limit "
        "on its splits without one. So among the plans within that limit, those that follow its "
        "borders more closely are more likely."
        for region in info.get("weighted_for_limits", ())
    ]
    return " ".join(sentences)


def zones(study: Study, ensemble: Ensemble) -> Table:
    """A table of the zones of `ensemble`, one of `study`'s: people, districts and deviation."""
    several = study.seats != study.districts
    rows = [
        [
            zone["name"],
            number(zone["population"]),
            number(len(zone["members"])),
            *[number(sum(zone["members"]))] * several,
            percent(zone["deviation"], 2, signed=True),
        ]
        for zone in stated(ensemble).get("zones", [])
    ]
    header = ["Zone", "People", "Districts", *["Members"] * several, "Average deviation"]
    return Table(f"Zones of the ensemble {quoted(ensemble.title)}", header, rows)


def sampling(ensemble: Ensemble) -> str:
    """Sentences on how the plans of `ensemble` were drawn: by which sampler, or from a list."""
    info = ensemble.info
    if ensemble.listed:
        return (
            "A search of every way to divide the units found "
            f"{plural(ensemble.listed, 'valid plan')}, "
            "and the probability of each was worked out from the rules. Every share, mean and "
            "percentile is taken over that list, and is exact. No chain was needed. Each "
            f"stored plan ({number(info['plans'])} in all) was drawn from the list "
            f"independently, with the random seed {info['seed']}."
        )
    sampler = _SAMPLERS.get(info["sampler"], f"the GerryChain proposal {info['sampler']}")
    if info.get("hierarchy") and info["sampler"] == "cycle_walk":
        sampler = "a cycle walk on linked hierarchical trees, with moves of two or three districts"
    kind = (
        "It is exact: in the long run each plan it can reach has the stated probability."
        if info["exact"]
        else "It is approximate: it is not known to draw plans with the probabilities stated."
    )
    spacing = (
        f"Each discarded its first {plural(info['burn_in'], 'step')} and then saved one plan every "
        f"{plural(info['steps'], 'step')}, for {plural(info['plans'], 'plan')} in all."
    )
    pilot = " Unless the config set them, a pilot run chose these numbers of steps."
    if info.get("aimed"):
        pilot += (
            " It also found where plans change slowly, and moves were tried more often there, "
            "which alters no plan's probability."
        )
    if continued := info.get("continued_pilot_chains"):
        pilot += (
            f" For {number(continued)} of the chains, the steps discarded were the pilot's own."
        )
    starts = "each from its own random plan."
    if spread := info.get("started_from_pilot"):
        starts += f" The pilot chose {number(spread)} of those for being unlike each other."
    return (
        f"The sampler is {sampler}. {kind} It ran {plural(info['chains'], 'independent chain')}, "
        f"{starts} {spacing}{pilot if info['pilot'] else ''} "
        f"The random seed is {info['seed']}."
    )
