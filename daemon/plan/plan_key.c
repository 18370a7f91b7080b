#include "daemon/plan/plan_key.h"

#include "lib/support/message.h"

plan_key plan_key_of(const PB(Plan) *plan, const census *known) {
  plan_key key = {.at = cut_all_on(known)};
  size_t pipeline;
  if (plan->cut && census_find(known, plan->cut->pipeline, &pipeline))
    key.at = cut_at(pipeline, plan->cut->limit);
  if (plan->n_overrides || plan->in_full.len || plan->ask_job.len || plan->experiment ||
      plan->mix || plan->comparison) {
    PB(Plan) rest = *plan;
    rest.cut = NULL;
    rest.detail_pipeline = bytes_of(NULL);
    g_autoptr(GBytes) packed = message_pack(&rest);
    key.rest = digest_of(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
  }
  return key;
}

plan_key plan_key_at(adjustment_set adjustments, const census *known, cut_point at) {
  if (!adjustments.count && !adjustments.mix && !adjustments.spared.len)
    return (plan_key){.at = at};
  AUTO_MESSAGE PB(Plan) *plan = adjustments_to_plan(adjustments, known, at);
  return plan_key_of(plan, known);
}

bool plan_keys_equal(plan_key a, plan_key b) {
  return a.at == b.at && digest_equal(a.rest, b.rest);
}
