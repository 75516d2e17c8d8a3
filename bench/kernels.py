#!/usr/bin/env python3
"""Times the workloads in bench/kernels under margay, from PTX and SASS, and under Oclgrind.

Each source builds as CUDA and as OpenCL, checks its own result and prints its kernel time. Runs are
interleaved, and the best of each is kept. Needs Debian's oclgrind and ocl-icd-opencl-dev.

usage: ./dev exec bench/kernels.py [ROUNDS]
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MARGAY = str(ROOT / "build" / "bin" / "margay")


def commands_for(source: Path, folder: Path) -> dict[str, list[str]]:
    cuda, opencl = str(folder / source.stem), str(folder / f"{source.stem}_opencl")
    subprocess.run(["nvcc", source, "-o", cuda], check=True)
    subprocess.run(["c++", "-O2", "-xc++", source, "-lOpenCL", "-o", opencl], check=True)
    return {
        "oclgrind": ["oclgrind", opencl],
        "ptx": [MARGAY, "run", "--isa=ptx", cuda],
        "sass": [MARGAY, "run", "--isa=sass", cuda],
    }


def kernel_seconds(command: list[str]) -> float:
    output = subprocess.check_output([*command, "small"], text=True)
    seconds = re.search(r"kernel_s=([\d.]+) ok$", output)
    if not seconds:
        raise RuntimeError(f"{command} printed {output!r}")
    return float(seconds[1])


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    speedups: dict[str, list[float]] = {"ptx": [], "sass": []}
    print(f"{'workload':12}{'oclgrind':>11}{'ptx':>20}{'sass':>20}")
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted((ROOT / "bench" / "kernels").glob("*.cu")):
            commands = commands_for(source, Path(folder))
            runs = [{n: kernel_seconds(c) for n, c in commands.items()} for _ in range(rounds)]
            best = {name: min(run[name] for run in runs) for name in commands}
            row = f"{source.stem:12}{best['oclgrind']:9.2f} s"
            for isa, ratios in speedups.items():
                ratios.append(best["oclgrind"] / best[isa])
                row += f"{best[isa] * 1000:10.1f} ms {ratios[-1]:5.0f}x"
            print(row, flush=True)
    means = "".join(f"{statistics.geometric_mean(ratios):19.0f}x" for ratios in speedups.values())
    print(f"{'geometric mean':23}{means}")


if __name__ == "__main__":
    main()
