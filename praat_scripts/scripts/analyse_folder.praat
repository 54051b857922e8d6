# Analyses a folder of recordings into an output folder. Leaves the measures as a Table.

form Analyse a folder
    comment Leave a folder empty to pick it in a window.
    sentence Recordings_folder
    sentence Output_folder
    comment An output folder remembers these. A new one has: default, en.
    optionmenu Preset: 1
        option as before
        option default
        option dejong2021
        option fontan2018
        option kondo2020
    optionmenu Language: 1
        option as before
        option en
        option nl
    comment Settings, separated by semicolons, such as: phrases.min_pause=0.3
    sentence Settings
    comment A model, such as: english-l2. Empty is as before; or type: none
    sentence Model
endform

@chosenFolder: recordings_folder$, "Choose the folder of recordings"
recordings$ = chosenFolder.path$
@chosenFolder: output_folder$, "Choose an output folder, apart from the recordings"
writeInfoLine: "phonoflu is analysing ", recordings$, ". Praat waits until it is done."
selectObject ()
@request: "folder", recordings$, chosenFolder.path$, preset$, language$, settings$, model$
@take: "Table", "measures"
@showMessage

include ../procedures/phonoflu.proc
