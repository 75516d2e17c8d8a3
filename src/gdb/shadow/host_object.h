#pragma once

#include <string>
#include <vector>

#include "gdb/shadow/address_map.h"
#include "support/options.h"

// What gdb must know of an executable or library before it runs. Host addresses here are
// link-time ones: add the object's load bias.
namespace margay::gdb::shadow {

// An ELF file of symbols, lines and variables for one module, linked at its final addresses:
// `add-symbol-file PATH` needs no more.
struct ShadowFile {
  std::string path;
  ModuleNumber module;
};

// Host code that nvcc wrote to launch a kernel, and that has the kernel's name or lines.
struct Stub {
  u64 begin;
  u64 end;
  std::string kernel;  // Mangled.
  bool is_entry;       // What the launch site calls; the others are its helpers.
};

// The empty host object that stands for a __device__ or __constant__ variable.
struct Twin {
  u64 begin;
  u64 end;
  u64 cell;  // Read eight bytes here for the address of the real one.
};

struct HostObject {
  std::vector<ShadowFile> shadows;
  std::vector<Stub> stubs;
  std::vector<Twin> twins;
  std::vector<std::string> problems;  // For the user: modules that could not be described.
};

// Picks each module's code as the device will, and writes the shadows that the cache lacks.
// Quick and empty for a file with no device code. Throws if the file is not a readable ELF file.
HostObject describe_host_object(const std::string& path, const Options& options);

}  // namespace margay::gdb::shadow
