#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/mapped_file.h"

namespace margay {

// Files that can be made again, private to the user, in $XDG_CACHE_HOME/margay/NAME.
//
// An entry's name must determine its contents. Then processes that store it at once write the same
// bytes, and need no lock or temporary file. A checksum after the contents catches an entry that is
// damaged or half written.
class Cache {
 public:
  struct Entry {
    MappedFile file;
    std::span<const u8> contents;
  };

  explicit Cache(std::string_view name);  // Throws if the folder cannot be made.

  std::string path_of(std::string_view entry) const;

  // Nothing if the entry is absent or damaged.
  std::optional<Entry> find(std::string_view entry) const;

  // Throws, naming the path. About once a day, removes the entries not used for a month.
  void store(std::string_view entry, std::span<const u8> contents) const;

 private:
  void remove_unused() const;

  std::string folder_;
};

// A 128-bit hash, in hexadecimal, to name an entry by all that it is made from.
std::string cache_key(std::span<const std::string_view> parts);

}  // namespace margay
