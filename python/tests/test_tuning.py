"""The tuner."""

import signal
from pathlib import Path
from typing import Any

import numpy as np
from support import refused, same

import clinch

SOURCE = """
kernel void twice(global float* x, global const int* ids, local float* scratch, global volatile uint* state) {
#if MODE == 1
    for (int step = 0; step < 1000; step++) state[get_global_id(0)] += 0;
#elif MODE == 3
    state[ids[0] + 99] = 0;
#elif MODE == 4
    #error not this one
#endif
    scratch[get_local_id(0)] = x[get_global_id(0)];
    x[get_global_id(0)] = scratch[get_local_id(0)] * (MODE == 2 ? 3 : 2);
}"""


def arguments() -> dict[str, Any]:
    x, ids = clinch.array(np.arange(64), np.float32), np.zeros(1, np.int32)
    return {"x": x, "ids": ids, "scratch": clinch.Local(), "state": np.zeros(64, np.uint32)}


def test_candidates_are_ranked_and_the_bad_ones_never_win() -> None:
    given, seen = arguments(), list[clinch.Candidate]()

    def size(choice: dict[str, Any]) -> int | None:
        return None if choice["local"] == (32,) else 64

    tries = {"MODE": [1, 0, 2, 3, 4], "local": [16, 32, 48]}
    tuning = clinch.tune(SOURCE, "twice", size, given, tries=tries, progress=seen.append)
    found = {(each.defines["MODE"], each.local): each for each in tuning.candidates}
    assert (len(seen), len(found), tuning.was_interrupted) == (15, 15, False)
    assert [found[mode, (16,)].rejection for mode in range(5)] == [None, None, "differs", "fault", "build"]
    assert [found[0, (local,)].rejection for local in (32, 48)] == ["skipped", "refused"]
    assert "clinch.Launch.covering(64, 48)" in str(found[0, (48,)].reason)
    assert getattr(found[3, (16,)].error, "index", None) == 99
    assert tuning.best.seconds == min(each.seconds for each in seen if each.seconds is not None)
    assert "differs  MODE=2 local=16  `x[1]` is 3" in str(tuning)
    same(given["x"], np.arange(64))


def test_ctrl_c_keeps_what_was_measured(tmp_path: Path) -> None:
    file, given = tmp_path / "twice.cl", arguments()
    file.write_text(SOURCE)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        tuning = clinch.tune(
            file,
            "twice",
            64,
            lambda _: tuple(given.values()),
            tries={"local": [16, 32]},
            progress=lambda _: signal.raise_signal(signal.SIGINT),
            defines={"MODE": 0},
            checked=False,
        )
    finally:
        signal.signal(signal.SIGINT, before)
    assert (tuning.was_interrupted, len(tuning.candidates), tuning.best.local) == (True, 1, (16,))
    same(given["x"], np.arange(64))


def test_mistakes() -> None:
    def tune(kernel: str = "twice", args: Any = None, **changed: Any) -> clinch.Tuning:
        settings: dict[str, Any] = {"tries": {"MODE": [0]}} | changed
        return clinch.tune(SOURCE, kernel, 64, args or arguments(), **settings)

    with refused("`twic`"):
        tune("twic")
    with refused("float64", parameter="x"):
        tune(args=arguments() | {"x": np.zeros(64)})
    with refused("tuple or a dict"):
        tune(args=np.float32(1))
    with refused("`local`"):
        tune(tries={"local": [0]})
    with refused("MODE"):
        tune(tries={"MODE": []})
    with refused(parameter="budget"):
        tune(budget=-1)
    with refused("none of the 1"):
        print(tune(tries={"MODE": [4]}).best)
    assert len(tune(tries={"MODE": [0], "local": [16, 32]}, budget=0).candidates) == 1
