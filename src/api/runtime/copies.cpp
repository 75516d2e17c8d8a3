// Copies and fills, of one to three dimensions, and device variables.

#include "api/runtime/call.h"
#include "device/transfer.h"

using namespace margay;
using namespace margay::api::runtime;
using device::Region;
using device::Timing;

namespace {

// Without a stream the call is synchronous, in the default one.
using MaybeStream = std::optional<cudaStream_t>;
constexpr MaybeStream kSynchronous;

Timing timing_of(MaybeStream stream) { return stream ? Timing::Asynchronous : Timing::Synchronous; }

device::Direction direction_of(cudaMemcpyKind kind) {
  switch (kind) {
    case cudaMemcpyHostToDevice: return {.to_device = true};
    case cudaMemcpyDeviceToHost: return {.from_device = true};
    case cudaMemcpyDeviceToDevice: return {true, true};
    case cudaMemcpyHostToHost:
    case cudaMemcpyDefault: return {};
  }
  throw Refusal(Status::InvalidDirection, "{} is not a cudaMemcpyKind", static_cast<int>(kind));
}

void copy(Call& call, device::Copy copy, cudaMemcpyKind kind, MaybeStream stream) {
  submit_copy(call.device, *call.stream(stream.value_or(nullptr)), std::move(copy),
              direction_of(kind), timing_of(stream), call.caller());
}

void copy_1d(Call& call, void* to, const void* from, u64 size, cudaMemcpyKind kind,
             MaybeStream stream) {
  copy(call, {{address_of(to)}, {address_of(from)}, {size}}, kind, stream);
}

void require_pitch(u64 pitch, u64 width, Status status) {
  if (width > pitch)
    throw Refusal(status, "rows of {} bytes do not fit a pitch of {}", width, pitch);
}

void copy_2d(Call& call, Region to, Region from, device::Extent extent, cudaMemcpyKind kind,
             MaybeStream stream) {
  require_pitch(std::min(to.row_pitch, from.row_pitch), extent.width,
                extent.height > 1 ? Status::InvalidPitch : Status::InvalidValue);
  copy(call, {to, from, extent}, kind, stream);
}

Region region_of(const cudaPitchedPtr& base, cudaPos at) {
  const u64 slice_pitch = base.pitch * base.ysize;
  return {address_of(base.ptr) + at.z * slice_pitch + at.y * base.pitch + at.x, base.pitch,
          slice_pitch};
}

Region box_in(const cudaPitchedPtr& base, cudaPos at, cudaExtent extent) {
  require_pitch(base.pitch, extent.width, Status::InvalidPitch);
  if (extent.depth > 1 && extent.height > base.ysize) {
    throw Refusal(Status::InvalidPitch, "{} rows do not fit a slice of {}", extent.height,
                  base.ysize);
  }
  require_pitch(base.pitch, at.x + extent.width, Status::InvalidValue);
  return region_of(base, at);
}

void copy_3d(Call& call, const cudaMemcpy3DParms& box, MaybeStream stream) {
  require(!box.srcArray && !box.dstArray, "there is no such array");
  copy(call,
       {box_in(box.dstPtr, box.dstPos, box.extent),
        box_in(box.srcPtr, box.srcPos, box.extent),
        {box.extent.width, box.extent.height, box.extent.depth}},
       box.kind, stream);
}

void copy_peer(Call& call, void* to, int to_device, const void* from, int from_device, u64 size,
               MaybeStream stream) {
  require_device(to_device);
  require_device(from_device);
  copy_1d(call, to, from, size, cudaMemcpyDeviceToDevice, stream);
}

void fill(Call& call, Region to, device::Extent extent, int value, MaybeStream stream) {
  if (extent.height > 1) require_pitch(to.row_pitch, extent.width, Status::InvalidValue);
  submit_fill(call.device, *call.stream(stream.value_or(nullptr)),
              {to, extent, static_cast<u8>(value)}, timing_of(stream), call.caller());
}

void fill_3d(Call& call, const cudaPitchedPtr& to, int value, cudaExtent extent,
             MaybeStream stream) {
  fill(call, region_of(to, {}), {extent.width, extent.height, extent.depth}, value, stream);
}

const machine::Allocation& variable(Call& call, const void* twin) {
  const std::optional<Symbol> symbol = call.runtime.registry.variable(twin);
  if (!symbol) throw Refusal(Status::InvalidSymbol, "{} is not a device variable", twin);
  return symbol->module->variable(symbol->name);
}

// `usual` is the kind that has the variable at its own end and the host at the other.
void* within_variable(Call& call, const void* twin, u64 offset, cudaMemcpyKind kind,
                      cudaMemcpyKind usual) {
  const machine::Allocation& allocation = variable(call, twin);
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    throw Refusal(Status::InvalidDirection, "the cudaMemcpyKind has the variable on the host");
  }
  require(offset <= allocation.size, "the offset is past the end of the variable");
  return pointer_to(allocation.address + offset);
}

void copy_to_variable(Call& call, const void* twin, const void* from, u64 size, u64 offset,
                      cudaMemcpyKind kind, MaybeStream stream) {
  copy_1d(call, within_variable(call, twin, offset, kind, cudaMemcpyHostToDevice), from, size, kind,
          stream);
}

void copy_from_variable(Call& call, void* to, const void* twin, u64 size, u64 offset,
                        cudaMemcpyKind kind, MaybeStream stream) {
  copy_1d(call, to, within_variable(call, twin, offset, kind, cudaMemcpyDeviceToHost), size, kind,
          stream);
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return serve([&](Call& call) { copy_1d(call, to, from, size, kind, kSynchronous); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return serve([&](Call& call) { copy_1d(call, to, from, size, kind, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return serve([&](Call& call) {
    copy_2d(call, {address_of(to), to_pitch}, {address_of(from), from_pitch}, {width, height}, kind,
            kSynchronous);
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return serve([&](Call& call) {
    copy_2d(call, {address_of(to), to_pitch}, {address_of(from), from_pitch}, {width, height}, kind,
            stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) {
  return serve([&](Call& call) { copy_3d(call, required(box), kSynchronous); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
  return serve([&](Call& call) { copy_3d(call, required(box), stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  return serve(
      [&](Call& call) { copy_peer(call, to, to_device, from, from_device, size, kSynchronous); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  return serve(
      [&](Call& call) { copy_peer(call, to, to_device, from, from_device, size, stream); });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return serve([&](Call& call) { fill(call, {address_of(to)}, {size}, value, kSynchronous); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return serve([&](Call& call) { fill(call, {address_of(to)}, {size}, value, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return serve([&](Call& call) {
    fill(call, {address_of(to), pitch}, {width, height}, value, kSynchronous);
  });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return serve(
      [&](Call& call) { fill(call, {address_of(to), pitch}, {width, height}, value, stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return serve([&](Call& call) { fill_3d(call, to, value, extent, kSynchronous); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return serve([&](Call& call) { fill_3d(call, to, value, extent, stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* twin, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return serve(
      [&](Call& call) { copy_to_variable(call, twin, from, size, offset, kind, kSynchronous); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* twin, const void* from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&](Call& call) { copy_to_variable(call, twin, from, size, offset, kind, stream); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* twin, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return serve(
      [&](Call& call) { copy_from_variable(call, to, twin, size, offset, kind, kSynchronous); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* twin, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&](Call& call) { copy_from_variable(call, to, twin, size, offset, kind, stream); });
}

cudaError_t cudaGetSymbolAddress(void** address, const void* twin) {
  return serve([&](Call& call) { required(address) = pointer_to(variable(call, twin).address); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* twin) {
  return serve([&](Call& call) { required(size) = variable(call, twin).size; });
}
