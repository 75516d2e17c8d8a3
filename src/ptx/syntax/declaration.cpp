#include "ptx/syntax/declaration.h"

#include <bit>

#include "ptx/syntax/constant.h"

namespace margay::ptx {
namespace {

constexpr u64 kMaxAlignment = u64{1} << 16;
constexpr size_t kMaxDimensions = 16;

u64 size_limit(std::optional<ir::Space> space) {
  if (space == ir::Space::Global) return u64{1} << 40;
  return space == ir::Space::Shared || space == ir::Space::Constant ? u64{1} << 24 : kMaxLocalBytes;
}

u32 read_alignment(Lexer& lexer) {
  const std::string_view at = lexer.peek().text;
  const u64 alignment = read_count(lexer, kMaxAlignment);
  if (!std::has_single_bit(alignment)) lexer.source().fail(at, "an alignment is a power of two");
  return static_cast<u32>(alignment);
}

// What `.ptr` says is about the memory pointed to, and only helps the compiler.
void skip_pointee(Lexer& lexer) {
  if (look_up(kSpaces, lexer.peek().text)) lexer.next();
  if (lexer.accept(".align")) read_alignment(lexer);
}

void read_qualifier(Lexer& lexer, Declaration& head) {
  const std::string_view word = lexer.next().text;
  if (const auto type = look_up(kTypes, word)) {
    head.type = *type;
  } else if (const auto length = look_up(kVectorLengths, word)) {
    head.vector = *length;
  } else if (word == ".align") {
    head.alignment = read_alignment(lexer);
  } else if (word == ".ptr") {
    skip_pointee(lexer);
  } else if (word == ".texref" || word == ".surfref" || word == ".samplerref") {
    head.type = ir::Type::U64;
  } else if (word == ".attribute") {
    lexer.expect("(");
    lexer.expect(".managed");
    lexer.expect(")");
    head.managed = true;
  } else {
    lexer.source().fail(word, "'{}' is not a type or qualifier", word);
  }
}

}  // namespace

u64 Declaration::size() const {
  u64 bytes = u64{size_of(type)} * vector;
  for (const u64 length : lengths) bytes *= length;
  return bytes;
}

u32 rows_of(const std::vector<Declaration>& declarations) {
  u32 rows = 0;
  for (const Declaration& declaration : declarations) rows += declaration.rows();
  return rows;
}

bool at_declaration(const Lexer& lexer) {
  return lexer.at(".reg") || look_up(kSpaces, lexer.peek().text);
}

Declaration read_head(Lexer& lexer) {
  if (!at_declaration(lexer)) lexer.expected("a state space");
  Declaration head{.space = look_up(kSpaces, lexer.next().text), .alignment = 0};
  while (lexer.at(Token::Kind::Dotted)) read_qualifier(lexer, head);
  if (head.type == ir::Type::None) lexer.expected("a type");
  if (head.alignment == 0) head.alignment = size_of(head.type) * head.vector;
  return head;
}

Declaration read_declarator(Lexer& lexer, Declaration head) {
  head.name = lexer.expect(Token::Kind::Name, "a name");
  if (!head.space && lexer.accept("<")) {
    head.range = read_count(lexer);
    lexer.expect(">");
  }
  u128 bytes = head.size();
  while (head.space && lexer.accept("[")) {
    const bool left_out = head.lengths.empty() && lexer.at("]");
    head.lengths.push_back(left_out ? 0 : read_integer(lexer));
    lexer.expect("]");
    bytes *= std::max<u64>(head.lengths.back(), 1);
    if (bytes > size_limit(head.space) || head.lengths.size() > kMaxDimensions) {
      lexer.source().fail(head.name, "'{}' is past the limit of {} bytes and {} dimensions",
                          head.name, size_limit(head.space), kMaxDimensions);
    }
  }
  return head;
}

std::vector<Declaration> read_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  u64 bytes = 0;
  do {
    if (!lexer.at(".param") && !lexer.at(".reg")) lexer.expected("'.param' or '.reg'");
    const Declaration& last = parameters.emplace_back(read_declarator(lexer, read_head(lexer)));
    bytes = align_up(bytes, last.alignment) + last.size();
    if (last.range || bytes > kMaxLocalBytes) {
      lexer.source().fail(last.name, "the parameters take more than {} bytes", kMaxLocalBytes);
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

}  // namespace margay::ptx
