#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "binary/elf.h"
#include "gdb/shadow/source.h"

namespace margay::gdb::shadow {

// A cubin's .nv_debug_info_reg_sass: where ptxas put each of PTX's registers.
class RegisterMap {
 public:
  explicit RegisterMap(binary::Bytes section);  // Throws Error if it is malformed.

  PtxRegister find(const Outline& function, RegisterName name) const;

 private:
  // As the section has them, by function name.
  std::map<std::string_view, std::map<RegisterName, std::vector<Home>>> claims_;
};

}  // namespace margay::gdb::shadow
