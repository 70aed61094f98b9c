# Sourced by ./run and ./test: builds .venv, and installs or names missing system packages.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

# Or each of the many processes would compile the program again.
unset PYTHONDONTWRITEBYTECODE

say() { echo "spatialkey: $*" >&2; }

# Debian's names for the libraries that Open3D loads, and that this machine lacks.
missing_libraries() {
    [ "$(uname)" = Linux ] || return 0
    local known pair
    known=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) || return 0
    for pair in libGL.so.1:libgl1 libEGL.so.1:libegl1 libX11.so.6:libx11-6 libgomp.so.1:libgomp1 \
        libusb-1.0.so.0:libusb-1.0-0 libudev.so.1:libudev1 \
        "libGLX_:libglx-mesa0 libgl1-mesa-dri" "libEGL_:libegl-mesa0 libgl1-mesa-dri"; do
        [[ $known == *"${pair%%:*}"* ]] || echo "${pair#*:}"
    done
}

# Installs Debian packages if that needs no password, and otherwise names them.
want_packages() {
    [ $# -gt 0 ] || return 0
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo -n "${as_root[@]}")
    if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
        say "installing system packages: $*"
        "${as_root[@]}" apt-get update -qq >/dev/null &&
            "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >/dev/null &&
            return 0
    fi
    say "system packages are missing. On Debian or Ubuntu: sudo apt-get install $*"
}

# uv finds or fetches a Python that suits. If it is not installed, the project gets its own copy.
find_uv() {
    command -v uv && return 0
    if [ ! -x "$root/.tools/bin/uv" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || want_packages python3-venv
        { python3 -m venv "$root/.tools" && "$root/.tools/bin/pip" install -q uv; } >&2 || return 1
    fi
    echo "$root/.tools/bin/uv"
}

# Numba keeps what it compiles, so this is slow only after the source has changed.
compile_loops() {
    local stamp=$venv/compiled
    [ -e "$stamp" ] && [ -z "$(find "$root/spatialkey" -name '*.py' -newer "$stamp")" ] && return 0
    [ -e "$stamp" ] || say "compiling, which takes a minute or two the first time"
    "$venv/bin/python" -m spatialkey compile && touch "$stamp"
}

# $1 is "" or "[dev]". Nothing is done unless pyproject.toml has changed since the last time.
build_environment() {
    local stamp=$venv/built$1 uv
    cmp -s "$root/pyproject.toml" "$stamp" && "$venv/bin/python" -c '' && return 0
    say "building the environment in $venv, which takes a minute or two the first time"
    if ! uv=$(find_uv); then
        say "cannot get uv; install it (https://docs.astral.sh/uv/) and try again"
        return 1
    fi
    # PyBullet has no wheels past Python 3.11, and Open3D 0.19 none past 3.12.
    "$venv/bin/python" -c '' 2>/dev/null || "$uv" venv -q --clear --python 3.11 "$venv" 2>/dev/null ||
        "$uv" venv -q --clear --python 3.12 "$venv"
    # Compiling every library ahead makes the first window quicker, but the tests only slower.
    UV_COMPILE_BYTECODE=$([ -z "$1" ] && echo 1 || echo 0) "$uv" pip install -q --python "$venv" -e "$root$1"
    cp "$root/pyproject.toml" "$stamp"
    cp "$root/pyproject.toml" "$venv/built"
    "$venv/bin/python" -c 'import pybullet' 2>/dev/null ||
        say "starting without physics; ./run doctor says how to get it"
}

# $1 is an extra: physics or webcam.
add_extra() {
    "$(find_uv)" pip install --python "$venv" -e "${root}[$1]"
    rm -f "$venv/compiled"
}
