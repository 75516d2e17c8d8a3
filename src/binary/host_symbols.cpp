#include "binary/host_symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "support/demangle.h"

namespace margay::binary {
namespace {

std::string or_empty(const char* text) { return text ? text : ""; }

// Only debug information on this machine: the standard finder would ask debuginfod servers.
constexpr Dwfl_Callbacks kLocalFiles{.find_elf = dwfl_linux_proc_find_elf,
                                     .find_debuginfo = dwfl_build_id_find_debuginfo};

// This process's objects as they are loaded now. What was read of each is kept between calls.
class LoadedObjects {
 public:
  LoadedObjects() : lock_(mutex()) {
    dwfl_report_begin(session());
    dwfl_linux_proc_report(session(), getpid());
    dwfl_report_end(session(), nullptr, nullptr);
  }

  // A stale module can be left in libdwfl's own address table after dlclose, so look afresh.
  Dwfl_Module* containing(Dwarf_Addr address) const {
    struct Search {
      Dwarf_Addr address;
      Dwfl_Module* found;
    } search{address, nullptr};
    const auto visit = [](Dwfl_Module* module, void**, const char*, Dwarf_Addr start, void* data) {
      auto& state = *static_cast<Search*>(data);
      Dwarf_Addr end = 0;
      dwfl_module_info(module, nullptr, nullptr, &end, nullptr, nullptr, nullptr, nullptr);
      if (start <= state.address && state.address < end) state.found = module;
      return static_cast<int>(DWARF_CB_OK);
    };
    dwfl_getmodules(session_, visit, &search, 0);
    return search.found;
  }

 private:
  static std::mutex& mutex() {
    static std::mutex instance;
    return instance;
  }
  static Dwfl* session() {
    static Dwfl* const instance = dwfl_begin(&kLocalFiles);
    return instance;
  }

  std::scoped_lock<std::mutex> lock_;
  Dwfl* session_ = session();
};

std::string path_of(Dwfl_Module* module) {
  return or_empty(
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr));
}

u64 number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

std::string function_name(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  const char* linkage =
      dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
  return linkage ? demangle(linkage) : or_empty(dwarf_diename(&die));
}

// clang writes no .debug_aranges, which libdwfl's own look-up depends on.
Dwarf_Die* unit_containing(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
  Dwarf_Die* unit = nullptr;
  while ((unit = dwfl_module_nextcu(module, unit, &bias))) {
    if (dwarf_haspc(unit, address - bias) > 0) break;
  }
  return unit;
}

// The inlined calls under `scope` that hold `address`, outermost first. Functions nest in
// namespaces, classes and (for lambdas) in functions that do not hold the address.
bool find_inlined_calls(Dwarf_Die& scope, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die child;
  for (int status = dwarf_child(&scope, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    const bool holds_address = dwarf_haspc(&child, address) > 0;
    if (holds_address && dwarf_tag(&child) == DW_TAG_inlined_subroutine) calls.push_back(child);
    if (find_inlined_calls(child, address, calls) || holds_address) return true;
  }
  return false;
}

void add_frames(Dwfl_Module* module, Dwarf_Addr address, std::vector<HostFrame>& frames) {
  Dwarf_Addr bias = 0;
  dwfl_module_getelf(module, &bias);
  HostFrame frame{.object = path_of(module), .offset = address - bias};

  if (Dwarf_Die* unit = unit_containing(module, address, bias)) {
    if (Dwarf_Line* row = dwarf_getsrc_die(unit, address - bias)) {
      int line = 0;
      dwarf_lineno(row, &line);
      frame.file = or_empty(dwarf_linesrc(row, nullptr, nullptr));
      frame.line = line;
    }
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(unit, &files, nullptr);
    std::vector<Dwarf_Die> calls;
    find_inlined_calls(*unit, address - bias, calls);
    for (; !calls.empty(); calls.pop_back()) {
      Dwarf_Die& call = calls.back();
      frame.function = function_name(call);
      frames.push_back(frame);
      frame.file =
          or_empty(dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr));
      frame.line = number_of(call, DW_AT_call_line);
    }
  }

  GElf_Off offset = 0;
  GElf_Sym symbol;
  const std::string name =
      or_empty(dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr));
  frame.function = demangle(name.substr(0, name.find('@')));
  frames.push_back(frame);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// nvcc turns a launch into a host function with the kernel's name, which calls this stub, through
// a wrapper if the kernel is a template. An optimising host compiler may drop any of the three.
bool is_launch_stub(const HostFrame& frame) { return contains(frame.function, "__device_stub_"); }

// "void ns::scale<float>(float*)" gives "scale".
std::string plain_name(std::string function) {
  constexpr std::string_view kUnnamed = "(anonymous namespace)";
  while (contains(function, kUnnamed)) function.erase(function.find(kUnnamed), kUnnamed.size());
  function = function.substr(0, function.find_first_of("<("));
  return function.substr(function.find_last_of(": ") + 1);
}

// A stub's name holds the kernel's mangled one, as in __device_stub__Z5scalePf. A wrapper's holds
// the plain one.
bool is_kernel_of(const HostFrame& frame, const HostFrame& stub) {
  const std::string name = plain_name(frame.function);
  return !name.empty() && (contains(stub.function, std::to_string(name.size()) + name) ||
                           plain_name(stub.function).ends_with("__device_stub_" + name));
}

bool is_toolkit_code(const HostFrame& frame) {
  constexpr std::string_view kPaths[] = {
      "/cuda_runtime.h",  "/include/crt/",      "/include/cccl/",   "/include/cub/",
      "/include/thrust/", "/include/cuda/std/", "/include/cuda/__", ".cudafe1.stub.c"};
  // For objects with symbols but no lines.
  constexpr std::string_view kFunctions[] = {"cudaError cuda", "__cudaLaunch", "thrust::", "cub::"};
  const std::string_view name = frame.function;
  const std::string_view head = name.substr(0, name.find_first_of("<("));
  return std::ranges::any_of(kPaths, [&](auto path) { return contains(frame.file, path); }) ||
         (frame.file.empty() && std::ranges::any_of(kFunctions, [&](auto prefix) {
            return head.starts_with(prefix) || contains(head, std::string(" ").append(prefix));
          }));
}

void keep_users_frames(std::vector<HostFrame>& frames) {
  const auto main = std::ranges::find(frames, "main", &HostFrame::function);
  if (main != frames.end()) frames.erase(main + 1, frames.end());

  auto first = frames.begin();
  while (first != frames.end() && (is_launch_stub(*first) || is_toolkit_code(*first))) {
    const HostFrame& skipped = *first++;
    if (first != frames.end() && is_launch_stub(skipped) && !is_launch_stub(*first) &&
        is_kernel_of(*first, skipped)) {
      ++first;
    }
  }
  if (first != frames.end()) frames.erase(frames.begin(), first);
}

}  // namespace

std::vector<HostFrame> symbolize(const HostTrace& trace) {
  if (trace.empty()) return {};
  const LoadedObjects objects;
  std::vector<HostFrame> frames;
  for (const std::uintptr_t return_address : trace.frames()) {
    const Dwarf_Addr call = return_address - 1;
    if (Dwfl_Module* module = objects.containing(call)) add_frames(module, call, frames);
  }
  keep_users_frames(frames);
  return frames;
}

std::string object_containing(const void* address) {
  const LoadedObjects objects;
  Dwfl_Module* module = objects.containing(reinterpret_cast<Dwarf_Addr>(address));
  return module ? path_of(module) : "";
}

}  // namespace margay::binary
