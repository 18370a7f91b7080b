#include "client/adapters/gcc/examine/body.h"

#include <ssa.h>

#include <gimple-walk.h>
#include <tree-cfg.h>
#include <tree-into-ssa.h>

#include "client/adapters/gcc/examine/version.h"

namespace bisect_gcc {
namespace {

// The function may change the statement that it is given, and insert around it.
void walk_scopes(std::function<bool(gimple_stmt_iterator *)> visit) {
  walk_stmt_info walk = {};
  walk.info = &visit;
  gimple_seq body = gimple_body(cfun->decl);
  walk_gimple_seq_mod(
      &body,
      [](gimple_stmt_iterator *at, bool *is_done, walk_stmt_info *info) {
        *is_done = !(*static_cast<decltype(visit) *>(info->info))(at);
        return NULL_TREE;
      },
      nullptr, &walk);
  gimple_set_body(cfun->decl, body);
}

gimple_seq located(const Code &code, location_t where) {
  gimple_seq statements = code.statements();
  for (gimple_stmt_iterator at = gsi_start(statements); !gsi_end_p(at); gsi_next(&at))
    gimple_set_location(gsi_stmt(at), where);
  return statements;
}

void prepend(gbind *scope, gimple_seq first) {
  gimple_seq_add_seq_without_update(&first, gimple_bind_body(scope));
  gimple_bind_set_body(scope, first);
}

void add_variables(tree operand, std::vector<tree> &found) {
  const auto add = [](tree *node, int *, void *data) {
    auto &all = *static_cast<std::vector<tree> *>(data);
    if ((VAR_P(*node) || TREE_CODE(*node) == PARM_DECL) &&
        std::find(all.begin(), all.end(), *node) == all.end())
      all.push_back(*node);
    return NULL_TREE;
  };
  walk_tree(&operand, add, &found, nullptr);
}

} // namespace

Body::Body() : in_one_frame_(!cfun->coroutine_component) {
  if (!cfun->cfg) {
    walk_scopes([this](gimple_stmt_iterator *at) {
      note(gsi_stmt(*at));
      return !is_assumption(gsi_stmt(*at));
    });
    return;
  }
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      note(gsi_stmt(at));
  }
}

void Body::note(gimple *statement) {
  if (is_gimple_debug(statement))
    return;
  in_one_frame_ &= !is_gimple_omp(statement) && gimple_code(statement) != GIMPLE_TRANSACTION;
  if (is_a<gasm *>(statement))
    for (tree variable : variables_in(statement))
      names_registers_ |= VAR_P(variable) && DECL_HARD_REGISTER(variable) && !TREE_STATIC(variable);
  location_t where = gimple_location(statement);
  if (LOCATION_LOCUS(where) <= BUILTINS_LOCATION)
    where = statements.empty() ? DECL_SOURCE_LOCATION(cfun->decl) : statements.back().where;
  statements.push_back({statement, where});
}

void Body::commit() {
  if (cfun->cfg)
    commit_to_graph();
  else
    commit_to_scopes();
}

void Body::commit_to_scopes() {
  std::map<gimple *, const Statement *> pending;
  for (const Statement &each : statements)
    pending[each.gimple_statement] = &each;
  walk_scopes([&](gimple_stmt_iterator *at) {
    const auto found = pending.find(gsi_stmt(*at));
    if (found == pending.end())
      return false;
    const Statement &each = *found->second;
    gsi_insert_seq_before_without_update(at, located(each.before, each.where), GSI_SAME_STMT);
    if (gbind *scope = dyn_cast<gbind *>(each.gimple_statement))
      prepend(scope, located(each.after, each.where));
    else
      gsi_insert_seq_after_without_update(at, located(each.after, each.where), GSI_SAME_STMT);
    if (each.removed)
      gsi_replace(at, gimple_build_nop(), false);
    return !each.removed;
  });

  gbind *outermost = as_a<gbind *>(gimple_seq_first_stmt(gimple_body(cfun->decl)));
  if (exit.statements())
    gimple_bind_set_body(outermost,
                         gimple_seq_alloc_with_stmt(gimple_build_try(
                             gimple_bind_body(outermost), located(exit, cfun->function_end_locus),
                             GIMPLE_TRY_FINALLY)));
  prepend(outermost, located(entry, DECL_SOURCE_LOCATION(cfun->decl)));
}

void Body::commit_to_graph() {
  for (const Statement &each : statements) {
    gimple *statement = each.gimple_statement;
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    // A second return from setjmp comes in at the start of its block.
    if (!is_gimple_call(statement) || !(gimple_call_flags(statement) & ECF_RETURNS_TWICE))
      gsi_insert_seq_before(&at, located(each.before, each.where), GSI_SAME_STMT);
    if (each.removed) {
      unlink_stmt_vdef(statement);
      gsi_remove(&at, true);
      release_defs(statement);
    }
    if (each.removed || !each.after.statements())
      continue;
    if (!stmt_ends_bb_p(statement))
      gsi_insert_seq_after(&at, located(each.after, each.where), GSI_SAME_STMT);
    else if (edge onward = find_fallthru_edge(gimple_bb(statement)->succs))
      gsi_insert_seq_on_edge(onward, located(each.after, each.where));
  }
  for (const auto &[way, phi] : arrivals)
    gsi_insert_seq_on_edge(way, located(phi.before, phi.where));
  gsi_insert_seq_on_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                         located(entry, DECL_SOURCE_LOCATION(cfun->decl)));
  gsi_commit_edge_inserts();
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa_only_virtuals);
}

void conceal_callee(Statement &statement) {
  gcall *call = as_a<gcall *>(statement.gimple_statement);
  gimple_call_set_fn(call, statement.before.conceal(gimple_call_fn(call)));
}

std::vector<tree> variables_in(gimple *statement) {
  std::vector<tree> found;
  for (unsigned i = 0; i < gimple_num_ops(statement); i++)
    add_variables(gimple_op(statement, i), found);
  return found;
}

std::vector<tree> registers_read_by(gimple *statement) {
  const unsigned results = results_of(statement).size();
  std::vector<tree> found;
  for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
    tree operand = gimple_op(statement, i);
    if (operand && TREE_CODE(operand) == TREE_LIST)
      operand = TREE_VALUE(operand);
    if (operand && (i >= results || !DECL_P(operand)))
      add_variables(operand, found);
  }
  found.erase(std::remove_if(found.begin(), found.end(), std::not_fn(is_gimple_reg)), found.end());
  return found;
}

std::vector<tree> results_of(gimple *statement) {
  std::vector<tree> results;
  if (const gasm *assembly = dyn_cast<gasm *>(statement))
    for (unsigned i = 0; i < gimple_asm_noutputs(assembly); i++)
      results.push_back(TREE_VALUE(gimple_asm_output_op(assembly, i)));
  else if (tree result = gimple_get_lhs(statement))
    results.push_back(result);
  return results;
}

std::vector<tree> current_parameters() {
  std::vector<tree> parameters;
  for (tree each = DECL_ARGUMENTS(cfun->decl); each; each = DECL_CHAIN(each))
    parameters.push_back(each);
  return parameters;
}

std::string quoted_name(tree variable, const char *otherwise) {
  if (TREE_CODE(variable) == SSA_NAME)
    variable = SSA_NAME_VAR(variable);
  if (!variable || !DECL_P(variable) || !DECL_NAME(variable) || DECL_IGNORED_P(variable))
    return otherwise;
  return std::string("'") + IDENTIFIER_POINTER(DECL_NAME(variable)) + "'";
}

} // namespace bisect_gcc
