#include "client/ctl/result/json_text.h"

#include "lib/support/text.h"

json_t *text_to_json(bytes value) {
  if (!value.len)
    return json_null();
  json_t *exact = json_stringn((const char *)value.data, value.len);
  g_autofree char *escaped = exact ? NULL : text_printable_lines(value);
  return exact ? exact : json_string(escaped);
}

json_t *number_to_json(uint64_t value) {
  return value ? json_integer((json_int_t)value) : json_null();
}

json_t *texts_to_json(const bytes *values, size_t count) {
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append_new(list, text_to_json(values[i]));
  return list;
}

json_t *place_to_json(const PB(Place) *place, bytes pipeline, source_finder *sources) {
  if (!place || !place->line)
    return json_null();
  g_autofree char *file = source_finder_show(sources, place->file, pipeline);
  return json_pack("{so sI}", "file", text_to_json(bytes_of(file)), "line",
                   (json_int_t)place->line);
}
