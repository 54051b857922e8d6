"""The words, repairs and clauses as the measures count them, and the speech of which they say nothing."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from phonoflu.annotation.spans import union
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, Tier
from phonoflu.measures.counting import WORD_ROLES
from phonoflu.stages.words_coverage import lacking_speech
from phonoflu.text.fillers import is_filler
from phonoflu.text.labels import plain_label
from phonoflu.text.repairs import CORRECTION, REPETITION, kind_of
from phonoflu.text.spoken import single_words
from phonoflu.text.wording import some

SUPPLIED = ("repairs", "clauses")
"""A user's tier counts in these roles without --words too."""


def counted_tiers(
    tiers: Mapping[str, Tier], speech: Sequence[Interval], checked: Mapping[str, str], language: str
) -> dict[str, Tier]:
    """The tiers in effect, under the roles that measures/counting.py knows. `speech` has the phrases.

    `words` becomes `spoken_words`, which are `filler_words` or `lexical_words`. `repairs` gives `repetitions`,
    and `corrections` if those were looked for. `ROLE.wordless` has the speech that the role's tier does not cover.
    """
    given = {role: tier.labelled for role, tier in tiers.items() if isinstance(tier, IntervalTier)}
    found = {}
    if "repairs" in given:
        found["repetitions"], corrections = (
            [repair for repair in given["repairs"] if kind_of(repair.label) == kind]
            for kind in (REPETITION, CORRECTION)
        )
        if language == "en" or checked.get("repairs") == "manual" or corrections:
            found["corrections"] = corrections
    if "words" in given:
        words = found["spoken_words"] = sorted(single_words(given["words"]))
        found["filler_words"] = [word for word in words if is_filler(word.label, language)]
        found["lexical_words"] = [word for word in words if not is_filler(word.label, language)]
        nuclei, fillers = tiers.get("nuclei"), given.get("filled_pauses", ())
        wordless = lacking_speech(speech, union(words), fillers, nuclei) if isinstance(nuclei, PointTier) else []
        for role in WORD_ROLES:
            is_by_ear = checked.get(role) == "manual" != checked.get("words")  # it has what the recogniser missed
            found[f"{role}.wordless"] = [] if is_by_ear else wordless
    gone = ("words", "clauses") if language != "en" and not given.get("clauses") else ("words",)
    kept = {role: tier for role, tier in tiers.items() if role not in gone}
    return kept | {role: IntervalTier(role, items) for role, items in found.items()}


def remarks(roles: Collection[str], counted: Mapping[str, Tier], language: str) -> Iterator[str]:
    """Sentences for the row's message, on what `counted_tiers` made of the tiers in these `roles`."""
    if "repairs" in counted and "corrections" not in counted:
        yield f"In the language '{language}' only exact repetitions are found, so corrections are not counted."
    if "clauses" in roles and "clauses" not in counted:
        yield "Clauses are found only in English. Mark them on the tier clauses, or add --use clauses=TIER."
    corrections = counted["corrections"].items if "corrections" in counted else ()
    if odd := sorted({plain_label(each.label) for each in corrections} - {CORRECTION, "false start", "//"}):
        yield f"Repairs labelled {some(map(repr, odd))} count as corrections. Label a repetition '{REPETITION}'."
