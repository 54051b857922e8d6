"""What a method is."""

from collections.abc import Callable

import numpy as np

from phonoflu.evaluation.predictor import Predictor

Fit = Callable[[np.ndarray, np.ndarray, np.ndarray], Predictor]
"""`fit(x, y, groups)`, on training rows only.

`x` is complete and standardised, without constant columns. `y` varies, and holds scores or level codes (0 for the
lowest; a level may be absent). `groups` numbers the speakers, for tuning; there may be only one.
"""
