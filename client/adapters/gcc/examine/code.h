// Statements to be put into the current function, whether or not that is in SSA form. Nothing is
// folded, since folding would use the very facts that a check doubts.
#ifndef CLIENT_ADAPTERS_GCC_EXAMINE_CODE_H
#define CLIENT_ADAPTERS_GCC_EXAMINE_CODE_H

#include "client/adapters/gcc/base/internals.h"

#include "client/checks/checks.h"
#include "lib/common/protocol.h"

// The first arguments of Code::call, for a function of checks.h.
#define RUN_TIME(name) "bisect_" #name, static_cast<decltype(&bisect_##name)>(nullptr)
#define PROMISE(name) PB_(PROMISE__PROMISE_##name)

namespace bisect_gcc {

using Promise = PB(Promise);

// Call it once, before any code is made.
void begin_code(const char *plugin, const char *pipeline_key);

// Returns a site as checks.h defines it.
tree site_at(location_t where, tree function = current_function_decl);
// A number stands for a function, since to take its address would change the steps to come.
int64_t number_of(tree function);
tree new_string(const std::string &text);
// Returns a register, which is to be set once.
tree new_temporary(tree type);
tree new_volatile(tree type);
// Once code is being generated, this leaves a global's flags alone, since other checks read them.
tree address_of(tree variable);

// An operand, or a constant that becomes one.
struct Operand {
  Operand(tree operand) : value(operand) {}
  Operand(int64_t number) : value(build_int_cst(long_long_integer_type_node, number)) {}
  Operand(int number) : Operand(int64_t(number)) {}
  Operand(const std::string &text);
  tree value;
};

class Code {
public:
  gimple_seq statements() const { return statements_; }
  void add(gimple *statement) { gimple_seq_add_stmt_without_update(&statements_, statement); }

  // Each of these returns an operand that holds the result.
  tree compute(tree_code operation, tree type, tree first, tree second = NULL_TREE);
  tree compare(tree_code comparison, tree first, Operand second);
  tree convert(tree type, Operand operand);
  tree evaluate(tree expression);
  tree read(tree memory);
  // The optimizer knows nothing of the copy's value.
  tree conceal(tree value);
  tree call_built_in(built_in_function function, tree argument = NULL_TREE);

  void write(tree target, Operand operand);
  // The optimizer has to take it that the memory there is read.
  void expose(tree pointer);
  // Only for a function that has no flow graph yet.
  void add_if(tree condition, const Code &then);

  template <typename Result, typename... Parameters, typename... Arguments>
  tree call(const char *name, Result (*)(Parameters...), const Arguments &...arguments) {
    return call_named(name, type_of<Result>(), {convert(type_of<Parameters>(), arguments)...});
  }
  void check(Operand fires, Promise promise, location_t where, const std::string &detail,
             int flags = 0);
  void check_values(tree fires, Promise promise, location_t where, const std::string &detail,
                    Operand first, Operand second = 0);
  void note_unchecked(Promise promise, location_t where, const std::string &detail);

private:
  template <typename Type> static tree type_of() {
    if constexpr (std::is_void_v<Type>)
      return void_type_node;
    else if constexpr (std::is_pointer_v<Type>)
      return ptr_type_node;
    else
      return std::is_same_v<Type, int> ? integer_type_node : uint64_type_node;
  }
  tree call_named(const char *name, tree result, const std::vector<tree> &arguments);
  tree add_call(tree function, const std::vector<tree> &arguments);

  gimple_seq statements_ = nullptr;
};

} // namespace bisect_gcc

#endif
