#include "support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"

namespace margay {
namespace {

std::optional<std::span<const u8>> map(int fd) {
  struct stat status{};
  if (fstat(fd, &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return std::nullopt;
  }
  if (status.st_size == 0) return std::span<const u8>();
  const void* memory = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (memory == MAP_FAILED) return std::nullopt;
  return std::span(static_cast<const u8*>(memory), status.st_size);
}

}  // namespace

std::optional<MappedFile> MappedFile::try_open(const char* path) {
  const int fd = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return std::nullopt;
  const auto bytes = map(fd);
  close(fd);
  if (!bytes) return std::nullopt;
  return MappedFile(*bytes);
}

MappedFile MappedFile::open(const std::string& path) {
  std::optional<MappedFile> file = try_open(path.c_str());
  if (!file) throw Error("cannot read {}: {}", path, std::strerror(errno));
  return std::move(*file);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<u8*>(bytes_.data()), bytes_.size());
}

}  // namespace margay
