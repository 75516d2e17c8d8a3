"""The video instructions. Their selectors are sampled, since they multiply into millions."""

from ..patterns import ORDERED, each

SIGNS = "(.u32|.s32)"
SOME_SIGNS = "(.u32.u32.u32|.s32.s32.s32|.u32.s32.u32|.s32.u32.s32)"
SCALAR = "(vadd|vsub|vabsdiff|vmin|vmax)"
SHIFT = f"(vshl|vshr){SIGNS}{SIGNS}.u32"
SIMD = "(vadd|vsub|vabsdiff|vmin|vmax|vavrg)"
PARTS = "($b32.b1,$b32.h1|$b32.h0,$b32.b3)"


def video() -> list[str]:
    return [
        *each(f"{SCALAR}{SOME_SIGNS} =b32,$b32,$b32"),
        *each(f"{SCALAR}{SOME_SIGNS}.sat =b32,{PARTS}"),
        *each(f"{SCALAR}{SIGNS}.s32.s32.sat =b32,$b32,$b32"),
        *each(f"{SCALAR}{SOME_SIGNS}.add =b32,$b32.b2,$b32,$b32"),
        *each(f"{SHIFT}(.clamp|.wrap) =b32,($b32,$count|$b32.h1,$count.b0)"),
        *each(f"{SHIFT}.clamp.add =b32,$b32,$count,$b32"),
        *each(f"vset{SIGNS}{SIGNS}{ORDERED} =b32,$b32,$b32"),
        *each(f"vset{SIGNS}{SIGNS}.le.add =b32,{PARTS},$b32"),
        *each(f"vmad{SOME_SIGNS}(|.po) =b32,$b32,$b32,$b32"),
        *each(f"vmad.s32{SIGNS}.s32(|.sat)(|.shr7|.shr15) =b32,$b32.h0,$b32.b1,$b32"),
        *each("vmad.s32.s32.s32(|.sat) =b32,(-$b32,$b32,$b32|$b32,$b32.h1,-$b32)"),
        *each(f"{SIMD}(2|4){SOME_SIGNS}(|.sat|.add) =b32,$b32,$b32,$b32"),
        *each(f"{SIMD}2.s32.u32.s32(.sat|.add) =b32.h1,$b32.h03,$b32.h21,$b32"),
        *each(f"{SIMD}4.u32.s32.u32(.sat|.add) =b32.b310,$b32.b0527,$b32.b6143,$b32"),
        *each(f"vset(2|4)(.u32.u32|.s32.s32){ORDERED} =b32,$b32,$b32,$b32"),
        *each(f"vset4{SIGNS}{SIGNS}.lt(|.add) =b32.b20,$b32.b7250,$b32,$b32"),
    ]


def video_in_machine_code() -> list[str]:
    """The PTX front end refuses these, as what ptxas makes of them is not what the manual says."""
    return [
        *each(f"{SCALAR}(.u32.u32.u32|.s32.u32.s32).sat =b32,$b32,$b32"),
        *each(f"{SCALAR}.s32.s32.u32(.min|.max|.sat.add) =b32,$b32,$b32.h1,$b32"),
        *each(f"{SCALAR}.s32.s32.s32(|.sat) =b32(.b1|.h1),$b32,$b32,$b32"),
        *each(f"{SHIFT}.sat.clamp =b32,$b32,$count"),
        *each("vmad.u32.u32.u32(.sat|.shr7|.sat.shr15) =b32,$b32,$b32,$b32"),
    ]
