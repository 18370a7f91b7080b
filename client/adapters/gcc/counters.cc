// GCC keeps for each counter a list of the intervals of queries to allow, from 1. Intervals can be
// added at any time, but not removed, and must not overlap. A counter with a list refuses the rest.
#include "client/adapters/gcc/counters.h"

#include <opts.h>
#include <toplev.h>

#include "client/adapters/gcc/base/version.h"
#include "lib/sequence.h"

namespace bisect_gcc {
namespace {

// GCC reads the numbers as int.
constexpr unsigned never = INT_MAX;

#define DEBUG_COUNTER(name) #name,
const char *const counter_names[] = {
#include <dbgcnt.def>
};
#undef DEBUG_COUNTER

void allow(const char *name, unsigned first, unsigned last) {
  const std::string option =
      std::string(name) + ":" + std::to_string(first) + "-" + std::to_string(last);
  dbg_cnt_process_opt(option.c_str());
}

bool user_has_set(const char *name) {
  const std::string mark = std::string(",") + name + ":";
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const cl_decoded_option &option = save_decoded_options[i];
    if (option.opt_index == OPT_fdbg_cnt_ &&
        (std::string(",") + option.arg).find(mark) != std::string::npos)
      return true;
  }
  return false;
}

} // namespace

void Counters::attach(bisect_pipeline *pipeline) {
  pipeline_ = pipeline;
  if (!can_read_counters)
    return;
  sequence_set_counters(pipeline, SEQUENCE_COUNTERS_USABLE);
  if (!(bisect_pipeline_wants(pipeline) & BISECT_WANT_SEQUENCES))
    return;
  for (int index = 0; index < debug_counter_number_of_counters; index++)
    if (!user_has_set(counter_names[index]))
      counters_.push_back({index, counter_names[index]});
}

void Counters::start_step() {
  in_step_ = true;
  for (Counter &counter : counters_) {
    counter.before = queries_of_counter(counter.index);
    uint64_t limit = 0;
    counter.limited = sequence_is_limited(pipeline_, counter.name, &limit);
    if (!counter.limited)
      continue;
    counter.last_allowed = counter.before + unsigned(MIN(limit, never / 2));
    if (limit)
      allow(counter.name, counter.before + 1, counter.last_allowed);
    else
      allow(counter.name, never, never);
  }
}

void Counters::end_step() {
  if (!in_step_)
    return;
  in_step_ = false;
  for (const Counter &counter : counters_) {
    const unsigned now = queries_of_counter(counter.index);
    if (now != counter.before || counter.limited)
      sequence_report(pipeline_, SEQUENCE_GCC_COUNTER, counter.name, counter.before,
                      now - counter.before);
    if (counter.limited)
      allow(counter.name, MAX(now, counter.last_allowed) + 1, never - 1);
  }
}

} // namespace bisect_gcc
