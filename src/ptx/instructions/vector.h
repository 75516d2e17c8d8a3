#pragma once

#include <functional>

#include "ptx/instructions/context.h"

// Vector operands as whole words, the way that memory holds them.
namespace margay::ptx {

std::vector<Row> pack(Context& c, const std::vector<Operand>& elements, Type type);

// Has `produce` write the words, and then hands them out to the elements. A lone element of one or
// two bytes must come extended.
void unpack(Context& c, const std::vector<Operand>& elements, Type type,
            const std::function<void(const std::vector<Row>&)>& produce);

// All at once, so the two may overlap.
void move_rows(ir::Builder& code, std::span<const Row> results, std::span<const Row> sources);

// Loads and stores on rows that stand for memory. A packed structure's are not aligned.
void read_bytes(ir::Builder& code, std::span<const Row> results, std::span<const Row> memory,
                u64 offset, u32 bytes, bool sign_extends);
void write_bytes(ir::Builder& code, std::span<const Row> memory, u64 offset,
                 std::span<const Row> data, u32 bytes);

}  // namespace margay::ptx
