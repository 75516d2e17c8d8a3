import os

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "name the program"),
        ("./app", "margay run ./app"),
        ("fly true", "no command 'fly'"),
        ("run --fast true", "no option --fast"),
        ("run --isa", "--isa needs a value"),
        ("run --isa=x86 true", "auto, ptx or sass"),
        ("run --arch=90 true", "such as sm_90"),
        ("run --arch=sm_91 true", "sm_91"),
        ("run --check=memroy true", "'memroy' is not a check"),
        ("run --check= true", "'' is not a check"),
        ("run --check=memory,race true", "no race check"),
        ("run --engine=jit true", "no JIT"),
        ("debug --gpu true", "real GPU"),
        ("run --threads=0 true", "from 1 to"),
        ("run --seed=-1 true", "'-1' is not a whole number"),
        ("run --seed=99999999999999999999 true", "not a whole number"),
        ("debug --launch=3-2 true", "--launch=3-2"),
        ("run --launch=1 true", "no option --launch"),
        ("run --kernel=( true", "not a regular expression"),
        ("run --no-attach=1 true", "takes no value"),
        ("run --report=absent/r.json true", "cannot write the report"),
        ("run --report=absent/%p.json true", "cannot write the report"),
        ("run ./absent", "cannot run ./absent: No such file"),
        ("run absent", "no absent on PATH"),
        ("run app.cu", "compile it first"),
    ],
)
def test_mistake_gets_one_message(margay, arguments, message):
    result = margay(*arguments.split())
    assert (result.returncode, result.stdout) == (125, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("separator", [[], ["--"]])
def test_options_end_at_the_program(margay, separator):
    words = ["--isa=x", "--", "--help", "", "[a,b]", "$HOME *"]
    result = margay("run", "--seed", "1", "--check=all", *separator, "printf", "<%s>", *words)
    assert (result.stdout, result.stderr) == ("".join(f"<{word}>" for word in words), "")


def test_standard_streams_are_the_programs(margay):
    result = margay("run", "sh", "-c", "cat; echo oops >&2", input="hello\n")
    assert (result.returncode, result.stdout, result.stderr) == (0, "hello\n", "oops\n")


def test_margay_options_are_defaults(margay, tmp_path):
    env = {"MARGAY_OPTIONS": " --report='my report.json' --kernel=a|b\\(  --launch 2 "}
    assert margay("run", "--report=other.json", "true", env=env).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["other.json"]
    assert margay("run", "true", env=env).returncode == 0
    assert (tmp_path / "my report.json").exists()


@pytest.mark.parametrize("text", ["--isa=x86", "--fast", "./app", "--report='open"])
def test_mistake_in_margay_options_says_where_it_is(margay, text):
    result = margay("run", "true", env={"MARGAY_OPTIONS": text})
    assert result.returncode == 125
    assert "MARGAY_OPTIONS" in result.stderr


def test_users_preload_is_kept(margay):
    result = margay("run", "printenv", "LD_PRELOAD", env={"LD_PRELOAD": "libm.so.6"})
    assert result.stdout.startswith("libm.so.6:")


def test_help(margay):
    assert "doctor" in margay("--help").stdout
    assert "--no-attach" in margay("run", "--help").stdout
    assert margay().returncode == 125


def test_doctor_tells_good_tools_from_old_and_broken_ones(margay, tmp_path):
    for name, script in [("gdb", "echo 'GNU gdb (Ubuntu 9.2-0) 9.2'"), ("nvdisasm", "exit 1")]:
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    result = margay("doctor", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    rows = dict(line.split(maxsplit=1) for line in result.stderr.splitlines())
    assert rows["nvcc"].startswith("ok")
    assert "is 9.2, older than 13" in rows["gdb"]
    assert "apt install gdb" in rows["gdb"]
    assert "does not run" in rows["nvdisasm"]
