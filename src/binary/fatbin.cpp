#include "binary/fatbin.h"

#include <link.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace margay::binary {
namespace {

struct Wrapper {
  static constexpr u32 kMagic = 0x466243B1;
  static constexpr u32 kLinkedVersion = 2;

  u32 magic;
  u32 version;
  const u8* fatbin;
  const u8* const* linked_from;  // Ends with a null. Only in kLinkedVersion.
};

struct FatbinHeader {
  static constexpr u32 kMagic = 0xBA55ED50;

  u32 magic;
  u16 version;
  u16 header_size;
  u64 entries_size;
};

struct EntryHeader {
  static constexpr u16 kPtx = 1;
  static constexpr u16 kCubin = 2;

  static constexpr u64 kDebug = 0x2;
  static constexpr u64 kLz4 = 0x2000;
  static constexpr u64 kZstd = 0x8000;
  static constexpr u64 kArchitectureSpecific = 0x100000;
  static constexpr u64 kFamilySpecific = 0x200000;

  u16 kind;
  u16 version;
  u32 header_size;
  u64 padded_size;
  u32 compressed_size;
  u32 unknown_20;
  u16 minor;
  u16 major;
  u32 sm;
  u32 name_offset;
  u32 name_size;
  u64 flags;
  u64 unknown_48;
  u64 decompressed_size;
};

[[noreturn]] void malformed(u64 offset, std::string_view what) {
  throw Error("malformed fatbin at offset {:#x}: {}", offset, what);
}

Bytes slice(Bytes bytes, u64 offset, u64 size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    malformed(offset, fmt::format("{} of {} bytes runs past the end", what, size));
  }
  return bytes.subspan(offset, size);
}

template <class Header>
Header read(Bytes bytes, u64 offset) {
  Header header;
  std::memcpy(&header, slice(bytes, offset, sizeof header, "a header").data(), sizeof header);
  return header;
}

// The fatbin at the start of `bytes`, with its header.
Bytes whole_fatbin(Bytes bytes) {
  const auto header = read<FatbinHeader>(bytes, 0);
  if (header.magic != FatbinHeader::kMagic) malformed(0, "wrong magic number");
  if (header.header_size < sizeof header) malformed(0, "the header is too short");
  const Bytes entries = slice(bytes, header.header_size, header.entries_size, "the entry list");
  return bytes.first(header.header_size + entries.size());
}

FatbinEntry describe(const EntryHeader& header, Bytes whole, u64 offset) {
  using Entry = FatbinEntry;
  Entry entry{.kind = header.kind == EntryHeader::kPtx ? Entry::Kind::Ptx : Entry::Kind::Cubin,
              .sm = header.sm,
              .debug = (header.flags & EntryHeader::kDebug) != 0,
              .offset = offset,
              .stored = whole.subspan(offset + header.header_size, header.padded_size),
              .size = header.padded_size};
  if (header.flags & EntryHeader::kArchitectureSpecific) {
    entry.variant = Entry::Variant::Architecture;
  }
  if (header.flags & EntryHeader::kFamilySpecific) entry.variant = Entry::Variant::Family;
  if (header.flags & EntryHeader::kLz4) entry.compression = Entry::Compression::Lz4;
  if (header.flags & EntryHeader::kZstd) entry.compression = Entry::Compression::Zstd;
  if (entry.compression != Entry::Compression::None) {
    if (header.compressed_size > header.padded_size) {
      malformed(offset, "the compressed data is longer than its entry");
    }
    entry.stored = entry.stored.first(header.compressed_size);
    entry.size = header.decompressed_size;
  }
  const Bytes name = slice(whole, offset + header.name_offset, header.name_size, "a name");
  const std::string_view text(reinterpret_cast<const char*>(name.data()), name.size());
  entry.name = text.substr(0, text.find('\0'));
  return entry;
}

// Whether `entry` filled `output` exactly.
bool decompress(const FatbinEntry& entry, std::span<char> output) {
  const auto* input = reinterpret_cast<const char*>(entry.stored.data());
  const size_t input_size = entry.stored.size();
  switch (entry.compression) {
    case FatbinEntry::Compression::None: std::copy_n(input, input_size, output.data()); return true;
    case FatbinEntry::Compression::Lz4:
      return LZ4_decompress_safe(input, output.data(), static_cast<int>(input_size),
                                 static_cast<int>(output.size())) == std::ssize(output);
    case FatbinEntry::Compression::Zstd:
      return ZSTD_decompress(output.data(), output.size(), input, input_size) == output.size();
  }
  return false;
}

template <class Buffer>
Buffer decompressed(const FatbinEntry& entry) {
  if (entry.size > FatbinEntry::kMaxSize) {
    malformed(entry.offset, fmt::format("an entry of {} bytes is over the limit of {} MiB",
                                        entry.size, FatbinEntry::kMaxSize >> 20));
  }
  Buffer buffer(entry.size, 0);
  if (!decompress(entry, {reinterpret_cast<char*>(buffer.data()), buffer.size()})) {
    malformed(entry.offset, "the compressed data is damaged");
  }
  return buffer;
}

// From `start` to the end of the loaded segment that holds it, so that a damaged size is an error
// and not a crash. A fatbin built at run time is in no segment, and has only its own word to go by.
Bytes readable_from(const u8* start) {
  Bytes readable(start, PTRDIFF_MAX - reinterpret_cast<std::uintptr_t>(start));
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* argument) {
        Bytes& bytes = *static_cast<Bytes*>(argument);
        for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          const u64 offset =
              reinterpret_cast<std::uintptr_t>(bytes.data()) - object->dlpi_addr - segment.p_vaddr;
          if (segment.p_type != PT_LOAD || offset >= segment.p_memsz) continue;
          bytes = bytes.first(segment.p_memsz - offset);
          return 1;
        }
        return 0;
      },
      &readable);
  return readable;
}

void add_fatbins(const ElfFile& file, std::string_view section_name, bool relocatable,
                 std::vector<EmbeddedFatbin>& found) {
  const Elf64_Shdr* section = file.section(section_name);
  if (!section) return;
  const Bytes bytes = file.contents(*section);
  // The linker pads between fatbins with zeros, which no magic number starts with.
  const auto skip_padding = [&](u64 offset) {
    while (offset < bytes.size() && bytes[offset] == 0) ++offset;
    return offset;
  };
  for (u64 offset = skip_padding(0); offset < bytes.size();) {
    try {
      const Bytes fatbin = whole_fatbin(bytes.subspan(offset));
      found.push_back({section->sh_addr + offset, relocatable, list_fatbin(fatbin)});
      offset = skip_padding(offset + fatbin.size());
    } catch (const Error& error) {
      throw Error("at {}+{:#x}: {}", section_name, offset, error.what());
    }
  }
}

}  // namespace

std::vector<u8> FatbinEntry::contents() const { return decompressed<std::vector<u8>>(*this); }

std::string FatbinEntry::ptx() const {
  auto text = decompressed<std::string>(*this);
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

std::vector<FatbinEntry> list_fatbin(Bytes bytes) {
  const Bytes whole = whole_fatbin(bytes);
  std::vector<FatbinEntry> entries;
  for (u64 offset = read<FatbinHeader>(whole, 0).header_size; offset < whole.size();) {
    const auto header = read<EntryHeader>(whole, offset);
    if (header.header_size < sizeof header) malformed(offset, "an entry's header is too short");
    slice(whole, offset + header.header_size, header.padded_size, "an entry");
    if (header.kind == EntryHeader::kPtx || header.kind == EntryHeader::kCubin) {
      entries.push_back(describe(header, whole, offset));
    }
    offset += header.header_size + header.padded_size;
  }
  return entries;
}

RegisteredFatbin read_registered_fatbin(const void* wrapper) {
  const auto& fields = *static_cast<const Wrapper*>(wrapper);
  if (fields.magic != Wrapper::kMagic || !fields.fatbin) malformed(0, "its wrapper is damaged");
  RegisteredFatbin fatbin{.entries = list_fatbin(readable_from(fields.fatbin))};
  if (fields.version == Wrapper::kLinkedVersion && fields.linked_from) {
    for (const u8* const* unit = fields.linked_from; *unit; ++unit) {
      fatbin.linked_from.push_back(list_fatbin(readable_from(*unit)));
    }
  }
  return fatbin;
}

std::vector<EmbeddedFatbin> find_fatbins(const ElfFile& host_object) {
  std::vector<EmbeddedFatbin> found;
  add_fatbins(host_object, ".nv_fatbin", false, found);
  add_fatbins(host_object, "__nv_relfatbin", true, found);
  return found;
}

}  // namespace margay::binary
