"""Runs clang-tidy in parallel, skipping files that have passed before.

A pass is remembered under a hash of the checks, the compile command and the content of every file that
the source includes. The checkout's own path is left out, so that checkouts share their results.

Most of a check's time goes on parsing libraries, so files with the same flags share a precompiled header.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
CLANG = "clang++-22"  # A precompiled header serves only its own version.
SCANNER = "clang-scan-deps-22"
ROOT = Path(__file__).resolve().parent.parent
FEWEST_SHARERS = 6


@dataclass
class Source:
    file: Path
    flags: list[str]
    includes: list[str]  # The -I flags, which a precompiled header does not depend on.
    libraries: set[str]  # What it and the project's headers include in angle brackets.
    mark: Path  # Exists once it has passed.
    precompiled: Path | None = None


path_of = functools.cache(Path)  # There are hundreds of thousands, and few distinct ones.


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@functools.cache
def libraries_of(path: Path) -> list[str]:
    is_own = path.resolve().is_relative_to(ROOT)
    return re.findall(r"^#include <(.+)>", path.read_text(), re.MULTILINE) if is_own else []


def arguments_of(command: dict[str, str]) -> list[str]:
    arguments = shlex.split(command["command"])
    if "-include-pch" in arguments:  # The build's is of another version of Clang.
        del arguments[arguments.index("-include-pch") : arguments.index("-include-pch") + 2]
    return arguments[: arguments.index("-o")]


def find_includes(commands: dict[str, list[str]], build: Path) -> dict[str, list[Path]]:
    """For each file, itself and all that it includes. One run reads each header once."""
    entries = [
        {"directory": str(build), "file": file, "arguments": [*arguments, "-c", file]}
        for file, arguments in commands.items()
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        print(json.dumps(entries), file=database, flush=True)
        scan = [SCANNER, "-format=experimental-full", "-compilation-database", database.name]
        found = json.loads(subprocess.run(scan, stdout=subprocess.PIPE, check=True).stdout)
    units = [unit["commands"][0] for unit in found["translation-units"]]
    return {unit["input-file"]: list(map(path_of, unit["file-deps"])) for unit in units}


def read_source(file: str, arguments: list[str], included: list[Path], build: Path, cache: Path) -> Source:
    # What is generated follows from the other files, and may hold the checkout's path.
    generated = f"{build}/"
    included = [path for path in included if not str(path).startswith(generated)]

    key = hashlib.sha256(CLANG_TIDY.encode() + digest(ROOT / ".clang-tidy"))
    for argument in [*arguments, file]:
        if not argument.startswith("-DHONE_SHARED_DIR="):
            key.update(argument.replace(str(build), "BUILD").replace(str(ROOT), "ROOT").encode())
    for path in included:
        key.update(digest(path))
    flags = [argument for argument in arguments[1:] if not argument.startswith("-I")]
    includes = [argument for argument in arguments if argument.startswith("-I")]
    libraries = {name for path in included for name in libraries_of(path)}
    return Source(Path(file), flags, includes, libraries, cache / key.hexdigest())


def precompile(sources: list[Source], header: Path) -> None:
    """Gives sources of the same flags the libraries that a fifth of them use."""
    uses = Counter(name for source in sources for name in source.libraries)
    common = sorted(name for name, count in uses.items() if count * 5 >= len(sources))
    header.write_text("".join(f"#include <{name}>\n" for name in common))
    precompiled = header.with_suffix(".pch")
    options = ["-x", "c++-header", "-fpch-instantiate-templates", "-w"]
    subprocess.run([CLANG, *sources[0].flags, *options, header, "-o", precompiled], check=True)
    for source in sources:
        source.precompiled = precompiled


def check(source: Source) -> bool:
    extra = ["-include-pch", str(source.precompiled)] if source.precompiled else []
    command = [CLANG_TIDY, "--quiet", str(source.file), "--", *source.flags, *source.includes, *extra]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    source.mark.touch()
    return True


def check_all(sources: list[Source], pool: ThreadPoolExecutor) -> list[bool]:
    by_flags = defaultdict(list)
    for source in sources:
        if source.file.suffix == ".cpp":
            by_flags[tuple(source.flags)].append(source)
    groups = [group for group in by_flags.values() if len(group) >= FEWEST_SHARERS]
    with tempfile.TemporaryDirectory() as scratch:
        list(pool.map(precompile, groups, [Path(scratch, f"{i}.h") for i in range(len(groups))]))
        return list(pool.map(check, sources))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="folder with compile_commands.json")
    parser.add_argument("--cache", type=Path, required=True, help="folder that remembers passes")
    parser.add_argument("files", type=Path, nargs="+", help="headers are checked through their users")
    options = parser.parse_args()

    build = options.build.resolve()
    wanted = {path.resolve() for path in options.files}
    database = json.loads((build / "compile_commands.json").read_text())
    commands = {
        command["file"]: arguments_of(command)
        for command in database
        if Path(command["file"]).resolve() in wanted
    }
    includes = find_includes(commands, build)
    sources = [read_source(file, commands[file], includes[file], build, options.cache) for file in commands]
    options.cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = check_all([source for source in sources if not source.mark.exists()], pool).count(False)
    print(f"clang-tidy: {len(sources) - failures} of {len(sources)} files pass")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
