# shellcheck shell=bash
# The CPython environments that hold the libraries which programs import. Needs setup.sh.

# Mypy is here for the typeshed that it carries.
light_packages=(
  python=3.14 libpython numpy=2.4 scipy=1.17 scipy-stubs pandas=3.0 pandas-stubs pyarrow=24 pydantic=2.13
  fastapi-core=0.135 httpx uvicorn email-validator python-multipart mypy=1.20
)
# From treescope on, these are what Flax needs.
heavy_packages=(
  'pytorch=2.10=cpu_generic*' 'jaxlib=0.9=cpu*' jax=0.9 optax treescope msgpack-python pyyaml rich
)
light_modules='numpy|scipy|pandas|pyarrow|pydantic|fastapi|starlette|httpx|uvicorn|mypy'
heavy_modules='torch|jax|flax|optax'

# Flax comes without tensorstore, which serves only checkpoints and has no build for this Python.
install_heavy_packages() {
  conda_create "$1" "${light_packages[@]}" "${heavy_packages[@]}"
  local flax
  flax=$("$conda" search --json --override-channels --channel conda-forge flax=0.12.6 | sed -n 's/.*"url": "\(.*\)".*/\1/p' | tail -n 1)
  "$conda" install --yes --quiet --prefix "$1" "$flax" || die "$conda cannot install Flax"
}

# install_packages light|heavy: sets $python to an interpreter that has the libraries.
install_packages() {
  local prefix=$cache/packages-$1-1 # the number goes up when the lists change
  if [ "$1" = heavy ]; then
    once "$prefix" install_heavy_packages "$prefix"
  else
    once "$prefix" conda_create "$prefix" "${light_packages[@]}"
  fi
  python=$prefix/bin/python3
}

# use_packages light|heavy: names an interpreter with the libraries in PPY_PYTHON, for tests and for Bazel.
use_packages() {
  if [ -z "${PPY_PYTHON-}" ]; then
    [ -n "$conda" ] || die "the libraries are missing: name a CPython 3.14 that has them in PPY_PYTHON, or install micromamba so that ./dev can get them"
    install_packages "$1"
    export PPY_PYTHON=$python
  fi
}

# install_packages_for TEXT: sets $python if the text imports one of the libraries.
install_packages_for() {
  local import='(^|[^[:alnum:]_])(import|from) +([[:alnum:]_. ]+, *)*' end='([^[:alnum:]_]|$)'
  if [ -z "$conda" ]; then
    return
  elif [[ $1 =~ $import($heavy_modules)$end ]]; then
    install_packages heavy
  elif [[ $1 =~ $import($light_modules)$end ]]; then
    install_packages light
  fi
}
