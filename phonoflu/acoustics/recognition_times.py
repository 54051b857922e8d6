"""From the attention with which words were written to their frames. No word reaches over a pause or a filler."""

import numpy as np

SHORTEST = 2  # frames of a word
IDLE = 0.018  # the attention to a frame below which it rather belongs to no word
FLOOR = 1e-3  # a word's least share of a frame
DROP_COST = 25.0  # nats for leaving out a word, which thus happens only if there is no room for it
GAP = 30  # frames without a word that are shared out among its neighbours


def place_words(attention: np.ndarray, pieces: np.ndarray) -> list[tuple[int, int] | None]:
    """Each word's first frame and the one after its last, or None. `attention` is words x frames.

    `pieces` numbers, for each frame, the unbroken stretch of speech that it lies in.
    """
    words, frames = attention.shape
    total = attention.sum(axis=0) + IDLE
    idle = np.concatenate([[0], np.cumsum(np.log(IDLE / total + FLOOR))])
    starts: list[int] = np.flatnonzero(np.diff(pieces, prepend=-1)).tolist()
    stretches = list(zip(starts, [*starts[1:], frames], strict=True))
    # `best[k, f]` scores the first k words in the first f frames, against those frames without any word.
    best = np.zeros((words + 1, frames + 1))
    gains = np.pad(np.cumsum(np.log(attention / total + FLOOR), axis=1), [(0, 0), (1, 0)]) - idle
    ending = np.full((words, frames + 1), -np.inf)
    for word, gain in enumerate(gains):
        for first, last in stretches:
            if last - first >= SHORTEST:
                before = np.maximum.accumulate((best[word] - gain)[first : last + 1 - SHORTEST])
                ending[word, first + SHORTEST : last + 1] = before + gain[first + SHORTEST : last + 1]
        best[word + 1] = np.maximum(np.maximum.accumulate(ending[word]), best[word] - DROP_COST)
    spans: list[tuple[int, int] | None] = [None] * words
    reached = frames
    for word in reversed(range(words)):
        stop = int(ending[word, : reached + 1].argmax())
        if ending[word, stop] >= best[word + 1, reached]:
            first = int(np.searchsorted(pieces, pieces[stop - 1]))
            reached = first + int((best[word] - gains[word])[first : stop + 1 - SHORTEST].argmax())
            spans[word] = reached, stop
    return _closed(spans, pieces)


def _closed(spans: list[tuple[int, int] | None], pieces: np.ndarray) -> list[tuple[int, int] | None]:
    """Attention is on a word's beginning, so a word lasts until the next, or to the edge of its stretch of speech."""
    placed = [(number, span) for number, span in enumerate(spans) if span]
    closed, reached = spans.copy(), 0
    for at, (number, (start, stop)) in enumerate(placed):
        first, last = (int(np.searchsorted(pieces, pieces[start], side)) for side in ("left", "right"))
        first, last = max(first, reached), min(last, placed[at + 1][1][0] if at + 1 < len(placed) else last)
        reached = last if last - stop <= GAP else stop + GAP // 3
        closed[number] = first if start - first <= GAP else start, reached
    return closed
