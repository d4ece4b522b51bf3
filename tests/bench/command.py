"""Runs `hone` for the benchmarks."""

import json
import subprocess
from pathlib import Path
from typing import Any


def hone_json(hone: Path, *arguments: object) -> Any:
    done = subprocess.run([hone, *map(str, arguments), "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)
