#pragma once

#include <sys/types.h>

#include <string>

#include "support/journal.h"

// --report. One file covers all the processes of a run, unless its name has %p in it: then there
// is one for the program and one for each other process that used the device.
namespace margay::cli {

// Throws if the report could not be written. Empties an old one, lest it be taken for this run's.
void prepare_report(const std::string& name);

void write_report(const std::string& name, pid_t program, const journal::Contents& journal);

}  // namespace margay::cli
