"""Tuning through hone-runner. Every server here is the test's own, on loopback."""

import getpass
import json
import os
import re
import shlex
import shutil
import signal
import socket
import sqlite3
import struct
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from emulated import emulator
from program import HONE, assert_refused, hone, hone_json

PRODUCT = (
    "kernel 1\ninput a: f32[48, 64]\nweight b: f32[64, 48]\nout[i: 48, j: 48] = sum(k: 64) a[i, k] * b[k, j]"
)
TRIALS = 60


@pytest.fixture
def runner(tmp_path):
    hone("runner", "-o", tmp_path / "hone-runner")
    return tmp_path / "hone-runner"


@pytest.fixture
def arm_runner(tmp_path):
    hone("runner", "-o", tmp_path / "arm-runner", "--target", "aarch64")
    return shlex.join([*emulator(), str(tmp_path / "arm-runner")])


@pytest.fixture
def tuning(tmp_path):
    (tmp_path / "product.hk").write_text(PRODUCT)
    return ["tune", tmp_path / "product.hk", "-o", tmp_path / "records.db"]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def trials_in(database):
    if not database.exists():
        return []
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("SELECT id, schedule, failure FROM trials ORDER BY id").fetchall()
    except sqlite3.OperationalError:  # It is being created.
        return []


def processes_of(program):
    return [
        int(link.parent.name) for link in Path("/proc").glob("[0-9]*/cmdline") if is_running(link, program)
    ]


def is_running(command_line, program):
    try:
        return command_line.read_bytes() == bytes(program) + b"\0"
    except OSError:
        return False


def tune_and_kill(tuning, runner, commands, remove=False):
    """Kills one runner in mid-run. Gives the exit status and the messages, if no trial is lost."""
    flags = [f"--runner={command}" for command in commands]
    command = [HONE, *tuning, "--trials", str(TRIALS), "--threads", "1", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as tuner:
        wait_until(lambda: len(trials_in(tuning[-1])) >= 4 or tuner.poll() is not None)
        finished = trials_in(tuning[-1])
        victim = processes_of(runner)[0]
        if remove:
            runner.unlink()
        os.kill(victim, signal.SIGKILL)
        messages = tuner.communicate(timeout=240)[1]
    assert trials_in(tuning[-1])[: len(finished)] == finished
    assert {failure for _, _, failure in trials_in(tuning[-1])} == {""}
    assert "was lost" in messages
    wait_until(lambda: not processes_of(runner))
    return tuner.returncode, messages


def test_the_runner_is_small_and_a_login_banner_does_no_harm(runner):
    assert runner.stat().st_size < 100_000
    device = hone_json("runner", "--test", f"echo Starting hone-runner on board; {runner}")
    assert device == hone_json("runner", "--test", runner)
    assert device["cores"] >= 1


def test_the_target_that_the_test_names_can_be_given(tmp_path, tuning, arm_runner):
    target = hone_json("runner", "--test", arm_runner)["target"]
    assert hone_json("compile", tuning[1], "-o", tmp_path / "m.so", "--target", target)["target"] == target


def test_the_runner_replaces_no_device(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert_refused("runner", "-o", tmp_path / "pipe", naming=["device"])


def test_a_runner_is_given_the_sizes_of_open_dimensions(tuning, runner):
    tuning[1].write_text(
        "kernel 3\nestimate $0: 45\ninput a: f32[$0, 64]\ntwice[i: $0, k: 64] = sum(r: 2) a[i, k]\n"
        "out[i: $0, j: $0] = sum(k: 64) twice[i, k] * a[j, k]"
    )
    result = hone_json(*tuning, "--runner", runner, "--trials", 4, "--threads", 1)
    assert (result["trials"], result["failed_trials"]) == (4, 0)


def test_a_runner_that_stalls_costs_no_trial(tuning, runner):
    command = [HONE, *tuning, "--trials", "30", "--threads", "1", "--timeout", "3", "--runner", runner]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as tuner:
        wait_until(lambda: len(trials_in(tuning[-1])) >= 4 or tuner.poll() is not None)
        (stalled,) = processes_of(runner)
        os.kill(stalled, signal.SIGSTOP)
        status = tuner.wait(timeout=240)
    with suppress(ProcessLookupError):
        os.kill(stalled, signal.SIGKILL)
    assert (status, [failure for _, _, failure in trials_in(tuning[-1])]) == (0, [""] * 30)


def test_a_command_that_fails_gives_its_own_complaint(tuning):
    naming = ["status 255", "No route to board"]
    assert_refused(*tuning, "--runner", "echo No route to board >&2; exit 255", naming=naming)
    assert not tuning[-1].exists()


def test_more_threads_than_a_runner_has_cores_are_refused(tuning, runner):
    on_one_core = f"taskset -c {min(os.sched_getaffinity(0))} {runner}"
    flags = ["--runner", runner, "--runner", on_one_core, "--threads", 2]
    assert_refused(*tuning, *flags, naming=["2 threads", "may use 1 ", "--cpus-per-task"])
    assert not tuning[-1].exists()


def test_a_runner_that_comes_back_with_fewer_cores_is_given_up(tmp_path, tuning, runner):
    if hone_json("runner", "--test", runner)["cores"] == 1:
        pytest.skip("needs two cores")
    on_one_core, started = f"taskset -c {min(os.sched_getaffinity(0))} {runner}", tmp_path / "started"
    command = f"if [ -e {started} ]; then {on_one_core}; else touch {started}; {runner}; fi"
    assert_refused(
        *tuning, "--runner", command, "--target", "host", "--threads", 2, naming=["fewer cores (1)"]
    )
    assert trials_in(tuning[-1]) == []


def test_a_command_that_starts_two_runners_is_refused(runner):
    command = f"greeting=$({runner} </dev/null); echo $greeting; {runner}"
    assert_refused("runner", "--test", command, naming=["more than one runner", "--ntasks=1"])


def test_a_runner_reports_the_caches_that_linux_does(runner):
    folder = Path(f"/sys/devices/system/cpu/cpu{min(os.sched_getaffinity(0))}/cache/index3")
    if not (folder / "size").exists():
        pytest.skip("this machine reports no third cache")
    expected = int((folder / "size").read_text().removesuffix("K\n")) << 10
    assert hone_json("runner", "--test", runner)["cache_bytes"][2] == expected


def test_a_crash_is_told_from_a_loss(runner):
    with subprocess.Popen([runner], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdin.write(struct.pack("4q", 5, 0, 0, 0))
        process.stdin.flush()
        process.stdout.read(33)
        process.send_signal(signal.SIGSEGV)
        assert struct.unpack("4qx", process.stdout.read()) == (9, 0, signal.SIGSEGV, 0)


def test_a_run_on_arm_gives_records_for_that_target(tmp_path, tuning, arm_runner):
    result = hone_json(*tuning, "--runner", arm_runner, "--trials", 6, "--target", "cortex-a76")
    assert (result["trials"], result["failed_trials"], result["model"]) == (6, 0, None)
    assert hone_json(*tuning, "--runner", arm_runner, "--trials", 8, "--resume")["trials"] == 8
    flags = ["-o", tmp_path / "m.so", "--target", "cortex-a76", "--tuning-records", tuning[-1]]
    assert hone_json("compile", tuning[1], *flags)["schedules"][0]["source"] in ("record", "default_won")


def test_unlike_cpus_are_not_mixed(tuning, runner, arm_runner):
    assert_refused(*tuning, "--runner", runner, "--runner", arm_runner, naming=["unlike CPUs", "(neon)"])
    assert_refused(
        *tuning, "--runner", arm_runner, "--target", "x86-64", naming=["cannot run code for x86-64"]
    )


def test_a_lost_runners_trials_go_to_the_other(tmp_path, tuning, runner):
    other = shutil.copy(runner, tmp_path / "other")
    status, messages = tune_and_kill(tuning, runner, [runner, other], remove=True)
    assert (status, len(trials_in(tuning[-1]))) == (0, TRIALS)
    assert "is given up" in messages


def test_a_run_resumes_after_its_last_runner_is_lost(tuning, runner):
    status, messages = tune_and_kill(tuning, runner, [runner], remove=True)
    assert status == 1
    assert "--resume" in messages
    assert_refused(*tuning, "--resume", naming=["--runner"])
    hone("runner", "-o", runner)
    assert hone_json(*tuning, "--resume", "--runner", runner)["trials"] == TRIALS


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            yield
        finally:
            server.terminate()


def succeeds(command):
    return subprocess.run(command, shell=True, capture_output=True, check=False).returncode == 0


@pytest.mark.skipif(not Path("/usr/sbin/sshd").exists(), reason="needs openssh-server")
def test_a_run_over_ssh_survives_a_killed_runner(tmp_path, tuning, runner):
    key, port = tmp_path / "key", free_port()
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (tmp_path / "known").write_text("* " + key.with_suffix(".pub").read_text())
    (tmp_path / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {key}\nAuthorizedKeysFile {key}.pub\nStrictModes no\n"
        "PasswordAuthentication no\nKbdInteractiveAuthentication no\nPidFile none\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    ssh = f"ssh -F none -i {key} -p {port} -o BatchMode=yes -o UserKnownHostsFile={tmp_path}/known 127.0.0.1"
    with serving("/usr/sbin/sshd", "-D", "-f", tmp_path / "sshd.conf"):
        wait_until(lambda: succeeds(f"{ssh} true"))
        assert tune_and_kill(tuning, runner, [f"{ssh} {runner}"] * 2)[0] == 0
    assert len(trials_in(tuning[-1])) == TRIALS


def check_the_documented_srun(runner, cores):
    """It must start one runner with every core asked for, alone or inside a job of many tasks."""
    manual = (Path(__file__).parents[2] / "docs/other-machines.md").read_text()
    srun = re.search(r'"(srun .*?)\./hone-runner"', manual)[1]
    test = [HONE, "runner", "--json", "--test", re.sub(r"task=\d+", f"task={cores}", srun) + str(runner)]
    for job in ([], ["salloc", f"--ntasks={cores}"]):
        assert json.loads(subprocess.check_output([*job, *test], timeout=120))["cores"] == cores


@pytest.mark.skipif(not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs Slurm, and root")
def test_a_run_through_slurm_survives_a_killed_runner(tmp_path, tuning, runner, monkeypatch):
    host, munge = socket.gethostname().partition(".")[0], tmp_path / "munge"
    cores = os.cpu_count()
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": free_port(),
        "SlurmdPort": free_port(),
        "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
        "SlurmUser": getpass.getuser(),
        "AuthInfo": f"socket={munge}.socket",
        "StateSaveLocation": tmp_path / "state",
        "SlurmdSpoolDir": tmp_path / "spool",
        "SlurmctldPidFile": tmp_path / "controller.pid",
        "SlurmdPidFile": tmp_path / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/affinity",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "ReturnToService": 2,
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs={cores}",
        "PartitionName": "all Nodes=ALL Default=YES",
    }
    (tmp_path / "slurm.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "slurm.conf"))
    munge.with_suffix(".key").write_bytes(os.urandom(128))
    files = [f"--{kind}-file={munge}.{kind}" for kind in ("key", "pid", "seed")]
    with serving("munged", "--foreground", "--force", f"--socket={munge}.socket", *files):
        wait_until(munge.with_suffix(".socket").exists)
        with serving("slurmctld", "-D"), serving("slurmd", "-D"):
            wait_until(lambda: succeeds("sinfo | grep 'idle '"))
            assert tune_and_kill(tuning, runner, [f"srun --ntasks=1 {runner}"] * 2)[0] == 0
            check_the_documented_srun(runner, cores)
    assert len(trials_in(tuning[-1])) == TRIALS
