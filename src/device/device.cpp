#include "device/device.h"

#include <sched.h>

#include <cstdio>
#include <utility>

#include "device/code_choice.h"
#include "support/log.h"

namespace margay::device {
namespace {

// Hardware drops its work at once. Going on a little finds the faults in a last kernel that the
// program forgot to wait for.
constexpr std::chrono::seconds kPatienceAtExit{5};

u32 available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : std::thread::hardware_concurrency();
}

bool is_debugging(const Options& options) {
  return options.command == Command::Debug || options.command == Command::Gdb;
}

}  // namespace

Device::Device(Options options) : options_(std::move(options)), kernel_filter_(options_.kernel) {
  machine_.settings.seed = options_.seed;
  machine_.settings.sm_count = Description::kSmCount;
  if (!must_repeat()) {
    machine_.settings.threads = options_.threads ? options_.threads : available_cores();
  }
}

bool Device::must_repeat() const {
  return options_.seed || options_.threads == 1 || is_debugging(options_);
}

const Description& Device::description() {
  std::call_once(described_, [this] {
    std::vector<binary::RegisteredFatbin> fatbins;
    for (const auto& module : modules()) fatbins.push_back(module->fatbin());
    description_ = &describe(choose_arch(options_, fatbins));
    machine_.settings.warps_per_sm = description_->threads_per_sm / machine::kWarpSize;
  });
  return *description_;
}

Module& Device::add_module(const void* fatbin_wrapper) {
  auto module = std::make_shared<Module>(*this, fatbin_wrapper);
  const std::scoped_lock lock(modules_mutex_);
  return *modules_.emplace_back(std::move(module));
}

void Device::remove_module(Module& module) {
  const std::shared_ptr<Module> kept = module.shared_from_this();
  {
    const std::scoped_lock lock(modules_mutex_);
    std::erase(modules_, kept);
  }
  if (kept->is_loaded()) engine_.submit_after_all({[kept] { kept->unload(); }});
}

std::vector<std::shared_ptr<Module>> Device::modules() const {
  const std::scoped_lock lock(modules_mutex_);
  return modules_;
}

void Device::synchronize(const Point& point) {
  engine_.wait(point);
  flush_output();
  notice_fault();
}

void Device::synchronize() {
  streams_.forbid_any_capture();
  for (const Point& point : engine_.backlog()) engine_.wait(point);
  synchronize({});
}

void Device::run_when_idle(Chore chore) { synchronize(engine_.submit_after_all(std::move(chore))); }

void Device::flush_output() {
  const std::string text = machine_.output.take();
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stdout);
}

void Device::notice_fault() {
  noticed_fault_ = engine_.fault();
  throw_if_fault_noticed();
}

void Device::throw_if_fault_noticed() const {
  if (const Status status = noticed_fault_; status != Status::Success) throw Refusal(status, "");
}

void Device::reset(const HostTrace& at) {
  streams_.abandon_captures();
  run_when_idle({[&] {
    allocator_.free_all(at);
    for (const auto& module : modules()) module->unload();
    machine_.heap.reset();
    machine_.settings.stack_limit = machine::Settings().stack_limit;
    engine_.clear_fault();
  }});
}

void Device::shut_down() {
  if (Engine::is_in_host_call()) return;
  engine_.drain(is_debugging(options_) ? std::nullopt : std::optional(kPatienceAtExit));
  if (!machine_.output.take().empty()) {
    say("a kernel's printf output is lost, as on a GPU: the program exits without "
        "cudaDeviceSynchronize()");
  }
  tell(&Listener::exiting);
}

}  // namespace margay::device
