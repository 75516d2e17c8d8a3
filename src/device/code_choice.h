#pragma once

#include <memory>
#include <span>
#include <string>

#include "binary/fatbin.h"
#include "ir/module.h"
#include "support/options.h"

// Which device is presented, and which of a fatbin's entries runs on it. Needs no Device, so a
// front end can make the same choice from a file on disk.
namespace margay::device {

u32 choose_arch(const Options& options, std::span<const binary::RegisteredFatbin> fatbins);

// Null if the fatbin has no code for that device, which hardware would refuse too. Throws Error if
// it has some that margay cannot run. `host_object` is the file that holds it, for messages.
std::shared_ptr<const ir::Module> load_module(const binary::RegisteredFatbin& fatbin,
                                              const Options& options, u32 arch,
                                              const std::string& host_object);

}  // namespace margay::device
