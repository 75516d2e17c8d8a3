#include "h100/instructions.h"

#include <tuple>
#include <utility>

#include "numerics/approximate.h"

namespace margay::numerics::h100 {
namespace {

template <class T>
std::string type_name() {
  if constexpr (std::same_as<T, BFloat16>) return ".bf16";
  return (Float<T> ? ".f" : std::is_signed_v<T> ? ".s" : ".u") + std::to_string(8 * sizeof(T));
}

template <class T>
T decode(u64 bits) {
  if constexpr (Float<T>) {
    return from_bits<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
u64 encode(T value) {
  if constexpr (Float<T>) {
    return to_bits(value);
  } else {
    return static_cast<std::make_unsigned_t<T>>(value);
  }
}

struct Mode {
  Rounding rounding;
  const char* name;
};
constexpr std::array<Mode, 4> kModes{{{Rounding::NearestEven, ".rn"},
                                      {Rounding::Zero, ".rz"},
                                      {Rounding::Down, ".rm"},
                                      {Rounding::Up, ".rp"}}};

class Table {
 public:
  Table() {
    arithmetic<float>();
    arithmetic<double>();
    float_modifiers();
    small_arithmetic<Half>();
    small_arithmetic<BFloat16>();
    half_modifiers();
    conversions<double>();
    conversions<float>();
    conversions<Half>();
    conversions<BFloat16>();
    conversion_modifiers();
    limited_conversions<Half>();
    limited_conversions<BFloat16>();
    eight_bit_conversions<E4M3>(".e4m3x2");
    eight_bit_conversions<E5M2>(".e5m2x2");
    units();
    approximations();
  }

  std::vector<Instruction> rows;

 private:
  template <class... Ts, class Function>
  void row(const std::string& name, Function function) {
    const auto model = [function](const Operands& operands) {
      const u64* next = operands.data();
      return encode(std::apply(function, std::tuple<Ts...>{decode<Ts>(*next++)...}));
    };
    rows.push_back({name, kType<decltype(function(Ts{}...))>, {kType<Ts>...}, model, false});
  }

  template <class T>
  void swept(const std::string& name, T (*function)(T)) {
    row<T>(name, function);
    rows.back().swept = true;
  }

  template <class T>
  void basic_arithmetic(Mode mode) {
    const std::string suffix = mode.name + type_name<T>();
    const Rounding r = mode.rounding;
    row<T, T>("add" + suffix, [r](T a, T b) { return add(a, b, r); });
    row<T, T>("sub" + suffix, [r](T a, T b) { return sub(a, b, r); });
    row<T, T>("mul" + suffix, [r](T a, T b) { return mul(a, b, r); });
    row<T, T, T>("fma" + suffix, [r](T a, T b, T c) { return fma(a, b, c, r); });
  }

  template <class T>
  void selections() {
    const std::string type = type_name<T>();
    row<T>("neg" + type, neg<T>);
    row<T>("abs" + type, abs<T>);
    row<T, T>("min" + type, min<T>);
    row<T, T>("max" + type, max<T>);
    if constexpr (!std::same_as<T, double>) {
      row<T, T>("min.NaN" + type, min_nan<T>);
      row<T, T>("max.NaN" + type, max_nan<T>);
      row<T, T>("max.xorsign.abs" + type,
                [](T a, T b) { return xor_sign(max(clear_sign(a), clear_sign(b)), a, b); });
    }
  }

  template <class T>
  void arithmetic() {
    selections<T>();
    for (const Mode& mode : kModes) {
      const std::string suffix = mode.name + type_name<T>();
      const Rounding r = mode.rounding;
      basic_arithmetic<T>(mode);
      row<T, T>("div" + suffix, [r](T a, T b) { return div(a, b, r); });
      row<T>("sqrt" + suffix, [r](T a) { return sqrt(a, r); });
      row<T>("rcp" + suffix, [r](T a) { return rcp(a, r); });
    }
  }

  template <class T>
  void flushing_arithmetic(Mode mode) {
    const std::string suffix = mode.name + (".ftz" + type_name<T>());
    const Rounding r = mode.rounding;
    row<T, T>("add" + suffix,
              [r](T a, T b) { return flush_to_zero(add(flush_to_zero(a), flush_to_zero(b), r)); });
    row<T, T>("mul" + suffix, [r](T a, T b) { return mul_ftz(a, b, r); });
    row<T, T, T>("fma" + suffix, [r](T a, T b, T c) { return fma_ftz(a, b, c, r); });
  }

  void float_modifiers() {
    using T = float;
    for (const Mode& mode : kModes) {
      const std::string suffix = mode.name + std::string(".ftz.f32");
      const Rounding r = mode.rounding;
      flushing_arithmetic<T>(mode);
      row<T, T>("div" + suffix, [r](T a, T b) { return div_ftz(a, b, r); });
      row<T>("rcp" + suffix, [r](T a) { return div_ftz(1, a, r); });
      row<T>("sqrt" + suffix, [r](T a) { return sqrt(flush_to_zero(a), r); });
    }
    row<T, T, T>("fma.rn.sat.f32", [](T a, T b, T c) { return saturate(fma(a, b, c)); });
    row<T, T>("min.ftz.f32", [](T a, T b) { return min(flush_to_zero(a), flush_to_zero(b)); });
    row<T>("neg.ftz.f32", [](T a) { return neg(flush_to_zero(a)); });
  }

  template <class T>
  void small_arithmetic() {
    selections<T>();
    basic_arithmetic<T>(kModes[0]);
    row<T, T, T>("fma.rn.relu" + type_name<T>(), [](T a, T b, T c) { return relu(fma(a, b, c)); });
  }

  void half_modifiers() {
    flushing_arithmetic<Half>(kModes[0]);
    row<Half, Half>("add.sat.f16", [](Half a, Half b) { return saturate(add(a, b)); });
  }

  template <class T, class Integer>
  void integer_conversions(Mode mode) {
    if constexpr (!std::same_as<T, BFloat16> || sizeof(Integer) > 1) {
      const std::string opcode = std::string("cvt") + mode.name;
      const Rounding r = mode.rounding;
      row<T>(opcode + "i" + type_name<Integer>() + type_name<T>(),
             [r](T x) { return convert<Integer>(x, r); });
      row<Integer>(opcode + type_name<T>() + type_name<Integer>(),
                   [r](Integer x) { return convert<T>(x, r); });
    }
  }

  template <class To, class From>
  void float_conversions() {
    const std::string types = type_name<To>() + type_name<From>();
    if constexpr (sizeof(To) > sizeof(From)) {
      row<From>("cvt" + types, [](From x) { return convert<To>(x); });
    } else {
      for (const Mode& mode : kModes) {
        const std::string opcode = std::string("cvt") + mode.name;
        const Rounding r = mode.rounding;
        if constexpr (std::same_as<To, From>) {
          row<From>(opcode + "i" + types, [r](From x) { return round_to_integral(x, r); });
        } else {
          row<From>(opcode + types, [r](From x) { return convert<To>(x, r); });
        }
      }
    }
  }

  template <class T>
  void conversions() {
    float_conversions<double, T>();
    float_conversions<float, T>();
    float_conversions<Half, T>();
    float_conversions<BFloat16, T>();
    for (const Mode& mode : kModes) {
      std::apply([&]<class... Is>(Is...) { (integer_conversions<T, Is>(mode), ...); },
                 std::tuple<s8, u8, s16, u16, s32, u32, s64, u64>{});
    }
  }

  void conversion_modifiers() {
    for (const Mode& mode : kModes) {
      const std::string opcode = std::string("cvt") + mode.name;
      const Rounding r = mode.rounding;
      row<double>(opcode + ".ftz.f32.f64", [r](double x) { return convert_ftz<float>(x, r); });
      row<float>(opcode + ".ftz.f16.f32", [r](float x) { return convert_ftz<Half>(x, r); });
      row<float>(opcode + ".ftz.bf16.f32", [r](float x) { return convert_ftz<BFloat16>(x, r); });
      row<float>(opcode + "i.ftz.s32.f32",
                 [r](float x) { return convert<s32>(flush_to_zero(x), r); });
      row<float>(opcode + "i.ftz.f32.f32",
                 [r](float x) { return round_to_integral(flush_to_zero(x), r); });
    }
    row<float>("cvt.ftz.f64.f32", [](float x) { return convert_ftz<double>(x); });
    row<float>("cvt.ftz.f32.f32", [](float x) { return convert_ftz<float>(x); });
    row<Half>("cvt.ftz.f32.f16", [](Half x) { return convert_ftz<float>(x); });
    row<BFloat16>("cvt.ftz.f32.bf16", [](BFloat16 x) { return convert_ftz<float>(x); });
    row<double>("cvt.sat.f64.f64", saturate<double>);
    row<float>("cvt.sat.f32.f32", saturate<float>);
    row<float>("cvt.rn.sat.f16.f32", [](float x) { return saturate(convert<Half>(x)); });
    for (const Mode& mode : {kModes[0], kModes[1], Mode{Rounding::NearestAway, ".rna"}}) {
      const std::string opcode = std::string("cvt") + mode.name;
      row<float>(opcode + ".tf32.f32", [mode](float x) { return to_tf32(x, mode.rounding); });
    }
    row<float>("cvt.rna.satfinite.tf32.f32",
               [](float x) { return to_tf32(x, Rounding::NearestAway, true); });
    row<float>("cvt.rn.relu.tf32.f32",
               [](float x) { return to_tf32(relu(x), Rounding::NearestEven); });
  }

  template <class T>
  void limited_conversions() {
    for (const Mode& mode : {kModes[0], kModes[1]}) {
      const std::string opcode = std::string("cvt") + mode.name;
      const std::string types = type_name<T>() + ".f32";
      const Rounding r = mode.rounding;
      row<float>(opcode + ".relu" + types, [r](float x) { return relu(convert<T>(x, r)); });
      row<float>(opcode + ".satfinite" + types,
                 [r](float x) { return convert_satfinite<T>(x, r); });
    }
  }

  template <class T>
  void eight_bit_conversions(const std::string& pair) {
    static constexpr auto kPack = [](T high, T low) -> u16 { return high.bits << 8 | low.bits; };
    row<float, float>("cvt.rn.satfinite" + pair + ".f32", [](float a, float b) {
      return kPack(convert_satfinite<T>(a), convert_satfinite<T>(b));
    });
    row<u32>("cvt.rn.satfinite.relu" + pair + ".f16x2", [](u32 halves) {
      return kPack(relu(convert_satfinite<T>(decode<Half>(halves >> 16))),
                   relu(convert_satfinite<T>(decode<Half>(halves))));
    });
    row<u16>("cvt.rn.f16x2" + pair, [](u16 bytes) {
      return u32{convert<Half>(decode<T>(bytes >> 8)).bits} << 16 |
             convert<Half>(decode<T>(bytes)).bits;
    });
  }

  void units() {
    swept<float>("rcp.approx.ftz.f32", mufu::rcp);
    swept<float>("rsqrt.approx.ftz.f32", mufu::rsq);
    swept<float>("sqrt.approx.ftz.f32", mufu::sqrt);
    swept<float>("ex2.approx.ftz.f32", mufu::ex2);
    swept<float>("lg2.approx.ftz.f32", mufu::lg2);
    swept<float>("MUFU.SIN", mufu::sin);
    swept<float>("MUFU.COS", mufu::cos);
    swept<float>("tanh.approx.f32", mufu::tanh);
    swept<double>("rcp.approx.ftz.f64", rcp_approx_ftz);
    swept<double>("rsqrt.approx.ftz.f64", rsqrt_approx_ftz);
    row<Half>("ex2.approx.f16", [](Half x) { return mufu::ex2(x); });
    row<Half>("tanh.approx.f16", [](Half x) { return mufu::tanh(x); });
    row<BFloat16>("ex2.approx.ftz.bf16", [](BFloat16 x) { return mufu::ex2(x); });
    row<BFloat16>("tanh.approx.bf16", [](BFloat16 x) { return mufu::tanh(x); });
    row<float, float>("FCHK", [](float a, float b) {
      return division_needs_care(a, b) ? kSlowPathMark : to_bits(div(a, b));
    });
    rows.back().swept = true;
  }

  void approximations() {
    swept<float>("rcp.approx.f32", rcp_approx);
    swept<float>("rsqrt.approx.f32", rsqrt_approx);
    swept<float>("sqrt.approx.f32", sqrt_approx);
    swept<float>("ex2.approx.f32", ex2_approx);
    swept<float>("lg2.approx.f32", lg2_approx);
    swept<float>("sin.approx.f32", sin_approx);
    swept<float>("cos.approx.ftz.f32", cos_approx);
    swept<double>("rsqrt.approx.f64", rsqrt_approx);
    row<float, float>("div.approx.f32", div_approx);
    row<float, float>("div.approx.ftz.f32", div_approx_ftz);
    row<float, float>("div.full.f32", div_full);
    row<float, float>("div.full.ftz.f32", div_full_ftz);
  }
};

}  // namespace

const std::vector<Instruction>& instructions() {
  static const Table kTable;
  return kTable.rows;
}

u64 hash_of_cases(const Instruction& instruction) {
  u64 sum = 0;
  u64 index = 0;
  for (const Operands& operands : test_cases(instruction.operands)) {
    sum += hash_result(index++, instruction.model(operands));
  }
  return sum;
}

u64 hash_of_chunk(const Instruction& instruction, u32 chunk) {
  u64 sum = 0;
  for (u32 i = 0; i < kChunkSize; ++i) {
    const u32 index = chunk * kChunkSize + i;
    sum += hash_result(index, instruction.model(sweep_case(instruction.operands[0], index)));
  }
  return sum;
}

}  // namespace margay::numerics::h100
