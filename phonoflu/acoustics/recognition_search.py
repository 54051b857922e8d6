"""The search for the text of a window: a beam search that knows where the speech is.

Whisper's attention tells which sound each token stands for. A text pays for the speech that it has passed over, so it
neither skips sentences nor ends early, and for listening to the same sound again, so it does not loop.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phonoflu.networks.encoder import FRAME
from phonoflu.networks.recogniser import MAX_TOKENS, Hearing

BEAMS = 3
MARGIN = 8.0  # nats behind the best text, at which another is given up
SKIP_COST = 6.0  # nats for a second of speech without words
STAY_COST = 1.0  # nats for a token whose attention is no further than `STAY` tokens before
STAY = 8
STRIDE = 30  # frames of speech that the attention may move on from one token to the next
SLACK = 15  # frames that are added to those at the end
_FOCUS = np.hanning(15)


class Text(NamedTuple):
    """Tokens with their log probabilities, and the attention to each frame of the window with which each was written.

    `places` has the focus of that attention, counting the frames of speech alone.
    """

    score: float = 0.0
    tokens: tuple[int, ...] = ()
    chances: tuple[float, ...] = ()
    attention: tuple[np.ndarray, ...] = ()
    places: tuple[int, ...] = ()

    @property
    def reached(self) -> int:
        return max(self.places, default=0)


def search(hearing: Hearing, opening: tuple[int, ...], end: int, barred: np.ndarray, speech: np.ndarray) -> Text | None:
    """The best text for a window whose `speech` is in these frames. None if it is longer than Whisper can write."""
    going, best = [Text()], Text(-np.inf)
    while going:
        if len(opening) + len(going[0].tokens) > MAX_TOKENS:
            return None
        logits, attention = hearing.after([opening + text.tokens for text in going])
        logits = logits[:, : end + 1]
        logits[:, barred] = -np.inf
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        longer = []
        for text, chances, heads in zip(going, logits, attention, strict=True):
            left = max(len(speech) - text.reached - STRIDE - SLACK, 0)
            if (score := text.score + chances[end] - SKIP_COST * FRAME * left) > best.score:
                best = text._replace(score=score)
            longer += _continuations(text, chances[:end], heads.mean(axis=0), speech)
        longer.sort(key=lambda text: -text.score)
        going = [text for text in longer[:BEAMS] if text.score > max(best.score, longer[0].score - MARGIN)]
    return best


def _continuations(text: Text, chances: np.ndarray, attention: np.ndarray, speech: np.ndarray) -> Iterator[Text]:
    place = focus(attention[speech])
    stays = len(text.places) >= STAY and place <= text.places[-STAY]
    cost = SKIP_COST * FRAME * max(place - text.reached - STRIDE, 0) + STAY_COST * stays
    for token in np.argpartition(-chances, BEAMS)[:BEAMS]:
        chance = float(chances[token])
        yield Text(
            text.score + chance - cost,
            (*text.tokens, int(token)),
            (*text.chances, chance),
            (*text.attention, attention),
            (*text.places, place),
        )


def focus(attention: np.ndarray) -> int:
    """The frame around which most of the attention lies."""
    return int(np.convolve(attention, _FOCUS)[len(_FOCUS) // 2 :][: len(attention)].argmax())
