"""The exit status and the report, however the program ends."""

import json
import os
import signal
import subprocess
import sys

import pexpect
import pytest


@pytest.fixture(scope="module")
def ends(nvcc):
    return nvcc("ends.cu")


@pytest.mark.parametrize(
    ("steps", "status", "findings"),
    [
        ("good", 0, 0),
        ("good fail", 7, 0),
        ("bad", 3, 1),
        ("bad fail", 7, 1),
        ("bad abort", -signal.SIGABRT, 1),
        ("bad kill", -signal.SIGKILL, 1),
        ("fork bad", 3, 1),
    ],
)
def test_status_and_report(margay, ends, steps, status, findings):
    result = margay.run(ends, args=steps.split())
    assert result.returncode == status
    assert [finding["kind"] for finding in result.findings] == ["out-of-bounds"] * findings
    assert result.report["stats"]["launches"] == 1


def test_program_that_never_touches_cuda(margay):
    result = margay.run("false")
    assert (result.returncode, result.findings, result.report["stats"]["launches"]) == (1, [], 0)


def test_one_report_covers_every_child(margay, ends):
    result = margay.run("sh", args=["-c", '"$0" bad & "$0" good good; wait', ends])
    assert (result.returncode, len(result.findings)) == (3, 1)
    assert result.report["stats"]["launches"] == 3


def test_a_report_for_each_process(margay, ends, tmp_path):
    script = 'echo $$; "$0" bad & echo $!; "$0" good & echo $!; wait'
    pids = margay("run", "--report=r%p.json", "sh", "-c", script, ends).stdout.split()
    reports = [json.loads((tmp_path / f"r{pid}.json").read_text()) for pid in pids]
    counts = [(len(report["findings"]), report["stats"]["launches"]) for report in reports]
    assert counts == [(0, 0), (1, 1), (0, 1)]


def test_report_stays_put_when_the_program_changes_folder(margay, tmp_path):
    margay("run", "--report=r.sarif", "sh", "-c", "cd /")
    assert json.loads((tmp_path / "r.sarif").read_text())["version"] == "2.1.0"


def start(margay, script):
    """margay running a script, which has printed its first line."""
    command = [margay.path, "run", "--report=r.json", sys.executable, "-uc", script]
    process = subprocess.Popen(command, cwd=margay.folder, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline()
    return process


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM])
def test_signal_sent_to_margay_reaches_the_program(margay, number):
    script = (
        f"import signal as s; s.pthread_sigmask(s.SIG_BLOCK, [{int(number)}]);"
        f"print('ready'); exit(s.sigtimedwait([{int(number)}], 60).si_signo + 40)"
    )
    with start(margay, script) as process:
        process.send_signal(number)
        assert process.wait(60) == number + 40


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_program_does_not_outlive_margay(margay, tmp_path, number):
    with start(margay, "import time; print('ready'); time.sleep(60); print('alive')") as process:
        process.send_signal(number)
        assert (process.wait(60), process.stdout.read()) == (-number, "")
    assert ('"findings"' in (tmp_path / "r.json").read_text()) == (number == signal.SIGTERM)


COUNT_INTERRUPTS = """
import signal as s
s.pthread_sigmask(s.SIG_BLOCK, [s.SIGINT])
print("ready")
s.sigwait([s.SIGINT])
print("again" if s.sigtimedwait([s.SIGINT], 0.3) else "once")
"""


def test_ctrl_c_reaches_the_program_once(margay):
    terminal = margay.spawn("run", sys.executable, "-c", COUNT_INTERRUPTS)
    terminal.expect("ready")
    terminal.sendintr()
    assert terminal.expect(["once", "again"]) == 0
    assert terminal.wait() == 0


def test_ctrl_z_and_fg(margay):
    environment = os.environ | {"PS1": "shell> ", "TERM": "dumb", "M": str(margay.path)}
    with pexpect.spawn("bash --norc", env=environment, encoding="utf-8") as shell:
        shell.sendline("""\"$M" run sh -c 'echo "ready$#"; read line; exit $line'""")
        shell.expect("ready0")
        shell.sendcontrol("z")
        shell.expect("Stopped.*shell> ")
        shell.sendline('fg; echo "status $?"')
        shell.expect("exit \\$line'")
        shell.sendline("9")
        shell.expect("status 9")


def test_ignored_signals_stay_ignored(margay):
    script = 'trap "" HUP; "$0" run sh -c \'kill -HUP $$; echo survived\''
    assert subprocess.check_output(["sh", "-c", script, margay.path], text=True) == "survived\n"
