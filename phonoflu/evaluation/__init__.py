"""The one evaluation core: splits, metrics, their uncertainty, savable predictors and plots."""
