"""All that is in a front end's tables is compared with hardware, or listed here with a reason."""

import re
import subprocess
from pathlib import Path

from tools.differential import build
from tools.differential.forms import all_forms
from tools.differential.programs.program import Program

SOURCES = Path(__file__).parents[2] / "src"

RECORDED = "recorded by tests/conformance/async_copy.cu and async_forms.cu"
UNTESTED_PTX = {
    "discard": "what the memory then holds is undefined",
    ".cvt": "createpolicy.cvt takes an opaque property that the host makes",
    ".tensormap": "a prefetch of one needs a tensor map, which only the driver API makes",
    ".arrive_drop .bulk .bulk_group .commit_group .complete_tx .expect_tx .init": RECORDED,
    ".inval .mbarrier .mbarrier::complete_tx::bytes .mbarrier_init .noComplete": RECORDED,
    ".noinc .parity .pending_count .prefetch .test_wait .try_wait .wait_all": RECORDED,
    ".wait_group cp mbarrier": RECORDED,
    ".reduce .tensor": "these forms of cp are refused",
    ".read": "it lets a wait end sooner, and changes no result",
}
UNREACHED_SASS = {
    "IMNMX RED": "sm_90 writes these as VIMNMX and REDG",
    "CREDUX CS2UR FADD2 FFMA2 FMNMX3 FMUL2 IADD LDCU": "only in code for sm_100 and later",
    "ARRIVES DEPBAR LDGDEPBAR LDGSTS SYNCS UBLKCP UBLKPF UTMACMDFLUSH": RECORDED,
    "LEPC RPCMOV": "they handle return addresses, and the calls here are all within one module",
}


def found_in(folder, pattern):
    texts = (path.read_text() for path in (SOURCES / folder).iterdir())
    return {name for text in texts for name in re.findall(pattern, text)}


def mnemonics_in(folder, table_start):
    """Each file ends with its table."""
    tables = " ".join(found_in(folder, rf"\n{table_start}[\s\S]*"))
    return set(re.findall(r'\{"(\w+)",', tables))


def listed(reasons):
    return {name for names in reasons for name in names.split()}


def test_every_ptx_mnemonic_and_modifier_has_forms():
    mnemonics = mnemonics_in("ptx/instructions", r"Family \w+\(\) \{")
    modifiers = found_in("ptx/instructions", r'"(\.[\w:]+)"')
    assert {"add", "vmad", "setp"} <= mnemonics and {".ftz", ".L2::64B"} <= modifiers

    text = "; ".join(f"; {form.name}" for form in all_forms(machine_code=False))
    tested = set(re.findall(r"[;:] (?:@\S+ )?(\w+)", text)) | set(re.findall(r"\.[\w:]+", text))
    assert (mnemonics | modifiers) - tested == listed(UNTESTED_PTX)


def test_every_sass_mnemonic_is_reached():
    mnemonics = mnemonics_in("sass/families", r"constexpr .*Form")
    assert {"IMAD", "LDG", "BSSY"} <= mnemonics >= listed(UNREACHED_SASS)

    jobs = build.jobs_of([*all_forms(), *map(Program.of, range(100))], build.Build())
    reached = set()
    for fatbin in {job.fatbin for job in jobs}:
        listing = subprocess.check_output(["cuobjdump", "-sass", fatbin], text=True)
        reached |= set(re.findall(r"\*/ +(?:@\S+ )?([A-Z0-9]+)", listing))
    # A uniform instruction shares its handler with the ordinary one.
    reached |= {mnemonic.removeprefix("U") for mnemonic in reached}
    assert mnemonics - reached - listed(UNREACHED_SASS) == set()
