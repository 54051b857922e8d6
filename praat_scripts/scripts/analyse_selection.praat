# Analyses the selected Sound, with the tiers of a selected TextGrid. Leaves a new TextGrid and a Table of measures.

form Analyse fluency
    optionmenu Preset: 1
        option default
        option dejong2021
        option fontan2018
        option kondo2020
    optionmenu Language: 1
        option en
        option nl
    comment Settings, separated by semicolons, such as: phrases.min_pause=0.3
    sentence Settings
    comment The name or file of a model, such as: english-l2
    sentence Model
endform

sound = selected ("Sound")
name$ = selected$ ("Sound")
@request: "selection", name$, preset$, language$, settings$, model$, ""
@take: "Table", name$ + "_fluency"
@take: "TextGrid", name$ + "_fluency"
@showMessage
plusObject: sound
# Without a screen there is no editor.
nocheck View & Edit

include ../procedures/phonoflu.proc
