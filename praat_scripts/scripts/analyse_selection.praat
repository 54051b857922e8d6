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
given = if numberOfSelected ("TextGrid") then selected ("TextGrid") else 0 fi
@newStem

# A sound file starts at 0 s, and cannot hold amplitudes above 1.
selectObject: sound
start = Get start time
peak = Get absolute extremum: 0, 0, "none"
copy = Copy: "copy"
if peak > 1
    Scale peak: 0.99
endif
nowarn Save as 32-bit WAV file: stem$ + ".wav"
removeObject: copy
if given
    selectObject: given
    copy = Copy: "copy"
    Shift times by: -start
    Save as text file: stem$ + ".TextGrid"
    removeObject: copy
endif

selectObject: sound
@request: "selection", name$, preset$, language$, settings$, model$, ""
Read from file: stem$ + ".Table"
Rename: name$ + "_fluency"
grid = Read from file: stem$ + ".TextGrid"
Rename: name$ + "_fluency"
Shift times by: start
@deleteFiles
@showMessage
selectObject: sound, grid
# Without a screen there is no editor.
nocheck View & Edit

include ../procedures/phonoflu.proc
