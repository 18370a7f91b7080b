// What differs between the versions of GCC, from 11 on. What only an examination needs is in
// examine/version.h, and the hooks of diagnostics are in diagnostics.h.
#ifndef CLIENT_ADAPTERS_GCC_BASE_VERSION_H
#define CLIENT_ADAPTERS_GCC_BASE_VERSION_H

#include "client/adapters/gcc/base/internals.h"

#include <dbgcnt.h>
#include <ipa-modref-tree.h>
#include <ipa-modref.h>

namespace bisect_gcc {

#if BUILDING_GCC_MAJOR >= 12
constexpr char other_last_constant_folding[] = "";
constexpr bool can_read_counters = true;
inline unsigned queries_of_counter(int index) { return dbg_cnt_counter(debug_counter(index)); }
inline void forget_modref_summaries() { ipa_modref_cc_finalize(); }
#else
// It has one instance fewer than pass_roles.def expects.
constexpr char other_last_constant_folding[] = "tree-ccp3";
constexpr bool can_read_counters = false;
inline unsigned queries_of_counter(int) { return 0; }
inline void forget_modref_summaries() { ipa_modref_c_finalize(); }
#endif

} // namespace bisect_gcc

#endif
