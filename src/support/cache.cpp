#include "support/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

// Header-only, so that the small libraries that go into every process do not load libxxhash.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <vector>

#include "support/error.h"

namespace margay {
namespace {

constexpr std::time_t kDay = std::time_t{24} * 60 * 60;
constexpr std::time_t kSecondsKept = 30 * kDay;
constexpr const char* kRemedy = "set XDG_CACHE_HOME to a folder that you can write to";

std::filesystem::path cache_home() {
  const char* chosen = std::getenv("XDG_CACHE_HOME");
  if (chosen && *chosen == '/') return chosen;
  const char* home = std::getenv("HOME");
  if (!home) throw Error("there is no home folder for the cache: {}", kRemedy);
  return std::filesystem::path(home) / ".cache";
}

u64 checksum_of(std::span<const u8> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace

Cache::Cache(std::string_view name) : folder_(cache_home() / "margay" / name) {
  std::filesystem::path made;
  for (const std::filesystem::path& part : std::filesystem::path(folder_)) {
    made /= part;
    if (mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) {
      throw Error("cannot make {}: {}; {}", made.string(), std::strerror(errno), kRemedy);
    }
  }
}

std::string Cache::path_of(std::string_view entry) const {
  return fmt::format("{}/{}", folder_, entry);
}

std::optional<Cache::Entry> Cache::find(std::string_view entry) const {
  const std::string path = path_of(entry);
  std::optional<MappedFile> file = MappedFile::try_open(path.c_str());
  if (!file || file->bytes().size() < sizeof(u64)) return std::nullopt;

  const std::span<const u8> contents = file->bytes().first(file->bytes().size() - sizeof(u64));
  const u64 checksum = checksum_of(contents);
  if (std::memcmp(&checksum, std::to_address(contents.end()), sizeof checksum) != 0) {
    return std::nullopt;
  }
  // Many file systems do not keep access times unasked.
  const std::array<timespec, 2> used_now{{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  utimensat(AT_FDCWD, path.c_str(), used_now.data(), 0);
  return Entry{std::move(*file), contents};
}

void Cache::store(std::string_view entry, std::span<const u8> contents) const {
  remove_unused();
  const std::string path = path_of(entry);
  u64 checksum = checksum_of(contents);
  const std::array<iovec, 2> parts{
      {{const_cast<u8*>(contents.data()), contents.size()}, {&checksum, sizeof checksum}}};
  const auto size = static_cast<ssize_t>(contents.size() + sizeof checksum);

  errno = ENOSPC;  // What a short write means.
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const bool written =
      fd >= 0 && writev(fd, parts.data(), parts.size()) == size && ftruncate(fd, size) == 0;
  const int reason = errno;
  if (fd >= 0) close(fd);
  if (!written) throw Error("cannot write {}: {}; {}", path, std::strerror(reason), kRemedy);
}

void Cache::remove_unused() const {
  const std::time_t now = std::time(nullptr);
  const std::string stamp = path_of("swept");
  struct stat status{};
  if (stat(stamp.c_str(), &status) == 0 && status.st_mtime > now - kDay) return;

  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const char* path = entry.path().c_str();
    if (stat(path, &status) == 0 && status.st_atime < now - kSecondsKept) unlink(path);
  }
  const int fd = open(stamp.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (fd >= 0) close(fd);
}

std::string cache_key(std::span<const std::string_view> parts) {
  std::vector<XXH128_hash_t> hashes;
  hashes.reserve(parts.size());
  for (const std::string_view part : parts) {
    hashes.push_back(XXH3_128bits(part.data(), part.size()));
  }
  const XXH128_hash_t all = XXH3_128bits(hashes.data(), std::span(hashes).size_bytes());
  return fmt::format("{:016x}{:016x}", all.high64, all.low64);
}

}  // namespace margay
