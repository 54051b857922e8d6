"""How well the `phrases` methods recover gaps of known length between real sentences."""

from collections.abc import Sequence

import numpy as np

from benchmarks.common import corpus, print_markdown, reference, run_stage
from benchmarks.known_pauses import CONDITIONS, Joined, joined_sentences
from phonoflu.acoustics.audio import Audio
from phonoflu.agreement.matching import match_overlap
from phonoflu.annotation.spans import gaps
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import IntervalTier
from phonoflu.stages.phrases_adaptive import find_phrases

LENGTH_TOLERANCE = 0.15
GAIN = 0.03


def score(recordings: Sequence[Joined], preset: str) -> tuple[int, int, float]:
    """Gaps found with the right length, pauses found where no gap is, and the relative error of the total time."""
    right, extra, total = 0, 0, 0.0
    for samples, known in recordings:
        phrases = run_stage(GAIN * samples, preset, "phrases")
        assert isinstance(phrases, IntervalTier)
        found = gaps(phrases.labelled)
        pairs = match_overlap(known, found)
        right += sum(abs(known[i].duration - found[j].duration) <= LENGTH_TOLERANCE for i, j in pairs)
        extra += len(found) - len(pairs)
        total += sum(pause.duration for pause in found)
    return right, extra, total / sum(gap.duration for recording in recordings for gap in recording.gaps) - 1


def degraded(recordings: Sequence[Joined], condition: str) -> list[Joined]:
    rng = np.random.default_rng(0)
    return [Joined(CONDITIONS[condition](recording, rng), recording.gaps) for recording in recordings]


def wordless_phrases() -> tuple[int, int]:
    """The phrases of a meeting's opening with heavy breathing, and those of them in which nobody says a word."""
    [recording] = (r for r in corpus("english_fillers") if "EN2002b" in r.id)
    assert recording.textgrid
    speakers = (tier.name for tier in read_textgrid(recording.textgrid).tiers if tier.name.startswith("words"))
    words = [word for name in speakers for word in reference(recording, name)]
    phrases = find_phrases(Audio.from_file(recording.audio)).items
    return len(phrases), sum(all(phrase.overlap(word) <= 0 for word in words) for phrase in phrases)


def main() -> None:
    clean = list(joined_sentences())
    count = sum(len(recording.gaps) for recording in clean)
    rows = []
    for condition in CONDITIONS:
        recordings = degraded(clean, condition)
        (right, extra, error), (old_right, _, old_error) = (score(recordings, p) for p in ("default", "dejong2021"))
        rows.append([condition, right, extra, f"{error:+.0%}", old_right, f"{old_error:+.0%}"])
    header = ["Condition", f"Right, of {count}", "Other pauses", "Pause time", "`dejong2021`: right", "pause time"]
    print_markdown(header, rows)
    print("EN2002b has {} phrases, and {} of them have no word.".format(*wordless_phrases()))


if __name__ == "__main__":
    main()
