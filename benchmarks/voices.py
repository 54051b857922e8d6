"""How well the `turns` stage counts voices and tells them apart, on speakers that its network has not heard."""

from collections.abc import Iterable, Iterator
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
import typer
from scipy.optimize import linear_sum_assignment

from benchmarks.common import MANIFESTS, corpus, cpu_seconds, print_markdown
from benchmarks.dialogues import CONDITIONS, Scene, conversation, groups_of, speakers
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.corpus.recordings import Recording
from phonoflu.stages.turns_voices import find_turns
from recipes.speakers.sources import CORPORA, Part, speakers_of

FRAMES_PER_S = 100
EVERY = {"speechocean762": 4}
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
    turns = find_turns(Audio.from_samples(scene.samples)).labelled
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
    samples = np.concatenate([Audio.from_file(recording.audio).samples for recording in recordings])
    return Scene(samples, [Interval(0, len(samples) / RATE, "only")])


def by_speaker(recordings: list[Recording]) -> list[list[Recording]]:
    def speaker(recording: Recording) -> str:
        return recording.columns["speaker"]

    return [list(group) for _, group in groupby(sorted(recordings, key=speaker), speaker)]


def monologues() -> dict[str, Iterable[list[Recording]]]:
    """Real clips, alone and joined as they are. Some of `avalinguo`'s hold a few words of the other person."""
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


def cpu_per_minute() -> float:
    """Beyond finding the speech, which `phrases` does anyway."""
    audio = Audio.from_samples(np.concatenate([scene.samples for scene in timit_pairs()][:4]))
    find_turns(audio)
    return cpu_seconds(lambda: find_turns(audio)) / (audio.duration / 60)


def main(tune: bool = False) -> None:
    """With --tune, only the speakers on whom the thresholds were chosen."""
    header = ["Recordings", "Number", "Voices counted right", "Too few", "Too many", "Right voice", "Covered"]
    if not tune:
        print_markdown(header, [row("two_voices", real_calls()), row("timit_sample, same-sex pairs", timit_pairs())])
        print_markdown(header[:5], (row(name, map(joined, clips))[:5] for name, clips in monologues().items()))
    print_markdown(header, (row(*condition) for condition in made_up("tune" if tune else "test")))
    print(f"The stage takes {1000 * cpu_per_minute():.0f} ms of CPU a minute.")


if __name__ == "__main__":
    typer.run(main)
