#include "client/adapters/gcc/warnings.h"

#include "client/adapters/gcc/base/diagnostics.h"
#include "client/shared/known_warnings.h"

namespace bisect_gcc {
namespace {

// Has `Ours::see` called after the hook that GCC has in a slot, whatever the types of its version.
template <typename Ours, typename Context, typename Info>
void follow_hook(void (*&slot)(Context, Info *)) {
  static void (*gccs)(Context, Info *);
  void (*const both)(Context, Info *) = [](Context context, Info *diagnostic) {
    gccs(context, diagnostic);
    Ours::see(const_cast<Diagnostic &>(*diagnostic));
  };
  if (slot && slot != both)
    gccs = std::exchange(slot, both);
}

#if BUILDING_GCC_MAJOR >= 12
// The text is left out, as the sizes and ranges in it depend on the plan.
std::string identity_of(Diagnostic &warning) {
  const expanded_location place = expand_location(diagnostic_location(&warning));
  return std::to_string(option_of(warning)) + ' ' + (place.file ? lbasename(place.file) : "") +
         ':' + std::to_string(place.line);
}

// No hook both sees a diagnostic and can drop it. But after this one GCC asks whether its option is
// on, so it gets an option that is off. One without a message is only GCC asking about an option.
struct Filter {
  static void see(Diagnostic &diagnostic) {
    if (option_of(diagnostic) && has_message(diagnostic) &&
        !known_warnings_allow(identity_of(diagnostic).c_str()))
      option_of(diagnostic) = OPT_fsyntax_only;
  }
};

void drop_unknown_warnings() { follow_hook<Filter>(locate_hook()); }
#else
// No hook sees the place of a warning in time, so its option has to tell it from others.
std::string identity_of(Diagnostic &warning) { return std::to_string(option_of(warning)); }

void drop_unknown_warnings() {
  static const auto gccs = global_dc->option_enabled;
  global_dc->option_enabled = [](int option, unsigned languages, void *state) {
    return known_warnings_allow(std::to_string(option).c_str()) ? gccs(option, languages, state)
                                                                : 0;
  };
}
#endif

// Errors are noted too, since by now -Werror may have made a warning into one.
struct Census {
  static void see(Diagnostic &diagnostic) {
    if (is_warning_or_error(diagnostic))
      known_warnings_note(identity_of(diagnostic).c_str());
  }
};

} // namespace

void filter_warnings() {
  drop_unknown_warnings();
  follow_hook<Census>(start_hook());
  // This also reaches the few warnings that have no option.
  if (known_warnings_allow_none())
    silence_warnings();
}

} // namespace bisect_gcc
