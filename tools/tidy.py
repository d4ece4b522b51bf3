"""Runs clang-tidy in parallel, skipping files that have passed before.

A pass is remembered under a hash of the checks, the compile command and the content of every file that
the source includes. The checkout's own path is left out, so that checkouts share their results.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def included_files(arguments: list[str], directory: Path) -> list[Path]:
    rule = subprocess.run([*arguments, "-M"], cwd=directory, capture_output=True, text=True, check=True)
    return [directory / name for name in shlex.split(rule.stdout.replace("\\\n", " "))[1:]]


def cache_key(command: dict[str, str], build: Path) -> str:
    arguments = shlex.split(command["command"])
    output = arguments.index("-o")
    del arguments[output : output + 2]
    arguments.remove("-c")

    key = hashlib.sha256(CLANG_TIDY.encode() + digest(ROOT / ".clang-tidy"))
    for argument in arguments:
        if not argument.startswith("-DHONE_SHARED_DIR="):
            key.update(argument.replace(str(build), "BUILD").replace(str(ROOT), "ROOT").encode())
    for path in included_files(arguments, Path(command["directory"])):
        # What is generated follows from the other files, and may hold the checkout's path.
        if not path.is_relative_to(build):
            key.update(digest(path))
    return key.hexdigest()


def check(command: dict[str, str], build: Path, cache: Path) -> bool:
    try:
        passed = cache / cache_key(command, build)
    except subprocess.CalledProcessError as error:
        print(error.stderr, flush=True)
        return False
    if passed.exists():
        return True
    result = subprocess.run(
        [CLANG_TIDY, "--quiet", "-p", str(build), command["file"]], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    passed.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="folder with compile_commands.json")
    parser.add_argument("--cache", type=Path, required=True, help="folder that remembers passes")
    parser.add_argument("files", type=Path, nargs="+", help="headers are checked through their users")
    options = parser.parse_args()

    build = options.build.resolve()
    wanted = {path.resolve() for path in options.files}
    database = json.loads((build / "compile_commands.json").read_text())
    commands = [command for command in database if Path(command["file"]).resolve() in wanted]
    options.cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda command: check(command, build, options.cache), commands))
    print(f"clang-tidy: {sum(results)} of {len(results)} files pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
