# For the TextGrid editor's File menu. The editor's TextGrid need not be the selected one.

info$ = TextGrid info
endeditor
@finish: extractNumber (info$, "Object id:"), "skip"

include ../procedures/phonoflu.proc
include ../procedures/checking.proc
