#include "client/adapters/gcc/gate.h"

#include "client/adapters/gcc/changes.h"
#include "client/adapters/gcc/dump.h"
#include "client/adapters/gcc/skipping.h"

namespace bisect_gcc {
namespace {

bool vectorizer_is_enabled() { return flag_tree_loop_vectorize || cfun->has_force_vectorize_loops; }

} // namespace

// GCC has no event for the end of a pass, so the next pass's question stands in for one.
void Gate::finish_step() {
  pipeline_.end_step();
  if (early_inlining_suspended_)
    flag_early_inlining = 1;
  early_inlining_suspended_ = false;
  if (watched_ && watched_ == cfun) {
    const uint64_t before = hash_;
    hash_ = hash_current_function();
    hashed_ = cfun;
    pipeline_.report_change(hash_ != before);
  }
  if (hashed_ != cfun)
    hashed_ = nullptr;
  watched_ = nullptr;
  dump_after();
}

bool Gate::is_step(const PassKind &pass) const {
  // This is the current function's level, which an attribute or a pragma may have set.
  if (!optimize)
    return false;
  switch (pass.role()) {
  case Role::Required:
    return false;
  case Role::LastConstantFolding:
    return !needs_constant_folding();
  case Role::BlockReordering:
    return !crtl->has_bb_partition;
  default:
    return true;
  }
}

bool Gate::decide(const PassKind &pass, uint32_t flags) {
  // Which RTL passes are on depends on what the earlier ones did. So if they were numbered while
  // they are held back, a limit would fall on another step of a later function.
  const bool is_held_back =
      examiner_ && examiner_->translates_literally() && current_pass->type == RTL_PASS;
  const bool run = !is_held_back && pipeline_.decide(pass, flags);
  if (!run)
    make_up_for(pass);
  else if (examiner_)
    examiner_->note_step(current_pass);
  if (run && cfun && pipeline_.wants_detail() && pass.role() != Role::Analysis) {
    watched_ = cfun;
    if (hashed_ != cfun)
      hash_ = hash_current_function();
  }
  return run;
}

// If-conversion leaves two versions of a loop, and only the vectorizer can choose between them. So
// the two are one step, under the vectorizer's name, and it is decided here.
bool Gate::decide_if_conversion(const opt_pass *gcc_pass) {
  for (const opt_pass *later = gcc_pass->next; later; later = later->next) {
    if (PassKind::of(later).role() == Role::Vectorizer && vectorizer_is_enabled()) {
      vectorizer_ = decide(PassKind::of(later)) ? Pending::Run : Pending::Skip;
      return vectorizer_ == Pending::Run;
    }
  }
  return decide(PassKind::of(gcc_pass));
}

bool Gate::decide_vectorizer(const PassKind &pass) {
  const Pending pending = vectorizer_;
  vectorizer_ = Pending::Nothing;
  const bool run = pending == Pending::Nothing ? decide(pass) : pending == Pending::Run;
  return run || forbid_vectorizing();
}

bool Gate::should_run(const opt_pass *gcc_pass, bool enabled) {
  if (vectorizer_ == Pending::Nothing)
    finish_step();
  if (!enabled) {
    if (vectorizer_ != Pending::Nothing && PassKind::of(gcc_pass).role() == Role::Vectorizer)
      vectorizer_ = Pending::Nothing;
    return false;
  }
  const bool run = answer(gcc_pass);
  hashed_ = nullptr;
  return run;
}

bool Gate::answer(const opt_pass *gcc_pass) {
  const PassKind &pass = PassKind::of(gcc_pass);
  if (!is_step(pass)) {
    pipeline_.announce(pass.name());
    return true;
  }
  switch (pass.role()) {
  case Role::IfConversion:
    return decide_if_conversion(gcc_pass);
  case Role::Vectorizer:
    return decide_vectorizer(pass);
  case Role::EarlyInliner:
    early_inlining_suspended_ = !decide(pass, BISECT_STEP_DOWNGRADABLE) && flag_early_inlining;
    if (early_inlining_suspended_)
      flag_early_inlining = 0;
    return true;
  case Role::Inliner:
    if (!decide(pass, BISECT_STEP_DOWNGRADABLE))
      forbid_inlining();
    return true;
  default:
    return decide(pass);
  }
}

} // namespace bisect_gcc
