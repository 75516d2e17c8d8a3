#include "gdb/shadow/outline.h"

#include <algorithm>

#include "ir/rows.h"

namespace margay::gdb::shadow {
namespace {

bool has_line(const ir::Body& body, u32 instruction) {
  const std::optional<u32> location = body.instructions[instruction].location;
  return location && body.locations[*location].line != 0;
}

std::optional<u32> first_location(const ir::Body& body, Span span) {
  for (u32 at = span.begin; at < span.end; ++at) {
    if (has_line(body, at)) return body.instructions[at].location;
  }
  return std::nullopt;
}

// gdb takes line zero for the end of a function's lines. An instruction with no line most often
// prepares the next one that has, and a block with no line at all leads to another.
std::vector<Outline::Line> lines_of(const ir::Body& body, const FlowGraph& flow) {
  std::optional<u32> latest = first_location(body, {0, static_cast<u32>(body.instructions.size())});
  if (!latest) return {};

  std::vector<Outline::Line> lines;
  for (const FlowGraph::BasicBlock& block : flow.blocks()) {
    for (u32 at = block.span.begin; at < block.span.end; ++at) {
      if (!has_line(body, at)) continue;
      latest = body.instructions[at].location;
      lines.resize(at + 1, {*latest, true});
    }
    const bool is_glue = lines.size() == block.span.begin;
    if (is_glue && !block.successors.empty()) {
      latest = first_location(body, flow.blocks()[block.successors[0]].span).value_or(*latest);
    }
    lines.resize(block.span.end, {*latest, !is_glue || block.span.begin == 0});
  }
  return lines;
}

// Under -G, the code that puts parameters in their places comes first and has a location of its
// own. In a function written on one line, only the column tells it from the body.
u32 find_prologue_end(const Outline& outline) {
  for (u32 at = 1; at < outline.lines.size(); ++at) {
    const ir::SourceLocation& first = outline.location_of(0);
    const ir::SourceLocation& here = outline.location_of(at);
    if (here.line != first.line || here.column != first.column) return at;
  }
  return 0;
}

bool is_self_move(const ir::Op& op) {
  const auto* compute = std::get_if<ir::Compute>(&op);
  return compute && compute->meaning.opcode == ir::Opcode::Move &&
         compute->results == compute->inputs;
}

// Which register each row belongs to.
class RowOwners {
 public:
  explicit RowOwners(const ir::Body& body) : owners_(body.rows) {
    for (const ir::Register& known : body.registers) {
      for (const ir::Row row : known.rows) {
        if (row.bank == ir::Row::Bank::Registers) {
          owners_[row.index] = parse_register_name(known.name);
        }
      }
    }
  }

  std::optional<RegisterName> of(ir::Row row) const {
    return row.bank == ir::Row::Bank::Registers ? owners_[row.index] : std::nullopt;
  }

 private:
  std::vector<std::optional<RegisterName>> owners_;
};

void note_writers(const ir::Body& body, const RowOwners& owners, Outline& outline) {
  for (u32 at = 0; at < outline.size; ++at) {
    for (const ir::Op& op : body.instructions[at].ops) {
      if (std::holds_alternative<ir::Call>(op)) outline.calls.push_back(at);
      for (const ir::Row row : ir::rows_used(op).written) {
        if (!owners.of(row)) continue;
        Outline::Register& written = outline.registers[*owners.of(row)];
        if (!written.writers.empty() && written.writers.back() == at) continue;
        written.writers.push_back(at);
        if (is_self_move(op)) written.self_moves.push_back(at);
      }
    }
  }
}

void note_stack_stores(const ir::Body& body, const RowOwners& owners, Outline& outline) {
  for (u32 at = 0; at < outline.size; ++at) {
    for (const ir::Op& op : body.instructions[at].ops) {
      const auto* store = std::get_if<ir::Store>(&op);
      if (!store || store->address.space != ir::Space::Local) continue;
      if (owners.of(store->address.base.low) != kStackPointer) continue;
      for (u32 byte = 0; byte < store->bytes; byte += sizeof(u32)) {
        outline.stack_words[store->address.offset + byte].writers.push_back(at);
      }
    }
  }
}

void note_loaded_parameters(const ir::Body& body, const RowOwners& owners, Outline& outline) {
  for (u32 at = 0; at < outline.prologue_end; ++at) {
    for (const ir::Op& op : body.instructions[at].ops) {
      const auto* load = std::get_if<ir::Load>(&op);
      if (!load || load->address.space != ir::Space::Parameter) continue;
      const ir::Row base = load->address.base.low;
      const std::optional<RegisterName> name = owners.of(load->results[0]);
      if (name && base.bank == ir::Row::Bank::Constants) {
        outline.loaded_parameters[body.constants[base.index] + load->address.offset] = *name;
      }
    }
  }
}

std::vector<Outline::Store> find_first_stores(const ir::Body& body) {
  std::vector<Outline::Store> stores;
  for (u32 at = 0; at < body.instructions.size(); ++at) {
    for (const ir::Op& op : body.instructions[at].ops) {
      const auto* load = std::get_if<ir::Load>(&op);
      const auto* store = std::get_if<ir::Store>(&op);
      if (std::holds_alternative<ir::Call>(op)) return stores;
      if (load && load->address.space == ir::Space::Generic) return stores;
      if (store && store->address.space == ir::Space::Generic) stores.push_back({at, store->bytes});
    }
  }
  return stores;
}

}  // namespace

Outline::Outline(const ir::Module& module, ir::FunctionId id, ir::Body body)
    : function(module.functions[id]),
      id(id),
      size(body.instructions.size()),
      flow(body),
      has_flow(std::ranges::any_of(body.instructions, [](auto& it) { return !it.ops.empty(); })),
      lines(lines_of(body, flow)) {
  locations = std::move(body.locations);
  local_variables = std::move(body.local_variables);
  for (const ir::Register& known : body.registers) {
    if (const std::optional<RegisterName> name = parse_register_name(known.name)) {
      registers.try_emplace(*name, Register{ir::size_of(known.type)});
    }
  }
  if (module.debug) {
    prologue_end = find_prologue_end(*this);
    const RowOwners owners(body);
    note_writers(body, owners, *this);
    if (module.isa == ir::Isa::Ptx) {
      note_loaded_parameters(body, owners, *this);
    } else {
      note_stack_stores(body, owners, *this);
    }
    first_stores = find_first_stores(body);
  }
}

Span Outline::span_of(AddressRange range) const {
  const auto index_of = [&](u64 at) {
    return static_cast<u32>((std::clamp(at, address, address_of(size)) - address) /
                            kInstructionBytes);
  };
  return {index_of(range.begin), index_of(range.end)};
}

}  // namespace margay::gdb::shadow
