#include "sass/statement.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

namespace margay::sass {
namespace {

using Kind = Operand::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Statement, HasAGuardAMnemonicAndModifiers) {
  const Statement statement = parse_statement("@!UP3 IMAD.WIDE.U32 R2, R5.reuse, 0x4, RZ");
  EXPECT_TRUE(statement.guard->inverted);
  EXPECT_EQ(statement.guard->name.file, File::UniformPredicate);
  EXPECT_EQ(statement.guard->name.index, 3);
  EXPECT_EQ(statement.mnemonic, "IMAD");
  EXPECT_THAT(statement.modifiers.left(), ElementsAre("WIDE", "U32"));
  ASSERT_EQ(statement.operands.size(), 4);
  EXPECT_THAT(statement.operands[1].modifiers.left(), IsEmpty());
  EXPECT_TRUE(statement.operands[3].name.is_fixed());
}

TEST(Statement, ASignBelongsToANumberButModifiesARegister) {
  const auto operands = parse_statement("X -0x8, -0.5, -INF , +QNAN , -|R7|.H1_H1, ~UR4").operands;
  ASSERT_EQ(operands.size(), 6);
  EXPECT_EQ(operands[0].integer, -8);
  EXPECT_FALSE(operands[0].negated);
  EXPECT_EQ(operands[1].number, -0.5);
  EXPECT_EQ(operands[2].number, -INFINITY);
  EXPECT_TRUE(std::isnan(operands[3].number));
  EXPECT_TRUE(operands[4].negated && operands[4].absolute);
  EXPECT_THAT(operands[4].modifiers.left(), ElementsAre("H1_H1"));
  EXPECT_TRUE(operands[5].inverted);
}

TEST(Statement, ReadsAddresses) {
  const auto operands =
      parse_statement("X desc[UR4][R2.64+-0x8], [R3.X4+UR5], -c[0x3] [UR6+0x10].H0_H0").operands;
  ASSERT_EQ(operands.size(), 3);
  EXPECT_EQ(operands[0].kind, Kind::Memory);
  EXPECT_EQ(operands[0].address.general.index, 2);
  EXPECT_TRUE(operands[0].address.uniform.is_fixed());
  EXPECT_EQ(operands[0].address.offset, -8);
  EXPECT_THAT(operands[1].address.modifiers.left(), ElementsAre("X4"));
  EXPECT_EQ(operands[1].address.uniform.index, 5);
  EXPECT_EQ(operands[2].kind, Kind::Constant);
  EXPECT_EQ(operands[2].integer, 3);
  EXPECT_EQ(operands[2].address.offset, 0x10);
}

TEST(Statement, AnUnknownOperandIsAName) {
  for (const Operand& operand :
       parse_statement("X SR_TID.X, PR, Rpc.LO, B3, cx[UR4][0x0], [R1+R2*2], R999").operands) {
    EXPECT_EQ(operand.kind, Kind::Name) << operand.text;
  }
}

TEST(Modifiers, ArePickedFromLeftToRight) {
  Modifiers modifiers(".F16.RZ.F32");
  const Modifiers::Choices<int> sizes{{"F32", 4}, {"F16", 2}};
  EXPECT_EQ(modifiers.pick(sizes), 2);
  EXPECT_EQ(modifiers.pick(sizes), 4);
  EXPECT_EQ(modifiers.pick(sizes), std::nullopt);
  EXPECT_THAT(modifiers.left(), ElementsAre("RZ"));
}

TEST(Statement, AnyTextParsesIntoViewsOfItself) {
  EXPECT_TRUE(rc::check([] {
    const auto text = *rc::gen::container<std::string>(
        rc::gen::elementOf(std::string("@!-~|.,+ []cRUPZT0x19desNA")));
    for (const Operand& operand : parse_statement(text).operands) {
      RC_ASSERT(text.find(operand.text) != std::string::npos);
    }
  }));
}

}  // namespace
}  // namespace margay::sass
