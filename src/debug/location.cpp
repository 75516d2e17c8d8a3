#include "debug/location.h"

#include <algorithm>
#include <map>
#include <set>

#include "debug/inspect.h"
#include "ir/flow.h"
#include "machine/program.h"
#include "support/demangle.h"

namespace margay::debug {
namespace {

// ---- Names ----

// Drops a trailing group in brackets, such as parameters or template arguments.
std::string_view without_group(std::string_view name, char open, char close) {
  if (!name.ends_with(close)) return name;
  int depth = 0;
  for (size_t i = name.size(); i-- > 0;) {
    if (name[i] == close) ++depth;
    if (name[i] == open && --depth == 0) return name.substr(0, i);
  }
  return name;
}

// Whether `whole` is `tail`, or ends with one of the separators and then `tail`.
bool has_tail(std::string_view whole, std::string_view tail, std::string_view separators) {
  if (!whole.ends_with(tail)) return false;
  whole.remove_suffix(tail.size());
  return whole.empty() || separators.find(whole.back()) != std::string_view::npos;
}

// ---- First arrivals ----

// The instructions of one copy of a line or of an inlined function, in order.
using Copy = std::vector<u32>;

// Under -G an inlined line does not say which call it belongs to. It gives itself away by lying
// outside the function, which runs from the line of its first instruction to that of its return.
bool is_inlined_unmarked(const machine::Code& code, const ir::SourceLocation& at) {
  if (!code.program().module().debug || at.inlined_at) return false;
  const ir::SourceLocation* first = source_of({&code, 0});
  const ir::SourceLocation* last = nullptr;
  for (u32 i = code.body().instructions.size(); !last && i-- > 0;) {
    const ir::Instruction& instruction = code.body().instructions[i];
    if (!ir::falls_through(instruction) && ir::jump_targets(instruction).empty())
      last = source_of({&code, i});
  }
  return first && last && (at.file != first->file || at.line < first->line || at.line > last->line);
}

// Groups the instructions that have a matching source frame by the calls that inlined that frame.
template <class Matches>
std::vector<Copy> copies_of(const machine::Code& code, Matches matches) {
  const ir::Body& body = code.body();
  if (std::ranges::none_of(body.locations, matches)) return {};

  std::map<std::vector<std::pair<u32, u32>>, Copy> by_calls;
  u32 run_start = 0;
  for (u32 instruction = 0; instruction < body.instructions.size(); ++instruction) {
    const auto chain = inlining_of({&code, instruction});
    const auto frame = std::ranges::find_if(chain, [&](const auto* at) { return matches(*at); });
    if (frame == chain.end()) {
      if (!chain.empty()) run_start = instruction + 1;
      continue;
    }
    std::vector<std::pair<u32, u32>> calls;
    if (is_inlined_unmarked(code, **frame)) calls.emplace_back(0, run_start);
    for (auto call = frame + 1; call != chain.end(); ++call) {
      calls.emplace_back((*call)->line, (*call)->column);
    }
    by_calls[calls].push_back(instruction);
  }
  std::vector<Copy> copies;
  copies.reserve(by_calls.size());
  for (auto& [calls, copy] : by_calls) copies.push_back(std::move(copy));
  return copies;
}

// Instructions [first, last], entered at the first.
struct Stretch {
  u32 first;
  u32 last;
};

// Adds the instructions of the copy that can be reached without passing another of them.
void add_first_arrivals(const ir::Body& body, const Copy& copy, Stretch stretch,
                        std::set<u32>& arrivals) {
  if (copy.front() > stretch.last || copy.back() < stretch.first) return;
  std::vector<bool> seen(body.instructions.size());
  for (std::vector<u32> pending{stretch.first}; !pending.empty();) {
    const u32 at = pending.back();
    pending.pop_back();
    if (at < stretch.first || at > stretch.last || seen[at]) continue;
    seen[at] = true;
    if (std::ranges::binary_search(copy, at)) {
      arrivals.insert(at);
    } else {
      std::ranges::copy(ir::jump_targets(body.instructions[at]), std::back_inserter(pending));
      if (ir::falls_through(body.instructions[at])) pending.push_back(at + 1);
    }
  }
}

std::vector<u32> first_arrivals(const ir::Body& body, const std::vector<Copy>& copies,
                                bool on_every_trip) {
  if (copies.empty()) return {};
  const auto size = static_cast<u32>(body.instructions.size());
  std::vector<Stretch> stretches{{0, size - 1}};
  for (u32 at = 0; on_every_trip && at < size; ++at) {
    for (const u32 next : ir::jump_targets(body.instructions[at])) {
      if (next <= at) stretches.push_back({next, at});
    }
  }
  std::set<u32> arrivals;
  for (const Copy& copy : copies) {
    for (const Stretch stretch : stretches) add_first_arrivals(body, copy, stretch, arrivals);
  }
  return {arrivals.begin(), arrivals.end()};
}

}  // namespace

bool goes_by(const std::string& symbol, std::string_view name) {
  if (symbol == name) return true;
  const std::string whole = demangle(symbol);
  const std::string_view signature = std::string_view(whole).substr(0, whole.rfind(')') + 1);
  const std::string_view specialised =
      without_group(signature.empty() ? whole : signature, '(', ')');
  const std::string_view plain = without_group(specialised, '<', '>');
  return std::ranges::any_of(std::initializer_list<std::string_view>{whole, specialised, plain},
                             [&](std::string_view form) { return has_tail(form, name, ": "); });
}

Location at_instruction(std::string function, u32 instruction) {
  return [function = std::move(function), instruction](const machine::Code& code) {
    const bool is_here =
        instruction < code.body().instructions.size() && goes_by(code.function().name, function);
    return is_here ? std::vector{instruction} : std::vector<u32>{};
  };
}

Location at_line(std::string file, u32 line) {
  return [file = std::move(file), line](const machine::Code& code) {
    const auto is_the_line = [&](const ir::SourceLocation& at) {
      return at.line == line && has_tail(at.file, file, "/");
    };
    return first_arrivals(code.body(), copies_of(code, is_the_line), true);
  };
}

Location at_function(std::string name) {
  return [name = std::move(name)](const machine::Code& code) {
    if (goes_by(code.function().name, name)) return std::vector<u32>{0};
    std::map<std::string_view, bool> known;  // Demangling is slow.
    const auto is_inlined_here = [&](const ir::SourceLocation& at) {
      if (at.inlined_function.empty()) return false;
      const auto [entry, is_new] = known.try_emplace(at.inlined_function);
      if (is_new) entry->second = goes_by(at.inlined_function, name);
      return entry->second;
    };
    return first_arrivals(code.body(), copies_of(code, is_inlined_here), false);
  };
}

}  // namespace margay::debug
