#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

#include "support/integers.h"

namespace margay::device {

// The outcomes that the model itself gives, numbered as the runtime and driver APIs number them.
enum class Status : u32 {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  Unloading = 4,
  InvalidConfiguration = 9,
  InvalidPitch = 12,
  InvalidSymbol = 13,
  InvalidDirection = 21,
  InvalidFunction = 98,
  InvalidDevice = 101,
  NoCodeForDevice = 209,
  UnsupportedLimit = 215,
  PeerAccessUnsupported = 217,
  InvalidHandle = 400,
  IllegalState = 401,
  NotReady = 600,
  IllegalAddress = 700,
  OutOfResources = 701,
  PeerAccessNotEnabled = 705,
  Assert = 710,
  AlreadyRegistered = 712,
  NotRegistered = 713,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  LaunchFailed = 719,
  CooperativeLaunchTooLarge = 720,
  NotPermitted = 800,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureMerge = 902,
  CaptureUnmatched = 903,
  CaptureUnjoined = 904,
  CaptureIsolation = 905,
  CaptureImplicit = 906,
  CapturedEvent = 907,
  CaptureWrongThread = 908,
  InvalidClusterSize = 912,
};

// Memory that a call was asked to use and could not.
struct BadRange {
  enum class Use : u8 { Read, Write, Free };
  Use use;
  u64 address;
  u64 bytes = 0;
};

// Thrown when the device refuses a call, as hardware would. The API layers return its status.
struct Refusal {
  template <class... Args>
  Refusal(Status status, fmt::format_string<Args...> format, Args&&... args)
      : status(status), reason(fmt::format(format, std::forward<Args>(args)...)) {}

  Refusal about(BadRange bad) && {
    range = bad;
    return std::move(*this);
  }

  Status status;
  std::string reason;  // Empty if it only repeats what the user has been told, such as a fault.
  std::optional<BadRange> range;
};

}  // namespace margay::device
