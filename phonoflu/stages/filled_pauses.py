"""The `filled_pauses` stage: an interval for each "uh", "um" or hesitant "mm"."""

from phonoflu.annotation.tiers import IntervalTier
from phonoflu.stages import fillers_encoder, fillers_glm
from phonoflu.stages.stage import Method, Stage

STAGE = Stage(
    "filled_pauses",
    IntervalTier,
    {
        "encoder": Method(
            fillers_encoder.find_filled_pauses,
            version=4,
            description="Filled pauses were detected by a classifier on the encoder of Whisper-tiny "
            "(Radford et al., 2023), at a confidence of {threshold} or more",
            needs=("phrases",),
            uses=("turns",),
            model_kind="fillers",
        ),
        "glm": Method(
            fillers_glm.find_filled_pauses,
            version=1,
            description="Syllables were classified as filled pauses by a formula on their duration, pitch and formants "
            "(de Jong et al., 2021), so that a hesitation of two syllables counted twice",
            needs=("phrases", "nuclei", "syllables"),
            model_kind="glm",
        ),
    },
    event="filled_pause",
)
