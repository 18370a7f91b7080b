#include "client/ctl/result/stock_claim.h"

#include "client/compiler/stock.h"

static char *limit_flags(const PB(Culprit) *culprit, bool with_it) {
  uint64_t limit = culprit->step->stock_number;
  if (!culprit->plain_limit || !limit)
    return NULL;
  return stock_of_pipeline(culprit->pipeline).limit_flags(with_it ? limit : limit - 1);
}

char *claim_flags(const PB(Culprit) *culprit, stock_claim claim, bool with_it) {
  if (culprit->difference)
    return NULL;
  switch (claim) {
  case CLAIM_LIMIT:
    return limit_flags(culprit, with_it);
  case CLAIM_TRANSFORMATION:
    return stock_transformation_flags(culprit, with_it);
  default:
    return with_it ? NULL : stock_of_pipeline(culprit->pipeline).skip_step(culprit).flags;
  }
}

PB(Verdict) claim_verdict(const PB(Culprit) *culprit, const char *flags) {
  for (size_t i = 0; flags && i < culprit->n_stock_checks; i++)
    if (bytes_equal(culprit->stock_checks[i]->options, bytes_of(flags)))
      return culprit->stock_checks[i]->verdict;
  return PB_(VERDICT__VERDICT_NONE);
}

static bool contradicts(PB(Verdict) verdict, PB(Verdict) claimed) {
  return verdict != PB_(VERDICT__VERDICT_NONE) && verdict != claimed;
}

claim_status claim_get_status(const PB(Culprit) *culprit, stock_claim claim) {
  g_autofree char *with = claim_flags(culprit, claim, true);
  g_autofree char *without = claim_flags(culprit, claim, false);
  /* With no flags at all, the compile is the one that failed in the census. */
  PB(Verdict) verdict_with = with ? claim_verdict(culprit, with) : PB_(VERDICT__VERDICT_BAD);
  PB(Verdict) verdict_without = claim_verdict(culprit, without);
  if (contradicts(verdict_with, PB_(VERDICT__VERDICT_BAD)) ||
      contradicts(verdict_without, PB_(VERDICT__VERDICT_GOOD)))
    return CLAIM_REFUTED;
  return verdict_with && verdict_without ? CLAIM_CONFIRMED : CLAIM_UNTRIED;
}

static bool means_a_tested_plan(const PB(Culprit) *culprit, stock_claim claim) {
  return claim != CLAIM_TRANSFORMATION ||
         stock_of_pipeline(culprit->pipeline).transformation_is_exact(culprit->transformation);
}

bool claim_is_allowed(const PB(Culprit) *culprit, stock_claim claim) {
  g_autofree char *flags = claim_flags(culprit, claim, false);
  if (!flags)
    return false;
  claim_status status = claim_get_status(culprit, claim);
  return status == CLAIM_UNTRIED ? means_a_tested_plan(culprit, claim) : status == CLAIM_CONFIRMED;
}
