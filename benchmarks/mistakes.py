"""The worked example of `train mistakes`, on synthetic words: a vowel before s plus consonant ("espace" for "space").

Twenty synthetic voices each say 50 of 100 words, in random rooms and noise. The labels say how each was made.
"""
# ruff: noqa: SIM905 (the word lists read better as text)

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.common import print_markdown
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.corpus.tables import read_table, write_table
from phonoflu.training.mistakes.addon import MistakesAddon
from phonoflu.training.mistakes.train import METHODS, train_mistakes
from phonoflu.training.mistakes.words import Labels
from recipes.degrade import random_channel
from recipes.synthesis import VOICES, espeak, speak, spell

FOLDER = Path("out/mistakes")
LABELS = Labels(correct=("s", "es", "n"))
S_WORDS = """
    space speak special speed spell spend spider spoon sport spring stable staff stage stamp stand star start station
    step stick stone stop store story street strong student study school scale score screen skill skin sky slow sleep
    small smile snake
""".split()
ES_WORDS = """
    estimate escape especially estate establish espresso escort essay essence essential escalate esteem estuary
    estranged espionage escalator ester escapade estrogen espouse
""".split()
OTHER_WORDS = """
    apple table window river garden yellow mother paper animal orange pencil morning doctor flower market water engine
    letter island open elephant every under money kitchen bottle happy little number picture travel winter family
    chicken button dinner early enter follow nature
""".split()
ESPEAK_VOICES = """
    en-us+m1 en-us+f1 en+m2 en+f2 en-us+m3 en-us+f3 en-gb-x-rp+m4 en-gb-x-rp+f4 en-029+m5 en-029+f5 en-gb-scotland+m6
    en-us+m7 en-us+klatt en+klatt2 en-us+klatt3 en+grandma en-us+grandpa
""".split()
WORDS_PER_VOICE = 50
VOWELS = (("ɛ", "E"), ("ɪ", "I"), ("ə", "@"))  # in IPA and in espeak-ng's notation


def say(word: str, voice: str, mistaken: bool, rng: np.random.Generator) -> np.ndarray:
    ipa, code = VOWELS[rng.integers(len(VOWELS))] if mistaken else ("", "")
    slowness = rng.uniform(0.9, 1.35)
    if voice in VOICES:
        return speak([ipa + spell(f"{word}.")[0]], voice, slowness=slowness)[0]
    phonemes = code + espeak("-q", "-x", "-v", voice, text=word).decode().strip()
    options = ("--stdout", "-v", voice, "-s", str(round(170 / slowness)), "-p", str(rng.integers(35, 65)))
    samples, rate = soundfile.read(io.BytesIO(espeak(*options, text=f"[[{phonemes}]]")))
    return soxr.resample(samples, rate, RATE)


def make_words(table: Path) -> None:
    """One file for each word, labelled e (the mistake), s (said right), es (a control like "estimate") or n (other)."""
    rng, rows = np.random.default_rng(0), []
    for voice in (*ESPEAK_VOICES, *VOICES):
        (FOLDER / voice).mkdir(parents=True, exist_ok=True)
        for word in rng.choice([*S_WORDS, *ES_WORDS, *OTHER_WORDS], WORDS_PER_VOICE, replace=False).tolist():
            label = str(rng.choice(["e", "s"])) if word in S_WORDS else "es" if word in ES_WORDS else "n"
            silence = rng.integers(RATE // 5, RATE // 2, 2)
            samples = random_channel(np.pad(say(word, voice, label == "e", rng), silence), rng)
            soundfile.write(FOLDER / voice / f"{word}.flac", 0.7 * samples / np.abs(samples).max(), RATE)
            rows.append({"audio": f"{voice}/{word}.flac", "speaker": voice, "word": word, "label": label})
    write_table(table, rows, list(rows[0]))


def transfer(rows: list[dict[str, str]], train: Callable[[dict], bool], test: Callable[[dict], bool]) -> list[str]:
    """The share of the test words of each label that an SVM trained on others marks, applied as `analyze` does."""
    table, model = FOLDER / "part.csv", FOLDER / "part.model"
    write_table(table, [row for row in rows if train(row)], list(rows[0]))
    train_mistakes([table], model, ["label"], labels=LABELS)
    addon, marked = MistakesAddon(model), defaultdict(list)
    for row in filter(test, rows):
        marked[row["label"]].append(addon(Audio.from_file(FOLDER / row["audio"]), {}, {}).values["n_mistakes"] == 1)
    return _shares({label: float(np.mean(marks)) for label, marks in marked.items()})


def _shares(marked: dict[str, float]) -> list[str]:
    return [f"{marked[label]:.1%}" for label in ("e", "s", "es", "n")]


def method_rows(table: Path, method: str) -> Iterator[list[str]]:
    protocol = "random" if method == "svm" else "grouped"
    found = train_mistakes(
        [table], FOLDER / f"{method}.model", ["label"], labels=LABELS, method=method, protocol=protocol
    )
    if "random" in found:
        print(f"Words: {found['labels']}; dropped: {found['dropped']}; the commoner answer: {found['commonest']:.1%}.")
    for split, figures in (("voices", found), ("random words", found.get("random"))):
        if figures:
            accuracy = "{:.1%} ({:.0%} to {:.0%})".format(figures["accuracy"], *figures["interval"])
            rest = (f"{figures[name]:.1%}" for name in ("precision", "f1"))
            yield [method, split, accuracy, *rest, *_shares(figures["marked_by_label"])]


def main() -> None:
    table, marked = FOLDER / "words.csv", ["Marked: e", "s", "es", "n"]
    if not table.exists():
        make_words(table)
    compared = [row for method in METHODS for row in method_rows(table, method)]
    print_markdown(["Method", "Held out", "Accuracy", "Precision", "F1", *marked], compared)
    rows = read_table(table).rows
    known = {*S_WORDS[::2], *ES_WORDS[::2], *OTHER_WORDS[::2]}
    heard = {*ESPEAK_VOICES, *VOICES} - {*ESPEAK_VOICES[::4], "john"}
    other_engine = transfer(rows, lambda row: row["speaker"] not in VOICES, lambda row: row["speaker"] in VOICES)
    other_words = transfer(
        rows,
        lambda row: row["word"] in known and row["speaker"] in heard,
        lambda row: row["word"] not in known and row["speaker"] not in heard,
    )
    print_markdown(
        ["Trained on", "Applied to", *marked],
        [
            ["the espeak-ng voices", "the Piper voices", *other_engine],
            [f"half of the words, in {len(heard)} voices", "the other words, in the other voices", *other_words],
        ],
    )


if __name__ == "__main__":
    main()
