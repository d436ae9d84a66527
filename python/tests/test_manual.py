"""The examples in the manual and the READMEs."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "python/README.md"])
def test_the_examples_of_a_page_run(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    text = (ROOT / page).read_text()
    monkeypatch.chdir(tmp_path)
    for name, source in re.findall(r"```c\n// (\S+\.cl)\n(.*?)```", text, re.DOTALL):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(source)
    examples = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert any("assert" in example for example in examples)
    namespace: dict[str, object] = {}
    for example in examples:
        exec(example, namespace)  # noqa: S102


def test_the_demo_checks_its_results(capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(ROOT / "python/examples/particles.py"))
    assert "`table[100007]`" in capsys.readouterr().out
