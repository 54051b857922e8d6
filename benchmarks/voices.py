"""How well the `turns` stage counts voices and tells them apart, on speakers that its network has not heard."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import typer
from scipy.io import wavfile
from scipy.optimize import linear_sum_assignment

import phonoflu
from benchmarks.common import MANIFESTS, by_speaker, corpus, cpu_seconds, print_markdown, samples_of
from benchmarks.dialogues import CONDITIONS, Scene, conversation, groups_of, speakers
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import within
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.corpus.recordings import Recording
from phonoflu.stages.turns_voices import find_turns
from phonoflu.support.files import temporary_folder
from recipes.speakers.sources import CORPORA, Part, speakers_of

FRAMES_PER_S = 100
EVERY = {"speechocean762": 4}
MEASURES = ["speech_rate", "articulation_rate", "n_silent_pauses", "mean_silent_pause_s", "mean_length_of_run"]
SCENES = {1: 12, 2: 12, 3: 6, 6: 3}
"""For each corpus and condition, by the number of voices."""


class Outcome(NamedTuple):
    """The seconds in which one person speaks: all, those within the turns found, and those in the right one's."""

    wanted: int
    found: int
    spoken: float
    covered: float
    right: float


def judge(scene: Scene) -> Outcome:
    """Found voices are matched with true ones one to one. Overlapping speech is not scored."""
    audio = Audio.from_samples(scene.samples)
    turns = find_turns(audio).labelled
    truth, found = (_by_frame(spans, len(scene.samples) / RATE) for spans in (scene.speech, turns))
    truth &= truth.sum(axis=0) == 1
    shared = truth.astype(float) @ found.T / FRAMES_PER_S
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return Outcome(len(truth), len(found), truth.sum() / FRAMES_PER_S, shared.sum(), right)


def _by_frame(spans: list[Interval], seconds: float) -> np.ndarray:
    labels = sorted({span.label for span in spans})
    speaks = np.zeros((len(labels), round(seconds * FRAMES_PER_S)), bool)
    for start, end, label in spans:
        speaks[labels.index(label), round(start * FRAMES_PER_S) : round(end * FRAMES_PER_S)] = True
    return speaks


def real_calls() -> Iterator[Scene]:
    for recording in corpus("two_voices"):
        tiers = read_textgrid(recording.audio.parents[1] / "truth" / f"{recording.id}.TextGrid").tiers
        speech = [s._replace(label=t.name) for t in tiers if isinstance(t, IntervalTier) for s in t.labelled]
        yield Scene(Audio.from_file(recording.audio).samples, sorted(speech))


def timit_pairs() -> Iterator[Scene]:
    rng = np.random.default_rng(0)
    pairs = (pair for pair in combinations(speakers("timit_sample", "test"), 2) if pair[0].kind == pair[1].kind)
    return (conversation(pair, rng) for pair in pairs for _ in range(2))


def joined(recordings: Iterable[Recording]) -> Scene:
    samples = np.concatenate(samples_of(recordings))
    return Scene(samples, [Interval(0, len(samples) / RATE, "only")])


def monologues() -> dict[str, Iterable[list[Recording]]]:
    """Real clips, alone and joined as they are. A speaker of `avalinguo` may be two people."""
    learners, callers = corpus("speechocean762", split="test"), held_out("phone_sentences")
    sets = {"timit_sample": corpus("timit_sample"), "speechocean762": learners, "phone_sentences": callers}
    sets |= {"filler_pairs": corpus("filler_pairs"), "avalinguo": corpus("avalinguo")}
    return {
        **{f"{name}, one clip": ([r] for r in clips[:: -(-len(clips) // 300)]) for name, clips in sets.items()},
        "parlaspeech (Serbian), one clip": ([r] for r in corpus("parlaspeech", language="sr")),
        **{f"{name}, joined": [group[:40] for group in by_speaker(clips)] for name, clips in sets.items()},
    }


def held_out(name: str) -> list[Recording]:
    return [recording for group in speakers_of(MANIFESTS, name, "test").values() for recording in group]


def made_up(part: Part) -> Iterator[tuple[str, Iterator[Scene]]]:
    rng = np.random.default_rng(0)
    for condition, (size, make) in CONDITIONS.items():
        crowds = (speakers(name, part, EVERY.get(name, 1) if part == "test" else 1) for name in CORPORA)
        yield condition, (make(group, rng) for people in crowds for group in groups_of(people, size, SCENES[size], rng))


def row(name: str, scenes: Iterable[Scene]) -> list[object]:
    wanted, found, spoken, covered, right = np.array([judge(scene) for scene in scenes]).T
    counted = [f"{share.mean():.1%}" for share in (found == wanted, (found < wanted) & (found > 0), found > wanted)]
    return [name, len(found), *counted, f"{right.sum() / covered.sum():.1%}", f"{covered.sum() / spoken.sum():.1%}"]


def measure_errors(scenes: Sequence[Scene]) -> list[str]:
    """Each speaker's measures with the automatic `turns`, against those after correcting that tier to the truth.

    For each measure: the median and the mean size of the relative error, and the share of speakers within 5%.
    """
    with temporary_folder() as folder:
        (folder / "in").mkdir()
        for number, scene in enumerate(scenes):
            wavfile.write(folder / f"in/{number}.wav", RATE, scene.samples)
        automatic, names = _voice_rows(folder), {}
        for number, scene in enumerate(scenes):
            grid = read_textgrid(path := folder / f"out/{number}.TextGrid")
            found, true = grid.find("turns"), _true_turns(scene.speech)
            assert isinstance(found, IntervalTier)
            for label in {turn.label for turn in true}:
                shared: Counter[str] = Counter()
                for part in (part for turn in true if turn.label == label for part in within(found.labelled, turn)):
                    shared[part.label] += round(part.duration * FRAMES_PER_S)
                names[number, f"true {label}"] = number, shared.most_common(1)[0][0]
            corrected = IntervalTier("turns", [turn._replace(label=f"true {turn.label}") for turn in true])
            write_textgrid(replace(grid, tiers=[corrected if tier is found else tier for tier in grid.tiers]), path)
        wanted = _voice_rows(folder).loc[list(names)].to_numpy()
    given = automatic.loc[list(names.values())].to_numpy()
    errors = np.where(
        np.isclose(given, wanted, equal_nan=True), 0, np.nan_to_num(abs(given / wanted - 1), nan=1, posinf=1)
    )
    return [f"{np.median(e):.1%}, {e.mean():.1%}, {(e <= 0.05).mean():.0%}" for e in errors.T]


def _voice_rows(folder: Path) -> pd.DataFrame:
    phonoflu.analyze(folder / "in", folder / "out", jobs=0)
    return pd.read_csv(folder / "out/measures.voices.csv", index_col=["id", "voice"])[MEASURES]


def _true_turns(speech: Sequence[Interval]) -> list[Interval]:
    """Whoever spoke first keeps the floor."""
    turns = [speech[0]]
    for span in speech[1:]:
        if span.end > (last := turns[-1]).end:
            start = turns.pop().start if span.label == last.label else max(span.start, last.end)
            turns.append(span._replace(start=start))
    return turns


def cpu_per_minute() -> float:
    """Beyond finding the speech, which `phrases` does anyway."""
    audio = Audio.from_samples(np.concatenate([scene.samples for scene in real_calls()]))
    find_turns(audio)
    return cpu_seconds(lambda: find_turns(audio)) / (audio.duration / 60)


def main(tune: bool = False) -> None:
    """With --tune, only the speakers on whom the thresholds were chosen."""
    header = ["Recordings", "Number", "Voices counted right", "Too few", "Too many", "Right voice", "Covered"]
    if not tune:
        checks = {"two_voices": list(real_calls()), "timit_sample, same-sex pairs": list(timit_pairs())}
        print_markdown(header, (row(*check) for check in checks.items()))
        print_markdown(
            ["Error: median, mean, within 5%", *MEASURES], ([n, *measure_errors(s)] for n, s in checks.items())
        )
        print_markdown(header[:5], (row(name, map(joined, clips))[:5] for name, clips in monologues().items()))
    print_markdown(header, (row(*condition) for condition in made_up("tune" if tune else "test")))
    print(f"The stage takes {1000 * cpu_per_minute():.0f} ms of CPU a minute.")


if __name__ == "__main__":
    typer.run(main)
