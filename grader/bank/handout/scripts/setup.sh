#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
umask 022
cd "$(dirname "$0")"
[ -d source ] || cd ..

missing=()
python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
python3 -c 'import ctypes; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null || missing+=(libseccomp2)
@LANGUAGES@
if ((${#missing[@]})); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
fi

# Gradescope's own harness uses the system's packages, so ours go beside them.
python3 -m venv runtime
runtime/bin/python -I -m pip install -q --no-compile -r source/requirements.txt
cp -R source/packages/. runtime/lib/python3*/site-packages
chmod -R a+rX runtime

# A broken autograder should fail the build, not the first student.
cd source
../runtime/bin/python -I -X utf8 -m grader @TRIAL@
