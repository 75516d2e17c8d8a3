// Stream capture, and running the graphs that it makes.

#include "api/runtime/call.h"

using namespace margay;
using namespace margay::api::runtime;

namespace {

device::CaptureMode mode_of(cudaStreamCaptureMode mode) {
  require(mode <= cudaStreamCaptureModeRelaxed, "there is no such capture mode");
  return static_cast<device::CaptureMode>(mode);
}

// The flags concern memory nodes, priorities and launches from the device, and a graph has none.
void instantiate(Call& call, cudaGraphExec_t* handle, cudaGraph_t graph) {
  auto instance = std::make_shared<GraphInstance>();
  instance->graph = *call.runtime.graphs.at(graph);
  required(handle) = call.runtime.instances.add(std::move(instance));
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return serve([&](Call& call) {
    call.device.streams().begin_capture(*call.stream(stream), mode_of(mode));
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return serve([&](Call& call) {
    required(graph) = nullptr;
    *graph = call.runtime.graphs.add(
        std::make_shared<device::Graph>(call.device.streams().end_capture(*call.stream(stream))));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve([&](Call& call) {
    const auto capture = call.device.streams().capture_of(*call.stream(stream));
    required(status) = !capture           ? cudaStreamCaptureStatusNone
                       : capture->spoiled ? cudaStreamCaptureStatusInvalidated
                                          : cudaStreamCaptureStatusActive;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return answer([&](Call&) {
    const device::CaptureMode before =
        device::Streams::exchange_thread_mode(mode_of(required(mode)));
    *mode = static_cast<cudaStreamCaptureMode>(before);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t* nodes, size_t* count) {
  return serve([&](Call& call) {
    const auto graph = call.runtime.graphs.at(handle);
    const size_t room = nodes ? required(count) : 0;
    for (size_t i = 0; i < room; ++i) {
      nodes[i] =
          i < graph->nodes.size() ? reinterpret_cast<cudaGraphNode_t>(&graph->nodes[i]) : nullptr;
    }
    required(count) = nodes ? std::min(room, graph->nodes.size()) : graph->nodes.size();
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return serve([&](Call& call) { instantiate(call, instance, graph); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return serve([&](Call& call) { instantiate(call, instance, graph); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t stream) {
  return serve([&](Call& call) {
    call.runtime.instances.at(instance);
    call.stream(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream) {
  return serve([&](Call& call) {
    const auto instance = call.runtime.instances.at(handle);
    const std::scoped_lock lock(instance->mutex);
    instance->latest_launch = call.device.streams().launch(instance->graph, *call.stream(stream),
                                                           instance->latest_launch);
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return serve([&](Call& call) { call.runtime.graphs.remove(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return serve([&](Call& call) { call.runtime.instances.remove(instance); });
}
