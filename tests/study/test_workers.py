import _thread
import signal
import threading
import time
from types import SimpleNamespace

import pytest

from phonoflu.study import workers
from phonoflu.study.parallel import parallel_map


@pytest.mark.parametrize("runner", ["run_locally", "parallel_map"])
def test_ctrl_c_is_heard_while_a_worker_is_busy(tmp_path, monkeypatch, runner):
    """Like Ctrl-C on Windows, `interrupt_main` does not end a wait for a lock."""
    started, finished = tmp_path / "started", tmp_path / "finished"

    def work(_):
        started.touch()
        time.sleep(60)
        finished.touch()

    def interrupt():
        while not started.exists():
            time.sleep(0.05)
        _thread.interrupt_main()

    monkeypatch.setattr(workers, "run_job", work)
    monkeypatch.setattr(workers, "estimate", lambda _: workers.Cost(0, 0))
    threading.Thread(target=interrupt, daemon=True).start()
    results = (
        workers.run_locally([SimpleNamespace(recogniser_bytes=0)], 1)
        if runner == "run_locally"
        else parallel_map(work, range(8), 2)
    )
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            next(results)
    finally:
        signal.signal(signal.SIGINT, inherited)
    assert not finished.exists()
