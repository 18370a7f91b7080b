// Carries out the examination that a plan asks for, in passes of its own. Those are no steps.
#ifndef CLIENT_ADAPTERS_GCC_EXAMINE_EXAMINER_H
#define CLIENT_ADAPTERS_GCC_EXAMINE_EXAMINER_H

#include "client/adapters/gcc/examine/body.h"
#include "client/adapters/gcc/examine/withdrawn.h"

#include "lib/bisect.h"

namespace bisect_gcc {

class Examiner {
public:
  // Returns null if the plan asks for nothing, or for what this compile cannot do. The result lives
  // as long as the process.
  static Examiner *start(const char *plugin, bisect_pipeline *pipeline);

  // Whether the back end is to run no step of its own.
  bool translates_literally() const { return check_ == PB_(EXAMINATION__CHECK__CHECK_OPTIMIZED); }
  // Says that a step is about to run on the current function, or on the module.
  void note_step(const opt_pass *pass);

private:
  explicit Examiner(const PB(Examination) &examination);
  void examine_source();
  void examine_optimized();
  void note_unaddressed_globals(const Body &body);
  static void restore_globals(void *, void *examiner);

  PB(Examination__Check) check_;
  Withdrawn withdrawn_;
  // Those that the function names, and whose address only its checks take.
  std::set<tree> unaddressed_globals_;
  PB(Examined) outcome_ = PB_(EXAMINED__INIT);
  // Of the function that is being compiled. Its summary is from before its late steps, until
  // modref has run as one of the last.
  enum class Summary { Early, Stale, Late } summary_ = Summary::Early;
};

} // namespace bisect_gcc

#endif
