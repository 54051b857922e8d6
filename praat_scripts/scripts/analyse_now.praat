# One press: the selection, with the default preset.

runScript: "analyse_selection.praat", "default", "en", "", ""
