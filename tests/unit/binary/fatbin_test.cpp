#include "binary/fatbin.h"

#include <gmock/gmock.h>
#include <lz4.h>
#include <rapidcheck/gtest.h>
#include <zstd.h>

#include <cstring>

#include "support/error.h"

namespace margay::binary {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr u64 kPlain = 0;
constexpr u64 kLz4 = 0x2000;
constexpr u64 kZstd = 0x8000;
constexpr size_t kEntry = 16;
constexpr size_t kPayload = kEntry + 64;
constexpr std::string_view kText = ".version 8.0\n.target sm_90\n.address_size 64\n";

template <class T>
void put(std::vector<u8>& bytes, size_t offset, T value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

std::string compressed(u64 flags) {
  std::string output(256, '\0');
  if (flags == kPlain) return std::string(kText);
  output.resize(flags == kLz4 ? LZ4_compress_default(kText.data(), output.data(), kText.size(), 256)
                              : ZSTD_compress(output.data(), 256, kText.data(), kText.size(), 1));
  return output;
}

// One PTX entry for compute_90.
std::vector<u8> make_fatbin(u64 flags) {
  const std::string payload = compressed(flags);
  std::vector<u8> bytes(align_up(kPayload + payload.size(), 8));
  put<u32>(bytes, 0, 0xBA55ED50);
  put<u16>(bytes, 6, kEntry);
  put<u64>(bytes, 8, bytes.size() - kEntry);
  put<u16>(bytes, kEntry, 1);
  put<u32>(bytes, kEntry + 4, kPayload - kEntry);
  put<u64>(bytes, kEntry + 8, bytes.size() - kPayload);
  put<u32>(bytes, kEntry + 16, payload.size());
  put<u32>(bytes, kEntry + 28, 90);
  put<u64>(bytes, kEntry + 40, flags);
  put<u64>(bytes, kEntry + 56, kText.size());
  std::ranges::copy(payload, &bytes[kPayload]);
  return bytes;
}

TEST(Fatbin, ReadsEachKindOfCompression) {
  for (const u64 flags : {kPlain, kLz4, kZstd}) {
    const std::vector<u8> bytes = make_fatbin(flags);
    const auto entries = list_fatbin(bytes);
    ASSERT_EQ(entries.size(), 1);
    EXPECT_EQ(entries[0].sm, 90);
    EXPECT_EQ(entries[0].ptx(), kText);
  }
}

TEST(Fatbin, DamagedDataIsFoundOnlyWhenRead) {
  std::vector<u8> bytes = make_fatbin(kZstd);
  bytes[kPayload] ^= 1;
  const auto entries = list_fatbin(bytes);
  EXPECT_THAT([&] { entries.at(0).ptx(); }, ThrowsMessage<Error>(HasSubstr("offset 0x10")));
}

TEST(Fatbin, HugeEntryIsRefusedBeforeItIsAllocated) {
  std::vector<u8> bytes = make_fatbin(kLz4);
  put<u64>(bytes, kEntry + 56, u64{1} << 50);
  EXPECT_THAT([&] { list_fatbin(bytes).at(0).ptx(); }, ThrowsMessage<Error>(HasSubstr("limit")));
}

TEST(Fatbin, EveryTruncationIsAnError) {
  const std::vector<u8> bytes = make_fatbin(kPlain);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(list_fatbin(Bytes(bytes).first(size)), Error) << size;
  }
}

RC_GTEST_PROP(Fatbin, DamageNeverLeadsOutsideIt, (u8 value)) {
  std::vector<u8> bytes = make_fatbin(*rc::gen::element(kPlain, kLz4, kZstd));
  bytes[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, kPayload))] = value;
  try {
    for (const FatbinEntry& entry : list_fatbin(bytes)) {
      RC_ASSERT(entry.stored.data() + entry.stored.size() <= bytes.data() + bytes.size());
    }
  } catch (const Error& error) {
    RC_ASSERT(std::string_view(error.what()).starts_with("malformed fatbin at offset"));
  }
}

}  // namespace
}  // namespace margay::binary
