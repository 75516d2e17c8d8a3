#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <string>

#include "machine/grid.h"
#include "ptx/module.h"

namespace margay::machine {

// Runs a kernel body over one buffer of words. On entry %buffer points to it, %t is the thread's
// index in its block, %g its index in the grid and %mine the address of word %g.
class Rig {
 public:
  explicit Rig(const std::string& body, u32 words = 4096, const std::string& functions = "")
      : program_(ptx::read_module(".version 8.0\n.target sm_90\n.address_size 64\n" + functions +
                                      kPrologue + body + "\nret;\n}\n",
                                  "test"),
                 machine.memory),
        buffer_(*machine.memory.allocate(Allocation::Kind::Device, words * sizeof(u32))) {}

  Grid& launch(u32 blocks, u32 threads, bool exact_bounds = true) {
    Launch launch{.kernel = &program_.kernel(program_.find_function("test").value()),
                  .grid = {blocks, 1, 1},
                  .block = {threads, 1, 1},
                  .parameters = std::vector<std::byte>(sizeof(u64)),
                  .blocks_per_sm = 2,
                  .exact_bounds = exact_bounds};
    std::memcpy(launch.parameters.data(), &buffer_.address, sizeof(u64));
    return *(grid_ = std::make_unique<Grid>(machine, std::move(launch)));
  }

  const Allocation& buffer() const { return buffer_; }
  std::span<u32> words() const {
    return {reinterpret_cast<u32*>(buffer_.bytes), buffer_.size / sizeof(u32)};
  }
  std::vector<u32> words(u32 count) const { return {words().begin(), words().begin() + count}; }

  Machine machine;

 private:
  static constexpr const char* kPrologue = R"(
    .entry test(.param .u64 argument) {
      .reg .pred %p, %q;
      .reg .b32 %t, %g, %r<40>;
      .reg .b64 %buffer, %mine, %a<8>;
      ld.param.u64 %buffer, [argument];
      mov.u32 %t, %tid.x;
      mov.u32 %r0, %ctaid.x;
      mov.u32 %r1, %ntid.x;
      mad.lo.u32 %g, %r0, %r1, %t;
      mad.wide.u32 %mine, %g, 4, %buffer;
  )";

  Program program_;
  const Allocation& buffer_;
  std::unique_ptr<Grid> grid_;
};

}  // namespace margay::machine
