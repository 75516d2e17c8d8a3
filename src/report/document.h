#pragma once

#include <span>
#include <string>

#include "report/finding.h"
#include "support/journal.h"

namespace margay::report {

// A finding as the journal keeps it.
std::string to_record(const Finding& finding);

// The whole report on some processes: all of their findings, and their statistics added up.
std::string to_json(std::span<const journal::Process> processes);
std::string to_sarif(std::span<const journal::Process> processes);

}  // namespace margay::report
