// Asks a GPU what its arithmetic gives. See docs/numerics.md.

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <numeric>

#include "h100/share_out.h"
#include "kernel.h"
#include "support/error.h"

namespace margay::numerics::h100 {
namespace {

constexpr const char* kUsage = R"(usage:
  probe cases      print each instruction's hash over its test cases
  probe sweeps     print each approximate instruction's hashes over 2^32 inputs
  probe run NAME   apply one instruction to 64-bit words from standard input
The first two also list where margay differs, on standard error, and then exit with 1.
)";

// Hashes the GPU's results, and compares each with margay's.
class Comparison {
 public:
  explicit Comparison(const Instruction& instruction) : instruction_(instruction) {}

  u64 hash(std::span<const Operands> cases, std::span<const u64> results, u64 first_index) {
    u64 sum = 0;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      sum += hash_result(first_index + i, results[i]);
      const u64 modelled = instruction_.model(cases[i]);
      if (modelled == results[i] || differences_ >= kMostListed) continue;
      ++differences_;
      fmt::print(stderr, "{} {:x} {:x} {:x}: GPU {:x}, margay {:x}\n", instruction_.name,
                 cases[i][0], cases[i][1], cases[i][2], results[i], modelled);
    }
    return sum;
  }

  bool agrees() const { return differences_ == 0; }

 private:
  static constexpr int kMostListed = 2000;
  const Instruction& instruction_;
  std::atomic<int> differences_ = 0;
};

bool record_cases() {
  const std::vector<Instruction>& all = instructions();
  std::vector<u64> hashes(all.size());
  std::atomic<bool> agrees = true;
  share_out(all.size(), [&](const NextJob& next) {
    while (const auto job = next()) {
      const Instruction& instruction = all[*job];
      const std::vector<Operands> cases = test_cases(instruction.operands);
      Kernel kernel(instruction, assemble(instruction));
      Comparison comparison(instruction);
      hashes[*job] = comparison.hash(cases, kernel.run(cases), 0);
      if (!comparison.agrees()) agrees = false;
    }
  });
  for (std::size_t i = 0; i < all.size(); ++i) fmt::print("{} {:016x}\n", all[i].name, hashes[i]);
  return agrees;
}

bool record_sweep(const Instruction& instruction) {
  const std::string cubin = assemble(instruction);
  Comparison comparison(instruction);
  std::vector<u64> hashes(kChunks);
  share_out(kChunks, [&](const NextJob& next) {
    Kernel kernel(instruction, cubin);
    std::vector<Operands> cases(kChunkSize);
    while (const auto chunk = next()) {
      const u32 first = *chunk * kChunkSize;
      for (u32 i = 0; i < kChunkSize; ++i)
        cases[i] = sweep_case(instruction.operands[0], first + i);
      hashes[*chunk] = comparison.hash(cases, kernel.run(cases), first);
    }
  });
  fmt::print("{} {:016x} {:016x}\n", instruction.name, hashes[0],
             std::reduce(hashes.begin(), hashes.end()));
  std::fflush(stdout);
  return comparison.agrees();
}

bool record_sweeps() {
  bool agrees = true;
  for (const Instruction& instruction : instructions()) {
    if (instruction.swept) agrees &= record_sweep(instruction);
  }
  return agrees;
}

void filter(std::string_view name) {
  const auto instruction = std::ranges::find(instructions(), name, &Instruction::name);
  if (instruction == instructions().end()) throw Error("no instruction is called {}", name);
  Kernel kernel(*instruction, assemble(*instruction));
  const std::size_t arity = instruction->operands.size();
  std::vector<u64> words(Kernel::kMaxCases * arity);
  std::vector<Operands> cases(Kernel::kMaxCases);
  while (const auto count = std::fread(words.data(), arity * sizeof(u64), cases.size(), stdin)) {
    for (std::size_t i = 0; i < count; ++i) std::copy_n(&words[i * arity], arity, cases[i].begin());
    std::fwrite(kernel.run(std::span(cases).first(count)).data(), sizeof(u64), count, stdout);
  }
}

int run(const std::vector<std::string_view>& arguments) {
  if (arguments.size() == 1 && arguments[0] == "cases") return record_cases() ? 0 : 1;
  if (arguments.size() == 1 && arguments[0] == "sweeps") return record_sweeps() ? 0 : 1;
  if (arguments.size() == 2 && arguments[0] == "run") {
    filter(arguments[1]);
    return 0;
  }
  std::fputs(kUsage, stderr);
  return 2;
}

}  // namespace
}  // namespace margay::numerics::h100

int main(int argc, char** argv) try {
  return margay::numerics::h100::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "probe: %s\n", error.what());
  return 2;
}
