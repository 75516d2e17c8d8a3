#include "debug/resume.h"

#include <algorithm>

#include "debug/inspect.h"

namespace margay::debug {

using machine::Thread;

namespace {

using Inlining = std::vector<const ir::SourceLocation*>;

// Whether `now` is on the line of `start`, or in a call that is inlined there.
bool is_within(const Inlining& now, const Inlining& start) {
  const auto same_line = [](const ir::SourceLocation* a, const ir::SourceLocation* b) {
    return a->line == b->line && a->file == b->file;
  };
  return !start.empty() && now.size() >= start.size() &&
         std::equal(start.rbegin(), start.rend(), now.rbegin(), same_line);
}

}  // namespace

Resume Resume::step(u64 instructions) {
  return {Kind::Step, [instructions](const Thread&) mutable { return --instructions == 0; }};
}

Resume Resume::step_range(const Thread& focus, u32 begin, u32 end) {
  return {Kind::Step, [depth = frame_of(focus).depth, begin, end](const Thread& thread) {
            const u32 instruction = path_of(thread).instruction;
            return frame_of(thread).depth != depth || instruction < begin || instruction >= end;
          }};
}

Resume Resume::step_line(const Thread& focus) {
  return {Kind::Step,
          [depth = frame_of(focus).depth, start = inlining_of(pc_of(focus))](const Thread& thread) {
            const u32 depth_now = frame_of(thread).depth;
            if (depth_now != depth) return depth_now < depth;
            const Inlining now = inlining_of(pc_of(thread));
            return !now.empty() && !is_within(now, start);
          }};
}

Resume Resume::step_out(const Thread& focus) {
  return {Kind::Step, [depth = frame_of(focus).depth](const Thread& thread) {
            return frame_of(thread).depth < depth;
          }};
}

Resume Resume::follow() {
  return {Kind::Step, [](const Thread&) { return false; }};
}

}  // namespace margay::debug
