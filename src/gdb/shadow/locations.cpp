#include "gdb/shadow/locations.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace margay::gdb::shadow {
namespace {

// The values of DW_AT_address_class that matter here.
constexpr u64 kLocalClass = 6;
constexpr u64 kParameterClass = 7;
constexpr u64 kSharedClass = 8;

u64 address_class(const Die& variable) {
  const u64* value = variable.find<u64>(DW_AT_address_class);
  return value ? *value : 0;
}

// A location in memory: an address, or a distance from the frame base.
struct InMemory {
  std::optional<u64> address;
  s64 offset = 0;
};

std::optional<InMemory> as_memory(const Expression& expression) {
  if (expression.empty()) return std::nullopt;
  InMemory place;
  switch (expression[0].code) {
    case DW_OP_addr: place.address = expression[0].operand; break;
    case DW_OP_fbreg: place.offset = expression[0].operand; break;
    default: return std::nullopt;
  }
  for (const Operation& operation : std::span(expression).subspan(1)) {
    if (operation.code == DW_OP_plus_uconst) {
      place.offset += operation.operand;
    } else if (operation.code != DW_OP_nop) {
      return std::nullopt;
    }
  }
  return place;
}

// DWARF 2 has no DW_OP_stack_value, so a bare constant is a value as well.
std::optional<Operation> as_constant(const Expression& expression) {
  if (expression.size() != (expression.back().code == DW_OP_stack_value ? 2 : 1)) return {};
  const Operation& first = expression[0];
  if (first.code >= DW_OP_lit0 && first.code <= DW_OP_lit31) {
    return Operation{DW_OP_constu, static_cast<u64>(first.code - DW_OP_lit0)};
  }
  if (first.code == DW_OP_constu || first.code == DW_OP_consts) return first;
  return std::nullopt;
}

Expression through_pointer(Operation cell, s64 offset) {
  Expression expression{cell, {DW_OP_deref}};
  if (offset != 0) expression.insert(expression.end(), {{DW_OP_consts, u64(offset)}, {DW_OP_plus}});
  return expression;
}

// Empty unless the location is the same for every call.
Expression static_location(const Expression& input, u64 space) {
  const std::optional<InMemory> place = as_memory(input);
  if (!place || !place->address) return {};
  if (region_of(*place->address) == Region::VariableCells) {
    return through_pointer({DW_OP_addr, *place->address}, place->offset);
  }
  if (space == kSharedClass && *place->address >> 32 == 0) {
    return {{DW_OP_addr, generic_address(ir::Space::Shared, *place->address + place->offset)}};
  }
  return {};
}

// The operand spells the name, with its first letter highest.
std::optional<RegisterName> register_in(const Expression& expression) {
  const bool names_one = expression.size() == 1 &&
                         (expression[0].code == DW_OP_regx || expression[0].code == DW_OP_bregx);
  if (!names_one) return std::nullopt;
  std::string name;
  for (u64 letters = expression[0].operand; letters != 0; letters >>= 8) {
    name.insert(name.begin(), static_cast<char>(letters));
  }
  return parse_register_name(name);
}

// The parts of `within` where each of a value's bytes has a home.
std::vector<Span> where_whole(std::span<const Home> homes, u64 bytes, Span within) {
  std::vector<u32> cuts{within.begin, within.end};
  for (const Home& home : homes) {
    for (const u32 cut : {home.span.begin, home.span.end}) {
      if (within.contains(cut)) cuts.push_back(cut);
    }
  }
  std::ranges::sort(cuts);

  std::vector<Span> spans;
  for (size_t cut = 0; cut + 1 < cuts.size(); ++cut) {
    u32 held = 0;
    for (const Home& home : homes) {
      if (home.span.contains(cuts[cut])) held |= ((1U << home.bytes) - 1) << home.offset;
    }
    if (static_cast<u64>(std::countr_one(held)) >= bytes && cuts[cut] < cuts[cut + 1]) {
      spans.push_back({cuts[cut], cuts[cut + 1]});
    }
  }
  return spans;
}

class Translator {
 public:
  Translator(Outline& function, const Source& source, std::unordered_set<Die*>& translated)
      : function_(function),
        source_(source),
        layout_(source.frame_layout(function)),
        translated_(translated) {}

  std::vector<Home> run(Die& subprogram) {
    if (function_.prologue_end == 0) function_.prologue_end = parameters_ready(subprogram);
    layout_.valid.begin = std::max(layout_.valid.begin, function_.prologue_end);
    note_kernel_parameters(subprogram);
    translate_scope(subprogram, {0, function_.size});
    return std::move(homes_);
  }

 private:
  // What the compiler says of a variable over some instructions.
  struct Claim {
    Span span;
    Expression expression;
  };

  // A cubin has no columns to tell a one-line function's prologue from its body.
  u32 parameters_ready(const Die& subprogram) {
    u32 ready = 0;
    u64 bytes_to_copy = 0;
    for (const Die* parameter : parameters_of(subprogram)) {
      const std::vector<Claim> claims = claims_of(*parameter, {0, function_.size});
      if (claims.empty()) continue;
      const u64 bytes = size_of(parameter->type());
      if (const std::optional<RegisterName> name = register_in(claims[0].expression)) {
        const auto spans = where_whole(ptx_register(*name).homes, bytes, claims[0].span);
        if (!spans.empty()) ready = std::max(ready, spans[0].begin);
      } else if (address_class(*parameter) == kLocalClass) {
        bytes_to_copy += bytes;
      }
    }
    for (const Outline::Store& store : function_.first_stores) {
      if (bytes_to_copy < store.bytes) break;
      bytes_to_copy -= store.bytes;
      ready = std::max(ready, store.instruction + 1);
    }
    return ready;
  }

  void note_kernel_parameters(const Die& subprogram) {
    const std::vector<ir::Parameter>& parameters = function_.function.parameters;
    const std::vector<Die*> dies = parameters_of(subprogram);
    if (dies.size() != parameters.size()) return;
    for (size_t index = 0; index < dies.size(); ++index) {
      launch_offsets_[dies[index]] = parameters[index].offset;
    }
  }

  void translate_scope(Die& scope, Span span) {
    for (Die* die : scope.children) {
      if (die->tag == DW_TAG_lexical_block || die->tag == DW_TAG_inlined_subroutine) {
        const auto* low = die->find<Address>(DW_AT_low_pc);
        const auto* high = die->find<Address>(DW_AT_high_pc);
        translate_scope(*die, low && high ? function_.span_of({u64(*low), u64(*high)}) : span);
      } else if (die->tag == DW_TAG_variable || die->tag == DW_TAG_formal_parameter) {
        translate_variable(*die, span);
      }
    }
  }

  void translate_variable(Die& variable, Span scope) {
    const Expression* lone = variable.find<Expression>(DW_AT_location);
    if (lone && !static_location(*lone, address_class(variable)).empty()) return;

    translated_.insert(&variable);
    list_.clear();
    slot_.reset();
    if (const auto launched = launch_offsets_.find(&variable); launched != launch_offsets_.end()) {
      // Until the kernel has made its own copy, the launch has the value.
      add({0, function_.prologue_end}, in_parameters(launched->second));
      scope.begin = function_.prologue_end;
    }
    const std::vector<Claim> claims = claims_of(variable, scope);
    for (const auto& [span, claim] : follow(claims, scope, lone != nullptr)) {
      translate_claim(variable, claims[claim].expression, span & scope);
    }

    variable.erase(DW_AT_location);
    if (!list_.empty()) variable.set(DW_AT_location, std::move(list_));
  }

  std::vector<Claim> claims_of(const Die& variable, Span scope) const {
    std::vector<Claim> claims;
    if (const auto* lone = variable.find<Expression>(DW_AT_location)) {
      claims.push_back({scope, *lone});
    } else if (const auto* list = variable.find<LocationList>(DW_AT_location)) {
      for (const auto& [range, expression] : *list) {
        const Span span = function_.span_of(range);
        if (!span.empty()) claims.push_back({span, expression});
      }
    }
    return claims;
  }

  // A claim really starts where the variable is assigned, but it ends only where the next starts
  // in the listing, whichever way threads go; and a lone one covers the whole scope, assigned or
  // not. So take the assignments alone, and follow them through the function's branches.
  // The facts index `claims`.
  std::vector<FlowGraph::Stretch> follow(const std::vector<Claim>& claims, Span region,
                                         bool is_lone) {
    FlowGraph::Fact initial = FlowGraph::kNothing;
    std::vector<FlowGraph::Event> events;
    events.reserve(2 * claims.size());
    for (const Claim& claim : claims) events.push_back({claim.span.end, false, initial});

    std::map<Expression, FlowGraph::Fact> facts;
    for (u32 index = 0; index < claims.size(); ++index) {
      const auto& [span, expression] = claims[index];
      const FlowGraph::Fact fact = facts.try_emplace(expression, index).first->second;
      const std::optional<RegisterName> name = register_in(expression);
      std::span<const u32> writers;
      if (name) writers = ptx_register(*name).writers;
      const std::span<const u32> inside = within(writers, span);

      // Neighbouring claims for one register are merged, which hides all but the first assignment.
      for (const u32 writer : inside) events.push_back({writer, true, fact});
      if (!is_lone) {
        events.push_back({span.begin, false, fact});
        region.begin = std::min(region.begin, span.begin);
      } else if (!name || inside.size() < writers.size()) {
        initial = fact;
      }
    }
    return function_.flow.follow(region, initial, std::move(events));
  }

  void translate_claim(const Die& variable, const Expression& input, Span span) {
    if (span.empty() || input.empty()) return;
    const u8 code = input[0].code;
    if (const std::optional<RegisterName> name = register_in(input)) {
      if (code == DW_OP_regx) return in_register(*name, size_of(variable.type()), span, {slot()});
      return in_register(*name, sizeof(u64), span,
                         through_pointer(slot(), input[0].second_operand));
    }
    if (const std::optional<InMemory> place = as_memory(input)) {
      return in_memory(variable, *place, span);
    }
    if (const std::optional<Operation> constant = as_constant(input)) {
      add(span, {*constant, {DW_OP_stack_value}});
    }
  }

  void in_memory(const Die& variable, InMemory place, Span span) {
    constexpr Operation kLocalMemory{DW_OP_breg7, offsetof(FrameHeader, local_memory)};
    if (!place.address) {
      return add(span & layout_.valid,
                 through_pointer(kLocalMemory, layout_.frame_base + place.offset));
    }
    const s64 offset = static_cast<u32>(*place.address) + place.offset;
    if (ir::space_of(*place.address) == ir::Space::Local) {
      return add(span & layout_.valid, through_pointer(kLocalMemory, offset));
    }
    if (address_class(variable) != kParameterClass || !function_.function.is_kernel ||
        *place.address == Source::kUnknown) {
      return;
    }
    // The thread's own copy is the one that it goes on to use, so that is the one to assign to.
    const auto loaded = function_.loaded_parameters.find(offset);
    const u64 bytes = size_of(variable.type());
    if (loaded != function_.loaded_parameters.end() && !is_class(plain_type(variable.type()))) {
      return in_register(loaded->second, bytes, span, {slot()});
    }
    add(span, in_parameters(offset - layout_.parameter_base));
  }

  static Expression in_parameters(u32 offset) {
    return {{DW_OP_addr, generic_address(ir::Space::Parameter, offset)}};
  }

  void in_register(RegisterName name, u64 bytes, Span span, const Expression& expression) {
    const std::vector<Home>& homes = ptx_register(name).homes;
    for (const Span whole : where_whole(homes, bytes, span)) add(whole, expression);
    for (Home home : homes) {
      home.span = home.span & span;
      home.offset += *slot_;
      if (!home.span.empty()) homes_.push_back(home);
    }
  }

  // A variable has one address whichever register it is in, so that it can be watched.
  Operation slot() {
    if (!slot_) slot_ = std::exchange(next_slot_, next_slot_ + kSlotBytes);
    return {DW_OP_breg7, *slot_};
  }

  void add(Span span, Expression expression) {
    if (span.empty()) return;
    const AddressRange range = function_.range_of(span);
    if (!list_.empty() && list_.back().range.end == range.begin &&
        list_.back().expression == expression) {
      list_.back().range.end = range.end;
    } else {
      list_.push_back({range, std::move(expression)});
    }
  }

  const PtxRegister& ptx_register(RegisterName name) {
    const auto [entry, is_new] = registers_.try_emplace(name);
    if (is_new) entry->second = source_.ptx_register(function_, name);
    return entry->second;
  }

  Outline& function_;
  const Source& source_;
  FrameLayout layout_;
  std::unordered_set<Die*>& translated_;
  std::map<const Die*, u32> launch_offsets_;
  std::map<RegisterName, PtxRegister> registers_;
  std::vector<Home> homes_;
  u32 next_slot_ = kSlotsOffset;

  // For the variable in hand.
  LocationList list_;
  std::optional<u32> slot_;
};

void translate_static(Die& variable) {
  const Expression* input = variable.find<Expression>(DW_AT_location);
  Expression output = input ? static_location(*input, address_class(variable)) : Expression();
  variable.erase(DW_AT_location);
  if (!output.empty()) variable.set(DW_AT_location, std::move(output));
}

}  // namespace

void translate_locations(Die& unit, std::span<Definition> definitions, const Source& source) {
  std::unordered_set<Die*> translated;
  for (Definition& definition : definitions) {
    definition.homes = Translator(*definition.outline, source, translated).run(*definition.die);
  }
  for (Die* die : unit.subtree()) {
    if (!translated.contains(die)) translate_static(*die);
    die->erase(DW_AT_address_class);
  }
}

}  // namespace margay::gdb::shadow
