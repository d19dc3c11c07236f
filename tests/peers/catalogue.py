"""The built-in overloads, as `glslrun doc` lists them.

usage: from catalogue import read_catalogue
"""

import json
import subprocess
from typing import Any, NamedTuple


class Overload(NamedTuple):
    returns: str
    name: str
    params: tuple[tuple[str, str], ...]  # Each has a type and a name.
    available: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.returns} {self.name}({', '.join(ty for ty, _ in self.params)})"


def read_catalogue(binary: str) -> list[Overload]:
    def doc(*name: str) -> Any:
        return json.loads(subprocess.check_output([binary, "doc", *name, "--format", "json"]))

    overloads = []
    for name in (name for chapter in doc()["chapters"] for name in chapter["names"]):
        for entry in doc(name).get("overloads", []):
            head, _, rest = entry["signature"].rstrip(")").partition("(")
            words = [param.split() for param in rest.split(", ") if param]
            params = tuple((param[-2], param[-1]) for param in words)
            overloads.append(Overload(head.split()[-2], name, params, entry["available"]))
    return overloads
