#!/usr/bin/env bash
# Installs what `make bench` compares jevweb with into .hosts.
set -euo pipefail

folder="$(cd "$(dirname "$0")/.." && pwd)/.hosts"
if [ ! -e "$folder/peers/bin/python" ]; then
  micromamba create --yes --quiet --prefix "$folder/peers" --channel conda-forge python=3.13
fi
install() {
  [ -e "$folder/$1/bin/$2" ] && return
  "$folder/peers/bin/python" -m venv "$folder/$1"
  "$folder/$1/bin/pip" install --quiet "${@:3}"
}
install agent-control agent-control-server agent-control-server==8.15.0 'psycopg[binary]'
install litellm litellm 'litellm[proxy]==1.108.22'
