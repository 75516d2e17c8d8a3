#include "report/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace margay::report {
namespace {

using Json = nlohmann::ordered_json;

// Paths and assertion texts need not be UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json triple(Dim3 position) { return {position.x, position.y, position.z}; }

void add_locations(Json& locations, const std::vector<Frame>& frames) {
  for (const Frame& frame : frames) {
    if (frame.file.empty()) continue;
    Json location{{"file", frame.file}, {"line", frame.line}};
    if (std::ranges::find(locations, location) == locations.end()) {
      locations.push_back(std::move(location));
    }
  }
}

// A note's text leads into its frames, and the first with a line stands for them.
std::string text_of(const Note& note) {
  if (note.frames.empty()) return note.text;
  const auto located = std::ranges::find_if_not(note.frames, &std::string::empty, &Frame::file);
  if (located == note.frames.end()) return note.text + ": " + note.frames.front().place;
  return fmt::format("{}: {}:{}", note.text, located->file, located->line);
}

Json findings_of(std::span<const journal::Process> processes) {
  Json findings = Json::array();
  for (const journal::Process& process : processes) {
    for (const journal::Finding& recorded : process.findings) {
      // The journal is the program's memory too, so a wild store may have spoiled a record.
      Json finding = Json::parse(recorded.text, nullptr, false);
      if (!finding.is_object() || recorded.count == 0) continue;
      finding["count"] = recorded.count;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

Json stats_of(std::span<const journal::Process> processes) {
  const auto total = [&](u64 journal::Stats::* counter) {
    u64 sum = 0;
    for (const journal::Process& process : processes) sum += process.stats.*counter;
    return sum;
  };
  using Stats = journal::Stats;
  return {{"launches", total(&Stats::launches)},
          {"warp_instructions", total(&Stats::warp_instructions)},
          {"thread_instructions", total(&Stats::thread_instructions)},
          {"kernel_seconds", static_cast<double>(total(&Stats::kernel_nanoseconds)) / 1e9},
          {"ptx_launches", total(&Stats::ptx_launches)},
          {"sass_launches", total(&Stats::sass_launches)}};
}

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const u8 byte : path) {
    const bool plain = byte < 0x80 && (std::isalnum(byte) ||
                                       std::string_view("/-._~").find(byte) != std::string::npos);
    uri += plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json sarif_result(const Json& finding) {
  Json result{{"ruleId", finding["kind"]},
              {"level", finding["severity"]},
              {"message", {{"text", finding["message"]}}},
              {"occurrenceCount", finding["count"]}};
  for (const Json& location : finding.value("locations", Json::array())) {
    const Json physical{{"artifactLocation", {{"uri", uri_of(location["file"])}}},
                        {"region", {{"startLine", location["line"]}}}};
    result[result.contains("locations") ? "relatedLocations" : "locations"].push_back(
        Json{{"physicalLocation", physical}});
  }
  return result;
}

}  // namespace

std::string to_record(const Finding& finding) {
  Json json{{"kind", name_of(finding.kind)},
            {"severity", name_of(finding.severity)},
            {"count", 1},
            {"message", finding.message}};
  if (!finding.kernel.empty()) json["kernel"] = finding.kernel;
  if (finding.block) json["block"] = triple(*finding.block);
  if (finding.thread) json["thread"] = triple(*finding.thread);
  if (finding.address) json["address"] = fmt::format("{:#x}", *finding.address);
  if (finding.seed) json["seed"] = *finding.seed;

  Json locations = Json::array();
  add_locations(locations, finding.frames);
  for (const Note& note : finding.notes) {
    add_locations(locations, note.frames);
    json["notes"].push_back(text_of(note));
  }
  if (!locations.empty()) json["locations"] = std::move(locations);
  return dump(json, -1);
}

std::string to_json(std::span<const journal::Process> processes) {
  const Json report{
      {"version", 1}, {"findings", findings_of(processes)}, {"stats", stats_of(processes)}};
  return dump(report, 2) + '\n';
}

std::string to_sarif(std::span<const journal::Process> processes) {
  Json run{{"tool", {{"driver", {{"name", "margay"}}}}},
           {"results", Json::array()},
           {"properties", stats_of(processes)}};
  for (const Json& finding : findings_of(processes))
    run["results"].push_back(sarif_result(finding));
  return dump({{"version", "2.1.0"}, {"runs", Json::array({run})}}, 2) + '\n';
}

}  // namespace margay::report
