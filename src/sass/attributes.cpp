#include "sass/attributes.h"

#include <algorithm>

#include "sass/byte_reader.h"

namespace margay::sass {
namespace {

constexpr u32 kInfoSection = SHT_LOPROC;

// A record is a format, an attribute and 16 bits: a value, or in this format a payload's size.
constexpr u8 kSizedFormat = 4;

enum Attribute : u8 {
  kMaxThreads = 0x05,
  kParameterBank = 0x0a,
  kRequiredBlock = 0x10,
  kFrameSize = 0x11,
  kMinStackSize = 0x12,
  kParameter = 0x17,
  kRegisterCount = 0x2f,
  kBranchTargets = 0x34,
  kBlocksPerCluster = 0x3d,
  kLargeParameter = 0x45,
};

constexpr u32 kUnboundedStack = ~0U;

void read_parameter(ByteReader payload, bool large, Attributes& attributes) {
  payload.read<u32>();
  const u32 ordinal = payload.read<u16>();
  const u32 offset = payload.read<u16>();
  const u32 packed = payload.read<u32>();
  if (attributes.parameters.size() <= ordinal) attributes.parameters.resize(ordinal + 1);
  attributes.parameters[ordinal] = {fmt::format("param_{}", ordinal), offset,
                                    large ? packed & 0xffff : packed >> 18};
}

void read_branch_targets(ByteReader payload, Attributes& attributes) {
  while (!payload.done()) {
    std::vector<u32>& targets = attributes.branch_targets[payload.read<u32>()];
    payload.read<u32>();
    for (u32 count = payload.read<u32>(); count > 0; --count) {
      targets.push_back(payload.read<u32>());
    }
  }
}

// Some records name their function, and the rest belong to `owner`.
void read_record(u8 attribute, ByteReader payload, u32 owner, std::map<u32, Attributes>& all) {
  const auto set_for_symbol = [&](u32 Attributes::* field) {
    Attributes& named = all[payload.read<u32>()];
    const u32 value = payload.read<u32>();
    named.*field = value == kUnboundedStack ? 0 : value;
  };
  Attributes& own = all[owner];
  switch (attribute) {
    case kRegisterCount: return set_for_symbol(&Attributes::registers);
    case kFrameSize: return set_for_symbol(&Attributes::frame_bytes);
    case kMinStackSize: return set_for_symbol(&Attributes::stack_bytes);
    case kParameter:
    case kLargeParameter: return read_parameter(payload, attribute == kLargeParameter, own);
    case kBranchTargets: return read_branch_targets(payload, own);
    case kMaxThreads: own.max_threads = payload.read<Dim3>().volume(); break;
    case kRequiredBlock: own.required_block = payload.read<Dim3>(); break;
    case kBlocksPerCluster: own.required_cluster = payload.read<Dim3>(); break;
    case kParameterBank:
      payload.read<u32>();
      own.parameter_base = payload.read<u16>();
      break;
  }
}

}  // namespace

std::map<u32, Attributes> read_attributes(const binary::ElfFile& elf) {
  std::map<u32, Attributes> all;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type != kInfoSection || section.sh_info >= elf.sections().size()) continue;
    const u32 owner = owner_of(elf.sections()[section.sh_info]);
    for (ByteReader records(elf.contents(section), elf.name(section)); !records.done();) {
      const u8 format = records.read<u8>();
      const u8 attribute = records.read<u8>();
      const u16 size = records.read<u16>();
      if (format == kSizedFormat) read_record(attribute, records.take(size), owner, all);
    }
  }
  return all;
}

}  // namespace margay::sass
