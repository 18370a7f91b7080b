#include "client/adapters/gcc/examine/types.h"

#include "client/adapters/gcc/examine/access.h"
#include "client/adapters/gcc/examine/facts.h"
#include "client/adapters/gcc/examine/type_path.h"

namespace bisect_gcc {
namespace {

void erase_type(Code &code, Extent extent) {
  code.call(RUN_TIME(check_types_store), extent.start, extent.size, null_pointer_node,
            null_pointer_node);
}

// A load from a variable cannot trap, so a pass may move it ahead of the condition that says which
// type is there. Some lanes of a vector may be left unused.
bool has_certain_type(tree load) {
  return !VECTOR_TYPE_P(TREE_TYPE(load)) && !TREE_THIS_VOLATILE(load) &&
         (!variable_of(load) || DECL_P(*base_of(&load)));
}

void check_access(Statement &statement, const Access &access) {
  tree reference = *access.reference, variable = variable_of(reference);
  if (variable && !is_global_var(variable) && !TREE_ADDRESSABLE(variable))
    return;
  const std::string type = optimized_type_path_of(reference);
  if (access.kind == CHECK_READ && (type.empty() || !has_certain_type(reference)))
    return;
  const Extent extent = extent_of(statement.before, reference);
  if (type.empty())
    erase_type(statement.after, extent);
  else if (access.kind == CHECK_READ)
    statement.before.call(RUN_TIME(check_types_load), extent.start, extent.size, type,
                          site_at(statement.where));
  else
    statement.after.call(RUN_TIME(check_types_store), extent.start, extent.size, type,
                         site_at(statement.where));
}

void follow_call(Statement &statement, const gcall *call) {
  tree callee = gimple_call_fndecl(call);
  if (const std::optional<LibraryCopy> copy = library_copy_of(call)) {
    erase_type(statement.after, {copy->to, copy->size});
  } else if (callee && !fndecl_built_in_p(callee)) {
    statement.before.call(RUN_TIME(check_types_depart), number_of(callee), int(CHECK_CALL));
    statement.after.call(RUN_TIME(check_types_arrive), number_of(callee), int(CHECK_RETURN));
  } else if (gimple_vdef(call)) {
    statement.after.call(RUN_TIME(check_types_forget));
  }
}

bool is_landing_pad(gimple *statement) {
  if (!is_a<glabel *>(statement) || !bb_has_eh_pred(gimple_bb(statement)))
    return false;
  const gimple *next = statement->next;
  return !next || gimple_code(next) != GIMPLE_LABEL;
}

void check_types_in(Statement &statement) {
  gimple *own = statement.gimple_statement;
  const std::vector<Access> accesses = accesses_of(own);
  const bool shows_write = !accesses.empty() && accesses.back().kind == CHECK_WRITE;
  if (const gcall *call = dyn_cast<gcall *>(own))
    follow_call(statement, call);
  else if (is_a<greturn *>(own))
    statement.before.call(RUN_TIME(check_types_depart), number_of(cfun->decl), int(CHECK_RETURN));
  else if (is_landing_pad(own))
    statement.after.call(RUN_TIME(check_types_forget));
  else if (gimple_vdef(own) && !shows_write && !gimple_clobber_p(own))
    statement.before.call(RUN_TIME(check_types_forget));
  for (const Access &access : accesses)
    check_access(statement, access);
}

} // namespace

void check_types(Body &body) {
  if (!flag_strict_aliasing)
    return;
  body.entry.call(RUN_TIME(check_types_arrive), number_of(cfun->decl), int(CHECK_CALL));
  // The stack has the types that earlier frames left there.
  for (tree local : addressed_locals(body))
    erase_type(body.entry, extent_of_variable(local));
  for (Statement &statement : body.statements)
    check_types_in(statement);
}

} // namespace bisect_gcc
