#include "gdb/agent/target.h"

#include <filesystem>

#include "gdb/agent/registers.h"
#include "gdb/remote/text.h"

namespace margay::gdb {

bool Target::needs_focus(std::string_view question) {
  if (question == "g" || question.starts_with(kRequestPrefix)) return true;
  return question.find_first_of("mMX") == 0 &&
         shadow::is_virtual(MemoryPacket::parse(question).address);
}

std::string Target::answer(std::string_view packet) try {
  Cursor cursor(packet);
  std::optional<Twin> twin;
  if (cursor.take(kTwinPrefix)) twin = {cursor.number(), cursor.number()};
  packet = cursor.rest();

  if (packet == "g") return host_registers(gpu_);
  if (cursor.take(kRequestPrefix)) return commands_.answer(cursor.rest());
  if (cursor.take(kIsDevicePrefix)) {
    return gpu_.device.machine().memory.is_device_address(cursor.number()) ? kOk : kFailed;
  }
  if (cursor.take(kFiltersPrefix)) {
    traps_.set_filters(cursor.rest());
  } else if (cursor.take(kLoadPrefix)) {
    load_modules(std::string(cursor.rest()));
  } else if (cursor.take("Z") || cursor.take("z")) {
    traps_.apply(TrapPacket::parse(packet), twin);
  } else {
    return access_memory(MemoryPacket::parse(packet), twin);
  }
  return kOk;
} catch (const std::exception&) {
  return kFailed;  // The program meets the same error, with its message, if it uses that code.
}

std::string Target::access_memory(MemoryPacket access, const std::optional<Twin>& twin) const {
  const std::optional<u64> address = twin ? twin->translate(gpu_, access.address) : access.address;
  if (!address) return kFailed;

  const auto focus = gpu_.focus();
  const machine::Thread* thread = focus ? &*focus : nullptr;
  if (access.written) {
    const auto bytes = std::as_bytes(std::span(*access.written));
    return gpu_.addresses.write(thread, *address, bytes) == bytes.size() ? kOk : kFailed;
  }
  std::string bytes(access.size, '\0');
  bytes.resize(gpu_.addresses.read(thread, *address, std::as_writable_bytes(std::span(bytes))));
  return bytes.empty() ? kFailed : to_hex(bytes);
}

void Target::add(machine::Program& program) {
  commands_.news.shadows.insert(gpu_.addresses.add(program).path);
}

void Target::load_modules(const std::string& host_object) {
  for (const auto& module : gpu_.device.modules()) {
    std::error_code unreadable;
    if (std::filesystem::equivalent(module->host_object(), host_object, unreadable)) {
      add(module->program());
    }
  }
}

}  // namespace margay::gdb
