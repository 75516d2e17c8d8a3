#pragma once

#include <span>
#include <string>

// The proxy stands between gdb and gdbserver, and adds the GPU as one more thread. What concerns
// device code goes to the agent, and all else passes through.
namespace margay::gdb {

// The NAME=VALUE entry that takes the program's own entries through gdb to the proxy.
std::string environment_for_proxy(std::span<const std::string> for_program);

// Speaks the remote protocol on standard input and output until gdb hangs up.
void serve_gdb(const std::string& gdbserver);

}  // namespace margay::gdb
