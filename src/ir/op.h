#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/opcode.h"
#include "ir/operand.h"
#include "ir/space.h"

// The machine's instruction set. Every operation reads all of its inputs before it writes a
// result, so results may overlap inputs.
namespace margay::ir {

using FunctionId = u32;  // Indexes Module::functions.
using VariableId = u32;  // Indexes Module::variables.

// ---- Values ----

// Applies a lane function. The operands follow its signature.
struct Compute {
  Meaning meaning;
  std::vector<Value> results;
  std::vector<Value> inputs;
};

enum class Special : u8 {
  ThreadX,
  ThreadY,
  ThreadZ,
  BlockSizeX,
  BlockSizeY,
  BlockSizeZ,
  BlockX,
  BlockY,
  BlockZ,
  GridSizeX,
  GridSizeY,
  GridSizeZ,
  Lane,
  Warp,
  WarpsPerSm,
  Sm,
  SmCount,
  GridId,
  ActiveLanes,
  LiveLanes,  // Those that have not exited.
  StackTop,   // Where the running call's local memory ends.
  DynamicSharedSize,
  TotalSharedSize,
  ReservedShared,  // Its address. A kernel that reads this may use it.
  GridWorkspace,   // What a cooperative launch synchronises in; null in any other.
  Clock,           // Both clocks follow executed work.
  GlobalTimer,
};

struct ReadSpecial {
  Special special;
  Value result;
};

// A variable's address in its own space.
struct VariableAddress {
  VariableId variable;
  Value result;
};

struct FunctionAddress {
  FunctionId function;
  Value result;
};

// The local address of a byte among the running call's Body::local_bytes.
struct FrameAddress {
  u32 offset;
  Row result;
};

// Makes the running call's local memory reach up to a local address, as alloca does.
struct GrowFrame {
  Row end;
};

// Whether a generic address lies in a space.
struct InSpace {
  Space space;
  Value address;
  Row result;
};

// ---- Memory ----

struct Address {
  Space space;
  Value base;
  s64 offset = 0;
};

enum class Order : u8 { Weak, Volatile, Relaxed, Acquire, Release, AcquireRelease, Sequential };
enum class Scope : u8 { Block, Cluster, Device, System };

struct Ordering {
  Order order = Order::Weak;
  Scope scope = Scope::Device;
};

// An access is 1, 2, 4, 8, 16 or 32 bytes, aligned to its size, with one row for each word.
struct Load {
  Address address;
  u32 bytes;
  std::vector<Row> results;
  bool sign_extends = false;  // For 1 and 2 bytes.
  Ordering ordering;
};

struct Store {
  Address address;
  u32 bytes;
  std::vector<Row> data;
  Ordering ordering;
};

enum class Combine : u8 { Add, Min, Max, And, Or, Xor, Increment, Decrement, Exchange, Swap };

// Combines each `type`-sized element of the access with its operand, and yields what was there.
// Swap stores its operand only where memory equals `expected`.
struct Atomic {
  Address address;
  u32 bytes;
  Combine combine;
  Type type;
  std::vector<Row> results;  // Empty for a reduction.
  std::vector<Row> operand;
  std::vector<Row> expected;
  Ordering ordering;
};

struct Fence {
  Ordering ordering;
};

// ---- Asynchronous copies. Each takes effect at the first wait that covers it. ----

// A thread groups its copies of each kind separately.
enum class CopyKind : u8 { Small, Bulk };

inline constexpr u32 kBulkUnit = 16;

// Writes `bytes`, of which the first `given` are read from the source and the rest are zero.
struct StartCopy {
  CopyKind kind;
  Address to;
  Address from;
  u32 unit;  // Both addresses, and `bytes`, are multiples of this.
  Row bytes;
  Row given;
  std::optional<Address> barrier;  // Counts the bytes as they come. The copy is then in no group.
  bool uniform = false;  // The lanes make one copy between them, with the first one's operands.
};

// Makes a group of the thread's copies that are not yet in one.
struct CommitCopies {
  CopyKind kind;
};

struct AwaitCopies {
  CopyKind kind;
  std::optional<u32> groups_left;  // The newest. Without it: every copy, in a group or not.
};

// An mbarrier: eight bytes of shared memory, whose phase ends when it awaits no more arrivals and
// no more bytes. ir/memory_barrier.h gives its bits.
struct MemoryBarrier {
  enum class Kind : u8 {
    Init,               // For `count` arrivals in each phase.
    Arrive,             // Expects `bytes` more, which may be negative, and arrives `count` times.
    Drop,               // The same, and later phases await `count` fewer.
    ArriveAfterCopies,  // As Arrive, once the thread's earlier small copies are complete.
    ArriveOnSm80,       // Once, in the layout that machine code has before sm_90.
    Test,               // Whether the phase whose parity is the top bit of `count` has ended.
  };
  Kind kind;
  Address address;
  Row count;
  Row bytes;
  Value result;  // An arrival yields the bits that it found.

  // Lanes at one barrier all get the high word that the first found, and their mask as the low.
  bool together = false;
};

// ---- The device's runtime ----

// The functions that the device's runtime supplies, with their C arguments.
struct Service {
  enum class Kind : u8 { Printf, Malloc, Free, AssertFail };
  Kind kind;
  Value result;
  std::vector<Value> inputs;
};

// ---- Control. From here on an operation must be the last of its instruction. ----

// Waits until the lanes in `members` that have not exited reach a collective of the same kind,
// at any pc, and then acts on them all. Without `members` it never waits, and need not be last.
struct Collective {
  enum class Kind : u8 {
    Sync,          // No operands.
    ShuffleIndex,  // Shuffles: value, in range = value, lane or distance, segment and clamp.
    ShuffleUp,
    ShuffleDown,
    ShuffleButterfly,
    Vote,       // ballot, all, any, unanimous = predicate.
    MatchAny,   // lanes = low word, high word.
    MatchAll,   // lanes, all equal = low word, high word.
    Elect,      // lane, elected.
    First,      // the first lane's value = value.
    ReduceAdd,  // Reductions: total = value.
    ReduceMinSigned,
    ReduceMinUnsigned,
    ReduceMaxSigned,
    ReduceMaxUnsigned,
    ReduceAnd,
    ReduceOr,
    ReduceXor,
  };
  Kind kind;
  std::optional<Row> members;  // Without it: the lanes that are here now.
  std::vector<Row> results;    // Those left off the end are not wanted.
  std::vector<Row> inputs;
};

// One of the block's sixteen barriers. A warp arrives once all of its live lanes have.
struct Barrier {
  enum class Kind : u8 { Sync, Arrive, Count, All, Any };
  Kind kind;
  Row id;
  std::optional<Row> threads;  // Without it: the whole block.
  Row predicate;               // What Count, All and Any reduce.
  Row result;
};

// Lets other threads run first.
struct Yield {
  bool sleeps = true;  // Otherwise only those of its warp, and only if they have had to wait long.
};

// The instruction's guard makes a jump conditional.
struct Jump {
  u32 target;  // Indexes Body::instructions.
};

struct JumpTable {
  Row index;
  std::vector<u32> targets;
  bool direct = false;  // The index is itself one of the targets.
};

// The callee's registers start with its results, followed by its arguments.
struct Call {
  std::variant<FunctionId, Value> callee;
  std::vector<Row> results;
  std::vector<Row> arguments;
};

struct Return {};  // From a kernel, the same as Exit.

struct Exit {
  std::optional<Row> condition;  // Lanes where it is false go on.
};

struct Trap {};

// Ends the run if it is reached.
struct Unsupported {
  std::string reason;
};

using Op = std::variant<Compute, ReadSpecial, VariableAddress, FunctionAddress, FrameAddress,
                        GrowFrame, InSpace, Load, Store, Atomic, Fence, StartCopy, CommitCopies,
                        AwaitCopies, MemoryBarrier, Service, Collective, Barrier, Yield, Jump,
                        JumpTable, Call, Return, Exit, Trap, Unsupported>;

}  // namespace margay::ir
