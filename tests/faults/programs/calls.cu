// nvcc: -arch=sm_90 -g
// Usage: calls CASE. A line that a report must name ends in its @label.
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void nothing() {}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  char host[200] = {}, *p;
  cudaMalloc(&p, 100);  // @malloc

  if (strstr(argv[1], "launch")) {
    for (int i = 0; i < 3; ++i) nothing<<<1, 2048>>>();  // @launch
    if (is("launch_hidden")) cudaSetDevice(5);
    if (is("launch_read") || is("launch_hidden")) cudaGetLastError();
    if (is("launch_then_crash")) abort();
  }
  if (is("returned")) cudaLaunchKernel(nothing, 1, 2048, nullptr);   // @returned
  if (is("free_inside")) cudaFree(p + 8);                            // @free_inside
  if (is("free_host")) cudaFree(host);                               // @free_host
  if (is("free_wrongly")) cudaFreeHost(p);                           // @free_wrongly
  if (is("copy_past")) cudaMemcpy(p, host, 101, cudaMemcpyDefault);  // @copy_past
  if (is("fill_past")) cudaMemset2D(p, 40, 0, 40, 3);                // @fill_past
  if (is("dereference")) *static_cast<volatile char*>(p + 4) = 1;    // @dereference
  if (is("leak")) {
    for (int i = 0; i < 3; ++i) cudaMalloc(&p, 100);  // @leak
  }

  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  if (is("graph_freed")) {
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(p, 0, 100, cudaStreamPerThread);  // @graph_freed
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&runnable, graph);
  }

  cudaFree(p);                                                      // @free
  if (is("free_twice")) cudaFree(p);                                // @free_twice
  if (is("copy_freed")) cudaMemcpy(host, p, 4, cudaMemcpyDefault);  // @copy_freed
  if (is("graph_freed")) cudaGraphLaunch(runnable, cudaStreamPerThread);
  cudaDeviceSynchronize();
}
