// What an examination asks of GCC in a way that differs between its versions. The rest of this
// folder keeps to interfaces that have been stable.
#ifndef CLIENT_ADAPTERS_GCC_EXAMINE_VERSION_H
#define CLIENT_ADAPTERS_GCC_EXAMINE_VERSION_H

#include "client/adapters/gcc/base/internals.h"

namespace bisect_gcc {

// The passes after which the program is still as written, and its optimization is over.
constexpr char last_pass_of_source[] = "omplower";
constexpr char last_pass_of_optimizer[] = "optimized";
// With -flto, the compile's last pass on the code that it writes.
constexpr char last_pass_of_lto_compile[] = "emutls";

// Gives the current function options of its own, as an attribute would.
void set_function_options(gcc_options &options);

// Whether the statement marks the end of a variable's storage.
bool ends_storage(const gimple *statement);
// Whether it says that an object has no value yet, whatever was written there before. Such a mark
// is at the start of a constructor, and from GCC 16 on before its call.
bool begins_object(const gimple *statement);
// Whether an array is the last member of a struct, and so may be longer than its type says.
bool is_flexible_array(tree element);
bool is_unreachable(const gimple *statement);
// Whether it is an `assume` attribute whose condition may have effects, and so is never evaluated.
// GCC turns any other into a branch to unreachable code.
bool is_assumption(const gimple *statement);
// Whether it has no operands, not even an empty list of them.
bool is_basic_assembly(const gasm *assembly);
void add_edge_to_landing_pad(gimple *statement);
// Returns an empty text if the line cannot be read.
std::string source_line(const char *file, int number);

// A range that is recorded for an integer. With `excluded`, its value is outside of it.
struct RecordedRange {
  tree least;
  tree most;
  bool excluded;
};
std::vector<RecordedRange> recorded_ranges(tree name);
// Returns the bits that an integer of at most 64 is recorded not to have.
uint64_t recorded_zero_bits(tree name);

// Bytes from where a parameter points. No size means all that follow.
struct ParameterBytes {
  unsigned parameter;
  int64_t offset;
  std::optional<uint64_t> size;
};
// What modref has recorded for the current function. `reads` and `writes` are absent unless they
// can be bounded.
struct RecordedEffects {
  std::optional<std::vector<ParameterBytes>> reads;
  std::optional<std::vector<ParameterBytes>> writes;
  // The parameters that it does not read or write through.
  std::set<unsigned> not_read;
  std::set<unsigned> not_written;
};
RecordedEffects recorded_effects();
bool has_recorded_effects(gcall *call);

} // namespace bisect_gcc

#endif
