#include "ptx/initial_value.h"

#include <bit>
#include <span>

#include "ptx/syntax/constant.h"

namespace margay::ptx {
namespace {

constexpr u64 kMaxInitialBytes = u64{1} << 30;

struct Reader {
  // Returns the offset past the last element that is given.
  u64 read(std::span<const u64> lengths, u64 offset) {
    if (lengths.empty()) {
      read_scalar(offset);
      return offset + size_of(type);
    }
    u64 stride = size_of(type);
    for (const u64 length : lengths.subspan(1)) stride *= length;
    lexer.expect("{");
    u64 count = 0;
    for (bool more = !lexer.at("}"); more; more = lexer.accept(",")) {
      if (lengths[0] != 0 && count == lengths[0])
        fail("there are more initial values than elements");
      read(lengths.subspan(1), offset + stride * count++);
    }
    lexer.expect("}");
    return offset + stride * count;
  }

  void read_scalar(u64 offset) {
    const u32 size = size_of(type);
    if (offset >= kMaxInitialBytes) fail("an initial value is limited to 1 GiB");
    if (size > 8) fail("a 128-bit variable takes no initial value");
    if (variable.initial.size() < offset + size) variable.initial.resize(offset + size);
    u64 bits = 0;
    if (at_symbol()) {
      read_address(offset, 0, size);
    } else if (const Constant constant = read_constant(lexer); lexer.accept("(")) {
      bits = read_masked(constant.bits, offset);
    } else {
      bits = constant.bits_as(type);
    }
    for (u32 i = 0; i < size; ++i)
      variable.initial[offset + i] = static_cast<std::byte>(bits >> 8 * i);
  }

  // 0xff00(x) is the second byte of x.
  u64 read_masked(u64 mask, u64 offset) {
    const u32 byte = std::countr_zero(mask) / 8 % 8;
    if (mask != u64{0xff} << 8 * byte) fail("a mask picks one whole byte");
    u64 bits = 0;
    if (at_symbol()) {
      read_address(offset, byte, 1);
    } else {
      bits = (read_integer(lexer) & mask) >> 8 * byte;
    }
    lexer.expect(")");
    return bits;
  }

  // Whatever can be named here has one address, generic or not.
  void read_address(u64 offset, u8 first_byte, u8 size) {
    const bool generic = lexer.accept("generic");
    if (generic) lexer.expect("(");
    const std::string_view name = lexer.expect(Token::Kind::Name, "a name");
    if (generic) lexer.expect(")");
    const auto symbol = unit.symbols.find(name);
    if (symbol == unit.symbols.end()) unit.source.fail(name, "'{}' is not declared", name);
    variable.relocations.push_back(
        {offset, symbol->second.kind, symbol->second.id, read_addend(lexer), first_byte, size});
  }

  bool at_symbol() const { return lexer.at(Token::Kind::Name) && !lexer.at("WARP_SZ"); }

  [[noreturn]] void fail(std::string_view message) const {
    unit.source.fail(lexer.peek().text, "{}", message);
  }

  Lexer& lexer;
  const Unit& unit;
  ir::Type type;
  ir::Variable& variable;
};

}  // namespace

void read_initial_value(Lexer& lexer, const Unit& unit, const Declaration& declaration,
                        ir::Variable& variable) {
  std::vector<u64> lengths = declaration.lengths;
  if (declaration.vector > 1) lengths.push_back(declaration.vector);
  const u64 end = Reader{lexer, unit, declaration.type, variable}.read(lengths, 0);
  variable.size = std::max<u64>({variable.size, end, variable.initial.size()});
}

}  // namespace margay::ptx
