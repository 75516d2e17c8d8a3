#pragma once

#include <optional>
#include <string>

#include "console/values.h"
#include "machine/thread.h"

namespace margay::console {

// A register as the user writes it: NAME or NAME.TYPE. A type that is wider than the register
// takes in the registers that follow it, so R2.u64 is the pair R2 and R3.
class RegisterName {
 public:
  explicit RegisterName(std::string_view text);

  // The register in that function, as wide as it was asked for.
  std::optional<ir::Register> find_in(const machine::Code& code) const;
  ir::Register require_in(const machine::Code& code) const;

  const ValueType& type_of(const ir::Register& found) const;

 private:
  std::string name_;
  const ValueType* type_ = nullptr;
  mutable size_t likely_index_ = 0;  // Conditions look their register up for every thread.
};

// The thread's innermost call of the function; null if it is in none.
const machine::Frame* call_of(const machine::Thread& thread, const machine::Code& code);

// Nothing if the thread has exited, or is in no call of the function.
std::optional<u128> register_value(const machine::Thread& thread, const machine::Code& code,
                                   const ir::Register& name);

}  // namespace margay::console
