#include "binary/elf.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/error.h"
#include "support/mapped_file.h"

namespace margay::binary {
namespace {

Bytes own_file() {
  static const MappedFile file = MappedFile::open("/proc/self/exe");
  return file.bytes();
}

TEST(Elf, ReadsThisProgram) {
  const ElfFile file(own_file());
  const Elf64_Sym* main = file.symbols().find("main");
  ASSERT_NE(main, nullptr);
  EXPECT_EQ(file.name(file.sections()[main->st_shndx]), ".text");
  EXPECT_TRUE(file.needs_library("libc.so.6"));
  EXPECT_FALSE(file.needs_library("libc.so"));
  EXPECT_EQ(file.section(".absent"), nullptr);
}

TEST(Elf, TruncatedFileIsAnError) {
  for (const size_t size : {size_t{0}, size_t{63}, size_t{64}, own_file().size() - 1}) {
    EXPECT_THROW(ElfFile(own_file().first(size)), Error) << size;
  }
}

RC_GTEST_PROP(Elf, DamagedSectionTableNeverLeadsOutsideTheFile, (u8 value)) {
  std::vector<u8> image(own_file().begin(), own_file().end());
  const size_t table = ElfFile(image).header().e_shoff;
  image[*rc::gen::resize(100, rc::gen::inRange(table, image.size()))] = value;
  const auto file = ElfFile::try_open(image);
  RC_SUCCEED_IF(!file);
  for (const Elf64_Shdr& section : file->sections()) {
    const Bytes contents = file->contents(section);
    RC_ASSERT(contents.empty() || contents.data() + contents.size() <= image.data() + image.size());
  }
}

}  // namespace
}  // namespace margay::binary
