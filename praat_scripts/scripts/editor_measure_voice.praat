# For the TextGrid editor's File menu. The editor's TextGrid need not be the selected one; its number starts the title.

info$ = Editor info
start = Get start of selection
end = Get end of selection
endeditor
@measureVoice: extractNumber (info$, "Editor name:"), (start + end) / 2

include ../procedures/phonoflu.proc
include ../procedures/checking.proc
