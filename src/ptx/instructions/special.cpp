#include "ptx/instructions/special.h"

#include <algorithm>
#include <array>

#include "ptx/syntax/names.h"

namespace margay::ptx {
namespace {

using enum ir::Special;
using ir::Opcode;
using ir::Special;

// Each is followed by its y and z.
constexpr Names<Special> kTriples{
    {"%tid", ThreadX}, {"%ntid", BlockSizeX}, {"%ctaid", BlockX}, {"%nctaid", GridSizeX}};

constexpr Names<Special> kScalars{
    {"%laneid", Lane},
    {"%warpid", Warp},
    {"%nwarpid", WarpsPerSm},
    {"%smid", Sm},
    {"%nsmid", SmCount},
    {"%gridid", GridId},
    {"%dynamic_smem_size", DynamicSharedSize},
    {"%total_smem_size", TotalSharedSize},
    {"%reserved_smem_offset_1", ReservedShared},
    {"%envreg2", GridWorkspace},
    {"%clock", Clock},
    {"%clock64", Clock},
    {"%globaltimer", GlobalTimer},
    {"%globaltimer_lo", GlobalTimer},
};

constexpr Names<Special> kHighWords{
    {"%clock_hi", Clock}, {"%globaltimer_hi", GlobalTimer}, {"%envreg1", GridWorkspace}};

// Each mask is `(bits << lane) ^ flip`.
struct LaneMask {
  u32 bits;
  u32 flip;
};
constexpr Names<LaneMask> kLaneMasks{{"%lanemask_eq", {1, 0}},
                                     {"%lanemask_ge", {~0U, 0}},
                                     {"%lanemask_gt", {~1U, 0}},
                                     {"%lanemask_lt", {~0U, ~0U}},
                                     {"%lanemask_le", {~1U, ~0U}}};

constexpr std::array<std::string_view, 8> kNotModelled{
    "%cluster", "%nclusterid",     "%is_explicit_cluster",  "%envreg",
    "%pm",      "%aggr_smem_size", "%reserved_smem_offset", "%current_graph_exec"};

}  // namespace

bool read_special(ir::Builder& code, const Operand& operand, ir::Value result) {
  const std::string_view name = operand.name;
  const auto axis = look_up(kComponents, operand.selector);
  if (const auto x = look_up(kTriples, name); x && axis && *axis < 3) {
    code.emit(ir::ReadSpecial{static_cast<Special>(static_cast<u32>(*x) + *axis), result});
  } else if (const auto scalar = look_up(kScalars, name)) {
    code.emit(ir::ReadSpecial{*scalar, result});
  } else if (const auto wide = look_up(kHighWords, name)) {
    code.emit(ir::ReadSpecial{*wide, {ir::kZero, result.low}});
  } else if (const auto mask = look_up(kLaneMasks, name)) {
    const ir::Row lane = code.temporary();
    code.emit(ir::ReadSpecial{Lane, lane});
    const ir::Row shifted = code.evaluate({Opcode::ShiftLeft}, {code.constant(mask->bits), lane});
    code.compute({Opcode::Xor}, result, {shifted, code.constant(mask->flip)});
  } else if (x || std::ranges::any_of(kNotModelled, [&](auto p) { return name.starts_with(p); })) {
    throw ir::NotModelled{fmt::format("the special register {}{}", name, operand.selector)};
  } else {
    return false;
  }
  return true;
}

}  // namespace margay::ptx
