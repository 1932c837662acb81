#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
# Ubuntu 22.04's Python is too old, and pip's torch brings gigabytes of CUDA. So Python and the
# packages come from conda-forge, through rattler, which is conda's installer as a Python library.
set -euo pipefail
umask 022 # the student's user must be able to read the environment

root=$(realpath "${AUTOGRADER_ROOT:-/autograder}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! python3 -m pip --version; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-pip ca-certificates
fi
python3 -m pip install --no-cache-dir --require-hashes --target "$scratch/rattler" -r "$root/source/installer.txt"
PYTHONPATH="$scratch/rattler" python3 "$root/source/install.py" "$root/environment" "$scratch"

python3 -m pip install --no-cache-dir --no-deps --target "$root"/environment/lib/python3.??/site-packages \
  --require-hashes -r "$root/source/sandbox.txt"

# Each run starts from this image, so whatever is not compiled now is compiled every time.
# Some packages hold files that are not meant to compile.
"$root/environment/bin/python" -m compileall -qq -x '/tests?/' "$root"/environment/lib/python3.?? || true

# A bundle that cannot mark fails here, in front of the instructor.
PYTHONPATH="$root/source" "$root/environment/bin/python" -sBP -m autograder.commands.run_autograder --check "$root"
