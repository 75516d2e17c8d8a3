#pragma once

#include "ptx/instructions/context.h"

namespace margay::ptx {

using Handler = void (*)(Context&);
using Family = std::vector<Named<Handler>>;

// Each is in the file of its name.
Family integer_instructions();
Family bit_instructions();
Family float_instructions();  // These are chosen where the type is a float: add, min and so on.
Family compare_instructions();
Family convert_instructions();
Family move_instructions();
Family memory_instructions();
Family asynchronous_instructions();
Family control_instructions();
Family sync_instructions();
Family video_instructions();

// Throws NotModelled if there is none.
Handler handler_of(const Statement& statement);

}  // namespace margay::ptx
