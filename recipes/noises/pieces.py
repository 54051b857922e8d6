"""What the training scenes are put together from: stretches of speech, and noises with their classes."""

from typing import NamedTuple

import numpy as np
import parselmouth
import soxr
from parselmouth.praat import call

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE
from phonoflu.networks.encoder_input import SPEECH_RMS, speech_gain
from phonoflu.networks.heads import CLASSES
from recipes import sounds
from recipes.degrade import whispered
from recipes.fillers import asides, splicing
from recipes.fillers import hesitations as made
from recipes.fillers.sources import Sources
from recipes.fillers.splicing import pick
from recipes.recorded import bursts, frame_power, single_breaths

SILENCE, SPEECH, LAUGH, COUGH, MUSIC, OTHER = (1 << number for number in range(len(CLASSES["noises"])))
"""As targets have them."""
VOCAL = (
    "cat",
    "cow",
    "crow",
    "crying_baby",
    "dog",
    "door_wood_creaks",
    "frog",
    "hen",
    "pig",
    "rooster",
    "sheep",
    "snoring",
)
"""The recorded sounds that come nearest to a voice."""
SPEECH_SHARES = {"learners": 4, "croatian": 2.5, "calls": 3, "pairs": 1, "synthesised": 1.5}
LONE_SHARE = 0.3  # of the pieces of speech are single syllables


class Noise(NamedTuple):
    """`samples` are at their level beside speech of unit power. `classes` is the target where they are loud."""

    samples: np.ndarray
    classes: int


class Pieces:
    def __init__(self, sources: Sources, rng: np.random.Generator) -> None:
        self.sources, self.rng = sources, rng
        self._bursts = {kind: [b for clip in clips for b in bursts(clip)] for kind, clips in sources.sounds.items()}
        self._breaths = single_breaths(sources.sounds["breathing"])
        self._laughs, self._coughs, self._sneezes = map(self._bursts.pop, ("laughing", "coughing", "sneezing"))
        del self._bursts["breathing"]
        self._speech = {name: [clip[0] for clip in getattr(sources, name)] for name in SPEECH_SHARES}
        self._speech["pairs"] = [samples for samples, span in sources.pairs if span.label == "filler"]

    def speech(self, source: str, speed: float) -> np.ndarray:
        """Up to 4 s of one recording, from one quiet moment to another, or a lone syllable. Its power is 1."""
        rng = self.rng
        if rng.random() < LONE_SHARE:
            return _levelled(_played_at(self._lone_syllable(), speed))
        samples = pick(self._speech[source], rng).astype(np.float32)
        power = np.convolve(frame_power(samples), np.ones(5), "same")
        loud = np.flatnonzero(power > power.max() / 100)
        middle, half = rng.choice(loud), int(rng.uniform(15, 200))
        low, high = max(loud[0] - 30, middle - half - 25, 0), min(loud[-1] + 30, middle + half + 25, len(power))
        first, end = low + power[low : low + 25].argmin(), high - power[:high][::-1][:25].argmin()
        part = samples[first * STEP : end * STEP] * (speech_gain([samples]) / SPEECH_RMS)
        return sounds.faded(_played_at(part, speed), 0.01, 0.01)

    def noise(self) -> Noise:
        makers = {self._laugh: 4.0, self._cough: 4, self._made_up: 3, self._vocal: 3, self._thing: 3, self._music: 3}
        makers |= {self._breath: 4, self._click: 1.5, self._signal: 3}
        shares = np.array(list(makers.values()))
        return list(makers)[self.rng.choice(len(makers), p=shares / shares.sum())]()

    def music(self) -> np.ndarray:
        return _levelled(_played_at(pick(self.sources.music, self.rng), self.rng.uniform(0.8, 1.25)))

    def _lone_syllable(self) -> np.ndarray:
        """Fillers, hums and replies, which are speech however little they sound like words."""
        rng, sources = self.rng, self.sources
        speaker, kind = pick(sources.learner_voices, rng), rng.random()
        if kind < 0.3:
            return pick(sources.korean[pick(("uh", "um", "other"), rng)], rng)
        if kind < 0.4:
            return speaker.aside(asides.assent, rng)
        sound = pick((splicing.filler, splicing.filler, splicing.hum, splicing.reply), rng)(
            speaker, sources.donors, rng
        )
        if kind < 0.55:  # held on one note, as if sung
            hertz = speaker.pitch * 2 ** ((rng.uniform(-2, 6) + rng.normal(0, 0.3, 12)) / 12)
            return sounds.faded(made.drawn_out(sound, rng.uniform(0.5, 1.5), hertz), 0.02, 0.05)
        return sound

    def _laugh(self) -> Noise:
        if self.rng.random() < 0.3:
            sound = pick(self.sources.learner_voices, self.rng).aside(asides.laugh, self.rng)
        else:
            sound = self._other_voice(self._part(pick(self._laughs, self.rng), 0.35, 2.5))
        if self.rng.random() < 0.3:  # breathier
            sound = sound * self.rng.random() + whispered(sound, self.rng)
        return self._heard(sound, LAUGH)

    def _cough(self) -> Noise:
        group = pick((self._coughs, self._coughs, self._sneezes, self.sources.throat_noises), self.rng)
        sound = self._other_voice(pick(group, self.rng)[: 3 * RATE])
        # Some of the throat's noises are sniffs.
        return self._heard(sound, COUGH | OTHER * (group is self.sources.throat_noises), louder=3)

    def _made_up(self) -> Noise:
        kind = pick((asides.sigh, asides.yawn, asides.panting), self.rng)
        return self._heard(pick(self.sources.learner_voices, self.rng).aside(kind, self.rng), OTHER)

    def _vocal(self) -> Noise:
        sound = pick(self._bursts[pick((*VOCAL, "crying_baby", "snoring"), self.rng)], self.rng)
        return self._heard(self._other_voice(self._part(sound, 0.4, 3)), OTHER)

    def _thing(self) -> Noise:
        sound = self._part(pick(self._bursts[pick(sorted(self._bursts), self.rng)], self.rng), 0.3, 3)
        return self._heard(_played_at(sound, self.rng.uniform(0.7, 1.3)), OTHER)

    def _music(self) -> Noise:
        sound = self._part(self.music(), 0.5, 6)
        return self._heard(sound, MUSIC | OTHER * (len(sound) < RATE))

    def _breath(self) -> Noise:
        """Silence, unless it is as loud as a blow on the microphone."""
        sound = pick(self._breaths, self.rng) if self.rng.random() < 0.7 else sounds.breath(self.rng)
        decibels = self.rng.triangular(-40, -22, 8)
        classes = SILENCE * (decibels < -6) | OTHER * (decibels > -14)
        return Noise(_levelled(_played_at(sound, self.rng.uniform(0.7, 1.3))) * 10 ** (decibels / 20), classes)

    def _click(self) -> Noise:
        sound = sounds.pause_noise(self.rng)
        is_slight = sound.std() < 0.2 or len(sound) < RATE // 8
        return Noise(sound, SILENCE * is_slight | OTHER * (sound.std() > 0.16))

    def _signal(self) -> Noise:
        """A buzzer or an electronic beep, whose pitch is steadier than any voice's."""
        rng = self.rng
        times, hertz = np.arange(int(RATE * 0.15 * 12 ** rng.random())) / RATE, 150 * 12 ** rng.random()
        harmonics = np.arange(1, RATE / 2 / hertz, rng.integers(1, 3))[:25]
        tone = np.sin(2 * np.pi * hertz * np.outer(times, harmonics)) @ harmonics ** -rng.uniform(0.5, 3)
        return self._heard(sounds.faded(tone, 0.005, rng.uniform(0.005, 0.05)), OTHER)

    def _heard(self, sound: np.ndarray, classes: int, louder: float = 0) -> Noise:
        return Noise(_levelled(sound) * 10 ** ((self.rng.triangular(-22, -2, 14) + louder) / 20), classes)

    def _part(self, sound: np.ndarray, shortest: float, longest: float) -> np.ndarray:
        """Some seconds around one of its louder moments."""
        length = int(self.rng.uniform(shortest, longest) * RATE)
        power = frame_power(sound)
        middle = STEP * self.rng.choice(np.flatnonzero(power > power.max() / 20))
        first = max(0, min(middle - int(self.rng.integers(length)), len(sound) - length))
        return sounds.faded(sound[first : first + length], 0.02, self.rng.uniform(0.03, 0.3))

    def _other_voice(self, sound: np.ndarray) -> np.ndarray:
        """With another size of throat, and often another pitch and pace: the recorded voices are few, and high."""
        sound = _played_at(sound, self.rng.triangular(0.55, 0.95, 1.3))
        if self.rng.random() < 0.5 or not np.isfinite(pitch := made.median_pitch(sound)):
            return sound
        padded = parselmouth.Sound(np.pad(sound.astype(float), RATE // 20), RATE)
        hertz, pace = np.clip(pitch * self.rng.uniform(0.4, 1.1), 90, 500), self.rng.uniform(0.7, 1.3)
        return call(padded, "Change gender", *made.PITCH_RANGE, 1, hertz, 0.7, pace).values[0]


def _played_at(sound: np.ndarray, speed: float) -> np.ndarray:
    return soxr.resample(sound.astype(np.float32), round(speed * 50), 50, "LQ")


def _levelled(sound: np.ndarray) -> np.ndarray:
    """With unit power in its louder parts."""
    power = np.append(frame_power(sound), sound.var())
    return sound / np.sqrt(np.average(power, weights=power**0.5))
