"""Refreshes translations/AREA_LANGUAGE.ts from the sources, or checks that each is complete and current."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
LANGUAGES = ("zh_CN", "zh_TW")


def areas() -> dict[str, list[Path]]:
    """Each folder of views/ is an area, except that the common one belongs to the shell. The tables of
    options, which core/ holds, are another."""
    views = {folder.name: [folder] for folder in sorted((ROOT / "views").iterdir()) if folder.is_dir()}
    return {"shell": [ROOT / "app/studio", *views.pop("common")], "options": [ROOT / "core/driver"], **views}


def refresh(lupdate: str, folders: list[Path], files: list[Path]) -> list[str]:
    """Returns lupdate's complaints, each of which is text that would not find its translation."""
    options = ["-silent", "-locations", "none", "-no-obsolete", "-disable-heuristic", "similartext"]
    options += ["-tr-function-alias", "Q_DECLARE_TR_FUNCTIONS+=HONE_MARKS_TRANSLATIONS"]
    sources = sorted(
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".h", ".cpp")
    )
    command: list[str | Path] = [lupdate, *options, "-I", ROOT, "-I", ROOT / "core", *sources, "-ts", *files]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return [line for line in done.stderr.splitlines() if line.strip()]


def read_messages(file: Path) -> dict[tuple[str, str, str], str | None]:
    """Maps context, source and comment to the translation, or to None if it is not finished."""
    messages: dict[tuple[str, str, str], str | None] = {}
    for context in ElementTree.parse(file).iter("context") if file.exists() else []:
        for message in context.iter("message"):
            key = (
                context.findtext("name", ""),
                message.findtext("source", ""),
                message.findtext("comment", ""),
            )
            translation = message.find("translation")
            finished = translation is not None and translation.get("type") is None
            text = "".join(translation.itertext()).strip() if translation is not None else ""
            messages[key] = text if finished and text else None
    return messages


def markers(text: str) -> list[str]:
    return sorted(re.findall(r"%L?(?:\d+|n)", text))


def faults(kept: Path, fresh: Path) -> Iterator[str]:
    have, wanted = read_messages(kept), read_messages(fresh)
    for key in sorted(have.keys() | wanted.keys()):
        where = f"{kept.name}: {key[0]}: {key[1]!r}"
        translation = have.get(key)
        if key not in wanted:
            yield f"{where} is no longer in the sources"
        elif translation is None:
            yield f"{where} is not translated"
        elif markers(translation) != markers(key[1]):
            yield f"{where} has other % markers than its translation"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev translate", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(areas())} (default: all)")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail on any fault")
    parser.add_argument("--lupdate", default="/usr/lib/qt6/bin/lupdate")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(areas()):
        parser.error(f"there is no area called {unknown.pop()}")

    found: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        for area in arguments.areas or areas():
            kept = [ROOT / "translations" / f"{area}_{language}.ts" for language in LANGUAGES]
            fresh = [Path(scratch, file.name) for file in kept] if arguments.check else kept
            for file, copy in zip(kept, fresh, strict=True):
                if file != copy and file.exists():
                    shutil.copy(file, copy)
            found += refresh(arguments.lupdate, areas()[area], fresh)
            for file, copy in zip(kept, fresh, strict=True):
                found += faults(file, copy)
    for fault in found:
        print(fault)
    return 1 if found and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
