#pragma once

#include "machine/interpreter/step.h"

// A handler's body is written once, forced inline, and compiled for each generation of the host's
// vector instructions. The choice is made when a step is prepared.
namespace margay::machine {

template <Handler body>
const Step* on_baseline(Context& context, const Step& step) {
  return body(context, step);
}

#ifdef __x86_64__

enum class Target : u8 { Baseline, Avx2, Avx512 };

Target host_target();

template <Handler body>
[[gnu::target("arch=x86-64-v3")]] const Step* on_avx2(Context& context, const Step& step) {
  return body(context, step);
}

template <Handler body>
[[gnu::target("arch=x86-64-v4"), clang::min_vector_width(512)]] const Step* on_avx512(
    Context& context, const Step& step) {
  return body(context, step);
}

template <Handler body>
Handler vectorised() {
  switch (host_target()) {
    case Target::Avx512: return on_avx512<body>;
    case Target::Avx2: return on_avx2<body>;
    default: return on_baseline<body>;
  }
}

#else

template <Handler body>
Handler vectorised() {
  return on_baseline<body>;
}

#endif

}  // namespace margay::machine
