#pragma once

#include <sys/types.h>

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "support/integers.h"

// How the processes of a run tell the launcher what happened. The journal is memory that they
// all share and that the launcher owns, so what is put there outlives any crash, and leaves no
// file behind. The launcher turns it into the report and the exit status.
namespace margay::journal {

template <class Counter>
struct BasicStats {
  Counter launches{};
  Counter ptx_launches{};
  Counter sass_launches{};
  Counter warp_instructions{};
  Counter thread_instructions{};
  Counter kernel_nanoseconds{};
};
using Stats = BasicStats<u64>;
using LiveStats = BasicStats<std::atomic<u64>>;

// For the program's processes, from any thread. With no launcher, these go unread.

// This process's counters. Ask afresh each time, since a forked child gets its own.
LiveStats& stats();

// Records a finding, in whatever form the report wants back. Returns its count, which starts at 1
// and which the caller raises as the finding recurs.
std::atomic<u64>& add_finding(std::string_view text, bool is_error);

void note_gave_up();

// For the launcher.

struct Finding {
  std::string text;
  u64 count = 1;
};

struct Process {
  pid_t pid = 0;
  Stats stats;
  std::vector<Finding> findings;
};

struct Contents {
  std::vector<Process> processes;  // Those that recorded anything, in order of their first record.
  bool found_error = false;
  bool gave_up = false;
  bool overflowed = false;  // Records were dropped. The two flags above still hold.
};

// Starts this process's journal. Returns the NAME=VALUE environment entry that leads to it.
std::string create();
Contents read();

}  // namespace margay::journal
