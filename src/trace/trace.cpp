#include "trace/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "support/error.h"
#include "trace/instructions.h"

namespace margay::trace {
namespace {

constexpr size_t kFlushAt = size_t{64} << 10;

// The launcher has emptied the file, and each process of the run adds whole lines to it.
int open_listing(const std::string& path) {
  if (path.empty()) return STDOUT_FILENO;
  const int fd = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0) throw Error("cannot write the trace to {}: {}", path, std::strerror(errno));
  return fd;
}

// All of these events come on the engine thread.
class Tracer final : public device::Listener {
 public:
  explicit Tracer(const Options& options)
      : options_(options.trace),
        lists_transfers_(options.kernel.empty() && options.launches == NumberRange{}),
        format_(options_.json ? json_lines_format() : text_format()),
        fd_(open_listing(options_.output)) {}

  void launch_started(device::Launch& launch) override {
    if (!launch.selected) return;
    format_->launch(pending_, launch);
    flush();
    if (!options_.instructions) return;
    const auto report = [this](const Executed& executed) {
      format_->instruction(pending_, executed);
      if (pending_.size() >= kFlushAt) flush();
    };
    launch.grid->attach(tracers_.try_emplace(launch.id, options_, report).first->second);
  }

  void launch_failed(device::Launch& /*launch*/) override { flush(); }

  void launch_ended(device::Launch& launch) override {
    tracers_.erase(launch.id);
    flush();
  }

  void copied(const device::Copy& copy, const device::Caller& caller, u64 stream) override {
    if (lists_transfers_) format_->copy(pending_, copy, caller.api, stream);
    flush();
  }

  void filled(const device::Fill& fill, const device::Caller& caller, u64 stream) override {
    if (lists_transfers_) format_->fill(pending_, fill, caller.api, stream);
    flush();
  }

 private:
  void flush() {
    for (std::string_view rest = pending_; !rest.empty();) {
      const ssize_t written = write(fd_, rest.data(), rest.size());
      if (written < 0) throw Error("cannot write the trace: {}", std::strerror(errno));
      rest.remove_prefix(written);
    }
    pending_.clear();
  }

  const TraceOptions& options_;
  bool lists_transfers_;
  std::unique_ptr<Format> format_;
  int fd_;
  std::string pending_;
  std::map<u64, InstructionTracer> tracers_;
};

}  // namespace

void install(device::Device& device) { device.add_listener(*new Tracer(device.options())); }

}  // namespace margay::trace
