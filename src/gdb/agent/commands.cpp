#include "gdb/agent/commands.h"

#include <nlohmann/json.hpp>

#include "debug/inspect.h"
#include "gdb/agent/info.h"
#include "gdb/agent/wording.h"
#include "support/error.h"

namespace margay::gdb {

using nlohmann::json;

class Commands::Request {
 public:
  Request(Commands& commands, std::string_view text)
      : commands_(commands), gpu_(commands.gpu_), request_(json::parse(text)) {}

  json serve() {
    static constexpr std::pair<std::string_view, json (Request::*)()> kRequests[] = {
        {"set", &Request::set},
        {"hit", &Request::hit},
        {"stopped", &Request::stopped},
        {"focus", &Request::focus},
        {"lanes", &Request::lanes},
        {"info", &Request::info},
        {"instruction", &Request::instruction},
        {"launcher", &Request::launcher},
    };
    for (const auto& [name, serve] : kRequests) {
      if (request_.at("do") == name) return (this->*serve)();
    }
    throw Error("The extension does not match this margay.");
  }

 private:
  json set() {
    using enum Settings::Scope;
    const json& value = request_.at("value");
    const Settings::Scope scope = value == "all"           ? All
                                  : value == "application" ? Application
                                                           : None;
    Settings& settings = commands_.settings;
    (request_.at("name") == "break_on_launch" ? settings.break_on_launch : settings.kernel_events) =
        scope;
    return json::object();
  }

  // A line if the user has yet to hear of this focus.
  std::vector<std::string> announcement() {
    const auto thread = gpu_.focus();
    if (!thread) return {};
    const Position position(gpu_, *thread);
    const auto before = std::exchange(commands_.announced_, position);
    if (before == position) return {};
    if (!before || (*before)[Axis::Kernel] != position[Axis::Kernel] ||
        (*before)[Axis::Block] != position[Axis::Block] ||
        (*before)[Axis::Warp] != position[Axis::Warp]) {
      commands_.divergence_.clear();
    }
    return {fmt::format("[Switching focus to CUDA {}]", describe(position))};
  }

  // The same, for how its warp is divided.
  std::vector<std::string> divergence() {
    const auto thread = gpu_.focus();
    if (!thread) return {};
    const std::string text = divergence_text(gpu_, *thread);
    if (text == std::exchange(commands_.divergence_, text)) return {};
    return {text.empty() ? "[Warp converged]" : fmt::format("[Warp diverged: {}]", text)};
  }

  json hit() { return {{"lines", announcement()}}; }

  json stopped() {
    News news = std::exchange(commands_.news, {});
    for (const auto& more : {announcement(), divergence()}) {
      news.lines.insert(news.lines.end(), more.begin(), more.end());
    }
    json passed = json::array();
    for (const auto& [address, hits, first] : news.passed) {
      passed.push_back({{"address", address}, {"hits", hits}, {"first", first}});
    }
    return {{"lines", news.lines}, {"passed", passed}, {"shadows", news.shadows}};
  }

  json focus() {
    const Position before(gpu_, require_focus(gpu_));
    const Coordinates wanted(request_.at("words").get<std::string>(), before);
    try {
      if (wanted.fixes_any()) switch_focus(gpu_, wanted);
    } catch (const Error& error) {
      const machine::Thread thread = require_focus(gpu_);
      if (Position(gpu_, thread)[Axis::Block] != before[Axis::Block]) {
        gpu_.session.set_focus(before[Axis::Block], before[Axis::Thread]);
      }
      throw Error("Invalid coordinates requested. CUDA focus unchanged.\n({})", error.what());
    }

    const Position after(gpu_, require_focus(gpu_));
    json reply{{"switches", wanted.fixes_any()}, {"text", describe(after, wanted)}};
    for (size_t axis = 0; axis < kAxisNames.size(); ++axis) {
      reply["position"][kAxisNames[axis]] = after.text(static_cast<Axis>(axis));
    }
    if (wanted.fixes_any() && !request_.value("quiet", false)) {
      commands_.announced_.reset();
      reply["lines"] = announcement();
      reply["divergence"] = divergence();
    }
    return reply;
  }

  json lanes() {
    const machine::Thread focus = require_focus(gpu_);
    const debug::Divergence warp = debug::divergence_of(focus);
    json lanes = json::array();
    for (const u32 lane : machine::EachLane(focus.warp.live | warp.exited)) {
      const machine::Thread thread{focus.grid, focus.block, focus.warp, lane};
      const machine::LaneMask bit = machine::lane_bit(lane);
      lanes.push_back({{"lane", lane},
                       {"state", (warp.here & bit) != 0     ? "active"
                                 : (warp.exited & bit) != 0 ? "exited"
                                                            : "divergent"},
                       {"thread", report::to_text(thread.position())},
                       {"current", lane == focus.lane}});
    }
    return {{"lanes", lanes}};
  }

  json info() {
    const Table table =
        gdb::answer(gpu_, {request_.at("topic"), request_.at("words"), request_.at("arguments"),
                           request_.at("frame"), commands_.exception});
    json columns = json::array({json::array({"current", " "})});
    for (const Table::Column& column : table.columns) {
      columns.push_back(json::array({column.key, column.title}));
    }
    json rows = json::array();
    for (Table::Row row : table.rows) {
      row.cells.insert(row.cells.begin(), row.is_current ? "*" : " ");
      rows.push_back(row.cells);
    }
    return {{"text", table.text()}, {"columns", columns}, {"rows", rows}};
  }

  json instruction() {
    const auto found = gpu_.addresses.instructions_at(request_.at("address"));
    if (found.empty()) return json::object();
    return {{"text", machine::Pc{found.front().code, found.front().index} -> text}};
  }

  json launcher() {
    if (!gpu_.focus()) return json::object();
    const device::Launch& launch = *gpu_.session.launch();
    return {{"kernel", launch_text(launch)}, {"frames", host_frames(launch.caller)}};
  }

  Commands& commands_;
  Gpu& gpu_;
  const json request_;
};

std::string Commands::answer(std::string_view request) {
  json reply;
  try {
    reply = Request(*this, request).serve();
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  return reply.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace margay::gdb
