#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <vector>

namespace margay::numerics::h100 {

using NextJob = std::function<std::optional<std::size_t>()>;

// Runs a worker on every core. Between them they draw each job number below `jobs` once.
inline void share_out(std::size_t jobs, const std::function<void(const NextJob&)>& worker) {
  std::atomic<std::size_t> drawn = 0;
  const NextJob next = [&] {
    const std::size_t job = drawn++;
    return job < jobs ? std::optional(job) : std::nullopt;
  };
  std::vector<std::future<void>> workers(std::max(std::thread::hardware_concurrency(), 1U));
  for (auto& each : workers) each = std::async(std::launch::async, worker, std::cref(next));
  for (auto& each : workers) each.get();
}

}  // namespace margay::numerics::h100
