#!/usr/bin/env bash
# Packs the Windows build for npm and pip, installs both under Wine, and uses them. Give the program's path.
set -euo pipefail
optotype=$1
checkout=$PWD
tools=$checkout/target/tools/python/bin
python=$checkout/target/cross/python
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

[ -e "$python/python.exe" ] ||
  micromamba create --yes --quiet --prefix "$python" --channel conda-forge --platform win-64 python=3.11.16
PYO3_CROSS_LIB_DIR=$python/libs "$tools/maturin" build --profile dev --target "$CARGO_BUILD_TARGET" --out "$folder/dist"
x86_64-w64-mingw32-strip -o "$folder/stripped.exe" "$optotype"
node npm/pack.mjs "$folder/dist" win32-x64="$folder/stripped.exe"
cd "$folder"

# pip reads a package's conditions as for this machine, so Windows' own two are named.
"$tools/pip" download --quiet --dest dist --platform win_amd64 --python-version 3.11 --only-binary :all: \
  --constraint "$checkout/.ci/requirements.txt" mcp mypy numpy pillow pytest colorama==0.4.6 pywin32==311
# NumPy needs functions that Wine's C library lacks. Python's folder has Microsoft's.
export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b"

# Under Wine, Python cannot write to a Unix file, nor Node to a Unix pipe. Both can to a pipe of Windows.
on_windows() {
  wine "$python/python.exe" -c '
import subprocess, sys
ran = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
sys.stdout.buffer.write(ran.stdout)
sys.exit(ran.returncode)' "$@" 2>&1 | cat
}

on_windows "$python/python.exe" -m venv env
on_windows env/Scripts/pip.exe install --quiet --no-index --no-compile dist/*.whl
echo '{}' >package.json
on_windows cmd /c npm install --offline --no-audit --no-fund ./dist/*.tgz

# The presets' tests are left out, since their oracles are installed for Linux.
on_windows env/Scripts/python.exe -B -m pytest --quiet "$checkout"/tests/python/test_{charts,readme,shrink}.py
on_windows env/Scripts/python.exe -B -m pytest --quiet "$checkout/tests/packages/test_windows.py"
