#!/bin/bash
# Runs the demo and the core tests with Python and the libraries as built for Windows, under Wine.
# Needs micromamba, uv, Wine and MinGW (on Debian: wine, wine64 and gcc-mingw-w64-x86-64-win32).
# Arguments go to pytest, in place of the core tests. Delete the folder to have everything installed anew.
set -euo pipefail
cd "$(dirname "$0")/../.."

folder=${PHONOFLU_WINE:-$PWD/build/wine}
python=$folder/python
core=(tests/{annotation,cli,corpus,corrections,exports,pipeline,plugin,study,support,text})
core+=(tests/stages/test_{dejong2021,versions}.py)
left_out=(
    # Wine only pretends to make a symbolic link, and to change the case of a file's name.
    corpus/test_inputs.py::test_a_folder_as_people_have_it
    cli/test_command.py::test_inputs_are_never_written_to
    study/test_recordings.py::test_corrections_follow_a_renamed_recording\[{False,True}-A\]
    # The reference files were made on Linux, and a few times differ in their 16th digit.
    exports/test_exports.py::test_the_2021_files_equal_the_published_scripts_byte_for_byte
    # These take minutes.
    corrections/test_corrections.py::test_no_sequence_of_edits_and_runs_loses_an_edit
    cli/test_command.py::test_any_number_of_jobs
)

export WINEPREFIX=$folder/prefix WINEDEBUG=-all
# Microsoft's own C runtime, which comes with this Python; and no offer to install Mono and Gecko.
export WINEDLLOVERRIDES="ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n,b;mscoree,mshtml="
export WINEPATH="Z:$python/Library/bin" PYTHONPATH="Z:$PWD"
caches=${XDG_CACHE_HOME:-$HOME/.cache} # shared with Linux, which spares a second download
export PHONOFLU_CACHE=Z:${PHONOFLU_CACHE:-$caches/phonoflu} HF_HOME=Z:${HF_HOME:-$caches/huggingface}
unset PHONOFLU_TEST_ALL # there is no Praat or browser for Windows here

if [ ! -e "$folder/ready" ]; then
    # Later versions of Python call functions that Wine 8 lacks.
    micromamba create --quiet --yes --prefix "$python" --channel conda-forge --platform win-64 python=3.11
    x86_64-w64-mingw32-gcc -shared tests/wine/bcryptprimitives.c -o "$python/bcryptprimitives.dll" -lbcrypt
    wine winecfg -v win10
    touch "$folder/ready"
fi
uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --target "$python/Lib/site-packages" --requirement pyproject.toml pytest hypothesis pympi-ling soundfile

# Python under Wine cannot start with every kind of standard stream, but it can with pipes.
run() { true | wine "$python/python.exe" "$@" 2>&1 | cat; }

if [ $# = 0 ]; then
    rm -rf "$folder/demo"
    run -m phonoflu demo --out "Z:$folder/demo"
    test -s "$folder/demo/results/report.html"
    set -- "${core[@]}"
fi
rm -f "$folder/results.xml"
run -m pytest -q -p no:cacheprovider --junit-xml "Z:$folder/results.xml" "${left_out[@]/#/--deselect=tests/}" "$@"
test -s "$folder/results.xml" # a program that Wine aborts may exit with status 0
