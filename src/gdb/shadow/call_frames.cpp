#include "gdb/shadow/call_frames.h"

#include "gdb/shadow/byte_writer.h"

namespace margay::gdb::shadow {
namespace {

// DWARF's numbers on x86-64.
constexpr u8 kRsp = 7;
constexpr u8 kReturnAddress = 16;

// With no caller the return address is undefined, which ends a backtrace.
u32 add_common_entry(ByteWriter& section, bool has_caller) {
  const u32 start = section.size();
  section.with_length([&] {
    section.put<u32>(DW_CIE_ID_32);
    section.byte(1);     // Version.
    section.string("");  // Augmentation.
    section.uleb(1);     // Code alignment.
    section.sleb(-1);    // Data alignment.
    section.byte(kReturnAddress);

    section.byte(DW_CFA_def_cfa);
    section.uleb(kRsp);
    section.uleb(kFrameBytes);
    if (has_caller) {
      section.byte(DW_CFA_offset | kReturnAddress);
      section.uleb(kFrameBytes - offsetof(FrameHeader, return_address));
    } else {
      section.byte(DW_CFA_undefined);
      section.uleb(kReturnAddress);
    }
    section.align(8);
  });
  return start;
}

void add_code(ByteWriter& section, u32 common_entry, AddressRange range) {
  section.with_length([&] {
    section.put<u32>(common_entry);
    section.put<u64>(range.begin);
    section.put<u64>(range.end - range.begin);
  });
}

}  // namespace

std::vector<u8> call_frame_section(std::span<const Outline> functions) {
  ByteWriter section;
  const u32 outermost = add_common_entry(section, false);
  const u32 called = add_common_entry(section, true);
  add_code(section, outermost, {kIdlePc, kIdlePc + kInstructionBytes});
  for (const Outline& function : functions) {
    add_code(section, function.function.is_kernel ? outermost : called, function.range());
  }
  return section.take();
}

}  // namespace margay::gdb::shadow
