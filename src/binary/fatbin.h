#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "binary/elf.h"
#include "support/integers.h"

// A fatbin holds one translation unit's device code, as PTX and cubins for several architectures.
// Everything here is a view: the fatbin must outlive its entries. Malformed input throws an Error
// that names the offset; the caller adds which file it was.
namespace margay::binary {

struct FatbinEntry {
  enum class Kind : u8 { Ptx, Cubin };
  enum class Variant : u8 { Plain, Architecture, Family };  // sm_100, sm_100a, sm_100f
  enum class Compression : u8 { None, Lz4, Zstd };

  static constexpr u64 kMaxSize = u64{1} << 30;

  Kind kind = Kind::Ptx;
  u32 sm = 0;  // 90 for sm_90 and for compute_90.
  Variant variant = Variant::Plain;
  bool debug = false;     // Built with -G.
  std::string_view name;  // The source file, where nvcc recorded it.
  u64 offset = 0;         // Of this entry in its fatbin, for messages.

  Compression compression = Compression::None;
  Bytes stored;
  u64 size = 0;  // Once decompressed.

  // Each call decompresses. ptx() leaves out the NULs that pad the text.
  std::vector<u8> contents() const;
  std::string ptx() const;
};

// The PTX and cubins of the fatbin at the start of `bytes`, with nothing decompressed yet.
// Entries of other kinds, such as the input to link-time optimisation, are left out.
std::vector<FatbinEntry> list_fatbin(Bytes bytes);

// What a program hands to __cudaRegisterFatBinary.
struct RegisteredFatbin {
  std::vector<FatbinEntry> entries;
  // With -rdc, `entries` has only the linked cubin, and these are the units it was linked from.
  std::vector<std::vector<FatbinEntry>> linked_from;
};
RegisteredFatbin read_registered_fatbin(const void* wrapper);

// A fatbin in a host executable or shared library on disk.
struct EmbeddedFatbin {
  u64 address = 0;           // Its link-time address: add the load bias to find it in a process.
  bool relocatable = false;  // A unit of an -rdc link, not registered by itself.
  std::vector<FatbinEntry> entries;
};
std::vector<EmbeddedFatbin> find_fatbins(const ElfFile& host_object);

}  // namespace margay::binary
