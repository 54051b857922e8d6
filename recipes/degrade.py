"""What rooms, microphones and codecs do to speech at 16 kHz. Nothing here moves a sound in time."""

import io

import numpy as np
from scipy import fft, signal

from phonoflu.acoustics.audio import RATE
from phonoflu.networks.encoder_input import SPEECH_RMS, speech_gain

_CONTAINERS = {"libmp3lame": "mp3", "libopus": "ogg"}
_MP3_DELAY = 1105  # samples; how many of them FFmpeg skips depends on its version


def coloured_noise(length: int, slope: float, rng: np.random.Generator) -> np.ndarray:
    """Noise of unit power whose power falls as frequency ** -slope above 50 Hz: 0 is white, 1 pink, 2 brown."""
    size = fft.next_fast_len(length, real=True)
    spectrum = fft.rfft(rng.standard_normal(size)) * np.maximum(fft.rfftfreq(size, 1 / RATE), 50) ** (-slope / 2)
    noise = fft.irfft(spectrum, size)[:length]
    return noise / noise.std()


def add_noise(samples: np.ndarray, noise: np.ndarray, snr_db: float) -> np.ndarray:
    """`noise`, repeated as needed, `snr_db` below the level of the speech (not of speech and pauses together)."""
    level = SPEECH_RMS / speech_gain([samples])
    return samples + np.resize(noise, len(samples)) * (level / noise.std() * 10 ** (-snr_db / 20))


def reverberate(samples: np.ndarray, seconds: float, direct_db: float, rng: np.random.Generator) -> np.ndarray:
    """A room whose sound dies by 60 dB in `seconds`, and lies `direct_db` below the direct sound."""
    length = int(seconds * RATE)
    response = coloured_noise(length, 0.5, rng) * np.logspace(0, -3, length)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.oaconvolve(samples, response)[: len(samples)]


def telephone(samples: np.ndarray) -> np.ndarray:
    """The band from 300 to 3400 Hz."""
    return signal.sosfiltfilt(signal.butter(6, [300, 3400], "bandpass", fs=RATE, output="sos"), samples)


def equalise(samples: np.ndarray, spread_db: float, rng: np.random.Generator) -> np.ndarray:
    """Another microphone: a random gain in each octave."""
    hertz = [0, 125, 250, 500, 1000, 2000, 4000, RATE / 2]
    taps = signal.firwin2(129, hertz, 10 ** (rng.normal(0, spread_db, len(hertz)) / 20), fs=RATE)
    return signal.oaconvolve(samples, taps, "same")


def drifting(samples: np.ndarray, depth_db: float, rng: np.random.Generator) -> np.ndarray:
    """A speaker who moves: the level glides between 0 and `-depth_db`, turning every 1 to 8 s."""
    turns = np.append(0, rng.uniform(1, 8, 1 + len(samples) // RATE).cumsum()) * RATE
    decibels = np.interp(np.arange(len(samples)), turns, -depth_db * rng.beta(0.5, 0.5, len(turns)))
    return samples * 10 ** (decibels / 20)


def whispered(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise with the speech's formants and level, and little below the first formant."""
    frames = signal.ShortTimeFFT(signal.windows.hann(400, sym=False), 100, RATE, mfft=512)
    correlation = fft.irfft(np.abs(frames.stft(samples)) ** 2, axis=0)
    lags = np.minimum(np.arange(512), np.arange(512, 0, -1))[:, None]  # those of a pitch period hold the harmonics
    envelope = np.abs(fft.rfft(correlation * np.exp(-0.5 * (lags / rng.uniform(16, 28)) ** 2), axis=0)) ** 0.5
    tilt = 1 / np.hypot(1, (rng.uniform(300, 900) / np.maximum(frames.f, 1)) ** 2)
    noise = frames.stft(rng.standard_normal(len(samples)))
    whisper = frames.istft(noise * envelope * tilt[:, None], k1=len(samples))
    return whisper * (samples.std() / whisper.std())


def through_codec(samples: np.ndarray, codec: str, bit_rate: int) -> np.ndarray:
    """Encoded by "libmp3lame" or "libopus", and decoded again."""
    import av

    scale = 2 * np.abs(samples).max() or 1.0
    frame = av.AudioFrame.from_ndarray((samples / scale).astype(np.float32)[None], "flt", "mono")
    frame.sample_rate, frame.pts, file = RATE, 0, io.BytesIO()
    with av.open(file, "w", _CONTAINERS[codec]) as container:
        stream = container.add_stream(codec, RATE, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(io.BytesIO(file.getvalue()), "r") as source:
        frames = list(source.decode(audio=0))
    blocks = [part.to_ndarray()[0] for old in (*frames, None) for part in resampler.resample(old)]
    lead = _MP3_DELAY - round((frames[0].time or 0) * RATE) if codec == "libmp3lame" else 0
    return np.concatenate([*blocks, np.zeros(RATE, np.float32)])[lead : lead + len(samples)] * scale


def random_channel(samples: np.ndarray, rng: np.random.Generator, babble: np.ndarray | None = None) -> np.ndarray:
    """The speech as some other room and device might have recorded it. `babble` is talk to put in the background."""
    if rng.random() < 0.35:
        samples = reverberate(samples, rng.uniform(0.15, 0.8), rng.uniform(0, 15), rng)
    if babble is not None and rng.random() < 0.2:
        samples = add_noise(samples, np.roll(babble, rng.integers(len(babble))), rng.uniform(12, 30))
    if rng.random() < 0.15:
        hum = signal.sawtooth(2 * np.pi * rng.uniform(50, 250) * np.arange(len(samples)) / RATE, rng.random())
        samples = add_noise(samples, hum, rng.uniform(15, 40))
    samples = add_noise(samples, coloured_noise(len(samples), rng.uniform(0, 2), rng), rng.triangular(5, 30, 65))
    samples = equalise(samples, 4, rng)
    if rng.random() < 0.15:
        samples = telephone(samples)
    if rng.random() < 0.15:
        samples = through_codec(samples, "libmp3lame", int(rng.choice([16_000, 24_000, 32_000])))
    return samples.astype(np.float32)
