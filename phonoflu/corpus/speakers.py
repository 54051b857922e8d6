"""Which column of a user's table names the speaker."""

from collections.abc import Iterable, Mapping

from phonoflu.corpus.tables import find_column

SPEAKER_NAMES = ("speaker", "speaker_id", "talker", "learner", "student", "participant", "participant_id", "subject")


def speaker_column(rows: Iterable[Mapping[str, str]]) -> str | None:
    """The first of `SPEAKER_NAMES`, as the table spells it, that any row fills in.

    Give it all of a study's rows: one whose `speaker` is blank must not fall back on its `subject`.
    """
    filled = dict.fromkeys(column for row in rows for column, cell in row.items() if cell)
    return next(filter(None, (find_column(filled, name) for name in SPEAKER_NAMES)), None)
