"""What a transcript's aligned words cover: whose speech, and which speech they leave."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from phonoflu.acoustics.recognition_gaps import CONTEXT, LONGEST, by_place
from phonoflu.annotation.spans import bridged, common, containing, longest, union, within, without
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier
from phonoflu.text.fillers import is_filler, usual_filler
from phonoflu.text.labels import plain_label
from phonoflu.text.words import Token, Word

MIN_WORD = 0.12
"""A shorter stretch between two aligned words is an inexact edge, and no word that the text lacks."""
MARGIN = 0.03
"""A nucleus this close to an aligned word may be that word's."""
STRAY_SHARE = 0.05
"""A voice with less than this share of the words has them by accident."""
COVERED = 1 / 3
"""A voice is in the transcript if its speech has this share of the best covered voice's words."""
FITS = 0.5
"""A text fits if the words found, weighted by their confidence, are this share of it or of a voice's speech."""

Counts = Counter[str]


def spans_of(words: Iterable[Word | None]) -> list[Interval]:
    return [word.span for word in words if word]


def seconds(spans: Iterable[Interval]) -> float:
    return sum(span.duration for span in spans)


def _seconds_by_label(spans: Iterable[Interval]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for span in spans:
        total[span.label] += span.duration
    return total


def with_syllables(speech: Iterable[Interval], nuclei: PointTier) -> list[Interval]:
    """Whisper would make words of any noise."""
    times = sorted(nuclei.times)
    return [phrase for phrase in speech if _has_syllable(phrase, times)]


def _has_syllable(span: Interval, times: Sequence[float], margin: float = 0) -> bool:
    return bisect_left(times, span.start + margin) < bisect_left(times, span.end - margin)


def lacking_speech(
    speech: Sequence[Interval], words: Sequence[Interval], fillers: Sequence[Interval], nuclei: PointTier
) -> list[Interval]:
    """The stretches of speech between the words in which something other than a filled pause is said."""
    times = sorted(nuclei.times)
    return [
        stretch
        for stretch in without(speech, words)
        if any(part.lasts(MIN_WORD) and _has_syllable(part, times, MARGIN) for part in without([stretch], fillers))
    ]


def in_context(speech: Sequence[Interval], words: Sequence[Interval], gaps: Sequence[Interval]) -> list[Interval]:
    """The speech of the gaps, and of the words around each."""
    around = (word for at, _ in by_place(gaps, words) for word in words[max(at - CONTEXT, 0) : at + CONTEXT])
    return common(speech, bridged(union(gaps, around), LONGEST))


def apart_from(words: Iterable[Word], holes: Sequence[Interval]) -> list[Word]:
    """Each word with the most that the holes leave of it. One that they would swallow stays whole."""
    return [word.at(longest(without([word.span], holes)) or word.span) for word in words]


def missing_fillers(filled_pauses: IntervalTier | None, room: Sequence[Interval], language: str) -> list[Word]:
    """A word for each filled pause that mostly lies in `room`. It is the usual one, unless its label says."""
    scores = {(start, end): score for start, end, score in filled_pauses.candidates} if filled_pauses else {}
    found = []
    for pause in filled_pauses.labelled if filled_pauses else ():
        part = longest(within(room, pause))
        if part and part.duration > pause.duration / 2:
            text = plain_label(pause.label) if is_filler(pause.label, language) else usual_filler(language)
            found.append(Word(part.start, part.end, text, scores.get(pause[:2], 1.0)))
    return found


def covered_voices(speech: Sequence[Interval], words: Sequence[Interval], stray: float = STRAY_SHARE) -> list[str]:
    """The voices whose speech the words are of, apart from a few that fell on somebody else's "yes"."""
    spoken, written = _seconds_by_label(speech), _seconds_by_label(common(speech, words))
    least = stray * sum(written.values())
    shares = {voice: amount / spoken[voice] for voice, amount in written.items() if amount >= least}
    return [voice for voice, share in shares.items() if share >= COVERED * max(shares.values())]


def is_another_text(speech: Sequence[Interval], words: Sequence[Word | None]) -> bool:
    """A text that was read only in part covers the speech, and a text of only a part is found. This does neither."""
    spoken, matched, found = _seconds_by_label(speech), defaultdict[str, float](float), list(filter(None, words))
    for word in found:
        for part in within(speech, word.span):
            matched[part.label] += word.confidence * part.duration
    main = max(matched, key=matched.__getitem__, default=None)
    is_found = sum(word.confidence for word in found) >= FITS * len(words)
    return not is_found and (main is None or matched[main] < FITS * spoken[main])


def speakers_by_voice(
    speech: Sequence[Interval], tokens: Sequence[Token], words: Sequence[Word | None]
) -> dict[str, Counts]:
    """For each voice, how many words of each of the transcript's speakers it says."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for token, word in zip(tokens, words, strict=True):
        if word and token.speaker and (phrase := containing(speech, word.span.middle)):
            counts[phrase.label][token.speaker] += 1
    return dict(counts)


def voice_of(speakers: Collection[str], counts: Mapping[str, Counts]) -> str | None:
    """The voice that says most of these speakers' words."""
    said = Counts({voice: sum(own[speaker] for speaker in speakers) for voice, own in counts.items()})
    return next((voice for voice, count in said.most_common(1) if count), None)
