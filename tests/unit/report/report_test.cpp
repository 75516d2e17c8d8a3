#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "report/document.h"

namespace margay::report {
namespace {

using nlohmann::json;

Finding example() {
  return {.kind = Kind::OutOfBounds,
          .message = "a write",
          .frames = {{"f", "/a b.cu", 8}, {"g", "", 0, "instruction 3"}},
          .notes = {{"allocated at", {{"main", "/a b.cu", 20}, {"f", "/a b.cu", 8}}}},
          .kernel = "k(int*)",
          .block = Dim3{2, 0, 0},
          .address = 0x10};
}

TEST(Report, OfNothingIsWellFormed) {
  EXPECT_EQ(json::parse(to_json({})), json::parse(R"({"version": 1, "findings": [], "stats": {
      "launches": 0, "warp_instructions": 0, "thread_instructions": 0, "kernel_seconds": 0.0,
      "ptx_launches": 0, "sass_launches": 0}})"));
}

TEST(Report, ListsEachLineOnceAndLeavesOutWhatDoesNotApply) {
  const journal::Process process{.findings = {{to_record(example()), 5}}};
  EXPECT_EQ(json::parse(to_json({&process, 1}))["findings"], json::parse(R"j([{
      "kind": "out-of-bounds", "severity": "error", "count": 5, "message": "a write",
      "kernel": "k(int*)", "block": [2, 0, 0], "address": "0x10",
      "notes": ["allocated at: /a b.cu:20"],
      "locations": [{"file": "/a b.cu", "line": 8}, {"file": "/a b.cu", "line": 20}]}])j"));
}

TEST(Report, AddsUpProcessesAndSkipsWithdrawnOrSpoiledRecords) {
  const std::vector<journal::Process> processes{
      {.stats = {.launches = 2}, .findings = {{to_record(example()), 0}, {"{\"kin", 1}}},
      {.stats = {.launches = 3, .kernel_nanoseconds = 500'000'000}}};
  const json report = json::parse(to_json(processes));
  EXPECT_EQ(report["findings"].size(), 0);
  EXPECT_EQ(report["stats"]["launches"], 5);
  EXPECT_EQ(report["stats"]["kernel_seconds"], 0.5);
}

TEST(Report, SarifHasTheFaultingLineAsItsLocation) {
  const journal::Process process{.findings = {{to_record(example()), 1}}};
  const json result = json::parse(to_sarif({&process, 1}))["runs"][0]["results"][0];
  EXPECT_EQ(result["ruleId"], "out-of-bounds");
  EXPECT_EQ(result["locations"], json::parse(R"([{"physicalLocation": {
      "artifactLocation": {"uri": "file:///a%20b.cu"}, "region": {"startLine": 8}}}])"));
  EXPECT_EQ(result["relatedLocations"].size(), 1);
}

TEST(Report, NamesStayText) {
  Finding finding = example();
  finding.message = "caf\xc3\xa9 \x1b[2J \xc2\x9b \xff";
  finding.frames[0].file = "a\nb";
  const std::string text = to_text(finding);
  EXPECT_NE(text.find("caf\xc3\xa9 \\x1b[2J \\xc2\\x9b"), std::string::npos);
  EXPECT_NE(text.find("a\\x0ab:8"), std::string::npos);
  EXPECT_TRUE(json::accept(to_record(finding)));
}

}  // namespace
}  // namespace margay::report
