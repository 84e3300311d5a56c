#!/usr/bin/env bash
# Installs the coding agents that tests/hosts drives, at pinned versions, into .hosts.
# Usage: tests/hosts/install.sh [HOST...]    (default: $JEVWEB_TEST_HOSTS, else all six)
set -euo pipefail

hosts_dir="$(cd "$(dirname "$0")/../.." && pwd)/.hosts"

package_of() {
  case "$1" in
    claude-code) echo "@anthropic-ai/claude-code@2.1.358" ;;
    codex) echo "@openai/codex@0.177.3" ;;
    gemini) echo "@google/gemini-cli@0.72.0" ;;
    copilot) echo "@github/copilot@1.0.102" ;;
    opencode) echo "opencode-ai@1.19.5" ;;
    pi) echo "@earendil-works/pi-coding-agent@1.10.0" ;;
    *) echo "Unknown host '$1'. Choose from claude-code, codex, gemini, copilot, opencode, pi." >&2; return 1 ;;
  esac
}

node_is_recent() {
  node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
           process.exit(major > 22 || (major === 22 && minor >= 19) ? 0 : 1)' 2>/dev/null
}

export PATH="$hosts_dir/node/bin:$PATH"
if ! node_is_recent; then
  if ! command -v micromamba >/dev/null; then
    echo "The hosts need Node 22.19 or later. Install it, or install micromamba, and run this again." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$hosts_dir/node" --channel conda-forge 'nodejs>=22.19,<25'
  hash -r
fi

if [ $# -eq 0 ]; then
  IFS=', ' read -ra hosts <<<"${JEVWEB_TEST_HOSTS:-pi,codex,claude-code,gemini,copilot,opencode}"
  set -- "${hosts[@]}"
fi

# One folder per host, so that installing one never moves another's dependencies.
for host in "$@"; do
  package="$(package_of "$host")"
  folder="$hosts_dir/$host"
  if [ "$(cat "$folder/installed" 2>/dev/null)" != "$package" ]; then
    mkdir -p "$folder/home"
    # Install scripts run the host, which must not find or touch the developer's own settings.
    npm_config_userconfig="$(npm config get userconfig)" npm_config_cache="$(npm config get cache)" \
      HOME="$folder/home" npm install --prefix "$folder" --no-package-lock --no-audit --no-fund "$package"
    echo "$package" >"$folder/installed"
  fi
  echo "$host: $package"
done
