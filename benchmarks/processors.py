"""How far results depend on the processor: this one against itself held to AVX2, on the Serbian clips."""

import json
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import corpus, held_to_avx2, print_markdown
from benchmarks.fillers import counted
from phonoflu.acoustics.audio import Audio
from phonoflu.agreement.matching import Counts, match_overlap
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.networks import encoder
from phonoflu.networks.runtime import open_session
from phonoflu.pipeline.graph import analyze_audio

ENCODERS = ("8 bits, as shipped", "floats")


def results(kind: str) -> list[dict[str, Any]]:
    exact = open_session(encoder.WHISPER_TINY.build(int8=False))
    with patch.object(encoder, "session", lambda *_: exact) if kind == "floats" else nullcontext():
        clips = (Audio.from_file(clip.audio) for clip in corpus("parlaspeech", language="sr"))
        return [
            measures | {"found": tier.labelled, "weighed": tier.candidates}
            for tiers, measures in (analyze_audio(clip, stages=["nuclei", "filled_pauses"]) for clip in clips)
            if isinstance(tier := tiers["filled_pauses"], IntervalTier)
        ]


def confidence_changes(one: dict[str, Any], other: dict[str, Any]) -> list[float]:
    these, those = ([Interval(*each[:2]) for each in clip["weighed"]] for clip in (one, other))
    return [abs(one["weighed"][a][2] - other["weighed"][b][2]) for a, b in match_overlap(these, those)]


def row(kind: str, environment: dict[str, str]) -> list[object]:
    call = [sys.executable, "-m", "benchmarks.processors", kind]
    both = results(kind), json.loads(subprocess.check_output(call, env=environment))
    found = [[[Interval(*each) for each in clip["found"]] for clip in clips] for clips in both]
    apart = sum(len(one) + len(other) - 2 * len(match_overlap(one, other)) for one, other in zip(*found, strict=True))
    f1 = (Counts.pooled(map(counted, corpus("parlaspeech", language="sr"), each)).f1 for each in found)
    others = (
        f"{sum(abs(one[name] - other[name]) for one, other in zip(*both, strict=True)):g} "
        f"of {sum(one[name] for one in both[0]):g}"
        for name in ("n_syllables", "n_silent_pauses")
    )
    changes = np.concatenate(list(map(confidence_changes, *both)))
    confidence = f"{changes.mean():.4f} ({changes.max():.4f})"
    return [kind, confidence, f"{apart} of {sum(map(len, found[0]))}", " and ".join(f"{x:.3f}" for x in f1), *others]


def main() -> None:
    if sys.argv[1:]:
        return print(json.dumps(results(sys.argv[1])))
    with tempfile.TemporaryDirectory() as scratch:
        environment = held_to_avx2(Path(scratch))
        header = ["Encoder in", "Confidence", "Filled pauses that differ", "Their F1", "Syllables", "Silent pauses"]
        print_markdown(header, (row(kind, environment) for kind in ENCODERS))


if __name__ == "__main__":
    main()
