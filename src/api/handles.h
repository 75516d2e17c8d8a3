#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "device/status.h"

namespace margay::api {

// No handle is given twice, so one that is stale or of another type is always recognised.
inline u64 new_handle() {
  static std::atomic<u64> next = 0x4d00'0000;
  return next += 16;
}

// The objects of one type that the program holds. Safe on any thread.
template <class Handle, class Object>
class Handles {
 public:
  explicit Handles(std::string_view noun, device::Status refusal = device::Status::InvalidHandle)
      : noun_(noun), refusal_(refusal) {}

  Handle add(std::shared_ptr<Object> object) {
    const auto handle = reinterpret_cast<Handle>(new_handle());
    const std::scoped_lock lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<Object> at(Handle handle) {
    const std::scoped_lock lock(mutex_);
    return find(handle)->second;
  }

  void remove(Handle handle) {
    const std::scoped_lock lock(mutex_);
    objects_.erase(find(handle));
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    objects_.clear();
  }

 private:
  auto find(Handle handle) {
    const auto found = objects_.find(handle);
    if (found != objects_.end()) return found;
    throw device::Refusal(refusal_, "{:#x} is not {}, or is one that has been destroyed",
                          reinterpret_cast<u64>(handle), noun_);
  }

  std::string_view noun_;
  device::Status refusal_;
  std::mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

}  // namespace margay::api
