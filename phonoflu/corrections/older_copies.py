"""Someone saves a TextGrid that they opened before a colleague's work was in it. That work must stay."""

from collections.abc import Sequence

from phonoflu.annotation.spans import union, within
from phonoflu.annotation.tiers import Interval, PointTier, Tier
from phonoflu.corrections.history import AUTO, History
from phonoflu.corrections.stretches import POINT_REACH


def with_later_work(saved: Sequence[Tier], history: History) -> tuple[list[Tier], list[str]]:
    """The tiers of a TextGrid, with those put back that an older copy has undone, and what to say about it.

    A copy is older if a checked tier is automatic again and lacks the twin below it, or if a tier went back to an
    earlier state while something else was changed. Going back and nothing else is an undo, and stands.
    """
    names, later = [tier.name for tier in saved], history.kept_tiers()
    checks = {check.name: check for check in history.checks.values()}
    present = {(tier.name, tier.digest) for tier in saved}
    present |= {
        (tier.name, checks[tier.name].digest) for tier in saved if tier.name in checks and checks[tier.name].is_of(tier)
    }
    absent = [tier for tier in later if (tier.name, tier.digest) not in present]
    news = {tier.digest for tier in saved if not history.is_known(tier)}
    earlier = {tier.name: tier for tier in saved if history.is_known(tier) and names.count(tier.name) == 1}
    undone = {tier.name: tier for tier in absent if tier.name in earlier}
    missing = [
        tier for tier in absent if tier.name not in (*names, *checks) and tier.digest not in news
    ]  # else renamed
    unchecked = (name in checks and history.is_automatic(earlier[name]) and name + AUTO not in names for name in undone)
    if undone and (news or any(unchecked)):
        note = (
            f"An older copy was saved over the work on {_names([*undone.values(), *missing])}, which was put back. "
            "To return to an automatic result, delete the tier."
        )
        return [*(undone.get(tier.name, tier) for tier in saved), *missing], [note]
    note = f"{_names(missing)} is no longer in the TextGrid. If that was not meant, see .phonoflu/backups."
    return list(saved), [note] if missing and news else []


def undoes(newer: Tier, older: Tier, automatic: Tier) -> bool:
    """Whether `newer` has none of the corrections that made `older` out of `automatic`."""
    original = _events(automatic)
    corrections, changes = original ^ _events(older), union(original ^ _events(newer))
    return bool(corrections) and not any(within(changes, correction) for correction in corrections)


def _events(tier: Tier) -> set[Interval]:
    if isinstance(tier, PointTier):
        return {Interval(round(time - POINT_REACH, 6), round(time + POINT_REACH, 6)) for time in tier.times}
    return {Interval(round(start, 6), round(end, 6), label) for start, end, label in tier.labelled}


def _names(tiers: Sequence[Tier]) -> str:
    return ", ".join(f"'{tier.name}'" for tier in tiers)
