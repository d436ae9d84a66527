#!/usr/bin/env python3
"""PyOpenCL's arrays and algorithms, on small inputs."""

import warnings
import zlib
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, bitonic_sort, clmath, clrandom, scan

warnings.simplefilter("ignore")
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)


def show(name: str, result: Any) -> None:
    print(name, f"{zlib.crc32(result.get().tobytes()):08x}")


keys = array.to_device(queue, np.random.default_rng(1).integers(0, 1000, 3001, np.int32))
values = keys.astype(np.float32)
show("arithmetic", 2 * values + clmath.floor(values / 7))
show("sum", array.sum(keys))
show("dot", array.dot(keys, keys))
show("max", array.max(values))
show("take", array.take(values, keys))
show("random", clrandom.PhiloxGenerator(context, seed=1).uniform(queue, 1001, np.float32))
show("scan", scan.InclusiveScanKernel(context, np.int32, "a + b", "0")(keys.copy()))
chosen, count, _ = algorithm.copy_if(keys, "ary[i] > 500")
show("copy_if", chosen[: int(count.get())])
radix = algorithm.RadixSort(context, "int *ary", key_expr="ary[i]", sort_arg_names=["ary"])
show("radix sort", radix(keys, key_bits=10)[0][0])
show("bitonic sort", bitonic_sort.BitonicSort(context)(keys[:64].copy())[0])
GENERATE = """void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
    for (int j = 0; j < i % 4; ++j) { APPEND_found(j); }
}"""
lists, _ = algorithm.ListOfListsBuilder(context, [("found", np.int32)], GENERATE, [])(queue, 200)
show("lists", lists["found"].lists)
