#include "client/adapters/gcc/skipping.h"

#include <stringpool.h>

#include <attribs.h>
#include <cfgloop.h>
#include <df.h>

#include "client/adapters/gcc/base/version.h"
#include "client/shared/known_warnings.h"

namespace bisect_gcc {
namespace {

bool is_variable_integer(tree value) {
  return TREE_CODE(value) == SSA_NAME && INTEGRAL_TYPE_P(TREE_TYPE(value));
}

// GCC does not say which arguments of a target's built-in must be immediates.
bool call_needs_folding(const gcall *call) {
  tree callee = gimple_call_fndecl(call);
  if (!callee)
    return false;
  if (lookup_attribute("error", DECL_ATTRIBUTES(callee)) ||
      fndecl_built_in_p(callee, BUILT_IN_CONSTANT_P))
    return true;
  if (fndecl_built_in_p(callee, BUILT_IN_MD) || fndecl_built_in_p(callee, BUILT_IN_PREFETCH))
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
      if (is_variable_integer(gimple_call_arg(call, i)))
        return true;
  return false;
}

bool assembly_needs_folding(const gasm *assembly) {
  for (unsigned i = 0; i < gimple_asm_ninputs(assembly); i++) {
    tree input = gimple_asm_input_op(assembly, i);
    const char *constraint = TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(input)));
    if (TREE_CODE(TREE_VALUE(input)) == SSA_NAME && !constraint[strspn(constraint, "insIJKLMNOP")])
      return true;
  }
  return false;
}

} // namespace

bool needs_constant_folding() {
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      const gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
      const gasm *assembly = dyn_cast<gasm *>(gsi_stmt(at));
      if ((call && call_needs_folding(call)) || (assembly && assembly_needs_folding(assembly)))
        return true;
    }
  }
  return false;
}

bool forbid_vectorizing() {
  bool distributed = false;
  for (class loop *each : get_loops(cfun))
    distributed |= each && each->orig_loop_num != 0;
  for (class loop *each : get_loops(cfun))
    if (each && distributed)
      each->dont_vectorize = true;
  return distributed;
}

void forbid_inlining() {
  cgraph_node *caller;
  FOR_EACH_DEFINED_FUNCTION(caller) {
    for (cgraph_edge *call = caller->callees; call; call = call->next_callee)
      if (call->inline_failed &&
          !DECL_DISREGARD_INLINE_LIMITS(call->callee->ultimate_alias_target()->decl))
        call->inline_failed = CIF_FUNCTION_NOT_OPTIMIZED;
  }
}

void make_up_for(const PassKind &skipped) {
  known_warnings_step_skipped();
  // Nearly every GIMPLE pass leaves dominators behind, and tree-tailc uses them without asking.
  if (cfun && (cfun->curr_properties & PROP_ssa) && !dom_info_available_p(CDI_DOMINATORS))
    calculate_dominance_info(CDI_DOMINATORS);
  // The register allocator frees the solution, and crashes if no pass has ever asked for one.
  if (skipped.role() == Role::FirstDataFlow)
    df_analyze();
  // So far the summaries describe each function without its callees. A link would hand them to
  // its partitions as if they were complete.
  if (skipped.role() == Role::ModrefPropagation && flag_wpa)
    forget_modref_summaries();
}

} // namespace bisect_gcc
