#!/usr/bin/env bash
# Installs the System One clients that tests/sdks drives, at pinned versions, into .hosts.
# They need Node 22 and Python 3.13, which come from conda-forge.
set -euo pipefail

folder="$(cd "$(dirname "$0")/../.." && pwd)/.hosts/sdks"
[ -e "$folder/installed" ] && exit
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, and run this again." >&2
  exit 1
fi
micromamba create --yes --quiet --prefix "$folder" --channel conda-forge 'nodejs>=22.19,<25' python=3.13 pip
export PATH="$folder/bin:$PATH"
npm install --prefix "$folder/js" --ignore-scripts --no-package-lock --no-audit --no-fund @typesafe-ai/sdk@0.7.0
python -m pip install --quiet --no-compile superqode==2.25.0
touch "$folder/installed"
