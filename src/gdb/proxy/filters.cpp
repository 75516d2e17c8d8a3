#include "gdb/proxy/filters.h"

#include "gdb/condition/compiler.h"
#include "gdb/mailbox.h"
#include "gdb/remote/text.h"
#include "support/error.h"

namespace margay::gdb {

std::string Filters::set(const Conditions& conditions, const HostObjects& objects) {
  warnings_.clear();
  std::string notice(kFiltersPrefix);
  for (const auto& [address, texts] : conditions) {
    const auto owner = objects.owner_of(shadow::module_of(address));
    notice += fmt::format("{:x},", address);
    for (const std::string& text : texts) {
      try {
        if (!owner) throw Error("its module has no file");
        notice +=
            to_hex(encode(condition::compile(text, condition::Scope(owner->shadow, address))));
      } catch (const Error& error) {
        // Empty bytecode lets every thread through.
        warnings_.emplace(address, fmt::format("margay: gdb will test `{}` thread by thread, which "
                                               "is slow, because {}\n",
                                               text, error.what()));
      }
      notice += ',';
    }
    notice += ';';
  }
  return notice;
}

void Filters::note_breakpoint(const TrapPacket& trap) {
  if (trap.inserts && trap.conditions.empty()) {
    bare_.insert(trap.address);
  } else {
    bare_.erase(trap.address);
  }
}

std::string Filters::take_warnings() {
  std::string text;
  for (const auto& [address, warning] : warnings_) {
    if (bare_.contains(address) && given_.insert(warning).second) text += warning;
  }
  return text;
}

}  // namespace margay::gdb
