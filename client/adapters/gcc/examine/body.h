// The statements of the current function, and the code that is to go around each. It serves a
// function that still has its blocks of scope, and one that has a flow graph.
#ifndef CLIENT_ADAPTERS_GCC_EXAMINE_BODY_H
#define CLIENT_ADAPTERS_GCC_EXAMINE_BODY_H

#include "client/adapters/gcc/examine/code.h"

namespace bisect_gcc {

struct Statement {
  gimple *gimple_statement;
  // Its own location, or else that of the last statement that has one.
  location_t where;
  Code before = {};
  // This runs only if the statement ends normally. For a block of scope, it runs first in it.
  Code after = {};
  bool removed = false;
};

class Body {
public:
  Body();
  // Puts all the code in. The body is of no use afterwards.
  void commit();

  // OpenMP and coroutines go on to move parts of it into other functions or calls.
  bool is_in_one_frame() const { return in_one_frame_; }
  // A call could overwrite a local that is bound to a register.
  bool names_registers() const { return names_registers_; }

  std::vector<Statement> statements;
  Code entry;
  // Only without a flow graph. It runs however the function is left, but for longjmp.
  Code exit;
  // Only with a flow graph. Each is a phi, whose `before` runs on that edge into its block.
  std::vector<std::pair<edge, Statement>> arrivals;

private:
  void note(gimple *statement);
  void commit_to_scopes();
  void commit_to_graph();

  bool in_one_frame_;
  bool names_registers_ = false;
};

// Makes a call one of which the optimizer knows nothing.
void conceal_callee(Statement &statement);

// The variables and parameters that a statement names, each once.
std::vector<tree> variables_in(gimple *statement);
// Those that it reads, of the ones that are in no memory.
std::vector<tree> registers_read_by(gimple *statement);
// The results of an assignment, a call or inline assembly.
std::vector<tree> results_of(gimple *statement);
std::vector<tree> current_parameters();
// Returns the name in the source between quotes, or else `otherwise`.
std::string quoted_name(tree variable, const char *otherwise);

} // namespace bisect_gcc

#endif
