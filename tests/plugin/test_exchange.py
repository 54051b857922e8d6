"""phonoflu's side of the exchange, which needs no Praat but the one in parselmouth."""

import shutil
import subprocess
import sys

import parselmouth
from parselmouth.praat import call


def test_a_request_is_answered_without_a_word_on_the_console(data, tmp_path):
    stem, name = tmp_path / "Zoë's request", 'a "b" ə 😀'
    request = call("Create Table with column names", "request", 1, "action 1 2 3 4 5 6")
    for column, text in {"action": "selection", "1": name, "2": "dejong2021", "3": "en"}.items():
        call(request, "Set string value", 1, column, text)
    request.save_as_binary_file(f"{stem}.request")
    shutil.copy(data / "audio/clean.wav", f"{stem}.wav")
    done = subprocess.run([sys.executable, "-m", "phonoflu.plugin", stem], capture_output=True, text=True, check=True)
    assert done.stdout + done.stderr == ""
    reply, table = (parselmouth.read(f"{stem}.{suffix}") for suffix in ("reply", "reply.Table"))
    assert call(reply, "Get value", call(reply, "Search column", "key", "error"), "value") == ""
    assert [call(table, "Get value", 1, column) for column in ("id", "status")] == [name, "ok"]
