#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "support/integers.h"

namespace margay {

// A regular file's bytes, read-only, paged in as they are touched.
class MappedFile {
 public:
  static MappedFile open(const std::string& path);              // Throws, naming the path.
  static std::optional<MappedFile> try_open(const char* path);  // Leaves the reason in errno.

  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  std::span<const u8> bytes() const { return bytes_; }

 private:
  explicit MappedFile(std::span<const u8> bytes) : bytes_(bytes) {}

  std::span<const u8> bytes_;
};

}  // namespace margay
