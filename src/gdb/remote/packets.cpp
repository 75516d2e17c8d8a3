#include "gdb/remote/packets.h"

#include <fmt/core.h>

#include <cctype>

#include "gdb/remote/text.h"

namespace margay::gdb {

Ptid Ptid::parse(std::string_view text) {
  Cursor cursor(text);
  Ptid id;
  if (cursor.take("p")) id.process = static_cast<s64>(cursor.number());
  if (!cursor.at_end()) id.thread = static_cast<s64>(cursor.number());
  return id;
}

std::string Ptid::text() const {
  return process == kAll ? fmt::format("{:x}", thread) : fmt::format("p{:x}.{:x}", process, thread);
}

bool Ptid::covers(Ptid one) const {
  return (process == kAll || process == one.process) && (thread == kAll || thread == one.thread);
}

Signal StopReply::signal() const {
  return static_cast<Signal>(Cursor(std::string_view(text_).substr(1, 2)).number());
}

std::optional<std::string_view> StopReply::field(std::string_view name) const {
  if (!is_in_thread()) return std::nullopt;
  for (Cursor fields(std::string_view(text_).substr(3)); !fields.at_end();) {
    Cursor pair(fields.field(';'));
    if (pair.field(':') == name) return pair.rest();
  }
  return std::nullopt;
}

u64 StopReply::register_value(u32 number) const {
  return word_from_hex(field(fmt::format("{:02x}", number)).value_or(""));
}

std::string stop_at(Signal signal, std::string_view cause, u64 rip, u64 rsp) {
  return fmt::format("T{:02x}{}{:02x}:{};{:02x}:{};{:02x}:{};", static_cast<u8>(signal), cause,
                     kRbp, word_to_hex(0), kRsp, word_to_hex(rsp), kRip, word_to_hex(rip));
}

Action Action::parse(std::string_view text) {
  Cursor cursor(text);
  Cursor verb(cursor.field(':'));
  const char letter = verb.letter();
  Action action{.kind = static_cast<Kind>(std::tolower(letter)),
                .threads = Ptid::parse(cursor.rest())};
  if (action.kind == Kind::StepRange) {
    action.begin = verb.number();
    action.end = verb.number();
  } else {
    action.signal = static_cast<Signal>(verb.number());
  }
  return action;
}

std::string Action::text() const {
  std::string verb(1, static_cast<char>(kind));
  if (kind == Kind::StepRange) verb += fmt::format("{:x},{:x}", begin, end);
  if (signal != Signal::None) {
    verb = fmt::format("{:c}{:02x}", std::toupper(verb[0]), static_cast<u8>(signal));
  }
  return threads == Ptid{} ? verb : verb + ':' + threads.text();
}

std::vector<Action> parse_vcont(std::string_view packet) {
  Cursor cursor(packet);
  cursor.field(';');
  std::vector<Action> actions;
  while (!cursor.at_end()) actions.push_back(Action::parse(cursor.field(';')));
  return actions;
}

std::string to_vcont(const std::vector<Action>& actions) {
  std::string packet = "vCont";
  for (const Action& action : actions) packet += ';' + action.text();
  return packet;
}

TrapPacket TrapPacket::parse(std::string_view packet) {
  Cursor cursor(packet);
  TrapPacket trap{.inserts = cursor.letter() == 'Z',
                  .kind = static_cast<Kind>(cursor.number()),
                  .address = cursor.number(),
                  .size = cursor.number()};
  Cursor conditions(cursor.field(';'));
  conditions.take("X");
  while (!conditions.at_end()) {
    conditions.number();  // Its length.
    trap.conditions.push_back(from_hex(conditions.field('X')));
  }
  return trap;
}

MemoryPacket MemoryPacket::parse(std::string_view packet) {
  Cursor cursor(packet);
  const char letter = cursor.letter();
  MemoryPacket memory{.address = cursor.number(), .size = cursor.number()};
  if (letter == 'M') memory.written = from_hex(cursor.rest());
  if (letter == 'X') memory.written = unescape(cursor.rest());
  return memory;
}

}  // namespace margay::gdb
