"""What the search for the best path is given: the text as states, and each state's score at each step.

Scores and costs are natural logarithms of likelihood ratios.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.alignment_guide import band
from phonoflu.acoustics.alignment_kernel import NEVER, UNIT, Costs, Evidence, Text
from phonoflu.acoustics.alignment_network import PHONES, STEP, THIRDS
from phonoflu.acoustics.alignment_sounds import (
    FAMILY,
    HESITATION,
    SILENCE,
    SPEECH,
    State,
    chain,
    likelihood_weights,
)
from phonoflu.acoustics.sequences import windows
from phonoflu.text.spelling import Spelling

COSTS = Costs(skip=20.0, skipped=2.0, overlong=1.0, untimely=0.005, unexpected=0.6)
SWITCH, SWITCH_IN_PAUSE = 20.0, 10.0
"""The cost of starting or ending speech that the text lacks."""
SILENCE_WEIGHT = 10.0
HOP, OTHER_READING, OPEN_READING = 5.0, 1.0, 6.0
"""The costs of a phone without its middle, of any reading but the first, and of one that is not known."""
LASTS_S, LASTS_PER_PHONE_S, HESITATION_S = 0.5, 0.2, 3.0
OPEN_GAIN, IN_FILLER, OUTSIDE_SPEECH = 0.1, 0.5, -2.0
REACH = 3
"""Steps by which a word may pass the edge of its phrase at no cost."""


class Tolerance(NamedTuple):
    """See `likelihood_weights`. Words are placed where they gain more than `other_speech` a step."""

    akin: float
    stray: float
    other_speech: float
    most_gain: float = 9


ENGLISH, OTHER_LANGUAGES = Tolerance(0.3, 0.02, 0.3, 2), Tolerance(0.3, 0.02, 0.3, 2)


class Scene(NamedTuple):
    """For each step: the number of its voice from 1, or 0 in a pause, and whether it is in a filled pause."""

    voice: np.ndarray
    is_filler: np.ndarray


class Lexicon(NamedTuple):
    """The states that `text` has columns for, and the families of each word's phones."""

    text: Text
    states: list[State]
    families: list[list[int]]


def lexicon(spellings: Sequence[Spelling], when: np.ndarray, voices: int) -> Lexicon:
    columns = {SILENCE: 0, SPEECH: 1, HESITATION: 2}
    known = {spelling: _chains(spelling) for spelling in dict.fromkeys(spellings)}
    chains = [each for spelling in spellings for each in known[spelling]]
    text = Text(
        chains=np.cumsum([0, *(len(known[spelling]) for spelling in spellings)]),
        states=np.cumsum([0, *(len(each.states) for each in chains)]),
        column=np.array(
            [columns.setdefault(state, len(columns)) for each in chains for state in each.states], np.int32
        ),
        hop=np.concatenate([each.hops for each in chains]),
        cost=np.array([each.cost for each in chains]),
        lasts=np.array([round(each.seconds / STEP) for each in chains]),
        when=when,
        said_by=np.ones((len(spellings), voices), bool),
    )
    families = [[FAMILY[s.phones[0]] for s in known[spelling][0].states if s.third == 0] for spelling in spellings]
    return Lexicon(text, list(columns), families)


class _Chain(NamedTuple):
    states: list[State]
    hops: np.ndarray
    cost: float
    seconds: float


def _chains(spelling: Spelling) -> list[_Chain]:
    chains: list[_Chain] = []
    for states in dict.fromkeys(filter(None, (tuple(chain(reading)) for reading in spelling.readings))):
        hops = np.array([-NEVER, *({None: 0, 1: HOP}.get(state.third, -NEVER) for state in states[:-1])])
        seconds = LASTS_S * (1 + states.count(SILENCE)) + LASTS_PER_PHONE_S * len(states) / THIRDS
        chains.append(_Chain(list(states), hops, OTHER_READING * bool(chains), seconds))
    length = min((len(each.states) for each in chains), default=4 * THIRDS)
    if spelling.is_hesitation:
        chains.append(_Chain([HESITATION] * 2 * THIRDS, np.full(2 * THIRDS, -NEVER), 0.0, HESITATION_S))
    elif spelling.is_open or not chains:
        seconds, shortest = LASTS_PER_PHONE_S * (1 + length / THIRDS / 2), max(2 * THIRDS, length)
        chains.append(_Chain([SPEECH] * shortest, np.full(shortest, -NEVER), OPEN_READING, seconds))
    return chains


def weigh(
    blocks: Iterable[tuple[int, np.ndarray]], shares: np.ndarray, scene: Scene, words: Lexicon, tolerance: Tolerance
) -> Evidence:
    """The evidence in blocks of the network's probabilities, whose classes have these `shares` before listening."""
    steps = len(scene.voice)
    weights = likelihood_weights(words.states, shares, tolerance.akin, tolerance.stray)
    weights[:, 0] *= SILENCE_WEIGHT
    every = [State((phone,), third) for phone in PHONES for third in range(THIRDS)]
    any_phone = likelihood_weights(every, shares, tolerance.akin, tolerance.stray)
    families = np.array([-1, *np.repeat([FAMILY[phone] for phone in PHONES], THIRDS)])
    is_near = windows(scene.voice > 0, 2 * REACH + 1).max(axis=1)
    scores, heard = np.full((steps, len(words.states)), -127, np.int8), np.full(steps, -1)
    quiet = np.zeros(steps)
    for first, probabilities in blocks:
        part = slice(first, first + len(probabilities := probabilities[: max(steps - first, 0)]))
        logs = np.log(probabilities @ weights + 1e-30)
        best = np.log((probabilities @ any_phone).max(axis=1) + 1e-30)
        logs[:, 1] = np.maximum(logs[:, 1] + tolerance.other_speech, best - tolerance.most_gain)
        logs -= logs[:, :2].max(axis=1, keepdims=True)
        quiet[part] = np.where(is_near[part] & ~scene.is_filler[part], logs[:, 0], 0)
        logs[:, 1] += OPEN_GAIN
        in_filler = scene.is_filler[part]
        logs[in_filler] = np.minimum(logs[in_filler], -IN_FILLER)
        logs[in_filler, 2] = IN_FILLER
        logs[~is_near[part]] = np.minimum(logs[~is_near[part]], OUTSIDE_SPEECH)
        scores[part] = np.rint(np.clip(logs / UNIT, -127, 127))
        heard[part] = np.where(is_near[part], families[probabilities.argmax(axis=1)], -1)
    scores[:, 0] = np.clip(quiet / UNIT - 1, -127, 0)  # a pause is rather between words than in one
    switch = np.where((scene.voice > 0) & ~scene.is_filler, SWITCH, SWITCH_IN_PAUSE)
    return Evidence(scores, quiet, switch, scene.voice, *band(heard, words.families))
