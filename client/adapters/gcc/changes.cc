#include "client/adapters/gcc/changes.h"

#include <rtl-iter.h>

#include "client/adapters/code_hash.h"

namespace bisect_gcc {
namespace {

// Constants, declarations and SSA names are shared, so their addresses identify them.
tree add_tree_node(tree *node, int *, void *data) {
  auto &sum = *static_cast<CodeHash *>(data);
  sum.add(TREE_CODE(*node));
  if (!EXPR_P(*node))
    sum.add(*node);
  return NULL_TREE;
}

void add_statement(CodeHash &sum, gimple *statement) {
  if (is_gimple_debug(statement))
    return;
  sum.add(gimple_code(statement));
  sum.add(statement->subcode);
  for (unsigned i = 0; i < gimple_num_ops(statement); i++)
    walk_tree(gimple_op_ptr(statement, i), add_tree_node, &sum, nullptr);
}

void add_gimple(CodeHash &sum, basic_block block) {
  for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
    for (unsigned i = 0; i < gimple_phi_num_args(at.phi()); i++)
      walk_tree(gimple_phi_arg_def_ptr(at.phi(), i), add_tree_node, &sum, nullptr);
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
    add_statement(sum, gsi_stmt(at));
}

void add_instruction(CodeHash &sum, const rtx_insn *instruction) {
  subrtx_iterator::array_type pending;
  FOR_EACH_SUBRTX(at, pending, PATTERN(instruction), NONCONST) {
    const_rtx part = *at;
    if (!part)
      continue;
    sum.add(GET_CODE(part));
    sum.add(GET_MODE(part));
    if (REG_P(part))
      sum.add(REGNO(part));
    else if (CONST_SCALAR_INT_P(part) || CONST_DOUBLE_P(part) || SYMBOL_REF_P(part))
      sum.add(part);
  }
}

} // namespace

uint64_t hash_current_function() {
  CodeHash sum;
  const bool is_rtl = cfun->curr_properties & PROP_rtl;
  if (is_rtl)
    for (const rtx_insn *at = get_insns(); at; at = NEXT_INSN(at))
      if (NONDEBUG_INSN_P(at))
        add_instruction(sum, at);
  if (!(cfun->curr_properties & PROP_cfg))
    return sum.value();
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    sum.add(block->index);
    for (edge out : block->succs)
      sum.add(out->dest->index);
    if (!is_rtl)
      add_gimple(sum, block);
  }
  return sum.value();
}

} // namespace bisect_gcc
