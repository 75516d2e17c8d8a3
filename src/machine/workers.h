#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "support/integers.h"

namespace margay::machine {

// Threads that join the caller in running a grid. They start on first use and block all signals.
class Workers {
 public:
  Workers() = default;
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  // Calls job(0) here and job(1) to job(count - 1) elsewhere, and waits for them all.
  void run(u32 count, const std::function<void(u32)>& job);

 private:
  void serve(u32 index, u32 round);

  std::vector<std::thread> threads_;
  const std::function<void(u32)>* job_ = nullptr;
  u32 count_ = 0;
  std::atomic<u32> round_ = 0;
  std::atomic<u32> busy_ = 0;
};

}  // namespace margay::machine
