#include "sass/disassembler.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "sass/cubin.h"
#include "support/error.h"

namespace margay::sass {
namespace {

constexpr std::string_view kListingFormat = "listing 1";
constexpr std::string_view kHowToInstall =
    "it comes with the CUDA toolkit, and by itself as nvidia-cuda-nvdisasm on PyPI or "
    "cuda-nvdisasm on conda-forge; put it on PATH";

// These end with an offset from the start of nvdisasm's input.
constexpr std::array<std::string_view, 6> kWithTarget{"BRA",     "BSSY", "CALL.REL",
                                                      "RET.REL", "LEPC", "WARPSYNC.COLLECTIVE"};

Tool find_nvdisasm(u32 arch) {
  if (arch < kOldestArch) {
    throw Error("margay runs machine code for sm_{} and later; build with -arch=sm_{}", kOldestArch,
                kOldestArch);
  }
  if (auto tool = Tool::find("nvdisasm")) return *tool;
  throw Error("nvdisasm was not found: {}", kHowToInstall);
}

std::string_view as_text(binary::Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Takes the next "/*0010*/  @P0 EXIT ;" off the front of nvdisasm's output.
std::string_view next_instruction(std::string_view& output, u64 expected_offset) {
  const std::string label = fmt::format("/*{:04x}*/", expected_offset);
  const size_t start = output.find(label);
  const size_t end = output.find(';', start);
  if (end == std::string_view::npos) {
    throw Error("nvdisasm printed no instruction for offset {:#x}", expected_offset);
  }
  std::string_view text = output.substr(start + label.size(), end - start - label.size());
  output.remove_prefix(end);
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string rebased(std::string_view text, u64 section_start) {
  const std::string_view unguarded = text.starts_with('@') ? text.substr(text.find(' ') + 1) : text;
  const size_t last = text.rfind(" 0x");
  u64 target = 0;
  if (last == std::string_view::npos ||
      std::ranges::none_of(kWithTarget, [&](auto name) { return unguarded.starts_with(name); }) ||
      std::from_chars(text.begin() + last + 3, text.end(), target, 16).ptr != text.end()) {
    return std::string(text);
  }
  return fmt::format("{} {:#x}", text.substr(0, last), static_cast<s64>(target - section_start));
}

}  // namespace

Disassembler::Disassembler(u32 arch) : tool_(find_nvdisasm(arch)) {
  const std::string help = tool_.run_once({"--help"});

  // The `a` variant has every instruction of the plain one.
  for (const std::string_view variant : {"", "a"}) {
    const std::string target = fmt::format("SM{}{}", arch, variant);
    if (help.find(fmt::format("'{}'", target)) != std::string::npos) target_ = target;
  }
  if (target_.empty()) {
    throw Error("{} is too old for sm_{}, so get a newer one: {}", tool_.path(), arch,
                kHowToInstall);
  }
}

std::optional<std::string> Disassembler::cached_listing(binary::Bytes section) const {
  return tool_.recall({kListingFormat, target_, as_text(section)});
}

std::vector<std::string> Disassembler::decode(std::span<const binary::Bytes> sections) const {
  std::string input;
  for (const binary::Bytes section : sections) input += as_text(section);
  const std::string output = tool_.run({"--binary", target_, "/dev/stdin"}, input);

  std::vector<std::string> listings;
  std::string_view rest = output;
  u64 start = 0;
  for (const binary::Bytes section : sections) {
    std::string& listing = listings.emplace_back();
    for (u64 offset = 0; offset < section.size(); offset += kInstructionBytes) {
      listing += rebased(next_instruction(rest, start + offset), start);
      listing += '\n';
    }
    tool_.remember({kListingFormat, target_, as_text(section)}, listing);
    start += section.size();
  }
  return listings;
}

}  // namespace margay::sass
