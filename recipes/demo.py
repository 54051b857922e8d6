"""Make the synthetic recordings in phonoflu/demo_data: `python -m recipes.demo`.

Each run of words and each filled pause is synthesised alone, trimmed, and laid on a time line, so the reference tiers
say where each was put. It needs espeak-ng, and downloads three Piper voices.
"""

import io
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr
from scipy.signal import lfilter

from phonoflu.acoustics.audio import RATE
from phonoflu.annotation.textgrid import write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, numbered
from phonoflu.corpus.tables import write_table
from phonoflu.training.trimming import trim
from recipes.synthesis import speak, spell

FOLDER = Path(__file__).parents[1] / "phonoflu" / "demo_data"
FILLERS = {"uh": "ˈʌ,", "um": "ˈʌm,"}
NOISE_DB = -42
JOIN = 0.04  # seconds between pieces that no pause parts

# A number is a silent pause in seconds.
DEMO = (
    "Last summer I went to the coast, | 0.45 | um | 0.35 | with two of my friends. | 0.7 | We wanted to, | uh | 0.4 | "
    "rent a small boat, | 0.55 | but the weather was, | 0.3 | uh | terrible, | 0.6 | so we stayed at home."
)
ANSWERS = {
    "weekend": "On Saturday morning, | I usually go to the market, | and after that, | I cook dinner for my family.",
    "city": "The city where I live, | is not very big, | but it has a river, | and a beautiful old library.",
    "language": "When I speak English, | the most difficult thing, | is finding the right word, | quickly enough.",
}


@dataclass(frozen=True)
class Speaker:
    """`size` above 1 lowers the voice's pitch and formants. `fluency` is on the simulated raters' scale of 1 to 9."""

    voice: str
    size: float
    fluency: float


SPEAKERS = {
    "s1": Speaker("ljspeech", 1.0, 8.2),
    "s2": Speaker("john", 1.0, 2.2),
    "s3": Speaker("cori", 1.0, 5.8),
    "s4": Speaker("ljspeech", 1.1, 3.4),
    "s5": Speaker("john", 0.92, 7.0),
    "s6": Speaker("cori", 1.1, 4.6),
}
RATER_BIAS = {"simulated_1": 0.0, "simulated_2": 0.6, "simulated_3": -0.5}


def hesitate(answer: str, fluency: float, rng: np.random.Generator) -> str:
    """The script of an answer, with more and longer pauses the lower the fluency."""
    trouble = (9 - fluency) / 8
    first, *rest = answer.split(" | ")
    script = [first]
    for run in rest:
        if rng.random() < 0.15 + 0.8 * trouble:
            script += [f"{rng.uniform(0.3, 0.45):.2f}"] * (rng.random() < 0.5) + [rng.choice(list(FILLERS))]
        if rng.random() < 0.3 + trouble:
            script.append(f"{0.32 + trouble * rng.uniform(0.1, 1.0):.2f}")
        script.append(run)
    return " | ".join(script)


def say(piece: str, speaker: Speaker, slowness: float) -> np.ndarray:
    """A run of words or a filled pause, without silence around it."""
    if piece in FILLERS:  # after other words, the voice gives it the level tone of a hesitation
        samples, spans = speak(["ænd", "ðˈɛn,", FILLERS[piece]], speaker.voice, hold={1: 1.2, 2: 1.8})
        samples = 0.75 * samples[round((spans[-1].start - 0.04) * RATE) :]
    else:
        samples, _ = speak(spell(piece), speaker.voice, slowness=slowness / speaker.size)
    return trim(soxr.resample(samples, RATE, RATE * speaker.size))


def record(script: str, speaker: Speaker, slowness: float, path: Path, rng: np.random.Generator) -> str:
    """Write a script's audio and TextGrid, and return its words."""
    parts, fillers, words = [], [], []
    stretches: list[tuple[float, float]] = []
    now, gap = 0.0, 0.5
    for piece in script.split(" | "):
        if piece[0].isdigit():
            gap = float(piece)
            continue
        parts += [np.zeros(round(gap * RATE)), say(piece, speaker, slowness)]
        start, now = now + len(parts[-2]) / RATE, sum(map(len, parts)) / RATE
        stretches.append((stretches.pop()[0] if gap == JOIN else start, now))
        if piece in FILLERS:
            fillers.append(Interval(start, now, "fp"))
        words.append(f"{piece}," if piece in FILLERS else piece)
        gap = JOIN
    tiers = [IntervalTier("speech_reference", numbered(stretches)), IntervalTier("fp_reference", fillers)]
    save(parts, tiers, path, rng)
    return " ".join(words)


def save(
    parts: list[np.ndarray], tiers: list[IntervalTier], path: Path, rng: np.random.Generator, compression: float = 0.93
) -> None:
    """Write the parts one after another with faint noise, and the tiers beside them."""
    speech = np.concatenate([*parts, np.zeros(RATE // 2)])
    noise = lfilter([1], [1, -0.9], rng.standard_normal(len(speech)))
    mixed = speech + noise / noise.std() * speech[speech != 0].std() * 10 ** (NOISE_DB / 20)
    coding = {"format": "OGG", "subtype": "OPUS", "compression_level": compression} if path.suffix == ".opus" else {}
    soundfile.write(path, 0.7 * mixed / np.abs(mixed).max(), RATE, **coding)
    if coding:
        renumber(path)
    write_textgrid(Grid(0, len(mixed) / RATE, tiers), path.with_suffix(".TextGrid"))


def renumber(path: Path) -> None:
    """Give an Ogg file a fixed serial number. A random one may hold a tab, and then Praat takes it for a table."""
    fixed = {"fflags": "+bitexact"}
    with av.open(io.BytesIO(path.read_bytes()), "r") as source, av.open(path, "w", options=fixed) as copy:
        stream = copy.add_stream_from_template(source.streams.audio[0])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)


def main() -> None:
    rng = np.random.default_rng(0)
    study = FOLDER / "study"
    study.mkdir(parents=True, exist_ok=True)
    record(DEMO, SPEAKERS["s1"], 1.0, FOLDER / "demo.flac", rng)
    recordings, ratings = [], []
    for code, speaker in SPEAKERS.items():
        for topic, answer in ANSWERS.items():
            name, fluency = f"{code}_{topic}", float(np.clip(speaker.fluency + rng.normal(0, 0.6), 1, 9))
            slowness = 0.9 + 0.05 * (9 - fluency)
            text = record(hesitate(answer, fluency, rng), speaker, slowness, study / f"{name}.opus", rng)
            recordings.append({"id": name, "audio": f"{name}.opus", "speaker": code, "text": text})
            for rater, bias in RATER_BIAS.items():
                rating = int(np.clip(round(fluency + bias + rng.normal(0, 0.7)), 1, 9))
                ratings.append({"id": name, "rater": rater, "fluency": rating})
    write_table(study / "recordings.csv", recordings, list(recordings[0]))
    write_table(study / "ratings.csv", ratings, list(ratings[0]))


if __name__ == "__main__":
    main()
