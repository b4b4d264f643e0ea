# shellcheck shell=bash
# Functions that put the pinned tools on PATH, for ./dev, which sets $root.
#
# Tools come from conda-forge and are shared by all checkouts. Without a conda client,
# whatever is on PATH is used.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/rules_ppy/dev
conda=$(command -v micromamba || command -v mamba || command -v conda || true)

die() {
  echo "dev: $*" >&2
  exit 2
}

short_hash() { cksum | cut -d ' ' -f 1; }

# once FOLDER COMMAND...: runs COMMAND to fill FOLDER, unless that has been done.
# A concurrent call waits, and an interrupted one starts over.
once() {
  local folder=$1
  shift
  [ ! -e "$folder/.complete" ] || return 0
  mkdir -p "$(dirname "$folder")"
  (
    if command -v flock >/dev/null; then flock 9; fi
    [ ! -e "$folder/.complete" ] || exit 0
    rm -rf "$folder"
    "$@" >&2
    touch "$folder/.complete"
  ) 9>"$folder.lock"
}

conda_create() {
  local prefix=$1
  shift
  echo "dev: installing $* from conda-forge"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
    die "$conda cannot install $*"
}

require() {
  command -v "$1" >/dev/null || die "$1 is missing: put $2 on PATH, or install micromamba so that ./dev can get it"
}

# Only the command is exposed, and not the rest of its environment's bin folder.
install_tool() {
  conda_create "$1/conda" "$3"
  mkdir "$1/bin"
  ln -s "$1/conda/bin/$2" "$1/bin/$2"
}

# use_tool COMMAND PACKAGE=VERSION
use_tool() {
  if [ -n "$conda" ]; then
    local folder=$cache/${2/=/-}
    once "$folder" install_tool "$folder" "$1" "$2"
    PATH=$folder/bin:$PATH
  fi
  require "$1" "${2/=/ }"
}

use_compilers() {
  command -v go >/dev/null || use_tool go go-nocgo=1.26
  use_tool zig zig=0.15.2
  use_tool python3 python=3.14
  # Bazel's toolchain takes these in place of its downloads.
  PPY_ZIG=$(command -v zig)
  PPY_GO=$(command -v go)
  export PPY_ZIG PPY_GO
}

# mypyc comes with a CPython of its own, which is not put on PATH.
use_peers() {
  use_tool pypy3 pypy3.9
  type -P time >/dev/null || die "GNU time is missing"
  [ -n "$conda" ] || die "install micromamba so that ./dev can get mypyc"
  once "$cache/mypyc" conda_create "$cache/mypyc" python=3.14 mypy setuptools
  export PPY_MYPYC=$cache/mypyc/bin
}

use_linters() {
  use_tool golangci-lint golangci-lint=2.12.2
  use_tool ruff ruff=0.16.9
  use_tool buildifier buildifier=8.5.1
  use_gazelle
}

use_gazelle() {
  local gazelle=$cache/gazelle-0.51.3
  once "$gazelle" env GOBIN="$gazelle" go install github.com/bazelbuild/bazel-gazelle/cmd/gazelle@v0.51.3
  PATH=$gazelle:$PATH
}

# install_bazel VERSION: sets $launcher to a Bazel that needs no network.
install_bazel() {
  local prefix=$cache/bazel-$1 folder
  folder=$prefix-offline-$(short_hash <"$root/tools/offline-bazel")
  once "$prefix" conda_create "$prefix" "bazel==$1"
  once "$folder" "$root/tools/offline-bazel" "$1" "$prefix" "$folder"
  launcher=$folder/bin/bazel
}

use_bazel() {
  if [ -n "$conda" ]; then
    install_bazel 9.0.0
    PATH=${launcher%/*}:$PATH
  fi
  require bazel "Bazel 9"
}

use_bazel7() {
  if [ -z "${PPY_BAZEL7-}" ]; then
    [ -n "$conda" ] || die "Bazel 7 is missing: name it in PPY_BAZEL7, or install micromamba so that ./dev can get it"
    install_bazel 7.7.1
    export PPY_BAZEL7=$launcher
  fi
}

# The stubs of the standard library, from the copy in mypy's package.
use_typeshed() {
  if [ -z "${PPY_TYPESHED-}" ]; then
    [ -n "$conda" ] || die "typeshed is missing: name a checkout in PPY_TYPESHED, or install micromamba so that ./dev can get it"
    local folder=$cache/typeshed-1.20.0
    once "$folder" conda_create "$folder" --no-deps mypy=1.20.0
    PPY_TYPESHED=$(dirname "$(find "$folder" -type d -path '*/site-packages/mypy/typeshed/stdlib')")
    export PPY_TYPESHED
  fi
}

# CPython for Windows, which the tests run under Wine.
use_windows_python() {
  if [ -z "${PPY_WINDOWS_PYTHON-}" ] && [ -n "$conda" ]; then
    local folder=$cache/windows-python-3.14
    once "$folder" env CONDA_SUBDIR=win-64 "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge python=3.14
    export PPY_WINDOWS_PYTHON=$folder/python.exe
  fi
}

# The flags are those of the toolchain's own build, so that both share Go's cache.
use_ppy() {
  local bin
  bin=$cache/checkouts/$(short_hash <<<"$root")
  CGO_ENABLED=0 go build -C "$root" -trimpath -buildvcs=false -o "$bin/ppy" ./cmd/ppy || die "ppy does not build"
  PATH=$bin:$PATH
}
