# shellcheck shell=bash
# Installs what is lacking from the system's packages: `want` some things, then `install_wanted`.

wanted=()

has() { command -v "$1" >/dev/null 2>&1; }

has_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -E "$1" >/dev/null; }

want() { wanted+=("$@"); }

package_manager() {
    local manager
    for manager in apt-get dnf pacman brew; do
        if has "$manager"; then
            echo "$manager"
            return
        fi
    done
}

# Prints the packages that give one thing under one package manager.
packages_for() {
    case $1:$2 in
    linker:apt-get) echo gcc libc6-dev ;;
    linker:*) echo gcc ;;
    c++:apt-get) echo g++ ;;
    c++:dnf) echo gcc-c++ ;;
    c++:*) echo gcc ;;
    pocl:apt-get) echo ocl-icd-libopencl1 pocl-opencl-icd ;;
    pocl:brew) echo pocl ;;
    pocl:*) echo ocl-icd pocl ;;
    rusticl:apt-get) echo mesa-opencl-icd ;;
    rusticl:dnf) echo mesa-libOpenCL ;;
    rusticl:pacman) echo opencl-mesa ;;
    opencl-dev:apt-get) echo ocl-icd-opencl-dev ;;
    opencl-dev:dnf) echo ocl-icd-devel ;;
    opencl-dev:*) echo opencl-headers ;;
    opencl-hpp:apt-get) echo opencl-clhpp-headers ;;
    opencl-hpp:dnf) echo opencl-headers ;;
    opencl-hpp:pacman) echo opencl-clhpp ;;
    boost:apt-get) echo libboost-dev ;;
    boost:dnf) echo boost-devel ;;
    clblast:apt-get) echo libclblast-dev ;;
    clblast:dnf) echo clblast-devel ;;
    mpi:apt-get) echo openmpi-bin libopenmpi-dev libclang-dev pkg-config ;;
    mpi:dnf) echo openmpi-devel clang-devel ;;
    mpi:pacman) echo openmpi clang ;;
    mpi:brew) echo open-mpi ;;
    python:apt-get) echo python3 python3-venv ;;
    python:dnf) echo python3 ;;
    shellcheck:dnf) echo ShellCheck ;;
    *) echo "$1" ;;
    esac
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        echo "This needs root, and there is no sudo. Have it run, then try again: $*" >&2
        exit 1
    fi
}

install_wanted() {
    [ ${#wanted[@]} -gt 0 ] || return 0
    local manager thing names packages=()
    manager=$(package_manager)
    if [ -z "$manager" ]; then
        echo "No known package manager was found. Install these, then try again: ${wanted[*]}" >&2
        exit 1
    fi
    for thing in "${wanted[@]}"; do
        read -ra names <<<"$(packages_for "$thing" "$manager")"
        packages+=("${names[@]}")
    done
    wanted=()
    echo "Installing with $manager: ${packages[*]}"
    case $manager in
    apt-get)
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
        ;;
    dnf) as_root dnf install -y -q "${packages[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${packages[@]}" ;;
    brew) brew install "${packages[@]}" ;;
    esac
}

need_linker() {
    if ! has cargo; then
        echo "cargo was not found. Install Rust from https://rustup.rs, then try again." >&2
        exit 1
    fi
    has cc || want linker
}

# For programs that link to the OpenCL library when they are built.
need_opencl_to_link() {
    [ "$(uname)" = Darwin ] || [ -e "$(cc -print-file-name=libOpenCL.so)" ] || want opencl-dev
    install_wanted
}

# Puts these Python packages in an environment under target/, and its programs on the PATH.
need_python_packages() {
    local environment=$PWD/target/python
    python3 -c 'import ensurepip' 2>/dev/null || want python
    install_wanted
    [ -x "$environment/bin/pip" ] || python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check "$@"
    PATH=$environment/bin:$PATH
}
