#pragma once

#include <sys/types.h>

#include <string>

#include "gdb/remote/link.h"
#include "gdb/remote/packets.h"

namespace margay::gdb {

// The gdbserver that controls the host's threads. It and the program die with this process.
class Server {
 public:
  Server(const std::string& path, std::string_view wrapper);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  pid_t pid() const { return pid_; }
  Link& link() { return link_; }

  // For the proxy's own packets, and then for gdb's, which may depend on the selected thread.
  std::string exchange(std::string_view packet);
  std::string forward(std::string_view packet);

  // gdbserver selects every thread that stops, and gdb does not hear of them all.
  Ptid selected() const { return selected_; }
  void select(Ptid thread);
  void note_hidden_stop() { has_selection_ = false; }

  // What it has written to its standard error since the last call.
  std::string take_log();

 private:
  int start(const std::string& path, std::string_view wrapper);

  int log_;
  off_t log_taken_ = 0;
  pid_t pid_ = 0;
  int socket_;
  Link link_;
  Ptid selected_;
  bool has_selection_ = true;
};

}  // namespace margay::gdb
