// Random structured programs, against a reference that runs them in lockstep with a mask.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>

#include "rig.h"

namespace margay::machine {
namespace {

struct Statement {
  enum class Kind : u8 { Mix, If, Loop };
  Kind kind;
  u32 key;
  std::vector<Statement> first;
  std::vector<Statement> second;
};

std::vector<Statement> random_statements(std::mt19937& random, u32 depth) {
  std::vector<Statement> statements(1 + random() % 3);
  for (Statement& statement : statements) {
    statement = {static_cast<Statement::Kind>(depth == 0 ? 0 : random() % 3), u32(random() % 28)};
    if (statement.kind == Statement::Kind::Mix) continue;
    statement.first = random_statements(random, depth - 1);
    statement.second = random_statements(random, depth - 1);
  }
  return statements;
}

// Each Mix folds the active mask into the thread's value, so a lane that reconverges early or
// late ends with another result.
class Reference {
 public:
  void run(const std::vector<Statement>& statements, LaneMask lanes) {
    for (const Statement& statement : statements) {
      switch (statement.kind) {
        case Statement::Kind::Mix:
          for (const u32 lane : EachLane(lanes)) values[lane] = values[lane] * 69069 + lanes + lane;
          break;
        case Statement::Kind::If: {
          const LaneMask taken = with_bit(lanes, statement.key);
          run(statement.first, taken);
          run(statement.second, lanes & ~taken);
          break;
        }
        case Statement::Kind::Loop:
          for (LaneMask round = 0, inside = lanes; round < 3; ++round) {
            run(statement.first, inside);
            inside = with_bit(inside, statement.key);
          }
      }
    }
  }

  std::vector<u32> values = std::vector<u32>(kWarpSize);

 private:
  LaneMask with_bit(LaneMask lanes, u32 bit) const {
    LaneMask set = 0;
    for (const u32 lane : EachLane(lanes)) set |= (values[lane] >> bit & 1) << lane;
    return set;
  }
};

// Puts the else branches after the end of the kernel, as compilers do with cold code.
class Writer {
 public:
  std::string kernel(const std::vector<Statement>& statements) {
    const std::string hot = write(statements, 0);
    return "mov.u32 %r2, 0;\n" + hot + "st.global.u32 [%mine], %r2;\nret;\n" + cold_;
  }

 private:
  std::string write(const std::vector<Statement>& statements, u32 depth) {
    std::string text;
    for (const Statement& statement : statements) text += write(statement, depth);
    return text;
  }

  std::string write(const Statement& statement, u32 depth) {
    if (statement.kind == Statement::Kind::Mix) {
      return "activemask.b32 %r3; mad.lo.u32 %r2, %r2, 69069, %r3; add.u32 %r2, %r2, %t;\n";
    }
    const u32 label = labels_++;
    const std::string clear =
        fmt::format("and.b32 %r3, %r2, {}; setp.eq.u32 %p, %r3, 0;", 1U << statement.key);
    const std::string first = write(statement.first, depth + 1);
    if (statement.kind == Statement::Kind::Loop) {
      return fmt::format(
          "mov.u32 %r{0}, 0; Top{1}: {2} {3} @%p bra End{1};\n"
          "add.u32 %r{0}, %r{0}, 1; setp.lt.u32 %p, %r{0}, 3; @%p bra Top{1}; End{1}:\n",
          10 + depth, label, first, clear);
    }
    const std::string second = write(statement.second, depth + 1);
    cold_ += fmt::format("Else{0}: {1} bra End{0};\n", label, second);
    return fmt::format("{1} @%p bra Else{0}; {2} End{0}:\n", label, clear, first);
  }

  std::string cold_;
  u32 labels_ = 0;
};

struct StopsEverywhere : Monitor {
  StopsEverywhere() { asks_everywhere = true; }
  bool stops_before(const Site& /*site*/) override { return true; }
};

RC_GTEST_PROP(Divergence, LanesReconvergeAfterEachBranchAndLoop, (u32 seed)) {
  std::mt19937 random(seed);
  const std::vector<Statement> program = random_statements(random, 4);
  Reference reference;
  reference.run(program, kAllLanes);

  Rig rig(Writer().kernel(program));
  RC_ASSERT(rig.launch(1, kWarpSize).advance() == Progress::Finished);
  RC_ASSERT(rig.words(kWarpSize) == reference.values);
}

RC_GTEST_PROP(Divergence, SteppingStopsOncePerInstructionAndChangesNothing, (u32 seed)) {
  std::mt19937 random(seed);
  // The atomic records the order in which threads get to the end.
  Rig rig("atom.global.add.u32 %r2, [%buffer+4000], 1; st.global.u32 [%mine+512], %r2;\n" +
          Writer().kernel(random_statements(random, 3)));
  Grid& straight = rig.launch(2, 40);
  RC_ASSERT(straight.advance() == Progress::Finished);
  const Counts counts = straight.counts();
  const std::vector<u32> expected = rig.words(1024);

  std::ranges::fill(rig.words(), 0);
  Grid& stepped = rig.launch(2, 40);
  StopsEverywhere monitor;
  stepped.set_monitor(&monitor);
  u64 stops = 0;
  while (stepped.advance() == Progress::Stopped) ++stops;
  RC_ASSERT(rig.words(1024) == expected);
  RC_ASSERT(stops == counts.warp_instructions);
  RC_ASSERT(stepped.counts().thread_instructions == counts.thread_instructions);
}

}  // namespace
}  // namespace margay::machine
