#include "ptx/instructions/table.h"

#include <algorithm>
#include <unordered_map>

namespace margay::ptx {
namespace {

struct Table {
  Table(std::initializer_list<Family> families) {
    for (const Family& family : families) {
      for (const auto& [mnemonic, handler] : family) handlers.emplace(mnemonic, handler);
    }
  }

  Handler find(std::string_view mnemonic) const {
    const auto found = handlers.find(mnemonic);
    return found != handlers.end() ? found->second : nullptr;
  }

  std::unordered_map<std::string_view, Handler> handlers;
};

bool names_float(std::string_view modifier) {
  return is_float(look_up(kTypes, modifier).value_or(Type::None));
}

}  // namespace

Handler handler_of(const Statement& statement) {
  // Never destroyed, since kernels may be lowered from exit handlers.
  static const Table& floats = *new Table{float_instructions()};
  static const Table& others =
      *new Table{integer_instructions(),     bit_instructions(),  compare_instructions(),
                 convert_instructions(),     move_instructions(), memory_instructions(),
                 control_instructions(),     sync_instructions(), video_instructions(),
                 asynchronous_instructions()};

  const Handler on_floats = floats.find(statement.mnemonic);
  const Handler other = others.find(statement.mnemonic);
  if (on_floats == nullptr && other == nullptr) {
    throw NotModelled{fmt::format("the instruction {}", statement.mnemonic)};
  }
  if (on_floats == nullptr || other == nullptr) return other != nullptr ? other : on_floats;
  return std::ranges::any_of(statement.modifiers, names_float) ? on_floats : other;
}

}  // namespace margay::ptx
