#pragma once

#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "support/integers.h"

namespace margay::gdb::shadow {

// A growing little-endian section, with DWARF's encodings.
class ByteWriter {
 public:
  template <class Plain>
  void put(std::type_identity_t<Plain> value) {
    append({reinterpret_cast<const u8*>(&value), sizeof value});
  }
  template <class Plain>
  void put_at(size_t offset, std::type_identity_t<Plain> value) {
    std::memcpy(&bytes_[offset], &value, sizeof value);
  }

  void byte(u8 value) { bytes_.push_back(value); }
  void append(std::span<const u8> bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }
  void string(std::string_view text) {
    bytes_.insert(bytes_.end(), text.begin(), text.end());
    byte(0);
  }
  void uleb(u64 value) {
    for (; value >= 0x80; value >>= 7) byte(value | 0x80);
    byte(value);
  }
  void sleb(s64 value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) byte(value | 0x80);
    byte(value & 0x7f);
  }
  void align(size_t alignment) { bytes_.resize(align_up(size(), alignment)); }

  // Writes what `body` writes, after its length in four bytes.
  template <class Body>
  void with_length(Body body) {
    put<u32>(0);
    const size_t start = size();
    body();
    put_at<u32>(start - sizeof(u32), size() - start);
  }

  size_t size() const { return bytes_.size(); }
  std::span<const u8> bytes() const { return bytes_; }
  std::vector<u8> take() { return std::move(bytes_); }

 private:
  std::vector<u8> bytes_;
};

}  // namespace margay::gdb::shadow
