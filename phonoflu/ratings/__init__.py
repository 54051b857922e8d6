"""From measures and acoustic features to the ratings that listeners give."""
