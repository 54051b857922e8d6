"""Music to train on: recorded pieces, and random notes played by FluidSynth on every General MIDI instrument.

It needs Debian's packages asterisk-moh-opsound-wav, fluidsynth and fluid-soundfont-gm.
"""

import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.support.errors import UnavailableError

RECORDED = Path("/usr/share/asterisk/moh")
HELD_OUT = RECORDED / "macroform-robot_dity.wav"  # for the benchmark
SOUND_FONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
PLAYING, RINGING = 5, 1  # seconds of a piece: notes start in the first, and die away in the second
PROGRAMS = (*range(120), *range(16), *[0, 0, 1, 4, 24, 25] * 3)
"""The instruments that lead: all but the sound effects, with pianos, bells and guitars more often."""
DRUMS = 9  # their channel
_TICKS = 200  # in a second: 100 to a quarter note, at MIDI's default tempo


def music(rng: np.random.Generator) -> list[np.ndarray]:
    """Pieces of some seconds."""
    if not (files := sorted(RECORDED.glob("*.wav"))) or not SOUND_FONT.is_file():
        raise UnavailableError("Install asterisk-moh-opsound-wav, fluidsynth and fluid-soundfont-gm, and try again.")
    recorded = [
        part for file in files if file != HELD_OUT for part in np.array_split(Audio.from_file(file).samples, 16)
    ]
    return [piece for piece in (*recorded, *_played(rng)) if piece.std() > 1e-4]


def _played(rng: np.random.Generator) -> list[np.ndarray]:
    events = [
        (number * (PLAYING + RINGING) + time, message)
        for number, program in enumerate(PROGRAMS)
        for time, message in _piece(program, rng)
    ]
    with tempfile.TemporaryDirectory() as folder:
        notes, sound = Path(folder, "notes.mid"), Path(folder, "sound.wav")
        notes.write_bytes(_midi_file(events))
        subprocess.run(["fluidsynth", "-niq", "-r", str(RATE), "-F", sound, SOUND_FONT, notes], check=True)
        samples = Audio.from_file(sound).samples
    length = (PLAYING + RINGING) * RATE
    return [samples[number * length :][:length] for number in range(len(PROGRAMS))]


def _piece(program: int, rng: np.random.Generator) -> list[tuple[float, tuple[int, ...]]]:
    """Seconds and MIDI messages: a tune or chords in one key, at times with a second instrument and drums."""
    scale = (rng.integers(12) + np.add.outer(12 * np.arange(2, 8), [0, 2, 4, 5, 7, 9, 11])).ravel()
    beat = rng.uniform(0.12, 0.45)
    players = {0: program, 1: int(rng.integers(104)), DRUMS: 0}
    events: list[tuple[float, tuple[int, ...]]] = []
    for channel in [0] + [channel for channel in (1, DRUMS) if rng.random() < 0.3]:
        events += [(0, (0xC0 + channel, players[channel])), (PLAYING + RINGING - 0.02, (0xB0 + channel, 120, 0))]
        time, degree, chord = 0.0, rng.integers(10, 28), range(0, 2 * rng.choice([1, 1, 2, 3]), 2)
        while (length := beat * rng.choice([1, 1, 2, 2, 4])) + time < PLAYING:
            degree = np.clip(degree + rng.integers(-3, 4), 5, 34)
            for note in [rng.choice([36, 38, 42, 46])] if channel == DRUMS else scale[degree + np.array(chord)]:
                events.append((time, (0x90 + channel, note, int(rng.integers(55, 115)))))
                events.append((time + length * rng.uniform(0.6, 0.99), (0x80 + channel, note, 0)))
            time += length
    return events


def _midi_file(events: list[tuple[float, tuple[int, ...]]]) -> bytes:
    track, before = b"", 0
    for time, message in sorted(events, key=lambda event: event[0]):
        wait, before = round(time * _TICKS) - before, round(time * _TICKS)
        track += bytes([0x80 | wait >> 7, wait & 0x7F, *message])
    track += b"\x00\xff\x2f\x00"
    return b"MThd" + struct.pack(">IHHH", 6, 0, 1, _TICKS // 2) + b"MTrk" + struct.pack(">I", len(track)) + track
