// printf, malloc, free and assert, which run one lane at a time.

#include "machine/interpreter/access.h"
#include "machine/print_format.h"

namespace margay::machine {
namespace {

class ServiceCall {
 public:
  ServiceCall(Context& context, const Step& step, u32 lane)
      : context_(context), step_(step), lane_(lane), op_(step.as<ir::Service>()) {}

  u64 run() {
    switch (op_.kind) {
      case ir::Service::Kind::Printf: return print();
      case ir::Service::Kind::Malloc: return machine().heap.allocate(input(0));
      case ir::Service::Kind::Free: return free();
      case ir::Service::Kind::AssertFail: fail_assertion();
    }
    return 0;
  }

 private:
  Machine& machine() const { return context_.grid.machine(); }
  u64 input(size_t index) const { return context_.input(op_.inputs.at(index), lane_); }

  u64 read(u64 address, u32 bytes) const {
    u64 value = 0;
    for (u32 i = 0; i < bytes; ++i) {
      const Place place = Place::of(ir::Space::Generic, address + i);
      const std::byte* byte = locate(context_, lane_, place, AccessKind::Read, 1);
      if (byte == nullptr) {
        context_.raise(step_, lane_bit(lane_), explain(context_, place, AccessKind::Read, 1));
      }
      value |= std::to_integer<u64>(*byte) << (8 * i);
    }
    return value;
  }

  std::string string_at(u64 address, size_t most = std::string::npos) const {
    std::string text;
    while (text.size() < most) {
      const auto letter = static_cast<char>(read(address + text.size(), 1));
      if (letter == '\0') break;
      text += letter;
    }
    return text;
  }

  u64 print() const {
    if (input(0) == 0) return -1;
    u64 next = input(1);
    const PrintArguments arguments{
        [&](u32 bytes) { return read((next = align_up(next, bytes) + bytes) - bytes, bytes); },
        [&](u64 address, size_t most) { return string_at(address, most); }};
    const Printed printed = format_print(string_at(input(0)), arguments);
    machine().output.append(printed.text);
    return printed.arguments;
  }

  u64 free() const {
    const u64 address = input(0);
    if (address == 0 || machine().heap.free(address)) return 0;
    context_.raise(step_, lane_bit(lane_),
                   {.kind = Fault::Kind::InvalidFree,
                    .access = {{AccessKind::Write, ir::Space::Global, address, 0}},
                    .allocation = context_.memory.nearest(address)});
  }

  [[noreturn]] void fail_assertion() const {
    context_.raise(step_, context_.lanes,
                   {.kind = Fault::Kind::Assert,
                    .assertion = {{string_at(input(0)), string_at(input(1)),
                                   static_cast<u32>(input(2)), string_at(input(3))}}});
  }

  Context& context_;
  const Step& step_;
  u32 lane_;
  const ir::Service& op_;
};

const Step* serve(Context& context, const Step& step) {
  const ir::Value result = step.as<ir::Service>().result;
  for (const u32 lane : EachLane(context.lanes)) {
    const u64 value = ServiceCall(context, step, lane).run();
    context.result(result.low)[lane] = value;
    context.result(result.high)[lane] = value >> 32;
  }
  return step.next();
}

}  // namespace

void prepare(StepBuilder& step, const ir::Service& /*op*/) { step.run(serve); }

}  // namespace margay::machine
