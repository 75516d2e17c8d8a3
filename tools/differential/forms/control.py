"""Control flow and synchronisation, an instruction at a time. Random programs combine them."""

from ..patterns import each

CALL = ".param .b32 given; .param .b32 got; st.param.b32 [given],$b32; "
RETURNED = "; ld.param.b32 =b32,[got]"
HALF_WARPS = "setp.lt.u32 p,lane,16; selp.b32 u,0xffff,0xffff0000,p; "
ODD_AND_EVEN = "and.b32 u,lane,1; shl.b32 u,0x55555555,u; "
MAIL = "st.shared.b32 [in_shared],$b32; xor.b32 t,thread,33; mov.u64 w,shared_cells; "
DELIVERY = "; mad.wide.u32 w,t,16,w; ld.shared.b32 =b32,[w]"
BARRIER = "(bar|bar.cta|barrier|barrier.cta)"


def control() -> list[str]:
    return [
        *each("mov.b32 t,$b32; @(|!)$pred bra over; not.b32 t,t; over: mov.b32 =b32,t"),
        "mov.b32 t,$b32; bra.uni over; not.b32 t,t; over: mov.b32 =b32,t",
        "and.b32 t,$b32,1; ways: .branchtargets one,two; brx.idx t,ways; "
        "one: add.u32 t,t,7; two: mov.b32 =b32,t",
        *each("@$pred (ret|exit); mov.b32 =b32,$b32"),
        *each("setp.gt.u32 p,row,9999; @p (trap|brkpt); mov.b32 =b32,$b32"),
        *each(f"{CALL}call(|.uni) (got),triple,(given){RETURNED}"),
        *(
            f"mov.u64 w,triple; mov.u64 x,invert; selp.b64 w,w,x,$pred; callee: {callee}; "
            f"{CALL}call (got),w,(given),callee{RETURNED}"
            for callee in (
                ".callprototype (.param .b32 _) _ (.param .b32 _)",
                ".calltargets triple,invert",
            )
        ),
        *each(
            "stacksave.u64 x; cvt.u64.u32 w,$lane; add.u64 w,w,8; alloca.u64 w,w(|,16); "
            "st.local.b32 [w+4],$b32; membar.cta; ld.local.b32 =b32,[w+4]; stackrestore.u64 x"
        ),
        *each(
            "(nanosleep.u32 20|nanosleep.u32 lane|pmevent 1|pmevent.mask 6|griddepcontrol.wait"
            "|griddepcontrol.launch_dependents); mov.b32 =b32,$b32"
        ),
    ]


def collectives() -> list[str]:
    patterns = [
        "vote.sync(.all|.any|.uni).pred =pred,(|!)$pred,MASK",
        "vote.sync.ballot.b32 =b32,(|!)$pred,MASK",
        "match.any.sync(.b32 =b32,$b32|.b64 =b32,$b64),MASK",
        "match.all.sync.b32 =b32|=pred,$b32,MASK",
        "match.all.sync.b64 =b32|=pred,$b64,MASK",
        "redux.sync(.add|.min|.max)(.u32|.s32) =b32,$b32,MASK",
        "redux.sync(.and|.or|.xor).b32 =b32,$b32,MASK",
        "elect.sync =b32|=pred,MASK",
    ]
    forms = []
    for setup, mask in (("", "-1"), (HALF_WARPS, "u"), (ODD_AND_EVEN, "u")):
        for pattern in patterns:
            forms += [setup + form for form in each(pattern, MASK=mask)]
    shuffle = "shfl.sync(.up|.down|.bfly|.idx).b32 =b32|=pred,$b32"
    return [
        *forms,
        *each(f"{shuffle},($count|3),(0|31|0x181f|0x1000|$b32),-1"),
        *each(f"{HALF_WARPS}shfl.sync(.down|.idx).b32 =b32,$b32,$lane,0x101f,u"),
        "bar.warp.sync -1; activemask.b32 =b32",
    ]


def barriers() -> list[str]:
    operands = "(0|3,128),(|!)$pred"
    return [
        *each(f"{MAIL}{BARRIER}.sync (0|5,128){DELIVERY}"),
        f"{MAIL}barrier.sync.aligned 1{DELIVERY}",
        f"{MAIL}shr.u32 u,thread,6; barrier.sync u,64{DELIVERY}",
        *each(
            f"{MAIL}and.b32 u,thread,32; setp.eq.u32 p,u,0; @p (bar|barrier).arrive 2,128; "
            f"@p exit; barrier.sync 2,128{DELIVERY}"
        ),
        *each(f"(bar|barrier).red.popc.u32 =u32,{operands}"),
        *each(f"(bar|barrier).red(.and|.or).pred =pred,{operands}"),
    ]
