"""Threads, signals, forks, the exit, and the command."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from support import KERNELS, floats, ints, refused, same

import clinch

START = f"""
import atexit, os, signal, sys, threading, time
import numpy as np, clinch
k = clinch.load({str(KERNELS)!r})
state = clinch.zeros(1, np.uint32)
ENDLESS = 2**62
"""

IS_LLVMPIPE = "llvmpipe" in clinch.Device().name


def python(*args: str, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *args]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, env=os.environ | environment
    )


def script(text: str, **environment: str) -> subprocess.CompletedProcess[str]:
    return python("-c", START + dedent(text), **environment)


def test_a_thread_with_a_small_stack_builds_and_launches() -> None:
    done = script(
        """
        def work():
            # The number keeps it out of the driver's cache.
            terms = "(x[0] + " * 100 + f"(float){time.time_ns()} * 0" + ")" * 100
            deep = clinch.build(f"kernel void deep(global float* x) {{ x[0] = {terms}; }}")
            x = clinch.full(1, 1, np.float32)
            deep.deep(1, x)
            print(clinch.sum(x))

        threading.stack_size(128 * 1024)
        threading.Thread(target=work).start()
        """
    )
    assert (done.returncode, done.stdout) == (0, "100.0\n"), done.stderr


def test_threads_share_kernels_and_see_only_their_own_faults(k: clinch.Program) -> None:
    table = clinch.array(floats(0, 1, 2, 3))

    def work(number: int) -> None:
        out = clinch.zeros(1)
        for _ in range(30):
            k.gather(1, table, ints(number), out)
            if number < 4:
                same(out, [number])
                continue
            with refused(kind="fault", index=number):
                out.numpy()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))


def test_a_sort_sees_all_of_another_threads_write_or_none() -> None:
    host = np.random.default_rng(0).integers(0, 2**31, (2, 50_000), np.int32)
    keys = clinch.array(host[0])
    versions = [clinch.array(each) for each in host]
    with ThreadPoolExecutor(1) as pool:
        writes = pool.submit(lambda: list(map(keys.fill, versions * 150)))
        while not writes.done():
            clinch.sort(keys)
            found = np.sort(keys.numpy())
            assert any(np.array_equal(found, each) for each in np.sort(host))
        writes.result()


def test_an_argument_may_call_back_into_clinch(k: clinch.Program) -> None:
    arguments = {"src": clinch.array(ints(5)), "result": clinch.zeros(1)}
    out = arguments["result"]

    class Meddler:
        def __index__(self) -> int:
            k.subtract(1, ints(0), 0, floats(0))
            arguments.clear()
            return 2

    k.subtract(1, **arguments, value=Meddler())
    same(out, [3])


@pytest.mark.parametrize(
    ("wait", "check"), [("k.spin(1, state, ENDLESS); state.numpy()", "0"), ("k.spin(1, state, ENDLESS)", "1")]
)
@pytest.mark.skipif(IS_LLVMPIPE, reason="llvmpipe cuts long loops short")
def test_ctrl_c_interrupts_a_wait_that_has_released_the_gil(wait: str, check: str) -> None:
    # Only a thread that gets the GIL during the wait can send the signal.
    ended = script(
        f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        k.spin(1, state, 1)
        state.numpy()
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {wait}
        except KeyboardInterrupt:
            del state
            print("interrupted")
        """,
        CLINCH_CHECK=check,
    )
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "interrupted\n", "")


def test_a_signals_handler_may_use_the_device(k: clinch.Program) -> None:
    seen, state = [], clinch.zeros(1, np.uint32)
    before = signal.signal(signal.SIGVTALRM, lambda *_: seen.append(clinch.array([7])[0]))
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
        while not seen:
            k.spin(1, state, 10**6)
            state.numpy()
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert seen == [7]


def test_the_exit_is_clean_with_work_in_flight() -> None:
    ended = script("""
        def work():
            while True:
                k.spin(1, clinch.zeros(1, np.uint32), 10**5)
                clinch.zeros(4).numpy()
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
        k.gather(1, clinch.zeros(2), [9], clinch.zeros(1))
        class Late:
            def __del__(self, k=k, state=state):
                k.spin(1, state, 1)
        late = Late()
        """)
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.startswith("clinch: nothing had read this error"), ended.stderr
    assert "`table[9]`" in ended.stderr
    assert "Exception" not in ended.stderr


def test_a_forked_child_is_told_and_the_parent_goes_on() -> None:
    ended = script("""
        k.spin(1, state, 1)
        if not os.fork():
            try:
                state.numpy()
            except clinch.Error as error:
                print(error.fix)
            del state
            sys.exit()
        print(os.wait()[1], state[0])
        """)
    assert ended.stdout == 'start processes with `multiprocessing.get_context("spawn")`\n0 1013904223\n'


@pytest.mark.skipif("cl_khr_int64_base_atomics" not in clinch.Device().extensions, reason="no race check")
def test_clinch_check_checks_an_unchecked_load_at_its_launch() -> None:
    ended = script(
        """
        race = clinch.build("kernel void f(global int* x) { x[0] = get_global_id(0); }", checked=False)
        try:
            race.f(64, clinch.zeros(1, np.int32))
        except clinch.Error as error:
            print(error.check)
        """,
        CLINCH_CHECK="all",
    )
    assert ended.stdout == "races\n", ended.stderr


@pytest.mark.skipif(IS_LLVMPIPE, reason="llvmpipe takes minutes to build a large private array")
def test_a_group_cannot_overflow_the_drivers_stack() -> None:
    ended = script("""
        deep = clinch.build('''kernel void f(global int* x, int n) {
            int own[20000];
            for (int i = 0; i < n; i++) own[i] = i;
            barrier(CLK_GLOBAL_MEM_FENCE);
            x[get_global_id(0)] = own[x[get_global_id(0)] + n - 1];
        }''')
        x = np.zeros(4096, np.int32)
        deep.f(4096, x, 9)
        try:
            deep.f(clinch.Launch(4096, local=256), x.copy(), 9)
        except clinch.Error as error:
            assert "groups of at most" in str(error)
        print(set(x.tolist()))
        """)
    assert ended.stdout == "{8}\n", ended.stderr


def test_no_driver_is_an_error_that_says_what_to_install() -> None:
    ended = script("", CLINCH_OPENCL_LIBRARY="/no/such/library.so")
    assert "clinch.Error: cannot load the OpenCL library" in ended.stderr


def test_the_command_runs_and_can_start_itself() -> None:
    listed = python("-m", "clinch", "devices", "--json")
    assert clinch.Device().name in json.dumps(json.loads(listed.stdout))
    assert python("-m", "clinch", "nonsense").returncode == 2
    doctor = python("-m", "clinch", "doctor")
    assert clinch.Device().name in doctor.stdout
    assert "crashed" not in doctor.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="`clinch sanitize` needs Linux")
def test_the_command_carries_its_layer(tmp_path: Path) -> None:
    report = tmp_path / "report.json"
    program = """
        loose = clinch.build("kernel void f(global int* x) { x[x[0] + 1] = 1; }", checked=False)
        loose.f(1, np.zeros(1, np.int32))
        """
    inner = [sys.executable, "-c", "import clinch, numpy as np" + dedent(program)]
    ended = python("-m", "clinch", "sanitize", "--report", str(report), "--", *inner)
    assert ended.returncode == 1, ended.stderr
    assert [(each["kernel"], each["array"]) for each in json.loads(report.read_text())["faults"]] == [
        ("f", "x")
    ]
