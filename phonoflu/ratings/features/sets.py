"""The feature sets, by name."""

from phonoflu.measures.catalog import MEASURES
from phonoflu.ratings.features.base import FeatureSet
from phonoflu.ratings.features.spectral import MFCCS, mfcc_set, spectral_set
from phonoflu.ratings.scorer.features import ENCODER
from phonoflu.support.errors import unknown

NO_SET = "none"
_FONTAN = (
    "segment_rate",
    "sd_segment_s",
    "sd_f1_slope",
    "fontan_speech_percent",
    "mean_fontan_pause_s",
    "sd_fontan_pause_s",
)
_KONDO = ("pseudo_syllable_rate", "sd_pseudo_syllable_s", "silent_breaks_per_word", "kondo_speech_percent")
_FILLED_PAUSES = ("filled_pauses_per_s_phonation", "filled_pause_share_of_phonation")

STAND_INS = {"silent_breaks_per_word": "silent_breaks_per_s"}
"""What a paper's set uses where a measure is undefined throughout: without the text, there is no count of words."""

PAPERS_SETS = {
    "fontan2018": FeatureSet("fontan2018", "stepwise", "ordinal", _FONTAN),
    "kondo2020": FeatureSet("kondo2020", "stepwise", "ordinal", _KONDO),
    "dejong2021": FeatureSet("dejong2021", "linear", "ordinal", ("speech_rate", *_FILLED_PAUSES)),
    "dejong2021-fillers": FeatureSet("dejong2021-fillers", "linear", "ordinal", _FILLED_PAUSES),
}


def feature_set(name: str, mfccs: int = MFCCS) -> FeatureSet:
    """`measures` leaves out what needs the text, and counts and durations, which only say how long a recording is."""
    rates = tuple(measure.name for measure in MEASURES.values() if not (measure.raw or measure.name in STAND_INS))
    sets = [
        FeatureSet("measures", "stepwise", "ordinal", rates),
        *PAPERS_SETS.values(),
        mfcc_set(mfccs),
        spectral_set(),
        ENCODER,
        FeatureSet(NO_SET, "linear", "ordinal"),
    ]
    for each in sets:
        if each.name == name:
            return each
    raise unknown("feature set", name, [each.name for each in sets])
