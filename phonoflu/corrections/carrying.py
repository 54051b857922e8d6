"""Copying the user's own tiers into an output TextGrid, where their earlier copies may have been edited."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from phonoflu.annotation.tiers import Tier
from phonoflu.corrections.history import History, remember


class Carried(NamedTuple):
    """`tiers` stand for the user's, in their order; `rest` are the output's tiers that have nothing to do with them."""

    tiers: list[Tier]
    rest: list[Tier]
    notes: list[str]


def carry(own: Sequence[Tier], output: Sequence[Tier], corrected: Mapping[str, Tier], history: History) -> Carried:
    """An untouched copy follows its source, and an edited one stays. If both changed, the source is `NAME (input)`.

    `corrected` has the stages' tiers that a person checked, by name: those keep their names too.
    """
    rest, notes = list(output), []
    standing: dict[int, list[Tier]] = {}  # by place in `own`, since several tiers may share a name
    for name in dict.fromkeys(tier.name for tier in own):
        sources = {place: tier for place, tier in enumerate(own) if tier.name == name}
        current, earlier = {tier.digest for tier in sources.values()}, set(history.carried.get(name, ()))
        beside = f"{name} (input)"
        offered = set(history.carried.get(beside, ()))
        copies = [tier for tier in rest if tier.name == name]
        shown = [tier for tier in rest if tier.name == beside and tier.digest in offered]
        rest = [tier for tier in rest if tier not in (*copies, *shown)]
        edited = [copy for copy in copies if copy.digest not in current | earlier and not history.is_automatic(copy)]

        if not edited and name not in corrected:
            for place, source in sources.items():
                standing[place] = [source]
                remember(history.carried, name, source.digest)
            continue

        staying = standing[min(sources)] = [copy for copy in copies if copy in edited or copy.digest in current]
        seen = {tier.digest for tier in staying} | ({corrected[name].digest} if name in corrected else earlier)
        if not shown:  # what was offered before and has since been deleted was turned down
            seen |= offered
        for source in (source for source in sources.values() if source.digest not in seen):
            staying.append(replace(source, name=beside))
            remember(history.carried, beside, source.digest)
            notes.append(
                f"'{name}' was changed both in the output and beside the audio. Both are kept: the first is in "
                f"effect, and the second is '{beside}'. Delete the one that you do not want."
            )
    return Carried([tier for place in sorted(standing) for tier in standing[place]], rest, notes)
