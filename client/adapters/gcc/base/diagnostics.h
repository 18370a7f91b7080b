// GCC's diagnostics and their hooks, under the same names in every version.
#ifndef CLIENT_ADAPTERS_GCC_BASE_DIAGNOSTICS_H
#define CLIENT_ADAPTERS_GCC_BASE_DIAGNOSTICS_H

#include "client/adapters/gcc/base/internals.h"

namespace bisect_gcc {

using DiagnosticContext = std::remove_pointer_t<decltype(global_dc)>;

#if BUILDING_GCC_MAJOR >= 16
using Diagnostic = diagnostics::diagnostic_info;
inline int &option_of(Diagnostic &diagnostic) { return diagnostic.m_option_id.m_idx; }
inline bool has_message(const Diagnostic &diagnostic) { return diagnostic.m_message.m_format_spec; }
inline bool is_warning_or_error(const Diagnostic &diagnostic) {
  return diagnostic.m_kind == diagnostics::kind::warning ||
         diagnostic.m_kind == diagnostics::kind::error;
}
inline auto &start_hook() { return diagnostics::text_starter(global_dc); }
#else
using Diagnostic = diagnostic_info;
inline bool is_warning_or_error(const Diagnostic &diagnostic) {
  return diagnostic.kind == DK_WARNING || diagnostic.kind == DK_ERROR;
}
#if BUILDING_GCC_MAJOR >= 15
inline int &option_of(Diagnostic &diagnostic) { return diagnostic.option_id.m_idx; }
inline auto &start_hook() { return diagnostic_text_starter(global_dc); }
#else
inline int &option_of(Diagnostic &diagnostic) { return diagnostic.option_index; }
inline auto &start_hook() { return diagnostic_starter(global_dc); }
#endif
#if BUILDING_GCC_MAJOR >= 14
inline bool has_message(const Diagnostic &diagnostic) { return diagnostic.message.m_format_spec; }
#else
inline bool has_message(const Diagnostic &diagnostic) { return diagnostic.message.format_spec; }
#endif
#endif

#if BUILDING_GCC_MAJOR >= 14
inline void silence_warnings() { global_dc->m_inhibit_warnings = true; }

// GCC lets a plugin set this hook, but not read it in order to call it. The argument of an
// explicit instantiation may name a private member.
inline DiagnosticContext::set_locations_callback_t &locate_hook();
template <auto member> struct LocateHook {
  friend DiagnosticContext::set_locations_callback_t &locate_hook() { return global_dc->*member; }
};
template struct LocateHook<&DiagnosticContext::m_set_locations_cb>;
#else
inline void silence_warnings() { global_dc->dc_inhibit_warnings = true; }
#if BUILDING_GCC_MAJOR >= 12
inline auto &locate_hook() { return global_dc->set_locations_cb; }
#endif
#endif

} // namespace bisect_gcc

#endif
