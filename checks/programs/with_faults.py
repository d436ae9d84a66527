#!/usr/bin/env python3
"""with_faults.py FOLDER faulty|fixed: launches that kernel of each case in the folder, under the case's name."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
folder, kernel = Path(sys.argv[1]), sys.argv[2]
queue = cl.CommandQueue(cl.create_some_context(interactive=False))


def argument(given: Any) -> Any:
    dtype = np.dtype(given["dtype"])
    if given["kind"] == "scalar":
        return dtype.type(given["value"])
    if given["kind"] == "local":
        return cl.LocalMemory(given["len"] * dtype.itemsize)
    values = np.arange(given["len"]) * (given["fill"] == "iota") if isinstance(given["fill"], str) else given["fill"]
    return cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.array(values).astype(dtype))


for case in json.loads((folder / "cases.json").read_text()):
    name = case["name"]
    program = cl.Program(queue.context, (folder / f"{name}.cl").read_text()).build([f"-D{kernel}={name}"])
    arguments = [argument(given) for given in case["args"]]
    cl.Kernel(program, name)(queue, case["global"], case["local"], *arguments).wait()
