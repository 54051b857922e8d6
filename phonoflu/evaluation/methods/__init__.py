"""The regressors and classifiers that can be fitted to ratings."""
