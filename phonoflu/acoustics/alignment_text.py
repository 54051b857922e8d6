"""The words of a transcript as chains of states. Costs are natural logarithms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonoflu.acoustics.alignment_evidence import FIRST_STATES
from phonoflu.acoustics.alignment_kernel import NEVER, Text
from phonoflu.acoustics.alignment_network import STEP, THIRDS
from phonoflu.acoustics.alignment_sounds import FAMILY, HESITATION, SILENCE, SPEECH, State, chain
from phonoflu.text.spelling import Spelling

HOP, OTHER_READING, OPEN_READING = 5.0, 1.0, 6.0
"""The costs of a phone without its middle, of any reading but the first, and of one that is not known."""
LASTS_S, LASTS_PER_PHONE_S, HESITATION_S = 0.5, 0.2, 3.0


class Lexicon(NamedTuple):
    """The states that `text` has columns for, and the families of each word's phones."""

    text: Text
    states: list[State]
    families: list[list[int]]


def lexicon(spellings: Sequence[Spelling], when: np.ndarray, voices: int) -> Lexicon:
    columns = {state: column for column, state in enumerate(FIRST_STATES)}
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
