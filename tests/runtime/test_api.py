"""The runtime API against what an H100 printed for the same programs."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


def recorded(name, major):
    """CUDA 12 has its own record only where it differs."""
    own = PROGRAMS / f"{name}.cuda{major}.expected"
    return (own if own.exists() else PROGRAMS / f"{name}.expected").read_text()


@pytest.fixture(scope="module")
def major(nvcc):
    """The toolkit's major version, which a program carries in the name of cudart's function."""
    program = nvcc("programs/properties.cu", "-arch=sm_90")
    return 12 if b"cudaGetDeviceProperties_v2" in program.read_bytes() else 13


@pytest.mark.parametrize("name", ["properties", "memory", "launches", "streams", "sticky"])
def test_program_prints_what_hardware_printed(nvcc, margay, major, name):
    result = margay.run(nvcc(f"programs/{name}.cu", "-arch=sm_90"), "--isa=ptx")
    assert result.stdout == recorded(name, major)
    assert result.returncode in (0, 3)


def test_streams_behave_the_same_under_a_seed(nvcc, margay, major):
    result = margay.run(nvcc("programs/streams.cu", "-arch=sm_90"), "--isa=ptx", "--seed=7")
    assert result.stdout == recorded("streams", major)
    assert {finding["severity"] for finding in result.findings} == {"warning"}


def test_the_device_follows_the_arch_option(nvcc, margay):
    result = margay.run(nvcc("programs/properties.cu", "-arch=sm_90"), "--arch=sm_86")
    for line in ["attribute 75: 8 ok", "attribute 76: 6 ok", "attribute 39: 1536 ok"]:
        assert line in result.stdout.splitlines()


def test_host_threads_have_their_own_streams_and_floating_point_mode(nvcc, margay):
    result = margay.run(nvcc("programs/threads.cu"), "--isa=ptx")
    assert result.stdout == f"{sum(range(5001))} " * 4 + "3eaaaaab 1\n"
    assert (result.returncode, result.report["stats"]["launches"]) == (0, 20002)


def test_code_for_another_device_is_refused_as_hardware_refuses_it(nvcc, margay):
    result = margay.run(nvcc("programs/launches.cu", "-arch=sm_90"), "--isa=ptx", "--arch=sm_80")
    assert "nothing<<<1, 1, 48 << 10>>>(): cudaErrorNoKernelImageForDevice" in result.stdout


def test_cooperative_launch_synchronises_its_grid_and_must_fit(nvcc, margay):
    result = margay.run(nvcc("programs/cooperative.cu"), "--isa=ptx", "--check=all")
    rotated = "".join(f"{(i + 3) % 20} " for i in range(20))
    assert result.stdout == rotated + "cudaErrorCooperativeLaunchTooLarge\n"
    assert result.returncode == 0


def test_clearing_a_huge_buffer_takes_no_memory(nvcc, margay):
    assert margay.run(nvcc("programs/huge.cu")).stdout == "7 0 0 0 7 small\n"
