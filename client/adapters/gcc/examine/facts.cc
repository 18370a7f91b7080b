#include "client/adapters/gcc/examine/facts.h"

#include <ssa.h>

#include "client/adapters/gcc/examine/access.h"
#include "client/adapters/gcc/examine/arithmetic.h"
#include "client/adapters/gcc/examine/calls.h"
#include "client/adapters/gcc/examine/points_to.h"
#include "client/adapters/gcc/examine/version.h"

namespace bisect_gcc {
namespace {

// Returns the values that may derive from a variable that was never written. The optimizer may
// record anything of those, and may compute with them ahead of the condition that guards their use.
std::set<tree> possibly_undefined() {
  std::vector<tree> pending;
  unsigned i;
  tree name;
  FOR_EACH_SSA_NAME(i, name, cfun) {
    if (SSA_NAME_IS_DEFAULT_DEF(name) && !virtual_operand_p(name) &&
        (!SSA_NAME_VAR(name) || VAR_P(SSA_NAME_VAR(name))))
      pending.push_back(name);
  }
  std::set<tree> found(pending.begin(), pending.end());
  while (!pending.empty()) {
    name = pending.back();
    pending.pop_back();
    imm_use_iterator uses;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST(use, uses, name) {
      gimple *user = USE_STMT(use);
      tree result = is_a<gphi *>(user) ? gimple_phi_result(user) : gimple_get_lhs(user);
      if (result && TREE_CODE(result) == SSA_NAME && found.insert(result).second)
        pending.push_back(result);
    }
  }
  return found;
}

std::string decimal(tree number) {
  return TYPE_UNSIGNED(TREE_TYPE(number)) ? std::to_string(tree_to_uhwi(number))
                                          : std::to_string(tree_to_shwi(number));
}

std::string value_words(tree name) {
  return quoted_name(name, "a value") + (TYPE_UNSIGNED(TREE_TYPE(name)) ? " is %u" : " is %d");
}

void check_range(Statement &user, tree name, const RecordedRange &range) {
  Code &code = user.before;
  tree distance = code.compute(MINUS_EXPR, uint64_type_node, code.convert(uint64_type_node, name),
                               code.convert(uint64_type_node, range.least));
  const int64_t width = (wi::to_widest(range.most) - wi::to_widest(range.least)).to_shwi();
  code.check_values(code.compare(range.excluded ? LE_EXPR : GT_EXPR, distance, width),
                    PROMISE(RANGE), user.where,
                    value_words(name) + ", but is recorded " + (range.excluded ? "not " : "") +
                        "to be from " + decimal(range.least) + " to " + decimal(range.most),
                    name);
}

void check_integer(Statement &user, tree name) {
  for (const RecordedRange &range : recorded_ranges(name))
    check_range(user, name, range);
  const auto zero_bits = int64_t(recorded_zero_bits(name));
  if (!zero_bits)
    return;
  Code &code = user.before;
  tree wrong = code.compute(BIT_AND_EXPR, uint64_type_node, code.convert(uint64_type_node, name),
                            code.convert(uint64_type_node, zero_bits));
  code.check_values(code.compare(NE_EXPR, wrong, 0), PROMISE(RANGE), user.where,
                    value_words(name) + ", but is recorded to have none of the bits of %u", name,
                    wrong);
}

void check_pointer(Statement &user, tree name) {
  Code &code = user.before;
  const std::string words = quoted_name(name, "a pointer");
  if (!SSA_NAME_PTR_INFO(name)->pt.null)
    code.check(code.compare(EQ_EXPR, name, 0), PROMISE(NOT_NULL), user.where,
               words + " is null, but is recorded not to be");
  unsigned alignment, recorded;
  if (!get_ptr_info_alignment(SSA_NAME_PTR_INFO(name), &alignment, &recorded) || alignment <= 1)
    return;
  tree excess =
      code.compute(BIT_AND_EXPR, sizetype, code.convert(sizetype, name), size_int(alignment - 1));
  code.check_values(code.compare(NE_EXPR, excess, int64_t(recorded)), PROMISE(ALIGNMENT),
                    user.where,
                    words + " is %u past a multiple of %u, but is recorded to be " +
                        std::to_string(recorded) + " past one",
                    excess, int64_t(alignment));
}

void check_value(Statement &user, tree name) {
  tree type = TREE_TYPE(name);
  if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) <= 64)
    check_integer(user, name);
  else if (POINTER_TYPE_P(type) && SSA_NAME_PTR_INFO(name))
    check_pointer(user, name);
}

// A value may have no other use than this, and jump threading still relies on its facts.
void check_phi_arguments(Body &body, gphi *phi, const std::set<tree> &undefined) {
  for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
    tree name = gimple_phi_arg_def(phi, i);
    edge way = gimple_phi_arg_edge(phi, i);
    if (TREE_CODE(name) != SSA_NAME || undefined.count(name) || way->flags & EDGE_COMPLEX)
      continue;
    const gimple *definition = SSA_NAME_DEF_STMT(name);
    Statement use = {phi, gimple_has_location(definition) ? gimple_location(definition)
                                                          : DECL_SOURCE_LOCATION(cfun->decl)};
    check_value(use, name);
    if (use.before.statements())
      body.arrivals.emplace_back(way, use);
  }
}

void check_phis(Body &body, const std::set<tree> &undefined) {
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
      check_phi_arguments(body, at.phi(), undefined);
  }
}

// A division that is marked as exact may become a shift, or a product with the divisor's inverse.
// A divisor of 0 or -1 can trap, so only positive ones are checked.
void check_exact_division(Statement &statement) {
  const gimple *division = statement.gimple_statement;
  if (!is_gimple_assign(division) || gimple_assign_rhs_code(division) != EXACT_DIV_EXPR)
    return;
  tree dividend = gimple_assign_rhs1(division), divisor = gimple_assign_rhs2(division);
  tree type = TREE_TYPE(dividend);
  if (TREE_CODE(type) != INTEGER_TYPE || TYPE_PRECISION(type) > 64)
    return;
  Code &code = statement.before;
  tree safe_divisor = code.compute(MAX_EXPR, type, divisor, build_one_cst(type));
  tree remainder = code.compute(TRUNC_MOD_EXPR, type, dividend, safe_divisor);
  code.check_values(code.compare(NE_EXPR, remainder, 0), PROMISE(RANGE), statement.where,
                    value_words(dividend) + ", but is recorded to be a multiple of %u", dividend,
                    divisor);
}

std::vector<tree> addressed_variables(const Body &body, bool (*is_wanted)(tree)) {
  std::vector<tree> found;
  std::set<tree> seen;
  for (const Statement &statement : body.statements)
    for (tree variable : variables_in(statement.gimple_statement))
      if (!gimple_clobber_p(statement.gimple_statement) && TREE_ADDRESSABLE(variable) &&
          size_of_variable(variable) && is_wanted(variable) && seen.insert(variable).second)
        found.push_back(variable);
  return found;
}

// Equal constants may share their memory.
bool has_own_memory(tree variable) { return !is_global_var(variable) || !TREE_READONLY(variable); }

} // namespace

std::vector<tree> addressed_locals(const Body &body) {
  return addressed_variables(body, [](tree variable) { return !is_global_var(variable); });
}

// A value is checked where it is used. What GCC records from a later condition holds only there.
void check_facts(Body &body) {
  const std::set<tree> undefined = possibly_undefined();
  const std::vector<tree> variables = addressed_variables(body, has_own_memory);
  std::set<std::pair<basic_block, tree>> checked;
  for (Statement &statement : body.statements) {
    gimple *user = statement.gimple_statement;
    bool is_defined = true;
    ssa_op_iter operands;
    tree name;
    FOR_EACH_SSA_TREE_OPERAND(name, user, operands, SSA_OP_USE) {
      if (undefined.count(name))
        is_defined = false;
      else if (!gimple_clobber_p(user) && checked.insert({gimple_bb(user), name}).second)
        check_value(statement, name);
    }
    check_unreachable(statement);
    if (!is_defined)
      continue;
    check_overflow(statement);
    check_exact_division(statement);
    for (const Access &access : accesses_of(user))
      check_points_to(statement, access, variables);
  }
  check_phis(body, undefined);
}

} // namespace bisect_gcc
