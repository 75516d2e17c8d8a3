#pragma once

#include "support/options.h"

namespace margay::cli {

// The command's default options, as changed by a configure.ocelot in the working directory.
// Says once which of its keys are ignored, and throws if it is malformed.
Options configured_options(Command command);

}  // namespace margay::cli
