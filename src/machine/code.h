#pragma once

#include <vector>

#include "ir/module.h"
#include "machine/lanes.h"
#include "machine/ranking.h"

namespace margay::machine {

class Program;
struct Step;

// A function made ready to run.
class Code {
 public:
  Code(const Program& program, ir::FunctionId id);
  ~Code();
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;

  const Program& program() const { return program_; }
  ir::FunctionId id() const { return id_; }
  const ir::Function& function() const;
  const ir::Body& body() const { return body_; }

  // A grid's Monitor is asked before lanes run a marked instruction.
  void mark(u32 instruction, bool marked);

  // For the interpreter.
  const Step* entry(u32 instruction) const { return entries_[instruction]; }
  const Row* constants() const { return constants_.data(); }
  u32 rows() const { return body_.rows + 1; }  // The last takes unwanted results.
  const Ranking& ranking() const { return ranking_; }

 private:
  const Program& program_;
  ir::FunctionId id_;
  ir::Body body_;
  std::vector<Row> constants_;
  Ranking ranking_;
  std::vector<Step> steps_;
  std::vector<Step*> entries_;
};

struct Pc {
  const Code* code = nullptr;
  u32 instruction = 0;

  const ir::Instruction& operator*() const { return code->body().instructions[instruction]; }
  const ir::Instruction* operator->() const { return &**this; }
  bool operator==(const Pc&) const = default;
};

}  // namespace margay::machine
