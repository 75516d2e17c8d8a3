#include "gdb/proxy/proxy.h"

#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>

#include "gdb/proxy/requests.h"
#include "gdb/remote/text.h"
#include "support/error.h"
#include "support/log.h"

namespace margay::gdb {
namespace {

constexpr const char* kProgramEnvironment = "MARGAY_GDB_PROGRAM_ENVIRONMENT";

constexpr const char* kNoDeviceCalls = "E.a device thread cannot call, jump or return for gdb";

// Non-stop mode would let host threads run into a stopped GPU, and reads come in one form.
constexpr std::string_view kWithheldFeatures[] = {"QNonStop+", "binary-upload+",
                                                  "BreakpointCommands+", "QStartupWithShell+"};

// Device addresses are reserved in the process, and a debugger would read them as zeros.
bool is_host_memory(pid_t process, u64 address) {
  char byte = 0;
  const iovec local{&byte, 1};
  const iovec remote{reinterpret_cast<void*>(address), 1};
  return process_vm_readv(process, &local, 1, &remote, 1, 0) == 1;
}

std::string prefix_for(const shadow::Twin& twin) {
  return fmt::format("{}{:x},{:x};", kTwinPrefix, twin.cell, twin.begin);
}

class Proxy {
 public:
  Proxy(const std::string& gdbserver, Mailbox& mailbox, std::vector<std::string> environment)
      : server_(gdbserver, start_wrapper()),
        gpu_(server_, mailbox),
        start_{.environment = std::move(environment)} {
    mailbox.gdbserver = server_.pid();
  }

  void serve();

 private:
  std::string answer(std::string_view packet);
  std::string negotiate(std::string_view packet);
  std::string start(std::string_view packet);
  std::string monitor(std::string_view packet);
  std::string release(std::string_view packet, std::string_view process);
  std::string read_registers();
  std::string access_memory(std::string_view packet);
  std::string change_breakpoint(const TrapPacket& trap, std::string_view packet);
  std::string change_watchpoint(const TrapPacket& trap, std::string_view packet);
  bool is_device_memory(u64 address);
  void load_variables(u64 cell);

  Link gdb_{STDIN_FILENO, STDOUT_FILENO};
  Server server_;
  GpuThread gpu_;
  HostObjects objects_{options_from_environment()};
  Runner runner_{gdb_, server_, gpu_, objects_};
  Filters filters_;
  StartScript start_;
  Requests requests_{gpu_, objects_, runner_, filters_, start_};

  bool has_shell_arguments_ = false;  // gdb sends them as one line.
  size_t register_digits_ = 0;
  std::set<u64> host_watchpoints_;
};

void Proxy::serve() {
  for (;;) {
    const std::string packet = gdb_.receive();
    if (packet == Link::kInterrupt) {
      runner_.note_interrupt();
    } else {
      gdb_.send(answer(packet));
    }
  }
}

std::string Proxy::answer(std::string_view packet) {
  Cursor cursor(packet);
  if (cursor.take("qMargay:")) return to_hex(requests_.answer(from_hex(cursor.rest())));
  if (cursor.take("qSupported")) return negotiate(packet);
  if (cursor.take("qRcmd,")) return monitor(packet);
  if (cursor.take("qSearch:")) return "";  // So gdb searches by reading.
  if (cursor.take("vRun;")) return start(packet);
  if (cursor.take("vKill;") || cursor.take("D;")) return release(packet, cursor.rest());
  if (cursor.take("vAttach;")) return runner_.report(StopReply(server_.forward(packet)));
  if (cursor.take("vCont;")) {
    runner_.print(filters_.take_warnings());
    return runner_.resume(parse_vcont(packet));
  }
  if (cursor.take("QStartNoAckMode")) {
    gdb_.stop_acknowledging();
    return kOk;
  }
  if (cursor.take("Hg")) {
    const Ptid thread = Ptid::parse(cursor.rest());
    server_.select(thread);
    return server_.exchange(packet);
  }

  const bool is_for_focus = runner_.shows_focus(server_.selected());
  switch (cursor.letter()) {
    case 'g': return is_for_focus ? read_registers() : server_.forward(packet);
    case 'G': return is_for_focus ? kNoDeviceCalls : server_.forward(packet);
    case 'm':
    case 'M':
    case 'X': return access_memory(packet);
    case 'x': return "";
    case 'Z':
    case 'z': {
      const TrapPacket trap = TrapPacket::parse(packet);
      return trap.is_breakpoint() ? change_breakpoint(trap, packet)
                                  : change_watchpoint(trap, packet);
    }
    default: return server_.forward(packet);
  }
}

std::string Proxy::negotiate(std::string_view packet) {
  const std::string offered = server_.exchange(packet);
  const bool reads_xml = packet.find("xmlRegisters=") != std::string_view::npos;
  std::string kept;
  for (Cursor features(offered); !features.at_end();) {
    const std::string_view feature = features.field(';');
    if (feature == "single-inf-arg+") has_shell_arguments_ = true;
    if (feature == "qXfer:features:read+" && !reads_xml) continue;  // gdb would only warn.
    if (std::ranges::count(kWithheldFeatures, feature) == 0) kept += fmt::format("{};", feature);
  }
  return kept.substr(0, kept.size() - 1);
}

std::string Proxy::start(std::string_view packet) {
  const std::string run(has_shell_arguments_ ? packet : start_.take_arguments(packet));
  for (const std::string& setting : start_.packets()) server_.exchange(setting);
  gpu_.reset();
  server_.take_log();
  const StopReply stop(server_.exchange(run));
  if (!stop.is_in_thread()) write_all(STDERR_FILENO, server_.take_log());
  return runner_.report(stop);
}

std::string Proxy::monitor(std::string_view packet) {
  std::string reply = server_.forward(packet);
  for (; reply.starts_with('O') && reply != kOk; reply = server_.link().receive()) gdb_.send(reply);
  return reply;
}

// Kills the process, or detaches from it.
std::string Proxy::release(std::string_view packet, std::string_view process) {
  const bool has_agent =
      gpu_.id() && gpu_.id()->process == static_cast<s64>(Cursor(process).number());
  if (has_agent && packet.starts_with('D') && !gpu_.ask("D")) return kFailed;
  std::string reply = server_.exchange(packet);
  if (has_agent) gpu_.reset();
  return reply;
}

// gdb takes the length of the first reply for that of all.
std::string Proxy::read_registers() {
  if (register_digits_ == 0) register_digits_ = server_.forward("g").size();
  std::optional<std::string> registers = gpu_.ask("g");
  if (!registers) return kFailed;
  registers->resize(register_digits_, '0');
  return *registers;
}

std::string Proxy::access_memory(std::string_view packet) {
  const auto [address, size, written] = MemoryPacket::parse(packet);
  if (shadow::is_code(address)) {
    return written ? kFailed : to_hex(std::string(size, static_cast<char>(shadow::kCodeByte)));
  }
  if (shadow::region_of(address) == shadow::Region::VariableCells) load_variables(address);
  if (shadow::is_virtual(address)) return gpu_.ask(std::string(packet)).value_or(kFailed);
  if (const auto twin = objects_.twin_at(address)) {
    load_variables(twin->cell);
    return gpu_.ask(prefix_for(*twin).append(packet)).value_or(kFailed);
  }
  return is_device_memory(address) ? gpu_.ask(std::string(packet)).value_or(kFailed)
                                   : server_.forward(packet);
}

bool Proxy::is_device_memory(u64 address) {
  return gpu_.id() && !is_host_memory(gpu_.id()->process, address) &&
         gpu_.ask(fmt::format("{}{:x}", kIsDevicePrefix, address)) != kFailed;
}

void Proxy::load_variables(u64 cell) {
  if (const auto owner = objects_.owner_of(shadow::module_of(cell))) {
    gpu_.notify(std::string(kLoadPrefix) + owner->object);
  }
}

std::string Proxy::change_breakpoint(const TrapPacket& trap, std::string_view packet) {
  if (shadow::is_code(trap.address)) {
    runner_.note_device_breakpoint(trap);
    filters_.note_breakpoint(trap);
    return gpu_.notify(std::string(packet)) ? kOk : kFailed;
  }
  if (const auto stub = objects_.stub_at(trap.address)) {
    runner_.note_stub_breakpoint(trap, *stub);
    return kOk;
  }
  std::string reply = server_.forward(packet);
  if (reply == kOk || !trap.inserts) gpu_.note_host_breakpoint(trap, packet);
  return reply;
}

// Both sides can touch managed and pinned memory, so the agent hears of every watchpoint.
std::string Proxy::change_watchpoint(const TrapPacket& trap, std::string_view packet) {
  const auto twin = objects_.twin_at(trap.address);
  std::string reply = kOk;
  if (!trap.inserts) {
    if (host_watchpoints_.contains(trap.address)) reply = server_.forward(packet);
  } else if (twin || shadow::is_virtual(trap.address) || is_device_memory(trap.address)) {
    host_watchpoints_.erase(trap.address);
  } else {
    host_watchpoints_.insert(trap.address);
    reply = server_.forward(packet);
  }
  if (reply != kOk) return reply;
  return gpu_.notify((twin ? prefix_for(*twin) : "").append(packet)) ? kOk : kFailed;
}

}  // namespace

std::string environment_for_proxy(std::span<const std::string> for_program) {
  return fmt::format("{}={}", kProgramEnvironment, pack(for_program));
}

void serve_gdb(const std::string& gdbserver) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGPIPE, SIG_IGN);

  const char* packed = std::getenv(kProgramEnvironment);
  if (!packed) throw Error("this command is for margay gdb to run");
  std::vector<std::string> environment = unpack(packed);
  unsetenv(kProgramEnvironment);

  // Shadows must be made with the options that the program has.
  for (const std::string& entry : environment) {
    if (entry.starts_with("MARGAY")) putenv(strdup(entry.c_str()));
  }
  if (const char* shell = std::getenv("SHELL"))
    environment.push_back(fmt::format("SHELL={}", shell));
  auto [mailbox, way_there] = Mailbox::create();
  environment.push_back(std::move(way_there));

  try {
    Proxy(gdbserver, mailbox, std::move(environment)).serve();
  } catch (const Link::Closed&) {
    return;  // By gdb or by gdbserver: either way the session is over.
  }
}

}  // namespace margay::gdb
