# shellcheck shell=bash
# The parts of `./dev test`.

: "${target:?./dev names the folder of builds}" "${built:?and of debug builds}"

# The tests that run on every driver.
device_tests=(--lib)
for name in algo bindings build bundles contracts images language launch memory mistakes process \
    rewriter safe header; do
    device_tests+=(--test "$name")
done

has_driver() { grep -qsi "$1" /etc/OpenCL/vendors/*.icd; }

files_starting_with() {
    git ls-files --cached --others --exclude-standard | while read -r file; do
        if [ -f "$file" ] && head -n 1 "$file" | grep -aqE "$1"; then echo "$file"; fi
    done
}

need_mpi() {
    { has mpicc && has mpirun && has pkg-config && has_library 'libclang(-[0-9]+)?\.so'; } || want mpi
    install_wanted
}

# What the tests of `clinch header` build with.
need_c_tools() {
    local tool
    for tool in clang cmake make; do has $tool || want $tool; done
    has g++ || want c++
    [ -e /usr/include/CL/opencl.hpp ] || want opencl-hpp
    need_opencl_to_link
}

test_lint() {
    has git || want git
    has shellcheck || want shellcheck
    need_mpi
    cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
    cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
    need_python_packages ruff mypy numpy pytest

    local workspace shell python
    for workspace in . bench fuzz; do
        cargo fmt --manifest-path "$workspace/Cargo.toml" --all --check
        cargo clippy --quiet --locked --manifest-path "$workspace/Cargo.toml" --target-dir "$target" \
            --workspace --all-targets --all-features -- --deny warnings
    done
    RUSTDOCFLAGS="--deny warnings" cargo doc --quiet --workspace --no-deps --features clinch/mint

    mapfile -t shell < <(files_starting_with '^#.*\b(ba)?sh\b')
    shellcheck "${shell[@]}"
    mapfile -t python < <({ files_starting_with '^#!.*python' && git ls-files '*.py'; } | sort -u)
    ruff check --quiet --no-cache "${python[@]}"
    mypy "${python[@]}"
    checks/layers
}

test_suite() {
    # Some tests need clang, Oclgrind or PoCL, whichever device the others use.
    has clang || want clang
    has oclgrind || want oclgrind
    has_driver pocl || want pocl
    has strip || want binutils
    need_c_tools
    need_device
    cargo test --locked --workspace --features clinch/mint
}

test_rusticl() {
    has_driver rusticl || want rusticl
    need_c_tools
    RUSTICL_ENABLE=llvmpipe CLINCH_DEVICE=llvmpipe \
        cargo test --workspace --features clinch/mint --quiet --no-fail-fast "${device_tests[@]}"
}

test_oclgrind() {
    has oclgrind || want oclgrind
    need_c_tools
    # Oclgrind reports a bad access without failing the program, so its output is searched.
    # It uses no cache, and would report the mappings that an injected fault leaves behind.
    local output=$built/oclgrind.txt
    CLINCH_DEVICE=Oclgrind cargo test --workspace --features clinch/mint --quiet --no-fail-fast "${device_tests[@]}" \
        --config 'target."cfg(all())".runner="oclgrind"' -- --skip cache:: --skip faults:: 2>&1 | tee "$output"
    if grep -E '^(Invalid|Unaligned|OCLGRIND FATAL)' "$output"; then
        echo "Oclgrind reported the faults above" >&2
        return 1
    fi
}

# The algorithms' tests that `cargo test` leaves out: `slow` needs minutes, and `large` 35 GB on the device.
large_tests=(more_than_2_to_the_32_elements the_most_keys_that_can_be_sorted)

ignored_algo_tests() {
    need_device
    cargo test --locked --workspace --features clinch/mint --test algo -- --ignored "$@"
}

test_slow() {
    ignored_algo_tests "${large_tests[@]/#/--skip=}"
    cargo test --locked --workspace --features clinch/mint --test sanitize -- --ignored algorithms::
}

test_large() {
    ignored_algo_tests --test-threads 1 "${large_tests[@]}"
    cargo test --locked --workspace --features clinch/mint --test sanitize -- --ignored unset::
}

test_examples() {
    has_library libclblast.so || want clblast
    demo
    step "crates/clinch/examples/clblast.rs"
    "$built/examples/clblast"
}

test_programs() {
    has c++ || want c++
    has ffmpeg || want ffmpeg
    has_library libclblast.so || want clblast
    [ -e /usr/include/boost/compute.hpp ] || want boost
    need_opencl_to_link
    need_python_packages numpy mako opencv-python-headless openmm pyopencl pytest
    need_device
    checks/sanitize
}

test_python() {
    need_device
    need_python_module numpy pytest pyopencl mypy
    (cd python && python3 -m mypy.stubtest --mypy-config-file ../mypy.ini --ignore-disjoint-bases \
        --allowlist <(echo clinch._native.__all__) clinch._native)
    PYTHONPATH=$PWD/python python3 -m pytest --quiet python
}

# It makes two release builds.
test_wheel() {
    has git || want git
    need_python_packages pip
    need_device
    checks/wheel
}

test_released() {
    has python3 || want python
    has_driver pocl || want pocl
    has_library libclblast.so || want clblast
    need_opencl_to_link
    need_device
    need_python_module numpy pytest pyopencl
    checks/released
}

test_corpus() {
    has python3 || want python
    has clang || want clang
    has_driver pocl || want pocl
    install_wanted
    # The kernels are downloaded with apt.
    [ -d "$target/corpus/hashcat-data" ] || as_root apt-get update -qq
    checks/corpus --only print --only quiet --only reach --sample 2 --builds 0
}

test_mpi() {
    need_mpi
    need_device
    cargo test --locked --workspace --features clinch/mint,clinch-md/mpi --test md -- \
        --include-ignored --test-threads 1 ranks_
}

test_packages() {
    has git || want git
    need_device
    checks/packages
}

run_tests() {
    local part parts=("$@")
    # A whole run builds each crate once, and a build that is not incremental is a third faster.
    [ $# -gt 0 ] || export CARGO_INCREMENTAL=0
    [ $# -gt 0 ] || parts=(lint suite rusticl oclgrind examples python released corpus mpi packages)
    for part in "${parts[@]}"; do
        declare -F "test_$part" >/dev/null || {
            usage >&2
            exit 2
        }
    done
    # The tests' programs would crowd the user's own out of the cache.
    export CLINCH_CACHE_DIR=$built/program-cache
    need_linker
    for part in "${parts[@]}"; do
        step "Testing: $part"
        SECONDS=0
        "test_$part"
        echo "$part took $SECONDS s"
    done
    step "Passed: ${parts[*]}"
}
