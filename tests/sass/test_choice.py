"""Which code runs, on which device."""

import pytest

CUBIN_ONLY = "-gencode=arch=compute_86,code=sm_86"
PTX_ONLY = "-gencode=arch=compute_75,code=compute_75"


def launches(result):
    stats = result.report["stats"]
    return {"ptx": stats["ptx_launches"], "sass": stats["sass_launches"]}


@pytest.mark.parametrize(
    ("flags", "options", "isa", "device"),
    [
        (["-arch=sm_90"], [], "sass", "sm_90"),
        (["-arch=sm_90"], ["--isa=ptx"], "ptx", "sm_90"),
        (["-arch=sm_90", "-G"], [], "ptx", "sm_90"),
        (["-arch=sm_90", "-G"], ["--isa=sass"], "sass", "sm_90"),
        (["-arch=sm_75"], [], "ptx", "sm_90"),
        (["-arch=sm_75"], ["--arch=sm_75"], "sass", "sm_75"),
        (["-arch=sm_75"], ["--isa=sass"], "sass", "sm_75"),
        (["-arch=sm_75"], ["--isa=sass", "--arch=sm_120"], "sass", "sm_120"),
        (["-arch=sm_75", "-rdc=true"], ["--isa=sass", "--arch=sm_90"], "sass", "sm_90"),
        ([PTX_ONLY], ["--isa=sass"], "sass", "sm_90"),
        ([CUBIN_ONLY], [], "sass", "sm_86"),
        ([CUBIN_ONLY], ["--arch=sm_89"], "sass", "sm_89"),
    ],
)
def test_code_and_device(nvcc, margay, flags, options, isa, device):
    result = margay.run(nvcc("modes.cu", *flags), *options)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"49 on {device}\n", "")
    assert launches(result) == {"ptx": 0, "sass": 0, isa: 1}


def test_ptx_does_not_fall_back(nvcc, margay):
    result = margay.run(nvcc("modes.cu", CUBIN_ONLY), "--isa=ptx")
    assert result.returncode == 125
    assert "has no PTX" in result.stderr


@pytest.fixture
def old_nvdisasm(tmp_path, monkeypatch):
    tool = tmp_path / "nvdisasm"
    tool.write_text("#!/bin/sh\necho \"Allowed values for this option: 'SM70','SM75'.\"\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")


@pytest.mark.usefixtures("old_nvdisasm")
def test_auto_uses_ptx_with_an_old_nvdisasm(nvcc, margay):
    result = margay.run(nvcc("modes.cu", "-arch=sm_90"), args=["skip"])
    assert (result.returncode, launches(result)) == (0, {"ptx": 2, "sass": 0})
    assert result.stderr.count("running PTX") == 1
    assert "too old for sm_90" in result.stderr


@pytest.mark.usefixtures("old_nvdisasm")
@pytest.mark.parametrize(("flag", "options"), [("-arch=sm_90", ["--isa=sass"]), (CUBIN_ONLY, [])])
def test_says_how_to_get_nvdisasm(nvcc, margay, flag, options):
    result = margay.run(nvcc("modes.cu", flag), *options)
    assert result.returncode == 125
    assert "nvidia-cuda-nvdisasm" in result.stderr
