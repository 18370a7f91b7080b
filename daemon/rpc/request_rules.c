#include "daemon/rpc/request_rules.h"

#include "daemon/base/quota.h"

const field_rule request_rules_fields[] = {
    {&bisect__v1__step_id__descriptor, "symbol", FIELD_TEXT},
    {&bisect__v1__step_batch__descriptor, "names", FIELD_TEXT},
    {&bisect__v1__options__descriptor, "build", FIELD_TEXT},
    {&bisect__v1__options__descriptor, "test", FIELD_TEXT},
    {&bisect__v1__options__descriptor, "clean", FIELD_TEXT},
    {&bisect__v1__options__descriptor, "expect", FIELD_TEXT},
    {&bisect__v1__options__descriptor, "compare", FIELD_TEXT},
    {&bisect__v1__options__descriptor, "good_flags", FIELD_TEXT},
    {&bisect__v1__left_out__descriptor, "what", FIELD_TEXT},
    {&bisect__v1__left_out__descriptor, "why", FIELD_TEXT},
    {&bisect__v1__audit_row__descriptor, "symbol", FIELD_TEXT},
    {&bisect__v1__audit_note__descriptor, "symbol", FIELD_TEXT},
    {&bisect__v1__audit_note__descriptor, "text", FIELD_TEXT},
    {&bisect__v1__failure__descriptor, "output_digest", FIELD_DIGEST},
    {&bisect__v1__build__descriptor, "fingerprint", FIELD_DIGEST},
    {&bisect__v1__build__descriptor, "sources_digest", FIELD_DIGEST},
};
const size_t request_rules_n_fields = G_N_ELEMENTS(request_rules_fields);

static const message_rule message_rules[] = {
    {&bisect__v1__pipeline__descriptor, .required = true, .max_bytes = QUOTA_PIPELINE_BYTES},
    {&bisect__v1__build__descriptor, .required = true, .max_bytes = QUOTA_BUILD_BYTES},
    {&bisect__v1__options__descriptor, .max_bytes = QUOTA_OPTIONS_BYTES},
    {&bisect__v1__plan__descriptor, .max_bytes = QUOTA_BUILD_BYTES},
    {&bisect__v1__failure__descriptor, .max_bytes = QUOTA_NAME_BYTES},
    {&bisect__v1__drift__descriptor, .max_bytes = QUOTA_NAME_BYTES},
    {&bisect__v1__test_notes__descriptor, .max_bytes = QUOTA_PIPELINE_BYTES},
    {&bisect__v1__activity__descriptor, .max_bytes = QUOTA_ACTIVITY_BYTES},
    {&bisect__v1__stock_check__descriptor, .required = true, .max_bytes = QUOTA_NAME_BYTES},
    {&bisect__v1__audit_report__descriptor, .required = true, .max_bytes = QUOTA_PAGE_BYTES},
    {&bisect__v1__loss__descriptor, .required = true},
    {&bisect__v1__step__descriptor, .required = true},
    {&bisect__v1__step_id__descriptor, .required = true},
    {&bisect__v1__step_batch__descriptor, .required = true},
};

field_content request_rules_for_field(const ProtobufCMessageDescriptor *type,
                                      const ProtobufCFieldDescriptor *field) {
  for (size_t i = 0; i < request_rules_n_fields; i++) {
    const field_rule *rule = &request_rules_fields[i];
    if (rule->type == type && g_str_equal(rule->field, field->name))
      return rule->content;
  }
  return FIELD_NAME;
}

message_rule request_rules_for_message(const ProtobufCMessageDescriptor *type) {
  for (size_t i = 0; i < G_N_ELEMENTS(message_rules); i++)
    if (message_rules[i].type == type)
      return message_rules[i];
  return (message_rule){.type = type};
}
