#include "ptx/unit.h"

#include <charconv>

#include "ptx/initial_value.h"
#include "ptx/syntax/block.h"
#include "ptx/syntax/section.h"

namespace margay::ptx {
namespace {

using Target = ir::Relocation::Target;

enum class Linkage : u8 { Internal, Extern, Visible, Weak };

constexpr Names<Linkage> kLinkages{{".extern", Linkage::Extern},
                                   {".visible", Linkage::Visible},
                                   {".weak", Linkage::Weak},
                                   {".common", Linkage::Weak}};

// Directives between a signature and a body that only steer the compiler, and whether each is
// followed by a number.
constexpr Names<bool> kHints{{".minnctapersm", true}, {".maxnctapersm", true},
                             {".maxnreg", true},      {".maxclusterrank", true},
                             {".abi_preserve", true}, {".abi_preserve_control", true},
                             {".noreturn", false},    {".explicitcluster", false}};

Strength strength_of(Linkage linkage) {
  if (linkage == Linkage::Extern) return Strength::Declared;
  return linkage == Linkage::Weak ? Strength::Weak : Strength::Strong;
}

std::vector<ir::Parameter> lay_out(const std::vector<Declaration>& declarations) {
  std::vector<ir::Parameter> parameters;
  u64 offset = 0;
  for (const Declaration& declaration : declarations) {
    offset = align_up(offset, declaration.alignment);
    parameters.push_back({std::string(declaration.name), static_cast<u32>(offset),
                          static_cast<u32>(declaration.size())});
    offset += declaration.size();
  }
  return parameters;
}

class UnitReader {
 public:
  UnitReader(LinkedModule& module, Unit& unit)
      : module_(module), unit_(unit), lexer_(unit.source) {}

  void read() {
    lexer_.expect(".version");
    read_number(lexer_);
    lexer_.expect(".target");
    read_target();
    if (!lexer_.accept(".address_size") || !lexer_.accept("64")) {
      lexer_.expected("'.address_size 64' (32-bit addresses are not supported)");
    }
    while (!lexer_.at(Token::Kind::End)) read_directive();
  }

 private:
  void read_target() {
    do {
      const std::string_view word = lexer_.expect(Token::Kind::Name, "a target such as sm_90");
      u32 arch = 0;
      std::from_chars(word.data() + word.find('_') + 1, word.data() + word.size(), arch);
      module_.source_arch = module_.arch = std::max(module_.arch, arch);
      unit_.debug |= word == "debug";
      module_.debug |= unit_.debug;
      if (arch == 0 && word != "debug" && !word.starts_with("texmode_")) {
        unit_.source.fail(word, "the target '{}' is not supported", word);
      }
    } while (lexer_.accept(","));
  }

  void read_directive() {
    if (lexer_.accept(".file")) {
      read_file();
    } else if (lexer_.accept(".section")) {
      unit_.sections.push_back(lexer_);
      lexer_.expect(Token::Kind::Dotted, "a section's name");
      lexer_.skip_block(nullptr);
    } else if (lexer_.accept(".pragma")) {
      skip_pragma(lexer_);
    } else if (lexer_.accept(".alias")) {
      read_alias();
    } else if (!lexer_.accept(";")) {
      const Linkage linkage = read_linkage(lexer_);
      if (lexer_.at(".entry") || lexer_.at(".func")) {
        read_function(linkage);
      } else if (at_declaration(lexer_)) {
        read_variables(lexer_, linkage, false);
      } else {
        lexer_.expected("a function, a variable or a directive");
      }
    }
  }

  static Linkage read_linkage(Lexer& lexer) {
    const auto linkage = look_up(kLinkages, lexer.peek().text);
    if (linkage) lexer.next();
    return linkage.value_or(Linkage::Internal);
  }

  void read_file() {
    const auto index = static_cast<u32>(read_count(lexer_));
    std::string path = lexer_.expect_string();
    if (lexer_.at(Token::Kind::String)) {  // LLVM may give the directory separately.
      const std::string file = lexer_.expect_string();
      path = file.starts_with('/') ? file : path + '/' + file;
    }
    while (lexer_.accept(",")) read_number(lexer_);  // Its time and size.
    unit_.files[index] = std::move(path);
  }

  u32 add_symbol(Target kind) {
    if (kind == Target::Function) {
      module_.definitions.emplace_back();
      module_.functions.emplace_back();
      return static_cast<u32>(module_.functions.size() - 1);
    }
    module_.variable_strengths.push_back(Strength::Declared);
    module_.variables.emplace_back();
    return static_cast<u32>(module_.variables.size() - 1);
  }

  // The id that the name has in this text, in an earlier one if it is external, or else a new one.
  u32 declare(std::string_view name, Target kind, Linkage linkage) {
    auto entry = unit_.symbols.find(name);
    if (entry == unit_.symbols.end()) {
      const auto known = module_.externals.find(name);
      const bool shared = linkage != Linkage::Internal && known != module_.externals.end();
      entry = unit_.symbols.emplace(name, shared ? known->second : Symbol{kind, add_symbol(kind)})
                  .first;
    }
    if (entry->second.kind != kind)
      unit_.source.fail(name, "'{}' is a function and a variable", name);
    if (linkage != Linkage::Internal) module_.externals.insert(*entry);
    return entry->second.id;
  }

  // Whether a definition takes the place of what is there.
  bool prevails(std::string_view name, Strength newer, Strength older) const {
    if (newer == Strength::Strong && older == Strength::Strong) {
      unit_.source.fail(name, "'{}' is defined twice", name);
    }
    return newer > older || older == Strength::Declared;
  }

  void read_variables(Lexer& lexer, Linkage linkage, bool in_function) {
    const std::string_view at = lexer.peek().text;
    const Declaration head = read_head(lexer);
    const ir::Space space = head.space.value_or(ir::Space::Local);
    if (space == ir::Space::Local || space == ir::Space::Parameter) {
      unit_.source.fail(at, "'{}' is supported only inside a function", at);
    }
    do {
      const Declaration declaration = read_declarator(lexer, head);
      const u32 id = in_function && linkage == Linkage::Internal
                         ? add_symbol(Target::Variable)
                         : declare(declaration.name, Target::Variable, linkage);
      unit_.variables[declaration.name.data()] = id;
      ir::Variable variable{std::string(declaration.name), space, declaration.size(),
                            declaration.alignment, declaration.managed};
      variable.dynamic = space == ir::Space::Shared && linkage == Linkage::Extern;
      if (space != ir::Space::Shared && lexer.accept("=")) {
        read_initial_value(lexer, unit_, declaration, variable);
      }
      if (prevails(declaration.name, strength_of(linkage), module_.variable_strengths[id])) {
        module_.variables[id] = std::move(variable);
        module_.variable_strengths[id] = strength_of(linkage);
      }
    } while (lexer.accept(","));
    lexer.expect(";");
  }

  void read_function(Linkage linkage) {
    ir::Function function{.is_kernel = lexer_.next().text == ".entry"};
    Definition definition{.unit = &unit_};
    if (!function.is_kernel) definition.signature.results = read_parameters(lexer_);
    const std::string_view name = lexer_.expect(Token::Kind::Name, "the function's name");
    function.name = name;
    definition.signature.parameters = read_parameters(lexer_);
    if (function.is_kernel) function.parameters = lay_out(definition.signature.parameters);
    while (read_attribute(function)) continue;

    const u32 id = declare(name, Target::Function, linkage);
    if (lexer_.at("{")) {
      definition.body = lexer_;
      definition.strength = linkage == Linkage::Weak ? Strength::Weak : Strength::Strong;
      lexer_.skip_block([this](std::string_view rest) {
        module_.has_prototypes |= rest.starts_with(".callprototype");
        read_inner_variables(rest);
      });
    } else if (!lexer_.accept(";")) {
      lexer_.expected("'{' or ';'");
    }
    if (prevails(name, definition.strength, module_.definitions[id].strength)) {
      module_.functions[id] = std::move(function);
      module_.definitions[id] = std::move(definition);
    }
  }

  // These must be known before the function is lowered, since they are laid out with the rest.
  void read_inner_variables(std::string_view rest) {
    if (rest.starts_with(".shared") || rest.starts_with(".global") || rest.starts_with(".const") ||
        rest.starts_with(".extern")) {
      Lexer lexer = lexer_.from(rest);
      const Linkage linkage = read_linkage(lexer);
      read_variables(lexer, linkage, true);
    }
  }

  bool read_attribute(ir::Function& function) {
    if (const auto has_number = look_up(kHints, lexer_.peek().text)) {
      lexer_.next();
      if (*has_number) read_count(lexer_);
    } else if (lexer_.accept(".maxntid")) {
      function.max_threads = std::min<u64>(read_shape().volume(), ~0U);
    } else if (lexer_.accept(".reqntid")) {
      function.required_block = read_shape();
    } else if (lexer_.accept(".reqnctapercluster")) {
      function.required_cluster = read_shape();
    } else if (lexer_.accept(".pragma")) {
      skip_pragma(lexer_);
    } else {
      return false;
    }
    return true;
  }

  Dim3 read_shape() {
    const auto extent = [&] { return static_cast<u32>(read_count(lexer_, u64{1} << 20)); };
    return {extent(), lexer_.accept(",") ? extent() : 1, lexer_.accept(",") ? extent() : 1};
  }

  void read_alias() {
    const u32 alias = read_function_name();
    lexer_.expect(",");
    module_.definitions[alias] = module_.definitions[read_function_name()];
    lexer_.expect(";");
  }

  u32 read_function_name() {
    const auto symbol = unit_.symbols.find(lexer_.peek().text);
    if (symbol == unit_.symbols.end() || symbol->second.kind != Target::Function ||
        module_.functions[symbol->second.id].is_kernel) {
      lexer_.expected("a device function");
    }
    lexer_.next();
    return symbol->second.id;
  }

  LinkedModule& module_;
  Unit& unit_;
  Lexer lexer_;
};

}  // namespace

std::string Unit::debug_string(std::string_view label, s64 offset) const {
  std::call_once(strings_read_, [&] {
    for (const Lexer& section : sections) {
      if (section.at(".debug_str")) strings_.push_back(read_section(section));
    }
  });
  std::string text;
  for (const Section& section : strings_) {
    const auto found = section.labels.find(std::string(label));
    if (found == section.labels.end() && label != section.name) continue;
    for (u64 i = (label == section.name ? 0 : found->second) + offset;
         i < section.bytes.size() && section.bytes[i] != std::byte{0}; ++i) {
      text += static_cast<char>(section.bytes[i]);
    }
    break;
  }
  return text;
}

void read_unit(LinkedModule& module, Source source) {
  UnitReader(module, module.units.emplace_back(std::move(source))).read();
}

}  // namespace margay::ptx
