#include "client/reduce/replay/literal.h"

#include <inttypes.h>
#include <math.h>

#include "client/reduce/replay/declarations.h"

enum { LARGEST_DECIMAL = 1 << 24, MOST_DECIMAL_DIGITS = 9 };

uint64_t literal_extend(const shape *form, uint64_t value, unsigned bits) {
  if (bits >= 64)
    return value;
  uint64_t sign = form->is_signed ? UINT64_C(1) << (bits - 1) : 0;
  return ((value & ((UINT64_C(1) << bits) - 1)) ^ sign) - sign;
}

static char *number(const shape *form, uint64_t value) {
  if (!form->is_signed)
    return g_strdup_printf(value > LARGEST_DECIMAL ? "%#" PRIx64 : "%" PRIu64, value);
  if ((int64_t)value == INT64_MIN)
    return g_strdup("-0x7fffffffffffffff - 1");
  return g_strdup_printf("%" PRId64, (int64_t)value);
}

static char *enumerator(const shape *form, uint64_t value, bool cplusplus) {
  g_autoptr(GArray) constants = cursor_children(clang_getTypeDeclaration(form->type));
  CURSORS_EACH (constants, constant) {
    if (constant->kind == CXCursor_EnumConstantDecl &&
        literal_extend(form, clang_getEnumConstantDeclValue(*constant), form->size * 8) == value)
      return declaration_full_name(*constant);
  }
  g_autofree char *digits = number(form, value);
  return cplusplus ? g_strdup_printf("(%s)%s", form->spelling, digits) : g_steal_pointer(&digits);
}

char *literal_integer(const shape *form, uint64_t value, bool cplusplus) {
  if (form->is_enum)
    return enumerator(form, value, cplusplus);
  if (form->is_bool)
    return g_strdup(cplusplus ? (value ? "true" : "false") : (value ? "1" : "0"));
  bool is_plain_char = form->type.kind == CXType_Char_S || form->type.kind == CXType_Char_U;
  if (is_plain_char && value < 128 && g_ascii_isprint(value) && !strchr("'\\", (int)value))
    return g_strdup_printf("'%c'", (int)value);
  return number(form, value);
}

static long double read_real(const shape *form, const uint8_t *content) {
  union {
    float narrow;
    double usual;
    long double wide;
  } value = {0};
  memcpy(&value, content, MIN(form->size, sizeof value));
  return form->size == sizeof(float)    ? value.narrow
         : form->size == sizeof(double) ? value.usual
                                        : value.wide;
}

static bool reads_back(const shape *form, const char *text, long double value) {
  return value == (form->size == sizeof(float)    ? strtof(text, NULL)
                   : form->size == sizeof(double) ? strtod(text, NULL)
                                                  : strtold(text, NULL));
}

char *literal_real(const shape *form, const uint8_t *content) {
  long double value = read_real(form, content);
  const char *suffix = form->size == sizeof(float) ? "f" : form->size == sizeof(double) ? "" : "L";
  if (!isfinite(value))
    return g_strconcat(signbit(value) ? "-" : "",
                       isnan(value) ? "__builtin_nanf(\"\")" : "__builtin_inff()", NULL);
  g_autofree char *decimal = NULL;
  for (int digits = 6; digits <= MOST_DECIMAL_DIGITS; digits++) {
    g_free(decimal);
    decimal = g_strdup_printf("%.*Lg", digits, value);
    if (reads_back(form, decimal, value))
      return g_strconcat(decimal, strpbrk(decimal, ".e") ? "" : ".0", suffix, NULL);
  }
  return form->size > sizeof(double) ? g_strdup_printf("%LaL", value)
                                     : g_strdup_printf("%a%s", (double)value, suffix);
}

bool literal_is_text(const uint8_t *characters, size_t length) {
  size_t printable = 0;
  for (size_t i = 0; i < length; i++)
    printable += g_ascii_isprint(characters[i]) || g_ascii_isspace(characters[i]);
  return printable * 4 >= length * 3;
}

char *literal_text(const uint8_t *characters, size_t length) {
  GString *text = g_string_new("\"");
  for (size_t i = 0; i < length; i++) {
    uint8_t character = characters[i];
    bool is_trigraph = character == '?' && i && characters[i - 1] == '?';
    if (character == '\n' || character == '\t')
      g_string_append(text, character == '\n' ? "\\n" : "\\t");
    else if (character == '"' || character == '\\' || is_trigraph)
      g_string_append_printf(text, "\\%c", character);
    else
      g_string_append_printf(text, g_ascii_isprint(character) ? "%c" : "\\%03o", character);
  }
  return g_string_free(g_string_append_c(text, '"'), false);
}
