#include "ptx/instructions/address.h"
#include "ptx/instructions/modifiers.h"
#include "ptx/instructions/table.h"
#include "ptx/instructions/vector.h"

namespace margay::ptx {
namespace {

using enum Type;

constexpr u32 kWidestAccess = 32;

// Returns whether a cache policy follows the other operands.
bool allow_cache_hints(Context& c) {
  c.allow({".nc",
           ".ca",
           ".cg",
           ".cs",
           ".lu",
           ".cv",
           ".wb",
           ".wt",
           ".mmio",
           ".L1::evict_normal",
           ".L1::evict_unchanged",
           ".L1::evict_first",
           ".L1::evict_last",
           ".L1::no_allocate",
           ".L2::evict_normal",
           ".L2::evict_first",
           ".L2::evict_last",
           ".L2::64B",
           ".L2::128B",
           ".L2::256B"});
  return c.take(".L2::cache_hint");
}

// The modifiers that ld, st, atom and red share.
struct Access {
  Access(Context& c, ir::Order usual_order)
      : c(c),
        of_kernel(c.take(".param::entry")),
        space(of_kernel ? Space::Parameter : c.take(kSpaces).value_or(Space::Generic)),
        ordering{c.take(kOrders).value_or(usual_order),
                 c.take(kScopes).value_or(ir::Scope::Device)},
        length(c.vector_length()),
        type(c.type()) {
    if (type == Pred || bytes() > kWidestAccess) c.refuse_form();
    if (allow_cache_hints(c) && c.operand_count() > 2) c.operand(c.operand_count() - 1);
  }

  u32 bytes() const { return length * size_of(type); }
  std::vector<Operand> elements(size_t index) const { return c.elements(c.operand(index), length); }
  std::vector<Row> data(size_t index) const { return pack(c, elements(index), type); }

  // Those of the parameter that the address is in, if it is kept in rows.
  std::optional<std::vector<Row>> parameter_rows(const Operand& address) const {
    const Operand base = base_of(c, address);
    if (space != Space::Parameter || base.name.empty() || c.find_register(base) != nullptr)
      return {};
    const Place place = c.place_of(base.name);
    const auto* parameter = std::get_if<InRows>(&place);
    if (parameter == nullptr) return {};
    if (address.offset < 0 || address.offset + u64{bytes()} > 4 * parameter->rows.size()) {
      throw NotModelled{"an access outside its parameter"};
    }
    return parameter->rows;
  }

  ir::Address address(const Operand& operand) const {
    return address_in(c, operand, space, of_kernel);
  }

  Context& c;
  bool of_kernel;
  Space space;
  ir::Ordering ordering;
  u32 length;
  Type type;
};

void ld(Context& c) {
  const Access access(c, ir::Order::Weak);
  const Operand& address = c.operand(1);
  const bool sign_extends = is_signed(access.type) && access.length == 1 && access.bytes() < 4;
  unpack(c, access.elements(0), access.type, [&](const std::vector<Row>& results) {
    const auto rows = access.parameter_rows(address);
    if (!rows) {
      c.code.emit(ir::Load{access.address(address), access.bytes(), results, sign_extends,
                           access.ordering});
      return;
    }
    read_bytes(c.code, results, *rows, address.offset, access.bytes(), sign_extends);
  });
}

void st(Context& c) {
  const Access access(c, ir::Order::Weak);
  const Operand& address = c.operand(0);
  const std::vector<Row> data = access.data(1);
  const auto rows = access.parameter_rows(address);
  if (!rows) {
    c.code.emit(ir::Store{access.address(address), access.bytes(), data, access.ordering});
    return;
  }
  write_bytes(c.code, *rows, address.offset, data, access.bytes());
}

bool combines(ir::Combine combine, Type type, u32 length) {
  using enum ir::Combine;
  const bool word = type == U32 || type == S32 || type == U64 || type == S64;
  const bool half = element_of(type) == F16 || element_of(type) == BF16;
  if (length > 1 && !half && type != F32) return false;
  switch (combine) {
    case Add: return word || half || type == F32 || type == F64;
    case Min:
    case Max: return word || half;
    case Increment:
    case Decrement: return type == U32;
    case Exchange: return word || type == U128;
    case Swap: return word || type == U16 || type == U128;
    default: return word;
  }
}

template <bool Returns>
void atomic(Context& c) {
  using enum ir::Combine;
  const auto combine = c.require<ir::Combine>({{".add", Add},
                                               {".min", Min},
                                               {".max", Max},
                                               {".and", And},
                                               {".or", Or},
                                               {".xor", Xor},
                                               {".inc", Increment},
                                               {".dec", Decrement},
                                               {".exch", Exchange},
                                               {".cas", Swap}});
  c.allow({".noftz"});  // It is required for the 16-bit floats, and only for them.
  const Access access(c, ir::Order::Relaxed);
  if (!combines(combine, access.type, access.length) || access.bytes() > 16) c.refuse_form();
  const size_t first = Returns ? 1 : 0;
  ir::Atomic op{access.address(c.operand(first)), access.bytes(), combine, access.type};
  op.ordering = access.ordering;
  op.operand = access.data(first + 1);
  if (combine == Swap) op.expected = std::exchange(op.operand, access.data(first + 2));
  if (!Returns) {
    c.code.emit(std::move(op));
    return;
  }
  unpack(c, access.elements(0), access.type, [&](const std::vector<Row>& results) {
    op.results = results;
    c.code.emit(op);
  });
}

// There are no caches to steer. Data that is discarded may keep its value.
void cache_control(Context& c) {
  c.take(kSpaces);
  c.allow({".L1", ".L2", ".L2::evict_last", ".L2::evict_normal", ".tensormap"});
  c.operand(c.operand_count() > 1 ? 1 : 0);
}

void createpolicy(Context& c) {
  c.allow({".range", ".fractional", ".cvt", ".global", ".L2", ".L2::evict_last",
           ".L2::evict_normal", ".L2::evict_first", ".L2::evict_unchanged", ".L2::evict_first",
           ".L2::evict_unchanged"});
  c.type_among({U64});
  c.code.move(U64, c.result(U64), kZero);
  c.operand(c.operand_count() - 1);
}

void fence(Context& c, ir::Order usual_order) {
  c.allow({".mbarrier_init"});
  if (c.take(".proxy")) {  // Asynchronous copies see memory as loads and stores do.
    c.allow({".alias", ".async", ".global", ".shared::cta", ".shared::cluster"});
    return;
  }
  c.code.emit(ir::Fence{{c.take(kOrders).value_or(usual_order), c.require(kScopes)}});
}

}  // namespace

Family memory_instructions() {
  return {
      {"ld", ld},
      {"ldu", ld},
      {"st", st},
      {"atom", atomic<true>},
      {"red", atomic<false>},
      {"fence", [](Context& c) { fence(c, ir::Order::AcquireRelease); }},
      {"membar", [](Context& c) { fence(c, ir::Order::Sequential); }},
      {"prefetch", cache_control},
      {"prefetchu", cache_control},
      {"applypriority", cache_control},
      {"discard", cache_control},
      {"createpolicy", createpolicy},
  };
}

}  // namespace margay::ptx
