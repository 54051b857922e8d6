import base64
import os

import numpy as np
import pytest

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.overview import overview
from phonoflu.study.ledger import NAME, open_ledger
from phonoflu.study.parallel import parallel_map
from phonoflu.support.errors import PhonofluError


@pytest.mark.parametrize("seconds", [4, 200])
def test_the_overview_shows_a_burst_where_it_is_and_its_level_above_the_noise(seconds):
    signal = np.random.default_rng(0).normal(0, 0.01, seconds * RATE)
    signal[len(signal) // 2 : 3 * len(signal) // 4] *= 10
    signal[: len(signal) // 4] = 0  # digital silence is not the noise floor
    found = overview(Audio.from_samples(signal))
    loud = np.flatnonzero(np.frombuffer(base64.b64decode(found["envelope"]), np.uint8) > 80) * found["step"]
    assert (loud[0], loud[-1]) == pytest.approx((seconds / 2, 3 * seconds / 4), abs=0.05)
    assert found["snr_db"] == pytest.approx(20, abs=2)


def test_the_ledger_removes_only_its_own_unchanged_files_and_trusts_none_when_damaged(tmp_path):
    with open_ledger(tmp_path) as ledger:
        for name in ("stale", "edited", "spared", "current"):
            ledger.write(name, "first")
    for name in ("edited", "theirs"):
        (tmp_path / name).write_text("a person's")
    with open_ledger(tmp_path) as ledger:
        ledger.write("current", "second")
        ledger.remove_others(spared=["spared"])
    assert {path.name for path in tmp_path.iterdir()} == {NAME, "edited", "theirs", "spared", "current"}
    (tmp_path / NAME).write_text("[")
    with open_ledger(tmp_path) as ledger:
        ledger.write("current", "third")
    assert (tmp_path / "current").read_text() == "second"


def test_workers_keep_the_order_and_a_crash_is_an_error_in_words():
    found = list(parallel_map(lambda k: (k, os.getpid()), range(100), jobs=2))
    assert [k for k, _ in found] == list(range(100))
    assert os.getpid() not in {process for _, process in found}
    with pytest.raises(PhonofluError, match="--jobs 1"):
        list(parallel_map(os._exit, [1] * 10, jobs=2))
