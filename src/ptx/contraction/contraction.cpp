#include "ptx/contraction/contraction.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "ir/rows.h"
#include "ptx/contraction/survey.h"

namespace margay::ptx {
namespace {

using enum ir::Opcode;
using ir::Compute;
using ir::Row;
using ir::Type;
using ir::Value;

Compute* first_compute(ir::Instruction& instruction) {
  return instruction.ops.empty() ? nullptr : std::get_if<Compute>(instruction.ops.data());
}

// The operation of an instruction that always does just that.
Compute* sole_compute(ir::Instruction& instruction) {
  return instruction.ops.size() == 1 && !instruction.guard ? first_compute(instruction) : nullptr;
}

void multiply_by_reciprocal(ir::Builder& code, const std::vector<Usage>& usage, Compute& op) {
  if (op.meaning.opcode != DivApprox && op.meaning.opcode != DivFull) return;
  Row divisor = op.inputs[1].low;
  if (!code.constant_in(divisor)) divisor = usage[divisor.index].constant;
  const auto value = std::bit_cast<float>(code.constant_in(divisor).value_or(0));
  if (!std::isnormal(value) || !std::isnormal(1 / value)) return;
  op.meaning.opcode = Mul;
  op.inputs[1] = code.constant(std::bit_cast<u32>(1 / value));
}

bool is_product(ir::Meaning meaning) {
  const bool scaled_reciprocal = meaning == ir::Meaning{RcpApprox, Type::F32};
  return is_float(meaning.type) && (meaning.opcode == Mul || meaning.opcode == DivApprox ||
                                    meaning.opcode == DivFull || scaled_reciprocal);
}

class Contraction {
 public:
  Contraction(ir::Builder& code, const std::vector<Usage>& usage)
      : code_(code),
        instructions_(code.body().instructions),
        usage_(usage),
        scratch_(new_value(Type::F64)) {}

  void scan(u32 index, bool loose) {
    ir::Instruction& instruction = instructions_[index];
    const Compute* sole = sole_compute(instruction);
    const std::optional<Term> copy = sole != nullptr ? copy_made_by(*sole) : std::nullopt;
    const bool sums = loose && note_sum(index);
    for (size_t i = 0; i < instruction.ops.size() && !products_.empty(); ++i) {
      const auto [read, written] = rows_used(instruction.ops[i]);
      for (const Row row : read) {
        if (!copy && !(sums && i == 0)) rule_out(row);
      }
      for (const Row row : written) overwrite(row, index);
    }
    if (copy) {
      hold(sole->results[0], *copy);
    } else if (loose && sole != nullptr && is_product(sole->meaning)) {
      hold(sole->results[0], {products_.size()});
      products_.push_back({index, *sole, has_fixed_factor(*sole)});
      for (const Row row : rows_used(*sole).written) written_at_[row.index] = index;
    }
  }

  void end_block(u32 next) {
    for (const u32 row : std::exchange(newly_held_, {})) {
      const auto found = held_.find(row);
      if (found == held_.end()) continue;
      Product& product = products_[found->second.product];
      if (product.travels && usage_[row].writes == 1 && !usage_[row].read_first) continue;
      if (usage_[row].crosses_blocks) product.fusable = false;
      held_.erase(found);
    }
    block_start_ = next;
  }

  void finish() {
    for (const bool shared : {false, true}) {
      for (Sum& sum : sums_) {
        for (const size_t side : {0, 1}) {
          const Product* product = sum.terms[side] ? &products_[sum.terms[side]->product] : nullptr;
          if (product != nullptr && product->fusable && (shared || product->uses == 1))
            fuse(sum, side);
        }
      }
    }
  }

 private:
  struct Product {
    u32 instruction;
    Compute op;
    bool travels;  // It may be fused in other blocks.
    u32 uses = 0;
    bool fusable = true;
    bool inputs_change = false;  // Before its last use.
    std::vector<Value> factors;
  };

  // A product, as a register holds it.
  struct Term {
    size_t product;
    bool negated = false;
    Value rows;
  };

  struct Sum {
    u32 instruction;
    std::array<std::optional<Term>, 2> terms;
  };

  bool has_fixed_factor(const Compute& op) const {
    return op.meaning.opcode == Mul && std::ranges::any_of(op.inputs, [&](Value factor) {
             return code_.constant_in(factor.low) || usage_[factor.low.index].fixed;
           });
  }

  std::optional<Term> term_in(Value value, Type type) const {
    const auto found = code_.constant_in(value.low) ? held_.end() : held_.find(value.low.index);
    if (found == held_.end() || found->second.rows != value ||
        (value.high != ir::kZero && !held_.contains(value.high.index)) ||
        rows_of(products_[found->second.product].op.meaning.type) != rows_of(type)) {
      return std::nullopt;
    }
    return found->second;
  }

  bool agrees(const Term& term, ir::Meaning use) const {
    const ir::Meaning made = products_[term.product].op.meaning;
    return made.type == use.type && made.flushes == use.flushes;
  }

  std::optional<Term> copy_made_by(const Compute& op) const {
    if (op.meaning.opcode != Move && op.meaning.opcode != Neg) return std::nullopt;
    std::optional<Term> term = term_in(op.inputs[0], op.meaning.type);
    if (term && op.meaning.opcode == Neg) {
      if (!agrees(*term, op.meaning)) return std::nullopt;
      term->negated = !term->negated;
    }
    return term;
  }

  bool note_sum(u32 index) {
    const Compute* op = first_compute(instructions_[index]);
    if (op == nullptr || (op->meaning.opcode != Add && op->meaning.opcode != Sub) ||
        !is_float(op->meaning.type)) {
      return false;
    }
    Sum sum{index};
    for (const size_t side : {0, 1}) {
      const std::optional<Term> term = term_in(op->inputs[side], op->meaning.type);
      if (!term || !agrees(*term, op->meaning)) {
        rule_out(op->inputs[side].low);
        continue;
      }
      sum.terms[side] = term;
      Product& product = products_[term->product];
      ++product.uses;
      const bool elsewhere = product.instruction < block_start_;
      for (const Row row : rows_used(product.op).read) {
        const auto write = written_at_.find(row.index);
        product.inputs_change |= elsewhere && usage_[row.index].writes > 1;
        product.inputs_change |= write != written_at_.end() && write->second >= product.instruction;
      }
    }
    if (sum.terms[0] && sum.terms[1] && sum.terms[0]->product == sum.terms[1]->product) {
      products_[sum.terms[0]->product].fusable = false;
    }
    sums_.push_back(sum);
    return true;
  }

  void hold(Value rows, Term term) {
    term.rows = rows;
    for (const Row row : {rows.low, rows.high}) {
      if (row == ir::kZero) continue;
      held_[row.index] = term;
      newly_held_.push_back(row.index);
    }
  }

  void rule_out(Row row) {
    const auto found = code_.constant_in(row) ? held_.end() : held_.find(row.index);
    if (found != held_.end()) products_[found->second.product].fusable = false;
  }

  void overwrite(Row row, u32 index) {
    written_at_[row.index] = index;
    const auto found = held_.find(row.index);
    if (found == held_.end()) return;
    if (instructions_[index].guard) rule_out(row);
    held_.erase(found);
  }

  Value new_value(Type type) {
    const Row low = code_.new_row();
    return {low, rows_of(type) > 1 ? code_.new_row() : ir::kZero};
  }

  // Has the product's instruction keep its factors, unless its inputs will do.
  void keep_factors(Product& product) {
    ir::Meaning meaning = product.op.meaning;
    std::vector<Value> inputs = product.op.inputs;
    if (meaning.opcode == Mul && !product.inputs_change) {
      product.factors = inputs;
      return;
    }
    product.factors = {new_value(meaning.type), new_value(meaning.type)};
    if (meaning.opcode == RcpApprox)
      inputs.insert(inputs.begin(), code_.constant(std::bit_cast<u32>(1.0F)));
    std::vector<ir::Op>& ops = instructions_[product.instruction].ops;
    ops.clear();
    if (meaning.opcode == Mul) {
      const ir::Meaning move{Move, rows_of(meaning.type) > 1 ? Type::U64 : Type::U32};
      for (const size_t i : {0, 1})
        ops.emplace_back(Compute{move, {product.factors[i]}, {inputs[i]}});
    } else {
      meaning.opcode = meaning.opcode == DivApprox ? DivApproxFactors : DivFullFactors;
      ops.emplace_back(Compute{meaning, product.factors, inputs});
    }
    meaning.opcode = Mul;
    ops.emplace_back(Compute{meaning, product.op.results, product.factors});
  }

  void fuse(Sum& sum, size_t side) {
    const Term term = sum.terms[side].value();
    if (const auto& other = sum.terms[1 - side]) products_[other->product].fusable = false;
    sum.terms = {};
    Product& product = products_[term.product];
    if (product.factors.empty()) keep_factors(product);

    std::vector<ir::Op>& ops = instructions_[sum.instruction].ops;
    Compute op = std::get<Compute>(ops[0]);
    const bool subtracts = std::exchange(op.meaning.opcode, MulAdd) == Sub;
    op.inputs = {product.factors[0], product.factors[1], op.inputs[1 - side]};
    std::vector<ir::Op> fused;
    const auto negate = [&](Value& input) {
      const Value negated = fused.empty() ? scratch_ : new_value(op.meaning.type);
      fused.emplace_back(
          Compute{{Neg, op.meaning.type}, {negated}, {std::exchange(input, negated)}});
    };
    if (term.negated != (subtracts && side == 1)) negate(op.inputs[0]);
    if (subtracts && side == 0) negate(op.inputs[2]);
    ops[0] = std::move(op);
    ops.insert(ops.begin(), fused.begin(), fused.end());
  }

  ir::Builder& code_;
  std::vector<ir::Instruction>& instructions_;
  const std::vector<Usage>& usage_;
  Value scratch_;
  std::vector<Product> products_;
  std::vector<Sum> sums_;
  std::unordered_map<u32, Term> held_;       // By row.
  std::unordered_map<u32, u32> written_at_;  // By row, since the first product.
  std::vector<u32> newly_held_;              // In this block.
  u32 block_start_ = 0;
};

}  // namespace

void contract(ir::Builder& code, const std::vector<bool>& loose) {
  ir::Body& body = code.body();
  const auto makes_product = [](ir::Instruction& instruction) {
    return first_compute(instruction) != nullptr && is_product(first_compute(instruction)->meaning);
  };
  if (std::ranges::none_of(body.instructions, makes_product)) return;
  const Survey survey(body);
  Contraction contraction(code, survey.rows);
  for (u32 i = 0; i < body.instructions.size(); ++i) {
    if (Compute* op = first_compute(body.instructions[i]))
      multiply_by_reciprocal(code, survey.rows, *op);
    contraction.scan(i, loose[i]);
    if (survey.starts_block[i + 1]) contraction.end_block(i + 1);
  }
  contraction.finish();
}

}  // namespace margay::ptx
