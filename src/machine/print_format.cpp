#include "machine/print_format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>

namespace margay::machine {
namespace {

// The device passes no more than this, and prints later conversions as they are written.
constexpr u32 kMostArguments = 32;

// Far beyond any real field, but a wild width cannot ask for gigabytes.
constexpr int kWidestField = 1 << 20;

class Formatter {
 public:
  Formatter(std::string_view format, const PrintArguments& arguments)
      : rest_(format), arguments_(arguments) {}

  Printed run() && {
    while (!rest_.empty()) {
      printed_.text += take(rest_.find('%'));
      if (!rest_.empty()) convert();
    }
    return std::move(printed_);
  }

 private:
  std::string_view take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_any_of(std::string_view set) { return take(rest_.find_first_not_of(set)); }

  u64 argument(u32 bytes) {
    ++printed_.arguments;
    return arguments_.next(bytes);
  }

  int number() {
    int value = 0;
    if (rest_.starts_with('*')) {
      take(1);
      value = static_cast<int>(argument(4));
    } else {
      const std::string_view digits = take_any_of("0123456789");
      std::from_chars(digits.data(), digits.data() + digits.size(), value);
    }
    return std::clamp(value, -kWidestField, kWidestField);
  }

  void convert() {
    const std::string_view whole = rest_;
    take(1);
    const std::string flags = "%" + std::string(take_any_of("-+ #0")) + "*.*";
    const int width = number();
    const int precision = rest_.starts_with('.') ? (take(1), number()) : -1;
    const std::string_view size = take_any_of("hlzjt");
    const std::string kind(take(1));

    const auto is = [&](std::string_view kinds) {
      return !kind.empty() && kinds.find(kind) != kinds.npos && printed_.arguments < kMostArguments;
    };
    const auto print = [&](const std::string& suffix, auto value) {
      const std::string format = flags + suffix;
      std::string text(std::snprintf(nullptr, 0, format.c_str(), width, precision, value), '\0');
      std::snprintf(text.data(), text.size() + 1, format.c_str(), width, precision, value);
      printed_.text += text;
    };

    if (kind == "%") {
      printed_.text += '%';
    } else if (is("diouxX") && !size.empty() && size[0] != 'h') {
      print("l" + kind, argument(8));
    } else if (is("diouxX")) {
      print(std::string(size.substr(0, 2)) + kind, static_cast<u32>(argument(4)));
    } else if (is("c")) {
      print(kind, static_cast<int>(argument(4)));
    } else if (is("aAeEfFgG")) {
      print(kind, std::bit_cast<double>(argument(8)));
    } else if (is("p")) {
      print(kind, std::bit_cast<void*>(argument(8)));
    } else if (is("s")) {
      const u64 address = argument(8);
      const size_t most = precision < 0 ? std::string::npos : precision;
      print(kind, (address == 0 ? "(null)" : arguments_.string_at(address, most)).c_str());
    } else {
      printed_.text += whole.substr(0, whole.size() - rest_.size());
    }
  }

  std::string_view rest_;
  const PrintArguments& arguments_;
  Printed printed_;
};

}  // namespace

Printed format_print(std::string_view format, const PrintArguments& arguments) {
  return Formatter(format, arguments).run();
}

}  // namespace margay::machine
