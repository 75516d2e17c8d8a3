#include "machine/workers.h"

#include <pthread.h>

#include <cfenv>
#include <chrono>
#include <csignal>

namespace margay::machine {

namespace {

// Launches tend to follow each other closely, and waking a thread takes longer than many do.
void await_change(const std::atomic<u32>& word, u32 from) {
  const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (word == from && std::chrono::steady_clock::now() < patience) std::this_thread::yield();
  word.wait(from);
}

}  // namespace

Workers::~Workers() {
  job_ = nullptr;
  ++round_;
  round_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::run(u32 count, const std::function<void(u32)>& job) {
  if (count == 1) return job(0);
  while (threads_.size() + 1 < count) {
    threads_.emplace_back(&Workers::serve, this, threads_.size() + 1, round_.load());
  }
  job_ = &job;
  count_ = count;
  busy_ = threads_.size();
  ++round_;
  round_.notify_all();
  job(0);
  for (u32 busy = busy_; busy != 0; busy = busy_) await_change(busy_, busy);
}

void Workers::serve(u32 index, u32 round) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  pthread_setname_np(pthread_self(), "margay-worker");
  std::fesetenv(FE_DFL_ENV);

  for (;; ++round) {
    await_change(round_, round);
    if (job_ == nullptr) return;
    if (index < count_) (*job_)(index);
    if (--busy_ == 0) busy_.notify_one();
  }
}

}  // namespace margay::machine
