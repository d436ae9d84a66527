"""What the tests share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import clinch

KERNELS = Path(__file__).with_name("kernels.cl")


@contextmanager
def refused(*words: str, **fields: object) -> Iterator[None]:
    with pytest.raises(clinch.Error) as raised:
        yield
    message = str(raised.value)
    assert all(word in message for word in words), message
    assert {name: getattr(raised.value, name) for name in fields} == fields, message
    assert not any(rust in (raised.value.fix or "") for rust in ("::", "&mut", "unsafe")), message


def same(actual: Any, expected: Any) -> None:
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    np.testing.assert_array_equal(actual, expected)


def floats(*values: float) -> Any:
    return np.array(values, np.float32)


def ints(*values: int) -> Any:
    return np.array(values, np.int32)
