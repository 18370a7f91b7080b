// Answers GCC's question whether the current pass should run. It never turns on a pass that GCC
// has turned off.
#ifndef CLIENT_ADAPTERS_GCC_GATE_H
#define CLIENT_ADAPTERS_GCC_GATE_H

#include "client/adapters/gcc/examine/examiner.h"
#include "client/adapters/gcc/pipeline.h"

namespace bisect_gcc {

class Gate {
public:
  // `examiner` may be null.
  Gate(Pipeline &pipeline, Examiner *examiner) : pipeline_(pipeline), examiner_(examiner) {}

  // `enabled` is GCC's own answer. Call this for every pass, also those that are not enabled.
  bool should_run(const opt_pass *pass, bool enabled);

private:
  void finish_step();
  bool answer(const opt_pass *gcc_pass);
  bool is_step(const PassKind &pass) const;
  bool decide(const PassKind &pass, uint32_t flags = 0);
  bool decide_if_conversion(const opt_pass *gcc_pass);
  bool decide_vectorizer(const PassKind &pass);

  Pipeline &pipeline_;
  Examiner *examiner_;
  // The function of the step whose change is yet to be reported, and its hash before that step.
  const function *watched_ = nullptr;
  uint64_t hash_ = 0;
  // The function that `hash_` still describes, since no pass has touched it.
  const function *hashed_ = nullptr;
  // From if-conversion to the vectorizer, which is the next pass: what became of their step.
  enum class Pending { Nothing, Run, Skip } vectorizer_ = Pending::Nothing;
  // flag_early_inlining is off for the pass that is running.
  bool early_inlining_suspended_ = false;
};

} // namespace bisect_gcc

#endif
