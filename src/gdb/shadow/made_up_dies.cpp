#include "gdb/shadow/made_up_dies.h"

#include <map>
#include <tuple>
#include <utility>

#include "gdb/shadow/cpp_name.h"

namespace margay::gdb::shadow {
namespace {

Die& add_base_type(Die& unit, DieTree& tree, std::string_view name, u64 bytes, u64 encoding) {
  return tree.add(
      &unit, DW_TAG_base_type,
      {{DW_AT_name, std::string(name)}, {DW_AT_byte_size, bytes}, {DW_AT_encoding, encoding}});
}

Die& add_global(Die& unit, DieTree& tree, const std::string& name, Die& type) {
  return tree.add(&unit, DW_TAG_variable,
                  {{DW_AT_name, name}, {DW_AT_type, &type}, {DW_AT_external, Flag{}}});
}

// It has no name, so as not to hide the program's own uint3 and dim3.
Die& add_triple(Die& unit, DieTree& tree) {
  Die& word = add_base_type(unit, tree, "unsigned int", sizeof(u32), DW_ATE_unsigned);
  Die& triple = tree.add(&unit, DW_TAG_structure_type, {{DW_AT_byte_size, u64{sizeof(Dim3)}}});
  for (u64 axis = 0; axis < 3; ++axis) {
    tree.add(&triple, DW_TAG_member,
             {{DW_AT_name, std::string(1, "xyz"[axis])},
              {DW_AT_type, &word},
              {DW_AT_data_member_location, axis * sizeof(u32)}});
  }
  return triple;
}

Die& add_subprogram(Die& unit, DieTree& tree, const std::string& symbol) {
  return tree.add(&unit, DW_TAG_subprogram,
                  {{DW_AT_name, signature_of(symbol).name.leaf},
                   {DW_AT_linkage_name, symbol},
                   {DW_AT_external, Flag{}}});
}

// Makes a function's scopes from its instructions' locations.
class Scopes {
 public:
  Scopes(Die& subprogram, DieTree& tree, const Outline& function, LineTable& lines)
      : subprogram_(subprogram),
        tree_(tree),
        function_(function),
        lines_(lines),
        scopes_(function.locations.size()) {}

  void run() {
    for (u32 at = 0; at < function_.size; ++at) {
      const AddressRange range = function_.range_of({at, at + 1});
      mark_if_another_copy(at);
      for (Die* call = &scope_of(function_.lines[at].location); call != &subprogram_;
           call = call->parent) {
        RangeList& ranges = ranges_[call];
        if (!ranges.empty() && ranges.back().end == range.begin) {
          ranges.back().end = range.end;
        } else {
          ranges.push_back(range);
        }
      }
    }
    for (auto& [call, ranges] : ranges_) call->set(DW_AT_ranges, std::move(ranges));
  }

 private:
  static constexpr u32 kDeepestInlining = 1000;

  // gdb breaks at a line only once in each scope, but the optimiser makes copies of lines that
  // threads can reach without passing the first. Each such copy gets a scope of its own.
  void mark_if_another_copy(u32 at) {
    if (!function_.lines[at].is_statement) return;
    Die& scope = scope_of(function_.lines[at].location);
    const ir::SourceLocation& location = function_.location_of(at);
    const u32 block = function_.flow.block_of(at);
    const auto [latest, is_first] = blocks_.try_emplace({&scope, location.file, location.line});
    const u32 earlier = std::exchange(latest->second, block);
    if (is_first || function_.flow.always_precedes(earlier, block)) return;

    Die& copy = tree_.add(&scope, DW_TAG_lexical_block,
                          {{DW_AT_low_pc, Address{function_.address_of(at)}},
                           {DW_AT_high_pc, Address{function_.address_of(at + 1)}}});
    // gdb drops a scope that declares nothing.
    tree_.add(&copy, DW_TAG_typedef, {{DW_AT_name, std::string("<copy of a line>")}});
  }

  Die& scope_of(u32 index, u32 depth = 0) {
    const ir::SourceLocation& location = function_.locations[index];
    if (!location.inlined_at || depth == kDeepestInlining) return subprogram_;
    if (scopes_[index]) return *scopes_[index];

    Die& caller = scope_of(*location.inlined_at, depth + 1);
    const ir::SourceLocation& site = function_.locations[*location.inlined_at];
    Die*& call = calls_[{&caller, location.inlined_function, site.line, site.column}];
    if (!call) {
      call = &tree_.add(&caller, DW_TAG_inlined_subroutine,
                        {{DW_AT_abstract_origin, &origin_of(location.inlined_function)},
                         {DW_AT_call_file, lines_.file_number(site.file)},
                         {DW_AT_call_line, u64{site.line}}});
    }
    return *(scopes_[index] = call);
  }

  Die& origin_of(const std::string& symbol) {
    Die*& origin = origins_[symbol];
    if (!origin) {
      origin = &add_subprogram(*subprogram_.parent, tree_, symbol);
      origin->set(DW_AT_inline, u64{DW_INL_inlined});
    }
    return *origin;
  }

  Die& subprogram_;
  DieTree& tree_;
  const Outline& function_;
  LineTable& lines_;
  std::vector<Die*> scopes_;  // By location.
  std::map<std::tuple<Die*, std::string_view, u32, u32>, Die*> calls_;
  std::map<std::string_view, Die*> origins_;
  std::map<Die*, RangeList> ranges_;
  std::map<std::tuple<Die*, std::string_view, u32>, u32> blocks_;  // The latest for each line.
};

}  // namespace

void add_builtins(Die& unit, DieTree& tree) {
  Die& triple = add_triple(unit, tree);
  const auto add = [&](const std::string& name, u64 offset) {
    add_global(unit, tree, name, triple)
        .set(DW_AT_location, Expression{{DW_OP_addr, start_of(Region::Builtins) + offset}});
  };
  add("threadIdx", offsetof(Builtins, thread_index));
  add("blockIdx", offsetof(Builtins, block_index));
  add("blockDim", offsetof(Builtins, block_size));
  add("gridDim", offsetof(Builtins, grid_size));
  add_global(unit, tree, "warpSize", add_base_type(unit, tree, "int", 4, DW_ATE_signed))
      .set(DW_AT_const_value, u64{ir::kWarpSize});
}

void add_registers(Die& unit, DieTree& tree, const std::set<RegisterName>& names) {
  std::map<std::string_view, Die*> types;
  for (const RegisterName name : names) {
    const RegisterVariable variable = variable_for(name);
    Die*& type = types[variable.type];
    if (!type) {
      type = &add_base_type(unit, tree, variable.type, variable.bytes,
                            variable.is_float ? DW_ATE_float : DW_ATE_signed);
    }
    add_global(unit, tree, variable.name, *type)
        .set(DW_AT_location, Expression{{DW_OP_breg7, distance_from_frame(name)}});
  }
}

Die& add_function(Die& unit, DieTree& tree, const Outline& function, LineTable& lines) {
  Die& subprogram = add_subprogram(unit, tree, function.function.name);
  subprogram.set(DW_AT_low_pc, Address{function.range().begin});
  subprogram.set(DW_AT_high_pc, Address{function.range().end});
  Scopes(subprogram, tree, function, lines).run();
  return subprogram;
}

}  // namespace margay::gdb::shadow
