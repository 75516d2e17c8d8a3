#include "sass/module.h"

#include <algorithm>
#include <set>
#include <utility>

#include "sass/lower.h"
#include "support/demangle.h"
#include "support/error.h"

namespace margay::sass {
namespace {

// nvdisasm decodes about this much in the time that it takes to start.
constexpr u64 kBatchBytes = u64{25'000} * kInstructionBytes;

constexpr std::string_view kIllegalInstruction = "nvdisasm error";

// The lines of a section's listing that belong to one function.
std::vector<std::string_view> lines_of(const Placement& function, std::string_view listing) {
  std::vector<std::string_view> lines;
  for (u32 offset = 0; offset < function.offset + function.size; offset += kInstructionBytes) {
    const size_t end = listing.find('\n');
    if (offset >= function.offset) lines.push_back(listing.substr(0, end));
    listing.remove_prefix(end + 1);
  }
  return lines;
}

// With -G, the copies and jumps that join paths have no line of their own. They come after a jump,
// so the line above them is on another path, where a thread that comes here has not been.
void drop_lines_of_glue(std::vector<ir::Instruction>& instructions) {
  std::optional<u32> above;
  bool after_jump = false;
  for (ir::Instruction& instruction : instructions) {
    const std::string_view text = instruction.text;
    const bool jumps = text.starts_with("BRA ");
    const bool inherits = std::exchange(above, instruction.location) == instruction.location;
    const bool is_glue = inherits && (text.starts_with("BSYNC") ||
                                      (after_jump && (jumps || text.starts_with("MOV"))));
    after_jump = jumps || is_glue;
    if (is_glue) instruction.location.reset();
  }
}

}  // namespace

Module::Module(std::vector<u8> cubin, std::string module_name) : cubin_(std::move(cubin), *this) {
  name = std::move(module_name);
  isa = ir::Isa::Sass;
  debug = cubin_.elf().section(".nv_debug_info_reg_sass") != nullptr;
}

ir::Body Module::lower(ir::FunctionId function) const {
  const Placement& placement = cubin_.placement(function);
  if (!placement.section) return lower_external(*this, function);
  try {
    ir::Body body =
        lower_code(*this, function, lines_of(placement, listing_of(*placement.section)));
    Lines source = lines(function);
    body.locations = std::move(source.locations);
    for (size_t i = 0; i < body.instructions.size(); ++i) {
      body.instructions[i].location = source.of_instruction[i];
    }
    if (debug) drop_lines_of_glue(body.instructions);
    return body;
  } catch (const Error& error) {
    throw Error("cannot decode {} in {}: {}", demangle(functions[function].name), name,
                error.what());
  }
}

Lines Module::lines(ir::FunctionId function) const {
  const std::scoped_lock lock(mutex_);
  if (!line_table_) line_table_.emplace(cubin_);
  return line_table_->lines(cubin_.placement(function));
}

const std::string& Module::listing_of(const CodeSection& section) const {
  const std::scoped_lock lock(mutex_);
  if (!disassembler_) disassembler_.emplace(arch);
  if (!failures_.contains(section.index) && !has_listing(section)) decode(batch_for(section));
  if (failures_.contains(section.index)) throw Error("{}", failures_.at(section.index));
  return listings_.at(section.index);
}

bool Module::has_listing(const CodeSection& section) const {
  if (listings_.contains(section.index)) return true;
  std::optional<std::string> cached = disassembler_->cached_listing(section.bytes);
  if (cached) listings_[section.index] = std::move(*cached);
  return cached.has_value();
}

// One bad instruction fails a whole batch, and may be in code that is never needed.
void Module::decode(std::span<const CodeSection* const> batch) const {
  std::vector<binary::Bytes> code(batch.size());
  std::ranges::transform(batch, code.begin(), &CodeSection::bytes);
  try {
    std::vector<std::string> decoded = disassembler_->decode(code);
    for (size_t i = 0; i < batch.size(); ++i) listings_[batch[i]->index] = std::move(decoded[i]);
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(kIllegalInstruction) == std::string_view::npos) throw;
    if (batch.size() == 1) {
      failures_[batch[0]->index] = error.what();
    } else {
      decode(batch.first(batch.size() / 2));
      decode(batch.subspan(batch.size() / 2));
    }
  }
}

// All that the section reaches, and then as much of the rest as comes nearly free.
std::vector<const CodeSection*> Module::batch_for(const CodeSection& section) const {
  std::vector<const CodeSection*> batch = cubin_.reached_from(section);
  const std::set<const CodeSection*> reached(batch.begin(), batch.end());
  const auto is_done = [&](const CodeSection* each) {
    return failures_.contains(each->index) || has_listing(*each);
  };
  std::erase_if(batch, is_done);
  u64 spare = kBatchBytes;
  for (const auto& [index, other] : cubin_.code()) {
    if (other.functions.empty() || other.bytes.size() > spare) continue;
    if (reached.contains(&other) || is_done(&other)) continue;
    batch.push_back(&other);
    spare -= other.bytes.size();
  }
  return batch;
}

}  // namespace margay::sass
