#include "device/kernel_call.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace margay::device {
namespace {

using machine::kWarpSize;
using report::to_text;

constexpr u32 kSharedGranule = 128;

// Each quarter of an SM has its own registers, and hands them out 256 at a time.
u32 warps_by_registers(const Function& function) {
  const u64 per_warp = align_up(std::max(1U, registers_per_thread(function)) * kWarpSize, 256);
  return Description::kRegistersPerSm / 4 / per_warp * 4;
}

void check_dimensions(const Function& function, std::string_view what, Dim3 size, Dim3 most) {
  // A zero wraps round, and so is out of range too.
  if (most.contains({size.x - 1, size.y - 1, size.z - 1})) return;
  throw Refusal(Status::InvalidConfiguration, "{} was given a {} of {}; the range is (1,1,1) to {}",
                function.name, what, to_text(size), to_text(most));
}

void check_block(const Function& function, Dim3 block) {
  check_dimensions(function, "block", block, Description::kMaxBlock);
  const auto check_threads = [&](Status status, u32 most, std::string_view limit) {
    if (block.volume() <= most) return;
    throw Refusal(status, "{} was given a block of {}, which is {} threads; {} {}", function.name,
                  to_text(block), block.volume(), limit, most);
  };
  const ir::Function& declared = function.kernel.function();
  check_threads(Status::InvalidConfiguration, Description::kMaxThreadsPerBlock, "the most is");
  check_threads(Status::InvalidValue, declared.max_threads.value_or(~0U),
                "its __launch_bounds__ allow");
  check_threads(Status::OutOfResources, max_threads_per_block(function), "there are registers for");
  if (declared.required_block && block != *declared.required_block) {
    throw Refusal(Status::InvalidValue, "{} was given a block of {}, but requires {}",
                  function.name, to_text(block), to_text(*declared.required_block));
  }
}

void check_shared_memory(const Function& function, u64 bytes) {
  if (bytes <= max_dynamic_shared_bytes(function)) return;
  throw Refusal(Status::InvalidValue,
                "{} was given {} bytes of dynamic shared memory; its limit is {}, which "
                "cudaFuncAttributeMaxDynamicSharedMemorySize sets",
                function.name, bytes, max_dynamic_shared_bytes(function));
}

void check_cluster(const Function& function, const LaunchShape& shape) {
  const std::optional<Dim3> cluster =
      shape.cluster ? shape.cluster : function.kernel.function().required_cluster;
  if (!cluster || cluster->volume() <= 1) return;
  if (shape.grid.x % cluster->x || shape.grid.y % cluster->y || shape.grid.z % cluster->z) {
    throw Refusal(Status::InvalidClusterSize, "{} was given a grid of {}, but has clusters of {}",
                  function.name, to_text(shape.grid), to_text(*cluster));
  }
  throw Error("{} uses thread block clusters, which are not supported", function.name);
}

std::vector<std::byte> pack(const Function& function, const void* const* arguments) {
  std::vector<std::byte> buffer(function.kernel.parameter_bytes);
  const std::vector<ir::Parameter>& parameters = function.kernel.function().parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!arguments || !arguments[i]) {
      throw Refusal(Status::InvalidValue, "{} was not given argument {}", function.name, i + 1);
    }
    std::memcpy(buffer.data() + parameters[i].offset, arguments[i], parameters[i].size);
  }
  return buffer;
}

}  // namespace

u32 registers_per_thread(const Function& function) {
  return function.kernel.function().registers.value_or(32);
}

u32 max_threads_per_block(const Function& function) {
  return std::min({Description::kMaxThreadsPerBlock, warps_by_registers(function) * kWarpSize,
                   function.kernel.function().max_threads.value_or(~0U)});
}

u32 max_dynamic_shared_bytes(const Function& function) {
  const u32 whole = Description::kSharedBytesPerBlock;
  return function.max_dynamic_shared_bytes.value_or(
      whole - std::min(whole, function.kernel.static_shared_bytes));
}

u32 occupancy(const Description& description, const Function& function, u32 threads,
              u64 dynamic_shared_bytes) {
  if (threads > Description::kMaxThreadsPerBlock ||
      dynamic_shared_bytes > max_dynamic_shared_bytes(function)) {
    return 0;
  }
  const u32 warps = (threads + kWarpSize - 1) / kWarpSize;
  const u32 shared = align_up(function.kernel.static_shared_bytes + dynamic_shared_bytes +
                                  description.reserved_shared_bytes(),
                              kSharedGranule);
  return std::min({description.blocks_per_sm, description.threads_per_sm / kWarpSize / warps,
                   warps_by_registers(function) / warps,
                   description.shared_bytes_per_sm / std::max(1U, shared)});
}

KernelCall prepare_call(Device& device, const Function& function, const LaunchShape& shape,
                        const void* const* arguments) {
  check_dimensions(function, "grid", shape.grid, Description::kMaxGrid);
  check_block(function, shape.block);
  check_shared_memory(function, shape.dynamic_shared_bytes);
  check_cluster(function, shape);

  const u32 blocks_per_sm =
      occupancy(device.description(), function, shape.block.volume(), shape.dynamic_shared_bytes);
  if (blocks_per_sm == 0) {
    throw Refusal(Status::OutOfResources, "a block of {} does not fit on an SM", function.name);
  }
  if (const u32 most = blocks_per_sm * Description::kSmCount;
      shape.cooperative && shape.grid.volume() > most) {
    throw Refusal(Status::CooperativeLaunchTooLarge,
                  "{} was given {} blocks, and the device holds {} at once", function.name,
                  shape.grid.volume(), most);
  }
  return {function.module.shared_from_this(),
          &function,
          {.kernel = &function.kernel,
           .grid = shape.grid,
           .block = shape.block,
           .dynamic_shared_bytes = static_cast<u32>(shape.dynamic_shared_bytes),
           .parameters = pack(function, arguments),
           .blocks_per_sm = blocks_per_sm,
           .exact_bounds = device.options().checks.memory && function.matches},
          shape.cooperative};
}

}  // namespace margay::device
