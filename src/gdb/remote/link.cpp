#include "gdb/remote/link.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <numeric>

#include "support/integers.h"
#include "support/log.h"

namespace margay::gdb {
namespace {

constexpr size_t kTrailerBytes = 3;  // '#' and the checksum.

// "0* " is "0000": the byte after the star is 29 more than the number of repeats.
std::string expand_runs(std::string_view body) {
  std::string packet;
  packet.reserve(body.size());
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] == '*' && i > 0 && i + 1 < body.size()) {
      packet.append(static_cast<u8>(body[++i] - 29), packet.back());
    } else {
      packet += body[i];
    }
  }
  return packet;
}

}  // namespace

void Link::send(std::string_view packet) const {
  const u8 checksum = std::accumulate(packet.begin(), packet.end(), 0U);
  write_all(output_, fmt::format("${}#{:02x}", packet, checksum));
}

void Link::send_interrupt() const { write_all(output_, kInterrupt); }

std::string Link::receive() {
  for (;; read_more()) {
    if (auto packet = take_buffered()) return *std::move(packet);
  }
}

std::optional<std::string> Link::take_buffered() {
  buffer_.erase(0, buffer_.find_first_of("$\x03"));
  if (buffer_.starts_with(kInterrupt)) {
    buffer_.erase(0, 1);
    return std::string(kInterrupt);
  }
  const size_t end = buffer_.find('#');
  if (end == std::string::npos || buffer_.size() < end + kTrailerBytes) return std::nullopt;
  std::string packet = expand_runs(std::string_view(buffer_).substr(1, end - 1));
  buffer_.erase(0, end + kTrailerBytes);
  if (acknowledges_) write_all(output_, "+");
  return packet;
}

void Link::read_more() {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(input_, chunk.data(), chunk.size());
  if (count > 0) {
    buffer_.append(chunk.data(), count);
  } else if (count == 0 || errno != EINTR) {
    throw Closed{};
  }
}

}  // namespace margay::gdb
