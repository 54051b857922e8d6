"""Text as phonemes, by the eSpeak that is part of Praat.

It runs in a process of its own, this file as a script, because some words crash it or keep it busy for ever. Such a
word gets no phonemes.
"""

import atexit
import faulthandler
import json
import subprocess
import sys
from contextlib import suppress
from functools import cache, lru_cache
from threading import Lock

PATIENCE_S = 5  # a word takes about 2 ms
_ONE_AT_A_TIME = Lock()


@lru_cache(maxsize=50_000)
def phonemes(text: str, voice: str) -> tuple[str, ...]:
    """In IPA, without stress. `voice` is Praat's name of a language."""
    with _ONE_AT_A_TIME:
        process = _process()
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(f"{json.dumps([text, voice])}\n".encode())
            return tuple(json.loads(process.stdout.readline()))
        except (OSError, ValueError):
            _stop()
            return ()
        except BaseException:  # after Ctrl-C, the answer would go to the next question
            _stop()
            raise


@cache
def _process() -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    process = subprocess.Popen([sys.executable, "-P", __file__], 0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    assert process.stdout
    if not process.stdout.readline():
        from phonoflu.support.errors import UnavailableError  # here, because the script does without the package

        process.communicate()
        raise UnavailableError(f"The transcript cannot be aligned: {sys.executable} did not start Praat's eSpeak.")
    return process


@atexit.register
def _stop() -> None:
    if _process.cache_info().currsize:
        with _process() as process:
            process.kill()
        _process.cache_clear()


def _serve() -> None:
    from parselmouth import PraatError, TextGrid
    from parselmouth.praat import call

    @cache
    def synthesiser(voice: str) -> object:
        made = call("Create SpeechSynthesizer", voice, "Male1")
        call(made, "Speech output settings", 22050, 0.01, 1, 1, 400, "IPA")  # its own rate, and fast: the least work
        return made

    print("ready", flush=True)
    for line in sys.stdin:
        (text, voice), labels = json.loads(line), []
        faulthandler.dump_traceback_later(PATIENCE_S, exit=True)
        with suppress(PraatError):
            grid = next(
                each for each in call(synthesiser(voice), "To Sound", text, "yes") if isinstance(each, TextGrid)
            )
            count = call(grid, "Get number of intervals", 4)
            labels = [call(grid, "Get label of interval", 4, number + 1) for number in range(count)]
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps([label for label in labels if label and not label.startswith("(")]), flush=True)


if __name__ == "__main__":
    _serve()
