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

}  // namespace margay::ptx
