#include "device/description.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace margay::device {
namespace {

constexpr u32 kKiB = 1024;

constexpr auto kDescriptions = std::to_array<Description>({
    {50, 2048, 32, 64 * kKiB, 48 * kKiB},
    {52, 2048, 32, 96 * kKiB, 48 * kKiB},
    {60, 2048, 32, 64 * kKiB, 48 * kKiB},
    {61, 2048, 32, 96 * kKiB, 48 * kKiB},
    {70, 2048, 32, 96 * kKiB, 96 * kKiB},
    {75, 1024, 16, 64 * kKiB, 64 * kKiB},
    {80, 2048, 32, 164 * kKiB, 163 * kKiB},
    {86, 1536, 16, 100 * kKiB, 99 * kKiB},
    {87, 1536, 16, 164 * kKiB, 163 * kKiB},
    {89, 1536, 24, 100 * kKiB, 99 * kKiB},
    {90, 2048, 32, 228 * kKiB, 227 * kKiB},
    {100, 2048, 32, 228 * kKiB, 227 * kKiB},
    {103, 2048, 32, 228 * kKiB, 227 * kKiB},
    {110, 1536, 24, 228 * kKiB, 227 * kKiB},
    {120, 1536, 24, 100 * kKiB, 99 * kKiB},
    {121, 1536, 24, 100 * kKiB, 99 * kKiB},
});

}  // namespace

std::string Description::name() const {
  return arch == 90 ? "NVIDIA H100 80GB HBM3" : fmt::format("margay sm_{}", arch);
}

const Description& describe(u32 arch) {
  const auto* found = std::ranges::find(kDescriptions, arch, &Description::arch);
  if (found != kDescriptions.end()) return *found;

  std::string known;
  for (const Description& description : kDescriptions) {
    known += fmt::format(" sm_{}", description.arch);
  }
  throw Error("cannot present an sm_{} device; give --arch one of{}", arch, known);
}

}  // namespace margay::device
