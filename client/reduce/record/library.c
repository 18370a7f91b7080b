#include "client/reduce/record/library.h"

#include <glib.h>

#define MATHEMATICS                                                                                \
  "(a?(sin|cos|tan)h?|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow|sqrt|cbrt|hypot|erfc?|tgamma|" \
  "fabs|floor|ceil|trunc|l{0,2}r(ound|int)|roundeven|nearbyint|fmod|remainder|fm(in|ax|a)|fdim|"   \
  "copysign|nextafter|ldexp|scalbl?n|c(abs|arg|exp|log|pow|sqrt))[fl]?|"                           \
  "__(fpclassify|isnan|isinf|finite|signbit)[fl]?|(l{0,2}|imax)(abs|div)|ffsl{0,2}"
#define CHARACTERS                                                                                 \
  "to(lower|upper)|is(alnum|alpha|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)|"       \
  "__ctype_\\w+_loc|(hton|ntoh)[sl]"
#define COMPILER_SUPPORT                                                                           \
  "__[a-z]+([sdt]i|[hsdxt][fc])+[234]?|__errno_location|__tls_get_addr|_GLOBAL_OFFSET_TABLE_|"     \
  "_ZNSaI[cw]E[CD][12]E.*"

static const struct {
  const char *pattern;
  library_effect effect;
} families[] = {
    {MATHEMATICS "|" CHARACTERS "|" COMPILER_SUPPORT, EFFECT_NONE},
    {"memp?cpy|memmove", EFFECT_COPY},
    {"memset", EFFECT_FILL},
    {"memcmp|bcmp", EFFECT_COMPARE},
    {"memchr", EFFECT_FIND_BYTE},
    {"_ZSt11_Hash_bytesPKvmm", EFFECT_READ_BLOCK},
    {"strlen|strr?chr|strchrnul|ato(i|l|ll|f)", EFFECT_READ_STRING},
    {"strnlen", EFFECT_READ_STRING_PART},
    {"str(cmp|casecmp|str|pbrk|c?spn)", EFFECT_READ_STRINGS},
    {"strn(case)?cmp", EFFECT_READ_STRING_PARTS},
    {"st[rp]cpy", EFFECT_COPY_STRING},
    {"st[rp]ncpy", EFFECT_COPY_STRING_PART},
    {"strcat", EFFECT_APPEND_STRING},
    {"(__isoc23_)?strto(u?ll?|[dfl]|ld|[iu]max)", EFFECT_PARSE_NUMBER},
    {"frexp[fl]?|modff", EFFECT_SET_INT},
    {"modf", EFFECT_SET_DOUBLE},
    {"_ZSt18_Rb_tree_(in|de)crement.*", EFFECT_TREE_STEP},
    {"_ZSt29_Rb_tree_insert_and_rebalance.*", EFFECT_TREE_INSERT},
    {"_ZSt28_Rb_tree_rebalance_for_erase.*", EFFECT_TREE_ERASE},
    {"_ZNSt8__detail15_List_node_base7_M_hook.*", EFFECT_LIST_HOOK},
    {"_ZNSt8__detail15_List_node_base9_M_unhook.*", EFFECT_LIST_UNHOOK},
    {"_ZNKSt8__detail20_Prime_rehash_policy.*", EFFECT_REHASH_POLICY},
    {"malloc|_Zn[wa]m.*", EFFECT_ALLOCATE},
    {"calloc", EFFECT_ALLOCATE_ZEROED},
    {"realloc", EFFECT_REALLOCATE},
    {"free|_Zd[la]Pv.*", EFFECT_RELEASE},
};

library_effect library_effect_of(const char *symbol) {
  static GRegex *patterns[G_N_ELEMENTS(families)];
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
    if (!patterns[i]) {
      g_autofree char *whole = g_strdup_printf("^(?:%s)$", families[i].pattern);
      patterns[i] = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    }
    if (g_regex_match(patterns[i], symbol, 0, NULL))
      return families[i].effect;
  }
  return EFFECT_UNKNOWN;
}
