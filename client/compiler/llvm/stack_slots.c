#include "client/compiler/llvm/stack_slots.h"

/* A slot is dead once its variable has moved into another. */
static void read_code_after(stack_slots *self, const char *line) {
  self->has_markers_after |= strstr(line, "LIFETIME_") != NULL;
  if (!g_str_has_prefix(line, "  fi#") || !g_str_has_suffix(line, " dead\n"))
    return;
  if (self->steps && self->steps <= self->allowed->len && self->allowed->data[self->steps - 1])
    self->shared_as_planned = true;
  else
    self->shared_against_plan = true;
}

line_fate stack_slots_take_line(bytes line, void *data) {
  stack_slots *self = data;
  g_autofree char *text = bytes_to_text(line);
  if (g_str_has_prefix(text, "BISECT: "))
    self->steps++;
  else if (g_str_has_prefix(text, "# *** IR Dump "))
    self->place = strstr(text, "Dump Before ") ? SLOTS_BEFORE : SLOTS_AFTER;
  else if (g_str_has_prefix(text, "# End machine code"))
    self->place = SLOTS_OUTSIDE;
  else if (self->place == SLOTS_BEFORE)
    digest_add(&self->code_before, line.data, line.len);
  else if (self->place == SLOTS_AFTER)
    read_code_after(self, text);
  return LINE_DROPPED;
}
