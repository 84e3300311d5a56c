#!/usr/bin/env bash
# Installs docker-compose from conda-forge into .hosts. It checks the file, and needs no engine.
set -euo pipefail

folder="$(cd "$(dirname "$0")/../.." && pwd)/.hosts/compose"
[ -e "$folder/bin/docker-compose" ] ||
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge docker-compose
