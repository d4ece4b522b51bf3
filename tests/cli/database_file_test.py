"""A database that is cut short, read from a protected folder, or kept on a network file system."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from program import HEEDING_MODES, HONE, assert_refused, hone, hone_json, hone_on_mount

KERNEL = "kernel 1\ninput a: f32[48, 64]\nout[i: 48] = sum(k: 64) a[i, k]\n"
# Makes every file system look like NFS.
NETWORK = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/magic.h>
#include <sys/statfs.h>
int statfs(const char *path, struct statfs *system) {
  const int status = ((int (*)(const char *, struct statfs *))dlsym(RTLD_NEXT, "statfs"))(path, system);
  system->f_type = NFS_SUPER_MAGIC;
  return status;
}
"""


@pytest.fixture
def tune(tmp_path):
    (tmp_path / "k.hk").write_text(KERNEL)
    return ["tune", tmp_path / "k.hk", "--threads", 1, "--no-model-timing", "-o"]


def asks_for_a_log(database):
    return database.read_bytes()[18:20] == b"\2\2"


def leave_asking_for_a_log(database):
    """As a copy of a file that was in use is."""
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    assert asks_for_a_log(database)


@pytest.mark.parametrize("kind", ["records", "records in use", "dataset"])
def test_a_truncated_file_is_refused_unchanged(tmp_path, tune, kind):
    file = tmp_path / "cut.db"
    write = ["dataset", "--samples", 1, "-o", file] if kind == "dataset" else [*tune, file, "--trials", 2]
    read = ["cost-model", "evaluate", file] if kind == "dataset" else ["runs", file]
    hone(*write)
    if kind == "records in use":
        leave_asking_for_a_log(file)
    whole = file.read_bytes()
    for lost in [1, len(whole) // 100, 4096, len(whole) // 2, len(whole) - 200]:
        file.write_bytes(whole[:-lost])
        for command in [read, write]:
            assert_refused(*command, naming=["cut.db", "truncated"])
        assert file.read_bytes() == whole[:-lost]


def test_a_copy_is_read_from_a_protected_folder(tmp_path, tune):
    (folder := tmp_path / "50% #1?").mkdir()
    hone(*tune, folder / "r.db", "--trials", 2)
    leave_asking_for_a_log(folder / "r.db")
    assert '"trials": 2' in hone_on_mount(folder, "ro", "runs", folder / "r.db", "--json").stdout
    refused = hone_on_mount(folder, "ro", "runs", folder / "r.db", "--rename", 1, "new", status=1)
    assert "Read-only file system" in refused.stderr


@pytest.mark.parametrize("companions", [[], ["-wal"], ["-wal", "-shm"]], ids=str)
def test_reading_a_protected_copy_leaves_nothing_in_a_writers_way(tmp_path, tune, companions):
    hone(*tune, tmp_path / "r.db", "--trials", 2)
    leave_asking_for_a_log(tmp_path / "r.db")
    (folder := tmp_path / "copy").mkdir()
    with closing(sqlite3.connect(tmp_path / "r.db", isolation_level=None)) as connection:
        connection.execute("UPDATE runs SET name = 'in the log'")
        for suffix in ["", *companions]:
            shutil.copy(tmp_path / f"r.db{suffix}", folder)
    (copy := folder / "r.db").chmod(0o444)
    before = {file: file.stat().st_mode for file in folder.iterdir()}
    assert ("in the log" in hone("runs", copy, launcher=HEEDING_MODES).stdout) == bool(companions)
    assert {file: file.stat().st_mode for file in folder.iterdir()} == before
    copy.chmod(0o644)
    hone(*tune, copy, "--trials", 1, launcher=HEEDING_MODES)
    assert [run["trials"] for run in hone_json("runs", copy)] == [2, 1]


@pytest.mark.parametrize("with_a_log", [False, True])
def test_a_protected_file_of_the_first_version_is_read_unchanged(tmp_path, with_a_log):
    database = tmp_path / "r.db"
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.executescript(Path(__file__).with_name("records_version1.sql").read_text())
        connection.execute(
            "INSERT INTO runs VALUES (7, '', 'old.onnx', 't', 1, 'xgb', 'beam', 0, '{}', '', 0)"
        )
    if with_a_log:
        leave_asking_for_a_log(database)
    before = database.read_bytes()
    database.chmod(0o444)
    assert "old.onnx" in hone("runs", database, launcher=HEEDING_MODES).stdout
    assert database.read_bytes() == before and list(tmp_path.iterdir()) == [database]


@pytest.mark.parametrize("name", ["r.db-wal", "r.db-shm"])
def test_a_protected_log_or_index_is_named(tmp_path, tune, name):
    hone(*tune, tmp_path / "r.db", "--trials", 1)
    leave_asking_for_a_log(tmp_path / "r.db")
    (tmp_path / name).write_bytes(bytes(8))
    (tmp_path / name).chmod(0o444)
    for command in [[*tune, tmp_path / "r.db"], ["runs", tmp_path / "r.db", "--rename", 1, "new"]]:
        assert_refused(*command, naming=[f"{name}: cannot be written: Permission"], launcher=HEEDING_MODES)


@pytest.mark.parametrize("begins_with_a_log", [False, True])
def test_tuners_share_a_file_on_a_network_without_a_log(tmp_path, tune, begins_with_a_log):
    database = tmp_path / "r.db"
    if begins_with_a_log:
        hone(*tune, database, "--trials", 1)
        leave_asking_for_a_log(database)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "nfs.so"], input=NETWORK.encode(), check=True
    )
    environment = {**os.environ, "LD_PRELOAD": str(tmp_path / "nfs.so"), "HONE_LOG": "store=trace"}
    command = [HONE, *map(str, [*tune, database, "--trials", 8])]
    tuners = [subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    for tuner in tuners:
        with tuner:
            modes = [asks_for_a_log(database) for line in tuner.stderr if "is stored" in line]
        assert (tuner.returncode, modes) == (0, [False] * 8)
    assert [run["trials"] for run in hone_json("runs", database)][-3:] == [8] * 3
