// Streams are asynchronous and ordered as documented; events, host functions and graphs.
#include <thread>

#include "show.h"

__global__ void await(volatile int* flag) {
  while (!*flag) {
  }
}
__global__ void await_busily(volatile int* flag, volatile unsigned* spins) {
  while (!*flag) *spins = *spins + 1;
}
__global__ void set(volatile int* flag, int value) { *flag = value; }
__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void greet(int number) { printf("kernel %d\n", number); }

volatile int* flag;
int* digits;
cudaStream_t blocking, other, detached;

void ordering() {
  cudaEvent_t event;
  cudaEventCreate(&event);
  *flag = *digits = 0;
  await<<<1, 1, 0, blocking>>>(flag);
  append<<<1, 1, 0, blocking>>>(digits, 2);
  cudaEventRecord(event, blocking);
  SHOW(cudaStreamQuery(cudaStreamLegacy));
  append<<<1, 1, 0, cudaStreamLegacy>>>(digits, 3);
  SHOW(cudaStreamQuery(other));
  append<<<1, 1, 0, other>>>(digits, 4);
  append<<<1, 1, 0, detached>>>(digits, 1);
  SHOW(cudaStreamSynchronize(detached));
  SHOW(cudaStreamQuery(blocking));
  SHOW(cudaStreamQuery(other));
  cudaEventQuery(event);
  SHOW(cudaGetLastError());
  float milliseconds;
  SHOW(cudaEventElapsedTime(&milliseconds, event, event));
  VALUE(*digits);
  *flag = 1;
  SHOW(cudaStreamSynchronize(other));
  VALUE(*digits);
  SHOW(cudaEventQuery(event));
}

void waiting_for_others() {
  *flag = 0;
  await<<<2, 64, 0, blocking>>>(flag);
  set<<<1, 1, 0, other>>>(flag, 1);
  SHOW(cudaDeviceSynchronize());

  *flag = 0;
  await_busily<<<1, 1, 0, blocking>>>(flag, reinterpret_cast<unsigned*>(digits));
  set<<<1, 1, 0, other>>>(flag, 1);
  SHOW(cudaDeviceSynchronize());

  *flag = 0;
  await<<<1, 1, 0, cudaStreamPerThread>>>(flag);
  std::thread([] {
    set<<<1, 1, 0, cudaStreamPerThread>>>(flag, 1);
    cudaStreamSynchronize(cudaStreamPerThread);
  }).join();
  SHOW(cudaStreamSynchronize(cudaStreamPerThread));

  *flag = 0;
  await<<<1, 1, 0, blocking>>>(flag);
  std::thread late([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    *flag = 1;
  });
  SHOW(cudaDeviceSynchronize());
  late.join();
}

void host_functions() {
  greet<<<1, 1, 0, blocking>>>(1);
  cudaLaunchHostFunc(blocking, [](void*) { puts("host function"); }, nullptr);
  const auto callback = [](cudaStream_t stream, cudaError_t status, void*) {
    printf("callback: %d %d\n", stream == blocking, status);
    void* p;
    SHOW(cudaMalloc(&p, 4));
  };
  cudaStreamAddCallback(blocking, callback, nullptr, 0);
  greet<<<1, 1, 0, blocking>>>(2);
  SHOW(cudaStreamSynchronize(blocking));
  SHOW(cudaStreamAddCallback(blocking, callback, nullptr, 1));
  SHOW(cudaLaunchHostFunc(blocking, nullptr, nullptr));
}

void handles() {
  cudaStream_t stream;
  cudaEvent_t timed, later, untimed;
  int priority;
  unsigned flags;
  float milliseconds = -1;
  SHOW(cudaStreamCreateWithFlags(&stream, 7));
  SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  cudaStreamGetPriority(stream, &priority);
  VALUE(priority);
  cudaStreamGetFlags(stream, &flags);
  VALUE(flags);
  *digits = 0;
  append<<<1, 1, 0, stream>>>(digits, 7);
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaDeviceSynchronize());
  VALUE(*digits);
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaEventCreateWithFlags(&timed, 0x100));
  cudaEventCreate(&timed);
  cudaEventCreate(&later);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(timed));
  SHOW(cudaEventSynchronize(timed));
  SHOW(cudaStreamWaitEvent(blocking, timed));
  SHOW(cudaEventElapsedTime(&milliseconds, timed, later));
  cudaEventRecord(timed);
  cudaEventRecord(untimed);
  append<<<1, 1>>>(digits, 7);
  cudaEventRecord(later);
  SHOW(cudaEventSynchronize(later));
  SHOW(cudaEventElapsedTime(&milliseconds, timed, untimed));
  SHOW(cudaEventElapsedTime(&milliseconds, timed, later));
  VALUE(milliseconds > 0);
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventDestroy(nullptr));
}

void graphs() {
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaEvent_t fork, join;
  cudaStreamCaptureStatus status;
  size_t nodes;
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(blocking, &graph));
  SHOW(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, blocking>>>(digits, 1);
  cudaEventRecord(fork, blocking);
  cudaStreamWaitEvent(other, fork);
  SHOW(cudaStreamIsCapturing(other, &status));
  VALUE(status);
  append<<<1, 1, 0, other>>>(digits, 2);
  cudaMemsetAsync(const_cast<int*>(flag), 1, 4, other);
  cudaEventRecord(join, other);
  cudaStreamWaitEvent(blocking, join);
  cudaLaunchHostFunc(blocking, [](void*) { *digits = *digits * 10 + 3; }, nullptr);
  *digits = 0;
  SHOW(cudaStreamEndCapture(blocking, &graph));
  SHOW(cudaGraphGetNodes(graph, nullptr, &nodes));
  VALUE(nodes);
  SHOW(cudaGraphInstantiate(&runnable, graph));
  SHOW(cudaGraphDestroy(graph));
  SHOW(cudaGraphLaunch(runnable, other));
  SHOW(cudaGraphLaunch(runnable, detached));
  SHOW(cudaGraphExecDestroy(runnable));
  SHOW(cudaDeviceSynchronize());
  VALUE(*digits);
  VALUE(*flag);

  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamSynchronize(blocking));
  LAUNCH(append<<<1, 1, 0, blocking>>>(digits, 1));
  SHOW(cudaStreamEndCapture(blocking, &graph));
  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  LAUNCH(append<<<1, 1, 0, cudaStreamLegacy>>>(digits, 1));
  SHOW(cudaStreamEndCapture(blocking, &graph));
  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaStreamEndCapture(blocking, &graph));
  void* p;
  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  SHOW(cudaMalloc(&p, 4));
  SHOW(cudaStreamEndCapture(blocking, &graph));
  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeRelaxed);
  SHOW(cudaMalloc(&p, 4));
  cudaEventRecord(fork, blocking);
  cudaStreamWaitEvent(other, fork);
  append<<<1, 1, 0, other>>>(digits, 2);
  SHOW(cudaStreamEndCapture(blocking, &graph));
}

int main() {
  cudaMallocHost(&digits, 8);
  flag = digits + 1;
  cudaStreamCreate(&blocking);
  cudaStreamCreate(&other);
  cudaStreamCreateWithFlags(&detached, cudaStreamNonBlocking);

  // Hardware loads a kernel on first use, and for that may wait for those that are running.
  cudaFuncAttributes unused;
  for (void* kernel : {(void*)await, (void*)await_busily, (void*)set, (void*)append}) {
    cudaFuncGetAttributes(&unused, kernel);
  }
  ordering();
  waiting_for_others();
  host_functions();
  handles();
  graphs();
}
