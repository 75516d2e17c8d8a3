#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "binary/elf.h"
#include "support/error.h"

namespace margay::sass {

using binary::Bytes;

// Reads a section's little-endian fields in order. Throws Error at the end of the bytes.
class ByteReader {
 public:
  ByteReader(Bytes bytes, std::string_view section) : bytes_(bytes), section_(section) {}

  u64 offset() const { return offset_; }
  bool done() const { return offset_ == bytes_.size(); }

  // The next bytes, as a reader whose offsets still count from the start of the section.
  ByteReader take(u64 size) {
    if (size > bytes_.size() - offset_) {
      throw Error("{} is cut short at offset {:#x}", section_, offset_);
    }
    ByteReader part(bytes_.first(offset_ + size), section_);
    part.offset_ = offset_;
    offset_ += size;
    return part;
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, &bytes_[take(sizeof(T)).offset_], sizeof(T));
    return value;
  }

  std::string_view string() {
    const Bytes rest = bytes_.subspan(offset_);
    const size_t size = std::ranges::find(rest, 0) - rest.begin();
    take(size + 1);
    return {reinterpret_cast<const char*>(rest.data()), size};
  }

  u64 leb128(bool is_signed = false) {
    u64 value = 0;
    for (u32 shift = 0;; shift += 7) {
      const u8 byte = read<u8>();
      if (shift < 64) value |= u64{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      const bool negative = is_signed && (byte & 0x40) != 0 && shift < 57;
      return negative ? value | ~u64{0} << (shift + 7) : value;
    }
  }

 private:
  Bytes bytes_;
  std::string_view section_;
  u64 offset_ = 0;
};

}  // namespace margay::sass
