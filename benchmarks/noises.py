"""What laughs, coughs and music add to the counts, how much speech the `noises` stage takes, and what it costs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from benchmarks.common import corpus, cpu_seconds, print_markdown, reference, samples_of
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import within
from phonoflu.annotation.tiers import Interval
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.networks.encoder_input import speech_gain
from phonoflu.networks.heads import load_head, probabilities, stretches
from phonoflu.stages.fillers_encoder import find_filled_pauses
from phonoflu.stages.noises import KIND, LABELS, find_noises, noisy_frames
from phonoflu.stages.nuclei_network import find_nuclei
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.stages.words_coverage import seconds
from recipes.degrade import add_noise, coloured_noise, whispered
from recipes.fillers.english import is_for_training
from recipes.music import HELD_OUT

GAP, SLACK = 0.5, 0.15  # seconds of silence on each side of a sound, and how far into them a sentence may reach
FLOOR_DB = 45
MUSIC_SECONDS, MUSIC_DB = 3, 5
MODEL = "noises"


def between(before: np.ndarray, sound: np.ndarray, after: np.ndarray) -> tuple[Audio, Interval]:
    """The sound at the level of two sentences around it, and the stretch that has none of their speech."""
    before, sound, after = (part * speech_gain([part]) for part in (before, sound, after))
    samples = np.concatenate([before, np.pad(sound, int(GAP * RATE)), after])
    samples = add_noise(samples, coloured_noise(len(samples), 1, np.random.default_rng(0)), FLOOR_DB)
    return Audio.from_samples(samples), Interval(len(before) / RATE + SLACK, (len(samples) - len(after)) / RATE - SLACK)


def added_by(sounds: Sequence[np.ndarray], sentences: Sequence[np.ndarray]) -> tuple[np.ndarray, Counter[str]]:
    """For each sound, the seconds of phrase and the nuclei, without the stage and with it; and the main labels."""
    rows, labels = [], Counter[str]()
    for number, sound in enumerate(sounds):
        audio, gap = between(
            sentences[number * 7 % len(sentences)], sound, sentences[(number * 7 + 1) % len(sentences)]
        )
        noises, row = find_noises(audio, model=MODEL), []
        for phrases in (find_phrases(audio), find_phrases(audio, noises)):
            nuclei = find_nuclei(audio, phrases, find_filled_pauses(audio, phrases))
            row += [seconds(within(phrases.labelled, gap)), sum(gap.start < time < gap.end for time in nuclei.times)]
        rows.append(row)
        labels.update(noise.label for noise in sorted(within(noises.labelled, gap), key=lambda n: n.duration)[-1:])
    return np.array(rows), labels


def lost_row(name: str, clips: Iterable[tuple[np.ndarray, Sequence[Interval] | None]]) -> list[str]:
    """Speech is where the corpus has it, or else the phrases that are found without the stage."""
    total = lost = 0.0
    for samples, known in clips:
        audio = Audio.from_samples(samples)
        speech, noises = find_phrases(audio).labelled if known is None else known, find_noises(audio, model=MODEL)
        total += seconds(speech)
        lost += sum(seconds(within(noises.labelled, span)) for span in speech)
    return [name, f"{total / 60:.1f}", f"{lost / total:.2%}"]


def kinds_of_speech(music: Sequence[np.ndarray]) -> Iterator[list[str]]:
    rng, native = np.random.default_rng(0), corpus("timit_sample")
    read = list(zip(samples_of(native), (reference(each, "words") for each in native), strict=True))
    yield lost_row("`timit_sample`, words", read)
    yield lost_row("the same, made into a whisper", ((whispered(samples, rng), words) for samples, words in read))
    over_music = ((add_noise(x, music[n % len(music)], MUSIC_DB), words) for n, (x, words) in enumerate(read))
    yield lost_row(f"the same, {MUSIC_DB} dB over music", over_music)
    learners = corpus("speechocean762", split="test")[::10]
    calls = [call for call in corpus("phone_sentences") if not is_for_training(call)]
    for name, recordings in {
        "speechocean762 test, children": [each for each in learners if int(each.columns["age"]) < 16],
        "speechocean762 test, adults": [each for each in learners if int(each.columns["age"]) >= 16],
        "`phone_sentences`, without marks": [c for c in calls if not {*"{["} & {*c.columns["verbatim"]}][::2],
        "`avalinguo`, with its laughs and music": corpus("avalinguo")[::10],
    }.items():
        yield lost_row(name, ((samples, None) for samples in samples_of(recordings)))
    for name, recordings in {
        "Serbian": corpus("parlaspeech", language="sr")[::3],
        "English": corpus("english_fillers"),
    }.items():
        fillers = (reference(each, "fp_manual") for each in recordings)
        yield lost_row(f"{name} filled pauses", zip(samples_of(recordings), fillers, strict=True))


def cost(samples: np.ndarray) -> float:
    """CPU seconds a minute, beyond the encoder's."""
    head, features = load_head(MODEL, KIND), [list(pieces) for _, pieces in stretches(WHISPER_TINY.frames(samples))]
    spent = cpu_seconds(lambda: [list(noisy_frames(probabilities([head], pieces)[0])) for pieces in features])
    return spent * 60 * RATE / len(samples)


def main() -> None:
    sentences, vocal = samples_of(corpus("timit_sample")), corpus("vocal_sounds")
    piece = Audio.from_file(HELD_OUT).samples
    music = [piece[at : at + MUSIC_SECONDS * RATE] for at in range(5 * RATE, len(piece) - 10 * RATE, 8 * RATE)]
    kinds = sorted({each.columns["kind"] for each in vocal})
    results = {k: added_by(samples_of(r for r in vocal if r.columns["kind"] == k), sentences) for k in kinds}
    rows, labels = zip(*results.values(), strict=True)
    results |= {"all of `vocal_sounds`": (np.vstack(rows), sum(labels, Counter())), "music": added_by(music, sentences)}
    print_markdown(
        ["Sound", "Number", "Phrase without, s", "Nuclei without", "Phrase, s", "Nuclei", *(f"`{x}`" for x in LABELS)],
        (
            [kind, len(added), *(f"{mean:.2f}" for mean in added.mean(axis=0)), *(found[label] for label in LABELS)]
            for kind, (added, found) in results.items()
        ),
    )
    print_markdown(["Speech", "Minutes", "Taken for noise"], kinds_of_speech(music))
    print(f"CPU ms a minute beyond the encoder: {1000 * cost(np.concatenate(sentences)):.0f}")


if __name__ == "__main__":
    main()
