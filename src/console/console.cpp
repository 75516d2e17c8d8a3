#include "console/console.h"

#include <cstdio>

#include "console/terminal.h"

namespace margay::console {
namespace {

std::optional<u64> launch_of(const debug::Watchpoint& watchpoint) {
  return std::visit([](const auto& watched) -> std::optional<u64> { return watched.launch; },
                    watchpoint);
}

}  // namespace

Console::Console(device::Device& device, std::optional<int> terminal, int output)
    : device_(device), context_{session_, device.machine().memory, input_, output} {
  if (terminal) {
    const auto complete = [this](std::string_view before) { return completions(context_, before); };
    input_.push(edited_lines(*terminal, complete), "");
  } else {
    input_.push(standard_input(), "stdin");
  }
}

bool Console::interrupt() {
  State state = State::Running;
  if (!state_.compare_exchange_strong(state, State::Interrupting)) return state == State::Stopped;
  session_.interrupt();
  return true;
}

debug::Resume Console::stopped(const debug::Stop& stop) {
  state_ = State::Stopped;
  flush_program_output();
  announcer_.announce(stop);
  debug::Resume resume = run_commands();
  state_ = resume.kind == debug::Resume::Kind::Detach ? State::Detached : State::Running;
  return resume;
}

void Console::launch_ended(device::Launch& launch) {
  std::erase_if(context_.watchpoints, [&](const auto& entry) {
    const debug::WatchpointId id = entry.first;
    if (launch_of(session_.watchpoints().all().at(id)) != launch.id) return false;
    context_.print("Watchpoint #{} has ended with its launch", id);
    return session_.watchpoints().remove(id);
  });
}

// What the program has printed comes first, unless one of its threads is printing now.
void Console::flush_program_output() {
  if (ftrylockfile(stdout) != 0) return;
  device_.flush_output();
  std::fflush(stdout);
  funlockfile(stdout);
}

debug::Resume Console::run_commands() {
  while (const std::optional<Line> line = input_.next()) {
    if (Outcome outcome = run_line(*line)) return *std::move(outcome);
  }
  return debug::Resume::detach();
}

Outcome Console::run_line(const Line& line) {
  Arguments arguments(line.text);
  try {
    if (line.text.size() > kMaxLineLength) throw Error("the line is over {} bytes", kMaxLineLength);
    return run_command(context_, arguments);
  } catch (const Error& error) {
    const std::string place =
        line.file.empty() ? fmt::format("column {}", arguments.column())
                          : fmt::format("{}:{}:{}", line.file, line.number, arguments.column());
    say_text(report::printable(place + ": " + error.what()));
    input_.abandon_scripts();
    return kStay;
  }
}

}  // namespace margay::console
