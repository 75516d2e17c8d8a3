#include "ptx/syntax/block.h"

#include <charconv>
#include <map>
#include <tuple>

namespace margay::ptx {
namespace {

constexpr u32 kMaxSlots = kMaxLocalBytes / 4;

class BlockReader {
 public:
  explicit BlockReader(Lexer lexer) : lexer_(lexer) {}

  Block read(const Signature& signature) && {
    block_.scopes.emplace_back();
    for (const Declaration& result : signature.results) declare(result);
    for (const Declaration& parameter : signature.parameters) declare(parameter);
    slots_ = 0;
    read_scope(0);
    return std::move(block_);
  }

 private:
  void read_scope(u32 depth) {
    if (depth > kMaxNesting)
      lexer_.source().fail(lexer_.peek().text, "braces are nested too deeply");
    lexer_.expect("{");
    const u32 parent = std::exchange(scope_, block_.scopes.size());
    const u32 slots = slots_;
    block_.scopes.push_back({.parent = parent});
    while (!lexer_.accept("}")) {
      if (lexer_.at("{")) {
        read_scope(depth + 1);
      } else if (lexer_.at(Token::Kind::Dotted)) {
        read_directive();
      } else if (!lexer_.accept(";") && !read_label()) {
        Statement& statement = block_.statements.emplace_back(read_statement(lexer_));
        statement.scope = scope_;
        statement.location = location_of(statement);
      }
    }
    scope_ = parent;
    slots_ = slots;
  }

  // nvcc gives no .loc to the copies and jumps with which it joins paths. They follow a jump, so
  // the .loc above them is on another path, and a thread that comes here has not been to its line.
  std::optional<u32> location_of(const Statement& statement) {
    const bool jumps = statement.mnemonic == "bra" && !statement.guard;
    const bool is_glue = after_jump_ && (jumps || statement.mnemonic == "mov");
    after_jump_ = jumps || is_glue;
    return is_glue ? std::nullopt : location_;
  }

  void read_directive() {
    if (lexer_.accept(".loc")) {
      read_location();
    } else if (lexer_.accept(".pragma")) {
      skip_pragma(lexer_);
    } else if (lexer_.accept(".extern") || at_declaration(lexer_)) {
      read_declarations();
    } else {
      lexer_.expected("an instruction or a declaration");
    }
  }

  void read_declarations() {
    const Declaration head = read_head(lexer_);
    do {
      declare(read_declarator(lexer_, head));
      if (head.space == ir::Space::Global || head.space == ir::Space::Constant)
        skip_initial_value();
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  // It was read with the module.
  void skip_initial_value() {
    if (!lexer_.accept("=")) return;
    if (lexer_.at("{")) lexer_.skip_block(nullptr);
    while (!lexer_.at(",") && !lexer_.at(";") && !lexer_.at(Token::Kind::End)) lexer_.next();
  }

  void declare(const Declaration& declaration) {
    Scope& scope = block_.scopes[scope_];
    define(declaration.range ? scope.ranges : scope.names, declaration.name,
           Declared{declaration, slots_});
    if (scope_ != 0 && declaration.space == ir::Space::Parameter) slots_ += declaration.rows();
    if (slots_ > kMaxSlots) {
      lexer_.source().fail(declaration.name, "the parameters take more than {} bytes",
                           kMaxLocalBytes);
    }
  }

  void define(std::unordered_map<std::string_view, Entity>& names, std::string_view name,
              Entity entity) const {
    if (name != "_" && !names.emplace(name, std::move(entity)).second) {
      lexer_.source().fail(name, "'{}' is declared twice", name);
    }
  }

  bool read_label() {
    Lexer rest = lexer_;
    const Token name = rest.next();
    if (name.kind != Token::Kind::Name || !rest.accept(":")) return false;
    lexer_ = rest;
    Entity entity = Label{static_cast<u32>(block_.statements.size())};
    if (lexer_.accept(".branchtargets") || lexer_.accept(".calltargets")) {
      entity = read_targets();
    } else if (lexer_.accept(".callprototype")) {
      entity = read_prototype();
    }
    define(block_.scopes[scope_].names, name.text, std::move(entity));
    return true;
  }

  Signature read_prototype() {
    Signature signature{read_parameters(lexer_)};
    lexer_.expect("_");
    signature.parameters = read_parameters(lexer_);
    lexer_.accept(".noreturn");
    while (lexer_.accept(".abi_preserve") || lexer_.accept(".abi_preserve_control"))
      read_count(lexer_);
    lexer_.expect(";");
    return signature;
  }

  Targets read_targets() {
    Targets targets;
    do {
      targets.names.push_back(lexer_.expect(Token::Kind::Name, "a name"));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return targets;
  }

  Location read_position() {
    return {static_cast<u32>(read_count(lexer_)), static_cast<u32>(read_count(lexer_)),
            static_cast<u32>(read_count(lexer_))};
  }

  void read_location() {
    Location location = read_position();
    if (lexer_.accept(",")) {
      lexer_.expect("function_name");
      if (!lexer_.at(Token::Kind::Name) && !lexer_.at(".debug_str")) lexer_.expected("a label");
      location.function_label = lexer_.next().text;
      location.function_offset = read_addend(lexer_);
      lexer_.expect(",");
      lexer_.expect("inlined_at");
      // The call's own .loc came earlier, and says where that in turn was inlined.
      const Location call = read_position();
      const auto earlier = latest_.find({call.file, call.line, call.column});
      location.inlined_at = earlier != latest_.end() ? earlier->second : intern(call);
    }
    after_jump_ = false;
    location_ = latest_[{location.file, location.line, location.column}] = intern(location);
  }

  u32 intern(const Location& location) {
    const auto [entry, added] = indices_.try_emplace(location, block_.locations.size());
    if (added) block_.locations.push_back(location);
    return entry->second;
  }

  Lexer lexer_;
  Block block_;
  u32 scope_ = 0;
  u32 slots_ = 0;
  std::optional<u32> location_;
  bool after_jump_ = false;  // With no .loc or real work since.
  std::map<Location, u32> indices_;
  std::map<std::tuple<u32, u32, u32>, u32> latest_;
};

// A label can be used before it is written, but a declaration hides others only from there on.
bool is_visible(const Entity& entity, std::string_view use) {
  const auto* declared = std::get_if<Declared>(&entity);
  return declared == nullptr || declared->declaration.name.data() < use.data();
}

}  // namespace

Block::Found Block::find(u32 scope, std::string_view name) const {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  u32 number = 0;
  const bool numbered =
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number).ec ==
      std::errc{};
  for (std::optional<u32> index = scope; index; index = scopes[*index].parent) {
    const Scope& here = scopes[*index];
    const auto named = here.names.find(name);
    if (named != here.names.end() && is_visible(named->second, name)) return {&named->second};
    const auto range = numbered ? here.ranges.find(prefix) : here.ranges.end();
    if (range != here.ranges.end() && is_visible(range->second, name) &&
        number < std::get<Declared>(range->second).declaration.range) {
      return {&range->second, number};
    }
  }
  return {};
}

Block read_block(Lexer lexer, const Signature& signature) {
  return BlockReader(lexer).read(signature);
}

void skip_pragma(Lexer& lexer) {
  do {
    lexer.expect(Token::Kind::String, "a string");
  } while (lexer.accept(","));
  lexer.expect(";");
}

}  // namespace margay::ptx
