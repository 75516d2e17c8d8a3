#include "sass/lower.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "sass/forms.h"

namespace margay::sass {
namespace {

using Handler = void (*)(Lowering&);

Handler find_handler(std::string_view mnemonic) {
  // Never destroyed: kernels may still be lowered while the process exits.
  static const auto* const kHandlers = [] {
    auto* handlers = new std::unordered_map<std::string_view, Handler>;
    for (const Forms family :
         {asynchronous_forms(), bit_forms(), comparison_forms(), control_forms(),
          conversion_forms(), float_forms(), half_forms(), integer_forms(), memory_forms(),
          move_forms(), packed_integer_forms(), warp_forms()}) {
      for (const Form& form : family) handlers->emplace(form.mnemonic, form.lower);
    }
    return handlers;
  }();
  auto found = kHandlers->find(mnemonic);
  if (found == kHandlers->end() && mnemonic.starts_with('U')) {
    found = kHandlers->find(mnemonic.substr(1));
  }
  if (found == kHandlers->end()) throw NotModelled{fmt::format("the instruction {}", mnemonic)};
  return found->second;
}

// Puts the symbol where nvdisasm saw only the zero that the loader replaces.
std::string with_symbol(std::string_view text, const Patch& patch) {
  const size_t zero = text.find(" 0x");
  if (zero == std::string_view::npos) return std::string(text);
  const size_t end = std::min(text.find(',', zero), text.size());
  std::string name = patch.symbol;
  if (patch.reference && patch.reference->addend != 0) {
    name += fmt::format("{:+#x}", patch.reference->addend);
  }
  if (patch.type == Relocation::kLowWord) name = fmt::format("32@lo({})", name);
  if (patch.type == Relocation::kHighWord) name = fmt::format("32@hi({})", name);
  return fmt::format("{} {}{}", text.substr(0, zero), name, text.substr(end));
}

bool writes_stack_pointer(const Statement& statement) {
  if (statement.operands.empty()) return false;
  const Operand& first = statement.operands[0];
  return first.kind == Operand::Kind::Register && first.name.file == File::General &&
         first.name.index == 1;
}

// The offsets at which lanes may arrive from elsewhere.
std::vector<s64> find_labels(const std::vector<Statement>& statements, const CodeSection& section) {
  std::vector<s64> labels;
  for (const Statement& statement : statements) {
    if ((statement.mnemonic == "BRA" || statement.mnemonic == "CALL") &&
        !statement.operands.empty()) {
      labels.push_back(statement.operands.back().integer);
    }
  }
  for (const auto& [branch, targets] : section.attributes.branch_targets) {
    labels.insert(labels.end(), targets.begin(), targets.end());
  }
  std::ranges::sort(labels);
  return labels;
}

void lower_statement(Lowering& in, std::string_view text, Statement statement, u32 offset) {
  in.begin(std::string(text));
  try {
    const std::string_view mnemonic = statement.mnemonic;
    in.start(std::move(statement), offset);
    if (const Patch* patch = in.patch()) in.instruction().text = with_symbol(text, *patch);
    find_handler(mnemonic)(in);
    in.finish();
  } catch (const NotModelled& refusal) {
    in.refuse(fmt::format("{} at offset {:#x} is not modelled", refusal.what, offset));
  }
}

ir::Body finish_body(Lowering& in) {
  in.registers().publish();
  in.body().shares_frame = true;
  in.body().switches_only_at_yields = true;
  return std::move(in.body());
}

struct External {
  std::string_view name;
  ir::Service::Kind kind;
  bool has_result;
  std::vector<u32> arguments;  // The first register of each.
};

}  // namespace

ir::Body lower_code(const Module& module, ir::FunctionId function,
                    std::span<const std::string_view> listing) {
  std::vector<Statement> statements(listing.size());
  std::ranges::transform(listing, statements.begin(), parse_statement);
  const bool is_kernel = module.functions[function].is_kernel;
  const bool calls = std::ranges::count(statements, "CALL", &Statement::mnemonic) > 0;

  Lowering in(module, function, calls || !is_kernel);
  if (is_kernel) {
    const Attributes& attributes = in.section().attributes;
    in.body().local_bytes = align_up(std::max(attributes.stack_bytes, attributes.frame_bytes), 16);
    // The attributes leave out recursive frames. A kernel writes R1 to load it and to make its own
    // frame, and anything more is alloca.
    in.body().stack_may_grow = calls || std::ranges::count_if(statements, writes_stack_pointer) > 2;
  }

  const std::vector<s64> labels = find_labels(statements, in.section());
  for (size_t i = 0; i < listing.size(); ++i) {
    const u32 offset = in.placement().offset + i * kInstructionBytes;
    if (std::ranges::binary_search(labels, offset)) in.gathered.reset();
    lower_statement(in, listing[i], std::move(statements[i]), offset);
  }
  return finish_body(in);
}

// Arguments and results are in the registers from R4 on, each 64-bit one in an even pair.
ir::Body lower_external(const Module& module, ir::FunctionId function) {
  using enum ir::Service::Kind;
  const std::array<External, 4> externals{{{"vprintf", Printf, true, {4, 6}},
                                           {"malloc", Malloc, true, {4}},
                                           {"free", Free, false, {4}},
                                           {"__assertfail", AssertFail, false, {4, 6, 8, 10}}}};
  const std::string& name = module.functions[function].name;
  Lowering in(module, function, true);
  in.begin(fmt::format("(the driver's {})", name));
  const auto pair = [&](u32 first) {
    const RegisterName low{File::General, first};
    return Value(in.registers().row(low), in.registers().row(low, 1));
  };
  try {
    const auto* external = std::ranges::find(externals, name, &External::name);
    if (external == externals.end()) throw NotModelled{"the driver's function " + name};
    ir::Service service{external->kind, external->has_result ? pair(4) : Value()};
    std::ranges::transform(external->arguments, std::back_inserter(service.inputs), pair);
    in.emit(std::move(service));
    in.emit(ir::Return{});
  } catch (const NotModelled& refusal) {
    in.refuse(refusal.what + " is not modelled");
  }
  return finish_body(in);
}

}  // namespace margay::sass
