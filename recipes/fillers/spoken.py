"""Native English with hesitations, said by the Piper voices: fillers, and the short words that sound most like them."""

from collections.abc import Sequence

import numpy as np

from phonoflu.acoustics.audio import RATE
from phonoflu.annotation.tiers import Interval
from recipes.synthesis import speak, spell

FILLERS = ("ˈʌm", "ˈʌm", "ˈɜːm", "əm", "ˈɛm", "ˈʌ", "ˈʌ", "ˈɜː")
RIVALS = (
    "yeah yeah yeah oh oh well so and and and I I no now okay but the the the to to or like right all on in some of I'm"
)
ASIDES = ("mhˈm", "ʌhˈʌ", "hˈʌ", "hˈɑːhɑː")
JOINED = 0.35  # the share of fillers that follow a word without a break, as in "and uh"
_STEP = RATE // 100


def spoken_scene(texts: Sequence[str], voice: str, rng: np.random.Generator) -> tuple[np.ndarray, list[Interval]]:
    """A sentence with a filler and some rivals, mostly set off by commas, and where the filler sounds."""
    words = list(spell(texts[int(rng.integers(len(texts)))].lower()))
    extras = [str(rng.choice(FILLERS)), *(spell(word)[0] for word in rng.choice(RIVALS.split(), 2))]
    if rng.random() < 0.3:
        extras[-1] = str(rng.choice(ASIDES))
    places = rng.choice(len(words) + len(extras), len(extras), replace=False)
    for place, extra in sorted(zip(places, extras, strict=True)):
        if place and not words[place - 1].endswith(",") and rng.random() > JOINED:
            words[place - 1] += ","
        words.insert(place, f"{extra},")
    hold = {int(place): rng.uniform(1, 2) for place in places}
    samples, spans = speak(words, voice, slowness=rng.uniform(0.8, 1.1), hold=hold)
    filler = _sounding(samples, spans[places[0]])
    if places[0] and not words[places[0] - 1].endswith(","):
        start = max(filler.start, spans[places[0]].start)
        return samples, [Interval(start - 0.08, start, "unknown"), filler._replace(start=start)]
    return samples, [filler]


def _sounding(samples: np.ndarray, span: Interval) -> Interval:
    """The voice's own times are rough, so follow the sound outwards from the loudest moment in the span."""
    power = np.square(samples[: len(samples) // _STEP * _STEP]).reshape(-1, _STEP).mean(axis=1)
    first, last = (round(time * RATE / _STEP) for time in span[:2])
    peak = first + int(power[first:last].argmax())
    quiet = np.flatnonzero(power < power[peak] / 200)
    first = max([first - 5, *quiet[quiet < peak] + 1])
    last = min([last + 8, *quiet[quiet > peak]])
    return Interval(first * _STEP / RATE, last * _STEP / RATE, "filler")
