"""The `words` stage: one interval for each word as it was said. pipeline/words.py brings in the user's transcript."""

from collections.abc import Iterable

from phonoflu.acoustics import alignment, recognition, revision
from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Candidate, IntervalTier, PointTier
from phonoflu.networks import recogniser
from phonoflu.networks.recogniser_files import DEFAULT_MODEL
from phonoflu.stages.stage import WITH_WORDS, Method, Stage
from phonoflu.stages.words_coverage import spans_of, with_syllables
from phonoflu.text.labels import SILENCE_MARKS
from phonoflu.text.words import Word

VERSION = 5
"""Of reading transcripts, and of joining aligned and recognised words."""


def recognise_words(
    audio: Audio,
    phrases: IntervalTier,
    nuclei: PointTier,
    filled_pauses: IntervalTier | None = None,
    *,
    language: str = "en",
    model: str = DEFAULT_MODEL,
) -> IntervalTier:
    """Recognise the speech that has no transcript. `model` is any Whisper: its size, name on the hub, or folder."""
    speech = with_syllables([phrase._replace(label="") for phrase in phrases.labelled], nuclei)
    fillers = filled_pauses.labelled if filled_pauses else []
    heard = recognition.recognise(audio, speech, fillers, language=language, model=model)
    return words_tier(revision.revise(audio, heard, speech, fillers, is_recognised=True, language=language).words)


def words_tier(words: Iterable[Word]) -> IntervalTier:
    ordered = sorted(words)
    scores = [Candidate(word.start, word.end, word.confidence) for word in ordered]
    return IntervalTier("words", spans_of(ordered), candidates=scores)


STAGE = Stage(
    "words",
    IntervalTier,
    {
        "whisper": Method(
            recognise_words,
            version=f"{VERSION}.{alignment.VERSION}.{recogniser.VERSION}",
            description="The words were recognised automatically with Whisper (Radford et al., 2023), and "
            "detected filled pauses, repeats and broken-off words that it had omitted were inserted",
            needs=("phrases", "nuclei"),
            uses=("filled_pauses",),
        )
    },
    event="word",
    silence=SILENCE_MARKS,
    otherwise="The word count is not taken from it.",
    option=WITH_WORDS,
)
