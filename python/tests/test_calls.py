"""Loading kernels, and calling them."""

import inspect
import pickle
import pydoc
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from support import floats, ints, refused, same

import clinch


def test_arguments_go_by_position_or_name(k: clinch.Program) -> None:
    src, out = clinch.array(ints(1, 2)), clinch.zeros(2)
    k.subtract(2, src, 1, out)
    same(out, [0, 1])
    k.subtract((2,), src, result=out, value=2)
    same(out, [-1, 0])
    k.add(np.int64(2), in_=out, lambda_=3, out=out)
    k.add(2, **{"in": out, "lambda": 1, "out": out})
    same(out, [3, 4])


def test_a_wrong_list_of_arguments_is_named(k: clinch.Program) -> None:
    src, out = clinch.array(ints(1, 2)), clinch.zeros(2)
    form = "subtract(size, src, value, result)"
    with refused("`result`", form, kernel="subtract", parameter="result", kind="argument"):
        k.subtract(2, src, 1)
    with refused("takes 3", "given 4"):
        k.subtract(2, src, 1, out, out)
    with refused("no parameter `valeu`"):
        k.subtract(2, src, valeu=1, result=out)
    with refused("`value` is given twice"):
        k.subtract(2, src, 1, out, value=1)
    with refused("no size"):
        k.subtract(src=src, value=1, result=out)  # type: ignore[call-arg]
    with refused("first argument", kind="launch"):
        k.subtract(src, 1, out)  # type: ignore[arg-type]
    with refused("`src`", "the int 3", "NumPy array"):
        k.subtract(2, 3, 1, out)
    with refused("`value`", "an array of int32"):
        k.subtract(2, src, src, out)


def test_help_shows_the_signature_and_the_comment(k: clinch.Program) -> None:
    assert list(inspect.signature(k.add).parameters) == ["size", "in_", "lambda_", "out"]
    text = pydoc.plain(pydoc.render_doc(k.subtract))
    assert "subtract(size, /, src: global const int*, value: int, result: global float*)" in " ".join(
        text.split()
    ).replace("( ", "(").replace(" )", ")")
    assert "Takes `value` from each element." in text
    assert "an array of float32, which is written" in text
    assert "`subtract`" in pydoc.render_doc(k)
    assert "gather" in dir(k)


def test_kernels_are_found_by_any_name(k: clinch.Program) -> None:
    out = ints(0)
    k["types"](1, out)
    assert (out[0], k.constants.COUNT, k.constants.SCALE, k.constants.ON) == (3, 3, 2.5, 5)
    assert not hasattr(k, "missing")
    with refused("no kernel `subtrct`", "`subtract`"):
        k.subtrct(1)
    with refused("no type `Atom`", "`Particle`"):
        k.types["Atom"]


def launch_numbers(k: clinch.Program, **given: Any) -> Any:
    out = clinch.zeros(7, np.int64)
    k.numbers(1, **dict.fromkeys(["c", "uc", "s", "u", "l", "ul", "f"], 0) | given, out=out)
    return out.numpy()


def test_a_number_takes_the_kernels_type(k: clinch.Program) -> None:
    ends = launch_numbers(k, c=-128, uc=255, s=True, u=2**32 - 1, l=-(2**63), ul=2**64 - 1)
    same(ends[:6], [-128, 255, 1, 2**32 - 1, -(2**63), -1])
    flag = re.RegexFlag(2)
    same(launch_numbers(k, c=np.int64(-3), uc=np.True_, s=np.array(4), u=flag)[:4], [-3, 1, 4, 2])
    for real in (3, 0.1, np.float64(0.1), np.float32(0.1), np.float16(2), Fraction(1, 4), -np.inf, 2**70):
        assert launch_numbers(k, f=real)[6] == np.float32(real).view(np.int32)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("c", 128, "from -128 to 127"),
        ("uc", np.int64(256), "from 0 to 255"),
        ("u", -1, "does not fit"),
        ("ul", 2**64, "does not fit"),
        pytest.param("l", 10**5000, "bits", id="huge"),
        pytest.param("f", 10**5000, "does not fit", id="huge-float"),
        ("s", 2.0, "pass an integer"),
        ("s", np.float32(2), "pass an integer"),
        ("s", "2", "the str"),
        ("s", b"ab", "bytes"),
        ("s", None, "None"),
        ("f", 1e39, "does not fit"),
        ("f", np.complex64(1j), "real number"),
        ("f", np.ones(1, np.float32), "an array"),
    ],
)
def test_a_number_that_does_not_fit_is_refused(k: clinch.Program, name: str, value: Any, words: str) -> None:
    with refused(words, parameter=name, kernel="numbers", kind="argument"):
        launch_numbers(k, **{name: value})


@dataclass
class Particle:
    velocity: Any
    id: int


def test_vectors_and_structs_go_by_value(k: clinch.Program) -> None:
    record = np.array([(7, (4, 5, 6))], k.types.Particle)
    fields = {"velocity": [4, 5, 6], "id": 7}
    for particle in (record, record[0], (7, (4, 5, 6)), fields, Particle(np.arange(4, 7), 7)):
        out = np.zeros(5, np.float32)
        k.values(1, (1, 2, 3), particle, {"bits": 0x3F800000}, k.constants.ON, out)
        same(out, [3, 7, 5, 1, 5])
    with refused("sequence of 3", parameter="v"):
        k.values(1, (1, 2), fields, {"real": 1}, 0, out)
    with refused("nothing for `velocity`"):
        k.values(1, (1, 2, 3), {"id": 1}, {"real": 1}, 0, out)
    with refused("for `id`", "does not fit"):
        k.values(1, (1, 2, 3), (2**31, (0, 0, 0)), {"real": 1}, 0, out)
    with refused("`speed`"):
        k.values(1, (1, 2, 3), fields | {"speed": 1}, {"real": 1}, 0, out)


def test_dtypes_have_the_devices_layout(k: clinch.Program) -> None:
    nested = np.zeros(1, k.types.Nested)
    k.nested(1, nested)
    assert int(nested["tag"][0]) * 16 == nested.itemsize
    assert (nested["pair"]["velocity"][0, 1, 2], nested["corners"][0, 1, 1], nested["mode"][0]) == (1, 2, 5)
    assert clinch.zeros(5, k.types.float3).shape == (5, 4)


class Lists(NamedTuple):
    n: int
    values: Any
    weights: Any


def test_bundles(k: clinch.Program) -> None:
    weights, values = clinch.array(floats(2, 3)), floats(1, 1, 1)
    k.weigh(2, (weights, values[1:], 2))
    k.weigh(2, lists=Lists(1, values, [5]))
    same(values, [5, 2, 3])
    inner = {"weights": weights, "values": clinch.zeros(1), "n": 0}
    for extra, expected in ((None, 1), (ints(5), 7)):
        k.outer(1, {"inner": [inner, inner], "extra": extra})
        same(inner["values"], [expected])
    with refused("`lists` is a bundle", "nothing for `n`"):
        k.weigh(2, {"weights": weights, "values": values})
    with refused("float64", parameter="lists.values"):
        k.weigh(2, (weights, np.ones(2), 2))
    with refused("for `inner`", "sequence of 2"):
        k.outer(1, {"inner": [inner], "extra": None})


def test_launch_shapes_and_local_memory(k: clinch.Program) -> None:
    out = np.zeros((2, 4), np.int32)
    k.ids(clinch.Launch((4, 2), local=(2, 1), offset=(10, 0)), out, clinch.Local(2))
    same(out, [[11, 10, 13, 12], [111, 110, 113, 112]])
    k.ids(clinch.Launch.groups((2, 1), (2, 1)), out, clinch.Local())
    same(out[0], [1, 0, 3, 2])
    assert clinch.Launch.covering(1000, 64).num_groups == 16
    with refused("clinch.Launch.covering(7, 2)", kind="launch"):
        k.ids(clinch.Launch(7, local=2), out, clinch.Local())
    with refused("clinch.Local", parameter="scratch"):
        k.ids(4, out, 4)
    with refused(kind="launch"):
        k.ids(4, out, clinch.Local(2**62))
    for size in (-1, 2.5, 2**64, (), (1, 1, 1, 1), "4", None):
        with refused("whole number", kind="launch"):
            k.ids(size, out, clinch.Local())  # type: ignore[arg-type]


def test_a_short_array_is_refused_with_its_fields(k: clinch.Program) -> None:
    with refused("kernels.cl:14", kind="contract", parameter="result", length=3, needed=4, line=14):
        k.subtract(4, ints(1, 2, 3, 4), 0, clinch.zeros(8)[5:])


def test_a_fault_is_raised_by_the_read(k: clinch.Program) -> None:
    table, out = clinch.array(floats(1, 2)), clinch.zeros(2)
    k.gather(2, table, ints(1, 2**30), out)
    with pytest.raises(clinch.Error) as raised:
        out.numpy()
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.check, error.kernel, error.parameter) == ("fault", "bounds", "gather", "table")
    assert (error.index, error.length, error.work_item) == (2**30, 2, (1,))
    assert Path(error.file).name == "kernels.cl"
    assert str(error) == str(raised.value)
    host = floats(8, 9)
    with refused(kind="fault", index=-1):
        k.gather(2, table, ints(0, -1), host)
    same(host, [8, 9])
    k.gather(2, table, ints(1, 0), host)
    same(host, [2, 1])


def test_restrict_parameters_may_not_overlap(k: clinch.Program) -> None:
    x = clinch.array(floats(1, 2, 3, 4))
    with refused("restrict"):
        k.exclusive(2, x[:2], x[1:3])
    k.exclusive(2, x[:2], x[2:])
    same(x, [1, 2, 1, 2])


def test_build_options(tmp_path: Path) -> None:
    (tmp_path / "héader.h").write_bytes(b"\xef\xbb\xbftypedef REAL real;\r\n")
    source = """#include "héader.h"
        kernel void f(global real (*out)[5]) { out[1][4] = STEP * FLAG + NAME; }"""
    defines = {"REAL": np.float32, "STEP": np.float32(0.5), "FLAG": True, "NAME": "-2"}
    program = clinch.build(
        source, defines=defines, include=tmp_path, checked=False, contracts={"f": "len(out) >= 2"}
    )
    out = np.zeros((2, 5), program.types.real)
    program.f(1, out)
    assert out[1, 4] == -1.5
    with refused(kind="contract"):
        program.f(1, out[:1])
    with refused("defines="):
        clinch.build(source, compiler_options=["-DREAL=float"])
    with refused("no option `define`"):
        clinch.build(source, define={})  # type: ignore[call-arg]
    with refused("give a dict"):
        clinch.build(source, defines=["REAL"])  # type: ignore[arg-type]
    with refused("clinch.build"):
        clinch.load(source)
    with refused("missing.cl"):
        clinch.load(tmp_path / "missing.cl")
    with refused("<source>:1", kind="build"):
        clinch.build("kernel void f(global int* x) { x[0] = y; }")


@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_one_source_serves_both_precisions(real: Any) -> None:
    source = """typedef struct { char tag; REAL step; } Params;
        kernel void advance(global REAL* x, Params p) { x[0] += p.step; }"""
    if real is np.float64 and not clinch.Device().has_fp64:
        with refused("double", clinch.Device().name):
            clinch.build(source, defines={"REAL": real})
        return
    program, x = clinch.build(source, defines={"REAL": real}), np.ones(1, real)
    program.advance(1, x, {"tag": 0, "step": 0.1})
    assert (x[0], program.types.Params.itemsize) == (real(1) + real(0.1), 2 * x.itemsize)


def test_a_kernel_that_cannot_be_checked_is_refused_by_name() -> None:
    program = clinch.build(
        """
        kernel void bad(global int* x) { printf("%f", x[0]); }
        kernel void good(global int* x) { x[0] = 1; }""",
        compiler_options="-w",
    )
    with refused("`bad`", "checked=False"):
        program.bad(1, ints(0))
    out = ints(0)
    program.good(1, out)
    same(out, [1])


def test_choosing_a_device(k: clinch.Program) -> None:
    device = clinch.Device()
    assert device is k.device is clinch.Device(device.index) is clinch.devices()[device.index]
    assert clinch.zeros(1, device=device.name).device.name == device.name
    assert clinch.set_default_device(device.index) is device
    with refused(device.name, kind="no_device"):
        clinch.Device("no such device")
    with refused("the float", kind="no_device"):
        clinch.zeros(1, device=1.5)


def test_images_and_samplers() -> None:
    if not clinch.Device().has_images:
        pytest.skip("the device has no images")
    program = clinch.build("""
        kernel void shift(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
            const int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(to, at, read_imagef(from, how, at + (int2)(1, 0)));
        }""")
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    expected, sampler = pixels[:, [1, 2, 2]], clinch.Sampler()
    target = clinch.Image(np.zeros((2, 3, 4), np.float32))
    source = clinch.Image(np.zeros_like(pixels), normalized=True)
    source.write(pixels)
    program.shift((3, 2), source, sampler, target)
    np.testing.assert_allclose(target.numpy() * 255, expected, atol=1e-3)
    out = np.zeros((4, 3, 2), np.uint8).T
    program.shift((3, 2), pixels, sampler, out)
    same(out, expected)
    with refused("pad RGB"):
        program.shift((3, 2), pixels[..., :3], sampler, out)
    with refused("read_imagef", parameter="from"):
        program.shift((3, 2), clinch.Image(pixels), sampler, target)
    with refused('kind="2d"'):
        program.shift((3, 2), clinch.Image(np.zeros((2, 2, 2), np.float32), "3d"), sampler, target)
    with refused("normalized=True"):
        clinch.Sampler(addressing="repeat")
    with refused("float64"):
        clinch.Image(np.zeros((2, 2)))
