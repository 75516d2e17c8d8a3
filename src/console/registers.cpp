#include "console/registers.h"

#include <algorithm>

#include "debug/inspect.h"
#include "machine/registers.h"
#include "support/demangle.h"
#include "support/error.h"

namespace margay::console {
namespace {

std::string_view without_sigil(std::string_view name) {
  return name.substr(name.starts_with('%') || name.starts_with('$') ? 1 : 0);
}

}  // namespace

RegisterName::RegisterName(std::string_view text) {
  const size_t dot = text.rfind('.');
  if (dot != std::string_view::npos) type_ = find_type(text.substr(dot + 1));
  name_ = type_ ? text.substr(0, dot) : text;
}

std::optional<ir::Register> RegisterName::find_in(const machine::Code& code) const {
  const std::vector<ir::Register>& registers = code.body().registers;
  const auto is_named = [&](const ir::Register& candidate) {
    return without_sigil(candidate.name) == without_sigil(name_);
  };
  if (likely_index_ >= registers.size() || !is_named(registers[likely_index_])) {
    likely_index_ = std::ranges::find_if(registers, is_named) - registers.begin();
    if (likely_index_ == registers.size()) return std::nullopt;
  }

  ir::Register found = registers[likely_index_];
  for (size_t next = likely_index_ + 1; type_ && 4 * found.rows.size() < type_->bytes; ++next) {
    if (next == registers.size() || registers[next].type != found.type) return std::nullopt;
    found.name += ':' + registers[next].name;
    found.rows.insert(found.rows.end(), registers[next].rows.begin(), registers[next].rows.end());
  }
  return found;
}

ir::Register RegisterName::require_in(const machine::Code& code) const {
  if (auto found = find_in(code)) return *std::move(found);
  throw Error("{} has no register '{}{}{}'", demangle(code.function().name), name_,
              type_ ? "." : "", type_ ? type_->name : "");
}

const ValueType& RegisterName::type_of(const ir::Register& found) const {
  return type_ ? *type_ : type_for(found.type);
}

const machine::Frame* call_of(const machine::Thread& thread, const machine::Code& code) {
  for (const machine::StackFrame& call : thread.call_stack()) {
    if (call.pc.code == &code) return &thread.warp.frames[call.frame];
  }
  return nullptr;
}

std::optional<u128> register_value(const machine::Thread& thread, const machine::Code& code,
                                   const ir::Register& name) {
  const machine::Frame* call = call_of(thread, code);
  return call ? std::optional(machine::read_register(thread, *call, name)) : std::nullopt;
}

}  // namespace margay::console
