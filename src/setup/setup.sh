#!/usr/bin/env bash
# Builds the environment in .conda/. Each step writes its stamp last, holding a checksum of its inputs, so a step
# that is up to date is skipped and one that was interrupted runs again.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd -P)
here=$root/src/setup
prefix=$root/.conda
gem_home=$prefix/lib/ruby/gems/4.0.0

step() {
  local name=$1 stamp=$prefix/.stamp-$1 wanted
  shift
  # The prefix counts as an input because a conda environment does not survive a move.
  wanted=$({ echo "$prefix"; cat "$@"; } | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
  rm -f "$stamp"
  "install_$name"
  echo "$wanted" > "$stamp"
}

install_packages() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")
  if [ -z "$conda" ]; then
    echo "rubylab needs micromamba, mamba or conda; get one at https://mamba.readthedocs.io (no root needed)" >&2
    exit 2
  fi
  echo "Installing Python, Ruby and a compiler into .conda/ with ${conda##*/}" >&2
  # A plain list of specs is the one form that all three tools take alike, and it lets Linux have its extras.
  local specs
  specs=$(sed -n 's/^  - \([^ ]*=[^ ]*\)$/\1/p' "$root/environment.yml")
  if [ "$(uname -s)" = Linux ]; then specs="$specs $(cat "$here/linux-packages.txt")"; fi
  if [ "$(uname -sm)" = "Linux x86_64" ]; then specs="$specs $(cat "$here/linux-x86_64-packages.txt")"; fi
  rm -rf "$prefix"
  # shellcheck disable=SC2086
  quietly "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge $specs
}

install_gems() {
  echo "Installing IRuby and the other gems" >&2
  # Bundler writes the mirror's name into the lock, so it works on a copy.
  mkdir -p "$prefix/bundle"
  cp "$here/Gemfile" "$here/Gemfile.lock" "$prefix/bundle/"
  (
    unset RUBYOPT RUBYLIB BUNDLE_PATH
    export PATH=$prefix/bin:$PATH GEM_HOME=$gem_home GEM_PATH=$gem_home BUNDLE_GEMFILE=$prefix/bundle/Gemfile
    quietly bundle install --jobs 4
  )
}

install_links() {
  "$prefix/bin/python" "$here/link.py"
  echo "Set up. The command is .conda/bin/rubylab, and 'make lab' opens the tour" >&2
}

quietly() {
  local log
  log=$(mktemp)
  "$@" > "$log" 2>&1 || { tail -n 40 "$log" >&2; rm -f "$log"; echo "Set-up failed in: $1 $2" >&2; exit 2; }
  rm -f "$log"
}

step packages "$root/environment.yml" "$here/linux-packages.txt" "$here/linux-x86_64-packages.txt"
step gems "$here/Gemfile" "$here/Gemfile.lock"
step links "$here/link.py" "$here/Gemfile.lock"
