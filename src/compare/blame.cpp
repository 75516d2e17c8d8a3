#include "compare/blame.h"

#include <cmath>
#include <limits>

#include "checks/places.h"
#include "compare/stored_value.h"

namespace margay::compare {

void Blame::after_access(const machine::Site& site, const machine::Access& access) {
  if (access.kind == machine::AccessKind::Read) return;
  const auto [entry, is_new] = stores_.try_emplace(&*site.pc());
  Store& store = entry->second;
  if (is_new) store.type = stored_type(site.pc(), access.bytes);

  for (const u32 lane : machine::EachLane(site.lanes)) {
    if (ir::space_of(access.addresses[lane]) != ir::Space::Global) continue;
    for (u32 offset = 0; offset < access.bytes; offset += ir::size_of(store.type)) {
      look_at(site, lane, access.addresses[lane] + offset, store);
    }
  }
}

void Blame::look_at(const machine::Site& site, u32 lane, u64 address, Store& store) {
  const machine::Thread thread{site.grid, site.block, site.warp, lane};
  const u32 bytes = ir::size_of(store.type);
  u64 stored = 0;
  thread.read(ir::Space::Global, address,
              std::as_writable_bytes(std::span(&stored, 1)).first(bytes));
  if (is_float(store.type) && std::isfinite(to_double(store.type, stored))) {
    store.largest = std::max(store.largest, std::abs(to_double(store.type, stored)));
  }

  const bool in_ptx = site.pc().code->program().module().isa == ir::Isa::Ptx;
  const u64 ptx = ptx_.result(address, bytes, sass_);
  const u64 sass = sass_.result(address, bytes, ptx_);
  if (stored != (in_ptx ? ptx : sass)) return;  // A later store has the last word.
  size_t explained = 0;
  for (u32 i = 0; i < bytes; ++i) explained += unexplained_.erase(address + i);
  if (explained == 0 || (store.type == ir::Type::U64 && twin_.is_own_address(ptx))) return;

  const auto describe = [&] {
    report::Finding finding = checks::finding_at(
        report::Kind::Mismatch,
        fmt::format("PTX leaves {} and SASS {}, after a store in the {}", to_text(store.type, ptx),
                    to_text(store.type, sass), in_ptx ? "PTX" : "SASS"),
        thread, launch_);
    finding.address = address;
    checks::explain_address(finding, site.grid.machine().memory, address, bytes);
    finding.notes.push_back(checks::launch_note(launch_));
    return finding;
  };
  if (!first_) first_ = describe();

  double distance = std::numeric_limits<double>::infinity();
  if (is_float(store.type)) {
    const double a = to_double(store.type, ptx);
    const double b = to_double(store.type, sass);
    if (std::isnan(a) && std::isnan(b)) return;
    if (std::isfinite(a - b)) distance = std::abs(a - b);
    if (std::isfinite(a) && distance <= rounding_allowance(store.type, std::abs(a))) return;
  }
  if (store.candidates.empty() || distance > store.candidates.back().distance) {
    store.candidates.push_back({distance, order_++, describe()});
  }
}

std::optional<report::Finding> Blame::worst() const {
  const Candidate* real = nullptr;
  for (const auto& [instruction, store] : stores_) {
    const double allowed =
        is_float(store.type) ? cancellation_allowance(store.type, store.largest) : 0;
    for (const Candidate& candidate : store.candidates) {
      if (candidate.distance > allowed && (!real || candidate.order < real->order))
        real = &candidate;
    }
  }
  if (real) return real->finding;

  std::optional<report::Finding> rounding = first_;
  if (rounding) {
    rounding->severity = report::Severity::Warning;
    rounding->message = "only rounding differs: " + rounding->message;
  }
  return rounding;
}

}  // namespace margay::compare
