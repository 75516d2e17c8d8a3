#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ir/builder.h"
#include "sass/statement.h"

namespace margay::sass {

// State that instructions pass to one another without naming it.
enum class Hidden : u8 { BarrierResult, Members, ReturnLow, ReturnHigh };

// Gives each register a row.
//
// A uniform register is a row like any other, so each lane sees what was written while it was
// active. That is what the compiler relies on, and it holds however divergent paths are scheduled.
class Registers {
 public:
  static constexpr u32 kPredicates = 7;

  // `general` is how many R registers there are. With `shared`, every register gets its row now,
  // so that all the functions of a module agree; otherwise only those that are used get one.
  Registers(ir::Builder& builder, u32 arch, u32 general, bool shared);

  // The register `after` places on from the named one. RZ and PT are constants.
  ir::Row row(RegisterName name, u32 after = 0);
  ir::Row row(Hidden which) { return allocate(hidden_[static_cast<size_t>(which)]); }

  // Fills in Body::registers.
  void publish();

 private:
  ir::Row allocate(std::optional<ir::Row>& slot);

  ir::Builder& builder_;
  std::array<std::vector<std::optional<ir::Row>>, 4> files_;  // By File.
  std::array<std::optional<ir::Row>, 4> hidden_;
};

}  // namespace margay::sass
