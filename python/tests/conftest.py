from pathlib import Path

import pytest

import clinch


@pytest.fixture(scope="session")
def k() -> clinch.Program:
    return clinch.load(Path(__file__).with_name("kernels.cl"))
