"""Rewrites a file of tools/requirements with the newest versions of its packages, and their hashes.

The file's first line names the packages: "# Wanted: NAME...". Run this with Debian's Python, since
the hashes are those of the wheels for the running version.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ARCHITECTURES = ("x86_64", "aarch64")
GLIBC_MINOR_VERSIONS = range(36, 16, -1)


def resolve(wanted: list[str], architecture: str) -> dict[str, str]:
    """Maps NAME==VERSION to the hash of its wheel, for `wanted` and all that they need."""
    tags = [f"manylinux_2_{minor}" for minor in GLIBC_MINOR_VERSIONS] + ["manylinux2014"]
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--report=-"]
    command += ["--ignore-installed", "--only-binary=:all:", "--target=unused"]
    command += [f"--platform={tag}_{architecture}" for tag in tags]
    report = json.loads(subprocess.check_output(command + wanted))
    return {
        "{name}=={version}".format(**item["metadata"]).lower(): (
            item["download_info"]["archive_info"]["hashes"]["sha256"]
        )
        for item in report["install"]
    }


def main(path: Path) -> None:
    heading = path.read_text().splitlines()[0]
    hashes: dict[str, set[str]] = defaultdict(set)
    for architecture in ARCHITECTURES:
        for pin, digest in resolve(heading.removeprefix("# Wanted:").split(), architecture).items():
            hashes[pin].add(digest)
    lines = [heading, "# Written by tools/pin.py."]
    for pin, digests in sorted(hashes.items()):
        lines.append(" \\\n    --hash=sha256:".join([pin, *sorted(digests)]))
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
