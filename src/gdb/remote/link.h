#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace margay::gdb {

// One end of a reliable connection: frames packets and takes them out of their frames.
class Link {
 public:
  // The other end has gone.
  struct Closed {};

  // What Ctrl-C arrives as. It has no frame.
  static constexpr std::string_view kInterrupt = "\x03";

  Link(int input, int output) : input_(input), output_(output) {}

  void send(std::string_view packet) const;
  void send_interrupt() const;
  std::string receive();

  // The two halves of receive(), for waiting on several links.
  std::optional<std::string> take_buffered();
  void read_more();
  int input() const { return input_; }

  void stop_acknowledging() { acknowledges_ = false; }

 private:
  int input_;
  int output_;
  std::string buffer_;
  bool acknowledges_ = true;
};

}  // namespace margay::gdb
