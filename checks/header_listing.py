"""What a generated C header declares for its users, as statements, one a line."""

from __future__ import annotations

import re
from collections.abc import Iterator

NOT_CODE = re.compile(r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/', re.DOTALL)


def declarations(header: str, prefix: str) -> Iterator[str]:
    """`clinch_launch`, and each macro, type and function behind `prefix`, less the names of parameters."""
    code = NOT_CODE.sub("", header)
    yield from re.findall(rf"(?m)^#define {prefix}_.*\S", code)
    for found in re.finditer(r"(?ms)^typedef (?:[^{;]*\{.*?^\} )?[^;]*;", code):
        if found[0].endswith(f" {prefix}_kernels;"):
            # Its fields are private.
            yield f"typedef {prefix}_kernels"
        elif re.search(rf"\b({prefix}_\w+|clinch_launch)[\[\]\d]*;$", found[0]):
            yield " ".join(found[0].split())
    for start, parameters in re.findall(rf"(?m)^CLINCH_FUNCTION ([^(]*\b{prefix}_\w+)\(([^{{]*)\) \{{", code):
        types = (re.sub(r"\s*\w+$", "", each.strip()) for each in parameters.split(","))
        yield f"{start}({', '.join(types)})"
