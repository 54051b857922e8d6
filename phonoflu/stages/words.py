"""The `words` stage: one interval for each word as it was said."""

from collections.abc import Iterable

from phonoflu.acoustics import alignment, recognition
from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.tiers import Candidate, Interval, IntervalTier, PointTier
from phonoflu.networks import recogniser
from phonoflu.networks.recogniser_files import DEFAULT_MODEL
from phonoflu.stages.stage import WITH_WORDS, Method, Stage
from phonoflu.stages.words_coverage import has_syllable, spans_of
from phonoflu.text.labels import SILENCE_MARKS
from phonoflu.text.words import Word

VERSION = 1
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
    times = sorted(nuclei.times)
    speech = [phrase for phrase in phrases.labelled if has_syllable(phrase, times)]  # Whisper makes words of any noise
    speech = [
        phrase._replace(label="") if phrase.label.isdigit() else phrase for phrase in speech
    ]  # others name voices
    fillers = filled_pauses.labelled if filled_pauses else []
    return words_tier(recognition.recognise(audio, speech, fillers, language=language, model=model))


def words_tier(words: Iterable[Word]) -> IntervalTier:
    ordered = sorted(words)
    scores = [Candidate(word.start, word.end, word.confidence) for word in ordered]
    return IntervalTier("words", spans_of(ordered), candidates=scores)


def words_on(tier: IntervalTier) -> list[Word]:
    scores = {Interval(start, end): score for start, end, score in tier.candidates}
    return [Word(start, end, text, scores.get(Interval(start, end), 0.0)) for start, end, text in tier.labelled]


STAGE = Stage(
    "words",
    IntervalTier,
    {
        "whisper": Method(
            recognise_words,
            version=f"{VERSION}.{alignment.VERSION}.{recogniser.VERSION}",
            description="Any speech without a transcript was recognised by Whisper (Radford et al., 2023)",
            needs=("phrases", "nuclei"),
            uses=("filled_pauses",),
        )
    },
    event="word",
    silence=SILENCE_MARKS,
    otherwise="The word count is not taken from it.",
    option=WITH_WORDS,
)
