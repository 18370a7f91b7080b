#include "client/adapters/gcc/examine/races.h"

#include <fold-const.h>
#include <gimplify.h>

#include "client/adapters/gcc/examine/access.h"

namespace bisect_gcc {
namespace {

bool may_be_shared(tree reference) {
  tree variable = variable_of(reference);
  return !variable ||
         (is_global_var(variable) ? !TREE_READONLY(variable) : TREE_ADDRESSABLE(variable));
}

std::vector<Access> shared_scalars_of(gimple *statement) {
  std::vector<Access> shared;
  for (const Access &access : accesses_of(statement))
    if (is_gimple_assign(statement) && is_gimple_reg_type(TREE_TYPE(*access.reference)) &&
        may_be_shared(*access.reference))
      shared.push_back(access);
  return shared;
}

// Returns the kind of access that an atomic operation makes through its first argument, or 0.
int atomic_access_of(const gimple *call) {
  if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL) || !gimple_call_num_args(call) ||
      !POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, 0))))
    return 0;
  const std::string name = IDENTIFIER_POINTER(DECL_NAME(gimple_call_fndecl(call)));
  if (name.rfind("__atomic_", 0) != 0 && name.rfind("__sync_", 0) != 0)
    return 0;
  return CHECK_VOLATILE | CHECK_ATOMIC | (strstr(name.c_str(), "load") ? CHECK_READ : CHECK_WRITE) |
         (strstr(name.c_str(), "compare") ? CHECK_PERHAPS : 0);
}

bool may_synchronize(gasm *assembly) {
  const std::vector<tree> results = results_of(assembly);
  return gimple_asm_clobbers_memory_p(assembly) ||
         !std::all_of(results.begin(), results.end(), is_gimple_reg);
}

// Returns 0 for what cannot synchronize and runs no checked code.
int64_t callee_of(gimple *statement) {
  if (gasm *assembly = dyn_cast<gasm *>(statement))
    return may_synchronize(assembly) ? CHECK_CALLEE_OUTSIDE : 0;
  if (!is_gimple_call(statement) || library_copy_of(statement))
    return 0;
  tree callee = gimple_call_fndecl(statement);
  if (gimple_call_flags(statement) & (ECF_CONST | ECF_PURE) && (!callee || !TREE_STATIC(callee)))
    return 0;
  if (!callee)
    return gimple_call_internal_p(statement) ? CHECK_CALLEE_OUTSIDE : CHECK_CALLEE_POINTER;
  return fndecl_built_in_p(callee) ? int64_t(CHECK_CALLEE_OUTSIDE) : number_of(callee);
}

Operand signal_of(Code &code, tree function) {
  tree first = DECL_ARGUMENTS(function);
  if (!VOID_TYPE_P(TREE_TYPE(TREE_TYPE(function))))
    return 0;
  if (!first)
    return int(CHECK_SIGNAL_UNNAMED);
  return TYPE_MAIN_VARIANT(TREE_TYPE(first)) == integer_type_node ? Operand(code.read(first))
                                                                  : Operand(0);
}

void check_races_in(Statement &statement) {
  Code &code = statement.before;
  gimple *own = statement.gimple_statement;
  for (const Access &access : shared_scalars_of(own))
    (access.kind == CHECK_READ ? statement.after : code)
        .call(RUN_TIME(check_race_access), extent_of(code, *access.reference).start,
              access.kind | (TREE_THIS_VOLATILE(*access.reference) ? CHECK_VOLATILE : 0),
              site_at(statement.where));
  if (const int access = atomic_access_of(own))
    code.call(RUN_TIME(check_race_access), gimple_call_arg(own, 0), access,
              site_at(statement.where));
  if (const int64_t callee = callee_of(own))
    code.call(RUN_TIME(check_race_call), callee);
}

// A variable has one set of flags for all its uses, so it is reached through its address.
void make_volatile(tree *reference) {
  *reference = unshare_expr(*reference);
  if (tree *base = base_of(reference); DECL_P(*base)) {
    tree address = address_of(*base);
    *base = build2(MEM_REF, TREE_TYPE(*base), address, build_int_cst(TREE_TYPE(address), 0));
  }
  for (tree part = *reference;; part = TREE_OPERAND(part, 0)) {
    TREE_THIS_VOLATILE(part) = TREE_SIDE_EFFECTS(part) = 1;
    if (!handled_component_p(part))
      break;
  }
}

} // namespace

// OpenMP adds its barriers later. Without checks, such a function counts as outside code.
void check_races(Body &body) {
  if (!body.is_in_one_frame()) {
    if (std::any_of(body.statements.begin(), body.statements.end(),
                    [](const Statement &each) { return is_gimple_omp(each.gimple_statement); }))
      body.entry.note_unchecked(PROMISE(NO_RACE), DECL_SOURCE_LOCATION(cfun->decl),
                                "OpenMP's threads may share memory");
    return;
  }
  const Operand signal = signal_of(body.entry, cfun->decl);
  tree entered = body.entry.call(RUN_TIME(check_race_enter), number_of(cfun->decl), signal);
  body.exit.call(RUN_TIME(check_race_leave), entered);
  for (Statement &statement : body.statements)
    check_races_in(statement);
}

void withdraw_races(Body &body, const Withdrawn &withdrawn) {
  for (Statement &statement : body.statements)
    if (withdrawn.at(PROMISE(NO_RACE), statement.where))
      for (const Access &access : shared_scalars_of(statement.gimple_statement)) {
        make_volatile(access.reference);
        gimple_set_has_volatile_ops(statement.gimple_statement, true);
      }
}

} // namespace bisect_gcc
