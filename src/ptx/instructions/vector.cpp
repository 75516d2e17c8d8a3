#include "ptx/instructions/vector.h"

#include <algorithm>

namespace margay::ptx {
namespace {

void move_in_order(ir::Builder& code, std::span<const Row> results, std::span<const Row> sources) {
  for (size_t i = 0; i < results.size(); i += 2) {
    code.move(i + 1 < results.size() ? Type::U64 : Type::U32, value_of(results.subspan(i)),
              value_of(sources.subspan(i)));
  }
}

std::vector<Row> temporaries(ir::Builder& code, size_t count) {
  std::vector<Row> rows(count);
  for (Row& row : rows) row = code.temporary();
  return rows;
}

}  // namespace

std::vector<Row> pack(Context& c, const std::vector<Operand>& elements, Type type) {
  std::vector<Row> words;
  const u32 bits = 8 * size_of(type);
  u32 position = 0;
  for (const Operand& element : elements) {
    const std::vector<Row> rows = c.source_rows(element, type);
    if (position == 0) {
      words.insert(words.end(), rows.begin(), rows.end());
    } else if (bits == 16) {
      words.back() = c.code.evaluate({Opcode::Pack}, {words.back(), rows[0]});
    } else {
      words.back() = c.code.evaluate(
          {Opcode::InsertField},
          {rows[0], words.back(), c.code.constant(position), c.code.constant(bits)});
    }
    position = (position + bits) % 32;
  }
  return words;
}

void unpack(Context& c, const std::vector<Operand>& elements, Type type,
            const std::function<void(const std::vector<Row>&)>& produce) {
  std::vector<Row> rows;
  for (const Operand& element : elements) {
    const std::vector<Row> own = c.result_rows(element, type);
    rows.insert(rows.end(), own.begin(), own.end());
  }
  const u32 bits = 8 * size_of(type);
  if (bits >= 32 || elements.size() == 1) {
    produce(rows);
  } else {
    const std::vector<Row> words = temporaries(c.code, (elements.size() * bits + 31) / 32);
    produce(words);
    for (u32 i = 0; i < rows.size(); ++i) {
      c.code.compute({Opcode::ExtractField, ir::integer_type(4, is_signed(type))}, rows[i],
                     {words[i * bits / 32], c.code.constant(i * bits % 32), c.code.constant(bits)});
    }
  }
  for (const Operand& element : elements) c.extend(element, type);
}

void move_rows(ir::Builder& code, std::span<const Row> results, std::span<const Row> sources) {
  if (results.size() <= 2 || std::ranges::find_first_of(results, sources) == results.end()) {
    move_in_order(code, results, sources);
    return;
  }
  const std::vector<Row> copies = temporaries(code, results.size());
  move_in_order(code, copies, sources);
  move_in_order(code, results, copies);
}

void read_bytes(ir::Builder& code, std::span<const Row> results, std::span<const Row> memory,
                u64 offset, u32 bytes, bool sign_extends) {
  memory = memory.subspan(offset / 4);
  const Row position = code.constant(offset % 4 * 8);
  if (bytes >= 4 && position == kZero) {
    move_rows(code, results, memory.first(results.size()));
    return;
  }
  const Type type = ir::integer_type(offset % 4 + bytes > 4 ? 8 : 4, sign_extends);
  for (size_t i = 0; i < results.size(); ++i) {
    code.compute({Opcode::ExtractField, type}, results[i],
                 {value_of(memory.subspan(i, rows_of(type))), position,
                  code.constant(8 * std::min(bytes, 4U))});
  }
}

void write_bytes(ir::Builder& code, std::span<const Row> memory, u64 offset,
                 std::span<const Row> data, u32 bytes) {
  memory = memory.subspan(offset / 4);
  const Row position = code.constant(offset % 4 * 8);
  if (bytes >= 4 && position == kZero) {
    move_rows(code, memory.first(data.size()), data);
    return;
  }
  const Type type = offset % 4 + bytes > 4 ? Type::U64 : Type::U32;
  for (size_t i = 0; i < data.size(); ++i) {
    const Value words = value_of(memory.subspan(i, rows_of(type)));
    code.compute({Opcode::InsertField, type}, words,
                 {data[i], words, position, code.constant(8 * std::min(bytes, 4U))});
  }
}

}  // namespace margay::ptx
