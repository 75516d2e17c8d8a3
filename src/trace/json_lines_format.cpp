#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "trace/format.h"

namespace margay::trace {
namespace {

using Json = nlohmann::ordered_json;
using machine::LaneMask;

// As text, since JSON's readers round numbers above 2^53.
std::string hex(auto value) { return fmt::format("{:#x}", value); }

Json triple(Dim3 value) { return {value.x, value.y, value.z}; }

Json lane_values(const auto& values, LaneMask lanes) {
  Json list = Json::array();
  for (const u32 lane : machine::EachLane(lanes)) list.push_back(hex(values[lane]));
  return list;
}

void append(std::string& out, const Json& line) {
  out += line.dump(-1, ' ', true, Json::error_handler_t::replace);
  out += '\n';
}

Json transfer(std::string_view type, std::string_view api, u64 stream, const auto& work) {
  return {{"type", type},
          {"api", api},
          {"stream", stream},
          {"bytes", work.extent.bytes()},
          {"to", hex(work.to.address)}};
}

class JsonLinesFormat final : public Format {
 public:
  void launch(std::string& out, const device::Launch& launch) override {
    const machine::Launch& shape = launch.grid->launch();
    append(out, {{"type", "launch"},
                 {"launch", launch.id},
                 {"kernel", launch.function.name},
                 {"grid", triple(shape.grid)},
                 {"block", triple(shape.block)},
                 {"shared", shape.dynamic_shared_bytes},
                 {"stream", launch.stream},
                 {"isa", is_ptx(*shape.kernel->code) ? "ptx" : "sass"},
                 {"object", launch.function.module.host_object()}});
  }

  void copy(std::string& out, const device::Copy& copy, std::string_view api, u64 stream) override {
    Json line = transfer("copy", api, stream, copy);
    line["from"] = hex(copy.from.address);
    append(out, line);
  }

  void fill(std::string& out, const device::Fill& fill, std::string_view api, u64 stream) override {
    Json line = transfer("fill", api, stream, fill);
    line["value"] = fill.value;
    append(out, line);
  }

  void instruction(std::string& out, const Executed& executed) override {
    const machine::Pc pc = executed.pc;
    Json line = {{"type", "instruction"},
                 {"launch", executed.launch},
                 {"block", triple(executed.block)},
                 {"warp", executed.warp},
                 {"function", pc.code->function().name},
                 {"index", pc.instruction},
                 {"text", pc->text},
                 {"active", hex(executed.here)},
                 {"mask", hex(executed.lanes)}};
    if (const std::optional<u32> index = pc->location) {
      line["file"] = pc.code->body().locations[*index].file;
      line["line"] = pc.code->body().locations[*index].line;
    }
    for (const Executed::Write& write : executed.writes) {
      line["writes"][write.name->name] = lane_values(write.values, executed.lanes);
    }
    for (const machine::Access& access : executed.accesses) {
      line["accesses"].push_back({{"kind", name_of(access.kind)},
                                  {"bytes", access.bytes},
                                  {"addresses", lane_values(access.addresses, access.lanes)}});
    }
    append(out, line);
  }
};

}  // namespace

std::unique_ptr<Format> json_lines_format() { return std::make_unique<JsonLinesFormat>(); }

}  // namespace margay::trace
