#pragma once

#include "device/device.h"

// Copies and fills. Both ends of a copy may be anywhere: an address says where it is.
namespace margay::device {

// The ends that the program says are on the device. Hardware checks only those.
struct Direction {
  bool to_device = false;
  bool from_device = false;
};

// A synchronous transfer need not have ended on return, nor may every asynchronous one run on.
// These wait exactly where CUDA says that it does, and throw Refusal for a bad range.
enum class Timing : u8 { Synchronous, Asynchronous };

void submit_copy(Device& device, Stream& stream, Copy copy, Direction direction, Timing timing,
                 const Caller& caller);
void submit_fill(Device& device, Stream& stream, const Fill& fill, Timing timing,
                 const Caller& caller);

// For the engine. They throw Refusal if the memory has been freed in the meantime.
void perform(const Copy& copy, const machine::Memory& memory);
void perform(const Fill& fill, const machine::Memory& memory);

}  // namespace margay::device
