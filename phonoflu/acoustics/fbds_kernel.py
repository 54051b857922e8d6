"""The compiled loops of FBDS. Importing this module loads numba.

A scan grows a long-term autoregressive model from its origin, slides a short-term one along, and sums their divergence
until the Page-Hinkley test raises an alarm. It advances a block at a time: all but a few running sums are then
independent from sample to sample, which lets the compiler use vector instructions. `k` counts a scan's samples from 1.
"""

import numpy as np

from phonoflu.acoustics.compiling import compiled

BLOCK = 128
AT_A_TIME = 1 << 23
BACKWARD_FROM = 5
"""The backward pass runs on segments longer than this many short windows."""
BACKWARD_MARGIN = 1.5
"""A backward boundary lies more than this many short windows after the segment's start."""
BACKWARD_STOP = 10
"""The backward pass leaves this many samples at the segment's start unread."""
MAX_REREADING = 20
"""The backward pass is skipped while the scans have read each sample this often on average (speech needs 2.5).

A backward boundary sends the forward scan over the rest of its segment again, which could otherwise take time that is
quadratic in the segment's length.
"""


@compiled
def _load(out: np.ndarray, x: np.ndarray, mean: float, origin: int, step: int, k: int, length: int) -> None:
    """Fill `out` with the scan's samples from `k` on; those that it does not have are 0."""
    if k >= 1 and k + len(out) <= length:
        source = x[origin + k :] if step > 0 else x[origin - k - len(out) + 1 :]
        if step > 0:
            for i in range(len(out)):
                out[i] = source[i] - mean
        else:
            for i in range(len(out)):
                out[i] = source[np.uint64(len(out) - 1 - i)] - mean
    else:
        for i in range(len(out)):
            out[i] = x[origin + step * (k + i)] - mean if 1 <= k + i <= length else 0.0


@compiled
def _long_term(samples: np.ndarray, k: int, floor: float, state: np.ndarray, work: np.ndarray) -> None:
    """Burg's lattice with growing memory. Leaves the innovation in `work[0]` and its variance in `work[1]`."""
    forward, variance, backward, delayed, cross, power = work[0], work[1], work[2], work[3], work[4], work[5]
    order = len(state) - 1
    for i in range(BLOCK):
        forward[i] = backward[i] = samples[i]
    for stage in range(1, order + 1):
        c, d, before = state[stage, 0], state[stage, 1], state[stage, 2]
        for i in range(BLOCK):
            f, b = forward[i], backward[i]
            c += f * before
            d += f * f + b * b
            cross[i], power[i], delayed[i] = c, d, before
            before = b
        state[stage, 0], state[stage, 1], state[stage, 2] = c, d, before
        for i in range(BLOCK):
            terms = float(k + i - stage)
            reflection = 2 * cross[i] * (terms + 1) / (terms * (power[i] + 2 * floor * (terms + 1)))
            backward[i] = delayed[i] - reflection * forward[i]
            forward[i] -= reflection * delayed[i]
        for i in range(stage + 1 - k):
            forward[i] = backward[i] = 0.0
    total = state[0, 0]
    for i in range(BLOCK):
        total += forward[i] * forward[i]
        variance[i] = total
    state[0, 0] = total
    for i in range(BLOCK):
        variance[i] = variance[i] / (k + i - order) + floor


@compiled
def _slide(entering: np.ndarray, leaving: np.ndarray, sums: np.ndarray, lags: np.ndarray) -> None:
    """The short window's autocorrelation at each sample, a row of `lags` for each lag."""
    order = len(sums) - 1
    newest = entering[order:]
    for lag in range(order + 1):
        row, total, earlier, later = lags[lag], sums[lag], entering[order - lag :], leaving[lag:]
        for i in range(BLOCK):
            total += newest[i] * earlier[i] - leaving[i] * later[i]
            row[i] = total
        sums[lag] = total


@compiled
def _short_term(entering: np.ndarray, lags: np.ndarray, floor: float, filters: np.ndarray, work: np.ndarray) -> None:
    """Levinson's recursion at each sample. Leaves the innovation in `work[2]` and the residual energy in `work[3]`."""
    innovation, energy, reflection = work[2], work[3], work[4]
    order = len(lags) - 1
    for i in range(BLOCK):
        energy[i] = max(lags[0, i], 0.0) + floor
    for m in range(1, order + 1):
        old, new = filters[(m - 1) % 2], filters[m % 2]
        for i in range(BLOCK):
            reflection[i] = lags[m, i]
        for j in range(1, m):
            for i in range(BLOCK):
                reflection[i] += old[j, i] * lags[m - j, i]
        for i in range(BLOCK):
            new[m, i] = -reflection[i] / energy[i]
            energy[i] = max(energy[i] * (1 - new[m, i] * new[m, i]), floor)
        for j in range(1, m):
            for i in range(BLOCK):
                new[j, i] = old[j, i] + new[m, i] * old[m - j, i]
    newest = entering[order:]
    for i in range(BLOCK):
        innovation[i] = newest[i]
    for j in range(1, order + 1):
        weights, earlier = filters[order % 2, j], entering[order - j :]
        for i in range(BLOCK):
            innovation[i] += weights[i] * earlier[i]


@compiled
def _scan(
    signal: tuple[np.ndarray, float, float],
    test: tuple[int, float, float],
    origin: int,
    step: int,
    length: int,
    window: int,
) -> tuple[int, int]:
    """Read up to `length` samples after (`step` 1) or before (-1) `origin`.

    Returns the `k` of the change, or 0 without an alarm, and the number of samples read.
    """
    (x, mean, floor), (order, drift, threshold) = signal, test
    entering, leaving, sums = np.zeros(BLOCK + order), np.zeros(BLOCK + order), np.zeros(order + 1)
    lattice, lags, work = np.zeros((order + 1, 3)), np.zeros((order + 1, BLOCK)), np.zeros((6, BLOCK))
    filters = np.zeros((2, order + 1, BLOCK))
    e0, v0, e1, energy, increment = work[0], work[1], work[2], work[3], work[4]
    total, highest, change = 0.0, 0.0, window
    for k in range(1, length + 1, BLOCK):
        _load(entering, x, mean, origin, step, k - order, length)
        _load(leaving, x, mean, origin, step, k - window, length)
        _long_term(entering[order:], k, floor, lattice, work)
        _slide(entering, leaving, sums, lags)
        if k + BLOCK <= window:
            continue
        _short_term(entering, lags, (window - 1) * floor, filters, work)
        for i in range(BLOCK):
            against_short = (2 * e0[i] * e1[i] - e0[i] * e0[i] - v0[i]) * (window - 1) / energy[i]
            increment[i] = 0.5 * (against_short - e0[i] * e0[i] / v0[i] + 1) + drift
        for i in range(max(window - k, 0), min(BLOCK, length + 1 - k)):
            total += increment[i]
            change = k + i if total >= highest else change
            highest = max(highest, total)
            if highest - total >= threshold:
                return change, k + i
    return 0, length


@compiled
def mark_boundaries(
    signal: tuple[np.ndarray, float, float],
    test: tuple[int, float, float],
    window: int,
    backward_window: int,
    out: np.ndarray,
    progress: np.ndarray,
) -> bool:
    """Write the index of each segment's last sample to `out`, for about `AT_A_TIME` samples. True at the end.

    `signal` is (samples, their mean, the floor of all variances), and `test` is (order, drift, threshold).
    `progress` keeps the number of boundaries, the last of them, and the samples read, from one call to the next.
    """
    last = len(signal[0]) - 1
    # Not literals, for each of which numba would compile the scan again.
    forward, backward, (count, start, read) = np.int64(1), np.int64(-1), progress
    until = start + AT_A_TIME
    while start < until:
        change, cost = _scan(signal, test, start, forward, last - start, window)
        read += cost
        end = start + change if change else last
        size, back = end - start, 0
        while size > BACKWARD_FROM * window and read <= MAX_REREADING * end:
            change, cost = _scan(signal, test, end + 1 - back, backward, size - BACKWARD_STOP - back, backward_window)
            read += cost
            if not change or size - back - change <= int(BACKWARD_MARGIN * window):
                break
            back += change
        start = np.int64(end - back + 1 if back else end)
        if start + window > last:
            return True
        out[count] = start
        count += 1
        progress[0], progress[1], progress[2] = count, start, read
    return False
